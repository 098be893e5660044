//! OpenAI's Chat Completions, and the servers that imitate it.

mod calls;
mod decode;
mod reasoning;
mod schema;

pub(super) use decode::RULES;

use crate::wire::op::Signs;

pub(super) const SIGNS: Signs =
    Signs { names: "chat.completion*", keys: "choices", marker: "[DONE]" };
