//! Each kind of loss is reported, and no other beside it.

use chunkfold::Format::{self, Anthropic, Gemini, OpenAiChat, OpenAiResponses};
use serde_json::{Value, json};

use crate::bodies::*;
use crate::drive::*;

/// Asserts the losses in each dialect, in the order of `DIALECTS`.
#[track_caller]
fn assert_lost(from: Format, body: &str, wanted: [&str; 4]) {
    for is_whole in [false, true] {
        let lost = DIALECTS.map(|to| {
            let mut translator = translator(from, to);
            translator.set_whole(is_whole);
            translator.run(body);
            let lost = translator.losses().iter().map(|(loss, count)| format!("{loss} {count}"));
            lost.collect::<Vec<_>>().join(", ")
        });
        assert_eq!(lost, wanted);
    }
}

fn hi() -> Value {
    json!({"type": "text", "text": "Hi"})
}

#[test]
fn opaque_blocks_and_their_signatures() {
    let content = json!([{"type": "server_tool_use", "id": "s"}, {"type": "redacted_thinking", "data": "eA=="}, hi()]);
    let lost = "opaque 2, signature 1";
    assert_lost(Anthropic, &anthropic(content, "end_turn", json!(null)), [lost, "", lost, lost]);
}

#[test]
fn citations_a_phase_and_a_cost() {
    let (lost, cited) =
        ("metadata 1", json!([{"type": "text", "text": "Hi", "citations": [{"url": "u"}]}]));
    assert_lost(Anthropic, &anthropic(cited, "end_turn", json!(null)), [lost, "", lost, lost]);

    let parts = json!([{"type": "output_text", "text": "Hi", "annotations": []}]);
    let plain = json!({"type": "message", "id": "m", "content": parts});
    assert_lost(OpenAiResponses, &responses(json!([plain])), [""; 4]);
    let phased = json!({"type": "message", "id": "m", "phase": "commentary", "content": parts});
    assert_lost(OpenAiResponses, &responses(json!([phased])), [lost, lost, "", lost]);

    let billed = sse([json!({"choices": [], "usage": {"prompt_tokens": 1, "cost": 0.5}})]);
    assert_lost(
        OpenAiChat,
        &(chat_text("Hi") + &billed + &chat_end("stop")),
        ["", lost, lost, lost],
    );
}

#[test]
fn a_signature_on_text_but_not_on_reasoning_or_a_call() {
    let (lost, signed) = ("signature 1", |mut part: Value| {
        part["thoughtSignature"] = json!("c2ln");
        gemini(json!([part]))
    });
    assert_lost(Gemini, &signed(json!({"text": "Hi"})), [lost, lost, lost, ""]);
    assert_lost(Gemini, &signed(json!({"text": "Hm", "thought": true})), [""; 4]);
    assert_lost(Gemini, &signed(json!({"functionCall": {"name": "ls"}})), [""; 4]);
}

#[test]
fn a_pause() {
    let (lost, body) = ("finish 1", anthropic(json!([hi()]), "pause_turn", json!(null)));
    assert_lost(Anthropic, &body, [lost, "", lost, lost]);
    assert_eq!(whole(Anthropic, OpenAiChat, &body)["choices"][0]["finish_reason"], "length");
    assert_eq!(whole(Anthropic, Anthropic, &body)["stop_reason"], "pause_turn");
}

#[test]
fn a_rewritten_id() {
    let call = |id: &str| json!({"functionCall": {"name": "ls", "id": id}});
    assert_lost(
        Gemini,
        &gemini(json!([call("a.b"), call(&"x".repeat(50)), call("")])),
        ["id 1", "id 1", "", ""],
    );
}

#[test]
fn the_place_of_text_after_a_call() {
    let call = json!({"functionCall": {"name": "ls"}});
    assert_lost(Gemini, &gemini(json!([{"text": "a"}, call])), [""; 4]);
    assert_lost(Gemini, &gemini(json!([call, {"text": "a"}])), ["order 1", "", "", ""]);
}

#[test]
fn blank_text_but_not_a_blank_start() {
    let end = chat_call(0, "a", "ls", "{}") + &chat_end("stop");
    assert_lost(
        OpenAiChat,
        &(chat_text("\n") + &chat_text(" ") + &end),
        ["", "blank-text 1", "", ""],
    );
    let body = chat_text("\n") + &chat_text("Hi") + &end;
    assert_lost(OpenAiChat, &body, [""; 4]);
    assert_eq!(whole(OpenAiChat, Anthropic, body)["content"][0]["text"], "\nHi");
}

#[test]
fn cache_writes() {
    let usage = json!({"input_tokens": 1, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 300, "output_tokens": 4});
    let body = anthropic(json!([hi()]), "end_turn", usage);
    assert_lost(Anthropic, &body, ["", "", "", "cache-write 1"]);
    assert_eq!(whole(Anthropic, Gemini, body)["usageMetadata"]["promptTokenCount"], 321);
}

#[test]
fn calls_that_a_limit_a_filter_or_a_cut_drops() {
    let calls = chat_text("Hi") + &chat_call(0, "a", "ls", "{}") + &chat_call(1, "b", "ls", "{}");
    for end in [chat_end("length"), chat_end("content_filter"), String::new()] {
        assert_lost(OpenAiChat, &(calls.clone() + &end), ["call 2"; 4]);
    }
}
