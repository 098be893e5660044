//! The JSON that the library writes.

use chunkfold::*;

use crate::shorthand::*;

/// Also shows that a buffer of exactly the right size is enough, and that no shorter one is.
fn json(value: &impl WriteJson) -> String {
    let json = value.to_json().unwrap();
    assert_eq!(value.write_json(&mut vec![0; json.len()]), Ok(json.as_str()));
    for short in 0..json.len() {
        assert_eq!(value.write_json(&mut vec![0; short]), Err(WriteError::BufferTooSmall));
    }
    json
}

#[test]
fn every_chunk_has_its_documented_form() {
    let mut usage = Usage::new(9, u64::MAX);
    (usage.cache_read_tokens, usage.cache_write_tokens, usage.reasoning_tokens) =
        (Some(0), Some(1), Some(2));
    let failure = Failure::new(Code::SERVER, "boom").unwrap().with_status(503).unwrap();
    let failure = failure.with_provider_retry_after_ms(5).unwrap().with_request_id("r").unwrap();
    let cases = [
        (start(0, "text"), r#"{"type":"block-start","index":0,"blockType":"text"}"#),
        (text(0, "\"é\n\0"), r#"{"type":"text-delta","index":0,"text":"\"é\n\u0000"}"#),
        (Chunk::reasoning_delta(1, "Hm"), r#"{"type":"reasoning-delta","index":1,"text":"Hm"}"#),
        (
            call(2, "a", "ls", "{"),
            r#"{"type":"tool-call-delta","index":2,"id":"a","name":"ls","argumentsDelta":"{"}"#,
        ),
        (
            Chunk::tool_call_delta(2, "a", None, ""),
            r#"{"type":"tool-call-delta","index":2,"id":"a","argumentsDelta":""}"#,
        ),
        (
            end_call(2, "a", "ls", "{}"),
            r#"{"type":"block-end","index":2,"block":{"type":"tool-call","id":"a","name":"ls","arguments":"{}"}}"#,
        ),
        (USAGE, r#"{"type":"usage","usage":{"inputTokens":9,"outputTokens":4}}"#),
        (
            Chunk::Usage(usage),
            r#"{"type":"usage","usage":{"inputTokens":9,"outputTokens":18446744073709551615,"cacheReadTokens":0,"cacheWriteTokens":1,"reasoningTokens":2}}"#,
        ),
        (
            finish_with("stop", "{}"),
            r#"{"type":"finish","reason":{"kind":"stop"},"replayState":{}}"#,
        ),
        (
            Chunk::finish(Finish::error(failure)),
            r#"{"type":"finish","reason":{"kind":"error","failure":{"message":"boom","code":"SERVER","status":503,"providerRetryAfterMs":5,"requestId":"r"}}}"#,
        ),
    ];
    for (chunk, wanted) in cases {
        assert_eq!(json(&chunk), wanted);
    }
}

/// Pins what we rely on in serde-json-core: `serialize_bytes` writes its bytes as they are.
#[test]
fn raw_json_passes_verbatim_except_that_line_breaks_become_spaces() {
    let opaque =
        Opaque::new(BlockType::new("x"), "{\"type\":\"x\",\r\n\"n\":1.50,\"s\":\"\\u00e9\\n\"}")
            .unwrap();
    assert_eq!(json(&Block::Opaque(opaque)), r#"{"type":"x",  "n":1.50,"s":"\u00e9\n"}"#);
}

#[test]
fn halves_of_a_surrogate_pair_are_written_as_escapes() {
    let cases = [
        (Some(0xde00), "\"a", Some(0xd83d), r#"\ude00\"a\ud83d"#),
        (None, "", Some(0xd83d), r"\ud83d"),
        (Some(0xde00), "", None, r"\ude00"),
    ];
    for (low, text, high, wanted) in cases {
        let chunk = Chunk::text_delta(0, Delta::with_surrogates(low, text, high));
        assert_eq!(json(&chunk), format!(r#"{{"type":"text-delta","index":0,"text":"{wanted}"}}"#));
    }
}

#[test]
fn an_as_streamed_end_is_written_from_the_assembled_block() {
    let stream = run(&[text(0, "Hi"), end(0, "text")]);
    assert_eq!(end(0, "text").to_json(), Err(WriteError::AsStreamed));
    assert_eq!(stream.reply().complete(end(0, "text")), end_text(0, "Hi"));
    assert_eq!(stream.reply().complete(end_text(0, "other")), end_text(0, "other"));
}

#[test]
fn a_message_holds_the_kept_blocks_and_their_replay_entries() {
    let state = r#"{"response":{},"blocks":[1,2,3]}"#;
    let stream = run(&[
        text(0, "Hi"),
        call(1, "a", "ls", "{"),
        text(2, " "),
        finish_with("max-tokens", state),
    ]);
    let (reply, model) = (stream.reply(), Source::model("acme", "m1"));
    let start = r#"{"id":"m","role":"assistant","content":[{"type":"text","text":"Hi"}"#;
    let blank = r#",{"type":"text","text":" "}"#;
    assert_eq!(
        json(&reply.message("m", model)),
        [start, blank, r#"],"source":{"kind":"model","provider":"acme","model":"m1","replayState":{"response":{},"blocks":[1,3]}}}"#].concat()
    );
    assert_eq!(
        json(&reply.interrupted_message("m", model)),
        [start, r#"],"source":{"kind":"model","provider":"acme","model":"m1"}}"#].concat()
    );
    let other = reply.message("m", Source::other(r#"{"kind":"plugin"}"#).unwrap());
    assert!(other.replay_state.is_none());
    assert_eq!(json(&other), [start, blank, r#"],"source":{"kind":"plugin"}}"#].concat());
    assert_eq!(Source::other("{").unwrap_err().field(), "source");
}

#[test]
fn json_on_the_heap_is_written_once_in_room_that_was_measured() {
    let text: String = ('\0'..'\u{300}').cycle().take(100_000).collect();
    let chunk = Chunk::text_delta(0, text.as_str());
    let mut written = String::new();
    assert_eq!(crate::counting::allocations(|| written = chunk.to_json().unwrap()), 1);
    assert!(written.capacity() < written.len() + written.len() / 50);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&written).unwrap()["text"], text);
}
