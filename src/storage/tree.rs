//! Digital search trees threaded through the slots. They need no room of their own, no balancing
//! and no rebuilding when storage grows, and a search among distinct keys takes at most 64 steps.

use core::num::NonZeroU32;

use super::Slot;
use super::links::{Link, Links};
use crate::digest::ODD_MULTIPLIER;

/// Which of a slot's links a tree uses.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Lane {
    Index,
    CheckedId,
    HeldId,
}

/// Where a key that was not found belongs: under which parent, on which side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vacancy(Option<(usize, bool)>);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tree {
    lane: Lane,
    root: Link,
}

impl Tree {
    pub(crate) const fn new(lane: Lane) -> Self {
        Self { lane, root: None }
    }

    /// The position of the slot that was attached under `key` and is `wanted`.
    pub(crate) fn find(
        &self,
        slots: &[Slot],
        key: u64,
        wanted: &dyn Fn(&Slot) -> bool,
    ) -> Result<usize, Vacancy> {
        let mut path = key.wrapping_mul(ODD_MULTIPLIER);
        let (mut link, mut vacancy) = (self.root, Vacancy(None));
        while let Some(position) = link.map(|link| link.get() as usize - 1) {
            let Some(slot) = slots.get(position) else { break };
            if wanted(slot) {
                return Ok(position);
            }
            let right = path >> 63 == 1;
            path <<= 1;
            let mut links = slot.links;
            link = *self.child(&mut links, right);
            vacancy = Vacancy(Some((position, right)));
        }
        Err(vacancy)
    }

    pub(crate) fn attach(&mut self, slots: &mut [Slot], vacancy: Vacancy, position: usize) {
        let link = NonZeroU32::new(position as u32 + 1);
        match vacancy.0.and_then(|(parent, right)| Some((slots.get_mut(parent)?, right))) {
            Some((parent, right)) => *self.child(&mut parent.links, right) = link,
            None => self.root = link,
        }
    }

    fn child<'a>(&self, links: &'a mut Links, right: bool) -> &'a mut Link {
        let Links([index, checked_id, held_id]) = links;
        let [left_child, right_child] = match self.lane {
            Lane::Index => index,
            Lane::CheckedId => checked_id,
            Lane::HeldId => held_id,
        };
        if right { right_child } else { left_child }
    }
}

#[cfg(test)]
mod tests {
    use core::cell::Cell;

    use super::*;

    #[test]
    fn a_search_takes_few_steps_whatever_the_pattern_of_the_keys() {
        for shift in [0, 20, 40] {
            let (mut tree, mut slots) = (Tree::new(Lane::Index), [Slot::EMPTY; 1024]);
            for position in 0..slots.len() {
                let steps = Cell::new(0);
                let count = |_: &Slot| steps.replace(steps.get() + 1) == usize::MAX;
                let vacancy = tree.find(&slots, (position as u64) << shift, &count).unwrap_err();
                tree.attach(&mut slots, vacancy, position);
                assert!(steps.get() <= 16, "key {position} << {shift}: {steps:?}");
            }
        }
    }
}
