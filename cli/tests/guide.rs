//! The examples in the guide to fuzzing adapters.

#[path = "cli/console.rs"]
mod console;

#[test]
fn the_guide_shows_what_happens() {
    assert!(console::run_examples("docs/fuzzing-adapters.md") > 0);
}
