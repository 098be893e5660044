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

use crate::wire::op::{Signs, Traits};

pub(super) const TRAITS: Traits = Traits::new(Signs {
    names: "response response.*",
    keys: "incomplete_details output",
    marker: "",
});
