//! How far one schema has come in judging one value.

use super::cells::CellWords;

/// Whether a value fits a schema. A keyword that is not checked leaves that open, and `not` and
/// `oneOf` must not make a rejection of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    Perhaps,
    Yes,
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) schema: u32,
    pub(super) value: u32,
    /// The position of the present keyword in the schema.
    pub(super) keyword: u32,
    /// How many steps that keyword has taken.
    pub(super) step: u32,
    pub(super) fit: Fit,
    /// How many of the keyword's branches fit, and how many perhaps do.
    pub(super) fitting: u8,
    pub(super) open: u8,
    /// Whether violations are listed. Those of a branch that is only tried are not.
    pub(super) lists: bool,
}

impl Frame {
    pub(super) fn new(schema: u32, value: u32, lists: bool) -> Self {
        Self { schema, value, keyword: 0, step: 0, fit: Fit::Yes, fitting: 0, open: 0, lists }
    }

    pub(super) fn of([schema, value, keyword, step, small]: CellWords) -> Self {
        let [fit, fitting, open, lists] = small.to_ne_bytes();
        let fit = match fit {
            0 => Fit::No,
            1 => Fit::Perhaps,
            _ => Fit::Yes,
        };
        Self { schema, value, keyword, step, fit, fitting, open, lists: lists != 0 }
    }

    pub(super) fn words(self) -> CellWords {
        let small = [self.fit as u8, self.fitting, self.open, self.lists.into()];
        [self.schema, self.value, self.keyword, self.step, u32::from_ne_bytes(small)]
    }

    pub(super) fn lower(&mut self, fit: Fit) {
        self.fit = self.fit.min(fit);
    }

    /// Whether nothing more can be learned from it.
    pub(super) fn is_settled(&self) -> bool {
        self.fit == Fit::No && !self.lists
    }

    pub(super) fn next_keyword(&mut self) {
        (self.keyword, self.step, self.fitting, self.open) = (self.keyword + 1, 0, 0, 0);
    }
}
