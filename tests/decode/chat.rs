//! The rules of `openai-chat` that no quirk shows.

use chunkfold::Format;
use serde_json::{Value, json};

use crate::drive::{checked, replay, result};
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

#[test]
fn a_call_may_begin_with_its_id_or_with_its_arguments() {
    assert_eq!(fragments(json!([[0, "a"], [0, null, "f", "{}"]])), json!([["a", "f", "{}"]]));
    assert_eq!(fragments(json!([[0, null, null, "{}"]])), json!([["call-0", "", "{}"]]));
}

#[test]
fn the_pieces_of_two_names_may_interleave() {
    let rows = json!([[0, "a", "re"], [1, "b", "wr"], [0, "a", "ad", "{}"], [1, "b", "ite", "{}"]]);
    assert_eq!(fragments(rows), json!([["a", "read", "{}"], ["b", "write", "{}"]]));
}

#[test]
fn many_calls_are_found_by_their_ids() {
    let each = |name, piece| (0..40).map(move |id| json!([null, format!("c{id}"), name, piece]));
    let wanted = each("f", "{ }").map(|row| json!([row[1], row[2], row[3]]));
    assert_eq!(
        fragments(each("f", "").chain(each("", "{ }")).collect()),
        wanted.collect::<Value>()
    );
}

#[test]
fn a_call_with_a_key_of_its_own_goes_on() {
    let first = json!({ "index": 0, "own": 1, "function": { "name": "f", "arguments": "{" } });
    let second = json!({ "index": 0, "function": { "arguments": " }" } });
    let body = chat(json!([{ "tool_calls": [first] }, { "tool_calls": [second] }]));
    assert_eq!(decoded(body), json!(["tool-calls", [["call-0", "f", "{ }"]]]));
}

#[test]
fn a_custom_call_keeps_its_first_id() {
    let piece =
        |id| json!({ "tool_calls": [{ "index": 0, "id": id, "custom": { "input": "x" } }] });
    assert_eq!(decoded(chat(json!(["a", "", "b"].map(piece))))[1][0]["id"], "a");
}

#[test]
fn another_choice_that_finishes_alone_fails_a_reply_that_has_text() {
    let other = json!({ "choices": [{ "index": 1, "delta": {}, "finish_reason": "stop" }] });
    let body = sse([delta(json!({ "content": "Hi" })), other, json!("[DONE]")]);
    assert_eq!(decoded(body), json!(["MALFORMED_RESPONSE", ["Hi"]]));
}

#[test]
fn a_usage_keeps_the_counts_that_it_lacks_and_the_replay_state_has_the_last() {
    let first = json!({ "prompt_tokens": 1, "completion_tokens": 2 });
    for (last, input) in [
        (json!({ "prompt_tokens": 3 }), 3),
        (json!({ "prompt_tokens": 3, "completion_tokens": "4k" }), 3),
        // With any other number beside it, a surplus is not taken for hidden thinking.
        (json!({ "total_tokens": 9, "cost": 0.5 }), 1),
    ] {
        let body = sse([&first, &last, &json!({})].map(|usage| json!({ "usage": usage })));
        let stream = checked(Format::OpenAiChat, body);
        assert_eq!(stream.reply().usage(), Some(chunkfold::Usage::new(input, 2)), "{last}");
        assert_eq!(replay(&stream)["response"]["usage"], last);
    }
}
