//! A saved reply keeps its outcome.
#![cfg(feature = "store")]

use chunkfold::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::counting::allocations;
use crate::generate::chunks;
use crate::shorthand::*;

fn load(stored: impl AsRef<[u8]>) -> ByteStream<Growing, Growing> {
    let mut stream = ByteStream::new(Format::Chunks, Growing::default(), Growing::default());
    stream.load(stored.as_ref()).unwrap();
    stream
}

fn save_by(size: usize, stream: &Stream<Growing>) -> Vec<u8> {
    let (mut saver, mut buffer, mut all) = (Saver::new(), vec![0; size], Vec::new());
    loop {
        let written = saver.write(stream, &mut buffer).unwrap();
        all.extend(&buffer[..written.len]);
        if written.is_done {
            return all;
        }
    }
}

/// All that a host acts on.
fn facts(stream: &Stream<Growing>) -> String {
    let reply = stream.reply();
    let seen: Vec<_> = (0..reply.seen_count()).map(|position| reply.seen(position)).collect();
    let seen = seen.iter().flatten().map(|seen| (seen.index, seen.block)).collect::<Vec<_>>();
    let response = reply.replay_state().map(|state| state.response());
    format!("{:?} {seen:?} {:?} {response:?}", stream.outcome(), reply.usage())
}

fn message_of(stream: &Stream<Growing>) -> String {
    stream.reply().message("m", Source::model("p", "m")).to_json().unwrap()
}

fn whole_reply() -> Stream<Growing> {
    let state = r#"{"response":{"id":"r"},"blocks":[null,{"signature":"a\/b"},null,null]}"#;
    run(&[
        end_text(0, "a \"b\"\n\u{1}é😀"),
        end_call(1, "é\n", "ls", "{\n}"),
        end_call(2, "b", "rm", r#"{"city":"#),
        Chunk::block_end(3, image()),
        USAGE,
        finish_with("tool-calls", state),
    ])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_stream_loads_as_it_was(chunks in chunks(), size in 1..300_usize, ending in 0..6) {
        let mut stream = run(&chunks);
        match ending {
            0 => stream.cancel(),
            1 => stream.fail(&Failure::unchecked(Code::TRANSPORT, "reset")),
            _ => {}
        }
        let saved = stream.save();
        prop_assert_eq!(save_by(size, &stream), saved.as_bytes());
        let loaded = load(&saved);
        prop_assert_eq!(facts(&loaded), facts(&stream));
        prop_assert_eq!(loaded.save(), saved);
        if stream.outcome().failure().is_none() {
            prop_assert_eq!(message_of(&loaded), message_of(&stream));
        }
    }

    #[test]
    fn any_message_loads_whole_and_hands_out_no_call(chunks in chunks()) {
        let message = message_of(&run(&chunks));
        let loaded = load(&message);
        prop_assert_eq!(message_of(&loaded), message);
        prop_assert_eq!(outcome(&loaded), "other");
    }
}

#[test]
fn a_failure_is_saved_with_all_its_fields() {
    let failure = r#"{"message":"m","code":"SERVER","status":503,"providerRetryAfterMs":2,"requestId":"r","shouldRetry":false}"#;
    let saved = format!(
        "{{\"type\":\"finish\",\"reason\":{{\"kind\":\"error\",\"failure\":{failure}}}}}\n"
    );
    assert_eq!(load(&saved).save(), saved);
}

#[test]
fn a_call_keeps_its_namespace() {
    let call = Block::ToolCall(ToolCall::new("a", "ls", "{}").with_namespace("files"));
    let stream = run(&[Chunk::block_end(0, call), finish("tool-calls")]);
    for stored in [stream.save(), message_of(&stream)] {
        assert_eq!(blocks(&load(stored)), [call]);
    }
}

#[test]
fn a_file_that_was_cut_short_loads_as_failed() {
    let stream = whole_reply();
    for stored in [stream.save().trim_end(), &message_of(&stream)] {
        assert!(load(stored).outcome().failure().is_none());
        for len in 0..stored.len() {
            assert_eq!(load(&stored.as_bytes()[..len]).outcome().name(), "failed", "{len}");
        }
    }
}

#[test]
fn a_message_loads_however_it_was_saved_again() {
    let message = message_of(&run(&[end_text(0, "é😀/\n"), end_call(1, "é", "é", "\"é")]));
    let value: serde_json::Value = serde_json::from_str(&message).unwrap();
    let pretty = format!("\u{feff}\r\n{value:#}\n").replace('\n', "\r\n");
    let escaped =
        message.replace('é', r"\u00e9").replace('😀', r"\ud83d\ude00").replace('/', r"\/");
    for stored in [pretty, escaped.replace("text", r"t\u0065xt")] {
        assert_eq!(message_of(&load(stored)), message);
    }
}

#[test]
fn a_bad_message_names_its_fault_and_keeps_what_came_before() {
    let cases = [
        ("1", "blockType"),
        (r#"{"type":"text"}"#, "text"),
        (r#"{"type":"tool-call","id":1}"#, "id"),
        (r#"{"type":"tool-call","id":"a","name":"b","arguments":{}}"#, "arguments"),
    ];
    for (block, key) in cases {
        let first = r#"{"type":"text","text":"Hi"}"#;
        let loaded = load(format!(r#"{{"role":"assistant","content":[{first},{block}]}}"#));
        assert_eq!(outcome(&loaded), "failed MALFORMED_RESPONSE");
        assert!(message(&loaded).contains(key), "{}", message(&loaded));
        assert_eq!(blocks(&loaded)[0], Block::Text("Hi"));
    }
}

#[test]
fn only_an_assistants_message_of_blocks_loads() {
    for stored in [r#"{"role":"user","content":[]}"#, r#"{"role":"assistant","content":"Hi"}"#] {
        assert!(message(&load(stored)).starts_with("a message's role must be"), "{stored}");
    }
}

#[test]
fn too_little_room_is_an_error_and_fails_the_outcome() {
    let stream = whole_reply();
    for stored in [stream.save(), message_of(&stream)] {
        let mut small = ByteStream::new(Format::Chunks, Inline::<20, 8>::new(), [0; 1024]);
        assert_eq!(small.load(stored.as_bytes()), Err(Limit::Bytes));
        assert_eq!(outcome(&small), "failed LIMIT_EXCEEDED");
    }
}

#[test]
fn a_stream_that_changes_midway_is_refused() {
    let (mut stream, mut saver) = (whole_reply(), Saver::new());
    assert!(!saver.write(&stream, &mut [0; 8]).unwrap().is_done);
    stream.cancel();
    assert!(saver.write(&stream, &mut [0; 8]).is_err());
}

#[test]
fn saving_and_loading_need_no_heap() {
    let (stream, mut buffer) = (whole_reply(), [0; 2048]);
    let message = message_of(&stream);
    let work = || {
        let written = Saver::new().write(&stream, &mut buffer).unwrap();
        let mut loaded = ByteStream::new(Format::Chunks, Inline::<512, 8>::new(), [0; 1024]);
        for (stored, kind) in
            [(&buffer[..written.len], "tool-calls"), (message.as_bytes(), "other")]
        {
            loaded.load(stored).unwrap();
            assert_eq!(loaded.outcome().name(), kind);
        }
    };
    assert_eq!(allocations(work), 0);
}
