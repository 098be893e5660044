//! A meter that reads past damage, for the usage that follows it.
//!
//! After each failure the rules begin again as on an empty reply, at the next line or event.
//! Nothing that they find can change the finish, which is the first failure.

use super::machine::{Machine, Phase, Status};
use super::pass::{LEAN, Pass};
use super::salvage_flags::Salvage;
use crate::keep::Keep;
use crate::wire::builder::{Ending, Report};
use crate::wire::scratch::{Halt, Lane, Scratch};

impl Machine {
    /// Takes the first failure out of the way of a pass, which gathers text where that lies.
    #[inline(always)]
    pub(super) fn set_failure_aside(&mut self) -> Option<Report> {
        self.seen
            .salvage
            .is(Salvage::FAILED)
            .then(|| core::mem::replace(&mut self.ledger.report, Report::new()))
    }

    /// Follows each pass. A failure that can be read past becomes no reason to stop.
    #[inline(always)]
    pub(super) fn salvage(
        &mut self,
        bytes: &mut [u8],
        first: Option<Report>,
        result: Result<Option<Status>, Halt>,
    ) -> Result<Option<Status>, Halt> {
        if let Some(first) = first {
            self.ledger.report = first;
        }
        if matches!(result, Err(Halt::Failed)) && self.can_salvage() {
            return self.begin_again(bytes).map(|()| None);
        }
        if self.seen.salvage.is(Salvage::FAILED) && matches!(self.phase, Phase::Concluding { .. }) {
            self.phase = Phase::Finishing { ending: Ending::Error, has_replay: false };
        }
        result
    }

    fn can_salvage(&self) -> bool {
        self.seen.salvage.is(Salvage::WANTED)
            && self.keep == Keep::NOTHING
            && self.format.is_dialect()
            && !self.seen.salvage.is(Salvage::ERROR_STATUS)
            && match self.phase {
                // Nothing shows where the frame after a broken one begins.
                Phase::Reading => !self.framer.is_framed(),
                phase => matches!(phase, Phase::Interpreting { .. }),
            }
    }

    #[cold]
    #[inline(never)]
    fn begin_again(&mut self, bytes: &mut [u8]) -> Result<(), Halt> {
        let stage = self.ledger.work.stage;
        self.ledger.forget_blocks(&mut self.lanes);
        self.lanes.truncate(Lane::CACHE, 0);
        (self.memo, self.seen.lost_event) = (None, false);
        self.seen.salvage.set(Salvage::FAILED, true);
        if self.seen.salvage.is(Salvage::MID_EVENT) {
            self.seen.salvage.set(Salvage::MID_EVENT, false);
            self.ledger.work.stage = stage;
            let reader = self.ledger.work.stage.reader()?;
            return Ok(reader.drop_spill(&mut Scratch::new(bytes, &mut self.lanes))?);
        }
        self.framer.drop_event(self.phase == Phase::Reading);
        self.phase = Phase::Reading;
        Pass { machine: self, bytes, can_grow: false, extras: &LEAN }.drop_event();
        Ok(())
    }
}
