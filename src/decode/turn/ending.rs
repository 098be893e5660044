//! The provider's reason, and the finish that follows from all that was seen.

use super::{Halt, Turn};
use crate::chunk::FinishKind;
use crate::decode::read::Record;
use crate::decode::scratch::{Lane, Span};
use crate::failure::Code;

const MOST_NAME_BYTES: u32 = 64;

/// What a provider's reason for stopping means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::decode) enum Reason {
    Normal,
    Limit,
    Paused,
    Filtered,
    TimedOut,
    /// A failure whose code is the reason's name.
    Other,
}

/// The finish. Where it is a failure, the report says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::decode) enum Ending {
    Stop,
    ToolCalls,
    MaxTokens,
    Paused,
    ActionRequired,
    Error,
    Aborted,
}

impl Ending {
    pub(in crate::decode) fn kind(self) -> FinishKind<'static> {
        match self {
            Self::Stop => FinishKind::STOP,
            Self::ToolCalls => FinishKind::TOOL_CALLS,
            Self::MaxTokens => FinishKind::MAX_TOKENS,
            Self::Paused => FinishKind::PAUSED,
            Self::ActionRequired => FinishKind::ACTION_REQUIRED,
            Self::Error => FinishKind::ERROR,
            Self::Aborted => FinishKind::ABORTED,
        }
    }
}

impl Turn<'_> {
    /// Notes a reason. The first that is not normal stands.
    pub(in crate::decode) fn stop_for(
        &mut self,
        given: Option<Span>,
        reason: Reason,
    ) -> Result<(), Halt> {
        self.ledger.progress.settled = true;
        if matches!(self.ledger.progress.reason, None | Some(Reason::Normal)) {
            self.ledger.progress.reason = Some(reason);
            // A name too long to capture is not JSON any more, and is left out.
            let name = given.filter(|name| name.len < MOST_NAME_BYTES).unwrap_or(Span::EMPTY);
            self.must(|scratch| scratch.replace(Lane::REASON, name))?;
        }
        Ok(())
    }

    /// Notes a reason by its name in the dialect's table.
    pub(in crate::decode) fn stop(
        &mut self,
        given: Option<Record>,
        reasons: &[(&str, Reason)],
    ) -> Result<(), Halt> {
        let Some(given) = given else { return Ok(()) };
        self.stop_for(
            Some(given.raw),
            self.scratch.look_up(given.raw, reasons).unwrap_or(Reason::Other),
        )
    }

    /// Decides the finish at the marker or the end of input, and closes the blocks.
    /// `cut` says that the input ended inside an event.
    pub(in crate::decode) fn conclude(&mut self, cut: bool) -> Result<Ending, Halt> {
        let progress = self.ledger.progress;
        let reason = progress.reason.unwrap_or(Reason::Normal);
        let is_failure = !matches!(reason, Reason::Normal | Reason::Limit | Reason::Paused);
        let is_whole = progress.marker || (progress.settled && !cut);
        let ending = match reason {
            _ if is_failure => self.fail_for(reason),
            _ if !is_whole => {
                return Err(self.fail(Code::STREAM_CLOSED, "the stream ended before the reply did"));
            }
            Reason::Limit => Ending::MaxTokens,
            _ if progress.abandoned_call => {
                return Err(self.malformed("the provider marked a tool call as incomplete"));
            }
            _ if progress.unfinished_call => {
                return Err(self.fail(Code::STREAM_CLOSED, "the stream ended inside a tool call"));
            }
            Reason::Paused => Ending::Paused,
            _ if progress.needs_action => Ending::ActionRequired,
            _ if progress.has_call => Ending::ToolCalls,
            _ if progress.has_block => Ending::Stop,
            _ => return Err(self.fail(Code::EMPTY_RESPONSE, "the reply has no block")),
        };
        self.for_each_open(&mut Self::close)?;
        Ok(ending)
    }

    #[inline(never)]
    fn fail_for(&mut self, reason: Reason) -> Ending {
        let given = self.scratch.all(Lane::REASON);
        let given = if self.scratch.is_string(given) { given.inside() } else { given };
        let name = core::str::from_utf8(self.scratch.get(given)).unwrap_or_default();
        let name = if name.is_empty() { "unknown" } else { name };
        let code = match reason {
            Reason::Filtered => Code::CONTENT_FILTER,
            Reason::TimedOut => Code::TIMEOUT,
            _ => Code::new(name),
        };
        self.ledger.report.set(code, &["the provider stopped the reply: ", name]);
        self.ledger.report.shout_code();
        Ending::Error
    }
}
