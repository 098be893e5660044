//! What each outcome leaves for the next request.

use chunkfold::{ByteStream, Chunk, Growing, Stream, Turn, TurnError};
use serde_json::{Value, json};

use crate::support::*;

fn thinking_text_and_call(finish: &str) -> Heap {
    let pairs = [
        (reasoning("Hm"), json!({ "type": "thinking", "signature": "s" })),
        (text(" "), Value::Null),
        (text("Hi"), Value::Null),
        (call("a", "f", "{}"), Value::Null),
    ];
    stored(response(ANTHROPIC), &pairs, finish)
}

#[test]
fn a_failed_reply_gives_nothing() {
    let mut cut = Stream::new(Growing::default());
    cut.push(&Chunk::tool_call_delta(0, "a", Some("f"), "{}")).unwrap();
    cut.end();
    for reply in [&cut, &thinking_text_and_call("error")] {
        for to in DIALECTS {
            assert_eq!(turn(reply, to), (json!([]), String::new()));
            let mut answered = Turn::new(to, Growing::default());
            answered.add_result(reply, "a", "ran").unwrap();
            assert_eq!(answered.to_json(reply).unwrap(), "[]");
        }
    }
}

#[test]
fn an_interrupted_reply_gives_its_text_alone() {
    let reply = thinking_text_and_call("aborted");
    let said = json!([{ "type": "message", "role": "assistant", "content": "Hi" }]);
    let contents =
        [json!({ "content": "Hi" }), json!([text("Hi")]), said, json!([{ "text": "Hi" }])];
    for (to, content) in DIALECTS.into_iter().zip(contents) {
        assert_eq!(turn(&reply, to), wanted(to, content, "reasoning 1, call 1"));
    }
}

#[test]
fn a_reply_that_is_cancelled_while_it_thinks_gives_nothing() {
    let mut reply = ByteStream::growing(CHAT);
    reply.feed(b"data: {\"choices\":[{\"delta\":{\"reasoning_content\":\"Hm\"}}]}\n\n").unwrap();
    reply.cancel();
    assert_eq!(turn(&reply, CHAT), (json!([]), "reasoning 1".into()));
}

#[test]
fn a_truncated_reply_loses_its_calls() {
    let reply = thinking_text_and_call("max-tokens");
    let thinking = json!({ "type": "thinking", "thinking": "Hm", "signature": "s" });
    let content = json!([thinking, text(" "), text("Hi")]);
    assert_eq!(turn(&reply, ANTHROPIC), wanted(ANTHROPIC, content, "call 1"));
    let refused = Turn::new(ANTHROPIC, Growing::default()).add_result(&reply, "a", "ran");
    assert_eq!(refused, Err(TurnError::UnknownCall));
}

#[test]
fn reasoning_ends_a_turn_only_where_the_provider_takes_that() {
    let thinking = json!({ "type": "thinking", "thinking": "Hm", "signature": "s" });
    let redacted = json!({ "type": "redacted_thinking", "data": "d" });
    let ended = |content| turn(&anthropic(&content, "max_tokens"), ANTHROPIC);
    assert_eq!(ended(json!([thinking])), (json!([]), "reasoning 1".into()));
    let kept = wanted(ANTHROPIC, json!([redacted, text("Hi")]), "reasoning 2");
    assert_eq!(ended(json!([redacted, text("Hi"), thinking, redacted])), kept);

    let alone =
        |to| turn(&stored(response(to), &[(reasoning("Hm"), Value::Null)], "max-tokens"), to);
    assert_eq!(alone(CHAT), wanted(CHAT, json!({ "content": "", "reasoning_content": "Hm" }), ""));
    assert_eq!(alone(GEMINI), wanted(GEMINI, json!([{ "text": "Hm", "thought": true }]), ""));
}

#[test]
fn a_server_tool_stays_in_a_paused_reply_and_not_in_a_truncated_one() {
    let content = json!([text("Hi"), { "type": "server_tool_use", "id": "s", "input": {} }]);
    let ended = |reason| turn(&anthropic(&content, reason), ANTHROPIC);
    assert_eq!(ended("pause_turn"), wanted(ANTHROPIC, content.clone(), ""));
    assert_eq!(ended("max_tokens"), wanted(ANTHROPIC, json!([text("Hi")]), "opaque 1"));
}

#[test]
fn a_stream_that_changes_midway_is_refused() {
    let (mut reply, mut turn) = (thinking_text_and_call("stop"), Turn::new(CHAT, [0; 64]));
    assert!(!turn.write(&reply, &mut [0; 8]).unwrap().is_done);
    assert_eq!(turn.add_result(&reply, "a", "late"), Err(TurnError::Changed));
    reply.cancel();
    assert_eq!(turn.write(&reply, &mut [0; 8]), Err(TurnError::Changed));
}
