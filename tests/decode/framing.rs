//! SSE, and the bodies that are not SSE.

use chunkfold::Format;
use serde_json::{Value, json};

use crate::corpus::DIALECTS;
use crate::drive::{checked, result, verdict};
use crate::write::{delta, sse, stop};

const HI: &str = r#"{"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}"#;

/// `@` stands for an event with text and a reason.
fn chat(body: &str) -> Value {
    result(Format::OpenAiChat, body.replace('@', HI))
}

#[test]
fn every_framing_gives_the_reply() {
    let bodies = [
        "data: @",
        "data:@\n",
        "\u{feff}data: @\r\r",
        "id: 1\nevent: chunk\nretry: 5\n: hello\ndata: @\ndata:\ndata\nunknown: field\n\n",
        "event: ping\n\ndata: \n\ndata: null\n\ndata: 1\n\ndata: []\n\ndata: {}\n\ndata: @\n\n",
        "data: @\n\n: half a comment",
        "@\n[DONE]\n",
        "\n  \n@",
        "[@]",
        "[\r\n  {},\r\n\r\n  @\r\n]\r\n",
        "data: @\n\ndata: [DONE]\n\ndata: broken",
        "data: @\n\ndata: [DO",
        "data: @\n\ndata: [",
    ];
    for body in bodies {
        assert_eq!(chat(body), json!(["completed", ["Hi"]]), "{body:?}");
    }
}

#[test]
fn a_ping_is_skipped_in_all_its_lines_and_hides_no_event() {
    for ping in ["data: ping\n\n", "data: {\"a\":1\ndata: }\n\n", "data: ping\n"] {
        let body = format!("event: ping\n{ping}data: @\n\n");
        assert_eq!(chat(&body), json!(["completed", ["Hi"]]), "{ping:?}");
    }
}

#[test]
fn an_error_in_plain_text_may_hold_a_brace() {
    let stream = checked(
        Format::OpenAiChat,
        format!("data: {HI}\n\nevent: error\ndata: busy {{7}} now\n\n"),
    );
    assert_eq!(stream.outcome().failure().unwrap().message, "busy {7} now");
}

#[test]
fn half_an_event_after_the_reason_is_a_cut() {
    for tail in ["d", "data", "data: ", "data: {", "data: {\n", "event: x\n", "err", "{\"a\":"] {
        let body = format!("data: @\n\n{tail}");
        assert_eq!(chat(&body), json!(["STREAM_CLOSED", ["Hi"]]), "{tail:?}");
    }
    assert_eq!(chat("[@,")[0], "STREAM_CLOSED");
}

#[test]
fn a_broken_event_yields_nothing_and_names_its_line() {
    for event in ["@ x", "{\"a\":1\ndata: 2}", "{\"a\":\"\ndata: \"}", "[DONT]", "{"] {
        let body = format!("data: @\r\n\r\ndata: {event}\n\n").replace('@', HI);
        assert_eq!(chat(&body), json!(["MALFORMED_RESPONSE", ["Hi"]]), "{event:?}");
    }
    let stream = checked(Format::Gemini, "data: {}\r\n\r\ndata: {]");
    assert_eq!(stream.outcome().failure().unwrap().message, "line 3: not valid JSON");
}

#[test]
fn bodies_with_no_event_fail_in_every_dialect() {
    let deep = format!("data: {{\"a\":{}", "[".repeat(200_000));
    let bodies: [(&[u8], _); 7] = [
        (b"", "STREAM_CLOSED"),
        (b": waiting\n\n", "STREAM_CLOSED"),
        (b"OK", "MALFORMED_RESPONSE"),
        (b"<html>\n<style>a\n{}\n</style>", "MALFORMED_RESPONSE"),
        (b"\xff\xfed\0a\0", "MALFORMED_RESPONSE"),
        (br#"{"detail":"Incorrect API key"}"#, "AUTH"),
        (deep.as_bytes(), "LIMIT_EXCEEDED"),
    ];
    for format in DIALECTS {
        for (body, code) in bodies {
            assert_eq!(verdict(&checked(format, body)), code, "{format}: {:?}", body.get(..9));
        }
    }
}

#[test]
fn only_chat_ends_at_done() {
    let text = json!({ "candidates": [{ "content": { "parts": [{ "text": "Hi" }] } }] });
    let body = sse([json!("[DONE]"), text, json!("[DONE]")]);
    assert_eq!(result(Format::Gemini, body), json!(["STREAM_CLOSED", ["Hi"]]));
}

#[test]
fn invalid_text_becomes_the_replacement_character() {
    let body =
        sse([delta(json!({ "content": "a#b" })), delta(json!({ "content": "%" })), stop("stop")]);
    let invalid: [(&[u8], _); 4] = [
        (b"\xff", "a\u{fffd}b\u{fffd}"),
        (b"\xe6\xb0", "a\u{fffd}b\u{fffd}"),
        (br"\udc00\ud800", "a\u{fffd}\u{fffd}b\u{fffd}"),
        (br"\ud83d\ude00", "a😀b\u{fffd}"),
    ];
    for (bytes, text) in invalid {
        let body = body.replace('%', r"\ud83d");
        let (before, after) = body.split_once('#').unwrap();
        let body = [before.as_bytes(), bytes, after.as_bytes()].concat();
        assert_eq!(result(Format::OpenAiChat, body), json!(["completed", [text]]));
    }
    let long = "é水🚰".repeat(300);
    let body = sse([delta(json!({ "content": long })), stop("stop")]);
    assert_eq!(result(Format::OpenAiChat, body), json!(["completed", [long]]));
}
