//! Finds room for a region by moving its neighbours.
//!
//! This is Garwick's repacking of several stacks in one array, confined as in a packed-memory
//! array: only the smallest window of 1, 2, 4… slots that has its share of the free bytes is
//! repacked. A wider window must have a larger share, so repacking it leaves the narrower ones
//! well supplied, and the cost of a wide move is spread over many appends.

use super::Slot;
use super::raw::shift;
use super::region::Part;
use crate::division::divide;

/// What visiting a slot costs, counted in bytes moved. It also earns an empty block some room.
const SLOT_WEIGHT: usize = 32;

/// A region that needs `extra` more bytes.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub(super) position: usize,
    pub(super) part: Part,
    pub(super) extra: usize,
}

/// Does nothing unless `used` and the request together fit in `bytes`.
pub(super) fn make_room(bytes: &mut [u8], slots: &mut [Slot], used: usize, request: Request) {
    let Some(all_free) = bytes.len().checked_sub(used + request.extra) else { return };
    let all_weight = used + request.extra + slots.len() * SLOT_WEIGHT;
    let levels = (usize::BITS - slots.len().saturating_sub(1).leading_zeros()) as usize + 1;
    let start_of = |slot: &Slot| Part::Id.of(slot.regions).start;

    for level in 0..levels {
        let first = request.position >> level << level;
        let after = slots.len().min(first + (1 << level));
        let end = slots.get(after).map_or(bytes.len(), start_of);
        let Some(window) = slots.get_mut(first..after) else { return };
        let start = window.first().map_or(0, start_of);

        let content = window.iter().map(Slot::content_len).sum::<usize>() + request.extra;
        let weight = content + window.len() * SLOT_WEIGHT;
        let owed = share(share(all_free, weight, all_weight), level + 1, 2 * levels);
        if content + owed <= end - start {
            let request = Request { position: request.position - first, ..request };
            let plan = Plan { request, owed, weight, count: window.len(), gift: 0, rest: 0 };
            return plan.apply(bytes, window, start, end);
        }
    }
}

/// How a window's free bytes are dealt out.
struct Plan {
    request: Request,
    /// Shared among the regions by weight.
    owed: usize,
    weight: usize,
    /// Given to the body of the block that asked, as it is the likeliest to ask again.
    gift: usize,
    /// Spread evenly over `count` bodies, even when that is less than a byte for each.
    rest: usize,
    count: usize,
}

impl Plan {
    fn span(&self, position: usize, part: Part, len: usize) -> usize {
        let asked = position == self.request.position;
        let len = len + if asked && part == self.request.part { self.request.extra } else { 0 };
        if part != Part::Body {
            return len + share(self.owed, len, self.weight);
        }
        let before = share(self.rest, position, self.count);
        let after = share(self.rest, position + 1, self.count);
        let gift = if asked { self.gift } else { 0 };
        len + share(self.owed, len + SLOT_WEIGHT, self.weight) + gift + after - before
    }

    fn apply(mut self, bytes: &mut [u8], window: &mut [Slot], start: usize, end: usize) {
        let mut dealt = 0;
        for (position, slot) in window.iter().enumerate() {
            for (part, region) in Part::ALL.iter().zip(&slot.regions) {
                dealt += self.span(position, *part, region.len);
            }
        }
        let left = end - start - dealt;
        let asker_len = window.get(self.request.position).map_or(0, Slot::content_len);
        // Sharing it whole changes it only where `share` would saturate, which keeps the sum exact.
        self.rest = share(left - asker_len.min(left / 2), self.count, self.count);
        self.gift = left - self.rest;

        // Leftward moves go first to last and rightward moves last to first, so none overwrites.
        let mut target = start;
        for (position, slot) in window.iter_mut().enumerate() {
            for (part, region) in Part::ALL.iter().zip(&mut slot.regions) {
                if target < region.start {
                    relocate(bytes, &mut region.start, target, region.len);
                }
                target += self.span(position, *part, region.len);
            }
        }
        for (position, slot) in window.iter_mut().enumerate().rev() {
            for (part, region) in Part::ALL.iter().rev().zip(slot.regions.iter_mut().rev()) {
                target -= self.span(position, *part, region.len);
                if target != region.start {
                    relocate(bytes, &mut region.start, target, region.len);
                }
            }
        }
    }
}

fn relocate(bytes: &mut [u8], start: &mut usize, target: usize, len: usize) {
    #[cfg(test)]
    tests::WORK.set(tests::WORK.get() + len + SLOT_WEIGHT);
    let moved = shift(bytes, *start, target, len);
    debug_assert!(moved.is_some(), "a window's regions stay inside it");
    *start = target;
}

/// `amount × part ÷ whole`, never rounded up.
fn share(amount: usize, part: usize, whole: usize) -> usize {
    let product = (amount as u64).saturating_mul(part as u64);
    divide(product, whole as u64).map_or(0, |(share, _)| share as usize)
}

#[cfg(test)]
mod tests;
