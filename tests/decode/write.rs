//! Short ways to write a body.

use serde_json::{Value, json};

/// Frames each value as an event. A string stands for itself, as `[DONE]` does.
pub fn sse(events: impl IntoIterator<Item = Value>) -> String {
    let data = |event: Value| event.as_str().map_or_else(|| event.to_string(), String::from);
    events.into_iter().map(|event| format!("data: {}\n\n", data(event))).collect()
}

/// The elements of an array, framed as events.
pub fn events(array: Value) -> String {
    sse(array.as_array().unwrap().clone())
}

pub fn delta(delta: Value) -> Value {
    json!({ "choices": [{ "index": 0, "delta": delta }] })
}

pub fn stop(reason: &str) -> Value {
    json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] })
}

/// A whole chat completion with these deltas.
pub fn chat(deltas: Value) -> String {
    let deltas = deltas.as_array().unwrap().iter().cloned().map(delta);
    sse(deltas.chain([stop("stop"), json!("[DONE]")]))
}

/// A whole Anthropic message around these events.
pub fn message(inner: Value, reason: &str) -> String {
    let start = json!({ "type": "message_start", "message": { "id": "msg_1", "content": [] } });
    let delta = json!({ "type": "message_delta", "delta": { "stop_reason": reason } });
    sse([start]) + &events(inner) + &sse([delta, json!({ "type": "message_stop" })])
}

pub fn block_start(index: u32, block: Value) -> Value {
    json!({ "type": "content_block_start", "index": index, "content_block": block })
}

pub fn block_delta(index: u32, delta: Value) -> Value {
    json!({ "type": "content_block_delta", "index": index, "delta": delta })
}

pub fn block_stop(index: u32) -> Value {
    json!({ "type": "content_block_stop", "index": index })
}

/// A Responses event about one item.
pub fn about(index: u32, event_type: &str, mut members: Value) -> Value {
    members["type"] = json!(format!("response.{event_type}"));
    members["output_index"] = json!(index);
    members
}

pub fn added(index: u32, item: &Value) -> Value {
    about(index, "output_item.added", json!({ "item": item }))
}

pub fn done(index: u32, item: &Value) -> Value {
    about(index, "output_item.done", json!({ "item": item }))
}

pub fn completed(output: Value) -> Value {
    json!({ "type": "response.completed", "response": { "status": "completed", "output": output } })
}

/// A Gemini reply with one event for each part.
pub fn parts(parts: Value, reason: &str) -> String {
    let event = |part| json!({ "candidates": [{ "content": { "parts": [part] } }] });
    let last = json!({ "candidates": [{ "finishReason": reason }] });
    sse(parts.as_array().unwrap().iter().map(event).chain([last]))
}
