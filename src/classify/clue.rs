//! What wording can say about a failure.

/// One thing that a provider's words say.
#[derive(Clone, Copy)]
pub(super) enum Clue {
    /// A daily, weekly or monthly cap.
    LongWindow,
    /// A limit per second, minute or hour.
    ShortWindow,
    EmptyBalance,
    /// An overflow that names the context.
    Overflow,
    /// Too many tokens, which a rate limit or a quota may also say.
    TooManyTokens,
    Quota,
    Throttled,
    Filtered,
    BadCredential,
    Overloaded,
    ServerFault,
    TimedOut,
    Disconnected,
    BadRequest,
    /// A fault in the prompt, an image or the region.
    BadInput,
    NotFound,
    Conflict,
}

/// A set of clues.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Clues(u32);

impl Clues {
    pub(super) const NONE: Self = Self(0);

    pub(super) fn with(self, clue: Clue, present: bool) -> Self {
        Self(self.0 | u32::from(present) << clue as u8)
    }

    pub(super) fn and(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    pub(super) fn has(self, clue: Clue) -> bool {
        self.0 & 1 << clue as u8 != 0
    }
}
