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

/// Each row has the most work for each byte that each order may take: a little above today's.
fn assert_costs(percent: usize, rows: &[(usize, usize, [usize; ORDERS.len()])]) {
    for &(blocks, steps, most) in rows {
        for ((name, order), most) in ORDERS.into_iter().zip(most) {
            let cost = cost(order, blocks, steps, percent);
            assert!(cost <= most, "{name}, {blocks} blocks, {steps} steps: {cost}");
        }
    }
}

#[test]
fn work_for_each_byte_is_small_while_a_third_is_free() {
    assert_costs(66, &[(2, 4_000, [1; 6]), (2, 40_000, [1; 6])]);
    assert_costs(66, &[(500, 4_000, [2, 2, 2, 60, 6, 5]), (500, 40_000, [1, 1, 1, 26, 1, 2])]);
}

/// Repacking the whole array each time would cost about as much as there are blocks.
#[test]
fn work_for_each_byte_grows_with_the_logarithm_when_storage_fills() {
    assert_costs(100, &[(2, 40_000, [4, 4, 4, 7, 4, 1]), (100, 40_000, [11, 22, 56, 70, 6, 16])]);
    assert_costs(100, &[(1000, 40_000, [37, 23, 148, 130, 14, 23])]);
}
