//! Short ways to write a call in each dialect, and to say what must come of a body.

use chunkfold::{Code, Format, Keep, Outcome};
use serde_json::{Value, json};

use crate::corpus::Case;
use crate::drive::{Heap, assemble, assemble_keeping, calls, verdict};
use crate::promises;
use crate::write::{about, block_delta, block_start, delta};

pub const CHAT: Format = Format::OpenAiChat;
pub const ANTHROPIC: Format = Format::Anthropic;
pub const RESPONSES: Format = Format::OpenAiResponses;
pub const GEMINI: Format = Format::Gemini;

/// Arguments in three pieces, which are an object without the second too.
pub const PIECES: [&str; 3] = [r#"{"path":"tmp"#, "/old", r#""}"#];
pub const WHOLE: &str = r#"{"path":"tmp/old"}"#;
pub const SHORT: &str = r#"{"path":"tmp"}"#;

fn however_split(format: Format, body: &str) -> Heap {
    let case = Case { name: body.into(), format, body: body.into(), label: Value::Null };
    promises::any_split_gives_the_same_chunks(&case);
    promises::a_tiny_buffer_that_grows_gives_the_same_chunks(&case);
    assemble(format, body)
}

/// The reply ends normally, and just these calls run. Each is `[name, arguments]`.
#[track_caller]
pub fn assert_runs(format: Format, body: impl AsRef<str>, wanted: &[[&str; 2]]) {
    let stream = however_split(format, body.as_ref());
    assert_eq!(verdict(&assemble_keeping(format, Keep::NOTHING, body.as_ref())), verdict(&stream));
    let is_normal = matches!(stream.outcome(), Outcome::Completed | Outcome::ToolCalls(_));
    assert!(is_normal, "{:?}\n{}", stream.outcome(), body.as_ref());
    let runnable = calls(&stream, true);
    let runnable = runnable.as_array().unwrap().iter().map(|call| json!([call[1], call[2]]));
    assert_eq!(runnable.collect::<Value>(), json!(wanted), "{}", body.as_ref());
}

/// The reply fails as malformed, however it is split, with a message that names this cause.
#[track_caller]
pub fn assert_doubts(format: Format, body: impl AsRef<str>, cause: &str) -> Heap {
    let body = body.as_ref();
    let stream = however_split(format, body);
    let failure = stream.outcome().failure().filter(|it| it.code == Code::MALFORMED_RESPONSE);
    let is_named = failure.is_some_and(|failure| failure.message.contains(cause));
    assert!(is_named, "{cause}: {:?}\n{body}", stream.outcome());
    stream
}

pub fn with(mut object: Value, members: Value) -> Value {
    members.as_object().unwrap().iter().for_each(|(key, value)| object[key] = value.clone());
    object
}

/// A chat delta with one fragment. `null` and `""` leave a value out.
pub fn fragment(index: impl Into<Value>, id: &str, name: &str, arguments: &str) -> Value {
    let function = json!({ "name": name, "arguments": arguments });
    json!({ "tool_calls": [{ "index": index.into(), "id": id, "function": function }] })
}

pub fn chunk(id: &str, inside: Value) -> Value {
    with(delta(inside), json!({ "id": id }))
}

pub fn tool_use(index: u32, id: &str, name: &str) -> Value {
    block_start(index, json!({ "type": "tool_use", "id": id, "name": name, "input": {} }))
}

pub fn input(index: u32, piece: &str) -> Value {
    block_delta(index, json!({ "type": "input_json_delta", "partial_json": piece }))
}

pub fn item(id: &str, name: &str, arguments: &str) -> Value {
    json!({ "type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": name, "arguments": arguments })
}

pub fn arguments(index: u32, piece: &str) -> Value {
    about(index, "function_call_arguments.delta", json!({ "delta": piece }))
}

pub fn arguments_done(index: u32, whole: &str) -> Value {
    about(index, "function_call_arguments.done", json!({ "arguments": whole }))
}

pub fn created(id: &str) -> Value {
    json!({ "type": "response.created", "response": { "id": id, "status": "in_progress", "output": [] } })
}

pub fn numbered(events: impl IntoIterator<Item = Value>) -> Vec<Value> {
    (0..).zip(events).map(|(number, it)| with(it, json!({ "sequence_number": number }))).collect()
}

/// A Gemini part with a call that goes on.
pub fn open_call(members: Value) -> Value {
    json!({ "functionCall": with(members, json!({ "willContinue": true })) })
}

pub fn at_path(path: &str, value: Value) -> Value {
    open_call(json!({ "partialArgs": [with(value, json!({ "jsonPath": path }))] }))
}

pub fn end_call() -> Value {
    json!({ "functionCall": {} })
}

pub fn candidate(id: &str, part: Value) -> Value {
    json!({ "responseId": id, "candidates": [{ "content": { "parts": [part] } }] })
}
