//! Where a block's text lies in the bytes.

#[derive(Clone, Copy, Debug)]
pub(super) struct Region {
    pub(super) start: usize,
    pub(super) len: usize,
}

impl Region {
    pub(super) const EMPTY: Self = Self { start: 0, len: 0 };

    pub(super) fn end(self) -> usize {
        self.start + self.len
    }
}

/// One of a slot's regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Id,
    /// A tool's name and then its namespace, or an opaque block's type.
    Name,
    /// Text, arguments or opaque JSON.
    Body,
}

impl Part {
    pub(crate) const ALL: [Self; 3] = [Self::Id, Self::Name, Self::Body];

    #[inline]
    pub(super) fn of<T>(self, [id, name, body]: [T; 3]) -> T {
        match self {
            Self::Id => id,
            Self::Name => name,
            Self::Body => body,
        }
    }
}
