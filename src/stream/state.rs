//! One chunk's way through both stages.

use super::census::Census;
use super::faults::{Fault, Faults, Rank};
use super::{Guard, Refused};
use crate::assemble::{Assembly, Effect};
use crate::block::Kind;
use crate::check::{Checking, Contract, Rule, Violation, Violations};
use crate::chunk::{Chunk, Index};
use crate::failure::Failure;
use crate::json::{FAST_PATHS, Shape};
use crate::storage::{Limit, Memory, Part, Slot, Storage};

const KEPT_VIOLATIONS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    Open,
    /// The input ended.
    Ended,
    /// A failure or the guard ended the stream early.
    Halted,
    Cancelled,
}

/// Deltas that follow one another into one open block. They can break no rule, so they go
/// straight to storage, and the checker takes in their text at one go when the run ends.
#[derive(Clone, Copy, Debug)]
struct Run {
    index: Index,
    kind: Kind,
    position: usize,
    /// How much of the block's text the checker has seen.
    checked_len: usize,
}

#[derive(Clone, Debug)]
pub(super) struct State {
    pub(super) guard: Guard,
    pub(super) checking: Checking,
    pub(super) assembly: Assembly,
    pub(super) phase: Phase,
    pub(super) faults: Faults,
    /// Taken at the first finish. Any later change to the blocks fails the stream.
    pub(super) census: Option<Census>,
    pub(super) violations: heapless::Vec<Violation, KEPT_VIOLATIONS, u8>,
    pub(super) violation_count: u64,
    run: Option<Run>,
}

impl State {
    /// Inlined all the way down, so that it is built in place. A constant would put the empty text
    /// fields in flash, and a call would put them on the stack.
    #[inline(always)]
    pub(super) const fn new(contract: Option<&'static Contract>) -> Self {
        Self {
            guard: Guard::Observe,
            checking: Checking::new(contract),
            assembly: Assembly::new(),
            phase: Phase::Open,
            faults: Faults::new(),
            census: None,
            violations: heapless::Vec::new(),
            violation_count: 0,
            run: None,
        }
    }

    pub(super) fn reset(&mut self) {
        let (guard, mut checking) = (self.guard, self.checking);
        checking.reset();
        *self = Self::new(None);
        (self.guard, self.checking) = (guard, checking);
    }

    /// Takes the chunk if it continues the run.
    #[inline]
    pub(super) fn extend_run(&mut self, storage: &mut impl Storage, chunk: &Chunk<'_>) -> bool {
        let (index, kind, delta) = match chunk {
            Chunk::TextDelta { index, text } => (*index, Kind::Text, text),
            Chunk::ReasoningDelta { index, text } => (*index, Kind::Reasoning, text),
            _ => return false,
        };
        FAST_PATHS && delta.as_str().is_some_and(|text| self.extend(storage, index, kind, text))
    }

    /// Takes a delta's text if it continues the run. A call's delta must have the id of the last.
    #[inline(always)]
    pub(super) fn extend(
        &mut self,
        storage: &mut impl Storage,
        index: Index,
        kind: Kind,
        text: &str,
    ) -> bool {
        let Some(run) = self.run.as_ref().filter(|run| (run.index, run.kind) == (index, kind))
        else {
            return false;
        };
        let taken = match kind {
            Kind::ToolCall => self.assembly.append_arguments_in_place(storage, run.position, text),
            _ => self.assembly.append_in_place(storage, run.position, text),
        };
        self.checking.chunks += u64::from(taken);
        taken
    }

    /// No call among these blocks is the client's to run.
    #[cold]
    pub(super) fn withdraw(&mut self, storage: &mut dyn Storage, blocks: core::ops::Range<Index>) {
        blocks.for_each(|index| self.assembly.withdraw(storage, index));
    }

    pub(super) fn push(
        &mut self,
        storage: &mut dyn Storage,
        chunk: &Chunk<'_>,
    ) -> Result<Violations, Refused> {
        let number = self.checking.chunks;
        if self.phase != Phase::Open {
            if self.phase == Phase::Ended
                && self.census.is_some()
                && !matches!(chunk, Chunk::Usage(_))
            {
                self.faults.raise(Fault::Broken(Rule::AfterFinish), number);
            }
            return Err(Refused::Ended);
        }
        self.end_run(storage);

        let was_refused = self.assembly.refusal().is_some();
        if self.guard == Guard::Enforce && !was_refused {
            let slot = chunk.index().and_then(|index| self.assembly.slot(storage.slots(), index));
            let found = self.checking.grammar(slot, chunk);
            if let Some(rule) = found.rules.first() {
                self.faults.raise(Fault::Broken(rule), number);
                self.checking.chunks += 1;
                self.stop(storage, Phase::Halted);
                return Ok(self.report(found));
            }
        }

        let effect = self.assembly.push(storage, chunk);
        if was_refused {
            self.faults.lift();
        }
        let effect = effect.map_err(|limit| self.hold(limit))?;
        let mut memory = self.assembly.memory(storage);
        let found = self.checking.check(memory.slots, effect.position, chunk);
        self.follow_up(&mut memory, chunk, effect, &found, number);
        Ok(self.report(found))
    }

    pub(super) fn end(&mut self, storage: &mut dyn Storage) -> Violations {
        if self.phase != Phase::Open {
            return Violations::NONE;
        }
        self.stop(storage, Phase::Ended);
        if self.assembly.refusal().is_some() {
            return Violations::NONE;
        }
        let found = self.checking.end(self.assembly.memory(storage).slots);
        self.report(found)
    }

    pub(super) fn stop(&mut self, storage: &mut dyn Storage, phase: Phase) {
        if self.phase == Phase::Open {
            self.end_run(storage);
            // A U+FFFD can be owed only to a stream that has failed or been cancelled already.
            let _ = self.assembly.flush(storage);
        }
        if self.phase != Phase::Cancelled {
            self.phase = phase;
        }
    }

    pub(super) fn fail(&mut self, storage: &mut dyn Storage, rank: Rank, failure: &Failure<'_>) {
        self.faults.set(rank, failure);
        self.stop(storage, Phase::Halted);
    }

    /// Ends the stream because its input could not be read as chunks.
    pub(super) fn fail_input(&mut self, storage: &mut dyn Storage, failure: &Failure<'_>) {
        self.fail(storage, Rank::Unreadable, failure);
    }

    pub(super) fn hold(&mut self, limit: Limit) -> Refused {
        self.faults.hold(limit, self.checking.chunks);
        Refused::Full(limit)
    }

    fn end_run(&mut self, storage: &mut dyn Storage) {
        let Some(run) = FAST_PATHS.then(|| self.run.take()).flatten() else { return };
        let Memory { bytes, slots } = self.assembly.memory(storage);
        if let Some(slot) = slots.get_mut(run.position) {
            let text = slot.text(bytes, Part::Body).get(run.checked_len..).unwrap_or_default();
            self.checking.catch_up(slot, text);
        }
    }

    /// Draws the consequences of a chunk that both stages have taken.
    fn follow_up(
        &mut self,
        memory: &mut Memory<'_>,
        chunk: &Chunk<'_>,
        effect: Effect,
        found: &Violations,
        number: u64,
    ) {
        if matches!(chunk, Chunk::Finish { .. }) && self.census.is_none() {
            self.census = Some(Census::take(memory));
        }
        let slot = effect.position.and_then(|position| memory.slots.get(position));
        if let Some(doubt) = doubt(chunk, slot, effect, found) {
            self.faults.raise(doubt, number);
        }
        let (Some(slot), Some(position), Some((index, kind))) =
            (slot, effect.position, chunk.target())
        else {
            return;
        };
        let held = &slot.held;
        if held.kind == Kind::ToolCall && held.call.shape() == Shape::TooDeep {
            self.faults.raise(Fault::Exceeded(Limit::Depth), number);
        }
        let is_delta = match chunk {
            Chunk::TextDelta { .. } | Chunk::ReasoningDelta { .. } => held.kind.is_prose(),
            Chunk::ToolCallDelta { .. } => held.kind == Kind::ToolCall,
            _ => false,
        };
        let is_open = !held.closed && !held.joiner.is_waiting();
        if FAST_PATHS && is_delta && is_open && found.is_empty() {
            self.run = Some(Run { index, kind, position, checked_len: slot.len(Part::Body) });
        }
    }

    fn report(&mut self, found: Violations) -> Violations {
        let found = self.checking.reported(found);
        for violation in found.clone() {
            // Past the first few, they are only counted.
            let _ = self.violations.push(violation);
            self.violation_count += 1;
        }
        found
    }
}

/// Why the chunk lost content or put it in doubt, if it did.
fn doubt(
    chunk: &Chunk<'_>,
    slot: Option<&Slot>,
    effect: Effect,
    found: &Violations,
) -> Option<Fault> {
    if found.is_empty() {
        return effect.misfit.then_some(Fault::Misfit);
    }
    let has_content =
        slot.is_some_and(|slot| slot.content_len() > 0 || slot.held.joiner.is_waiting());
    let harmful = [
        (Rule::AfterFinish, !matches!(chunk, Chunk::Usage(_))),
        (Rule::InvalidIndex, true),
        (Rule::RepeatedStart, has_content),
        (Rule::IndexReused, true),
    ];
    let broken = harmful.iter().find(|(rule, harms)| *harms && found.rules.has(*rule));
    broken.map(|(rule, _)| Fault::Broken(*rule)).or(effect.misfit.then_some(Fault::Misfit))
}
