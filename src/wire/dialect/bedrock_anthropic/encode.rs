//! What a gateway needs to pass these replies on. Only the relay's own words are not Anthropic's.

use crate::wire::dialect::anthropic::encode::ONWARD as ANTHROPIC;
use crate::wire::spelling::Onward;

pub(crate) static ONWARD: Onward = Onward {
    spelling: None,
    #[cfg(all(feature = "relay", feature = "aws-frames"))]
    relaying: crate::wire::spelling::Relaying::in_frames(ANTHROPIC.relaying.call_words),
    ..ANTHROPIC
};
