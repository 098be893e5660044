//! A sound reply in each dialect: text, a call in pieces, a short call, and one with no arguments.

use chunkfold::Format;
use serde_json::{Value, json};

use super::support::*;
use crate::corpus::DIALECTS;
use crate::write::*;

pub const CALLS: [[&str; 2]; 3] = [["rm", WHOLE], ["nap", r#"{"ms":250}"#], ["ls", "{}"]];

pub fn busy_events(format: Format) -> Vec<Value> {
    match format {
        CHAT => chat_events(),
        ANTHROPIC => anthropic_events(),
        RESPONSES => responses_events(),
        _ => gemini_events(),
    }
}

pub fn busy_body(format: Format) -> String {
    let frame = |event: Value| match event["type"].as_str() {
        Some(name) => format!("event: {name}\n{}", sse([event.clone()])),
        None => sse([event]),
    };
    busy_events(format).into_iter().map(frame).collect()
}

const MILLISECONDS: [&str; 3] = [r#"{"ms":2"#, "5", "0}"];

fn chat_events() -> Vec<Value> {
    let mut deltas = vec![json!({ "role": "assistant" }), json!({ "content": "On it" })];
    deltas.extend([fragment(0, "a", "rm", ""), fragment(1, "b", "nap", "")]);
    for (path, time) in PIECES.into_iter().zip(MILLISECONDS) {
        deltas.extend([fragment(0, "", "", path), fragment(1, "", "", time)]);
    }
    deltas.push(fragment(2, "c", "ls", ""));
    let last = with(stop("tool_calls"), json!({ "id": "r" }));
    deltas.into_iter().map(|it| chunk("r", it)).chain([last, json!("[DONE]")]).collect()
}

fn anthropic_events() -> Vec<Value> {
    let mut events = vec![
        json!({ "type": "message_start", "message": { "id": "r", "content": [] } }),
        block_start(0, json!({ "type": "text", "text": "On it" })),
        block_stop(0),
    ];
    for (index, id, name, pieces) in
        [(1, "a", "rm", &PIECES[..]), (2, "b", "nap", &MILLISECONDS), (3, "c", "ls", &[])]
    {
        events.extend([tool_use(index, id, name), json!({ "type": "ping" })]);
        events.extend(pieces.iter().map(|piece| input(index, piece)).chain([block_stop(index)]));
    }
    events.push(json!({ "type": "message_delta", "delta": { "stop_reason": "tool_use" } }));
    events.push(json!({ "type": "message_stop" }));
    events
}

fn responses_events() -> Vec<Value> {
    let text = json!({ "type": "message", "id": "m", "content": [{ "type": "output_text", "text": "On it" }] });
    let (mut events, mut output) = (vec![created("r"), done(0, &text)], vec![text]);
    for (index, id, name, pieces) in
        [(1, "a", "rm", &PIECES[..]), (2, "b", "nap", &MILLISECONDS), (3, "c", "ls", &["{}"])]
    {
        let call = |arguments: &str| with(item(id, name, arguments), json!({ "namespace": "sys" }));
        let named = |event| with(event, json!({ "item_id": format!("fc_{id}") }));
        events.push(added(index, &call("")));
        events.extend(pieces.iter().map(|piece| named(arguments(index, piece))));
        events.extend([
            named(arguments_done(index, &pieces.concat())),
            done(index, &call(&pieces.concat())),
        ]);
        output.push(call(&pieces.concat()));
    }
    numbered(events.into_iter().chain([completed(output.into())]))
}

fn gemini_events() -> Vec<Value> {
    let parts = [
        json!({ "text": "On it" }),
        open_call(json!({ "name": "rm" })),
        at_path("$.path", json!({ "stringValue": "tmp", "willContinue": true })),
        at_path("$.path", json!({ "stringValue": "/old", "willContinue": true })),
        at_path("$.path", json!({ "stringValue": "" })),
        end_call(),
        open_call(json!({ "name": "nap" })),
        at_path("$.ms", json!({ "numberValue": 250 })),
        end_call(),
        json!({ "functionCall": { "name": "ls", "args": {} } }),
    ];
    let last = json!({ "responseId": "r", "candidates": [{ "finishReason": "STOP" }] });
    parts.into_iter().map(|part| candidate("r", part)).chain([last]).collect()
}

#[test]
fn each_gives_its_calls() {
    DIALECTS.into_iter().for_each(|format| assert_runs(format, busy_body(format), &CALLS));
}
