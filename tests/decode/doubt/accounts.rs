//! Two accounts of one call differ.

use serde_json::{Value, json};

use super::support::*;
use crate::drive::{assemble, verdict};
use crate::write::*;

/// A Responses call whose deltas are these, once for each later snapshot that can give this item.
fn with_snapshot(deltas: &str, later: &Value) -> [String; 3] {
    let (first, sound) = (added(0, &item("a", "rm", "")), done(0, &item("a", "rm", deltas)));
    let output = || completed(json!([later]));
    [
        events(json!([first, arguments(0, deltas), done(0, later), completed(json!([]))])),
        events(json!([first, arguments(0, deltas), output()])),
        events(json!([first, arguments(0, deltas), sound, output()])),
    ]
}

#[test]
fn a_snapshot_that_differs_fails_the_reply() {
    let status = |status| with(item("a", "rm", WHOLE), json!({ "status": status }));
    for (later, cause) in [
        (item("a", "cat", WHOLE), "two names"),
        (item("a", "rm", SHORT), "arguments differ"),
        (item("a", "rm", r#"{"path":"tmp/ old"}"#), "arguments differ"),
        (item("a", "rm", r#"{"path":"tmp/old","force":true}"#), "arguments differ"),
        (item("a", "rm", "{}"), "arguments differ"),
        (item("other", "rm", SHORT), "arguments differ"),
        (with(item("a", "rm", WHOLE), json!({ "namespace": "remote" })), "namespace"),
        (status("failed"), "incomplete"),
        (status("cancelled"), "incomplete"),
        (status("incomplete"), "incomplete"),
    ] {
        with_snapshot(WHOLE, &later)
            .iter()
            .for_each(|body| drop(assert_doubts(RESPONSES, body, cause)));
    }
}

#[test]
fn the_end_of_the_arguments_is_a_snapshot_too() {
    let body = |last| {
        events(json!([
            added(0, &item("a", "rm", "")),
            arguments(0, SHORT),
            last,
            completed(json!([]))
        ]))
    };
    assert_doubts(RESPONSES, body(arguments_done(0, WHOLE)), "arguments differ");
    assert_doubts(
        RESPONSES,
        body(with(arguments_done(0, SHORT), json!({ "name": "cat" }))),
        "two names",
    );
}

#[test]
fn a_snapshot_that_says_the_same_raises_no_alarm() {
    let deltas = r#"{"path":"é/x","force":true}"#;
    for later in [
        item("a", "rm", "{\n  \"path\": \"\\u00e9\\/x\",\n  \"force\": true\n}"),
        item("a", "rm", r#"{"force":true,"path":"é/x"}"#),
        item("a", "rm", ""),
        item("a", "", deltas),
        item("other", "rm", deltas),
        with(item("a", "rm", ""), json!({ "arguments": { "path": "é/x", "force": true } })),
        with(item("a", "rm", deltas), json!({ "status": "in_progress" })),
    ] {
        with_snapshot(deltas, &later)
            .iter()
            .for_each(|body| assert_runs(RESPONSES, body, &[["rm", deltas]]));
    }
}

#[test]
fn a_snapshot_that_extends_the_deltas_completes_them() {
    for deltas in ["", "{", PIECES[0]] {
        let [in_done, in_output, _] = with_snapshot(deltas, &item("a", "rm", WHOLE));
        assert_runs(RESPONSES, in_done, &[["rm", WHOLE]]);
        assert_runs(RESPONSES, in_output, &[["rm", WHOLE]]);
    }
}

#[test]
fn a_limit_excuses_a_call_that_is_incomplete() {
    let cut = with(item("a", "rm", PIECES[0]), json!({ "status": "incomplete" }));
    let response =
        json!({ "incomplete_details": { "reason": "max_output_tokens" }, "output": [cut] });
    let body =
        events(json!([done(0, &cut), { "type": "response.incomplete", "response": response }]));
    assert_eq!(verdict(&assemble(RESPONSES, body)), "truncated");
}

/// Chat deltas, and then a closing message with these calls.
fn with_message(deltas: &[Value], calls: &[Value]) -> String {
    let calls = Vec::from_iter(calls.iter().map(|it| &it["tool_calls"][0]));
    let mut last = stop("tool_calls");
    last["choices"][0]["message"] = json!({ "role": "assistant", "tool_calls": calls });
    sse(deltas.iter().cloned().map(delta).chain([last, json!("[DONE]")]))
}

#[test]
fn a_closing_chat_message_must_agree_whatever_its_ids() {
    for id in ["a", "other", ""] {
        let body = |deltas, name, whole| {
            let second = fragment(1, "b", "ls", "{}");
            with_message(
                &[fragment(0, "a", "rm", deltas), second.clone()],
                &[fragment((), id, name, whole), second],
            )
        };
        assert_doubts(CHAT, body(SHORT, "rm", WHOLE), "arguments differ");
        assert_doubts(CHAT, body(WHOLE, "cat", WHOLE), "two names");
        assert_runs(CHAT, body(WHOLE, "rm", WHOLE), &[["rm", WHOLE], ["ls", "{}"]]);
        assert_runs(CHAT, body(PIECES[0], "rm", WHOLE), &[["rm", WHOLE], ["ls", "{}"]]);
    }
}

#[test]
fn the_input_at_an_anthropic_start_must_agree_with_the_deltas() {
    let start = block_start(
        0,
        json!({ "type": "tool_use", "id": "a", "name": "rm", "input": { "path": "tmp/old" } }),
    );
    let body = |deltas| message(json!([start, input(0, deltas), block_stop(0)]), "tool_use");
    assert_doubts(ANTHROPIC, body(SHORT), "arguments differ");
    assert_runs(ANTHROPIC, body(WHOLE), &[["rm", WHOLE]]);
}

#[test]
fn an_id_and_an_index_must_name_one_call() {
    let crossed = [
        fragment(0, "a", "rm", ""),
        fragment(1, "b", "cat", ""),
        fragment(0, "b", "", WHOLE),
        fragment(1, "a", "", SHORT),
    ];
    assert_doubts(CHAT, chat(json!(crossed)), "different tool calls");

    let (first, second) = (added(0, &item("a", "rm", "")), added(1, &item("b", "cat", "")));
    for crossed in [
        with(arguments(0, WHOLE), json!({ "item_id": "fc_b" })),
        with(arguments(0, WHOLE), json!({ "call_id": "b" })),
        with(arguments_done(0, WHOLE), json!({ "item_id": "fc_b" })),
        done(0, &item("b", "cat", WHOLE)),
    ] {
        let body = events(json!([first, second, crossed, completed(json!([]))]));
        assert_doubts(RESPONSES, body, "different tool calls");
    }
}

#[test]
fn ids_that_change_on_every_event_name_no_other_call() {
    let deltas = [
        fragment(0, "a", "rm", PIECES[0]),
        fragment(0, "b", "", PIECES[1]),
        fragment(0, "c", "", PIECES[2]),
    ];
    assert_runs(CHAT, chat(json!(deltas)), &[["rm", WHOLE]]);

    let pieces = PIECES.map(|piece| with(arguments(0, piece), json!({ "item_id": piece })));
    let all = [added(0, &item("a", "rm", ""))].into_iter().chain(pieces);
    assert_runs(RESPONSES, sse(all.chain([completed(json!([]))])), &[["rm", WHOLE]]);
}

#[test]
fn a_call_may_not_begin_on_the_index_of_an_open_one() {
    let (first, second) = (item("a", "rm", WHOLE), item("b", "ls", "{}"));
    let body = |between| {
        events(json!([
            added(0, &first),
            between,
            added(0, &second),
            done(0, &second),
            completed(json!([]))
        ]))
    };
    assert_doubts(RESPONSES, body(json!({})), "index of an open one");
    assert_runs(RESPONSES, body(done(0, &first)), &[["rm", WHOLE], ["ls", "{}"]]);
}

/// A Gemini call with these parts between its first and its last.
fn gemini(inner: &[Value]) -> String {
    let all = [&[open_call(json!({ "name": "rm", "id": "a" }))], inner, &[end_call()]].concat();
    parts(all.into(), "STOP")
}

#[test]
fn gemini_arguments_have_one_account() {
    let args = || open_call(json!({ "args": { "path": "tmp" } }));
    let number = |path| at_path(path, json!({ "numberValue": 1 }));
    let text =
        |path, goes_on| at_path(path, json!({ "stringValue": "x", "willContinue": goes_on }));
    let both = with(args()["functionCall"].clone(), number("$.n")["functionCall"].clone());
    for (inner, cause) in [
        (vec![args(), args()], "arguments differ"),
        (vec![args(), number("$.n")], "arguments differ"),
        (vec![number("$.n"), args()], "arguments differ"),
        (vec![open_call(both)], "arguments differ"),
        (vec![text("$.a", false), text("$.a", false)], "two values"),
        (vec![number("$.a"), number("$.b"), number("$['a']")], "two values"),
        (vec![number("$.a.b"), number(r#"$["\u0061"]['b']"#)], "two values"),
        (vec![number("$.a[0]"), number("$.a[1]"), number("$.a[0]")], "two values"),
        (vec![at_path("$.a", json!({ "numberValue": 1, "boolValue": true }))], "two values"),
        (
            vec![at_path("$.a", json!({ "numberValue": 1, "nullValue": "NULL_VALUE" }))],
            "two values",
        ),
        (vec![text("$.a", true)], "left open"),
        (vec![text("$.a", true), text("$.b", false)], "left open"),
        (vec![text("$.a", true), number("$.a")], "left open"),
        (vec![number("$.a"), at_path("$.b", json!({ "listValue": [1] }))], "unknown kind"),
        (vec![number("$.a"), at_path("$.b", json!({ "structValue": {} }))], "unknown kind"),
        (vec![number("$.a"), at_path("$.b", json!({ "bytesValue": "" }))], "unknown kind"),
        (vec![number("$.a"), at_path("$.b", json!({ "flagValue": false }))], "unknown kind"),
        (vec![number("$.a"), at_path("$.b", json!({ "stringValue": ["x"] }))], "unknown kind"),
        (vec![open_call(json!({ "name": "cat", "id": "a" }))], "two names"),
        (vec![open_call(json!({ "name": "cat" }))], "before the last one ended"),
        (vec![open_call(json!({ "id": "b" }))], "before the last one ended"),
    ] {
        assert_doubts(GEMINI, gemini(&inner), cause);
    }
}

#[test]
fn what_gemini_may_repeat_or_leave_empty_raises_no_alarm() {
    let text = |piece, goes_on| {
        at_path("$.path", json!({ "stringValue": piece, "willContinue": goes_on }))
    };
    for inner in [
        vec![open_call(json!({ "args": {} })), text("tmp/old", false)],
        vec![open_call(json!({ "name": "rm", "id": "a" })), text("tmp/old", false)],
        vec![
            text("tmp", true),
            open_call(json!({})),
            text("/old", true),
            at_path("$.path", json!({})),
        ],
        vec![
            text("tmp", true),
            at_path("$['path']", json!({ "stringValue": "/old", "numberValue": null })),
        ],
    ] {
        assert_runs(GEMINI, gemini(&inner), &[["rm", WHOLE]]);
    }
}

#[test]
fn a_function_call_takes_no_custom_input() {
    let custom = json!({ "tool_calls": [{ "index": 0, "custom": { "input": "/old" } }] });
    assert_doubts(CHAT, chat(json!([fragment(0, "a", "rm", SHORT), custom])), "arguments differ");
}
