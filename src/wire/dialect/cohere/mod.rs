//! Cohere's v2 chat.

mod decode;
#[cfg(feature = "translate")]
pub(super) mod encode;
mod schema;
#[cfg(feature = "turn")]
pub(super) mod turn;

pub(super) use decode::RULES;

use crate::wire::op::{Signs, Traits};

pub(super) const TRAITS: Traits = Traits::new(Signs {
    names: "message-* content-* tool-plan-delta tool-call-start tool-call-end citation-*",
    keys: "finish_reason",
    marker: "",
});
