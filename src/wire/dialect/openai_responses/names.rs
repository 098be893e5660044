//! Finds the item that an event speaks of.

use super::schema::{Event, HAD_DELTA, IN_SEVERAL, IN_SUMMARY, Item, Place};
use crate::block::Kind;
use crate::wire::event::{Key, Name};
use crate::wire::op::{Block, Blocks, Label};

/// How an event names its item. Any of the three may be absent, and some servers change the ids on
/// every event.
#[derive(Clone, Copy)]
pub(super) struct Names<'e> {
    pub(super) index: Key,
    pub(super) item_id: Key,
    pub(super) call_id: Name<'e>,
}

/// The index names one call, and the id another.
pub(super) struct Disagree;

impl<'e> Names<'e> {
    pub(super) fn of_event(event: Event<'e>) -> Self {
        Self { index: event.index(), item_id: event.item_id().key(), call_id: event.call_id() }
    }

    pub(super) fn of_item(item: Item<'e>, index: Key) -> Self {
        Self { index, item_id: item.id().key(), call_id: item.call_id() }
    }

    pub(super) fn has_id(self) -> bool {
        self.item_id.is_some() || self.call_id.is_some()
    }

    /// Whether the ids are the block's. Two calls with one item id are still two.
    pub(super) fn are(self, blocks: &Blocks<'_>, block: &Block) -> bool {
        let is_named = |key: Key| key.is_some() && (key == block.id || key == block.alias);
        (is_named(self.item_id) || is_named(self.call_id.key()))
            && !blocks.has_other_id(block, self.call_id)
    }

    pub(super) fn by_index(self, blocks: &Blocks<'_>, kind: Kind) -> Option<Block> {
        self.index.is_some().then(|| blocks.with(Label::Index, self.index, |it| it.kind == kind))?
    }

    pub(super) fn by_id(self, blocks: &Blocks<'_>, kind: Kind) -> Option<Block> {
        let keys = [
            (Label::Id, self.call_id.key()),
            (Label::Alias, self.item_id),
            (Label::Id, self.item_id),
        ];
        let fits = |it: &Block| it.kind == kind && self.are(blocks, it);
        keys.into_iter()
            .filter(|(_, key)| key.is_some())
            .find_map(|(label, key)| blocks.with(label, key, fits))
    }

    /// The call with this item id, whatever its call id is.
    pub(super) fn by_item_id(self, blocks: &Blocks<'_>) -> Option<Block> {
        Self { call_id: Name::NONE, ..self }.by_id(blocks, Kind::ToolCall)
    }

    /// The item with this index, else the one with this id. For a snapshot, an item that is being
    /// streamed comes first, whichever of the two names it.
    pub(super) fn find_named(
        self,
        blocks: &Blocks<'_>,
        kind: Kind,
        is_snapshot: bool,
    ) -> Result<Option<Block>, Disagree> {
        let by_index = self.by_index(blocks, kind);
        let is_streaming = |it: &Block| it.is_open() && it.is_marked(HAD_DELTA);
        if is_snapshot
            && kind.is_prose()
            && !by_index.as_ref().is_some_and(is_streaming)
            && let Some(by_id) = self.by_id(blocks, kind).filter(is_streaming)
        {
            return Ok(Some(by_id));
        }
        if by_index.is_some_and(|it| {
            !self.has_id() || self.are(blocks, &it) || (kind.is_prose() && is_streaming(&it))
        }) {
            return Ok(by_index);
        }
        let Some(by_id) = self.by_id(blocks, kind) else { return Ok(by_index) };
        let is_call = kind == Kind::ToolCall;
        match by_index {
            _ if !by_id.index.differs(self.index) => Ok(Some(by_id)),
            Some(_) if is_call => Err(Disagree),
            _ if is_call && (by_id.is_open() || self.call_id.is_some()) => Ok(Some(by_id)),
            _ if is_snapshot && is_streaming(&by_id) => Ok(Some(by_id)),
            _ => Ok(by_index),
        }
    }

    /// Like [`find_named`](Self::find_named), but with no index, the latest open item will do.
    pub(super) fn find(
        self,
        blocks: &Blocks<'_>,
        kind: Kind,
        is_snapshot: bool,
    ) -> Result<Option<Block>, Disagree> {
        let latest = || blocks.latest(kind).filter(|it| !it.index.differs(self.index));
        Ok(self.find_named(blocks, kind, is_snapshot)?.or_else(latest))
    }
}

/// The one place in its item that holds all of the block's text, if there is one.
pub(super) fn sole_place(block: &Block) -> Option<Place> {
    let place = if block.is_marked(IN_SUMMARY) { Place::Summary } else { Place::Content };
    (block.has_content() && !block.is_marked(IN_SEVERAL)).then_some(place)
}
