//! Whether arguments came for a call with no name, and could be another call's.

use super::block::Block;

/// What some calls show of that. It is small enough to outlive those that the table forgets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Strays(u8);

impl Strays {
    pub(crate) const NONE: Self = Self(0);

    const NAMED: u8 = 1;
    const NAMED_WITHOUT_ARGUMENTS: u8 = 1 << 1;
    const NAMELESS: u8 = 1 << 2;
    const NAMELESS_WITHOUT_ID: u8 = 1 << 3;

    #[inline(never)]
    pub(crate) fn and(self, block: &Block, awaits_arguments: bool) -> Self {
        let when = |condition: bool, bit: u8| if condition { bit } else { 0 };
        let shown = match (block.is_call(), block.name.is_some()) {
            (true, true) => Self::NAMED | when(awaits_arguments, Self::NAMED_WITHOUT_ARGUMENTS),
            (true, false) if block.has_content() => {
                Self::NAMELESS | when(!block.id.is_some(), Self::NAMELESS_WITHOUT_ID)
            }
            _ => 0,
        };
        Self(self.0 | shown)
    }

    pub(crate) fn may_be_anothers(self) -> bool {
        let has = |bits: u8| self.0 & bits == bits;
        has(Self::NAMELESS | Self::NAMED_WITHOUT_ARGUMENTS)
            || has(Self::NAMELESS_WITHOUT_ID | Self::NAMED)
    }
}
