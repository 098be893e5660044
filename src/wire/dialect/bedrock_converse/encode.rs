//! What a gateway needs to pass Converse's replies on.

use crate::wire::spelling::Onward;

pub(crate) static ONWARD: Onward = Onward {
    signatures: &["signature", "reasoningContent"],
    has_metadata: |entry| entry.get("citations").is_given(),
    #[cfg(all(feature = "relay", feature = "aws-frames"))]
    relaying: crate::wire::spelling::Relaying::in_frames(&["toolUse"]),
    ..Onward::PLAIN
};
