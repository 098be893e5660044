//! Google's Gemini, on its own API and on Vertex AI.

mod decode;
mod schema;

pub(super) use decode::RULES;

use crate::wire::op::Signs;

pub(super) const SIGNS: Signs =
    Signs { names: "", keys: "candidates promptFeedback usageMetadata", marker: "" };
