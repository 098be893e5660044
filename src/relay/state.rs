//! A relay's state, apart from its memory.

use super::sieve::Sieve;
use crate::json::writer::Cursor;
use crate::storage::Limit;
use crate::stream::Tally;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Reading,
    /// The stream has ended, and waits for its verdict.
    Judging,
    /// The reply was good, and what follows its end is passed on.
    Trailing,
    /// The reply was good, and what follows is dropped.
    Ignoring,
    /// The reply was good, and its input has ended.
    Over,
    /// The error is yet to be written.
    Failing,
    Failed,
}

/// What stands around the body's events, and so around an error that follows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Framing {
    Unknown,
    Events,
    Lines,
    Array,
    Frames,
}

/// Words of the relay's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Speech {
    KeepAlive,
    Error,
    /// The last of it waits in the cursor.
    Spilt,
}

#[derive(Clone, Debug)]
pub(super) struct State {
    pub(super) is_whole: bool,
    pub(super) stalls: bool,
    /// It has been fed with a tool set.
    pub(super) has_tools: bool,
    pub(super) stage: Stage,
    pub(super) stalled: Option<Limit>,
    pub(super) is_input_over: bool,
    pub(super) host_failed: bool,
    pub(super) framing: Framing,
    pub(super) has_event: bool,
    /// The last event was the reply's last.
    pub(super) is_last: bool,
    pub(super) has_call: bool,
    pub(super) may_need_action: bool,
    /// The last event has not been cleared.
    pub(super) is_holding: bool,
    /// The offset up to which the decoder or the sieve has passed the body.
    pub(super) judged: u64,
    pub(super) sieve: Sieve,
    /// The number of the event after those that are cleared, if any are.
    pub(super) sequence: Option<u64>,
    pub(super) calls: Tally,
    pub(super) wants_keep_alive: bool,
    pub(super) speech: Option<Speech>,
    pub(super) cursor: Cursor,
}

impl State {
    pub(super) const START: Self = Self {
        is_whole: false,
        stalls: false,
        has_tools: false,
        stage: Stage::Reading,
        stalled: None,
        is_input_over: false,
        host_failed: false,
        framing: Framing::Unknown,
        has_event: false,
        is_last: false,
        has_call: false,
        may_need_action: false,
        is_holding: false,
        judged: 0,
        sieve: Sieve::LINE_START,
        sequence: None,
        calls: Tally::NONE,
        wants_keep_alive: false,
        speech: None,
        cursor: Cursor::START,
    };

    /// Whether the reply has had its verdict.
    pub(super) fn is_judged(&self) -> bool {
        !matches!(self.stage, Stage::Reading | Stage::Judging)
    }

    pub(super) fn has_failed(&self) -> bool {
        matches!(self.stage, Stage::Failing | Stage::Failed)
    }
}
