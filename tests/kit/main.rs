//! The kit for fuzzers gives what it promises.
#![cfg(feature = "arbitrary")]

mod sequences;

use proptest::prelude::Rng;
use proptest::test_runner::TestRng;

/// Stands in for a fuzzer. The first input is empty.
fn inputs(count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut rng = TestRng::deterministic_rng(Default::default());
    (0..count).map(move |at| (0..at * 7 % 600).map(|_| rng.next_u32() as u8).collect())
}
