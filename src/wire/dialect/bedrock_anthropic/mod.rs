//! Anthropic's Messages through Amazon Bedrock's InvokeModel: the same events, wrapped in frames.

#[cfg(feature = "translate")]
pub(super) mod encode;

pub(super) use super::anthropic::RULES;
#[cfg(feature = "turn")]
pub(super) use super::anthropic::turn;

use crate::wire::frame::Frames;
use crate::wire::op::{Signs, Traits};

pub(super) const TRAITS: Traits = Traits {
    frames: Some(&Frames { events: &["chunk"], wraps: true }),
    ..Traits::new(Signs { names: "", keys: "", marker: "" })
};
