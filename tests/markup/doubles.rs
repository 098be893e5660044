//! Calls that a server sends, and also leaves in the text.

use chunkfold::{ByteStream, Format, Growing, Markup, Outcome, Verdict};
use serde_json::json;

use crate::laws::{checked, content, event, fed, finish, heap, verdict};
use crate::write::*;

fn parsed(index: usize, name: &str, arguments: &str) -> String {
    let delta = |call| event(json!({ "tool_calls": [call] }));
    let start =
        json!({ "index": index, "id": format!("own_{index}"), "function": { "name": name } });
    let more = |piece: char| delta(json!({ "index": index, "function": { "arguments": piece } }));
    delta(start) + &String::from_iter(arguments.chars().map(more))
}

fn ids(markup: Markup, events: &[&str]) -> Vec<String> {
    let body = events.concat() + &finish("tool_calls");
    let mut handing_on = heap(Format::OpenAiChat, markup);
    handing_on.hand_chunks_on(true);
    assert_eq!(verdict(&fed(handing_on, &body)), "tool-calls");
    let stream = checked(Format::OpenAiChat, markup, &body);
    let Outcome::ToolCalls(verdicts) = stream.outcome() else { panic!("{body}") };
    let id = |verdict| match verdict {
        Verdict::Runnable(call) => call.id.to_string(),
        Verdict::Rejected(why) => panic!("{why:?}"),
    };
    verdicts.map(id).collect()
}

#[test]
fn the_servers_call_stands_whichever_comes_first() {
    for format in INLINE.into_iter().chain([Markup::HARMONY]) {
        let (text, own) = (content(&remove(format)), parsed(0, "rm", r#"{"dir":"logs"}"#));
        assert_eq!(ids(format, &[&text, &own]), ["own_0"]);
        assert_eq!(ids(format, &[&own, &text]), ["own_0"]);
    }
}

#[test]
fn a_parser_may_have_respelled_it() {
    let arguments = [("pin", "4"), ("on", "True"), ("note", " é\n"), ("map", r#"{"b":1,"a":2}"#)];
    let text = content(&call(Markup::QWEN_XML, "set", &arguments));
    let own = parsed(0, "set", r#"{"map":{"a":2,"b":1}, "note":"\u00e9", "on":true, "pin":"4"}"#);
    assert_eq!(ids(Markup::QWEN_XML, &[&text, &own]), ["own_0"]);
    let text = content(&call(Markup::GLM, "ls", &[]));
    assert_eq!(ids(Markup::GLM, &[&text, &parsed(0, "ls", "")]), ["own_0"]);
}

#[test]
fn other_calls_run_too() {
    let text = content(&call(Markup::GLM, "mv", &[("from", "a"), ("to", "b")]));
    for (name, arguments) in [
        ("cp", r#"{"from":"a","to":"b"}"#),
        ("mv", r#"{"from":"b","to":"a"}"#),
        ("mv", r#"{"from":"a"}"#),
        ("mv", r#"{"from":"a","to":"b","suffix":""}"#),
    ] {
        assert_eq!(ids(Markup::GLM, &[&text, &parsed(0, name, arguments)]), ["own_0", "call-1"]);
    }
    let own = parsed(0, "mv", r#"{"from":"a","to":"b"}"#);
    assert_eq!(ids(Markup::GLM, &[&text, &text, &own]), ["own_0", "call-1"]);
}

#[test]
fn what_follows_the_arguments_is_no_part_of_them() {
    let (text, own) = (content(&remove(Markup::GLM)), parsed(0, "rm", r#"{"dir":"logs"}"#));
    let extra = event(json!({ "tool_calls": [{ "index": 0, "extra_content": "x" }] }));
    assert_eq!(ids(Markup::GLM, &[&text, &own, &extra.repeat(4)]), ["own_0"]);
}

#[test]
fn calls_that_are_sent_both_ways_have_a_limit() {
    // Gemini sends each call whole, so the limit on open calls is not met first.
    let reply = |parts, reason| {
        let candidate = json!({ "content": { "parts": parts }, "finishReason": reason });
        format!("data: {}\n\n", json!({ "candidates": [candidate] }))
    };
    let (text, own) = (call(Markup::GLM, "ls", &[]), json!({ "name": "ls", "args": {} }));
    let both_ways = reply(json!([{ "text": text }, { "functionCall": own }]), None);
    for (count, want) in [(4096, "tool-calls"), (4097, "MALFORMED_RESPONSE")] {
        let storage = Growing::new(Growing::DEFAULT_MAX_BYTES, 10_000);
        let mut stream = ByteStream::new(Format::Gemini, storage, Growing::default());
        assert!(stream.set_markup(Markup::GLM));
        let body = both_ways.repeat(count) + &reply(json!([]), Some("STOP"));
        assert_eq!(verdict(&fed(stream, &body)), want);
    }
}
