//! What a gateway needs to pass Ollama's replies on.

use crate::wire::spelling::Onward;

pub(crate) static ONWARD: Onward = Onward {
    #[cfg(feature = "relay")]
    relaying: crate::wire::spelling::Relaying {
        error: |fault, _, _, out| {
            crate::json::writer::emit!(out, "{\"error\":", fault.message, "}\n");
        },
        // Its SDKs break on a blank line, and white space may stand before the next one's JSON.
        keep_alive: crate::wire::spelling::KeepAlive::Anywhere(" "),
        call_words: &["_calls"],
    },
    ..Onward::PLAIN
};
