//! The choice of markup, and what reading it holds.

use std::iter::repeat;

use chunkfold::{Block, ByteStream, Format, Growing, Keep, Markup};
use serde_json::json;

use crate::laws::{body, content, fed, heap, summary, verdict};
use crate::write::{all_inline, call, remove};

#[test]
fn it_is_chosen_before_the_body_and_outlasts_a_reset() {
    let body = body("<think>a</think>b", repeat(4), "stop");
    let mut stream = fed(heap(Format::OpenAiChat, Markup::THINK), &body);
    assert!(!stream.set_markup(Markup::NONE));
    stream.reset();
    assert_eq!(summary(&fed(stream, &body)), json!(["completed", { "reasoning": "a" }, "b"]));
}

#[test]
fn only_what_may_begin_a_tag_is_held() {
    for (markup, text, shown) in [
        (all_inline(), "a <b> \n", "a <b> \n"),
        (all_inline(), "a <tool_ca", "a "),
        (all_inline(), "a <tool_cab", "a <tool_cab"),
        (all_inline(), "a <tool_call>, b", "a <tool_call>, b"),
        (all_inline(), "a `<tool_ca", "a `<tool_ca"),
        (Markup::KIMI, "a <tool_ca", "a <tool_ca"),
        (Markup::THINK, "a </thi", "a </thi"),
    ] {
        let mut stream = heap(Format::OpenAiChat, markup);
        stream.feed(content(text).as_bytes()).unwrap();
        assert_eq!(stream.reply().block(0), Some(Block::Text(shown)));
    }
}

fn verdict_within(scratch: usize, keep: Keep, text: &str) -> String {
    let mut stream =
        ByteStream::new(Format::OpenAiChat, Growing::default(), Growing::new(scratch, 0));
    stream.set_markup(all_inline() | Markup::THINK);
    stream.set_keep(keep);
    let _ = stream.feed(body(text, repeat(50), "stop").as_bytes());
    stream.end();
    verdict(&stream)
}

#[test]
fn prose_of_any_length_takes_no_room() {
    let prose = "a <tool_call>, `b` <".repeat(2000);
    assert_eq!(
        verdict_within(1024, Keep::ALL, &format!("<think>{prose}</think>{prose}")),
        "completed"
    );
}

#[test]
fn calls_take_four_times_their_bytes_at_most() {
    let long = |len| call(Markup::GLM, "f", &[("k", &"x".repeat(len))]);
    for text in [long(20_000), long(200).repeat(80), long(10) + &long(10_000) + &long(10_100)] {
        assert_eq!(verdict_within(1024 + 4 * text.len(), Keep::ALL, &text), "tool-calls");
        assert_eq!(verdict_within(4096, Keep::ALL, &text), "LIMIT_EXCEEDED");
    }
}

#[test]
fn a_meter_reads_none_and_is_never_full() {
    let text = remove(Markup::GLM).repeat(50);
    assert_eq!(verdict_within(Keep::METER_BYTES, Keep::NOTHING, &text), "completed");
}

#[test]
fn a_reset_needs_no_body_before_it() {
    let mut stream = heap(Format::OpenAiChat, Markup::THINK);
    stream.reset();
    assert_eq!(summary(&fed(stream, &body("a", [1], "stop"))), json!(["completed", "a"]));
}

#[test]
fn a_false_opener_splits_no_delta() {
    let (mut stream, text) = (heap(Format::OpenAiChat, all_inline()), "a <tool_call>, b");
    stream.feed(content(text).as_bytes()).unwrap();
    assert_eq!((stream.reply().block(0), stream.chunk_count()), (Some(Block::Text(text)), 2));
}
