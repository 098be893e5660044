//! A call that the reply took back is in no turn, and in no saved reply.

use chunkfold::{Format, Growing, Saver, Turn, TurnError};
use serde_json::{Value, json};

use crate::support::*;

fn tool_use(id: &str) -> Value {
    json!({ "type": "tool_use", "id": id, "name": "f", "input": { "id": id } })
}

fn function_call(id: &str) -> Value {
    json!({ "type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": "f", "arguments": "{}" })
}

fn gemini_call(id: &str) -> Value {
    json!({ "functionCall": { "id": id, "name": "f", "args": {} }, "thoughtSignature": id })
}

/// Replies whose call `gone` is withdrawn, each with its turn.
fn replies() -> [(Heap, Format, (Value, String)); 5] {
    let fallback = json!({ "type": "fallback", "to": { "model": "b" } });
    let thinking = json!({ "type": "thinking", "thinking": "Hm", "signature": "s" });
    let result = json!({ "type": "tool_result", "tool_use_id": "gone", "content": "ok" });
    let output = json!({ "type": "function_call_output", "call_id": "gone", "output": "ok" });
    let response = json!({ "functionResponse": { "id": "gone", "name": "f", "response": {} } });
    let messages = json!([
        { "role": "assistant", "tool_calls": [chat_call("gone", "{}")] },
        { "role": "tool", "tool_call_id": "gone", "content": "ok" },
        { "role": "assistant", "tool_calls": [chat_call("kept", "{}")] },
    ]);
    let chat = json!({ "choices": [{ "messages": messages, "finish_reason": "tool_calls" }] });
    let both = "opaque 1, call 1";
    [
        (
            anthropic(&json!([tool_use("gone"), fallback, thinking, tool_use("kept")]), "tool_use"),
            ANTHROPIC,
            json!([fallback, thinking, tool_use("kept")]),
            "call 1",
        ),
        (
            anthropic(&json!([tool_use("kept"), tool_use("gone"), result]), "tool_use"),
            ANTHROPIC,
            json!([tool_use("kept")]),
            both,
        ),
        (
            responses(&json!([function_call("gone"), output, function_call("kept")])),
            RESPONSES,
            json!([function_call("kept")]),
            both,
        ),
        (
            gemini(&json!([gemini_call("gone"), response, gemini_call("kept")])),
            GEMINI,
            json!([gemini_call("kept")]),
            both,
        ),
        (decode(CHAT, chat), CHAT, json!({ "tool_calls": [chat_call("kept", "{}")] }), both),
    ]
    .map(|(reply, to, content, losses)| (reply, to, wanted(to, content, losses)))
}

#[test]
fn it_is_dropped_with_the_servers_answer_and_takes_no_result() {
    for (reply, own, wanted) in replies() {
        assert_eq!(turn(&reply, own), wanted);
        for to in DIALECTS {
            let mut turn = Turn::new(to, Growing::default());
            assert_eq!(turn.add_result(&reply, "gone", "ok"), Err(TurnError::UnknownCall));
            turn.add_result(&reply, "kept", "ok").unwrap();
            assert!(!turn.to_json(&reply).unwrap().contains("gone"), "{own} to {to}");
        }
    }
}

#[test]
fn the_loaded_reply_is_the_same_without_it() {
    let facts = |it: &Heap| {
        let (reply, turns) = (it.reply(), DIALECTS.map(|to| it.turn(to).unwrap()));
        let state = reply.replay_state().unwrap().to_string();
        format!("{:?} {:?} {state} {turns:?}", it.outcome(), reply.blocks())
    };
    for (reply, ..) in replies() {
        let (mut saver, mut saved, mut byte) = (Saver::new(), Vec::new(), [0]);
        while !saver.write(&reply, &mut byte).unwrap().is_done {
            saved.extend(byte);
        }
        saved.extend(byte);
        assert_eq!(saved, reply.save().as_bytes());

        let loaded = decode(Format::Chunks, reply.save());
        assert_eq!(loaded.outcome().name(), "tool-calls");
        assert_eq!(facts(&loaded), facts(&reply));
        assert_eq!(loaded.save(), reply.save());
    }
}

#[test]
fn a_paused_reply_of_nothing_else_loads_as_paused() {
    let events = [
        json!({ "type": "content_block_start", "index": 0, "content_block": tool_use("gone") }),
        json!({ "type": "content_block_stop", "index": 0, "incomplete": true }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "pause_turn" } }),
    ];
    let reply = decode(ANTHROPIC, events.map(|event| format!("data: {event}\n\n")).concat());
    let loaded = decode(Format::Chunks, reply.save());
    assert_eq!(format!("{:?}", loaded.outcome()), format!("{:?}", reply.outcome()));
    assert_eq!((loaded.outcome().name(), loaded.dialect()), ("other", Some(ANTHROPIC)));
    assert_eq!(loaded.turn(ANTHROPIC).unwrap(), "[]");
}
