//! The slots in use: in first-seen order, and found by index.

use super::tree::{Lane, MAX_SLOTS, Tree, Vacancy};
use super::{Limit, Slot, Storage};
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

    /// Copies the slots in use to other storage, or changes nothing.
    pub(crate) fn copy(&self, from: &[Slot], to: &mut dyn Storage) -> Result<(), Limit> {
        reserve_slots(to, self.len)?;
        to.parts_mut().1.iter_mut().zip(self.used(from)).for_each(|(to, from)| *to = *from);
        Ok(())
    }
}

fn reserve_slots(storage: &mut dyn Storage, count: usize) -> Result<(), Limit> {
    storage.grow_slots(count);
    if count <= storage.slots().len().min(MAX_SLOTS) { Ok(()) } else { Err(Limit::Blocks) }
}
