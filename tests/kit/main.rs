//! The kit for fuzzers gives what it promises.
#![cfg(all(feature = "arbitrary", feature = "openai-chat"))]

// The example takes its adapter for a crate.
extern crate self as my_adapter;

mod bodies;
#[expect(unused_attributes, reason = "it is a crate's root in the manual")]
mod example;
mod sequences;

use chunkfold::{Chunk, Format};
use proptest::prelude::Rng;
use proptest::test_runner::TestRng;

/// Stands in for a fuzzer. The first input is empty.
fn inputs(count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut rng = TestRng::deterministic_rng(Default::default());
    (0..count).map(move |at| (0..at * 7 % 600).map(|_| rng.next_u32() as u8).collect())
}

/// Our own decoder, standing in for somebody else's adapter.
fn translate<'a>(pieces: impl Iterator<Item = &'a [u8]>, emit: impl FnMut(Chunk<'_>)) {
    bodies::decode(Format::OpenAiChat, pieces, emit);
}
