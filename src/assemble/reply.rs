//! Views of what has been assembled.

use core::fmt;

use super::blocks::{Blocks, Selection, block, tool_call};
use super::replay::Replay;
use super::state::Assembly;
use crate::block::Block;
use crate::chunk::{BlockEnd, Chunk, Finish, FinishKind, Index, ReplayState};
use crate::json::Closers;
use crate::storage::{Slot, Storage};
use crate::usage::Usage;

/// What has been assembled so far. Getting it, and any one block of it, takes constant time, so
/// a display can poll after every delta.
#[derive(Clone, Copy)]
pub struct Reply<'a> {
    assembly: &'a Assembly,
    pub(crate) bytes: &'a [u8],
    pub(crate) slots: &'a [Slot],
}

impl<'a> Reply<'a> {
    #[inline]
    pub(crate) fn new<S: Storage + ?Sized>(assembly: &'a Assembly, storage: &'a S) -> Self {
        Self { assembly, bytes: storage.bytes(), slots: assembly.table.used(storage.slots()) }
    }

    /// The blocks that are kept, open or closed, in first-seen order. A `max-tokens` finish drops
    /// every tool call, and an opaque block shows only once it has closed.
    pub fn blocks(&self) -> Blocks<'a> {
        self.select(if self.drops_calls() { Selection::NoCalls } else { Selection::All })
    }

    /// What is worth keeping of a cancelled reply: the text and reasoning that is not blank.
    pub fn interrupted_blocks(&self) -> Blocks<'a> {
        self.select(Selection::Interrupted)
    }

    /// The block with this index, whether or not it is kept.
    pub fn block(&self, index: Index) -> Option<Block<'a>> {
        block(self.assembly.slot(self.slots, index)?, self.bytes)
    }

    /// How many blocks have been seen, kept or not.
    pub fn seen_count(&self) -> usize {
        self.slots.len()
    }

    /// The block at this position in first-seen order.
    pub fn seen(&self, position: usize) -> Option<SeenBlock<'a>> {
        let slot = self.slots.get(position)?;
        Some(SeenBlock {
            index: slot.index(),
            block: block(slot, self.bytes).filter(|_| !slot.is_withdrawn),
            closed: slot.held.closed,
        })
    }

    /// Whether a block-end has closed the block with this index.
    #[cfg(feature = "translate")]
    pub(crate) fn is_closed(&self, index: Index) -> bool {
        self.assembly.slot(self.slots, index).is_some_and(|slot| slot.held.closed)
    }

    /// Whether the block at this position is a call that the reply took back.
    #[cfg(any(feature = "store", feature = "turn"))]
    pub(crate) fn is_withdrawn(&self, position: usize) -> bool {
        self.slots.get(position).is_some_and(|slot| slot.is_withdrawn)
    }

    /// For display only: as much of a call's arguments as can be shown as valid JSON.
    pub fn preview(&self, index: Index) -> Option<Preview<'a>> {
        let slot = self.assembly.slot(self.slots, index)?;
        let arguments = tool_call(slot, self.bytes)?.arguments;
        let (taken, closers) = slot.held.call.arguments().preview();
        Some(Preview { arguments: arguments.get(..taken)?, closers })
    }

    /// The last usage.
    pub fn usage(&self) -> Option<Usage> {
        self.assembly.usage
    }

    /// The last finish. A failure's message, or a kind's name, is cut to about 500 bytes.
    pub fn finish(&self) -> Option<Finish<'a>> {
        self.assembly.finish()
    }

    /// The last finish's replay state, less the entries of blocks that are not kept.
    /// It is void if its entries do not number all the blocks seen.
    pub fn replay_state(&self) -> Option<Replay<'a>> {
        let json = self.assembly.arena.tail(self.bytes);
        let state = ReplayState::trusted(json, self.assembly.replay_entries);
        (!json.is_empty() && state.numbers(self.slots.len()))
            .then(|| Replay::new(state, self.blocks()))
    }

    /// The chunk with an "as streamed" block-end made whole, as chunk JSON needs it.
    /// Call it once the chunk has been pushed.
    pub fn complete(&self, chunk: Chunk<'a>) -> Chunk<'a> {
        match chunk {
            Chunk::BlockEnd { index, block: BlockEnd::AsStreamed(_) } => {
                self.block(index).map_or(chunk, |block| Chunk::block_end(index, block))
            }
            _ => chunk,
        }
    }

    /// The bytes of content held: what counts against the storage's limit.
    pub fn content_len(&self) -> usize {
        self.assembly.arena.used()
    }

    fn drops_calls(&self) -> bool {
        self.finish().is_some_and(|finish| finish.kind == FinishKind::MAX_TOKENS)
    }

    fn select(&self, selection: Selection) -> Blocks<'a> {
        Blocks::new(self.bytes, self.slots, selection)
    }
}

impl fmt::Debug for Reply<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reply")
            .field("blocks", &self.blocks())
            .field("usage", &self.usage())
            .field("finish", &self.finish())
            .field("replay_state", &self.replay_state())
            .finish()
    }
}

/// A block as it stands, whether or not it is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeenBlock<'a> {
    /// The block's key.
    pub index: Index,
    /// Its content; none for an opaque block that has not been given whole, or a withdrawn call.
    pub block: Option<Block<'a>>,
    /// Whether a block-end has closed it.
    pub closed: bool,
}

/// The start of a call's arguments, and the bytes that close it into valid JSON.
/// `Display` joins the two. Show it; never run it.
#[derive(Clone, Debug)]
pub struct Preview<'a> {
    arguments: &'a str,
    closers: Closers,
}

impl<'a> Preview<'a> {
    /// The part of the arguments to take.
    pub fn arguments(&self) -> &'a str {
        self.arguments
    }

    /// What to put after it, such as `"}`.
    pub fn closers(&self) -> &str {
        self.closers.as_str()
    }
}

impl fmt::Display for Preview<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.arguments)?;
        f.write_str(self.closers())
    }
}
