//! Anthropic's Messages.

mod decode;
#[cfg(feature = "translate")]
pub(super) mod encode;
mod schema;
#[cfg(feature = "turn")]
pub(super) mod turn;

pub(super) use decode::RULES;

use crate::wire::op::Signs;

pub(super) const SIGNS: Signs =
    Signs { names: "message message_* content_block_*", keys: "", marker: "" };
