//! The rules of `openai-chat` that no quirk shows.

use chunkfold::Format;
use serde_json::{Value, json};

use crate::drive::{checked, result};
use crate::write::{chat, delta, events, sse, stop};

fn decoded(body: String) -> Value {
    result(Format::OpenAiChat, body)
}

/// One event for each fragment, written as `[index, id, name, arguments]`.
fn fragments(rows: Value) -> Value {
    let fragment = |row: &Value| {
        let function = json!({ "name": row[2], "arguments": row[3] });
        json!({ "tool_calls": [{ "index": row[0], "id": row[1], "function": function }] })
    };
    decoded(chat(rows.as_array().unwrap().iter().map(fragment).collect()))[1].take()
}

#[test]
fn a_fragment_finds_its_call() {
    let two = json!([["a", "f", "{}"], ["b", "g", "[]"]]);
    let by_id = json!([
        [null, "a", "f", "{"],
        [null, "b", "g", "["],
        [null, "a", null, "}"],
        [null, null, null, "]"]
    ]);
    let by_id_on_one_index =
        json!([[0, "a", "f", "{"], [0, "b", "g", "["], [0, "a", "f", "}"], [0, "b", "", "]"]]);
    let by_odd_index = json!([
        [-7, "a", "f", "{"],
        ["x", "b", "g", "["],
        [-7.0, null, null, "}"],
        ["x", null, null, "]"]
    ]);
    for rows in [by_id, by_id_on_one_index, by_odd_index] {
        assert_eq!(fragments(rows), two);
    }
}

#[test]
fn another_name_opens_another_call() {
    let rows = json!([[0, null, "f", "{}"], [0, null, "g", "{}"]]);
    assert_eq!(fragments(rows), json!([["call-0", "f", "{}"], ["call-1", "g", "{}"]]));
}

#[test]
fn a_late_id_replaces_the_one_that_was_made_up() {
    let rows = json!([[0, null, "f", "{"], [0, "a", null, "}"]]);
    assert_eq!(fragments(rows), json!([["a", "f", "{}"]]));
}

#[test]
fn an_empty_fragment_invents_no_call() {
    let deltas = json!([{ "content": "Hi", "tool_calls": [{ "index": 0 }], "function_call": { "name": "" } }]);
    assert_eq!(decoded(chat(deltas)), json!(["completed", ["Hi"]]));
}

#[test]
fn arguments_of_the_wrong_type_are_not_taken_for_none() {
    for arguments in [json!(false), json!(7), json!([1])] {
        let text = arguments.to_string();
        assert_eq!(fragments(json!([[0, "a", "f", arguments]])), json!([["a", "f", text]]));
    }
}

#[test]
fn a_call_with_no_arguments_needs_the_marker_too() {
    let call = delta(json!({ "tool_calls": [{ "id": "a", "function": { "name": "wipe" } }] }));
    assert_eq!(decoded(sse([call, stop("tool_calls")]))[0], "STREAM_CLOSED");
}

#[test]
fn a_custom_call_is_run_by_the_client() {
    let deltas = json!([
        { "tool_calls": [{ "index": 0, "id": "a", "type": "custom", "custom": { "name": "sql", "input": "select " } }] },
        { "tool_calls": [{ "index": 0, "custom": { "input": "\"1\"" } }] },
    ]);
    let block = json!({ "type": "custom", "id": "a", "custom": { "name": "sql", "input": "select \"1\"" } });
    assert_eq!(decoded(chat(deltas)), json!(["action-required", [block]]));
}

#[test]
fn reasoning_under_two_keys_counts_once() {
    let detail = json!([{ "type": "reasoning.text", "text": "c" }]);
    let deltas = json!([
        { "reasoning_content": "a", "reasoning": "x", "reasoning_details": detail },
        { "reasoning_content": "", "reasoning": "b", "reasoning_details": detail },
        { "reasoning_details": detail, "refusal": "No" },
    ]);
    assert_eq!(decoded(chat(deltas)), json!(["completed", [{ "reasoning": "abc" }, "No"]]));
}

#[test]
fn a_part_of_another_type_is_opaque() {
    let image = json!({ "type": "image_url", "image_url": { "url": "data:," } });
    let deltas =
        json!([{ "content": [{ "type": "text", "text": "See" }, image] }, { "images": [image] }]);
    assert_eq!(decoded(chat(deltas)), json!(["completed", ["See", image, image]]));
}

#[test]
fn only_the_first_choice_is_decoded() {
    let body = events(json!([
        { "choices": [{ "delta": { "content": "x" }, "index": 1 }, { "delta": { "content": "a" }, "index": 0 }] },
        { "choices": [{ "delta": { "content": "b" } }, { "delta": { "content": "y" } }] },
        { "choices": [{ "index": 1, "finish_reason": "length", "error": "no" }] },
        stop("stop"),
    ]));
    assert_eq!(decoded(body), json!(["completed", ["ab"]]));
}

#[test]
fn a_whole_reply_keeps_its_calls_apart() {
    let call = json!({ "function": { "name": "f", "arguments": "" } });
    let message = json!({ "content": null, "tool_calls": [call, call] });
    let body = json!({ "choices": [{ "message": message, "finish_reason": "tool_calls" }] });
    let calls = json!([["call-0", "f", ""], ["call-1", "f", ""]]);
    assert_eq!(decoded(format!("{body:#}")), json!(["tool-calls", calls]));
}

#[test]
fn usage_is_the_latest_of_each_count() {
    let usage = |all: Value| {
        let body = sse(all.as_array().unwrap().iter().map(|usage| json!({ "usage": usage })));
        let it = checked(Format::OpenAiChat, body).reply().usage().unwrap();
        (it.input_tokens, it.output_tokens, it.cache_read_tokens, it.reasoning_tokens)
    };
    let first =
        json!({ "prompt_tokens": 10, "completion_tokens": 1, "prompt_cache_hit_tokens": 4 });
    assert_eq!(
        usage(json!([first, { "completion_tokens": 5.0 }, null, {}])),
        (6, 5, Some(4), None)
    );
    assert_eq!(usage(json!([first, { "cached_tokens": 99 }])), (0, 1, Some(99), None));
    let reasoned = |total| json!([first, { "reasoning_tokens": 7, "total_tokens": total }]);
    assert_eq!((usage(reasoned(18)).1, usage(reasoned(11)).1), (8, 1));
}
