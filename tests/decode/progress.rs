//! What a decoder tells before the finish: where events end, and the reply's id and model.

use chunkfold::{Decoded, Decoder, EventEnd, Format, Growing, Keep};
use serde_json::json;

use crate::corpus::{Case, on_every_stream};
use crate::drive::{Random, heap};
use crate::write::{delta, sse, stop};

on_every_stream!(events_end_at_the_same_places_at_any_split);

fn ends<'a>(format: Format, pieces: impl IntoIterator<Item = &'a [u8]>) -> Vec<EventEnd> {
    let (mut decoder, mut ends) = (Decoder::new(format, Growing::default()), Vec::new());
    decoder.stop_at_events(true);
    for piece in pieces.into_iter().map(Some).chain([None]) {
        if piece.is_none() {
            decoder.end();
        }
        let mut rest = piece.unwrap_or_default();
        loop {
            let (taken, decoded) = decoder.decode(rest);
            rest = &rest[taken..];
            match decoded {
                Decoded::EventEnd(end) => ends.push(end),
                Decoded::Chunk(_) => {}
                _ => break,
            }
        }
    }
    ends
}

fn events_end_at_the_same_places_at_any_split(case: &Case) {
    let whole = ends(case.format, [&case.body[..]]);
    for most in [1, 40, 700] {
        assert_eq!(ends(case.format, Random(5).split(&case.body, most)), whole, "{}", case.name);
    }
}

#[test]
fn each_event_ends_after_its_blank_line_and_says_what_it_spoke_of() {
    let call = json!({ "tool_calls": [{ "index": 0, "function": { "name": "f" } }] });
    let text = delta(json!({ "content": "Hi" }));
    let events = [
        (text.clone(), [false; 3]),
        (text.clone(), [false; 3]),
        (text, [false; 3]),
        (json!({ "choices": [{ "index": 1, "delta": call }] }), [true, true, false]),
        (delta(call), [true, false, false]),
        (stop("tool_calls"), [false, false, true]),
    ];
    for line_end in ["\n", "\r\n"] {
        let (mut body, mut wanted) = (String::new(), Vec::new());
        for (event, facts) in &events {
            body += &sse([event.clone()]).replace('\n', line_end);
            wanted.push((body.len() as u64, *facts));
        }
        let got = ends(Format::OpenAiChat, [body.as_bytes()]).into_iter();
        let got = got.map(|it| (it.offset, [it.mentions_call, it.other_choice, it.ends_reply]));
        assert_eq!(got.collect::<Vec<_>>(), wanted);
    }
}

#[test]
fn the_id_and_the_model_are_known_from_their_first_event_on() {
    let firsts = [
        (Format::OpenAiChat, r#"{"id":"r\u0031","model":"m","choices":[]}"#),
        (Format::Anthropic, r#"{"type":"message_start","message":{"id":"r1","model":"m"}}"#),
        (
            Format::OpenAiResponses,
            r#"{"type":"response.created","response":{"id":"r1","model":"m"}}"#,
        ),
        (Format::Gemini, r#"{"candidates":[{}],"responseId":"r1","modelVersion":"m"}"#),
    ];
    for ((format, event), keep) in
        firsts.iter().flat_map(|it| [(it, Keep::ALL), (it, Keep::NOTHING)])
    {
        let mut stream = heap(*format);
        stream.set_keep(keep);
        assert_eq!((stream.decoder().id(), stream.decoder().model()), (None, None));
        stream.feed(format!("data: {event}\n\n").as_bytes()).unwrap();
        assert_eq!((stream.decoder().id(), stream.decoder().model()), (Some("r1"), Some("m")));
        stream.reset();
        assert_eq!(stream.decoder().id(), None);
    }
}

#[test]
fn a_choice_of_what_to_keep_that_comes_too_late_is_reported() {
    let mut stream = heap(Format::OpenAiChat);
    assert!(stream.try_set_keep(Keep::TEXT));
    stream.feed(b"data: ").unwrap();
    assert!(!stream.try_set_keep(Keep::NOTHING));
    stream.feed(delta(json!({ "content": "Hi" })).to_string().as_bytes()).unwrap();
    stream.end();
    assert_eq!(stream.reply().blocks().count(), 1);
}
