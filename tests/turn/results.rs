//! Every call in a turn has exactly one result.

use chunkfold::{ByteStream, Format, Growing, Outcome, Turn, TurnError, Verdict};
use serde_json::{Value, json};

use crate::counting::allocations;
use crate::support::*;

const INVALID: &str = "Error: invalid arguments: they must be one complete JSON object";

/// One call that runs, one that fails, one that is rejected, and four that are dropped.
fn mixed() -> Heap {
    let calls = [
        call("a", "f", "{}"),
        call("b", "g", ""),
        call("c", "f", r#"{"city":"#),
        call("d", "", "{}"),
        call("a", "f", "["),
        call("e", "f\n", "{}"),
        call("\u{7}", "f", "{}"),
    ];
    bare(&calls, "tool-calls")
}

/// The items after the reply's own.
fn results(turn: &mut Turn<Growing>, reply: &Heap, to: Format) -> Value {
    let all: Vec<Value> = serde_json::from_str(&write_by(3, turn, reply)).unwrap();
    let (own, _) = crate::support::turn(reply, to);
    all.strip_prefix(&own.as_array().unwrap()[..]).unwrap().into()
}

#[test]
fn each_dialect_answers_in_the_order_of_the_calls() {
    let answers =
        [("a", "f", "1\n\"", false), ("b", "g", "Error: no", true), ("c", "f", INVALID, true)];
    for to in DIALECTS {
        let (reply, mut turn) = (mixed(), Turn::new(to, Growing::default()));
        turn.add_error(&reply, "b", "no").unwrap();
        turn.add_result(&reply, "a", "1\n\"").unwrap();
        let items = answers.map(|(id, name, text, is_error)| match to {
            CHAT => json!({ "role": "tool", "tool_call_id": id, "content": text }),
            RESPONSES => json!({ "type": "function_call_output", "call_id": id, "output": text }),
            ANTHROPIC => with(
                json!({ "type": "tool_result", "tool_use_id": id, "content": text }),
                if is_error { json!({ "is_error": true }) } else { json!({}) },
            ),
            _ => {
                let response = json!({ if is_error { "error" } else { "output" }: text });
                json!({ "functionResponse": { "id": id, "name": name, "response": response } })
            }
        });
        let wanted = match to {
            ANTHROPIC => json!([{ "role": "user", "content": items }]),
            GEMINI => json!([{ "role": "user", "parts": items }]),
            _ => json!(items),
        };
        assert_eq!(results(&mut turn, &reply, to), wanted);
    }
}

#[test]
fn a_rejected_call_stays_unless_no_result_could_answer_it() {
    let calls = ["a", "b", "c"].map(|id| chat_call(id, "{}"));
    let mut message = json!({ "tool_calls": calls });
    message["tool_calls"][1]["function"]["name"] = json!("g");
    assert_eq!(turn(&mixed(), CHAT), wanted(CHAT, message, "call 5"));
}

#[test]
fn a_host_may_answer_every_rejection_itself() {
    let (reply, mut turn) = (mixed(), Turn::new(CHAT, Growing::default()));
    let Outcome::ToolCalls(verdicts) = reply.outcome() else { panic!("no calls") };
    for verdict in verdicts {
        match verdict {
            Verdict::Runnable(call) => turn.add_result(&reply, call.id, "ran").unwrap(),
            Verdict::Rejected(why) => turn.add_error(&reply, why.call.id, "Error: own").unwrap(),
        }
    }
    let got = results(&mut turn, &reply, CHAT);
    let texts: Vec<_> = got.as_array().unwrap().iter().map(|it| &it["content"]).collect();
    assert_eq!(texts, ["ran", "ran", "Error: own"]);
}

#[test]
fn a_wrong_or_missing_result_is_named_and_can_be_mended() {
    let (reply, mut turn) = (mixed(), Turn::new(CHAT, Growing::new(100, 0)));
    turn.add_result(&reply, "a", "ran").unwrap();
    assert_eq!(turn.add_result(&reply, "a", ""), Err(TurnError::RepeatedResult));
    assert_eq!(turn.add_result(&reply, "c", ""), Err(TurnError::RejectedCall));
    assert_eq!(turn.add_result(&reply, "d", ""), Err(TurnError::UnknownCall));
    assert_eq!(turn.add_error(&reply, "z", ""), Err(TurnError::UnknownCall));
    assert_eq!(turn.add_result(&reply, "b", &"x".repeat(14)), Err(TurnError::Full));
    assert_eq!(turn.to_json(&reply), Err(TurnError::MissingResult(1)));
    turn.add_result(&reply, "b", &"x".repeat(13)).unwrap();
    assert_eq!(results(&mut turn, &reply, CHAT).as_array().unwrap().len(), 3);
}

#[test]
fn rejected_calls_alone_are_answered_too() {
    let (reply, mut turn) =
        (bare(&[call("a", "f", "1")], "stop"), Turn::new(CHAT, Growing::new(0, 0)));
    turn.answer_calls().unwrap();
    assert_eq!(results(&mut turn, &reply, CHAT)[0]["content"], INVALID);
}

#[test]
fn a_result_repeats_what_its_provider_needs_of_the_call() {
    let caller = json!({ "type": "program", "caller_id": "p" });
    let cases = [
        (ANTHROPIC, json!({ "toolset_name": "t" }), "/0/content/0/toolset_name", json!("t")),
        (RESPONSES, json!({ "caller": caller }), "/0/caller", caller),
    ];
    for (to, entry, path, value) in cases {
        let reply = stored(response(to), &[(call("a", "f", ""), entry)], "stop");
        let mut turn = Turn::new(to, Growing::default());
        turn.add_result(&reply, "a", "").unwrap();
        assert_eq!(results(&mut turn, &reply, to).pointer(path), Some(&value));
    }
}

#[test]
fn half_a_call_in_a_stored_message_is_answered_as_rejected() {
    let content = [call("a", "f", "{}"), call("b", "f", r#"{"city":"#)];
    let mut reply = ByteStream::growing(Format::Chunks);
    reply.load(json!({ "role": "assistant", "content": content }).to_string().as_bytes()).unwrap();
    let mut turn = Turn::new(CHAT, Growing::default());
    turn.answer_calls().unwrap();
    assert_eq!(turn.to_json(&reply), Err(TurnError::MissingResult(0)));
    turn.add_error(&reply, "a", "not run").unwrap();
    assert_eq!(results(&mut turn, &reply, CHAT)[1]["content"], INVALID);
}

#[test]
fn writing_needs_no_heap() {
    let reply = mixed();
    let work = || {
        let mut turn = Turn::new(ANTHROPIC, [0; 128]);
        ["a", "b"].iter().for_each(|id| turn.add_result(&reply, id, "ran").unwrap());
        assert!(turn.write(&reply, &mut [0; 1024]).unwrap().is_done);
    };
    assert_eq!(allocations(work), 0);
}
