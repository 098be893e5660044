//! What the checker knows of the whole stream, and the rules that need it.

use super::contract::{self, mark};
use super::rule::{Rule, Rules};
use super::violation::{NO_BLOCK, Violations};
use crate::block::{BlockType, Kind};
use crate::chunk::{Chunk, Finish, FinishKind};
use crate::classify::is_context_overflow;
use crate::failure::Code;
use crate::json::Shape;
use crate::storage::{Lane, Mark, Slot, Tree};

/// What a decoder left out at the host's wish, and still counts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Skipped {
    pub(crate) block: bool,
    pub(crate) call: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Checking {
    pub(crate) chunks: u64,
    pub(crate) skipped: Skipped,
    allowed: Rules,
    open_blocks: usize,
    had_usage: bool,
    finished: bool,
    call_ids: Tree,
}

impl Checking {
    pub(crate) const START: Self = Self {
        chunks: 0,
        skipped: Skipped { block: false, call: false },
        allowed: Rules::NONE,
        open_blocks: 0,
        had_usage: false,
        finished: false,
        call_ids: Tree::new(Lane::CheckedId),
    };

    pub(crate) fn reset(&mut self) {
        *self = Self { allowed: self.allowed, ..Self::START };
    }

    pub(crate) fn allow(&mut self, rule: Rule) {
        self.allowed.add_if(true, rule);
    }

    /// Leaves out the rules that the caller switched off.
    pub(crate) fn reported(&self, violations: Violations) -> Violations {
        Violations { rules: violations.rules.without(self.allowed), ..violations }
    }

    /// The grammar rules that `chunk` would break. `slot` is its block's, if that has one yet.
    pub(crate) fn grammar(&self, slot: Option<&Slot>, chunk: &Chunk<'_>) -> Violations {
        let mut rules = Rules::NONE;
        rules.add_if(self.finished, Rule::AfterFinish);
        let index = chunk.target().map_or(NO_BLOCK, |(index, _)| index);
        let open_as = slot.and_then(|slot| slot.checked.open_as);
        let same_type = open_as == chunk.block_type().map(type_mark);
        let (broken, rule) = match chunk {
            Chunk::Usage(_) => (self.had_usage, Rule::RepeatedUsage),
            Chunk::Finish { reason, .. } => {
                (self.open_blocks > 0 && !reason.kind.is_failure(), Rule::FinishWithOpenBlocks)
            }
            _ if index == NO_BLOCK => (true, Rule::InvalidIndex),
            Chunk::BlockStart { .. } => (open_as.is_some(), Rule::RepeatedStart),
            Chunk::TextDelta { .. }
            | Chunk::ReasoningDelta { .. }
            | Chunk::ToolCallDelta { .. } => (!same_type, Rule::DeltaWithoutOpenBlock),
            Chunk::BlockEnd { .. } if open_as.is_none() => (true, Rule::EndWithoutOpenBlock),
            Chunk::BlockEnd { .. } => (!same_type, Rule::EndTypeMismatch),
        };
        rules.add_if(broken, rule);
        Violations { rules, chunk: self.chunks, index, ..Violations::NONE }
    }

    /// Checks a chunk against every rule. `position` is that of its block's slot.
    pub(crate) fn check(
        &mut self,
        slots: &mut [Slot],
        position: Option<usize>,
        chunk: &Chunk<'_>,
    ) -> Violations {
        let mut found = self.grammar(position.and_then(|at| slots.get(at)), chunk);
        if let Some(position) = position {
            self.follow_block(slots, position, chunk, &mut found.rules);
        }
        if let Chunk::Finish { reason, replay_state } = chunk {
            // Only the first finish looks at every block, so that many finishes stay cheap.
            if !self.finished {
                self.review_blocks(slots, Some(reason.kind), &mut found);
            }
            let misaligned = replay_state.is_some_and(|state| !state.numbers(slots.len()));
            found.rules.add_if(misaligned, Rule::ReplayMisaligned);
            review_failure(reason, &mut found.rules);
            self.finished = true;
        }
        self.had_usage |= matches!(chunk, Chunk::Usage(_));
        self.chunks += 1;
        found
    }

    /// Takes in text that a run of valid deltas added to an open block.
    pub(crate) fn catch_up(slot: &mut Slot, text: &str) {
        contract::add_text(&mut slot.checked, text);
    }

    /// Checks the end of input. It must be called at most once.
    pub(crate) fn end(&mut self, slots: &mut [Slot]) -> Violations {
        let mut found = Violations { chunk: self.chunks, ..Violations::NONE };
        if !self.finished {
            found.rules.add_if(true, Rule::MissingFinish);
            self.review_blocks(slots, None, &mut found);
        }
        found
    }

    fn follow_block(
        &mut self,
        slots: &mut [Slot],
        position: usize,
        chunk: &Chunk<'_>,
        broken: &mut Rules,
    ) {
        let (Some(slot), Some((index, kind))) = (slots.get_mut(position), chunk.target()) else {
            return;
        };
        let block = &mut slot.checked;
        broken
            .add_if(block.kind.is_none() && index as u64 != position as u64, Rule::IndexOutOfOrder);
        match chunk {
            Chunk::BlockStart { block_type, .. } if block.open_as.is_none() => {
                broken.add_if(block.closed, Rule::IndexReused);
                block.open_as = Some(type_mark(*block_type));
                self.open_blocks += 1;
            }
            Chunk::BlockEnd { .. } => {
                self.open_blocks -= usize::from(block.open_as.take().is_some())
            }
            _ => {}
        }
        if !block.closed {
            contract::follow(block, chunk, kind, broken);
            // A finish has already noted the ids of all calls that it saw.
            if block.closed && !self.finished {
                broken.add_if(self.repeats_id(slots, position), Rule::DuplicateCallId);
            }
        }
    }

    /// The rules that look at all blocks, once the stream is over.
    fn review_blocks(
        &mut self,
        slots: &mut [Slot],
        kind: Option<FinishKind<'_>>,
        found: &mut Violations,
    ) {
        let mut has_call = self.skipped.call;
        for position in 0..slots.len() {
            let Some(slot) = slots.get_mut(position) else { break };
            contract::flush(&mut slot.checked);
            let (index, block) = (slot.index(), &slot.checked);
            let is_call = block.kind == Some(Kind::ToolCall) && !slot.is_withdrawn;
            has_call |= is_call;

            let left_open = block.open_as.is_some() && found.rules.has(Rule::FinishWithOpenBlocks);
            let unusable = !matches!(block.arguments.shape(), Shape::Empty | Shape::Object);
            let not_json = is_call && unusable && kind.is_some_and(FinishKind::is_normal);
            let repeats_id = !block.closed && self.repeats_id(slots, position);
            found.blame_if(left_open, Rule::FinishWithOpenBlocks, index);
            found.blame_if(not_json, Rule::ArgumentsNotJson, index);
            found.blame_if(repeats_id, Rule::DuplicateCallId, index);
        }
        let empty = slots.is_empty() && !self.skipped.block;
        found
            .rules
            .add_if(kind == Some(FinishKind::TOOL_CALLS) && !has_call, Rule::ToolCallsWithoutCall);
        found.rules.add_if(kind == Some(FinishKind::STOP) && empty, Rule::EmptyResponse);
    }

    /// Notes a call's final id, and says whether another call has it.
    fn repeats_id(&mut self, slots: &mut [Slot], position: usize) -> bool {
        let call = slots.get(position).filter(|slot| slot.checked.kind == Some(Kind::ToolCall));
        let Some(id) = call.and_then(|slot| slot.checked.id) else { return false };
        let found = self.call_ids.find(slots, id.get(), &|other| other.checked.id == Some(id));
        found.map_err(|vacancy| self.call_ids.attach(slots, vacancy, position)).is_ok()
    }
}

fn review_failure(reason: &Finish<'_>, broken: &mut Rules) {
    let valid = reason.failure.is_some_and(|failure| failure.validate().is_ok());
    broken.add_if(reason.kind.is_failure() && !valid, Rule::InvalidFailure);
    let miscoded = reason.failure.is_some_and(|failure| {
        failure.code != Code::CONTEXT_WINDOW_EXCEEDED && is_context_overflow(failure.message)
    });
    broken.add_if(miscoded, Rule::OverflowUnderWrongCode);
}

/// Hashes only the names of opaque types. Marks of text are odd, and the others here are even.
fn type_mark(block_type: BlockType<'_>) -> Mark {
    let kind = block_type.kind();
    let hashed = if kind == Kind::Opaque { mark(block_type.as_str()) } else { None };
    hashed.unwrap_or(Mark::MIN.saturating_add(2 * kind as u64 + 1))
}
