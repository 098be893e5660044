//! The loop: read an event, hand out its chunks, and at last the usage and the finish.

use super::machine::{Machine, Phase, Status};
use super::pass::Pass;
use crate::chunk::{Chunk, Finish, ReplayState};
use crate::failure::{Code, Failure};
use crate::invariant::{Bug, bug};
use crate::usage::Usage;
use crate::wire::builder::{Ending, Entry, Extras, OUT, QUEUE, Queued};
use crate::wire::chunk_json;
use crate::wire::dialect::Format;
use crate::wire::op::Fact;
use crate::wire::scratch::Halt;

/// What has been given once a finish has taken the place of an entry.
pub(super) const ALL_GIVEN: u32 = u32::MAX;

impl Machine {
    /// Goes on until there is an entry beyond the `given` ones of the queue.
    #[inline]
    pub(super) fn run(
        &mut self,
        bytes: &mut [u8],
        given: &mut u32,
        input: &[u8],
        at: &mut usize,
        can_grow: bool,
        extras: &'static Extras,
    ) -> Status {
        loop {
            let released = self.released;
            match self.phase {
                _ if *given < released => return Status::Entry,
                _ if *given == ALL_GIVEN => return Status::Done,
                _ if core::mem::take(&mut self.owes_event_end) => return Status::EventEnd,
                Phase::Finishing { .. }
                    if *given <= released + u32::from(self.ends_with_usage()) =>
                {
                    return Status::Entry;
                }
                Phase::Finishing { .. } | Phase::Over { unreadable: false } => return Status::Done,
                Phase::Over { unreadable: true } => return Status::Unreadable,
                _ => *given = 0,
            }
            if core::mem::take(&mut self.ledger.is_untidy) {
                self.released = 0;
                self.ledger.tidy(&mut self.lanes);
            }
            if !self.format.is_chunks() && self.format.rules().is_none() {
                self.lacks_format();
                continue;
            }
            let before = *at;
            #[cfg(feature = "salvage")]
            let first_failure = self.set_failure_aside();
            let result = Pass { machine: self, bytes, can_grow, extras }.advance(input, at);
            #[cfg(feature = "salvage")]
            let result = self.salvage(bytes, first_failure, result);
            self.seen.len += (*at - before) as u64;
            self.stalled = matches!(result, Err(Halt::Full));
            match result {
                Ok(None) => {}
                Ok(Some(status)) => return status,
                Err(Halt::Full) => return Status::Full,
                Err(Halt::Failed) => self.fail(),
                Err(Halt::Bug) => self.abandon(),
            }
        }
    }

    /// Lets out what the present event has queued.
    #[inline]
    pub(super) fn release(&mut self) {
        (self.released, self.ledger.is_untidy) = (self.lanes.len(QUEUE) / Queued::BYTES, true);
    }

    /// Ends with the failure that the report holds, and keeps all that was decoded.
    #[cold]
    #[inline(never)]
    pub(super) fn fail(&mut self) {
        self.release();
        if matches!(self.phase, Phase::Interpreting { .. }) {
            self.event_end.mentions_call |= self.ledger.work.mentions_call;
            (self.event_end.ends_reply, self.owes_event_end) = (true, self.stops_at_events);
        }
        let has_more = self.ledger.progress.facts != 0;
        #[cfg(feature = "markup")]
        let has_more = has_more || self.may_hold_markup();
        if self.format.is_dialect() && has_more {
            self.phase = Phase::Summing(Ending::Error);
        } else {
            self.give_up();
        }
    }

    #[cold]
    fn lacks_format(&mut self) {
        let message = ["chunkfold was built without the feature ", self.format.as_str()];
        self.ledger.report.set(Code::NO_ADAPTER, &message);
        self.phase = Phase::Finishing { ending: Ending::Error, has_replay: false };
    }

    /// The entry that [`run`](Self::run) has found, and what has been given once it is taken.
    #[inline]
    pub(super) fn entry<'a>(&'a self, bytes: &'a [u8], given: u32) -> (Entry<'a>, u32) {
        let entry = match if Format::ALL.is_empty() { 0 } else { self.released } {
            released if given >= released => {
                self.last_chunk(bytes, given == released).map(Entry::Chunk)
            }
            _ if self.format.is_chunks() => {
                chunk_json::chunk(&self.lanes, bytes, &self.ledger).map(Entry::Chunk)
            }
            _ if Format::ANY_DIALECT => {
                Queued::at(&self.lanes, bytes, given).and_then(|it| it.entry(&self.lanes, bytes))
            }
            _ => Err(bug()),
        };
        match entry {
            Ok(entry) => (entry, given + 1),
            Err(Bug { .. }) => {
                let failure = Failure::unchecked(Code::INVARIANT, Bug::MESSAGE);
                (Entry::Chunk(Chunk::finish(Finish::error(failure))), ALL_GIVEN)
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn last_chunk<'a>(&'a self, bytes: &'a [u8], follows_queue: bool) -> Result<Chunk<'a>, Bug> {
        if let Some(usage) = self.usage().filter(|_| follows_queue && self.ends_with_usage()) {
            return Ok(Chunk::Usage(usage));
        }
        let Phase::Finishing { ending, has_replay } = self.phase else { return Err(bug()) };
        let failure = ending.kind().is_failure().then(|| self.ledger.report.failure());
        let json = (has_replay && Format::ANY_DIALECT)
            .then(|| self.lanes.text(bytes, self.lanes.all(OUT)));
        let entries = Some(self.ledger.progress.yielded as usize);
        let replay_state = json.transpose()?.map(|json| ReplayState::trusted(json, entries));
        Ok(Chunk::Finish { reason: Finish { kind: ending.kind(), failure }, replay_state })
    }

    pub(super) fn usage(&self) -> Option<Usage> {
        let counts = Some(&self.ledger.counts).filter(|counts| !counts.is_empty())?;
        Some(self.format.rules().map_or_else(|| counts.as_given(), |rules| (rules.usage)(counts)))
    }

    pub(super) fn fact<'a>(&self, bytes: &'a [u8], fact: Fact) -> Option<&'a str> {
        let is_known = Format::ANY_DIALECT && self.ledger.progress.knows(fact);
        is_known.then(|| crate::wire::builder::fact_text(&self.lanes, bytes, fact))?
    }

    fn ends_with_usage(&self) -> bool {
        self.format.is_dialect() && !self.ledger.counts.is_empty()
    }
}
