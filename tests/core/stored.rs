//! What users have stored must open whole in every later release. Never edit these samples.
#![cfg(feature = "chunks")]

use std::collections::HashMap;

use chunkfold::*;
use serde_json::value::RawValue;

const CHUNKS: &str = include_str!("../data/stored/chunks-1.jsonl");
const MESSAGE: &str = include_str!("../data/stored/message-1.json");

fn read(chunks: &str) -> ByteStream<Growing, Growing> {
    let mut stream = ByteStream::new(Format::Chunks, Growing::default(), Growing::default());
    stream.feed(chunks.as_bytes()).unwrap();
    stream.end();
    stream
}

fn message(stream: &Stream<Growing>) -> String {
    stream.reply().message("m1", Source::model("local", "tiny")).to_json().unwrap()
}

#[test]
fn chunk_json_version_1_is_read_whole() {
    let mut decoder = Decoder::new(Format::Chunks, Growing::default());
    for line in CHUNKS.lines() {
        let (_, Decoded::Chunk(chunk)) = decoder.decode(line.as_bytes()) else { panic!("{line}") };
        assert_eq!(chunk.to_json().unwrap(), line);
    }
    assert_eq!(message(&read(CHUNKS)), MESSAGE.trim_end());
}

#[test]
fn the_blocks_and_replay_state_of_a_message_of_version_1_are_read_whole() {
    let members = |json| serde_json::from_str::<HashMap<&str, &RawValue>>(json).unwrap();
    let stored = members(MESSAGE);
    let blocks: Vec<&RawValue> = serde_json::from_str(stored["content"].get()).unwrap();
    let end = |(index, block)| format!(r#"{{"type":"block-end","index":{index},"block":{block}}}"#);
    let ends: String = blocks.iter().enumerate().map(end).collect();
    let state = members(stored["source"].get())["replayState"];
    let finish = format!(r#"{{"type":"finish","reason":{{"kind":"stop"}},"replayState":{state}}}"#);
    assert_eq!(message(&read(&(ends + &finish))), MESSAGE.trim_end());
}

#[test]
fn the_manual_s_sample_breaks_no_rule() {
    let page = include_str!("../../docs/protocol.md");
    let stream = read(page.split("```").nth(1).unwrap().strip_prefix("json").unwrap());
    assert_eq!((stream.outcome().name(), stream.violation_count()), ("tool-calls", 0));
}
