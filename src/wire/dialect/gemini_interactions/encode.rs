//! What a gateway needs to pass Interactions' replies on.

#[cfg(feature = "relay")]
use crate::json::writer::{Writer, emit};
use crate::wire::spelling::Onward;
#[cfg(feature = "relay")]
use crate::wire::spelling::{Class, Counters, Fault, KeepAlive, Or, Relaying, Scene};

pub(crate) static ONWARD: Onward = Onward {
    signatures: &["signature"],
    has_metadata: |entry| entry.get("annotations").is_given(),
    extras: &["continuation_token"],
    #[cfg(feature = "relay")]
    relaying: Relaying {
        error,
        keep_alive: KeepAlive::COMMENT,
        call_words: &["_call", "rguments"],
    },
    ..Onward::PLAIN
};

#[cfg(feature = "relay")]
fn error(fault: &Fault<'_>, scene: &Scene<'_>, _: &mut Counters, out: &mut Writer<'_>) {
    let usual = match fault.class {
        Class::Rate => "\"too_many_requests\"",
        Class::Quota => "\"quota_exceeded\"",
        Class::Overflow | Class::Invalid => "\"invalid_request\"",
        Class::Server => "\"api_error\"",
    };
    let [_, code, _] = fault.own;
    emit!(out, if scene.is_whole { "{" } else { "event: error\ndata: {\"event_type\":\"error\"," });
    emit!(out, "\"error\":{\"code\":", Or(code.string(), usual), ",\"message\":", fault.message);
    emit!(out, if scene.is_whole { "}}\n" } else { "}}\n\n" });
}
