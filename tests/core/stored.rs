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

#[test]
fn a_saved_reply_of_version_1_is_read_whole() {
    let saved = include_str!("../data/stored/saved-reply-1.jsonl");
    let stream = read(saved);
    assert!(matches!(stream.outcome(), Outcome::ToolCalls(calls) if calls.clone().count() == 2));
    assert_eq!(stream.save(), saved);
}

/// A client keeps what a translator wrote, and sends it back.
#[cfg(all(feature = "turn", feature = "anthropic", feature = "gemini-interactions"))]
#[test]
fn envelopes_and_escaped_ids_of_version_1_are_opened() {
    let mut stream = ByteStream::growing(Format::Anthropic);
    stream.feed(include_bytes!("../data/stored/envelopes-1.json")).unwrap();
    stream.end();
    let wanted = concat!(
        r#"[{"type":"thought","summary":[{"type":"text","text":"Hm."}],"signature":"c2lnbmVk"},"#,
        r#"{"type":"function_call","id":"functions.ls:0","name":"ls","arguments":{},"signature":"Y2FsbA=="}]"#,
    );
    assert_eq!(stream.turn(Format::GeminiInteractions).unwrap(), wanted);
}
