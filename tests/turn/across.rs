//! A reply goes to another provider, or back to the one that a gateway translated it from.

use base64::prelude::*;
use chunkfold::{Format, Turn, TurnError};
use serde_json::{Value, json};

use crate::support::*;

const PLACEHOLDER: &str = "skip_thought_signature_validator";

#[test]
fn text_and_calls_cross_and_the_rest_is_counted() {
    let reply = anthropic(
        &json!([
            { "type": "thinking", "thinking": "Hm", "signature": "s" },
            { "type": "redacted_thinking", "data": "d" },
            { "type": "text", "text": "Hi", "citations": [{}] },
            { "type": "tool_use", "id": "a", "name": "f", "input": {} },
            { "type": "text", "text": "!" },
            { "type": "tool_use", "id": "b", "name": "f", "input": {} },
        ]),
        "pause_turn",
    );
    let lost = "opaque 1, metadata 1, signature 2, finish 1, reasoning 1";
    let message =
        json!({ "content": "Hi!", "tool_calls": [chat_call("a", "{}"), chat_call("b", "{}")] });
    let lost_to_chat = lost.replace("reasoning", "order 1, reasoning");
    assert_eq!(turn(&reply, CHAT), wanted(CHAT, message, &lost_to_chat));

    let said = |text| json!({ "type": "message", "role": "assistant", "content": text });
    let called =
        |id| json!({ "type": "function_call", "call_id": id, "name": "f", "arguments": "{}" });
    let items = json!([said("Hi"), called("a"), said("!"), called("b")]);
    assert_eq!(turn(&reply, RESPONSES), wanted(RESPONSES, items, lost));

    let called = |id| json!({ "functionCall": { "name": "f", "id": id, "args": {} } });
    let first = with(called("a"), json!({ "thoughtSignature": PLACEHOLDER }));
    let parts = json!([{ "text": "Hi" }, first, { "text": "!" }, called("b")]);
    assert_eq!(turn(&reply, GEMINI), wanted(GEMINI, parts, lost));
}

#[test]
fn anthropic_gets_no_blank_text_and_no_foreign_signature() {
    let reply = gemini(&json!([
        { "text": "\n", "thoughtSignature": "a" },
        { "text": "", "thoughtSignature": "b" },
        { "text": "Hi" },
    ]));
    let lost = "signature 2, blank-text 1";
    assert_eq!(turn(&reply, ANTHROPIC), wanted(ANTHROPIC, json!([text("Hi")]), lost));
}

#[test]
fn another_adapters_replay_state_is_not_taken_for_ours() {
    let pairs = [(reasoning("Hm"), json!({ "signature": "s" })), (text("Hi"), Value::Null)];
    let reply = stored(json!({ "kind": "other", "dialect": "anthropic" }), &pairs, "stop");
    assert_eq!(reply.dialect(), None);
    assert_eq!(turn(&reply, ANTHROPIC), wanted(ANTHROPIC, json!([text("Hi")]), "reasoning 1"));
    assert_eq!(reply.turn(Format::Chunks), Err(TurnError::NoDialect));
}

fn id_in(to: Format, from: Format, id: &str) -> (String, String) {
    let reply = stored(response(from), &[(call(id, "f", ""), Value::Null)], "stop");
    let (turn, losses) = turn(&reply, to);
    let path = if to == CHAT { "/0/tool_calls/0/id" } else { "/0/content/0/id" };
    (turn.pointer(path).unwrap().as_str().unwrap().into(), losses)
}

#[test]
fn an_id_is_escaped_for_a_dialect_that_refuses_it_and_restored_on_its_way_back() {
    let (escaped, losses) = id_in(ANTHROPIC, CHAT, "functions.ls:0");
    assert_eq!((&*escaped, &*losses), ("cfx_functions-2Els-3A0", "id 1"));
    assert_eq!(id_in(CHAT, ANTHROPIC, &escaped).0, "functions.ls:0");
    assert_eq!(id_in(ANTHROPIC, ANTHROPIC, &escaped), (escaped, String::new()));

    let long = "a".repeat(41);
    assert!(id_in(CHAT, ANTHROPIC, &long).0.len() <= 40);
    assert_eq!(id_in(CHAT, CHAT, &long).0, long);
}

fn envelope(dialect: Format, entry: Value) -> String {
    BASE64_STANDARD
        .encode(json!({ "chunkfold": 1, "dialect": dialect.as_str(), "entry": entry }).to_string())
}

/// Reasoning in an envelope and then a call, as each dialect carries them.
fn carried(by: Format, thought: &str, envelope: &str) -> Heap {
    let arguments = json!({});
    match by {
        CHAT => chat(json!({
            "reasoning_content": thought,
            "reasoning_details": [{ "type": "reasoning.encrypted", "data": envelope, "index": 0 }],
            "tool_calls": [chat_call("a", "{}")],
        })),
        ANTHROPIC => anthropic(
            &json!([
                { "type": "thinking", "thinking": thought, "signature": envelope },
                { "type": "tool_use", "id": "a", "name": "f", "input": arguments },
            ]),
            "tool_use",
        ),
        RESPONSES => responses(&json!([
            { "type": "reasoning", "id": "x", "summary": [{ "text": thought }], "encrypted_content": envelope },
            { "type": "function_call", "call_id": "a", "name": "f", "arguments": "{}" },
        ])),
        _ => gemini(&json!([
            { "text": thought, "thought": true, "thoughtSignature": envelope.replace('/', "_").replace('+', "-") },
            { "functionCall": { "name": "f", "id": "a", "args": arguments } },
        ])),
    }
}

#[test]
fn reasoning_comes_out_of_its_envelope() {
    let secret = "???>>>~~~";
    let cases = [
        (
            CHAT,
            json!({ "type": "reasoning.text", "signature": secret }),
            "/0/reasoning_details/0",
            "/text",
        ),
        (
            ANTHROPIC,
            json!({ "type": "thinking", "signature": secret }),
            "/0/content/0",
            "/thinking",
        ),
        (GEMINI, json!({ "thought": true, "thoughtSignature": secret }), "/0/parts/0", "/text"),
        (
            RESPONSES,
            json!({ "id": "rs", "encrypted_content": secret, "summary": [{}] }),
            "/0",
            "/summary/0/text",
        ),
    ];
    for (home, entry, place, text) in cases {
        for by in DIALECTS.into_iter().filter(|&by| by != home) {
            let sealed = envelope(home, entry.clone());
            let reply = carried(by, "Hm", &sealed);
            let (got, losses) = turn(&reply, home);
            let item = got.pointer(place).unwrap();
            assert_eq!((item.pointer(text), &*losses), (Some(&json!("Hm")), ""), "{home} by {by}");
            assert!(item.as_object().unwrap().values().any(|value| value == secret));

            // The gateway itself needs it back sealed, and a third provider not at all.
            assert!(reply.turn(by).unwrap().contains(&sealed[..16]));
            let third = DIALECTS.into_iter().find(|to| ![home, by].contains(to)).unwrap();
            assert_eq!(turn(&reply, third).1, "signature 1, reasoning 1", "{home} by {by}");
        }
    }
}

#[test]
fn a_calls_signature_comes_back_to_gemini() {
    let called = json!({ "functionCall": { "name": "f", "id": "a", "args": {} } });
    let signed = json!([with(called, json!({ "thoughtSignature": "s" }))]);
    let sealed = envelope(GEMINI, json!({ "functionCall": {}, "thoughtSignature": "s" }));
    for by in [CHAT, ANTHROPIC, RESPONSES] {
        assert_eq!(turn(&carried(by, "", &sealed), GEMINI), wanted(GEMINI, signed.clone(), ""));
    }
    let extra = json!({ "extra_content": { "google": { "thought_signature": "s" } } });
    let bare = chat(json!({ "tool_calls": [with(chat_call("a", "{}"), extra)] }));
    assert_eq!(turn(&bare, GEMINI), wanted(GEMINI, signed, ""));
    assert_eq!(turn(&bare, ANTHROPIC).1, "signature 1");
}

#[test]
fn a_damaged_envelope_is_only_a_foreign_signature() {
    let whole = r#"{"chunkfold":1,"dialect":"anthropic","entry":{"signature":"s"}}"#;
    assert_eq!(turn(&carried(GEMINI, "Hm", &BASE64_STANDARD.encode(whole)), ANTHROPIC).1, "");
    let damaged = [
        BASE64_STANDARD.encode(&whole[..whole.len() - 1]),
        BASE64_STANDARD.encode(whole.replace('1', "2")),
        BASE64_STANDARD.encode(whole.replace(r#"{"signature":"s"}"#, "7")),
        BASE64_STANDARD.encode(whole) + "!",
    ];
    for envelope in damaged {
        assert_eq!(
            turn(&carried(GEMINI, "Hm", &envelope), ANTHROPIC).1,
            "signature 1, reasoning 1"
        );
    }
}

#[test]
fn an_envelope_that_has_no_room_is_an_error_and_not_a_loss() {
    let reply = carried(GEMINI, "Hm", &envelope(ANTHROPIC, json!({ "signature": "s" })));
    let write = |to| Turn::new(to, [0; 16]).write(&reply, &mut [0; 1024]).map(|it| it.is_done);
    assert_eq!((write(ANTHROPIC), write(GEMINI)), (Err(TurnError::Full), Ok(true)));
}
