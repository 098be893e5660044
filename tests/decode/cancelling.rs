//! A host that grows its memory can stop at any chunk.

use chunkfold::{
    ByteStream, Code, Failure, FinishKind, Format, Growing, Guard, Limit, Outcome, Step, Usage,
};
use serde_json::json;

use crate::corpus::quirks;
use crate::write::{chat, sse};

type Heap = ByteStream<Growing, Growing>;

fn with_room(format: Format, [bytes, blocks, scratch]: [usize; 3]) -> Heap {
    let mut stream = ByteStream::new(format, Growing::new(bytes, blocks), Growing::new(scratch, 0));
    stream.set_guard(Guard::Enforce);
    stream
}

/// Shows the stream after each chunk, as a host has it that doubles whatever is full.
fn after_each_chunk(format: Format, mut body: &[u8], mut show: impl FnMut(&Heap)) {
    let mut room = [1; 3];
    let mut stream = with_room(format, room);
    loop {
        let (taken, step) = stream.step(body);
        body = &body[taken..];
        match step {
            Step::Chunk { .. } => show(&stream),
            Step::Full(limit) => {
                room[[Limit::Bytes, Limit::Blocks]
                    .iter()
                    .position(|it| *it == limit)
                    .unwrap_or(2)] *= 2;
                let mut larger = with_room(format, room);
                larger.resume_from(&stream).unwrap();
                stream = larger;
            }
            Step::NeedsInput => stream.end_input(),
            _ => return,
        }
    }
}

#[test]
fn a_cancel_after_any_chunk_is_interrupted() {
    let mut count = 0;
    for case in quirks() {
        after_each_chunk(case.format, &case.body, |stream| {
            let mut stream = stream.clone();
            stream.cancel();
            count += 1;
            let outcome = stream.outcome();
            assert!(matches!(outcome, Outcome::Interrupted(_)), "{}: {outcome:?}", case.name);
            assert!(stream.reply().finish().is_some(), "{}", case.name);
            assert_eq!(stream.reply().usage(), stream.decoder().usage(), "{}", case.name);
        });
    }
    assert!(count > 100);
}

fn long_text() -> String {
    let usage = sse([json!({ "usage": { "prompt_tokens": 3, "completion_tokens": 4 } })]);
    usage + &chat(json!([{ "content": "x".repeat(2000) }]))
}

#[test]
fn a_failure_in_the_middle_of_an_event_keeps_the_usage() {
    let mut stream = with_room(Format::OpenAiChat, [16, 1, 1 << 16]);
    assert!(matches!(stream.step(long_text().as_bytes()).1, Step::Chunk { .. }));
    stream.fail(&Failure::unchecked(Code::TRANSPORT, "the connection failed"));
    assert_eq!(stream.outcome().failure().unwrap().code, Code::TRANSPORT);
    assert_eq!(stream.reply().usage(), Some(Usage::new(3, 4)));
    assert_eq!(stream.reply().finish().unwrap().kind, FinishKind::ERROR);
}

#[test]
fn a_limit_that_the_host_was_told_of_counts_until_it_moves() {
    for room in [[16, 1, 1 << 16], [1 << 16, 0, 1 << 16], [1 << 16, 1, 1024]] {
        let mut full = with_room(Format::OpenAiChat, room);
        full.feed(long_text().as_bytes()).unwrap_err();
        let mut moved = ByteStream::growing(Format::OpenAiChat);
        moved.resume_from(&full).unwrap();
        full.cancel();
        moved.cancel();
        assert_eq!(full.outcome().failure().unwrap().code, Code::LIMIT_EXCEEDED);
        assert!(matches!(moved.outcome(), Outcome::Interrupted(_)), "{room:?}");
    }
}
