//! Small bodies, and the events of what is written.

use chunkfold::Format;
use serde_json::{Value, json};

use crate::drive::{Gateway, translator};

pub fn sse(events: impl IntoIterator<Item = Value>) -> String {
    events.into_iter().map(|event| format!("data: {event}\n\n")).collect()
}

pub fn events(body: &[u8]) -> Vec<Value> {
    let data = str::from_utf8(body).unwrap().lines().filter_map(|line| line.strip_prefix("data: "));
    data.filter(|&data| data != "[DONE]").map(|data| serde_json::from_str(data).unwrap()).collect()
}

pub fn text(body: Vec<u8>) -> String {
    String::from_utf8(body).unwrap()
}

pub fn chat_delta(delta: Value) -> String {
    sse([json!({"id": "r1", "model": "m1", "choices": [{"index": 0, "delta": delta}]})])
}

pub fn chat_text(text: &str) -> String {
    chat_delta(json!({"content": text}))
}

pub fn chat_call(index: u8, id: &str, name: &str, arguments: &str) -> String {
    let call =
        json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
    chat_delta(json!({"tool_calls": [call]}))
}

pub fn chat_end(reason: &str) -> String {
    sse([json!({"id": "r1", "choices": [{"delta": {}, "finish_reason": reason}]})])
        + "data: [DONE]\n\n"
}

pub fn anthropic(content: Value, reason: &str, usage: Value) -> String {
    json!({"type": "message", "id": "r1", "model": "m1", "content": content, "stop_reason": reason, "usage": usage})
        .to_string()
}

pub fn gemini(parts: Value) -> String {
    sse([
        json!({"responseId": "r1", "candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]}),
    ])
}

pub fn responses(output: Value) -> String {
    json!({"id": "r1", "status": "completed", "output": output}).to_string()
}

/// "Hi", and a call of `ls`, in any dialect.
pub fn with_call(format: Format) -> Vec<u8> {
    let chat = chat_text("Hi")
        + &chat_call(0, "call_1", "ls", r#"{"path":"."}"#)
        + &chat_end("tool_calls");
    translator(Format::OpenAiChat, format).run(chat)
}

pub fn whole(from: Format, to: Format, body: impl AsRef<[u8]>) -> Value {
    let mut translator = translator(from, to);
    translator.set_whole(true);
    serde_json::from_slice(&translator.run(body)).unwrap()
}
