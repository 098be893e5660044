//! OpenAI's Chat Completions, and the servers that imitate it.

mod calls;
mod decode;
#[cfg(feature = "translate")]
pub(super) mod encode;
mod reasoning;
mod schema;
#[cfg(feature = "turn")]
pub(super) mod turn;

pub(super) use decode::RULES;

use crate::wire::op::{Signs, Traits};

pub(super) const TRAITS: Traits =
    Traits::new(Signs { names: "chat.completion*", keys: "choices", marker: "[DONE]" });
