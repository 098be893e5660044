//! Content in one array of bytes, with nothing lost to headers or gaps.
//!
//! Each slot has three regions, and all regions lie in slot order. The gap after a region is its
//! room to grow; when that runs out, [`repack`](super::repack) moves the neighbours. The replay
//! state is the *tail*, behind them all. Only whole `&str`s are ever written, so every region is
//! valid UTF-8.

use super::raw::{copy, shift, text};
use super::region::{Part, Region};
use super::repack::{Request, make_room};
use super::{Limit, Slot, Storage};

impl Slot {
    /// `bytes` must be those of the storage that the slot is in.
    pub(crate) fn text<'a>(&self, bytes: &'a [u8], part: Part) -> &'a str {
        text(bytes, *part.of(self.regions.each_ref()))
    }
}

/// The bytes of some storage, and those of its slots that are in use.
pub(crate) struct Memory<'a> {
    pub(crate) bytes: &'a mut [u8],
    pub(crate) slots: &'a mut [Slot],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Arena {
    in_regions: usize,
    /// Kept, and not taken from the length of the bytes, as storage may grow unasked.
    tail_start: usize,
    tail_len: usize,
}

/// The start of a tail that is not there.
const NO_TAIL: usize = usize::MAX;

impl Arena {
    pub(crate) const EMPTY: Self = Self { in_regions: 0, tail_start: NO_TAIL, tail_len: 0 };

    pub(crate) fn used(&self) -> usize {
        self.in_regions + self.tail_len
    }

    pub(crate) fn tail<'a>(&self, bytes: &'a [u8]) -> &'a str {
        text(bytes, Region { start: self.tail_start(bytes), len: self.tail_len })
    }

    pub(crate) fn tail_len(&self) -> usize {
        self.tail_len
    }

    #[inline]
    fn tail_start(&self, bytes: &[u8]) -> usize {
        self.tail_start.min(bytes.len())
    }

    /// Makes sure that `added` bytes fit once `freed` bytes are cleared. No write that keeps to
    /// this can fail.
    pub(crate) fn reserve(
        &mut self,
        storage: &mut dyn Storage,
        freed: usize,
        added: usize,
    ) -> Result<(), Limit> {
        let total = (self.used() - freed).saturating_add(added);
        reserve_bytes(storage, total)?;
        if self.tail_len > 0 {
            let bytes = storage.bytes_mut();
            let start = bytes.len() - self.tail_len;
            if start != self.tail_start {
                shift(bytes, self.tail_start, start, self.tail_len).ok_or(Limit::Bytes)?;
                self.tail_start = start;
            }
        }
        Ok(())
    }

    /// Makes sure that the content would fit in other storage.
    pub(crate) fn reserve_copy(&self, to: &mut dyn Storage) -> Result<(), Limit> {
        reserve_bytes(to, self.used())
    }

    /// Gives the newest slot its place, and with it all the room of the slot before.
    pub(crate) fn place_last(slots: &mut [Slot]) {
        if let [.., before, last] = slots {
            last.regions = [Region { start: Part::Body.of(before.regions).end(), len: 0 }; 3];
        }
    }

    pub(crate) fn clear(&mut self, slot: &mut Slot, part: Part) {
        self.in_regions -= core::mem::take(&mut part.of(slot.regions.each_mut()).len);
    }

    pub(crate) fn clear_tail(&mut self) {
        (self.tail_start, self.tail_len) = (NO_TAIL, 0);
    }

    /// Appends only if the region has the room already.
    #[inline]
    pub(crate) fn append_in_place(
        &mut self,
        memory: &mut Memory<'_>,
        position: usize,
        part: Part,
        text: &str,
    ) -> Option<()> {
        let limit = self.room_end(memory, position, part)?;
        let region = part.of(memory.slots.get_mut(position)?.regions.each_mut());
        copy(memory.bytes.get_mut(..limit)?, region.end(), text.as_bytes())?;
        region.len += text.len();
        self.in_regions += text.len();
        Some(())
    }

    /// Appends text that was reserved.
    pub(crate) fn append(
        &mut self,
        memory: &mut Memory<'_>,
        position: usize,
        part: Part,
        text: &str,
    ) {
        if self.append_in_place(memory, position, part, text).is_none() {
            self.repack(memory, Request { position, part, extra: text.len() });
            let appended = self.append_in_place(memory, position, part, text);
            debug_assert!(appended.is_some(), "reserved content must fit");
        }
    }

    /// Fills the cleared tail with text that was reserved.
    pub(crate) fn set_tail(&mut self, memory: &mut Memory<'_>, text: &str) {
        let start = memory.bytes.len().checked_sub(text.len());
        let Some(start) = start.filter(|_| !text.is_empty()) else { return };
        let in_the_way = |slots: &[Slot]| {
            slots.last().is_some_and(|last| Part::Body.of(last.regions).end() > start)
        };
        if in_the_way(memory.slots) {
            let position = memory.slots.len() - 1;
            self.repack(memory, Request { position, part: Part::Body, extra: text.len() });
        }
        debug_assert!(!in_the_way(memory.slots), "a reserved tail must fit");
        if !in_the_way(memory.slots) && copy(memory.bytes, start, text.as_bytes()).is_some() {
            (self.tail_start, self.tail_len) = (start, text.len());
        }
    }

    /// Copies the content to memory whose slots are already copies of this arena's, and gives the
    /// arena of that memory.
    pub(crate) fn copy(&self, from: &[u8], to: &mut Memory<'_>) -> Self {
        let mut start = 0;
        for region in to.slots.iter_mut().flat_map(|slot| &mut slot.regions) {
            copy(to.bytes, start, text(from, *region).as_bytes());
            region.start = start;
            start = region.end();
        }
        let mut arena = Self { in_regions: self.in_regions, ..Self::EMPTY };
        arena.set_tail(to, self.tail(from));
        arena
    }

    #[inline]
    fn room_end(&self, memory: &Memory<'_>, position: usize, part: Part) -> Option<usize> {
        let (slot, later) = memory.slots.get(position..)?.split_first()?;
        let [_, name, body] = &slot.regions;
        let next = later.first().map(|next| Part::Id.of(next.regions.each_ref()));
        let follower = part.of([Some(name), Some(body), next]);
        Some(follower.map_or(self.tail_start(memory.bytes), |region| region.start))
    }

    fn repack(&self, memory: &mut Memory<'_>, request: Request) {
        let end = self.tail_start(memory.bytes);
        if let Some(bytes) = memory.bytes.get_mut(..end) {
            make_room(bytes, memory.slots, self.in_regions, request);
        }
    }
}

/// Storage that can grow is kept a third free, which is what makes repacking cheap.
fn reserve_bytes(storage: &mut dyn Storage, total: usize) -> Result<(), Limit> {
    if total <= storage.max_bytes() && total.saturating_add(total / 2) > storage.bytes().len() {
        storage.grow_bytes(total.saturating_mul(2));
        storage.grow_bytes(total);
    }
    if total <= storage.bytes().len() { Ok(()) } else { Err(Limit::Bytes) }
}
