//! The contract rules. None of those here changes an outcome.

use super::block;
use super::rule::{Rule, Rules};
use super::state::{Checking, Contract};
use super::violation::Violations;
use crate::block::Kind;
use crate::chunk::{Chunk, Finish, FinishKind};
use crate::classify::is_context_overflow;
use crate::failure::Code;
use crate::json::Shape;
use crate::storage::Slot;

pub(crate) const CONTRACT: Contract = Contract {
    check: Checking::check_contract,
    end: |checking, slots, found| checking.review_blocks(slots, None, found),
    add_text: block::add_text,
};

impl Checking {
    fn check_contract(
        &mut self,
        slots: &mut [Slot],
        position: Option<usize>,
        chunk: &Chunk<'_>,
        found: &mut Violations,
    ) {
        if let Some(position) = position {
            self.review_chunk(slots, position, chunk, &mut found.rules);
        }
        if let Chunk::Finish { reason, replay_state } = chunk {
            // Only the first finish looks at every block, so that many finishes stay cheap.
            if !self.finished {
                self.review_blocks(slots, Some(reason.kind), found);
            }
            let misaligned = replay_state.is_some_and(|state| !state.numbers(slots.len()));
            found.rules.add_if(misaligned, Rule::ReplayMisaligned);
            review_failure(reason, &mut found.rules);
        }
    }

    fn review_chunk(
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
        if !block.closed {
            block::follow(block, chunk, kind, broken);
            // A finish has already noted the ids of all calls that it saw.
            if matches!(chunk, Chunk::BlockEnd { .. }) && !self.finished {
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
            block::flush(&mut slot.checked);
            let (index, block) = (slot.index(), &slot.checked);
            let is_call = block.kind == Some(Kind::ToolCall) && !slot.is_withdrawn;
            has_call |= is_call;

            let unusable = !matches!(block.arguments.shape(), Shape::Empty | Shape::Object);
            let not_json = is_call && unusable && kind.is_some_and(FinishKind::is_normal);
            let repeats_id = !block.closed && self.repeats_id(slots, position);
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
