//! What a gateway needs to pass Cohere's replies on.

#[cfg(feature = "relay")]
use crate::json::writer::{Writer, emit};
use crate::wire::spelling::Onward;
#[cfg(feature = "relay")]
use crate::wire::spelling::{Counters, Fault, KeepAlive, Relaying, Scene};

pub(crate) static ONWARD: Onward = Onward {
    has_metadata: |entry| entry.get("citations").is_given(),
    #[cfg(feature = "relay")]
    relaying: Relaying { error, keep_alive: KeepAlive::COMMENT, call_words: &["l-call", "_calls"] },
    ..Onward::PLAIN
};

/// A stream has no event for an error but its last.
#[cfg(feature = "relay")]
fn error(fault: &Fault<'_>, scene: &Scene<'_>, _: &mut Counters, out: &mut Writer<'_>) {
    if scene.is_whole {
        return emit!(out, "{\"message\":", fault.message, "}\n");
    }
    emit!(out, "event: message-end\ndata: {\"type\":\"message-end\",\"delta\":");
    emit!(out, "{\"finish_reason\":\"ERROR\",\"error\":", fault.message, "}}\n\n");
}
