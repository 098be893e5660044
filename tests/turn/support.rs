//! Short ways to make a reply and to read its turn.

use chunkfold::{ByteStream, Format, Growing, Stream, Turn};
use serde_json::{Value, json};

pub type Heap = ByteStream<Growing, Growing>;

pub const CHAT: Format = Format::OpenAiChat;
pub const ANTHROPIC: Format = Format::Anthropic;
pub const RESPONSES: Format = Format::OpenAiResponses;
pub const GEMINI: Format = Format::Gemini;
pub const DIALECTS: [Format; 4] = [CHAT, ANTHROPIC, RESPONSES, GEMINI];

pub fn decode(format: Format, body: impl ToString) -> Heap {
    let mut stream = ByteStream::growing(format);
    stream.feed(body.to_string().as_bytes()).unwrap();
    stream.end();
    stream
}

pub fn chat(message: Value) -> Heap {
    decode(CHAT, json!({ "id": "r", "choices": [{ "message": message, "finish_reason": "stop" }] }))
}

pub fn anthropic(content: &Value, reason: &str) -> Heap {
    decode(ANTHROPIC, json!({ "type": "message", "content": content, "stop_reason": reason }))
}

pub fn responses(output: &Value) -> Heap {
    decode(RESPONSES, json!({ "object": "response", "status": "completed", "output": output }))
}

pub fn gemini(parts: &Value) -> Heap {
    let candidate = json!({ "content": { "parts": parts }, "finishReason": "STOP" });
    decode(GEMINI, json!({ "candidates": [candidate] }))
}

/// A reply from its blocks, each with its replay entry.
pub fn stored(response: Value, pairs: &[(Value, Value)], finish: &str) -> Heap {
    let end = |(index, (block, _)): (usize, &(Value, Value))| json!({ "type": "block-end", "index": index, "block": block });
    let entries: Vec<_> = pairs.iter().map(|(_, entry)| entry).collect();
    let state = json!({ "response": response, "blocks": entries });
    let failure = json!({ "code": "ABORTED", "message": "stop" });
    let reason = json!({ "kind": finish, "failure": failure });
    let finish = json!({ "type": "finish", "reason": reason, "replayState": state });
    decode(Format::Chunks, pairs.iter().enumerate().map(end).chain([finish]).collect::<Value>())
}

pub fn response(dialect: Format) -> Value {
    json!({ "kind": "chunkfold", "version": 1, "dialect": dialect.as_str(), "id": "r" })
}

/// A reply of the host's own chunks.
pub fn bare(blocks: &[Value], finish: &str) -> Heap {
    let pairs: Vec<_> = blocks.iter().map(|block| (block.clone(), Value::Null)).collect();
    stored(json!({}), &pairs, finish)
}

pub fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

pub fn reasoning(text: &str) -> Value {
    json!({ "type": "reasoning", "text": text })
}

pub fn call(id: &str, name: &str, arguments: &str) -> Value {
    json!({ "type": "tool-call", "id": id, "name": name, "arguments": arguments })
}

pub fn chat_call(id: &str, arguments: &str) -> Value {
    json!({ "id": id, "type": "function", "function": { "name": "f", "arguments": arguments } })
}

pub fn write_by(size: usize, turn: &mut Turn<Growing>, stream: &Stream<Growing>) -> String {
    let (mut buffer, mut all) = (vec![0; size], Vec::new());
    loop {
        let written = turn.write(stream, &mut buffer).unwrap();
        all.extend(&buffer[..written.len]);
        if written.is_done {
            return String::from_utf8(all).unwrap();
        }
    }
}

/// The turn and its losses, such as "id 1, call 2". It must be the same a byte at a time.
pub fn turn(stream: &Stream<Growing>, to: Format) -> (Value, String) {
    let mut turn = Turn::new(to, Growing::new(stream.turn_workspace_len(), 0));
    let json = write_by(1, &mut turn, stream);
    assert_eq!(json, stream.turn(to).unwrap());
    let losses: Vec<_> = turn.losses().iter().map(|(loss, n)| format!("{loss} {n}")).collect();
    (serde_json::from_str(&json).unwrap(), losses.join(", "))
}

/// A turn of one message, or of Responses items, and its losses.
pub fn wanted(to: Format, content: Value, losses: &str) -> (Value, String) {
    let turn = match to {
        ANTHROPIC => json!([{ "role": "assistant", "content": content }]),
        GEMINI => json!([{ "role": "model", "parts": content }]),
        CHAT => json!([with(content, json!({ "role": "assistant" }))]),
        _ => content,
    };
    (turn, losses.into())
}

pub fn with(mut object: Value, members: Value) -> Value {
    members.as_object().unwrap().iter().for_each(|(key, value)| object[key] = value.clone());
    object
}
