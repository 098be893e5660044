//! Anthropic's Messages.

mod decode;
mod schema;

pub(super) use decode::RULES;

use crate::wire::op::Signs;

pub(super) const SIGNS: Signs =
    Signs { names: "message message_* content_block_*", keys: "", marker: "" };
