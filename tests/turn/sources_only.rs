//! Turns in the dialects that are no target of a translation.

use std::fs;
use std::path::Path;

use chunkfold::{ByteStream, Format, Growing, Translator, Turn};
use serde_json::{Value, json};

use crate::support::*;

const TEXT: &str = "The tank is \"half\" full, très bien.";
const CONVERSE: Format = Format::BedrockConverse;
const INTERACTIONS: Format = Format::GeminiInteractions;

fn body(format: Format, name: &str) -> Vec<u8> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("cli/streams/{format}/{name}"));
    fs::read(path.with_extension("sse")).or_else(|_| fs::read(path.with_extension("body"))).unwrap()
}

fn read(format: Format, body: &[u8]) -> Heap {
    let mut stream = ByteStream::growing(format);
    stream.feed(body).unwrap();
    stream.end();
    stream
}

/// The turn, with a result for its first call and an error for any other.
fn answered(format: Format, name: &str) -> Value {
    let stream = read(format, &body(format, name));
    let mut turn = Turn::new(format, Growing::default());
    let mut add: fn(_: &mut _, _: &_, _: &_, _: &_) -> _ = Turn::add_result::<Growing>;
    for block in stream.reply().blocks() {
        if let chunkfold::Block::ToolCall(call) = block {
            add(&mut turn, &stream, call.id, "done").unwrap();
            add = Turn::add_error;
        }
    }
    let json = serde_json::from_str(&write_by(1, &mut turn, &stream)).unwrap();
    assert_eq!(turn.losses().iter().next(), None);
    json
}

#[test]
fn converse_takes_signed_reasoning_calls_and_results() {
    let content = json!([
        { "reasoningContent": { "reasoningText": { "text": "Two steps.", "signature": "c2lnbmVk" } } },
        { "text": TEXT },
        { "toolUse": { "toolUseId": "tooluse_a", "name": "open_valve", "input": { "valve": 3 } } },
        { "toolUse": { "toolUseId": "tooluse_b", "name": "read_gauge", "input": {} } },
    ]);
    let results = json!([
        { "toolResult": { "toolUseId": "tooluse_a", "content": [{ "text": "done" }] } },
        { "toolResult": { "toolUseId": "tooluse_b", "content": [{ "text": "Error: done" }], "status": "error" } },
    ]);
    let wanted = json!([{ "role": "assistant", "content": content }, { "role": "user", "content": results }]);
    assert_eq!(answered(CONVERSE, "plain-calls"), wanted);
}

#[test]
fn a_whole_reply_goes_back_as_it_came() {
    let parsed = |format| serde_json::from_slice::<Value>(&body(format, "whole")).unwrap();
    let mut message = parsed(CONVERSE)["output"]["message"].take();
    message["content"][2]["citationsContent"]["content"] = json!([{ "text": "The tank" }]);
    assert_eq!(answered(CONVERSE, "whole")[0], message);

    let turn = answered(Format::Cohere, "whole");
    assert_eq!(turn[0], parsed(Format::Cohere)["message"]);
    assert_eq!(turn[1], json!({ "role": "tool", "tool_call_id": "valve_a", "content": "done" }));

    let (turn, mut message) =
        (answered(Format::Ollama, "whole"), parsed(Format::Ollama)["message"].take());
    for call in message["tool_calls"].as_array_mut().unwrap() {
        call["function"].as_object_mut().unwrap().remove("index");
    }
    assert_eq!(turn[0], message);
    let result = json!({ "role": "tool", "tool_name": "open_valve", "tool_call_id": "call_a", "content": "done" });
    assert_eq!(turn[1], result);
}

#[test]
fn interactions_takes_a_step_for_each_block_and_each_result() {
    let wanted = json!([
        { "type": "thought", "summary": [{ "type": "text", "text": "Two steps." }], "signature": "c2lnbmVk" },
        { "type": "model_output", "content": [{ "type": "text", "text": TEXT }] },
        { "type": "function_call", "id": "fc_a", "name": "open_valve", "arguments": { "valve": 3 }, "signature": "Y2FsbA==" },
        { "type": "function_call", "id": "fc_b", "name": "read_gauge", "arguments": {} },
        { "type": "function_result", "call_id": "fc_a", "name": "open_valve", "result": "done" },
        { "type": "function_result", "call_id": "fc_b", "name": "read_gauge", "result": "Error: done", "is_error": true },
    ]);
    assert_eq!(answered(INTERACTIONS, "plain-calls"), wanted);
    let steps = answered(INTERACTIONS, "opaque-blocks");
    assert_eq!(steps[1]["type"], "google_search_call");
    assert_eq!(steps[3]["content"][0]["annotations"][0]["title"], "Log");
    assert_eq!(
        (&steps[4]["type"], &steps[4]["content"][0]["type"]),
        (&json!("model_output"), &json!("image"))
    );
}

#[test]
fn anthropic_on_bedrock_is_anthropic() {
    let stream = read(Format::BedrockAnthropic, &body(Format::BedrockAnthropic, "plain-calls"));
    let (own, losses) = turn(&stream, Format::BedrockAnthropic);
    assert_eq!((&own[0]["content"][0]["signature"], losses.as_str()), (&json!("c2lnbmVk"), ""));
    assert_eq!(turn(&stream, ANTHROPIC), (own, losses));
}

#[test]
fn signatures_survive_a_trip_through_any_other_dialect() {
    for from in [CONVERSE, Format::BedrockAnthropic, INTERACTIONS] {
        let body = body(from, "plain-calls");
        for by_way_of in DIALECTS {
            let rooms = [(); 3].map(|()| Growing::default());
            let [storage, scratch, hold] = rooms;
            let mut translator = Translator::new(from, by_way_of, storage, scratch, hold);
            let mut out = vec![0; 1 << 16];
            let (_, written) = translator.feed(&body, &mut out);
            let back = turn(&read(by_way_of, &out[..written.len]), from).0;
            assert_eq!(back, turn(&read(from, &body), from).0, "{from} by way of {by_way_of}");
        }
    }
}

#[test]
fn text_and_calls_cross_from_elsewhere_and_reasoning_does_not() {
    let stream = bare(&[reasoning("Hm."), text("Hi"), call("a/1", "f", "{}")], "tool-calls");
    for to in [CONVERSE, INTERACTIONS, Format::Ollama, Format::Cohere] {
        let (turn, losses) = turn(&stream, to);
        let (turn, keeps_id) = (turn.to_string(), to != CONVERSE);
        assert!(turn.contains("\"Hi\"") && !turn.contains("Hm."), "{turn}");
        assert_eq!(turn.contains("a/1"), keeps_id, "{turn}");
        assert_eq!(losses, if keeps_id { "reasoning 1" } else { "id 1, reasoning 1" });
    }
}
