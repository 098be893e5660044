//! A meter that reads past damage.

use chunkfold::{Chunk, Code, Decoder, Failure, Format, Growing, Keep, Response, Usage};

use crate::corpus::{Case, on_every_stream};
use crate::drive::{Random, heap, verdict, visit};

on_every_stream!(only_the_usage_differs_from_a_plain_meter, a_broken_event_hides_no_later_usage);

const CHAT_TEXT: &str =
    "data: {\"id\":\"r\",\"model\":\"m\",\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\n\n";
const CHAT_USAGE: &str =
    "data: {\"choices\":[],\"usage\":{\"prompt_tokens\":7,\"completion_tokens\":3}}\n\n";

fn meter(format: Format, reads_on: bool) -> Decoder<Growing> {
    roomy_meter(format, reads_on, 0)
}

fn roomy_meter(format: Format, reads_on: bool, spare: usize) -> Decoder<Growing> {
    let mut meter = Decoder::new(format, Growing::new(Keep::METER_BYTES + spare, 0));
    meter.set_keep(Keep::NOTHING);
    meter.read_past_damage(reads_on);
    meter
}

/// The usage chunk and the finish.
fn read<'a>(
    mut meter: Decoder<Growing>,
    pieces: impl IntoIterator<Item = &'a [u8]>,
) -> (Option<Usage>, String) {
    let (mut usage, mut finishes) = (None, Vec::new());
    visit(&mut meter, pieces, |chunk| match chunk {
        Chunk::Usage(given) => usage = Some(given),
        _ => finishes.push(format!("{chunk:?}")),
    });
    assert_eq!(finishes.len(), 1);
    (usage, finishes.remove(0))
}

fn only_the_usage_differs_from_a_plain_meter(case: &Case) {
    let mut random = Random(5);
    for round in 0..if case.body.len() < 4000 { 24 } else { 2 } {
        let mut body = case.body.clone();
        for _ in 0..round % 4 {
            let at = random.below(body.len());
            let end = (at + random.below(90)).min(body.len());
            let noise: &[&[u8]] = &[b"", b"\n", b"\n\n", b"\"", b"{", b"[", b"\r", b"\xff"];
            body.splice(at..end, noise[random.below(noise.len())].iter().copied());
        }
        let shown = String::from_utf8_lossy(&body);
        let plain = read(meter(case.format, false), [&body[..]]);
        let whole = read(meter(case.format, true), [&body[..]]);
        assert_eq!(whole.1, plain.1, "{}: {shown}", case.name);
        assert!(whole.0 == plain.0 || whole.1.contains("failure: Some"), "{}: {shown}", case.name);
        for (most, spare) in [(1, 0), (300, 0), (300, 200), (300, 1024)] {
            let split = read(roomy_meter(case.format, true, spare), random.split(&body, most));
            assert_eq!(split, whole, "{}: {shown}", case.name);
        }
    }
}

fn a_broken_event_hides_no_later_usage(case: &Case) {
    let sound = read(meter(case.format, false), [&case.body[..]]);
    let ends = case.body.windows(3).enumerate().filter(|(_, bytes)| bytes == b"}\n\n");
    let Some((first_end, _)) = ends.into_iter().next() else { return };
    if sound.1.contains("failure: Some") || first_end + 3 == case.body.len() {
        return;
    }
    let (start, rest) = case.body.split_at(first_end + 3);
    for damage in [
        "data: {\"a\":\n\n",
        "data: {\"a\":\"b\n\n",
        "data: {]} x\r\n\r\n",
        "data: \"text\"\n\n",
        "noise {\"a\":1}\n\n",
        ": data: {\"a\":1}\n\n",
        "event: error\ndata: overloaded\n\n",
        "data: {\"error\":{\"code\":503,\"message\":\"busy\"}}\n\n",
        &format!("data: {{\"a\":{}\n\n", "[".repeat(200)),
    ] {
        let (usage, finish) = read(meter(case.format, true), [start, damage.as_bytes(), rest]);
        assert_eq!(usage, sound.0, "{}: {damage}", case.name);
        let plain = read(meter(case.format, false), [start, damage.as_bytes(), rest]);
        assert_eq!(finish, plain.1, "{}: {damage}", case.name);
    }
}

#[test]
fn usage_follows_a_long_list_that_the_rules_refuse() {
    let call = |name| format!(r#"{{"functionCall":{{"name":"{name}","willContinue":true}}}}"#);
    let parts: Vec<_> = (0..40).map(call).collect();
    let body = format!(
        "data: {{\"candidates\":[{{\"content\":{{\"parts\":[{}]}}}}],{}}}\n\n",
        parts.join(","),
        r#""usageMetadata":{"promptTokenCount":7,"candidatesTokenCount":3}"#,
    );
    let (usage, finish) = read(meter(Format::Gemini, true), body.as_bytes().chunks(1));
    assert_eq!(usage, Some(Usage::new(7, 3)));
    assert!(finish.contains("MALFORMED_RESPONSE"), "{finish}");
}

#[test]
fn the_first_failure_and_the_identity_outlast_a_cut_and_the_option_a_reset() {
    let mut meter = meter(Format::OpenAiChat, true);
    for _ in 0..2 {
        meter.decode([CHAT_TEXT, "data: {]\n\n", CHAT_USAGE].concat().as_bytes());
        meter.fail(&Failure::new(Code::TRANSPORT, "cut").unwrap());
        assert_eq!((meter.id(), meter.model()), (Some("r"), Some("m")));
        let (usage, finish) = read(meter.clone(), []);
        assert_eq!(usage, Some(Usage::new(7, 3)));
        assert!(finish.contains("line 3: not valid JSON"), "{finish}");
        meter.reset();
    }
}

#[test]
fn an_error_status_ends_it_at_once() {
    let mut meter = meter(Format::OpenAiChat, true);
    meter.set_response(&Response::new(429));
    let (usage, finish) = read(meter, [&b"{\"error\":\"slow\"}\n"[..], CHAT_USAGE.as_bytes()]);
    assert!(usage.is_none() && finish.contains("RATE_LIMIT"), "{finish}");
}

#[test]
fn a_stream_reads_on_only_if_it_keeps_nothing() {
    for (keep, usage) in [(Keep::NOTHING, Some(Usage::new(7, 3))), (Keep::CALLS, None)] {
        let mut stream = heap(Format::OpenAiChat);
        stream.set_keep(keep);
        stream.read_past_damage(true);
        stream.feed([CHAT_TEXT, "data: {]\n\n", CHAT_USAGE].concat().as_bytes()).unwrap();
        stream.end();
        assert_eq!(
            (verdict(&stream), stream.reply().usage()),
            ("MALFORMED_RESPONSE".into(), usage)
        );
    }
}

#[test]
fn the_usage_of_a_second_attempt_is_read() {
    let body = r#"{"type":"content_block_start","index":0,"content_block":{"type":"text"}}
{"type":"error","error":{"type":"overloaded_error"}}
{"type":"message_start","message":{"usage":{"input_tokens":7,"output_tokens":3}}}"#;
    assert_eq!(read(meter(Format::Anthropic, true), [body.as_bytes()]).0, Some(Usage::new(7, 3)));
}
