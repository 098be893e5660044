//! A lean stream beside a full one.

use chunkfold::{ByteStream, Format, Growing, Keep, Response};
use serde_json::{Value, json};

use crate::corpus::{Case, on_every_stream};
use crate::drive::{Heap, assemble, assemble_keeping, blocks, calls, fed, heap, replay, verdict};
use crate::write::{block_start, message};

on_every_stream!(the_verdicts_are_the_same);

fn lean(format: Format) -> Heap {
    ByteStream::lean(format, Growing::default(), Growing::default())
}

fn judged(stream: &Heap) -> Value {
    let message = stream.outcome().failure().map(|failure| failure.message);
    json!([stream.outcome().name(), message, calls(stream, true), calls(stream, false)])
}

fn the_verdicts_are_the_same(case: &Case) {
    let no_replay = Keep::TEXT | Keep::REASONING | Keep::CALLS | Keep::OPAQUE;
    for len in [case.body.len(), case.body.len() * 2 / 3] {
        let (body, name) = (&case.body[..len], &case.name);
        let (lean, full) = (fed(lean(case.format), body), assemble(case.format, body));
        assert_eq!(judged(&lean), judged(&full), "{name}");
        assert_eq!(lean.reply().usage(), full.reply().usage(), "{name}");
        assert_eq!(
            blocks(&lean),
            blocks(&assemble_keeping(case.format, no_replay, body)),
            "{name}"
        );
        assert_eq!(replay(&lean), Value::Null, "{name}");
    }
}

/// The codes that a lean and a full stream give an error.
fn codes(status: u16, error: Value) -> [String; 2] {
    [lean, heap].map(|new| {
        let mut stream = new(Format::OpenAiChat);
        stream.set_response(&Response::new(status));
        verdict(&fed(stream, json!({ "error": error }).to_string().as_bytes()))
    })
}

#[test]
fn the_commonest_codes_are_known() {
    for (code, wanted) in [
        ("context_length_exceeded", "CONTEXT_WINDOW_EXCEEDED"),
        ("insufficient_quota", "QUOTA"),
        ("rate_limit_exceeded", "RATE_LIMIT"),
        ("rate_limit_error", "RATE_LIMIT"),
        ("content_filter", "CONTENT_FILTER"),
        ("invalid_api_key", "AUTH"),
        ("authentication_error", "AUTH"),
        ("overloaded_error", "SERVER"),
        ("server_error", "SERVER"),
        ("api_error", "SERVER"),
        ("503", "SERVER"),
    ] {
        assert_eq!(codes(200, json!({ "code": code })), [wanted; 2]);
        for status in [400, 401, 429, 500] {
            let [lean, full] = codes(status, json!({ "type": code }));
            assert_eq!(lean, full, "{status} {code}");
        }
    }
}

#[test]
fn wording_is_not_read() {
    let error = json!({ "message": "The prompt is too long." });
    assert_eq!(codes(400, error.clone()), ["INVALID_REQUEST", "CONTEXT_WINDOW_EXCEEDED"]);
    assert_eq!(codes(200, error), ["UNKNOWN", "CONTEXT_WINDOW_EXCEEDED"]);
}

#[test]
fn it_stays_lean_through_any_setting_a_reset_and_a_move() {
    let body = br#"{"id":"r","choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}]}"#;
    let mut stream = lean(Format::Chunks);
    stream.set_format(Format::OpenAiChat);
    let mut stream = fed(stream, body);
    assert_eq!((blocks(&stream), replay(&stream)), (json!(["Hi"]), Value::Null));

    stream.reset();
    let mut moved = heap(Format::Chunks);
    moved.resume_from(&stream).unwrap();
    moved.set_keep(Keep::ALL);
    assert!(moved.try_set_keep(Keep::ALL));
    assert_eq!(replay(&fed(moved, body)), Value::Null);

    stream.resume_from(&heap(Format::OpenAiChat)).unwrap();
    assert_eq!(replay(&fed(stream, body))["response"]["id"], "r");
}

#[test]
fn a_call_may_have_a_namespace() {
    let call = json!({ "type": "tool_use", "id": "a", "name": "f", "toolset_name": "n" });
    let body = message(json!([block_start(0, call)]), "tool_use");
    assert_eq!(verdict(&fed(lean(Format::Anthropic), body.as_bytes())), "tool-calls");
}
