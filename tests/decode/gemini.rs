//! The rules of `gemini` that no quirk shows.

use chunkfold::Format;
use serde_json::{Value, json};

use crate::drive::{assemble, calls, checked, replay, result};
use crate::write::{events, parts};

fn opening() -> Value {
    json!({ "functionCall": { "name": "f", "willContinue": true } })
}

/// A call whose arguments come as `[path, key, value]`, with `true` after a string that goes on.
fn by_path(rows: Value) -> String {
    let partial = |row: &Value| {
        let partial =
            json!({ "jsonPath": row[0], row[1].as_str().unwrap(): row[2], "willContinue": row[3] });
        json!({ "functionCall": { "partialArgs": [partial], "willContinue": true } })
    };
    let middle = rows.as_array().unwrap().iter().map(partial);
    parts(
        [opening()].into_iter().chain(middle).chain([json!({ "functionCall": {} })]).collect(),
        "STOP",
    )
}

#[test]
fn values_at_paths_make_the_arguments() {
    let body = by_path(json!([
        ["$.a.b[0]", "stringValue", "x\n", true],
        ["$.a.b[0]", "stringValue", "y"],
        ["$.a.b[1][0].c", "boolValue", false],
        ["$.a.b[1][1]", "numberValue", -1.5],
        ["$.a['d.\\'e\"']", "nullValue", null],
        ["$[\"f\"]", "stringValue", ""],
        ["$.g\"", "nullValue", "NULL_VALUE"],
    ]));
    let want = r#"{"a":{"b":["x\ny",[{"c":false},-1.5]],"d.'e\"":null},"f":"","g\"":null}"#;
    assert_eq!(calls(&checked(Format::Gemini, body), true), json!([["call-0", "f", want]]));
}

#[test]
fn a_path_out_of_document_order_leaves_the_call_rejected() {
    for paths in [
        "$.a.b $.c $.a.d",
        "$.a $.a.b",
        "$.a.b $.a",
        "$.a[1]",
        "$.a[0] $.a[2]",
        "$.a[0] $.a.b",
        "$[0]",
        "$",
        "$..a",
        "$.a[*]",
    ] {
        let body = by_path(paths.split(' ').map(|path| json!([path, "numberValue", 1])).collect());
        let stream = checked(Format::Gemini, body);
        assert_eq!(
            (calls(&stream, true), &calls(&stream, false)[0][1]),
            (json!([]), &json!("f")),
            "{paths}"
        );
    }
}

#[test]
fn two_values_for_a_path_fail_the_reply() {
    let body = by_path(json!([["$.a", "numberValue", 1], ["$['a']", "numberValue", 1]]));
    assert_eq!(result(Format::Gemini, body)[0], "MALFORMED_RESPONSE");
}

#[test]
fn an_open_call_is_excused_only_by_a_limit() {
    let verdict = |all, reason| result(Format::Gemini, parts(all, reason))[0].take();
    assert_eq!(verdict(json!([opening(), opening()]), "STOP"), "MALFORMED_RESPONSE");
    assert_eq!(verdict(json!([opening()]), "STOP"), "STREAM_CLOSED");
    assert_eq!(verdict(json!([opening()]), "MAX_TOKENS"), "truncated");
    assert_eq!(verdict(json!([{ "functionCall": {} }]), "STOP"), "EMPTY_RESPONSE");
}

#[test]
fn other_parts_are_opaque_under_their_key() {
    let all = json!([
        { "text": "a", "thought": false },
        { "inlineData": { "data": "AA" }, "thoughtSignature": "s" },
        { "text": "", "partMetadata": {} },
        { "hologram": [1] },
    ]);
    let image =
        json!({ "type": "inlineData", "inlineData": { "data": "AA" }, "thoughtSignature": "s" });
    let want = json!(["completed", ["a", image, { "type": "hologram", "hologram": [1] }]]);
    assert_eq!(result(Format::Gemini, parts(all, "STOP")), want);
}

#[test]
fn usage_with_a_prompt_count_replaces_the_last_whole() {
    let body = events(json!([
        { "usageMetadata": { "promptTokenCount": 9, "thoughtsTokenCount": 5 } },
        { "usageMetadata": { "promptTokenCount": 9, "toolUsePromptTokenCount": 2, "candidatesTokenCount": 1 } },
        { "usageMetadata": { "trafficType": "x" } },
        { "candidates": [{ "finishReason": "CONTINUATION", "continuationToken": "t" }] },
    ]));
    let stream = checked(Format::Gemini, body);
    assert_eq!(stream.reply().usage(), Some(chunkfold::Usage::new(11, 1)));
    let response = replay(&stream)["response"].take();
    assert_eq!(
        (&response["usage"]["promptTokenCount"], &response["continuationToken"]),
        (&json!(9), &json!("t"))
    );
}

#[test]
fn nothing_is_written_after_a_path_that_does_not_fit() {
    for path in ["$.b[1]", r"$['\x']", r"$['\u00zz']", "$.b[0x"] {
        let body = by_path(["$.a", path, "$.c"].map(|it| json!([it, "numberValue", 1])).into());
        assert_eq!(calls(&checked(Format::Gemini, body), false)[0][2], r#"{"a":1"#, "{path}");
    }
}

#[test]
fn a_long_finish_message_gives_its_start() {
    let candidate = json!({ "finishReason": "OTHER", "finishMessage": "x".repeat(999) });
    let stream = assemble(Format::Gemini, events(json!([{ "candidates": [candidate] }])));
    assert_eq!(stream.outcome().failure().unwrap().message, "x".repeat(287));
}
