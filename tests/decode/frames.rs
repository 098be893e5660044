//! AWS's event-stream framing, and the base64 inside it.

use chunkfold::{Detected, Format, Keep};
use serde_json::{Value, json};

use crate::aws::*;
use crate::corpus::{Case, quirks};
use crate::drive::{assemble, calls, checked, chunks, heap, result, verdict};

const CONVERSE: Format = Format::BedrockConverse;
const INVOKE: Format = Format::BedrockAnthropic;
const HI: &str = r#"{"contentBlockIndex":0,"delta":{"text":"Hi"}}"#;

/// A Converse reply that says "Hi" three times, with these bytes before its end.
fn converse(more: &[u8]) -> Vec<u8> {
    let start = [event("messageStart", "{}"), event("contentBlockDelta", HI).repeat(3)].concat();
    let stop = event("messageStop", r#"{"stopReason":"end_turn"}"#);
    [&start, more, &stop, &event("metadata", r#"{"usage":{"inputTokens":1}}"#)].concat()
}

fn delta(text: &str) -> Value {
    json!({ "type": "content_block_delta", "index": 0, "delta": { "text": text } })
}

fn invoke(payload: &str) -> Vec<u8> {
    let stop = chunk(&json!({ "type": "message_stop" }));
    [chunk(&delta("Hi")).repeat(3), event("chunk", payload), stop].concat()
}

fn failure(format: Format, body: &[u8]) -> (String, String) {
    let stream = checked(format, body);
    (verdict(&stream), stream.outcome().failure().map_or("", |it| it.message).into())
}

fn sound_cases() -> impl Iterator<Item = Case> {
    quirks().into_iter().filter(|it| it.body.starts_with(&[0]) && it.name.contains("plain-calls"))
}

#[test]
fn headers_of_every_type_may_come_in_any_order() {
    let typed = |kind: u8, value: &[u8]| [b"\x0b:event-type", &[kind][..], value].concat();
    let values: [&[u8]; 10] =
        [b"", b"", b"1", b"12", b"1234", b"12345678", b"\0\x02ab", b"", &[7; 8], &[7; 16]];
    let mut headers: Vec<_> =
        (0..).zip(values).filter(|it| it.0 != 7).map(|it| typed(it.0, it.1)).collect();
    headers.extend([header("", ""), header(":error-code", "None"), header("x", &"y".repeat(900))]);
    headers.extend([header(":message-type", "event"), header(":event-type", "contentBlockDelta")]);
    for _ in 0..headers.len() {
        headers.rotate_left(1);
        let body = converse(&frame(&headers, HI));
        assert_eq!(result(CONVERSE, body), json!(["completed", ["HiHiHiHi"]]));
    }
}

#[test]
fn an_event_is_known_by_its_header_alone() {
    let same = [event("ping", "{]"), event("contentBlockDeltas", HI), event("messageStop", "")];
    for frame in same.into_iter().chain([event("contentBlockStart", HI)]) {
        let body = converse(&[frame, event("contentBlockDelta", HI)].concat());
        assert_eq!(result(CONVERSE, body), json!(["completed", ["HiHiHiHi"]]));
    }
    let spaced = format!(" \r\n{} \n", HI.replace(',', ",\r\n"));
    let body = converse(&event("contentBlockDelta", spaced));
    assert_eq!(result(CONVERSE, body), json!(["completed", ["HiHiHiHi"]]));
}

#[test]
fn a_broken_frame_fails_the_stream_and_says_why() {
    let own = || [header(":message-type", "event"), header(":event-type", "contentBlockDelta")];
    let with = |more: &[u8]| frame(&[own().concat(), more.into()], HI);
    let broken = [
        (with(b"\x01x\x0a"), "unknown type"),
        (with(b"\x01x\x07\0\x09short"), "do not fit"),
        (with(&header(":event-type", "metadata")), "twice"),
        (frame(&own()[..1], HI), "does not say"),
        (frame(&own()[1..], HI), "does not say"),
        (prelude(15, 0), "do not fit"),
        (prelude(20, 5), "do not fit"),
        (prelude(1 << 20, (128 << 10) + 1), "128 KiB"),
        (prelude(17 + (24 << 20), 0), "24 MiB"),
        (frame(&own(), &format!("{HI}{HI}")), "not valid JSON"),
        (frame(&own(), &HI[..HI.len() - 1]), "not valid JSON"),
        (frame(&own(), &format!("[{HI}]")), "may have been lost"),
    ];
    for (frame, cause) in broken {
        let (code, message) = failure(CONVERSE, &converse(&frame));
        assert_eq!(code, "MALFORMED_RESPONSE");
        assert!(message.starts_with("frame 5: ") && message.contains(cause), "{message}");
        assert_eq!(result(CONVERSE, converse(&frame))[1], json!(["HiHiHi"]));
    }
}

#[test]
fn a_changed_bit_is_always_found() {
    let thrown = [event("contentBlockDelta", HI), exception("throttlingException", r#"{"a":1}"#)];
    let bodies = sound_cases().map(|it| (it.format, it.body)).chain([(CONVERSE, thrown.concat())]);
    for (format, mut body) in bodies {
        for at in 1..body.len() {
            body[at] ^= 1 << (at % 8);
            assert_eq!(verdict(&assemble(format, &body)), "MALFORMED_RESPONSE", "{format} {at}");
            body[at] ^= 1 << (at % 8);
        }
    }
}

#[test]
fn a_frame_yields_nothing_until_its_checksum_has_come() {
    let frame = event("contentBlockDelta", HI);
    let mut stream = heap(CONVERSE);
    frame[..frame.len() - 1].chunks(1).for_each(|byte| stream.feed(byte).unwrap());
    assert_eq!(stream.chunk_count(), 0);
    stream.feed(&frame[frame.len() - 1..]).unwrap();
    assert_eq!(stream.chunk_count(), 2);
}

#[test]
fn a_lost_repeated_or_swapped_frame_lets_no_other_call_run() {
    let mut tried = 0;
    for case in sound_cases() {
        let (all, sound) = (frames(&case.body), calls(&assemble(case.format, &case.body), true));
        for at in 0..all.len() - 1 {
            let is_delta = |frame: &[u8]| {
                // The second is the end of that word in base64.
                let words: [&[u8]; 2] = [b"BlockDelta", b"2NrX2RlbHRh"];
                words.iter().any(|word| frame.windows(word.len()).any(|it| it == *word))
            };
            let mut edits = [(); 3].map(|()| all.clone());
            edits[0].remove(at);
            edits[1].insert(at, all[at]);
            edits[2].swap(at, at + 1);
            for body in edits.iter().filter(|_| !is_delta(all[at])).map(|it| it.concat()) {
                let run = calls(&assemble(case.format, &body), true);
                let is_sound = |call| sound.as_array().unwrap().contains(call);
                assert!(run.as_array().unwrap().iter().all(is_sound), "{} {at}: {run}", case.name);
                tried += 1;
            }
        }
    }
    assert!(tried > 40, "{tried}");
}

#[test]
fn exceptions_and_errors_are_classified_by_their_headers_and_their_message() {
    let error = |code, message| {
        let headers = [header(":error-message", message), header(":error-code", code)];
        frame(&[headers.concat(), header(":message-type", "error")], "")
    };
    let long = "é\"\n".repeat(3000);
    let thrown = [
        (
            exception("modelStreamErrorException", r#"{"Message":"x","originalStatusCode":424}"#),
            "SERVER",
            "x",
        ),
        (
            exception(
                "validationException",
                r#"{"message":"Input is too long for requested model."}"#,
            ),
            "CONTEXT_WINDOW_EXCEEDED",
            "Input",
        ),
        (exception("validationException", "<html>"), "INVALID_REQUEST", ""),
        (exception("modelTimeoutException", ""), "TIMEOUT", ""),
        (exception("serviceUnavailableException", r#"{"message":"cut"#), "SERVER", ""),
        (error("ThrottlingException", "Say \"when\".\\"), "RATE_LIMIT", "Say \"when\".\\"),
        (error("InternalFailure", &long), "SERVER", "é\"\né"),
    ];
    for (frame, wanted, start) in thrown {
        for (format, body) in [(CONVERSE, converse(&frame)), (INVOKE, frame.clone())] {
            let (code, message) = failure(format, &body);
            assert!(code == wanted && message.starts_with(start), "{code}: {message}");
        }
    }
}

#[test]
fn base64_is_read_after_its_escapes_wherever_it_stands() {
    // Its base64 has each of the two signs, and each amount of padding.
    for text in ["???>>>", "???>>>a", "???>>>ab"] {
        let digits = base64(delta(text).to_string().as_bytes());
        assert!(digits.contains('/') && digits.contains('+'));
        let escaped = digits.replace('/', r"\/").replace('=', r"\u003d").replace('e', r"\u0065");
        for payload in [
            format!(r#"{{"bytes":"{digits}","p":"abc"}}"#),
            format!(r#"{{"bytes":"{}"}}"#, digits.trim_end_matches('=')),
            format!(
                "{{ \"p\":{{\"bytes\":\"*\"}},\r\n\"byte\":1, \"b\\u0079tes\" : \"{escaped}\" }}\n"
            ),
        ] {
            let wanted = json!(["completed", [format!("HiHiHi{text}")]]);
            assert_eq!(result(INVOKE, invoke(&payload)), wanted, "{payload}");
        }
    }
}

#[test]
fn a_chunk_that_does_not_hold_one_event_fails_the_stream() {
    let digits = base64(format!("{:90}", delta("abc").to_string()).as_bytes());
    assert_eq!(result(INVOKE, invoke(&format!(r#"{{"bytes":"{digits}IA=="}}"#)))[0], "completed");
    for payload in [
        format!(r#"{{"bytes":"{digits}I"}}"#),
        format!(r#"{{"bytes":"{digits}IA==IA=="}}"#),
        format!(r#"{{"bytes":"{digits}IC-g"}}"#),
        format!(r#"{{"bytes":"{digits}\ud83d"}}"#),
        format!(r#"{{"bytes":"{digits}{digits}"}}"#),
        format!(r#"{{"bytes":"{}"}}"#, &digits[..40]),
        format!(r#"{{"bytes":"{digits}","bytes":""}}"#),
        format!(r#"{{"bytes":"{digits}","p":}}"#),
        format!(r#"{{"bytes":"{digits}"}} x"#),
        format!(r#"{{"bytes":"{digits}""#),
        format!(r#"{{"bytes":["{digits}"]}}"#),
        format!(r#"{{"Bytes":"{digits}"}}"#),
    ] {
        let wanted = json!(["MALFORMED_RESPONSE", ["HiHiHi"]]);
        assert_eq!(result(INVOKE, invoke(&payload)), wanted, "{payload}");
    }
}

#[test]
fn a_full_scratch_that_the_host_ignores_stays_the_cause() {
    let plain = [&b"{\"a\":\"1"[..], &[0; 50]].concat();
    for (format, body) in [(CONVERSE, converse(&[])), (INVOKE, invoke("{}")), (CONVERSE, plain)] {
        for piece_len in 1..40 {
            let mut stream =
                chunkfold::ByteStream::new(format, chunkfold::Growing::default(), [0; 16]);
            body.chunks(piece_len).for_each(|piece| _ = stream.feed(piece));
            stream.end();
            assert_eq!(stream.outcome().failure().unwrap().code, chunkfold::Code::LIMIT_EXCEEDED);
        }
    }
}

#[test]
fn a_huge_frame_takes_a_meter_no_room() {
    let text = "a\u{e9}\n".repeat(60_000);
    let payload = json!({ "contentBlockIndex": 0, "delta": { "text": text } });
    let wrapped = json!({ "bytes": base64(delta(&text).to_string().as_bytes()) }).to_string();
    for (format, body) in
        [(CONVERSE, converse(&event("contentBlockDelta", payload))), (INVOKE, invoke(&wrapped))]
    {
        let mut meter = chunkfold::Decoder::new(format, [0; Keep::METER_BYTES]);
        meter.set_keep(Keep::NOTHING);
        let mut last = String::new();
        crate::drive::visit(&mut meter, body.chunks(1400), |chunk| last = format!("{chunk:?}"));
        assert!(last.contains("\"stop\""), "{last}");
        assert_eq!(chunks(format, body.chunks(1400)), chunks(format, [&body[..]]));
    }
}

#[test]
fn the_first_event_that_a_dialect_reads_tells_the_format() {
    let ping = event("ping", "{}");
    for (format, body) in [(CONVERSE, converse(&[])), (INVOKE, invoke("{}"))] {
        let body = [&ping[..], &body].concat();
        assert_eq!(Format::detect(&body[..ping.len() + 20], false), Detected::NeedsInput);
        assert_eq!(Format::detect(&body, false), Detected::Format(format));
    }
    let thrown = Format::detect(&exception("throttlingException", "{}"), false);
    assert_eq!(thrown, Detected::Format(CONVERSE));
    assert_eq!(Format::detect(b"\0\0\0\x18ftypmp42\0\0\0\0", true), Detected::Unknown);
}
