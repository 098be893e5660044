//! Chunk JSON: any bytes read at any split, and chunks written and read back.
#![no_main]

use chunkfold::arbitrary::Wild;
use chunkfold::*;
use chunkfold_fuzz::decoding::Run;
use chunkfold_fuzz::{check_drawn, is_json_object};
use libfuzzer_sys::arbitrary::Unstructured;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let [0xff, choices @ ..] = data {
        let Wild(chunks) = Unstructured::new(choices).arbitrary().unwrap();
        return chunks.iter().for_each(|chunk| assert_read_back(&chunk));
    }
    let run = Run::new(Format::Chunks, data);
    check_drawn(
        data,
        &[
            &|| _ = run.decode(assert_read_back),
            &|| run.assert_single_bytes_give_the_same(),
            &|| run.assert_a_growing_scratch_gives_the_same(),
            &|| run.assert_limits_lose_nothing_in_silence(),
            &|| assert_serde_json_sees_the_same(run),
        ],
    );
});

fn assert_read_back(chunk: &Chunk<'_>) {
    let json = match chunk.to_json() {
        Err(WriteError::AsStreamed) => return,
        written => written.unwrap(),
    };
    assert!(is_json_object(&json) && !json.contains(['\n', '\r']), "{json}");
    let mut again = Vec::new();
    let unreadable = Run::new(Format::Chunks, json.as_bytes()).decode(|read| {
        again.push(read.to_json().unwrap());
    });
    assert_eq!((unreadable, again), (None, vec![json]));
}

/// Where serde_json can read the input as objects, they are the chunks that were read.
fn assert_serde_json_sees_the_same(run: Run<'_>) {
    let mut read = Vec::new();
    let None = run.decode(|chunk| read.push(chunk.to_json().unwrap())) else { return };
    let values = serde_json::Deserializer::from_slice(run.body).into_iter::<Value>();
    let Ok(values) = values.collect::<Result<Vec<_>, _>>() else { return };
    if !values.iter().all(Value::is_object) {
        return;
    }
    assert_eq!(values.len(), read.len());
    for (given, read) in values.iter().zip(read) {
        let read: Value = serde_json::from_str(&read).unwrap();
        for path in [
            "/type",
            "/text",
            "/id",
            "/name",
            "/argumentsDelta",
            "/blockType",
            "/block/type",
            "/block/text",
            "/block/arguments",
            "/reason/kind",
            "/reason/failure/code",
            "/replayState",
        ] {
            if let Some(value) = read.pointer(path) {
                assert_eq!(Some(value), given.pointer(path), "{path}");
            }
        }
    }
}
