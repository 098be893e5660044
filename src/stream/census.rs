//! What is counted of the blocks at the finish.

use crate::assemble::tool_call;
use crate::block::{Kind, ToolCall};
use crate::digest::Digest;
use crate::storage::{Lane, Memory, Part, Slot, Tree};

/// What the outcome needs to know of all blocks, so that reading it takes constant time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Census {
    pub(super) has_call: bool,
    pub(super) lost_opaque: bool,
}

impl Census {
    /// Also marks each call whose id an earlier call has.
    pub(super) fn take(memory: &mut Memory<'_>) -> Self {
        let mut census = Self { has_call: false, lost_opaque: false };
        let mut ids = Tree::new(Lane::HeldId);
        let bytes = &*memory.bytes;
        for position in 0..memory.slots.len() {
            let Some(slot) = memory.slots.get(position) else { break };
            census.lost_opaque |= slot.held.kind == Kind::Opaque && slot.len(Part::Body) == 0;
            let Some(ToolCall { id, .. }) = tool_call(slot, bytes).filter(|_| !slot.is_withdrawn)
            else {
                continue;
            };
            census.has_call = true;
            let same_id =
                |other: &Slot| tool_call(other, bytes).is_some_and(|other| other.id == id);
            match ids.find(memory.slots, Digest::fingerprint(&id), &same_id) {
                Err(vacancy) => ids.attach(memory.slots, vacancy, position),
                Ok(_) => memory
                    .slots
                    .get_mut(position)
                    .into_iter()
                    .for_each(|slot| slot.held.repeats_id = true),
            }
        }
        census
    }
}
