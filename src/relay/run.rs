//! The loop of one feed.

use super::gate::Gate;
use super::state::{Speech, Stage};
use crate::storage::{Buffer, Limit, Storage};

impl<S: Storage, B: Buffer, H: Buffer> Gate<'_, S, B, H> {
    /// Writes and reads by turns, and says whether all is taken and written.
    pub(super) fn run(&mut self, input: &mut &[u8], out: &mut &mut [u8]) -> bool {
        let (mut fresh, mut is_idle): (&[u8], _) = (&[], false);
        loop {
            if self.state.speech.is_some() {
                self.speak(out);
                if self.state.speech.is_some() {
                    return false;
                }
            }
            if self.backlog.pass(core::mem::take(&mut fresh), out).is_err() {
                self.overflow();
            }
            if !self.backlog.is_flushed() || self.state.stalled.is_some() {
                return false;
            }
            // Whatever is taken can be held, and all that goes out at once need not be.
            let window =
                input.get(..self.backlog.hold.room().min(out.len().max(1))).unwrap_or(input);
            let is_full = window.is_empty() && !input.is_empty();
            let taken = match self.state.stage {
                Stage::Reading if core::mem::take(&mut self.state.wants_keep_alive) => {
                    self.state.speech = (!self.state.is_whole).then_some(Speech::KeepAlive);
                    0
                }
                Stage::Reading if is_idle && input.is_empty() => return true,
                Stage::Reading | Stage::Trailing if is_full && is_idle && self.state.stalls => {
                    self.hit(Limit::Bytes);
                    0
                }
                Stage::Reading | Stage::Trailing if is_full && is_idle => {
                    self.overflow();
                    0
                }
                Stage::Reading => {
                    is_idle = true;
                    self.read(window)
                }
                Stage::Judging => {
                    self.judge();
                    0
                }
                Stage::Trailing if !input.is_empty() => {
                    is_idle = true;
                    self.trail(window);
                    window.len()
                }
                Stage::Trailing if self.state.is_input_over => {
                    self.backlog.clear_to(self.backlog.end());
                    self.state.stage = Stage::Over;
                    0
                }
                Stage::Failing => {
                    (self.state.stage, self.state.speech) = (Stage::Failed, Some(Speech::Error));
                    0
                }
                Stage::Trailing | Stage::Ignoring | Stage::Over | Stage::Failed => {
                    *input = &[];
                    return true;
                }
            };
            (fresh, *input) = input.split_at_checked(taken).unwrap_or((input, &[]));
        }
    }
}
