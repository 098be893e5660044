//! What the targets share.

use serde::de::IgnoredAny;

#[path = "../../tests/model/mod.rs"]
pub mod model;

/// Whether serde_json takes the text for one JSON value. It sets no limit on depth here.
pub fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// Whether serde_json takes the text for one JSON object.
pub fn is_json_object(text: &str) -> bool {
    is_json(text) && text.trim_start().starts_with('{')
}

/// Cuts bytes into pieces of 1 to `most` bytes. The bytes choose the cuts themselves, so that a
/// plain file is a whole input.
pub fn pieces(mut bytes: &[u8], most: usize) -> impl Iterator<Item = &[u8]> {
    let mut state = bytes.len();
    std::iter::from_fn(move || {
        state = state.wrapping_mul(31).wrapping_add((*bytes.first()?).into());
        bytes.split_off(..bytes.len().min(1 + state % most))
    })
}
