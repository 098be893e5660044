//! The reply so far, as the rules see it.

use super::block::{Block, Body, Label, State, Target};
use super::progress::{Flags, Progress};
use crate::block::Kind;
use crate::invariant::Bug;
use crate::keep::Keep;
use crate::wire::event::{ArgumentsPrint, Key, Name, Need};
use crate::wire::scratch::{Lane, Scratch, Span};

/// Ids, names, and what is gathered for the open blocks.
pub(crate) const NOTES: Lane = Lane::front(2);
/// The blocks that later events may refer to.
pub(crate) const BLOCKS: Lane = Lane::front(4);
/// Once there are many blocks, a hash table from a label to the latest block that has it. A slot is
/// two bytes: the label times 2^13, plus the block's position, plus one.
pub(crate) const FINDER: Lane = Lane::front(6);

/// The slots of the finder in which to look for a key, in order.
pub(crate) fn finder_slots(len: usize, label: Label, key: Key) -> impl Iterator<Item = usize> {
    let first = ((key.word() ^ label as u32).wrapping_mul(0x9e37_79b1) >> 15) as usize;
    (first..first + len).map(move |slot| slot & (len - 1))
}

/// A view of the blocks. A row that cannot be read is a broken invariant, which the builder finds
/// when it next works on the table.
#[derive(Clone, Copy)]
pub(crate) struct Blocks<'a> {
    scratch: &'a Scratch<'a>,
    progress: &'a Progress,
    keep: Keep,
    focus: Target,
}

impl<'a> Blocks<'a> {
    #[inline]
    pub(crate) fn new(
        scratch: &'a Scratch<'a>,
        progress: &'a Progress,
        keep: Keep,
        focus: Target,
    ) -> Self {
        Self { scratch, progress, keep, focus }
    }

    /// Where a row begins in the table.
    #[inline]
    pub(crate) fn place(keep: Keep, at: u16) -> u32 {
        let words = Block::WORDS + if keep == Keep::NOTHING { 0 } else { Body::WORDS };
        u32::from(at) * 4 * words as u32
    }

    #[inline]
    pub(crate) fn row(&self, at: u16) -> Result<Block, Bug> {
        Ok(Block::from_words(Target(at), self.scratch.words(BLOCKS, Self::place(self.keep, at))?))
    }

    /// That of a block that is not kept is empty.
    #[inline]
    pub(crate) fn body(&self, block: &Block) -> Result<Body, Bug> {
        if !block.is(State::KEPT) {
            return Ok(Body::EMPTY);
        }
        let place = Self::place(self.keep, block.at.0) + 4 * Block::WORDS as u32;
        Ok(Body::from_words(self.scratch.words(BLOCKS, place)?))
    }

    /// What the next block to be opened will be called.
    pub(super) fn next(&self) -> Target {
        Target(self.progress.rows)
    }

    #[inline]
    pub(crate) fn is(&self, flags: Flags) -> bool {
        self.progress.is(flags)
    }

    pub(crate) fn keeps(&self, keep: Keep) -> bool {
        self.keep.any_of(keep)
    }

    /// What the rules last had [remembered](super::Op::Remember).
    pub(crate) fn remembered(&self) -> Key {
        self.progress.remembered
    }

    /// The number of the last event that had one.
    pub(crate) fn sequence(&self) -> Option<u32> {
        self.progress.sequence()
    }

    /// Whether the reply's id or model is still to come.
    #[inline]
    pub(crate) fn lacks_identity(&self) -> bool {
        self.progress.lacks_identity()
    }

    /// The block that an earlier step of this event opened, or [focused](super::Op::Focus) on.
    pub(crate) fn focus(&self) -> Option<Block> {
        (self.focus != Target::NONE).then(|| self.row(self.focus.0).ok())?
    }

    #[inline]
    pub(crate) fn open_count(&self, kind: Kind) -> u16 {
        self.progress.of(kind).open
    }

    /// How many calls there are for the client to run, if the host keeps them.
    pub(crate) fn kept_calls(&self) -> Option<usize> {
        self.keeps(Keep::CALLS).then_some(self.progress.calls as usize)
    }

    /// Whether it is a call with no arguments, or with only a placeholder for them so far.
    pub(crate) fn awaits_arguments(&self, block: &Block) -> bool {
        let is_held = || self.body(block).is_ok_and(|body| body.held != 0);
        block.is_bare_call() || (block.is_call() && is_held())
    }

    /// The latest open block of a kind.
    #[inline]
    pub(crate) fn latest(&self, kind: Kind) -> Option<Block> {
        let blocks = self.progress.of(kind);
        (blocks.open > 0).then(|| self.row(blocks.latest).ok())?
    }

    /// All that are remembered, oldest first.
    pub(crate) fn all(&self) -> impl DoubleEndedIterator<Item = Block> + use<'a> {
        let blocks = *self;
        (0..self.progress.rows).filter_map(move |at| blocks.row(at).ok())
    }

    /// The latest block that has this key, unless that is absent, and passes the test.
    #[inline]
    pub(crate) fn with(
        &self,
        label: Label,
        key: Key,
        test: impl Fn(&Block) -> bool,
    ) -> Option<Block> {
        self.row(self.search(label, key, &test)?).ok()
    }

    /// The latest block with this id that passes the test.
    pub(crate) fn with_id(&self, id: Name<'_>, test: impl Fn(&Block) -> bool) -> Option<Block> {
        let key = id.key();
        key.is_some()
            .then(|| self.with(Label::Id, key, |it| test(it) && !self.has_other_id(it, id)))?
    }

    /// Whether the block has an id, and one is given that is not it.
    pub(crate) fn has_other_id(&self, block: &Block, id: Name<'_>) -> bool {
        self.differs(block, block.id, id, |body| body.id)
    }

    /// Whether the call is known by a name, and one is given that is not it.
    pub(crate) fn has_other_name(&self, call: &Block, name: Name<'_>) -> bool {
        if !call.is(State::NAME_IN_PIECES) {
            return self.differs(call, call.name, name, |body| body.name);
        }
        self.text(call, |body| body.name).is_some_and(|text| name.is_not(text))
    }

    /// Whether a snapshot could still add to some open call's arguments.
    pub(crate) fn lacks_arguments(&self) -> bool {
        let is_unfinished = |call: Block| {
            let running = self.body(&call).ok()?.running.checked_sub(1)?;
            Some(
                ArgumentsPrint::from_words(self.scratch.words(NOTES, running).ok()?)
                    .is_unfinished(),
            )
        };
        let open = self.all().rev().filter(|it| it.kind == Kind::ToolCall && it.is_open());
        open.take(self.open_count(Kind::ToolCall).into())
            .any(|call| is_unfinished(call).unwrap_or(true))
    }

    /// Whether the JSON of a block or an item is needed, once its kind is known.
    pub(crate) fn need_whole(&self, kind: Option<Kind>) -> Need {
        match kind {
            None => Need::AsListed,
            Some(Kind::Opaque) => Need::For(Keep::OPAQUE),
            Some(kind) if self.keeps(Keep::of(kind)) => Need::For(Keep::REPLAY),
            Some(_) => Need::For(Keep::NOTHING),
        }
    }

    /// Keys settle it where the text is not kept.
    fn differs(
        &self,
        block: &Block,
        key: Key,
        given: Name<'_>,
        place: fn(Body) -> (u32, u16),
    ) -> bool {
        key.is_some()
            && given.is_some()
            && (key != given.key()
                || self.text(block, place).is_some_and(|text| given.is_not(text)))
    }

    fn text(&self, call: &Block, place: fn(Body) -> (u32, u16)) -> Option<&'a [u8]> {
        let (start, len) = place(self.body(call).ok()?);
        let is_kept = call.kind == Kind::ToolCall && call.is_open() && len > 0;
        is_kept.then(|| self.scratch.get(Span::new(NOTES, start, len.into())).ok())?
    }

    fn search(&self, label: Label, key: Key, test: &dyn Fn(&Block) -> bool) -> Option<u16> {
        let has_key = |block: &mut Block| !key.is_some() || *block.label(label) == key;
        let mut end = self.progress.rows;
        if crate::json::FAST_PATHS && key.is_some() && self.scratch.len(FINDER) > 0 {
            let (slots, _) = self.scratch.lane(FINDER).ok()?.as_chunks();
            let entries = finder_slots(slots.len(), label, key)
                .map_while(|slot| u16::from_le_bytes(*slots.get(slot)?).checked_sub(1));
            let mut rows =
                entries.filter(|entry| entry >> 13 == label as u16).map(|entry| entry & 0x1fff);
            end = rows.find(|&at| self.row(at).is_ok_and(|mut block| has_key(&mut block)))? + 1;
        }
        (0..end)
            .rev()
            .find(|&at| self.row(at).is_ok_and(|mut block| has_key(&mut block) && test(&block)))
    }
}
