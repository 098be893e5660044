//! What a decoder keeps.

use core::ops::{BitOr, BitOrAssign};

use crate::block::Kind;

/// The parts of a reply that a provider decoder yields, joined with `|`.
///
/// What is not kept is skipped unstored, but still counts for the finish and the outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Keep(u8);

impl Keep {
    /// Only usage and the finish: the decoder is a meter.
    pub const NOTHING: Self = Self(0);
    /// Text blocks.
    pub const TEXT: Self = Self(1);
    /// Reasoning blocks.
    pub const REASONING: Self = Self(2);
    /// Tool calls.
    pub const CALLS: Self = Self(4);
    /// The replay state, with an entry for each block that is kept.
    pub const REPLAY: Self = Self(8);
    /// Opaque blocks.
    pub const OPAQUE: Self = Self(16);
    /// Everything, which is the default.
    pub const ALL: Self = Self(31);

    /// The buffer with which a meter is never full. With it, a decoder takes at most 2 KB.
    pub const METER_BYTES: usize = 768;

    /// `|`, for constants.
    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether all of `other` is kept.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub(crate) const fn of(kind: Kind) -> Self {
        match kind {
            Kind::Text => Self::TEXT,
            Kind::Reasoning => Self::REASONING,
            Kind::ToolCall => Self::CALLS,
            Kind::Opaque => Self::OPAQUE,
        }
    }

    pub(crate) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) const fn any_of(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl Default for Keep {
    fn default() -> Self {
        Self::ALL
    }
}

impl BitOr for Keep {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

impl BitOrAssign for Keep {
    fn bitor_assign(&mut self, other: Self) {
        *self = self.with(other);
    }
}
