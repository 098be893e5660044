//! The streams to measure on: recorded ones if `CHUNKFOLD_RECORDED` lists their folders, which
//! hold `DIALECT/NAME.sse` or `NAME.body`, and otherwise generated or built-in ones.

use std::path::Path;
use std::{env, fs};

use chunkfold::Format;
use serde_json::json;

const WORDS: [&str; 9] =
    ["The", " tank", " is", " \"nearly\"", " full", ",", " naïvely", ".\n", " So"];
const ARGUMENTS: [&str; 5] = ["{\"", "path", "\":\"", "notes/tank.md", "\"}"];

pub fn bodies(format: Format) -> Vec<Vec<u8>> {
    let (folders, prefix) = match env::var_os("CHUNKFOLD_RECORDED") {
        Some(list) => (env::split_paths(&list).collect(), ""),
        None if format.is_translation_target() => {
            return [20, 80, 400].map(|words| generated(format, words).into_bytes()).into();
        }
        None => (vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../cli/streams")], "plain-"),
    };
    let entries = folders.iter().flat_map(|it| fs::read_dir(it.join(format.as_str()))).flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| {
        let name = path.file_name().unwrap().to_str().unwrap();
        let is_stream =
            name.ends_with(".sse") || (name.ends_with(".body") && !name.contains("whole"));
        is_stream && name.starts_with(prefix)
    });
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

/// Some text and one call, in the provider's own layout.
fn generated(format: Format, words: usize) -> String {
    let words = WORDS.iter().cycle().take(words).map(|word| json!(word).to_string());
    let arguments = ARGUMENTS.iter().map(|piece| json!(piece).to_string());
    let events = match format {
        Format::OpenAiChat => chat(words, arguments),
        Format::Anthropic => anthropic(words, arguments),
        Format::OpenAiResponses => responses(words, arguments),
        _ => gemini(words),
    };
    let frame = |event: &String| match event.strip_prefix(r#"{"type":""#) {
        Some(rest) => format!("event: {}\ndata: {event}\n\n", rest.split('"').next().unwrap()),
        None => format!("data: {event}\n\n"),
    };
    events.iter().map(frame).collect()
}

fn chat(
    words: impl Iterator<Item = String>,
    arguments: impl Iterator<Item = String>,
) -> Vec<String> {
    let event = |delta: &str, reason: &str, usage: &str| {
        format!(
            r#"{{"id":"chatcmpl-9f2KqLmN3pQrStUvWxYz01234","object":"chat.completion.chunk","created":1767225600,"model":"model-2026-01-01","system_fingerprint":"fp_0123456789","choices":[{{"index":0,"delta":{{{delta}}},"logprobs":null,"finish_reason":{reason}}}],"usage":{usage}}}"#
        )
    };
    let call = |rest: &str| format!(r#""tool_calls":[{{"index":0,{rest}}}]"#);
    let deltas = words
        .map(|word| format!(r#""content":{word}"#))
        .chain([call(
            r#""id":"call_1","type":"function","function":{"name":"read","arguments":""}"#,
        )])
        .chain(arguments.map(|piece| call(&format!(r#""function":{{"arguments":{piece}}}"#))));
    let last = event("", r#""tool_calls""#, r#"{"prompt_tokens":9,"completion_tokens":40}"#);
    deltas.map(|delta| event(&delta, "null", "null")).chain([last, "[DONE]".into()]).collect()
}

fn anthropic(
    words: impl Iterator<Item = String>,
    arguments: impl Iterator<Item = String>,
) -> Vec<String> {
    let block = |step: &str, index: u8, rest: &str| {
        format!(r#"{{"type":"content_block_{step}","index":{index}{rest}}}"#)
    };
    let delta = |index, kind: &str, key: &str, text: String| {
        block("delta", index, &format!(r#","delta":{{"type":"{kind}_delta","{key}":{text}}}"#))
    };
    let mut events = vec![
        r#"{"type":"message_start","message":{"id":"msg_1","model":"m","content":[],"usage":{"input_tokens":9,"output_tokens":1}}}"#.into(),
        block("start", 0, r#","content_block":{"type":"text","text":""}"#),
    ];
    events.extend(words.map(|word| delta(0, "text", "text", word)));
    events.push(block("stop", 0, ""));
    events.push(block(
        "start",
        1,
        r#","content_block":{"type":"tool_use","id":"toolu_1","name":"read","input":{}}"#,
    ));
    events.extend(arguments.map(|piece| delta(1, "input_json", "partial_json", piece)));
    events.push(block("stop", 1, ""));
    events.push(r#"{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":40}}"#.into());
    events.push(r#"{"type":"message_stop"}"#.into());
    events
}

fn responses(
    words: impl Iterator<Item = String>,
    arguments: impl Iterator<Item = String>,
) -> Vec<String> {
    const ID: &str = "0ad69c3c5fcb01f60068eba7956c948193be6ab573376051d6";
    let message =
        format!(r#""item":{{"id":"msg_{ID}","type":"message","role":"assistant","content":[]}}"#);
    let call = format!(
        r#""item":{{"id":"fc_{ID}","type":"function_call","call_id":"call_1","name":"read"}}"#
    );
    let delta = |prefix: &str, text| format!(r#""item_id":"{prefix}_{ID}","delta":{text}"#);
    let mut events = vec![("output_item.added", 0, message.clone())];
    events.extend(words.map(|word| ("output_text.delta", 0, delta("msg", word))));
    events.extend([("output_item.done", 0, message), ("output_item.added", 1, call.clone())]);
    events.extend(arguments.map(|piece| ("function_call_arguments.delta", 1, delta("fc", piece))));
    events.push(("output_item.done", 1, call));
    events.push((
        "completed",
        0,
        r#""response":{"status":"completed","usage":{"input_tokens":9,"output_tokens":40}}"#.into(),
    ));
    let event = |(number, (kind, index, rest))| {
        format!(
            r#"{{"type":"response.{kind}","sequence_number":{number},"output_index":{index},{rest}}}"#
        )
    };
    events.into_iter().enumerate().map(event).collect()
}

fn gemini(words: impl Iterator<Item = String>) -> Vec<String> {
    let event = |(count, part): (usize, String), reason: &str| {
        format!(
            r#"{{"candidates": [{{"content": {{"parts": [{{{part}}}],"role": "model"}},{reason}"index": 0}}],"usageMetadata": {{"promptTokenCount": 9,"candidatesTokenCount": {count}}},"modelVersion": "model-2026-01-01","responseId": "LiYaao-1NfOQ_uMPy5-xoAw"}}"#
        )
    };
    let call = format!(r#""functionCall": {{"name": "read","args": {}}}"#, ARGUMENTS.concat());
    let parts = words.map(|word| format!(r#""text": {word}"#)).enumerate();
    let last = event((400, call), r#""finishReason": "STOP","#);
    parts.map(|part| event(part, "")).chain([last]).collect()
}

/// The body in pieces of one event each, as a network delivers it.
#[allow(dead_code)] // Not every benchmark splits a body so.
pub fn events(body: &[u8]) -> Vec<&[u8]> {
    let (mut events, mut start, mut end) = (Vec::new(), 0, 0);
    if body.starts_with(&[0]) {
        let mut rest = body;
        let frames = || rest.split_off(..u32::from_be_bytes(*rest.first_chunk()?) as usize);
        return std::iter::from_fn(frames).collect();
    }
    for line in body.split_inclusive(|&byte| byte == b'\n') {
        end += line.len();
        if line.trim_ascii().is_empty() || body.starts_with(b"{") || end == body.len() {
            events.push(&body[start..end]);
            start = end;
        }
    }
    events
}
