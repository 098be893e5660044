//! Classifying, retrying, normalising and rendering failures.

mod bodies;
mod chains;
mod classifying;
mod codes;
mod graph;
mod manual;
mod normalizing;
#[cfg(feature = "alloc")]
mod own_error;
mod reference;
mod retry;
mod retry_after;
mod tools;
mod wordings;

fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
