//! OpenAI's Responses.

mod decode;
#[cfg(feature = "translate")]
pub(super) mod encode;
mod items;
mod names;
mod need;
mod schema;
#[cfg(feature = "turn")]
pub(super) mod turn;

pub(super) use decode::RULES;

use crate::wire::op::Signs;

pub(super) const SIGNS: Signs =
    Signs { names: "response response.*", keys: "incomplete_details output", marker: "" };
