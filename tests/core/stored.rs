//! What users have stored must open whole in every later release. Never edit these samples.
#![cfg(feature = "store")]

use chunkfold::*;

const CHUNKS: &str = include_str!("../data/stored/chunks-1.jsonl");
const MESSAGE: &str = include_str!("../data/stored/message-1.json");

fn read(stored: &str) -> ByteStream<Growing, Growing> {
    let mut stream = ByteStream::new(Format::Chunks, Growing::default(), Growing::default());
    stream.load(stored.as_bytes()).unwrap();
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
fn a_message_of_version_1_is_read_whole_and_hands_out_no_call() {
    let stream = read(MESSAGE);
    assert_eq!(message(&stream), MESSAGE.trim_end());
    assert!(matches!(stream.outcome(), Outcome::Other(FinishKind::STORED)));
    assert_eq!(stream.violation_count(), 0);
}

#[test]
fn the_manual_s_sample_breaks_no_rule() {
    let page = include_str!("../../docs/protocol.md");
    let stream = read(page.split("```").nth(1).unwrap().strip_prefix("json").unwrap());
    assert_eq!((stream.outcome().name(), stream.violation_count()), ("tool-calls", 0));
}
