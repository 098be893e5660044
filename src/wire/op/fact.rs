//! Names what is said of the reply as a whole.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fact(pub(crate) u8);

impl Fact {
    // These four are kept as text, and the others as JSON.
    pub(crate) const ID: Self = Self(0);
    pub(crate) const MODEL: Self = Self(1);
    pub(crate) const REASON: Self = Self(2);
    /// The provider's words on its reason for stopping.
    pub(crate) const MESSAGE: Self = Self(3);
    pub(crate) const USAGE: Self = Self(4);

    /// The one whose key has this position in [`Rules::facts`](super::Rules::facts).
    pub(crate) const fn own(position: u8) -> Self {
        Self(Self::USAGE.0 + 1 + position)
    }

    pub(crate) fn is_text(self) -> bool {
        self.0 < Self::USAGE.0
    }

    #[inline]
    pub(crate) const fn bit(self) -> u16 {
        1 << (self.0 % 16)
    }
}
