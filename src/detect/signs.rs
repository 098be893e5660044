//! What gives each format away.

use crate::decode::Format;

/// What only one format has at the top level of an event. Words stand between spaces, and a `*`
/// at the end of one stands for any ending.
pub(super) struct Signs {
    pub(super) format: Format,
    /// Values of the [`NAMING_KEYS`].
    pub(super) names: &'static str,
    pub(super) keys: &'static str,
    /// What a `data:` line holds in place of JSON; empty if there is no such line.
    pub(super) marker: &'static str,
}

pub(super) const SIGNS: &[Signs] = &[
    Signs {
        format: Format::Chunks,
        names: "block-start text-delta reasoning-delta tool-call-delta block-end usage finish",
        keys: "blockType argumentsDelta replayState",
        marker: "",
    },
    Signs {
        format: Format::OpenAiChat,
        names: "chat.completion*",
        keys: "choices",
        marker: "[DONE]",
    },
    Signs {
        format: Format::Anthropic,
        names: "message message_* content_block_*",
        keys: "",
        marker: "",
    },
    Signs { format: Format::OpenAiResponses, names: "response response.*", keys: "", marker: "" },
    Signs {
        format: Format::Gemini,
        names: "",
        keys: "candidates promptFeedback usageMetadata",
        marker: "",
    },
];

/// The keys whose value names what an event is.
pub(super) const NAMING_KEYS: &str = "type object";

/// Top-level keys of an error body.
pub(super) const ERROR_KEYS: &str = "error errors detail message Message errorMessage base_resp";

pub(super) fn lists(words: &str, word: &[u8]) -> bool {
    words.split_ascii_whitespace().any(|listed| match listed.as_bytes() {
        [stem @ .., b'*'] => word.starts_with(stem),
        whole => word == whole,
    })
}

/// The format in whose `list` the word stands.
pub(super) fn format_with(list: fn(&Signs) -> &str, word: &[u8]) -> Option<Format> {
    SIGNS.iter().find(|signs| lists(list(signs), word)).map(|signs| signs.format)
}
