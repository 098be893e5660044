//! The table of blocks that later events may refer to.

use super::ledger::{Builder, Effect};
use crate::block::Kind;
use crate::failure::Code;
use crate::invariant::{Bug, OrBug};
use crate::json::FAST_PATHS;
use crate::keep::Keep;
use crate::wire::event::Key;
use crate::wire::op::{
    BLOCKS, Block, Blocks, Body, FINDER, Flags, Flow, Label, State, Target, Uses, finder_slots,
};
use crate::wire::scratch::Span;

const MOST_OPEN: u16 = 4096;
/// What a slot of the finder has room for.
const MOST_ROWS: u16 = (1 << 13) - 1;
/// From this many rows on, a block is found by a hash table.
const MANY_ROWS: u16 = 32;
/// How many blocks that are closed, or not kept, are remembered at least.
const REMEMBERED: u16 = 4;
/// And how many more where a closed call can still be contradicted.
const REMEMBERED_CALLS: u32 = 128;

/// The most that a meter's table takes.
pub(super) const METER_TABLE_BYTES: u32 = (REMEMBERED as u32 + 1) * 4 * Block::WORDS as u32;

impl Builder<'_> {
    #[inline]
    pub(super) fn load(&mut self, at: Target) -> Result<(), Bug> {
        let blocks = self.blocks();
        let block = blocks.row(at.0)?;
        (self.block, self.body) = (block, blocks.body(&block)?);
        Ok(())
    }

    /// Writes the row back, which was `old` when it was loaded.
    #[inline]
    pub(super) fn save(&mut self, old: &Block) -> Result<(), Bug> {
        let place = Blocks::place(self.ledger.keep, self.block.at.0);
        self.scratch.set_words(BLOCKS, place, &self.block.words())?;
        if self.block.is(State::KEPT) {
            self.scratch.set_words(BLOCKS, place + 4 * Block::WORDS as u32, &self.body.words())?;
        }
        if old.is_open() && !self.block.is_open() {
            self.count_closed()?;
        }
        let labels = |it: &Block| (it.index, it.id, it.alias);
        if labels(old) != labels(&self.block) { self.enter_in_finder(self.block) } else { Ok(()) }
    }

    pub(super) fn open(&mut self, kind: Kind, index: Key) -> Flow {
        let (keep, progress) = (self.ledger.keep, &mut self.ledger.progress);
        if progress.open_kept >= MOST_OPEN || progress.rows >= MOST_ROWS {
            let message = "more than 4,096 blocks are open at once, or come in one event";
            return Err(self.ledger.fail(Code::LIMIT_EXCEEDED, message));
        }
        let mut block = Block::new(Target(progress.rows), kind, index);
        block.set(State::KEPT, keep.any_of(Keep::of(kind)));
        progress.rows += 1;
        progress.raise(Flags::OPENED);
        progress.open_kept += u16::from(block.is(State::KEPT));
        progress.of_mut(kind).open += 1;
        progress.of_mut(kind).latest = block.at.0;
        self.scratch.push_words(BLOCKS, &block.words())?;
        if keep != Keep::NOTHING {
            self.scratch.push_words(BLOCKS, &Body::EMPTY.words())?;
        }
        // Three labels a row, in slots of two bytes that are at most three quarters full.
        let wanted = 8 * u32::from(block.at.0 + 1).next_power_of_two();
        if FAST_PATHS && block.at.0 >= MANY_ROWS && self.scratch.len(FINDER) < wanted {
            self.scratch.extend(FINDER, (wanted - self.scratch.len(FINDER)) as usize)?;
            return Ok(self.fill_finder()?);
        }
        Ok(self.enter_in_finder(block)?)
    }

    /// Now and then, forgets all but the latest few of the blocks that no chunk will name again.
    #[inline]
    pub(crate) fn forget_spare(&mut self) -> Result<(), Bug> {
        if !self.ledger.progress.is(Flags::OPENED) {
            return Ok(());
        }
        self.ledger.progress.lower(Flags::OPENED);
        let progress = &self.ledger.progress;
        let recalls = self.rules.uses.has(Uses::SNAPSHOT) && self.keeps(Keep::CALLS);
        let calls = progress.calls.saturating_sub(progress.of(Kind::ToolCall).open.into());
        let remembered = REMEMBERED + if recalls { calls.min(REMEMBERED_CALLS) as u16 } else { 0 };
        let extra = (progress.rows - progress.open_kept).saturating_sub(remembered);
        if extra >= REMEMBERED + progress.rows / 8 { self.forget(extra) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn forget_for_meter(&mut self) -> Result<(), Bug> {
        if self.ledger.progress.rows > REMEMBERED { self.forget(1) } else { Ok(()) }
    }

    /// Forgets the oldest closed blocks, calls last, and then the oldest that are not kept.
    #[inline(never)]
    fn forget(&mut self, mut count: u16) -> Result<(), Bug> {
        let (keep, mut focus) = (self.ledger.keep, self.ledger.work.focus);
        self.ledger.work.effect = Effect::More;
        for pass in 0..3 {
            let (mut rows, old_focus) = (0, focus);
            for at in 0..self.ledger.progress.rows {
                let block = self.blocks().row(at)?;
                let rank = match block.is_open() {
                    false => u8::from(block.kind == Kind::ToolCall),
                    true => 2 + u8::from(block.is(State::KEPT)),
                };
                if count > 0 && rank <= pass && block.at != old_focus {
                    count -= 1;
                    let awaits_arguments = self.blocks().awaits_arguments(&block);
                    let progress = &mut self.ledger.progress;
                    progress.strays = progress.strays.and(&block, awaits_arguments);
                    progress.of_mut(block.kind).open -= u16::from(block.is_open());
                    progress.raise(
                        Flags::FORGOT_OPEN_BLOCK.when(block.is_open())
                            | Flags::FORGOT_CALL.when(block.kind == Kind::ToolCall)
                            | Flags::FORGOT_BARE_CALL.when(block.is_open() && block.is_bare_call()),
                    );
                    continue;
                }
                if block.is_open() {
                    self.ledger.progress.of_mut(block.kind).latest = rows;
                }
                focus = if block.at == old_focus { Target(rows) } else { focus };
                let row = Span::new(BLOCKS, Blocks::place(keep, at), Blocks::place(keep, 1));
                self.scratch.move_within(row, Blocks::place(keep, rows))?;
                rows += 1;
            }
            self.ledger.progress.rows = rows;
            self.scratch.truncate(BLOCKS, Blocks::place(keep, rows));
        }
        self.ledger.work.focus = focus;
        if self.ledger.progress.rows < MANY_ROWS {
            self.scratch.truncate(FINDER, 0);
        }
        self.fill_finder()
    }

    fn count_closed(&mut self) -> Result<(), Bug> {
        let (kind, progress) = (self.block.kind, &mut self.ledger.progress);
        progress.open_kept -= u16::from(self.block.is(State::KEPT));
        progress.of_mut(kind).open -= 1;
        let open = progress.of(kind);
        if open.open > 0 && open.latest == self.block.at.0 {
            let blocks = self.blocks();
            let is_open =
                |&at: &u16| blocks.row(at).is_ok_and(|it| it.kind == kind && it.is_open());
            self.ledger.progress.of_mut(kind).latest = (0..open.latest).rfind(is_open).or_bug()?;
        }
        Ok(())
    }

    fn fill_finder(&mut self) -> Result<(), Bug> {
        if FAST_PATHS && self.scratch.len(FINDER) > 0 {
            self.scratch.get_mut(self.scratch.all(FINDER))?.fill(0);
            for at in 0..self.ledger.progress.rows {
                self.enter_in_finder(self.blocks().row(at)?)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn enter_in_finder(&mut self, block: Block) -> Result<(), Bug> {
        if FAST_PATHS && self.scratch.len(FINDER) > 0 { self.enter_labels(block) } else { Ok(()) }
    }

    #[inline(never)]
    fn enter_labels(&mut self, mut block: Block) -> Result<(), Bug> {
        for label in [Label::Index, Label::Id, Label::Alias] {
            let key = *block.label(label);
            let len = if key.is_some() { self.scratch.len(FINDER) as usize / 2 } else { 0 };
            for slot in finder_slots(len, label, key) {
                let place = Span::new(FINDER, 2 * slot as u32, 2);
                let entry = u16::from_le_bytes(*self.scratch.get(place)?.first_chunk().or_bug()?);
                if let Some(other) = entry.checked_sub(1)
                    && (other >> 13 != label as u16
                        || *self.blocks().row(other & 0x1fff)?.label(label) != key)
                {
                    continue;
                }
                let latest = entry.max(((label as u16) << 13 | block.at.0) + 1);
                *self.scratch.get_mut(place)?.first_chunk_mut().or_bug()? = latest.to_le_bytes();
                break;
            }
        }
        Ok(())
    }
}
