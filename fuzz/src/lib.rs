//! What the targets share.

use std::hash::{DefaultHasher, Hasher};

use chunkfold::{Outcome, Storage, Stream, Verdict};
use serde::de::IgnoredAny;

#[path = "../../tests/decode/aws.rs"]
pub mod aws;
#[path = "../../tests/damage/mod.rs"]
pub mod damage;
pub mod decoding;
pub mod dialect;
pub mod frames;
#[path = "../../tests/model/mod.rs"]
pub mod model;
pub mod writing;

/// Of some cases, those to check on this input. A fuzzer takes one, by a hash, so that each
/// mutation draws anew. A replay in a plain build takes them all.
pub fn drawn<T>(input: &[u8], cases: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut cases = Vec::from_iter(cases);
    if !cfg!(fuzzing) {
        return cases;
    }
    let mut hasher = DefaultHasher::new();
    hasher.write(input);
    vec![cases.swap_remove(hasher.finish() as usize % cases.len())]
}

/// Checks the laws that are [`drawn`].
pub fn check_drawn(input: &[u8], laws: &[&dyn Fn()]) {
    drawn(input, laws).iter().for_each(|law| law());
}

/// Whether serde_json takes the text for one JSON value. It sets no limit on depth here.
pub fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// Whether serde_json takes the text for one JSON object.
pub fn is_json_object(text: &str) -> bool {
    is_json(text) && text.trim_start().starts_with('{')
}

/// A call that may be run has a name, and arguments that are one JSON object.
pub fn assert_runnable_calls_are_safe(stream: &Stream<impl Storage>) {
    let Outcome::ToolCalls(verdicts) = stream.outcome() else { return };
    for verdict in verdicts {
        if let Verdict::Runnable(call) = verdict {
            assert!(!call.name.is_empty() && is_json_object(call.arguments), "{call:?}");
        }
    }
}

/// Cuts bytes into pieces of 1 to `most` bytes; with `usize::MAX`, not at all. The bytes choose the cuts themselves, so that a
/// plain file is a whole input.
pub fn pieces(mut bytes: &[u8], most: usize) -> impl Iterator<Item = &[u8]> {
    let mut state = bytes.len();
    std::iter::from_fn(move || {
        state = state.wrapping_mul(31).wrapping_add((*bytes.first()?).into());
        bytes.split_off(..bytes.len().min(if most == usize::MAX { most } else { 1 + state % most }))
    })
}
