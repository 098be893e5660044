//! The slots in use: in first-seen order, and found by index.

use super::links::MAX_SLOTS;
use super::tree::{Lane, Tree, Vacancy};
use super::{Limit, Memory, Slot, Storage};
use crate::chunk::Index;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Table {
    len: usize,
    by_index: Tree,
}

impl Table {
    pub(crate) const EMPTY: Self = Self { len: 0, by_index: Tree::new(Lane::Index) };

    #[inline]
    pub(crate) fn used<'a>(&self, slots: &'a [Slot]) -> &'a [Slot] {
        slots.get(..self.len).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn used_mut<'a>(&self, slots: &'a mut [Slot]) -> &'a mut [Slot] {
        slots.get_mut(..self.len).unwrap_or_default()
    }

    /// The position of the block with this index.
    pub(crate) fn find(&self, slots: &[Slot], index: Index) -> Result<usize, Vacancy> {
        let slots = self.used(slots);
        // Well-behaved senders count 0, 1, 2.
        let guess = index as usize;
        match slots.get(guess) {
            Some(slot) if slot.index == index => Ok(guess),
            _ => self.by_index.find(slots, index as u64, &|slot| slot.index == index),
        }
    }

    /// Makes sure that one more slot is there to [`add`](Self::add).
    pub(crate) fn reserve(&self, storage: &mut dyn Storage) -> Result<(), Limit> {
        reserve_slots(storage, self.len + 1)
    }

    /// Takes the reserved slot into use, and gives its position.
    pub(crate) fn add(&mut self, slots: &mut [Slot], vacancy: Vacancy, index: Index) -> usize {
        let position = self.len;
        if let Some(slot) = slots.get_mut(position) {
            *slot = Slot { index, ..Slot::EMPTY };
            self.by_index.attach(slots, vacancy, position);
            self.len += 1;
        }
        position
    }

    /// Copies the slots in use to other storage, or changes nothing. Gives that storage's memory,
    /// so that a copy can be finished with no further call that could unwind.
    pub(crate) fn copy<'a>(
        &self,
        from: &[Slot],
        to: &'a mut dyn Storage,
    ) -> Result<Memory<'a>, Limit> {
        reserve_slots(to, self.len)?;
        let (bytes, slots) = to.parts_mut();
        slots.iter_mut().zip(self.used(from)).for_each(|(to, from)| *to = *from);
        Ok(Memory { bytes, slots: self.used_mut(slots) })
    }
}

fn reserve_slots(storage: &mut dyn Storage, count: usize) -> Result<(), Limit> {
    storage.grow_slots(count);
    if count <= storage.slots().len().min(MAX_SLOTS) { Ok(()) } else { Err(Limit::Blocks) }
}
