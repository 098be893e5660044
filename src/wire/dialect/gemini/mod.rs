//! Google's Gemini, on its own API and on Vertex AI.

mod decode;
#[cfg(feature = "translate")]
pub(super) mod encode;
mod schema;
#[cfg(feature = "turn")]
pub(super) mod turn;

pub(super) use decode::RULES;

use crate::wire::op::{Signs, Traits};

pub(super) const TRAITS: Traits =
    Traits::new(Signs { names: "", keys: "candidates promptFeedback usageMetadata", marker: "" });
