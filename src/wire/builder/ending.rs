//! The finish that follows from all that was seen.

use super::ledger::Builder;
use crate::chunk::FinishKind;
use crate::failure::Code;
use crate::invariant::{Bug, OrBug};
use crate::wire::op::{Doubt, Fact, Flags, Flow, Reason, Strays, Target};
use crate::wire::scratch::Halt;

/// The finish. Where it is a failure, the report says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Stop,
    ToolCalls,
    MaxTokens,
    Paused,
    ActionRequired,
    Error,
    Aborted,
}

impl Ending {
    pub(crate) const WITHDREW_UNHEARD: &'static str =
        "a tool call that was handed out is not the client's";

    pub(crate) fn kind(self) -> FinishKind<'static> {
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

impl Builder<'_> {
    /// Decides the finish at the marker or the end of input. `cut` says that the input ended inside
    /// an event. The first row that fits decides.
    pub(crate) fn decide(&mut self, cut: bool) -> Result<Ending, Halt> {
        let progress = self.ledger.progress;
        let reason = progress.reason.unwrap_or(Reason::Normal);
        let is_failure = !matches!(reason, Reason::Normal | Reason::Limit | Reason::Paused);
        let is_whole = progress.is(Flags::MARKER) || (progress.is(Flags::SETTLED) && !cut);
        let has_bare_call = progress.is(Flags::FORGOT_BARE_CALL)
            || (progress.calls > 0
                && self.blocks().all().any(|it| it.is_open() && it.is_bare_call()));
        let is_vouched_for = progress.is(Flags::MARKER) && progress.reason.is_some();
        let doubt = progress.doubt.or(self.has_homeless_arguments().then_some(Doubt::Homeless));
        let (code, message) = match (reason, doubt) {
            _ if is_failure => return Ok(self.fail_for(reason)?),
            _ if !is_whole => (Code::STREAM_CLOSED, "the stream ended before the reply did"),
            (Reason::Limit, _) => return Ok(Ending::MaxTokens),
            (Reason::Normal, Some(doubt)) => (Code::MALFORMED_RESPONSE, doubt.as_str()),
            _ if progress.is(Flags::UNFINISHED_CALL) || (has_bare_call && !is_vouched_for) => {
                (Code::STREAM_CLOSED, "the stream ended inside a tool call")
            }
            (Reason::Paused, _) => return Ok(Ending::Paused),
            _ if progress.is(Flags::OTHER_CHOICE_FINISHED) && progress.reason.is_none() => {
                (Code::MALFORMED_RESPONSE, "another choice finished, and the first did not")
            }
            _ if progress.is(Flags::WITHDREW_UNHEARD) => {
                (Code::MALFORMED_RESPONSE, Ending::WITHDREW_UNHEARD)
            }
            _ if progress.is(Flags::NEEDS_ACTION) => return Ok(Ending::ActionRequired),
            _ if progress.calls > 0 => return Ok(Ending::ToolCalls),
            _ if progress.is(Flags::HAS_BLOCK) => return Ok(Ending::Stop),
            _ => (Code::EMPTY_RESPONSE, "the reply has no block"),
        };
        Err(self.ledger.fail(code, message))
    }

    /// Closes the open blocks, unless the reply has failed. That can bring a doubt to light, so
    /// decide the finish again after it.
    pub(crate) fn close_all(&mut self, cut: bool) -> Flow {
        // A try that ran out of room left only some closed, which is no state to judge.
        if !self.ledger.progress.is(Flags::CLOSING) {
            self.decide(cut)?;
            self.ledger.progress.raise(Flags::CLOSING);
        }
        for at in 0..self.ledger.progress.rows {
            self.load(Target(at))?;
            let old = self.block;
            if old.is_open() {
                self.atomically(Self::close)?;
                self.save(&old)?;
            }
        }
        Ok(())
    }

    /// Whether arguments came for a call with no name, and could be another call's.
    fn has_homeless_arguments(&self) -> bool {
        let (progress, blocks) = (&self.ledger.progress, self.blocks());
        // The later fragments of a forgotten call look homeless.
        if progress.calls < 2 || progress.is(Flags::FORGOT_OPEN_BLOCK) {
            return false;
        }
        let add = |all: Strays, it| all.and(&it, blocks.awaits_arguments(&it));
        blocks.all().fold(progress.strays, add).may_be_anothers()
    }

    #[inline(never)]
    fn fail_for(&mut self, reason: Reason) -> Result<Ending, Bug> {
        let (name, message) = (self.fact(Fact::REASON)?, self.fact(Fact::MESSAGE)?);
        let text = |span| str::from_utf8(self.scratch.get(span)?).ok().or_bug();
        let name = name.map(text).transpose()?.filter(|name| !name.is_empty()).unwrap_or("unknown");
        let code = match reason {
            Reason::Filtered => Code::CONTENT_FILTER,
            Reason::TimedOut => Code::TIMEOUT,
            Reason::Overloaded => Code::SERVER,
            _ => Code::new(name),
        };
        match message.map(text).transpose()?.filter(|it| !it.trim_ascii().is_empty()) {
            Some(message) => self.ledger.report.set(code, &[message]),
            None => self.ledger.report.set(code, &["the provider stopped the reply: ", name]),
        }
        self.ledger.report.shout_code();
        Ok(Ending::Error)
    }
}
