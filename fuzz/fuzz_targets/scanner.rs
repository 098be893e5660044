//! The JSON scanner against serde_json, by way of tool arguments, previews and replay state.
#![no_main]

use chunkfold::*;
use chunkfold_fuzz::{drawn, is_json, is_json_object, pieces};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let whole = as_arguments([text.as_bytes()].into_iter());
    for most in drawn(data, [1, 24]) {
        assert_eq!(as_arguments(pieces(text.as_bytes(), most)), whole);
    }

    let (preview, runnable) = whole;
    assert!(is_json(&preview), "{preview}");
    match runnable {
        Some(runnable) => {
            assert_eq!(runnable, text.is_empty() || is_json_object(&text));
            assert_eq!(ReplayState::new(&text).is_ok(), is_json(&text));
        }
        None => {
            assert!(text.matches(['[', '{']).count() > 128);
            assert!(ReplayState::new(&text).is_err());
        }
    }
    if let Ok(value) = serde_json::from_str(&text) {
        assert_members_are_found(&text, &value);
    }
});

/// The preview, and whether the call may be run, unless it is nested too deeply.
fn as_arguments<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> (String, Option<bool>) {
    let mut stream = Stream::new(Growing::default());
    for piece in pieces.chain([&[][..]]) {
        stream
            .push(&Chunk::tool_call_delta(0, "id", Some("ls"), Delta::from_bytes(piece)))
            .unwrap();
    }
    stream.push(&Chunk::finish(FinishKind::TOOL_CALLS)).unwrap();
    let runnable = match stream.outcome() {
        Outcome::ToolCalls(mut calls) => Some(matches!(calls.next(), Some(Verdict::Runnable(_)))),
        Outcome::Failed(failure) if failure.code == Code::LIMIT_EXCEEDED => None,
        other => panic!("{other:?}"),
    };
    (stream.reply().preview(0).unwrap().to_string(), runnable)
}

fn assert_members_are_found(text: &str, value: &Value) {
    let parse = |raw: &str| serde_json::from_str::<Value>(raw).unwrap();
    let entries = value["blocks"].as_array();
    let mut assembler = Assembler::new(Growing::default());
    for index in 0..entries.map_or(0, Vec::len) {
        assembler.push(&Chunk::text_delta(index as Index, "a")).unwrap();
    }
    let replay_state = Some(ReplayState::new(text).unwrap());
    assembler.push(&Chunk::Finish { reason: FinishKind::STOP.into(), replay_state }).unwrap();

    let replay = assembler.reply().replay_state();
    assert_eq!(replay.is_some(), entries.is_some() || value["blocks"].is_null());
    if let Some(replay) = replay {
        assert_eq!(replay.to_string(), text);
        assert_eq!(replay.response().map(parse).as_ref(), value.get("response"));
        assert_eq!(replay.entries().map(|raw| raw.map(parse).collect()).as_ref(), entries);
    }
}
