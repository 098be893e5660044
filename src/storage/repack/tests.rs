//! Counts the bytes that repacking moves, so that its cost is tested without a clock.

extern crate std;

use std::cell::Cell;
use std::vec;

use crate::storage::{Arena, Memory, Part, Slot};

std::thread_local!(pub(super) static WORK: Cell<usize> = const { Cell::new(0) });

const PIECE: &str = "12345678";

/// Gives the block of each step, from (step, blocks, steps).
type Order = fn(usize, usize, usize) -> usize;

const ORDERS: [(&str, Order); 6] = [
    ("in turn", |step, blocks, _| step % blocks),
    ("scattered", |step, blocks, _| (step.wrapping_mul(0x9e37_79b9) >> 7) % blocks),
    ("one after another", |step, blocks, steps| step * blocks / steps),
    ("last to first", |step, blocks, steps| blocks - 1 - step * blocks / steps),
    ("the two ends", |step, blocks, _| step % 2 * (blocks - 1)),
    ("beside a giant", |step, blocks, steps| if step < steps / 2 { 0 } else { step % blocks }),
];

/// Work for each byte appended, when the content ends up filling `percent` of the storage.
fn cost(order: Order, blocks: usize, steps: usize, percent: usize) -> usize {
    let content = steps * PIECE.len();
    let (mut bytes, mut slots) = (vec![0; content * 100 / percent], vec![Slot::EMPTY; blocks]);
    let mut memory = Memory { bytes: &mut bytes, slots: &mut slots };
    let mut arena = Arena::EMPTY;
    WORK.set(0);
    for step in 0..steps {
        arena.append(&mut memory, order(step, blocks, steps), Part::Body, PIECE);
    }
    assert_eq!(arena.used(), content);
    WORK.get() / content
}

#[test]
fn work_for_each_byte_is_small_while_a_third_is_free() {
    for (name, order) in ORDERS {
        for (blocks, steps) in [(2, 4_000), (2, 40_000), (500, 4_000), (500, 40_000)] {
            let cost = cost(order, blocks, steps, 66);
            assert!(cost <= 80, "{name}, {blocks} blocks, {steps} steps: {cost}");
        }
    }
}

/// Repacking the whole array each time would cost about as much as there are blocks.
#[test]
fn work_for_each_byte_grows_with_the_logarithm_when_storage_fills() {
    for (name, order) in ORDERS {
        for (blocks, most) in [(2, 15), (100, 80), (1000, 170)] {
            let cost = cost(order, blocks, 40_000, 100);
            assert!(cost <= most, "{name}, {blocks} blocks: {cost}");
        }
    }
}
