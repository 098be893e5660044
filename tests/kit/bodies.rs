//! Provider bodies, and the replies that they should give.

use std::collections::HashSet;

use chunkfold::arbitrary::Body;
use chunkfold::{Chunk, Decoded, Decoder, FinishKind, Format, Growing, Rule, Stream, Usage};

use crate::inputs;

pub fn decode<'a>(
    format: Format,
    pieces: impl Iterator<Item = &'a [u8]>,
    mut emit: impl FnMut(Chunk<'_>),
) {
    let mut decoder = Decoder::new(format, Growing::default());
    for mut piece in pieces.chain([&[][..]]) {
        if piece.is_empty() {
            decoder.end();
        }
        while let (taken, Decoded::Chunk(chunk)) = decoder.decode(piece) {
            piece = &piece[taken..];
            emit(chunk);
        }
    }
}

/// Decodes rightly, then spoils each chunk. Only the reply can give the fault away.
fn check(format: Format, body: &Body, spoil: Spoil) -> Result<(), String> {
    let mut stream = Stream::new(Growing::default());
    Rule::ALL.iter().for_each(|&rule| stream.allow(rule));
    decode(format, body.pieces(), |chunk| drop(stream.push(&spoil(chunk))));
    stream.end();
    body.check(&stream).map_err(|mismatch| mismatch.to_string())
}

type Spoil = fn(Chunk<'_>) -> Chunk<'_>;

#[test]
fn our_decoders_give_each_body_its_reply_in_every_ending() {
    for &format in Format::ALL.iter().filter(|&&format| format != Format::Chunks) {
        let mut endings = HashSet::new();
        for input in inputs(300) {
            let body = Body::new(format, &input).unwrap();
            assert_eq!(body.pieces().collect::<Vec<_>>().concat(), body.bytes());
            check(format, &body, |chunk| chunk).unwrap_or_else(|why| panic!("{format}: {why}"));
            endings.insert((body.expected().outcome, body.expected().code));
        }
        let has_filter =
            !matches!(format, Format::GeminiInteractions | Format::Ollama | Format::Cohere);
        assert_eq!(endings.len(), 8 + usize::from(has_filter), "{format}: {endings:?}");
    }
}

#[test]
fn each_fault_of_an_adapter_is_named() {
    let faults: [(&str, Spoil); 5] = [
        ("the outcome is", |chunk| match chunk {
            Chunk::Finish { .. } => Chunk::finish(FinishKind::STOP),
            _ => chunk,
        }),
        ("the text is", |chunk| match chunk {
            Chunk::TextDelta { index, .. } => Chunk::text_delta(index, "x"),
            _ => chunk,
        }),
        ("the reasoning is", |chunk| match chunk {
            Chunk::ReasoningDelta { index, .. } => Chunk::reasoning_delta(index, "x"),
            _ => chunk,
        }),
        ("the list of runnable calls is", |chunk| match chunk {
            Chunk::ToolCallDelta { index, name, arguments, .. } => {
                Chunk::tool_call_delta(index, "", name, arguments)
            }
            _ => chunk,
        }),
        ("the usage is", |chunk| match chunk {
            Chunk::Usage(_) => Chunk::Usage(Usage::new(0, 0)),
            _ => chunk,
        }),
    ];
    for (wanted, spoil) in faults {
        let mut bodies = inputs(100).map(|input| Body::new(Format::OpenAiChat, &input).unwrap());
        let found = bodies.find_map(|body| check(Format::OpenAiChat, &body, spoil).err());
        assert!(found.as_ref().is_some_and(|why| why.starts_with(wanted)), "{wanted}: {found:?}");
    }
}

#[test]
fn a_violation_is_a_mismatch() {
    let mut stream = Stream::new(Growing::default());
    stream.end();
    let mismatch = Body::new(Format::Gemini, &[]).unwrap().check(&stream).unwrap_err();
    assert!(mismatch.to_string().starts_with("chunk 0 breaks missing-finish"), "{mismatch}");
}

#[test]
fn chunk_json_has_no_bodies() {
    assert!(Body::new(Format::Chunks, &[]).is_none());
}

#[test]
fn the_manuals_target_is_the_one_that_runs_here() {
    assert!(include_str!("../../docs/fuzzing.md").contains(include_str!("example.rs")));
    for input in inputs(20) {
        // SAFETY: the pointer and the length are those of one slice.
        assert_eq!(unsafe { libfuzzer_sys::test_input_wrap(input.as_ptr(), input.len()) }, 0);
    }
}
