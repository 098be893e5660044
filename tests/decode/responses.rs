//! The rules of `openai-responses` that no quirk shows.

use chunkfold::{Format, Keep};
use serde_json::{Value, json};

use crate::drive::{assemble_keeping, result, verdict};
use crate::write::{about, added, completed, done, events};

/// Completes the events with a final snapshot.
fn decoded(mut all: Value, output: Value) -> Value {
    all.as_array_mut().unwrap().push(completed(output));
    result(Format::OpenAiResponses, events(all))
}

fn call(id: &str, arguments: &str) -> Value {
    json!({ "type": "function_call", "call_id": id, "name": "f", "arguments": arguments })
}

fn message(text: &str) -> Value {
    json!({ "type": "message", "content": [{ "type": "output_text", "text": text }] })
}

fn arguments(index: u32, piece: &str) -> Value {
    about(index, "function_call_arguments.delta", json!({ "delta": piece }))
}

fn text(index: u32, piece: &str) -> Value {
    about(index, "output_text.delta", json!({ "delta": piece }))
}

#[test]
fn items_interleave_and_need_not_close() {
    let all = json!([
        added(0, &call("a", "")),
        added(1, &message("")),
        added(2, &call("b", "")),
        arguments(2, "{"),
        text(1, "Hi"),
        arguments(0, "{}"),
        arguments(2, "}"),
    ]);
    let want = json!(["tool-calls", [["a", "f", "{}"], ["b", "f", "{}"], "Hi"]]);
    assert_eq!(decoded(all, json!([])), want);
}

#[test]
fn streamed_content_and_the_first_call_id_stand() {
    let all = json!([
        text(0, "Hi"),
        done(0, &message("Bye")),
        added(1, &call("a", "")),
        arguments(1, "{}"),
        done(1, &call("b", "{ }")),
    ]);
    let want = json!(["tool-calls", ["Hi", ["a", "f", "{}"]]]);
    assert_eq!(decoded(all, json!([message("Bye"), call("c", "{}")])), want);
}

#[test]
fn a_snapshot_counts_where_no_delta_came() {
    let (hi, whole) = (message("Hi"), call("a", "{\"b\":1}"));
    let want = json!(["tool-calls", ["Hi", ["a", "f", "{\"b\":1}"]]]);
    let output = json!([hi, whole]);
    for all in [
        json!([done(0, &hi), done(1, &whole), done(1, &whole)]),
        json!([about(0, "output_text.done", json!({ "text": "Hi" })), added(1, &whole)]),
        json!([text(0, "Hi"), added(1, &call("a", ""))]),
        json!([text(0, "Hi")]),
        json!([]),
    ] {
        assert_eq!(decoded(all.clone(), output.clone()), want, "{all}");
    }
    let body =
        json!({ "object": "response", "status": "completed", "error": null, "output": output });
    assert_eq!(result(Format::OpenAiResponses, body.to_string()), want);
}

#[test]
fn a_snapshot_goes_to_the_text_that_was_streamed_under_its_id() {
    let item = |text| {
        let mut item = message(text);
        item["id"] = json!("m");
        item
    };
    let mut delta = text(3, "Hi");
    delta["item_id"] = json!("m");
    let all = json!([added(2, &item("")), delta, done(2, &item("Hi"))]);
    assert_eq!(decoded(all, json!([item("Hi")])), json!(["completed", ["Hi", ""]]));
}

#[test]
fn an_item_with_no_type_is_kept_whole_though_it_has_a_streamed_calls_id() {
    let item = r#"{"call_id":"a","arguments":"{\"b\":1}"}"#;
    let done = format!(r#"{{"type":"response.output_item.done","item":{item}}}"#);
    let all = json!([added(0, &call("a", "")), arguments(0, "{\"b\":1}"), done]);
    assert_eq!(decoded(all, json!([]))[1][1]["arguments"], "{\"b\":1}");
}

#[test]
fn calls_that_share_an_index_stay_apart() {
    let all = json!([done(0, &call("a", "{}")), done(0, &call("b", "{}"))]);
    assert_eq!(decoded(all, json!([]))[1], json!([["a", "f", "{}"], ["b", "f", "{}"]]));
}

#[test]
fn a_call_in_doubt_is_not_handed_out() {
    let mut incomplete = call("a", "");
    incomplete["status"] = json!("incomplete");
    assert_eq!(decoded(json!([done(0, &incomplete)]), json!([]))[0], "MALFORMED_RESPONSE");
    let late = json!([done(0, &call("a", "")), arguments(0, "{\"b\":1}")]);
    assert_eq!(decoded(late, json!([]))[0], "MALFORMED_RESPONSE");
    for streamed in ["{}", "nu", "{\"b\":2}"] {
        let all = json!([added(0, &call("a", "")), arguments(0, streamed)]);
        assert_eq!(
            decoded(all, json!([call("a", "{\"b\":1}")]))[0],
            "MALFORMED_RESPONSE",
            "{streamed}"
        );
    }
}

#[test]
fn a_second_name_is_seen_even_if_calls_are_not_kept() {
    let mut other = call("b", "{}");
    other["name"] = json!("g");
    let open = added(0, &call("a", ""));
    for all in [
        json!([open, completed(json!([other]))]),
        json!([open, done(0, &other), completed(json!([call("c", "{}")]))]),
    ] {
        for keep in [Keep::ALL, Keep::TEXT, Keep::NOTHING] {
            let stream = assemble_keeping(Format::OpenAiResponses, keep, events(all.clone()));
            assert_eq!(verdict(&stream), "MALFORMED_RESPONSE", "{keep:?}");
        }
    }
}

#[test]
fn a_message_with_no_text_is_an_empty_response() {
    let all = json!([added(0, &message("")), done(0, &message(""))]);
    assert_eq!(decoded(all, json!([])), json!(["EMPTY_RESPONSE", []]));
}

#[test]
fn the_client_runs_only_some_items() {
    for (item, want) in [
        (json!({ "type": "computer_call" }), "action-required"),
        (json!({ "type": "local_shell_call" }), "action-required"),
        (json!({ "type": "apply_patch_call" }), "action-required"),
        (json!({ "type": "mcp_approval_request" }), "action-required"),
        (json!({ "type": "shell_call", "environment": { "type": "local" } }), "action-required"),
        (json!({ "type": "shell_call", "environment": { "container_id": "c" } }), "completed"),
        (json!({ "type": "tool_search_call", "execution": "client" }), "action-required"),
        (json!({ "type": "tool_search_call", "execution": "server" }), "completed"),
        (json!({ "type": "mcp_call", "error": "refused" }), "completed"),
    ] {
        for event in [added(0, &item), done(0, &item)] {
            assert_eq!(decoded(json!([event]), json!([])), json!([want, [item]]));
        }
    }
}

#[test]
fn an_opaque_item_that_never_closes_has_its_deltas_applied() {
    let item = |input| json!({ "type": "custom_tool_call", "input": input });
    let all = json!([
        added(0, &item("a")),
        about(0, "custom_tool_call_input.delta", json!({ "delta": "b" }))
    ]);
    assert_eq!(decoded(all, json!([]))[1], json!([item("ab")]));
}

#[test]
fn arguments_with_no_index_go_to_the_latest_call_that_is_still_open() {
    let piece = json!({ "type": "response.function_call_arguments.delta", "delta": "{ }" });
    let all = json!([
        added(0, &call("a", "")),
        added(1, &message("")),
        done(2, &call("b", "{}")),
        done(3, &call("c", "{}")),
        piece,
    ]);
    let reply = decoded(all, json!([]));
    assert_eq!((&reply[0], &reply[1][0][2]), (&json!("tool-calls"), &json!("{ }")));
}
