//! The one answer that a host needs.

use core::fmt;

use super::rejection::Rejection;
use super::state::{Phase, State};
use crate::assemble::{Reply, tool_call};
use crate::block::ToolCall;
use crate::chunk::FinishKind;
use crate::failure::{Code, Failure};
use crate::json::Shape;
use crate::storage::Slot;

/// How a stream turned out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Outcome<'a> {
    /// The reply is whole, and asks for no tool.
    Completed,
    /// The reply is whole, and asks for these tools. No other outcome hands out calls.
    ToolCalls(Verdicts<'a>),
    /// A token limit cut the reply. Its text is kept, and its calls are dropped.
    Truncated,
    /// The request was cancelled. Keep the interrupted blocks.
    Interrupted(Failure<'a>),
    /// The reply cannot be used. What was assembled stays readable.
    Failed(Failure<'a>),
    /// The finish is of another kind, which is the host's to understand.
    Other(FinishKind<'a>),
}

impl<'a> Outcome<'a> {
    /// The kind's name as JSON spells it, such as `tool-calls`.
    pub const fn name(&self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::ToolCalls(_) => "tool-calls",
            Self::Truncated => "truncated",
            Self::Interrupted(_) => "interrupted",
            Self::Failed(_) => "failed",
            Self::Other(_) => "other",
        }
    }

    /// The failure of a failed or interrupted stream.
    pub const fn failure(&self) -> Option<Failure<'a>> {
        match self {
            Self::Interrupted(failure) | Self::Failed(failure) => Some(*failure),
            _ => None,
        }
    }

    /// The outcome table: the first row that fits decides.
    pub(super) fn of(state: &'a State, reply: Reply<'a>) -> Self {
        let failed = |code, message| Self::Failed(Failure::unchecked(code, message));
        if let Some(failure) = state.faults.failure() {
            return Self::Failed(failure);
        }
        let finish = reply.finish();
        if let Some(finish) = finish.filter(|finish| finish.kind == FinishKind::ABORTED) {
            return Self::Interrupted(finish.failure.unwrap_or(Failure::CANCELLED));
        }
        if state.phase == Phase::Cancelled {
            return Self::Interrupted(Failure::CANCELLED);
        }
        let (Some(finish), Some(census)) = (finish, state.census) else {
            return failed(Code::STREAM_CLOSED, "the stream ended before its finish");
        };
        let skipped = state.checking.skipped;
        match finish.kind {
            FinishKind::ERROR => match finish.failure {
                Some(failure) => Self::Failed(failure),
                None => {
                    failed(Code::UNKNOWN, "the stream finished with an error but gave no failure")
                }
            },
            FinishKind::MAX_TOKENS => Self::Truncated,
            kind if !kind.is_normal() => Self::Other(kind),
            _ if census.lost_opaque => failed(Code::INVARIANT, "an opaque block never closed"),
            _ if reply.slots.is_empty() && !skipped.block => {
                failed(Code::EMPTY_RESPONSE, "the reply has no block")
            }
            _ if census.has_call || skipped.call => {
                Self::ToolCalls(Verdicts { bytes: reply.bytes, slots: reply.slots })
            }
            FinishKind::TOOL_CALLS => failed(
                Code::MALFORMED_RESPONSE,
                "the finish is tool-calls, but the reply has no call",
            ),
            _ => Self::Completed,
        }
    }
}

/// Whether one tool call may be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict<'a> {
    /// It has a name, an id of its own, and arguments that are one complete JSON object.
    /// Empty arguments are handed out as `{}`.
    Runnable(ToolCall<'a>),
    /// It must not be run, but the model still needs an answer to it.
    Rejected(Rejection<'a>),
}

/// A reply's tool calls in stream order, each with its verdict.
#[derive(Clone)]
pub struct Verdicts<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) slots: &'a [Slot],
}

impl<'a> Verdicts<'a> {
    #[cfg(feature = "translate")]
    pub(super) fn of(reply: Reply<'a>) -> Self {
        Self { bytes: reply.bytes, slots: reply.slots }
    }
}

impl Verdicts<'_> {
    /// Passes over `count` seen blocks, calls or not, in constant time.
    /// With [`seen_left`](Self::seen_left), it lets a plain number stand for this iterator.
    #[must_use]
    pub fn skip_seen(self, count: usize) -> Self {
        Self { slots: self.slots.get(count..).unwrap_or_default(), ..self }
    }

    /// How many seen blocks, calls or not, are still ahead.
    pub fn seen_left(&self) -> usize {
        self.slots.len()
    }
}

impl<'a> Iterator for Verdicts<'a> {
    type Item = Verdict<'a>;

    fn next(&mut self) -> Option<Verdict<'a>> {
        let mut slots = core::iter::from_fn(|| self.slots.split_off_first());
        let (slot, call) = slots.find_map(|slot| {
            Some((slot, tool_call(slot, self.bytes).filter(|_| !slot.is_withdrawn)?))
        })?;
        let shape = slot.held.call.shape();
        Some(match Rejection::of(call, shape, slot.held.repeats_id) {
            Some(rejection) => Verdict::Rejected(rejection),
            None if shape == Shape::Empty => {
                Verdict::Runnable(ToolCall { arguments: "{}", ..call })
            }
            None => Verdict::Runnable(call),
        })
    }
}

impl fmt::Debug for Verdicts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
