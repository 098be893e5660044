//! The table of blocks that later events may refer to.

use super::{Effect, Halt, Progress, Turn};
use crate::block::Kind;
use crate::decode::Keep;
use crate::decode::queue::KINDS;
use crate::decode::read::Group;
use crate::decode::scratch::{Lane, Scratch, Span};
use crate::failure::Code;

const WORDS: usize = 14;
const BLOCK_BYTES: u32 = 4 * WORDS as u32;
/// Finding a block takes time in proportion to the table.
const MOST_BLOCKS: u32 = 4096;
/// How many blocks that are closed, or not kept, are remembered at least.
const REMEMBERED: u32 = 4;

/// What is known of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::decode) struct Flags(u8);

impl Flags {
    /// The host wants it.
    pub(in crate::decode) const KEPT: Self = Self(1);
    /// It counts as a block of the reply, and has an index if it is kept.
    pub(in crate::decode) const STARTED: Self = Self(2);
    pub(in crate::decode) const HAS_CONTENT: Self = Self(4);
    pub(in crate::decode) const CLOSED: Self = Self(8);

    /// One of four flags whose meaning is the dialect's.
    pub(in crate::decode) const fn own(number: u8) -> Self {
        Self(16 << number)
    }
}

/// A copy of one row of the table. [`Turn::save`] writes it back.
#[derive(Clone, Copy, Debug)]
pub(in crate::decode) struct Block {
    pub(super) at: u32,
    pub(in crate::decode) kind: Kind,
    pub(in crate::decode) flags: u8,
    pub(super) high: u16,
    pub(in crate::decode) index: u32,
    /// Three ways for a provider to name the block; 0 where it has not.
    pub(in crate::decode) index_key: u64,
    pub(in crate::decode) id_key: u64,
    pub(in crate::decode) other_key: u64,
    /// In the notes: a call's id.
    pub(super) id: Span,
    /// In the notes: a tool's name, or an opaque type. For a call that is not kept it is empty,
    /// and its start is a mark of the name, as a meter has no room for more.
    pub(super) name: Span,
    /// Where its first and last notes lie, plus one.
    pub(in crate::decode) notes: (u32, u32),
}

impl Block {
    #[inline]
    pub(in crate::decode) fn is(&self, flag: Flags) -> bool {
        self.flags & flag.0 != 0
    }

    #[inline]
    pub(in crate::decode) fn is_open(&self) -> bool {
        !self.is(Flags::CLOSED)
    }

    #[inline]
    pub(in crate::decode) fn set(&mut self, flag: Flags, on: bool) {
        self.flags = if on { self.flags | flag.0 } else { self.flags & !flag.0 };
    }

    pub(in crate::decode) fn is_bare_call(&self) -> bool {
        self.kind == Kind::ToolCall && self.is_open() && !self.is(Flags::HAS_CONTENT)
    }

    fn is_spare(&self) -> bool {
        !self.is_open() || !self.is(Flags::KEPT)
    }

    #[inline]
    pub(super) fn read(scratch: &Scratch<'_>, at: u32) -> Self {
        Self::from_words(at, scratch.words(Lane::BLOCKS, at))
    }

    #[inline]
    fn from_words(at: u32, words: [u32; WORDS]) -> Self {
        let [head, index, a, b, c, d, e, f, id, id_len, name, name_len, first, last] = words;
        Self {
            at,
            kind: KINDS.get(head as usize & 3).copied().unwrap_or(Kind::Text),
            flags: (head >> 8) as u8,
            high: (head >> 16) as u16,
            index,
            index_key: wide(a, b),
            id_key: wide(c, d),
            other_key: wide(e, f),
            id: Span::new(Lane::NOTES, id, id_len),
            name: Span::new(Lane::NOTES, name, name_len),
            notes: (first, last),
        }
    }

    #[inline]
    fn words(&self) -> [u32; WORDS] {
        let Self { index, id, name, notes: (first, last), .. } = *self;
        let head = self.kind as u32 | u32::from(self.flags) << 8 | u32::from(self.high) << 16;
        let [[a, b], [c, d], [e, f]] = [self.index_key, self.id_key, self.other_key]
            .map(|key| [key as u32, (key >> 32) as u32]);
        [head, index, a, b, c, d, e, f, id.start, id.len, name.start, name.len, first, last]
    }
}

impl Scratch<'_> {
    /// The latest block that passes the test.
    #[inline]
    pub(in crate::decode) fn find_block(&self, test: impl Fn(&Block) -> bool) -> Option<Block> {
        self.place_of(&test).map(|at| Block::read(self, at))
    }

    // Places are passed around in place of blocks, which keeps the stack small.
    fn place_of(&self, test: &dyn Fn(&Block) -> bool) -> Option<u32> {
        self.places().rev().find(|&at| test(&Block::read(self, at)))
    }

    fn places(&self) -> impl DoubleEndedIterator<Item = u32> + use<> {
        (0..self.len(Lane::BLOCKS) / BLOCK_BYTES).map(|position| position * BLOCK_BYTES)
    }
}

impl Progress {
    /// The latest block with this index, unless that is 0, that passes the test.
    #[inline]
    pub(in crate::decode) fn find_indexed(
        &self,
        scratch: &Scratch<'_>,
        index_key: u64,
        test: impl Fn(&Block) -> bool,
    ) -> Option<Block> {
        let fits = |block: &Block| (index_key == 0 || block.index_key == index_key) && test(block);
        self.place_of(scratch, index_key, &fits).map(|at| Block::read(scratch, at))
    }

    /// Providers mostly count their blocks up, and then the index tells where the block is.
    fn place_of(
        &self,
        scratch: &Scratch<'_>,
        index_key: u64,
        fits: &dyn Fn(&Block) -> bool,
    ) -> Option<u32> {
        if index_key > self.highest_key {
            return None;
        }
        let key_at = |at| {
            let [_, _, low, high] = scratch.words(Lane::BLOCKS, at);
            wide(low, high)
        };
        let latest = scratch.places().next_back()?;
        let back = u32::try_from(key_at(latest).wrapping_sub(index_key) / Group::KEY_STEP).ok();
        match back.and_then(|back| latest.checked_sub(back.checked_mul(BLOCK_BYTES)?)) {
            Some(at) if index_key != 0 && !self.keys_repeat && key_at(at) == index_key => {
                fits(&Block::read(scratch, at)).then_some(at)
            }
            _ => scratch.place_of(fits),
        }
    }
}

fn wide(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

impl Turn<'_> {
    #[inline]
    pub(in crate::decode) fn find(&self, test: impl Fn(&Block) -> bool) -> Option<Block> {
        self.scratch.find_block(test)
    }

    #[inline]
    pub(in crate::decode) fn find_indexed(
        &self,
        index_key: u64,
        test: impl Fn(&Block) -> bool,
    ) -> Option<Block> {
        self.ledger.progress.find_indexed(&self.scratch, index_key, test)
    }

    /// The latest open block of a kind.
    #[inline]
    pub(in crate::decode) fn latest(&self, kind: Kind) -> Option<Block> {
        self.find(|block| block.kind == kind && block.is_open())
    }

    /// Adds a block to the table. It is no part of the reply until it is started.
    /// A meter may forget another block to make room, so no other copy may be in use.
    #[inline(always)]
    pub(in crate::decode) fn open(&mut self, kind: Kind, index_key: u64) -> Result<Block, Halt> {
        let at = self.add_row(kind, index_key)?;
        Ok(Block::read(&self.scratch, at))
    }

    #[inline(never)]
    fn add_row(&mut self, kind: Kind, index_key: u64) -> Result<u32, Halt> {
        if self.ledger.keep == Keep::NOTHING {
            while self.scratch.len(Lane::BLOCKS) > 0
                && (self.scratch.len(Lane::BLOCKS) > REMEMBERED * BLOCK_BYTES
                    || self.scratch.free() < BLOCK_BYTES as usize)
            {
                self.forget(1);
            }
        }
        let at = self.scratch.len(Lane::BLOCKS);
        if at >= (MOST_BLOCKS + 2 * REMEMBERED) * BLOCK_BYTES {
            return Err(self.fail(Code::LIMIT_EXCEEDED, "more than 4,096 blocks are open at once"));
        }
        self.ledger.effect = Effect::Changed;
        let progress = &mut self.ledger.progress;
        progress.keys_repeat |= (1..=progress.highest_key).contains(&index_key);
        progress.highest_key = progress.highest_key.max(index_key);
        let flags = if self.keeps(Keep::of(kind)) { Flags::KEPT.0 } else { 0 };
        let start =
            [kind as u32 | u32::from(flags) << 8, 0, index_key as u32, (index_key >> 32) as u32];
        self.scratch.push_words(Lane::BLOCKS, &[0; WORDS])?;
        self.scratch.set_words(Lane::BLOCKS, at, &start);
        Ok(at)
    }

    /// The latest open block of a kind, or else a new one.
    #[inline]
    pub(in crate::decode) fn latest_or_open(&mut self, kind: Kind) -> Result<Block, Halt> {
        let latest = self.scratch.place_of(&|block| block.kind == kind && block.is_open());
        let at = latest.map_or_else(|| self.add_row(kind, 0), Ok)?;
        Ok(Block::read(&self.scratch, at))
    }

    pub(in crate::decode) fn save(&mut self, block: &Block) -> Result<(), Halt> {
        let (row, new) = (Span::new(Lane::BLOCKS, block.at, BLOCK_BYTES), block.words());
        let (old, _) = self.scratch.get(row).as_chunks();
        if old.iter().zip(&new).all(|(old, new)| u32::from_le_bytes(*old) == *new) {
            return Ok(());
        }
        // A meter is never full, so it has nothing to undo.
        if self.ledger.keep != Keep::NOTHING {
            self.scratch.push_span(Lane::UNDO, row)?;
            self.scratch.push_words(Lane::UNDO, &[block.at])?;
        }
        self.scratch.set_words(Lane::BLOCKS, block.at, &new);
        self.ledger.effect = Effect::Changed;
        Ok(())
    }

    /// Visits the open blocks in order.
    pub(in crate::decode) fn for_each_open(
        &mut self,
        visit: &mut dyn FnMut(&mut Self, &mut Block) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        self.scratch.places().try_for_each(|at| {
            let mut block = Block::read(&self.scratch, at);
            if block.is_open() { visit(self, &mut block) } else { Ok(()) }
        })
    }

    /// Now and then, as the table outgrows its `old_len`, forgets all but the latest few of the
    /// blocks that no chunk will name again.
    #[inline(never)]
    pub(in crate::decode) fn forget_spare(&mut self, old_len: u32) {
        const BATCH_BYTES: u32 = REMEMBERED * BLOCK_BYTES;
        if self.scratch.len(Lane::BLOCKS) / BATCH_BYTES <= old_len / BATCH_BYTES {
            return;
        }
        let spare = self.scratch.places().filter(|&at| Block::read(&self.scratch, at).is_spare());
        self.forget((spare.count() as u32).saturating_sub(REMEMBERED));
    }

    #[inline]
    pub(super) fn keeps_open(&self) -> bool {
        self.scratch.place_of(&|block| !block.is_spare()).is_some()
    }

    #[inline(never)]
    pub(super) fn undo_blocks(&mut self) {
        const ROW_BYTES: u32 = BLOCK_BYTES + 4;
        for position in (0..self.scratch.len(Lane::UNDO) / ROW_BYTES).rev() {
            let [old @ .., at] =
                self.scratch.words::<{ WORDS + 1 }>(Lane::UNDO, position * ROW_BYTES);
            self.scratch.set_words(Lane::BLOCKS, at, &old);
        }
    }

    /// Forgets the oldest closed blocks, and then the oldest that are not kept.
    #[inline(never)]
    fn forget(&mut self, mut count: u32) {
        for may_be_open in [false, true] {
            let mut len = 0;
            for at in self.scratch.places() {
                let block = Block::read(&self.scratch, at);
                if count > 0 && block.is_spare() && (may_be_open || !block.is_open()) {
                    count -= 1;
                    self.ledger.progress.forgot_block |= block.is_open();
                    self.ledger.progress.forgot_bare_call |= block.is_bare_call();
                } else {
                    self.scratch.move_within(Span::new(Lane::BLOCKS, at, BLOCK_BYTES), len);
                    len += BLOCK_BYTES;
                }
            }
            self.scratch.truncate(Lane::BLOCKS, len);
        }
    }
}
