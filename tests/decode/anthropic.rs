//! The rules of `anthropic` that no quirk shows.

use chunkfold::{Block, Format};
use serde_json::{Value, json};

use crate::drive::{Heap, assemble, checked, chunks, replay, result};
use crate::write::{block_delta, block_start, block_stop, events, message};

fn decoded(inner: Value, reason: &str) -> Value {
    result(Format::Anthropic, message(inner, reason))
}

fn call(index: u32, input: Value) -> Value {
    block_start(index, json!({ "type": "tool_use", "id": "a", "name": "f", "input": input }))
}

fn arguments(index: u32, piece: &str) -> Value {
    block_delta(index, json!({ "type": "input_json_delta", "partial_json": piece }))
}

#[test]
fn every_start_opens_a_block_and_no_stop_is_needed() {
    let text = |text| block_start(0, json!({ "type": "text", "text": text }));
    let more = block_delta(0, json!({ "type": "text_delta", "text": "c" }));
    assert_eq!(
        decoded(json!([text("a"), text("b"), more]), "end_turn"),
        json!(["completed", ["a", "bc"]])
    );
}

#[test]
fn deltas_must_agree_with_the_input_at_the_start() {
    let after = |input| {
        decoded(json!([call(0, input), arguments(0, "{\"b\":2}"), block_stop(0)]), "tool_use")
    };
    for input in [json!({}), json!({ "b": 2 })] {
        assert_eq!(after(input), json!(["tool-calls", [["a", "f", "{\"b\":2}"]]]));
    }
    assert_eq!(after(json!({ "a": 1 }))[0], "MALFORMED_RESPONSE");
}

#[test]
fn arguments_after_the_stop_fail_the_stream() {
    let inner = json!([call(0, json!({})), block_stop(0), arguments(0, "{\"b\":2}")]);
    assert_eq!(decoded(inner, "tool_use")[0], "MALFORMED_RESPONSE");
}

#[test]
fn a_limit_excuses_an_incomplete_call() {
    let stop = json!({ "type": "content_block_stop", "index": 0, "incomplete": true });
    assert_eq!(decoded(json!([call(0, json!({})), stop]), "max_tokens"), json!(["truncated", []]));
}

#[test]
fn a_message_that_starts_over_abandons_its_open_call() {
    let again = json!({ "type": "message_start", "message": { "id": "msg_2" } });
    assert_eq!(decoded(json!([call(0, json!({})), again]), "end_turn")[0], "MALFORMED_RESPONSE");
}

#[test]
fn a_server_tool_is_opaque_with_its_deltas_applied() {
    let start = block_start(0, json!({ "type": "server_tool_use", "input": {} }));
    let result =
        json!({ "type": "web_search_tool_result", "content": { "type": "error", "error": "x" } });
    let whole = json!([
        start,
        arguments(0, "{\"q\":"),
        arguments(0, "\"é\"}"),
        block_start(1, result.clone())
    ]);
    let block = json!({ "type": "server_tool_use", "input": { "q": "é" } });
    assert_eq!(decoded(whole, "end_turn"), json!(["completed", [block, result]]));

    for piece in ["{\"q\":", "{},\"type\":\"text\""] {
        let block = json!({ "type": "server_tool_use", "input": {}, "partial_json": piece });
        assert_eq!(decoded(json!([start, arguments(0, piece)]), "max_tokens")[1], json!([block]));
    }
}

#[test]
fn an_opaque_block_never_takes_one_of_our_own_type_names() {
    let inner = json!([
        block_start(0, json!({ "type": "tool-call", "id": "a" })),
        block_start(1, json!({}))
    ]);
    let renamed = json!({ "type": "unknown", "providerType": "tool-call", "id": "a" });
    assert_eq!(decoded(inner, "end_turn"), json!(["completed", [renamed, { "type": "unknown" }]]));
}

#[test]
fn a_whole_message_is_decoded() {
    let body = json!({
        "type": "message",
        "content": [{ "type": "text", "text": "Hi" }, call(0, json!({ "a": 1 }))["content_block"]],
        "stop_reason": "tool_use",
    });
    let want = json!(["tool-calls", ["Hi", ["a", "f", "{\"a\":1}"]]]);
    assert_eq!(result(Format::Anthropic, body.to_string()), want);
}

#[test]
fn the_response_holds_merged_usage_the_container_and_the_model_that_served() {
    let body = events(json!([
        { "type": "message_start", "message": { "model": "first", "usage": { "input_tokens": 5, "output_tokens": 1, "tier": "a" } } },
        block_start(0, json!({ "type": "fallback", "to": { "model": "second" } })),
        {
            "type": "message_delta",
            "delta": { "stop_reason": "end_turn", "container": { "id": "c" } },
            "usage": { "input_tokens": null, "output_tokens": 9, "iterations": [] },
        },
    ]));
    let response = replay(&checked(Format::Anthropic, body))["response"].take();
    let usage = json!({ "input_tokens": 5, "output_tokens": 9, "tier": "a", "iterations": [] });
    assert_eq!(response["usage"], usage);
    assert_eq!(
        (&response["model"], &response["container"]),
        (&json!("second"), &json!({ "id": "c" }))
    );
}

#[test]
fn incomplete_text_takes_no_call_away() {
    let inner = json!([
        call(0, json!({ "a": 1 })),
        block_start(1, json!({ "type": "text", "text": "Hi" })),
        { "type": "content_block_stop", "index": 1, "incomplete": true },
    ]);
    let chunks = chunks(Format::Anthropic, [message(inner, "tool_use").as_bytes()]);
    assert!(chunks.last().unwrap().contains("tool-calls"), "{chunks:?}");
}

/// The reply's one block began as this JSON, which `json!` would respell.
fn begun_as(block: &str) -> Heap {
    let start = format!(r#"{{"type":"content_block_start","index":0,"content_block":{block}}}"#);
    checked(Format::Anthropic, message(json!([start]), "end_turn"))
}

#[test]
fn an_opaque_block_is_kept_as_it_is_unless_its_type_is_no_word() {
    for (block, wanted) in [
        (r#"{"a": 1, "type":"x"}"#, r#"{"a": 1, "type":"x"}"#),
        (r#"{"type":"a b"}"#, r#"{"type":"unknown","providerType":"a b"}"#),
        (r#"{"type":"a\"b"}"#, r#"{"type":"unknown","providerType":"a\"b"}"#),
    ] {
        let stream = begun_as(block);
        let Some(Block::Opaque(opaque)) = stream.reply().block(0) else { panic!("{block}") };
        assert_eq!(opaque.json(), wanted);
    }
}

#[test]
fn an_entry_lacks_what_was_streamed_wherever_that_stood() {
    let stream = begun_as(r#"{"text":"Hi" , "a":1,"thinking":"Hm","type":"text"}"#);
    assert_eq!(replay(&stream)["blocks"], json!([{ "a": 1, "type": "text" }]));
}

#[test]
fn the_deltas_of_two_opaque_blocks_may_interleave() {
    let more = |index, piece| block_delta(index, json!({ "content": piece }));
    let start = |index| block_start(index, json!({ "type": "x" }));
    let inner = json!([start(0), start(1), more(0, "a"), more(1, "b"), more(0, "c"), more(1, "d")]);
    let wanted = ["ac", "bd"].map(|content| json!({ "type": "x", "content": content }));
    assert_eq!(decoded(inner, "end_turn")[1], json!(wanted));
}

#[test]
fn usage_is_merged_unless_it_is_huge() {
    let last = json!({ "output_tokens": 2 });
    for (tier, wanted) in
        [("x".into(), json!({ "output_tokens": 2, "tier": "x" })), ("x".repeat(4096), last.clone())]
    {
        let all = [json!({ "output_tokens": 1, "tier": tier }), last.clone()];
        let inner = all.map(|usage| json!({ "type": "message_delta", "usage": usage }));
        let stream = assemble(Format::Anthropic, message(json!(inner), "end_turn"));
        assert_eq!(replay(&stream)["response"]["usage"], wanted);
    }
}
