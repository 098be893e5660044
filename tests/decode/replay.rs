//! The provider's own assistant turn, rebuilt from blocks and replay state alone, the way that
//! docs/replay-state.md says to.

use std::fs;

use chunkfold::{Format, ReplayState};
use serde_json::{Value, json};

use crate::corpus::{Case, data, on_every_stream};
use crate::drive::{Heap, assemble, blocks, checked, parse, replay};
use crate::write::{
    about, added, block_delta, block_start, block_stop, chat, completed, done, events, message,
    parts,
};

on_every_stream!(no_signature_is_lost, responses_items_are_rebuilt);

/// What an escape, a slash or a byte of padding could spoil.
const SECRET: &str = "Ep/Y+S\\u0041==";

fn pairs(stream: &Heap) -> Vec<(Value, Value)> {
    let (blocks, entries) = (blocks(stream), replay(stream)["blocks"].take());
    let all = |array: Value| array.as_array().unwrap().clone();
    all(blocks).into_iter().zip(all(entries)).collect()
}

fn with(mut entry: Value, members: Value) -> Value {
    members.as_object().unwrap().iter().for_each(|(key, value)| entry[key] = value.clone());
    entry
}

fn arguments(call: &Value) -> Value {
    parse(call[2].as_str().filter(|text| !text.is_empty()).unwrap_or("{}"))
}

fn anthropic_content(pairs: Vec<(Value, Value)>) -> Value {
    let rebuilt = pairs.into_iter().map(|(block, entry)| match &block {
        Value::String(_) => with(entry, json!({ "type": "text", "text": block })),
        Value::Array(_) => with(entry, json!({ "input": arguments(&block) })),
        _ if block.get("type").is_some() => block,
        _ => with(entry, json!({ "type": "thinking", "thinking": block["reasoning"] })),
    });
    rebuilt.collect()
}

fn responses_items(pairs: Vec<(Value, Value)>) -> Value {
    let rebuilt = pairs.into_iter().map(|(block, mut item)| {
        let mut text = match &block {
            Value::Array(_) => return with(item, json!({ "arguments": block[2] })),
            Value::String(_) => block,
            _ if block.get("type").is_some() => return block,
            _ => block["reasoning"].clone(),
        };
        for list in ["summary", "content"] {
            for part in item.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
                let key = if part["type"] == "refusal" { "refusal" } else { "text" };
                if part.get(key).is_none() {
                    part[key] = std::mem::replace(&mut text, json!(""));
                }
            }
        }
        item
    });
    rebuilt.collect()
}

fn gemini_parts(pairs: Vec<(Value, Value)>) -> Value {
    let rebuilt = pairs.into_iter().map(|(mut block, mut entry)| match &block {
        Value::String(_) => with(entry, json!({ "text": block })),
        Value::Array(_) => {
            entry["functionCall"]["args"] = arguments(&block);
            entry
        }
        _ => match block.as_object_mut().unwrap().remove("type") {
            Some(_) => block,
            None => with(entry, json!({ "text": block["reasoning"], "thought": true })),
        },
    });
    rebuilt.collect()
}

fn chat_message(pairs: Vec<(Value, Value)>) -> Value {
    let (mut message, mut details, mut calls) = (json!({}), Vec::new(), Vec::new());
    for (block, entry) in pairs {
        match (&block, entry["type"].as_str()) {
            (Value::String(_), _) => message = with(entry, json!({ "content": block })),
            (Value::Array(_), _) => {
                let function = json!({ "name": block[1], "arguments": block[2] });
                calls.push(with(
                    entry,
                    json!({ "id": block[0], "type": "function", "function": function }),
                ));
            }
            (_, Some("reasoning.text")) => {
                details.push(with(entry, json!({ "text": block["reasoning"] })))
            }
            (_, Some("reasoning.summary")) => {
                details.push(with(entry, json!({ "summary": block["reasoning"] })))
            }
            _ => details.push(entry),
        }
    }
    with(message, json!({ "reasoning_details": details, "tool_calls": calls }))
}

#[test]
fn a_chat_message_is_rebuilt() {
    let detail = |kind: &str, members| {
        with(json!({ "type": format!("reasoning.{kind}"), "index": 0, "format": "v1" }), members)
    };
    let (encrypted, summary) = (
        detail("encrypted", json!({ "data": SECRET })),
        detail("summary", json!({ "summary": "In short" })),
    );
    let (first, second) = (json!({ "url": "a" }), json!({ "url": "b" }));
    let call = json!({
        "id": "a", "type": "function", "function": { "name": "f", "arguments": "{}" },
        "extra_content": { "google": { "thought_signature": SECRET } }, "vendor": 1,
    });
    let body = chat(json!([
        { "reasoning": "Hm", "reasoning_details": [detail("text", json!({ "text": "Hm", "signature": "" }))] },
        { "reasoning": ".", "reasoning_details": [detail("text", json!({ "text": "." }))] },
        { "reasoning_details": [detail("text", json!({ "signature": SECRET })), encrypted, encrypted] },
        { "reasoning_details": [summary], "annotations": [first] },
        { "content": "Hi", "annotations": [second] },
        { "tool_calls": [with(call.clone(), json!({ "index": 0 }))] },
    ]));
    let signed = detail("text", json!({ "text": "Hm.", "signature": SECRET }));
    let want = json!({
        "content": "Hi",
        "annotations": [first, second],
        "reasoning_details": [signed, encrypted, encrypted, summary],
        "tool_calls": [call],
    });
    assert_eq!(chat_message(pairs(&checked(Format::OpenAiChat, body))), want);
}

fn anthropic_turn() -> (String, Value) {
    let redacted = json!({ "type": "redacted_thinking", "data": SECRET });
    let call = json!({ "type": "tool_use", "id": "toolu_1", "name": "read_pin", "input": {}, "caller": { "type": "direct" } });
    let citation = json!({ "type": "char_location", "cited_text": "full" });
    let inner = json!([
        block_start(0, json!({ "type": "thinking", "thinking": "", "signature": "" })),
        block_delta(0, json!({ "type": "thinking_delta", "thinking": "Read the gauge." })),
        block_delta(0, json!({ "type": "signature_delta", "signature": SECRET })),
        block_stop(0),
        block_start(1, redacted.clone()),
        block_start(2, json!({ "type": "text", "text": "", "citations": [] })),
        block_delta(2, json!({ "type": "citations_delta", "citation": citation })),
        block_delta(2, json!({ "type": "text_delta", "text": "Full." })),
        block_start(3, json!({ "type": "text", "text": " Checking." })),
        block_start(4, call.clone()),
        block_delta(4, json!({ "type": "input_json_delta", "partial_json": "{\"pin\":4}" })),
    ]);
    let content = json!([
        { "type": "thinking", "thinking": "Read the gauge.", "signature": SECRET },
        redacted,
        { "type": "text", "text": "Full.", "citations": [citation] },
        { "type": "text", "text": " Checking." },
        with(call, json!({ "input": { "pin": 4 } })),
    ]);
    (message(inner, "tool_use"), content)
}

#[test]
fn anthropic_content_is_rebuilt() {
    let (body, content) = anthropic_turn();
    assert_eq!(anthropic_content(pairs(&checked(Format::Anthropic, body))), content);
}

#[test]
fn responses_items_with_several_parts_are_rebuilt() {
    let summary = |text| json!({ "type": "summary_text", "text": text });
    let reasoning = |secret, parts| json!({ "type": "reasoning", "id": "rs", "encrypted_content": secret, "summary": parts });
    let finished = reasoning(SECRET, json!([summary("One"), summary("Two")]));
    let silent = reasoning(SECRET, json!([]));
    let refusal = json!({ "type": "message", "id": "m", "phase": "final_answer", "content": [{ "type": "refusal", "refusal": "No" }] });
    let call = json!({ "type": "function_call", "id": "fc", "call_id": "a", "name": "f", "arguments": "{}" });
    let delta = |part, text| {
        about(0, "reasoning_summary_text.delta", json!({ "summary_index": part, "delta": text }))
    };
    let body = events(json!([
        added(0, &reasoning("early", json!([]))),
        delta(0, "One"),
        delta(1, "Two"),
        done(0, &finished),
        added(1, &silent),
        done(1, &silent),
        about(2, "refusal.delta", json!({ "delta": "No" })),
        done(2, &refusal),
        done(3, &call),
        completed(json!([])),
    ]));
    let rebuilt = responses_items(pairs(&checked(Format::OpenAiResponses, body)));
    assert_eq!(rebuilt, json!([finished, silent, refusal, call]));
}

#[test]
fn gemini_parts_are_rebuilt() {
    let tail = json!([
        { "text": "After", "thoughtSignature": "b" },
        { "text": "", "thoughtSignature": "c" },
        { "executableCode": { "code": "1" }, "thoughtSignature": "d" },
        { "functionCall": { "name": "f", "id": "a", "args": { "b": 1 } }, "thoughtSignature": "e" },
    ]);
    let join = |head: Value| {
        [head, tail.clone()].iter().flat_map(|it| it.as_array().unwrap().clone()).collect::<Value>()
    };
    let partial = json!([{ "jsonPath": "$.c", "numberValue": 2 }]);
    let streamed = join(json!([
        { "text": "Hm", "thought": true },
        { "text": "H" },
        { "text": "i", "thoughtSignature": SECRET },
        { "functionCall": { "name": "g", "partialArgs": partial, "willContinue": true } },
        { "functionCall": {}, "thoughtSignature": "a" },
    ]));
    let want = join(json!([
        { "text": "Hm", "thought": true },
        { "text": "Hi", "thoughtSignature": SECRET },
        { "functionCall": { "name": "g", "args": { "c": 2 } }, "thoughtSignature": "a" },
    ]));
    assert_eq!(gemini_parts(pairs(&checked(Format::Gemini, parts(streamed, "STOP")))), want);
}

/// The file stands for what users have stored. It must never change.
#[test]
fn version_1_is_still_written_and_read() {
    let stored = fs::read_to_string(data("stored/replay-state-1.json")).unwrap();
    let (body, content) = anthropic_turn();
    let stream = assemble(Format::Anthropic, body);
    assert_eq!(replay(&stream), parse(&stored));

    let state = parse(ReplayState::new(&stored).unwrap().json());
    let entries = state["blocks"].as_array().unwrap().clone();
    let blocks = pairs(&stream).into_iter().map(|(block, _)| block);
    assert_eq!(anthropic_content(blocks.zip(entries).collect()), content);
}

fn data_of(case: &Case) -> impl Iterator<Item = Value> {
    let lines = case.body.split(|&byte| byte == b'\n');
    lines.filter_map(|line| serde_json::from_slice(line.strip_prefix(b"data:")?).ok())
}

fn is_success(case: &Case) -> bool {
    matches!(case.label["finish"].as_str(), Some("stop" | "tool-calls"))
}

fn secrets(value: &Value, found: &mut Vec<String>) {
    const KEYS: [&str; 4] =
        ["signature", "thoughtSignature", "thought_signature", "encrypted_content"];
    for (key, member) in value.as_object().into_iter().flatten() {
        found.extend(member.as_str().filter(|_| KEYS.contains(&key.as_str())).map(String::from));
        secrets(member, found);
    }
    value.as_array().into_iter().flatten().for_each(|element| secrets(element, found));
}

fn no_signature_is_lost(case: &Case) {
    let (mut sent, stream) = (Vec::new(), assemble(case.format, &case.body));
    let counts = |event: &Value| {
        case.format != Format::OpenAiResponses || event["type"] == "response.output_item.done"
    };
    data_of(case).filter(counts).for_each(|event| secrets(&event, &mut sent));
    let kept = json!([blocks(&stream), replay(&stream)]).to_string();
    assert!(!is_success(case) || sent.iter().all(|secret| kept.contains(secret)), "{}", case.name);
}

fn responses_items_are_rebuilt(case: &Case) {
    if case.format == Format::OpenAiResponses && is_success(case) {
        let closed = data_of(case).filter(|event| event["type"] == "response.output_item.done");
        let rebuilt = responses_items(pairs(&assemble(case.format, &case.body)));
        for event in closed {
            let item = &event["item"];
            assert!(rebuilt.as_array().unwrap().contains(item), "{}: {item}\n{rebuilt}", case.name);
        }
    }
}
