//! Amazon Bedrock's Converse.

mod decode;
#[cfg(feature = "translate")]
pub(super) mod encode;
mod schema;
#[cfg(feature = "turn")]
pub(super) mod turn;

pub(super) use decode::RULES;

use crate::wire::op::{Signs, Traits};

pub(super) const TRAITS: Traits = Traits {
    frames: Some(&decode::FRAMES),
    ..Traits::new(Signs { names: "", keys: "stopReason", marker: "" })
};
