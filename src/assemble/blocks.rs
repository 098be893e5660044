//! Slots seen as blocks, and which of them are kept.

use core::fmt;

use crate::block::{Block, BlockType, Kind, Opaque, ToolCall};
use crate::storage::{Call, Part, Slot};
use crate::text::is_blank;

#[derive(Clone, Copy)]
pub(super) enum Selection {
    All,
    NoCalls,
    Interrupted,
}

/// Some of a reply's blocks, in first-seen order.
#[derive(Clone)]
pub struct Blocks<'a> {
    bytes: &'a [u8],
    slots: &'a [Slot],
    selection: Selection,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(bytes: &'a [u8], slots: &'a [Slot], selection: Selection) -> Self {
        Self { bytes, slots, selection }
    }

    /// The one keep-or-drop decision, which serves blocks and replay entries alike:
    /// moves past one seen block, and gives it if it is kept.
    pub(super) fn step(&mut self) -> Option<Option<Block<'a>>> {
        let slot = self.slots.split_off_first()?;
        Some(block(slot, self.bytes).filter(|_| !slot.is_withdrawn).filter(|block| {
            match (self.selection, block) {
                (Selection::Interrupted, Block::Text(text) | Block::Reasoning(text)) => {
                    !is_blank(text)
                }
                (Selection::Interrupted, _) | (Selection::NoCalls, Block::ToolCall(_)) => false,
                (Selection::All | Selection::NoCalls, _) => true,
            }
        }))
    }

    /// Passes over `count` seen blocks, kept or not, in constant time.
    /// With [`seen_left`](Self::seen_left), it lets a plain number stand for this iterator.
    #[must_use]
    pub fn skip_seen(self, count: usize) -> Self {
        Self { slots: self.slots.get(count..).unwrap_or_default(), ..self }
    }

    /// How many seen blocks, kept or not, are still ahead.
    pub fn seen_left(&self) -> usize {
        self.slots.len()
    }
}

impl<'a> Iterator for Blocks<'a> {
    type Item = Block<'a>;

    fn next(&mut self) -> Option<Block<'a>> {
        core::iter::from_fn(|| self.step()).find_map(|kept| kept)
    }
}

impl fmt::Debug for Blocks<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

pub(super) fn block<'a>(slot: &'a Slot, bytes: &'a [u8]) -> Option<Block<'a>> {
    let body = slot.text(bytes, Part::Body);
    match slot.held.kind {
        Kind::Text => Some(Block::Text(body)),
        Kind::Reasoning => Some(Block::Reasoning(body)),
        Kind::ToolCall => tool_call(slot, bytes).map(Block::ToolCall),
        Kind::Opaque if body.is_empty() => None,
        Kind::Opaque => {
            let block_type = BlockType::new(slot.text(bytes, Part::Name));
            Some(Block::Opaque(Opaque::trusted(block_type, body)))
        }
    }
}

pub(crate) fn tool_call<'a>(slot: &'a Slot, bytes: &'a [u8]) -> Option<ToolCall<'a>> {
    let id = match &slot.held.call {
        _ if slot.held.kind != Kind::ToolCall => return None,
        Call::Announced(stand_in) => stand_in.as_str(),
        Call::Given(_) => slot.text(bytes, Part::Id),
    };
    let names = slot.text(bytes, Part::Name);
    let split = names.split_at_checked(names.len().wrapping_sub(slot.held.namespace_len));
    debug_assert!(split.is_some(), "a namespace lies behind its name");
    // With no name, the call is rejected.
    let (name, namespace) = split.unwrap_or_default();
    Some(ToolCall::new(id, name, slot.text(bytes, Part::Body)).with_namespace(namespace))
}
