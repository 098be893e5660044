//! A reply, as the turn writer sees it.

use core::ops::Range;

use crate::block::Block;
use crate::chunk::Index;
use crate::json::next_value;

pub(crate) struct Reply<'a> {
    pub(crate) blocks: &'a dyn Blocks,
    pub(crate) len: usize,
    /// The replay state, whose entries number the blocks, or nothing.
    pub(crate) replay: &'a str,
    pub(crate) ending: Ending,
}

/// The blocks by position, kept or not.
pub(crate) trait Blocks {
    /// It takes constant time.
    fn get(&self, position: usize) -> Option<(Index, Block<'_>)>;

    /// Whether it gives no block here because the reply took a call back.
    fn is_withdrawn(&self, position: usize) -> bool;

    /// How the call at this position stands.
    fn standing(&self, position: usize) -> Standing<'_>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing<'a> {
    Sound,
    /// Its arguments are no object, and this is the answer to it.
    Rejected(&'a str),
    /// No result could answer it.
    Dropped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Whole,
    Paused,
    Truncated,
    Interrupted,
    Failed,
}

impl<'a> Reply<'a> {
    pub(super) fn block(&self, position: usize) -> Option<Block<'a>> {
        self.blocks.get(position).map(|(_, block)| block)
    }

    pub(super) fn cut(&self, range: &Range<usize>) -> &'a str {
        self.replay.get(range.clone()).unwrap_or("")
    }
}

/// A place among the blocks, and where the replay entries there and just before lie.
#[derive(Clone, Debug)]
pub(super) struct Walk {
    pub(super) position: usize,
    pub(super) entry: Range<usize>,
    pub(super) previous: Range<usize>,
}

impl Walk {
    pub(super) const NOWHERE: Self = Self { position: 0, entry: 0..0, previous: 0..0 };

    /// `entries` is where their array lies in the replay state.
    pub(super) fn start(reply: &Reply<'_>, entries: &Range<usize>) -> Self {
        let first = next_value(reply.replay.as_bytes(), entries.start);
        Self { entry: first.filter(|_| !entries.is_empty()).unwrap_or(0..0), ..Self::NOWHERE }
    }

    pub(super) fn advance(&mut self, reply: &Reply<'_>) {
        self.position += 1;
        let has_next = !self.entry.is_empty() && self.position < reply.len;
        let next = has_next.then(|| next_value(reply.replay.as_bytes(), self.entry.end));
        self.previous = core::mem::replace(&mut self.entry, next.flatten().unwrap_or(0..0));
    }
}

/// Where a slice of `whole` lies in it.
pub(super) fn range_in(whole: &[u8], part: &str) -> Range<usize> {
    let start = part.as_ptr().addr().checked_sub(whole.as_ptr().addr());
    start.filter(|_| !part.is_empty()).map_or(0..0, |start| start..start.saturating_add(part.len()))
}
