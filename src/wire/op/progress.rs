//! What is known of the reply as a whole. It counts blocks whether they are kept or not.

use core::ops::BitOr;

use super::fact::Fact;
use super::strays::Strays;
use crate::block::Kind;
use crate::wire::event::Key;

/// What a provider's reason for stopping means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    Normal,
    Limit,
    Paused,
    Filtered,
    TimedOut,
    Overloaded,
    /// A failure whose code is the reason's name.
    Other,
}

/// Why no call of a reply may run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    BeganAgain,
    OutOfSequence,
    Abandoned,
    AnswersForgotten,
    OtherName,
    OtherArguments,
    OtherNamespace,
    IdAgainstIndex,
    SharedIndex,
    Overlap,
    NotOpen,
    Homeless,
    TwoValues,
    StringLeftOpen,
    UnknownValue,
    /// A value that the start of its event showed to be needless turned out to be needed.
    Contradiction,
    #[cfg(feature = "markup")]
    OnlyQuoted,
    #[cfg(feature = "markup")]
    TooMany,
}

impl Doubt {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::BeganAgain => "the reply began again",
            Self::OutOfSequence => "events of a tool call are missing or out of order",
            Self::Abandoned => "the provider marked a tool call as incomplete",
            Self::AnswersForgotten => "the reply answers a tool call that came too long before",
            Self::OtherName => "one tool call has two names",
            Self::OtherArguments => "two accounts of a tool call's arguments differ",
            Self::OtherNamespace => "a tool call changed its namespace",
            Self::IdAgainstIndex => "an id and an index name different tool calls",
            Self::SharedIndex => "a tool call began on the index of an open one",
            Self::Overlap => "a tool call began before the last one ended",
            Self::NotOpen => "arguments came for a tool call that is not open",
            Self::Homeless => "arguments came that may belong to another tool call",
            Self::TwoValues => "one argument has two values",
            Self::StringLeftOpen => "a string in a tool call's arguments was left open",
            Self::UnknownValue => "an argument has a value of an unknown kind",
            Self::Contradiction => "an event contradicts itself",
            #[cfg(feature = "markup")]
            Self::OnlyQuoted => "a tool call in the text may be a thought or a quotation",
            #[cfg(feature = "markup")]
            Self::TooMany => "the text has too many tool calls or parameters to tell apart",
        }
    }
}

/// Some facts about a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Flags(u32);

impl Flags {
    pub(crate) const NONE: Self = Self(0);

    // The rules raise these.

    /// An event has come that is the dialect's own.
    pub(crate) const RECOGNISED: Self = Self(1);
    /// The terminal marker has come.
    pub(crate) const MARKER: Self = Self(1 << 1);
    /// The client must run something that is not a function.
    pub(crate) const NEEDS_ACTION: Self = Self(1 << 2);
    /// A call may have been cut, which only a limit excuses.
    pub(crate) const UNFINISHED_CALL: Self = Self(1 << 3);
    /// A choice other than the first has finished.
    pub(crate) const OTHER_CHOICE_FINISHED: Self = Self(1 << 4);

    // The builder raises these.

    pub(crate) const HAS_BLOCK: Self = Self(1 << 5);
    /// There has been a call, even if it was withdrawn.
    pub(crate) const HAD_CALL: Self = Self(1 << 6);
    /// No content has followed the last reason.
    pub(crate) const SETTLED: Self = Self(1 << 7);
    /// To save room, the table has forgotten an open block that is not kept; any call; and an open
    /// call with no arguments.
    pub(crate) const FORGOT_OPEN_BLOCK: Self = Self(1 << 8);
    pub(crate) const FORGOT_CALL: Self = Self(1 << 9);
    pub(crate) const FORGOT_BARE_CALL: Self = Self(1 << 10);
    /// A call that has been handed out was withdrawn, and there is no stream to tell.
    pub(crate) const WITHDREW_UNHEARD: Self = Self(1 << 11);
    /// The reply is over and has not failed, so its open blocks are being closed.
    pub(crate) const CLOSING: Self = Self(1 << 12);
    /// A block has opened in the present event, perhaps in a try that ran out of room.
    pub(crate) const OPENED: Self = Self(1 << 13);

    // These are for those who pass a reply on.

    /// The provider has sent an error.
    #[cfg(feature = "translate")]
    pub(crate) const PROVIDERS_ERROR: Self = Self(1 << 14);
    /// A block has begun that may turn out to [need action](Self::NEEDS_ACTION).
    pub(crate) const MAY_NEED_ACTION: Self = Self(1 << 15);

    /// One of sixteen whose meaning is the dialect's.
    pub(crate) const fn own(number: u8) -> Self {
        Self(1 << 16 << number)
    }

    #[inline]
    pub(crate) const fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The open blocks of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OpenBlocks {
    pub(crate) open: u16,
    /// The position of the latest, if there are any.
    pub(crate) latest: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Progress {
    flags: Flags,
    /// How many blocks have been yielded, and from which on no call has been withdrawn wholesale.
    pub(crate) yielded: u32,
    pub(crate) withdrawn_before: u32,
    /// How many calls there are for the client to run.
    pub(crate) calls: u32,
    pub(crate) remembered: Key,
    /// An `Option` would take three more bytes, and a meter has none to spare.
    sequence: u32,
    has_sequence: bool,
    /// The length of the table, and how many of its blocks are open and kept.
    pub(crate) rows: u16,
    pub(crate) open_kept: u16,
    kinds: [OpenBlocks; 4],
    /// A bit for each [`Fact`] that is known.
    pub(crate) facts: u16,
    pub(crate) reason: Option<Reason>,
    /// It fails a reply that ends normally. It is lifted when the last call is withdrawn.
    pub(crate) doubt: Option<Doubt>,
    /// Of the calls that the table has forgotten.
    pub(crate) strays: Strays,
}

impl Progress {
    pub(crate) const START: Self = Self {
        flags: Flags::NONE,
        yielded: 0,
        withdrawn_before: 0,
        calls: 0,
        remembered: Key::NONE,
        sequence: 0,
        has_sequence: false,
        rows: 0,
        open_kept: 0,
        kinds: [OpenBlocks { open: 0, latest: 0 }; 4],
        facts: 0,
        reason: None,
        doubt: None,
        strays: Strays::NONE,
    };

    #[inline]
    pub(crate) fn same_but_sequence(before: &Self, after: &Self) -> bool {
        Self { sequence: after.sequence, has_sequence: after.has_sequence, ..*before } == *after
    }

    #[inline]
    pub(crate) fn sequence(&self) -> Option<u32> {
        self.has_sequence.then_some(self.sequence)
    }

    #[inline]
    pub(crate) fn set_sequence(&mut self, number: Option<u32>) {
        (self.sequence, self.has_sequence) = (number.unwrap_or(0), number.is_some());
    }

    /// Whether any of the flags is raised.
    #[inline]
    pub(crate) fn is(&self, flags: Flags) -> bool {
        self.flags.0 & flags.0 != 0
    }

    #[inline]
    pub(crate) fn raise(&mut self, flags: Flags) {
        self.flags.0 |= flags.0;
    }

    #[inline]
    pub(crate) fn lower(&mut self, flags: Flags) {
        self.flags.0 &= !flags.0;
    }

    #[inline]
    pub(crate) fn knows(&self, fact: Fact) -> bool {
        self.facts & fact.bit() != 0
    }

    #[inline]
    pub(crate) fn lacks_identity(&self) -> bool {
        !(self.knows(Fact::ID) && self.knows(Fact::MODEL))
    }

    #[inline]
    pub(crate) fn of(&self, kind: Kind) -> OpenBlocks {
        let [text, reasoning, call, opaque] = &self.kinds;
        *kind.pick([text, reasoning, call, opaque])
    }

    #[inline]
    pub(crate) fn of_mut(&mut self, kind: Kind) -> &mut OpenBlocks {
        let [text, reasoning, call, opaque] = &mut self.kinds;
        kind.pick([text, reasoning, call, opaque])
    }
}
