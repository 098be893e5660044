//! An event that repeats an earlier one is read by comparing the two, which must change nothing.

use chunkfold::{Decoder, Format};
use serde_json::{Value, json};

use crate::corpus::Case;
use crate::drive::{blocks, checked, heap, replay, visit};
use crate::promises::feeding_shows_and_assembles_what_stepping_does;
use crate::write::{block_delta, message, sse};

#[test]
fn a_value_that_was_empty_in_earlier_events_is_read() {
    let event = |content: &str, reason: &str| {
        let delta = json!({ "content": content, "reasoning": "a" });
        json!({ "choices": [{ "delta": delta, "finish_reason": reason }] })
    };
    let idle = || event("", "");
    let body = sse([idle(), idle(), idle(), event("", "length"), idle(), idle(), event("b", "")]);
    let stream = checked(Format::OpenAiChat, body + "data: [DONE]\n\n");
    assert_eq!(stream.outcome().name(), "truncated");
    assert!(stream.reply().blocks().any(|it| it == chunkfold::Block::Text("b")));
}

/// Each `@` is the event's number, so that the decoder learns where events differ.
const EVENTS: [(Format, &str); 8] = [
    (
        Format::OpenAiChat,
        r#"{"choices":[{"delta":{"reasoning":"@","reasoning_details":[{"text":"@"}]}}]}"#,
    ),
    (
        Format::Anthropic,
        r#"{"type":"content_block_delta","index":7,"delta":{"partial_json":"é@"}  }"#,
    ),
    (
        Format::OpenAiResponses,
        r#"{"type":"response.output_text.delta","sequence_number":@,"delta":"@","pad":"@"}"#,
    ),
    (
        Format::OpenAiChat,
        r#"{"n":@,"choices":[{"index":0,"delta":{"content":"a\"@"}}],"pad":"x@"}"#,
    ),
    (
        Format::OpenAiChat,
        r#"{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"@"}}]}}]}"#,
    ),
    (Format::Anthropic, r#"{"type":"content_block_delta","index":0,"delta":{"text":"@"} }"#),
    (
        Format::OpenAiResponses,
        r#"{"n":@,"type":"response.output_text.delta","output_index":0,"delta":"@"}"#,
    ),
    (
        Format::Gemini,
        r#"{"candidates":[{"content":{"parts":[{"text":"@"}]}}],"usageMetadata":{"promptTokenCount":@}}"#,
    ),
];

const OPAQUE_START: &str =
    r#"{"type":"content_block_start","index":7,"content_block":{"type":"x"}}"#;

fn chunks(format: Format, body: &str, piece_len: usize, room: usize) -> Vec<String> {
    let mut buffer = vec![0; room];
    let (mut decoder, mut all) = (Decoder::new(format, &mut buffer[..]), Vec::new());
    visit(&mut decoder, body.as_bytes().chunks(piece_len), |chunk| all.push(format!("{chunk:?}")));
    all
}

#[test]
fn stray_text_before_a_repeated_event_is_no_part_of_a_later_error() {
    for (format, event) in EVENTS {
        let framed = format!("stray\n\ndata: {}\n\n", event.replace('@', "1"));
        let body = format!("data: {OPAQUE_START}\n\n{}error: overloaded\n\n", framed.repeat(5));

        let last = chunks(format, &body, body.len(), 8192).pop().unwrap();
        assert!(last.contains("overloaded") && !last.contains("stray"), "{last}");
    }
}

#[test]
fn a_brace_in_an_error_s_text_is_no_lost_event_however_it_is_split() {
    for (format, event) in EVENTS {
        let event = event.replace('@', "1");
        let error = "event: error\ndata: oops {a} overloaded\n\n";
        let body = format!("data: {OPAQUE_START}\n\ndata: {event}\n\n{error}");
        for piece_len in (1..=body.len()).step_by(3) {
            let last = chunks(format, &body, piece_len, 8192).pop().unwrap();
            assert!(last.contains("oops {a} overloaded"), "{last}");
        }
    }
}

/// In a small buffer, an event in pieces goes to the resumable reader, so that is the reference.
#[test]
fn any_change_to_a_repeated_event_is_seen() {
    for (format, event) in EVENTS {
        let framed = |number: u32| format!("data: {}\n\n", event.replace('@', &number.to_string()));
        let before = format!("data: {OPAQUE_START}\n\n") + &[7, 8, 9, 10].map(framed).concat();
        let (changed, after) = (framed(11), framed(12));
        for at in (0..changed.len()).filter(|&at| changed.get(at..=at).is_some()) {
            for (removed, put) in
                [(1, ""), (1, "0"), (0, "\""), (0, "\\"), (0, " "), (0, "\n"), (1, "é")]
            {
                let body =
                    [&before, &changed[..at], put, &changed[at + removed..], &after].concat();

                assert_eq!(
                    chunks(format, &body, body.len(), 8192),
                    chunks(format, &body, 50, 1024),
                    "{body}"
                );
                if at % 3 == 0 {
                    let case =
                        Case { name: body.clone(), format, body: body.into(), label: Value::Null };
                    feeding_shows_and_assembles_what_stepping_does(&case);
                }
            }
        }
    }
}

#[test]
fn the_latest_usage_stands_at_any_split() {
    let event = |cost| {
        let usage = json!({ "prompt_tokens": 1, "cost": cost });
        json!({ "choices": [{ "delta": { "content": "a" }, "finish_reason": "stop" }], "usage": usage })
    };
    let stream = checked(Format::OpenAiChat, sse((1..=5).map(event)));
    assert_eq!(replay(&stream)["response"]["usage"]["cost"], 5);
}

#[test]
fn half_a_surrogate_pair_is_replaced_in_its_place_however_often_it_comes() {
    let event =
        |text| format!(r#"data: {{"choices":[{{"delta":{{"content":"{text}"}}}}]}}"#) + "\n\n";
    let body = ["a", r"\ud83d", r"\ud83d", r"\ud83d", "b", "c"].map(event).concat();
    let mut stream = heap(Format::OpenAiChat);
    stream.feed(body.as_bytes()).unwrap();
    assert_eq!(blocks(&stream), json!(["a\u{fffd}\u{fffd}\u{fffd}bc"]));
}

#[test]
fn every_repeated_delta_reaches_an_opaque_block() {
    let delta = block_delta(7, json!({ "content": "a" }));
    let inner = [vec![json!(OPAQUE_START)], vec![delta; 5]].concat();
    let stream = checked(Format::Anthropic, message(inner.into(), "end_turn"));
    assert_eq!(blocks(&stream), json!([{ "type": "x", "content": "aaaaa" }]));
}
