//! Stand-ins for text that the checker must know again but cannot keep.

use core::hash::Hasher;

use crate::block::{BlockType, Kind};
use crate::digest::Digest;
use crate::storage::Mark;

pub(super) fn mark(text: &str) -> Option<Mark> {
    (!text.is_empty()).then(|| Mark::MIN | Digest::of(text).finish())
}

/// Hashes only the names of opaque types. Marks of text are odd, and the others here are even.
pub(super) fn type_mark(block_type: BlockType<'_>) -> Mark {
    let kind = block_type.kind();
    let hashed = if kind == Kind::Opaque { mark(block_type.as_str()) } else { None };
    hashed.unwrap_or(Mark::MIN.saturating_add(2 * kind as u64 + 1))
}
