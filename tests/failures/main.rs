//! Classifying, retrying, normalising and rendering failures.

mod bodies;
mod classifying;
mod retry_after;
mod wordings;

fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
