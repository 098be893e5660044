//! What the checker knows of the whole stream, and the grammar.

use super::marks::type_mark;
use super::rule::{Rule, Rules};
use super::violation::{NO_BLOCK, Violations};
use crate::chunk::Chunk;
use crate::storage::{Checked, Lane, Slot, Tree};

/// What a decoder left out at the host's wish, and still counts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Skipped {
    pub(crate) block: bool,
    pub(crate) call: bool,
}

/// The code of the contract rules. It is reached only from here, so that a program whose streams
/// are all lean does not link it.
#[derive(Debug)]
pub(crate) struct Contract {
    /// Sees a chunk before the grammar's state has taken it in.
    pub(super) check: fn(&mut Checking, &mut [Slot], Option<usize>, &Chunk<'_>, &mut Violations),
    /// Sees the end of an input that had no finish.
    pub(super) end: fn(&mut Checking, &mut [Slot], &mut Violations),
    pub(super) add_text: fn(&mut Checked, &str),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Checking {
    pub(crate) chunks: u64,
    pub(crate) skipped: Skipped,
    allowed: Rules,
    open_blocks: usize,
    had_usage: bool,
    pub(super) finished: bool,
    pub(super) call_ids: Tree,
    contract: Option<&'static Contract>,
}

impl Checking {
    /// With no contract, it checks the grammar and the one other rule that can fail a stream.
    pub(crate) const fn new(contract: Option<&'static Contract>) -> Self {
        Self {
            chunks: 0,
            skipped: Skipped { block: false, call: false },
            allowed: Rules::NONE,
            open_blocks: 0,
            had_usage: false,
            finished: false,
            call_ids: Tree::new(Lane::CheckedId),
            contract,
        }
    }

    pub(crate) fn reset(&mut self) {
        *self = Self { allowed: self.allowed, ..Self::new(self.contract) };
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
        if let Some(contract) = self.contract {
            (contract.check)(self, slots, position, chunk, &mut found);
        }
        if let Some(slot) = position.and_then(|at| slots.get_mut(at)) {
            self.follow_block(&mut slot.checked, chunk, &mut found.rules);
        }
        // Only the first finish looks at every block, so that many finishes stay cheap.
        if found.rules.has(Rule::FinishWithOpenBlocks)
            && !self.finished
            && let Some(open) = slots.iter().find(|slot| slot.checked.open_as.is_some())
        {
            found.blame_if(true, Rule::FinishWithOpenBlocks, open.index());
        }
        self.finished |= matches!(chunk, Chunk::Finish { .. });
        self.had_usage |= matches!(chunk, Chunk::Usage(_));
        self.chunks += 1;
        found
    }

    /// Takes in text that a run of valid deltas added to an open block.
    pub(crate) fn catch_up(&self, slot: &mut Slot, text: &str) {
        if let Some(contract) = self.contract {
            (contract.add_text)(&mut slot.checked, text);
        }
    }

    /// Checks the end of input. It must be called at most once.
    pub(crate) fn end(&mut self, slots: &mut [Slot]) -> Violations {
        let mut found = Violations { chunk: self.chunks, ..Violations::NONE };
        found.rules.add_if(!self.finished, Rule::MissingFinish);
        if let Some(contract) = self.contract.filter(|_| !self.finished) {
            (contract.end)(self, slots, &mut found);
        }
        found
    }

    fn follow_block(&mut self, block: &mut Checked, chunk: &Chunk<'_>, broken: &mut Rules) {
        match chunk {
            Chunk::BlockStart { block_type, .. } if block.open_as.is_none() => {
                broken.add_if(block.closed, Rule::IndexReused);
                block.open_as = Some(type_mark(*block_type));
                self.open_blocks += 1;
            }
            Chunk::BlockEnd { .. } => {
                self.open_blocks -= usize::from(block.open_as.take().is_some());
                block.closed = true;
            }
            _ => {}
        }
    }
}
