use std::fs;

use serde_json::json;

use crate::console::root;
use crate::support::*;

const CALLS: &str = "examples/streams/dirty-reply.sse";

fn with_results(results: impl AsRef<[u8]>) -> Ran {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, results).unwrap();
    chunkfold(&format!("turn --results {} {CALLS}", file.path().display()), "")
}

#[test]
fn a_stored_reply_gives_the_turn_of_the_live_one() {
    for (dialect, path) in bodies(root().join("cli/streams")) {
        let body = fs::read(&path).unwrap();
        let stored = chunkfold(&format!("decode --from {dialect}"), &body).stdout;
        let live = chunkfold(&format!("turn --from {dialect}"), &body);
        assert_eq!(chunkfold("turn", stored), live, "{path:?}");
        assert_eq!(live.status == 1, live.stderr.starts_with("failed: "), "{path:?}");
        assert!(live.status == 0 || live.stdout == "[]\n", "{path:?}");
    }
}

#[test]
fn a_stored_message_gives_a_turn() {
    let stored = fs::read_to_string(root().join("tests/data/stored/message-1.json")).unwrap();
    let plain = chunkfold("turn --from chunks --to gemini", &stored);
    assert_eq!((plain.status, &plain.report()[0]["role"]), (0, &json!("model")));
    let value: serde_json::Value = serde_json::from_str(&stored).unwrap();
    let resaved = format!("\u{feff}\n{value:#}\n").replace('\n', "\r\n");
    assert_eq!(chunkfold("turn --to gemini", resaved), plain);
}

#[test]
fn an_interrupted_reply_gives_its_text_and_says_so() {
    let aborted = r#"{"type":"finish","reason":{"kind":"aborted","failure":{"code":"ABORTED","message":"a\u001bb"}}}"#;
    let ran = chunkfold("turn --to openai-chat", lines(&[START, DELTA, aborted]));
    assert_eq!((ran.status, ran.report()), (1, json!([{ "role": "assistant", "content": "Hi" }])));
    assert!(ran.stderr.starts_with("interrupted: ABORTED: a") && !ran.stderr.contains('\x1b'));
}

#[test]
fn input_that_gives_no_turn_names_the_cause() {
    let cases = [
        ("", lines(&CLEAN), "name one with --to"),
        ("--to chunks", lines(&CLEAN), "invalid value"),
        ("--from harness-log", String::new(), "is a log"),
        ("", "hello".into(), "cannot tell the format"),
    ];
    for (options, input, cause) in cases {
        let ran = chunkfold(&format!("turn {options}"), input);
        assert!(ran.status == 2 && ran.stdout.is_empty() && ran.stderr.contains(cause), "{ran:?}");
    }
    let ran = chunkfold(&format!("turn --max-bytes 9 {CALLS}"), "");
    assert!(ran.status == 1 && ran.stderr.contains("LIMIT_EXCEEDED"), "{ran:?}");
}

#[test]
fn results_are_read_however_they_were_saved() {
    let plain = with_results(r#"{"id":"call_2","error":"no"} {"id":"call_1","output":{"a":1}}"#);
    let answer = |id, text| json!({ "role": "tool", "tool_call_id": id, "content": text });
    let wanted = [answer("call_1", r#"{"a":1}"#), answer("call_2", "Error: no")];
    assert_eq!(plain.report().as_array().unwrap()[1..], wanted);
    let array = "\u{feff}\r\n[{\"id\":\"call_\\u0031\",\"output\":{\"a\":1},\"error\":null},\r\n\r\n\
        {\"error\":\"n\\u006f\",\"id\":\"call_2\"}]\r\n";
    assert_eq!(with_results(array), plain);
}

#[test]
fn bad_results_name_the_cause_and_print_nothing() {
    let cases: [(&[u8], &str); 8] = [
        (b"", r#"the call "call_1" to "list_files" has no result"#),
        (br#"{"id":"x","output":""}"#, r#""x": the turn has no call"#),
        (br#"{"id":"call_1","output":1}{"id":"call_1","error":1}"#, "already has a result"),
        (br#"{"id":"call_2","output":""}"#, "was rejected"),
        (br#"{"id":"call_1"}"#, r#"either "output" or "error""#),
        (br#"{"id":"call_1","result":""}"#, "unknown field `result`"),
        (b"\n{", "line 2"),
        (b"\xff\xfe{\0", "is not UTF-8"),
    ];
    for (results, cause) in cases {
        let ran = with_results(results);
        assert!(ran.status == 2 && ran.stdout.is_empty() && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn an_error_status_fails_the_reply_whatever_its_body() {
    let body = fs::read_to_string(root().join(CALLS)).unwrap();
    let ran = chunkfold("turn", format!("HTTP/1.1 503 Busy\r\n\r\n{body}"));
    assert_eq!((ran.status, &*ran.stdout), (1, "[]\n"));
    assert_eq!(chunkfold("turn", format!("HTTP/2 200\r\n\r\n{body}")), chunkfold("turn", body));
}

#[test]
fn a_call_that_the_server_answered_is_in_no_turn() {
    let call = json!({ "id": "a", "function": { "name": "draw", "arguments": "{}" } });
    let messages = json!([
        { "role": "assistant", "tool_calls": [call] },
        { "role": "tool", "tool_call_id": "a", "content": "ok" },
        { "role": "assistant", "content": "Done" },
    ]);
    let body = json!({ "choices": [{ "messages": messages, "finish_reason": "stop" }] });
    let ran = chunkfold("turn --from openai-chat", body.to_string());
    assert_eq!(ran.report(), json!([{ "role": "assistant", "content": "Done" }]));
    assert_eq!((ran.status, &*ran.stderr), (0, "lost: opaque 1\nlost: call 1\n"));
}
