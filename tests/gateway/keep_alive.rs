//! Keep-alives stand between events, whenever the host asks for them.

use chunkfold::Format;

use crate::bodies::*;
use crate::drive::*;

pub const KEEP_ALIVES: [&str; 4] =
    [": keep-alive\n\n", "event: ping\ndata: {\"type\":\"ping\"}\n\n", ": keep-alive\n\n", "\n"];

/// The body less its keep-alives, and their number. It fails on one inside an event.
pub fn without(keep_alive: &str, mut body: &str) -> (String, usize) {
    let (mut events, mut count) = (String::new(), 0);
    while !body.is_empty() {
        if let Some(rest) = body.strip_prefix(keep_alive) {
            (body, count) = (rest, count + 1);
        } else {
            let (event, rest) = body.split_at(body.find("\n\n").unwrap() + 2);
            events += event;
            body = rest;
        }
    }
    (events, count)
}

#[test]
fn each_dialect_has_its_own_before_the_reply_and_while_calls_wait() {
    for (to, keep_alive) in DIALECTS.into_iter().zip(KEEP_ALIVES) {
        let mut translator = translator(Format::OpenAiChat, to);
        for piece in
            [String::new(), chat_text("Hi") + &chat_call(0, "a", "ls", "{") + "data: {\"cho"]
        {
            translator.pour(None, piece.as_bytes(), 99);
            translator.keep_alive();
            translator.keep_alive();
            assert_eq!(text(translator.pour(None, &[], 1)), keep_alive);
        }
    }
}

#[test]
fn one_that_is_asked_for_inside_an_event_waits_for_its_end() {
    let body = with_call(Format::Anthropic);
    for (to, keep_alive) in DIALECTS.into_iter().zip(KEEP_ALIVES) {
        let plain = text(translator(Format::Anthropic, to).run(&body));
        let mut translator = translator(Format::Anthropic, to);
        let (mut rest, mut written, mut buffer) = (&body[..], Vec::new(), [0; 50]);
        loop {
            translator.keep_alive();
            let (taken, wrote) = translator.feed(rest, &mut buffer);
            written.extend(&buffer[..wrote.len]);
            rest = &rest[taken..];
            if wrote.is_done {
                break;
            }
        }
        let (events, count) = without(keep_alive, &text(written.clone()));
        assert!(events == plain && count > 2, "{to}: {}", text(written));
        assert_eq!(runnable(&read(to, &written)).len(), 1);
    }
}

#[test]
fn a_whole_reply_and_an_ended_stream_get_none() {
    let mut whole = translator(Format::OpenAiChat, Format::Anthropic);
    whole.set_whole(true);
    let mut ended = translator(Format::OpenAiChat, Format::Anthropic);
    ended.run(with_call(Format::OpenAiChat));
    for mut translator in [whole, ended] {
        translator.keep_alive();
        assert_eq!(translator.pour(None, &[], 99), b"");
    }
}
