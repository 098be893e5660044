//! What follows the reply's end: whether the held bytes go out, and the lines after them.

use super::gate::Gate;
use super::sieve::{Sieve, Sifted};
use super::state::Stage;
use crate::chunk::FinishKind;
use crate::failure::Code;
use crate::storage::{Buffer, Limit, Storage};
use crate::stream::Outcome;

impl<S: Storage, B: Buffer, H: Buffer> Gate<'_, S, B, H> {
    /// The stream has ended: releases all that is held, or drops it.
    #[cold]
    #[inline(never)]
    pub(super) fn judge(&mut self) {
        let has_call = self.state.has_call;
        let is_error = self.state.host_failed || self.stream.decoder().provider_error().is_some();
        let (code, message) = match self.stream.outcome() {
            Outcome::ToolCalls(_) | Outcome::Other(FinishKind::ACTION_REQUIRED) => {
                return self.judge_calls();
            }
            Outcome::Failed(it) if it.code == Code::CONTENT_FILTER && !is_error => {
                let is_harmless = !(has_call || self.state.may_need_action);
                return if is_harmless { self.release() } else { self.close(Stage::Failing) };
            }
            Outcome::Failed(_) | Outcome::Interrupted(_) => return self.close(Stage::Failing),
            Outcome::Completed if !has_call => return self.release(),
            Outcome::Completed => {
                (Code::MALFORMED_RESPONSE, "an event speaks of a tool call that the reply lacks")
            }
            _ if !(has_call || self.stream.decoder().needs_action()) => return self.release(),
            Outcome::Truncated => {
                (Code::new("MAX_TOKENS"), "a token limit ended a reply that has a tool call")
            }
            Outcome::Other(_) => (Code::new("PAUSED"), "a reply that has a tool call was paused"),
        };
        self.refuse(code, message);
    }

    /// Clears the lines after the reply's end, up to one that may speak of a call.
    #[inline(never)]
    pub(super) fn trail(&mut self, fresh: &[u8]) {
        let (state, mut cleared) = (&mut *self.state, None);
        for byte in self.backlog.since(state.judged, fresh) {
            state.judged += 1;
            match state.sieve.sift(byte, self.onward.relaying.call_words) {
                Sifted::Other => {}
                Sifted::LineEnd | Sifted::BlankLineEnd => cleared = Some(state.judged),
                Sifted::Call => {
                    state.stage = Stage::Ignoring;
                    break;
                }
            }
        }
        cleared.into_iter().for_each(|offset| self.backlog.clear_to(offset));
    }

    fn judge_calls(&mut self) {
        if let Some(tools) = self.tools.filter(|_| self.state.stalls) {
            let room = self.backlog.hold.room();
            if self.stream.verdicts().any(|verdict| tools.room(&verdict) > room) {
                return self.hit(Limit::Bytes);
            }
        }
        self.state.calls = self.stream.refuse_rejected(self.tools, &mut self.backlog.hold);
        match self.stream.outcome().failure() {
            Some(_) => self.close(Stage::Failing),
            None => self.release(),
        }
    }

    fn release(&mut self) {
        self.backlog.clear_to(self.state.judged);
        (self.state.stage, self.state.sieve) = (Stage::Trailing, Sieve::LINE_START);
        self.state.is_holding = false;
        if self.stream.decoder().is_framed() {
            // No sieve sees into base64.
            return self.close(Stage::Ignoring);
        }
        self.trail(&[]);
    }
}
