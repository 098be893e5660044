//! All that the fuzzer knows of each dialect.

use anyhow::Context;
use chunkfold::Format;
use serde_json::Value;

/// Picks out events by their JSON: `POINTER=TEXT` if that text is there, and a bare `POINTER` if
/// anything but `null`, `false` or `""` is.
pub type Mark = &'static str;

pub fn has_any(event: &Value, marks: &[Mark]) -> bool {
    marks.iter().any(|mark| has(event, mark))
}

pub fn has(event: &Value, mark: Mark) -> bool {
    match mark.split_once('=') {
        Some((pointer, text)) => event.pointer(pointer).is_some_and(|value| value == text),
        None => event.pointer(mark).is_some_and(|it| !it.is_null() && it != false && it != ""),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    Sse,
    /// Each event has an `event:` line, which repeats the value at this pointer.
    NamedSse(&'static str),
    JsonLines,
}

impl Framing {
    /// That of a file which holds such a body.
    pub fn extension(self) -> &'static str {
        if self == Self::JsonLines { "body" } else { "sse" }
    }
}

#[derive(Debug)]
pub struct Dialect {
    pub format: &'static str,
    pub framing: Framing,
    /// What a stream's first event has, unless it is an error.
    pub opening: Mark,
    /// What real servers always send in an event with this mark. SDKs skip or refuse one without.
    pub fields: &'static [(Mark, &'static [&'static str])],
    /// The events that say why the reply ended.
    pub reason: &'static [Mark],
    /// The events that a stream is well formed without, each by itself.
    pub loose: &'static [Mark],
    /// The events that must stay even so, beside the first and those with a reason.
    pub fixed: &'static [Mark],
    /// Where an event numbers its block. The numbers have no gaps, so only the last blocks can go.
    pub block: Option<&'static str>,
    /// The events that repeat the blocks, which then cannot go at all.
    pub restating: &'static [Mark],
    /// The JSON of an error in a stream.
    pub error: &'static str,
    /// The body that comes with an error status, for which `STATUS` and `MESSAGE` stand.
    pub refusal: &'static str,
}

impl Dialect {
    pub fn of(format: Format) -> anyhow::Result<&'static Self> {
        let row = DIALECTS.iter().find(|dialect| dialect.format == format.as_str());
        row.with_context(|| format!("adapters for {format} cannot be fuzzed"))
    }

    pub fn error_event(&self) -> String {
        match self.framing {
            Framing::Sse => format!("data: {}\n\n", self.error),
            Framing::NamedSse(pointer) => {
                let event: Value = serde_json::from_str(self.error).unwrap_or_default();
                let name = event.pointer(pointer).and_then(Value::as_str).unwrap_or("error");
                format!("event: {name}\ndata: {}\n\n", self.error)
            }
            Framing::JsonLines => format!("{}\n", self.error),
        }
    }
}

const OPENAI_REFUSAL: &str =
    r#"{"error":{"message":"MESSAGE","type":"api_error","param":null,"code":null}}"#;

static DIALECTS: &[Dialect] = &[
    Dialect {
        format: "openai-chat",
        framing: Framing::Sse,
        opening: "/choices",
        fields: &[("/choices", &["/id", "/object", "/created", "/model"])],
        reason: &["/choices/0/finish_reason"],
        loose: &[
            "/choices/0/delta/content",
            "/choices/0/delta/reasoning",
            "/choices/0/delta/reasoning_content",
            "/usage",
        ],
        fixed: &["/choices/0/delta/role"],
        block: Some("/choices/0/delta/tool_calls/0/index"),
        restating: &["/choices/0/message"],
        error: r#"{"error":{"message":"The server had an error","type":"server_error"}}"#,
        refusal: OPENAI_REFUSAL,
    },
    Dialect {
        format: "anthropic",
        framing: Framing::NamedSse("/type"),
        opening: "/type=message_start",
        fields: &[
            (
                "/type=message_start",
                &[
                    "/message/id",
                    "/message/type",
                    "/message/role",
                    "/message/model",
                    "/message/content",
                    "/message/usage/input_tokens",
                ],
            ),
            ("/type=message_delta", &["/usage/output_tokens"]),
        ],
        reason: &["/delta/stop_reason"],
        loose: &["/type=ping", "/delta/text", "/delta/thinking"],
        fixed: &[],
        block: Some("/index"),
        restating: &[],
        error: r#"{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}"#,
        refusal: r#"{"type":"error","error":{"type":"api_error","message":"MESSAGE"}}"#,
    },
    Dialect {
        format: "openai-responses",
        framing: Framing::NamedSse("/type"),
        opening: "/type=response.created",
        fields: &[
            ("/type", &["/sequence_number"]),
            (
                "/response",
                &[
                    "/response/id",
                    "/response/object",
                    "/response/created_at",
                    "/response/model",
                    "/response/output",
                ],
            ),
            ("/type=response.completed", &["/response/usage"]),
            ("/item/type=function_call", &["/item/call_id", "/item/status"]),
        ],
        reason: &["/type=response.completed", "/type=response.incomplete", "/type=response.done"],
        loose: &["/type=response.in_progress"],
        fixed: &[],
        block: Some("/output_index"),
        restating: &["/response/output/0"],
        error: concat!(
            r#"{"type":"error","code":"server_error","message":"The server had an error","#,
            r#""param":null,"sequence_number":99}"#
        ),
        refusal: OPENAI_REFUSAL,
    },
    Dialect {
        format: "gemini",
        framing: Framing::Sse,
        opening: "",
        fields: &[("/candidates/0/content", &["/candidates/0/content/role"])],
        reason: &["/candidates/0/finishReason"],
        loose: &[
            "/candidates/0/content/parts/0/text",
            "/candidates/0/content/parts/0/functionCall/args",
        ],
        fixed: &[],
        block: None,
        restating: &[],
        error: r#"{"error":{"code":503,"message":"Overloaded","status":"UNAVAILABLE"}}"#,
        refusal: r#"{"error":{"code":STATUS,"message":"MESSAGE","status":"UNKNOWN"}}"#,
    },
    Dialect {
        format: "gemini-interactions",
        framing: Framing::NamedSse("/event_type"),
        opening: "/event_type=interaction.created",
        fields: &[("/interaction", &["/interaction/id", "/interaction/status"])],
        reason: &["/event_type=interaction.completed"],
        loose: &["/event_type=interaction.status_update", "/delta/type=text"],
        fixed: &[],
        block: Some("/index"),
        restating: &["/interaction/steps/0"],
        error: r#"{"error":{"code":"unavailable","message":"Overloaded"},"event_type":"error"}"#,
        refusal: r#"{"error":{"code":"api_error","message":"MESSAGE"}}"#,
    },
    Dialect {
        format: "ollama",
        framing: Framing::JsonLines,
        opening: "/message",
        fields: &[("/message", &["/model", "/message/role", "/done"])],
        reason: &["/done"],
        loose: &["/message"],
        fixed: &[],
        block: None,
        restating: &[],
        error: r#"{"error":"the model runner has stopped"}"#,
        refusal: r#"{"error":"MESSAGE"}"#,
    },
    Dialect {
        format: "cohere",
        framing: Framing::NamedSse("/type"),
        opening: "/type=message-start",
        fields: &[("/type=message-start", &["/id", "/delta/message/role"])],
        reason: &["/delta/finish_reason"],
        loose: &["/type=content-delta", "/type=tool-plan-delta"],
        fixed: &[],
        block: Some("/index"),
        restating: &[],
        error: r#"{"type":"message-end","delta":{"finish_reason":"ERROR","error":"Overloaded"}}"#,
        refusal: r#"{"id":"e1","message":"MESSAGE"}"#,
    },
];
