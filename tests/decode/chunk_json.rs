//! The `chunks` format.

use chunkfold::{Chunk, Decoded, Decoder, Delta, Format, Growing, Rule};
use serde_json::{Value, json};

use crate::drive::{Heap, blocks, chunks, heap, parse, verdict};

fn fed(body: impl AsRef<[u8]>) -> Heap {
    let mut stream = heap(Format::Chunks);
    stream.feed(body.as_ref()).unwrap();
    stream.end();
    stream
}

fn every_chunk() -> Vec<Value> {
    let failure = json!({ "message": "läuft \"nicht\"", "code": "X", "status": 503, "providerRetryAfterMs": 2, "requestId": "r" });
    vec![
        json!({ "type": "block-start", "index": 0, "blockType": "text" }),
        json!({ "type": "text-delta", "index": 0, "text": "" }),
        json!({ "type": "reasoning-delta", "index": 9007199254740991_u64, "text": "a\n😀" }),
        json!({ "type": "tool-call-delta", "index": 2, "id": "", "argumentsDelta": "{" }),
        json!({ "type": "tool-call-delta", "index": 2, "id": "a", "name": "", "argumentsDelta": "" }),
        json!({ "type": "block-end", "index": 0, "block": { "type": "reasoning", "text": "b" } }),
        json!({ "type": "block-end", "index": 2, "block": { "type": "tool-call", "id": "a", "name": "f", "arguments": "{}" } }),
        json!({ "type": "usage", "usage": { "inputTokens": 1, "outputTokens": 0, "reasoningTokens": 0 } }),
        json!({ "type": "finish", "reason": { "kind": "aborted", "failure": failure } }),
        json!({ "type": "finish", "reason": { "kind": "error" }, "replayState": false }),
    ]
}

#[test]
#[cfg(feature = "json")]
fn what_is_read_writes_back_the_same() {
    use chunkfold::WriteJson;

    let mut all = every_chunk();
    all.push(json!({ "type": "block-end", "index": 3, "block": { "type": "image", "text": [null], "id": 1 } }));
    all.push(json!({ "type": "finish", "reason": { "kind": "paused" }, "replayState": { "blocks": [{}] } }));
    let (body, mut written) = (format!("{:#}", json!(all)), Vec::new());
    let mut decoder = Decoder::new(Format::Chunks, Growing::default());
    crate::drive::visit(&mut decoder, body.as_bytes().chunks(3), |chunk| {
        written.push(parse(chunk.write_json(&mut [0; 512]).unwrap()));
    });
    assert_eq!(written, all);
}

#[test]
fn every_layout_gives_the_same_chunks() {
    let lines: String = every_chunk().iter().map(|chunk| format!("{chunk}\n")).collect();
    let pretty: String = every_chunk().iter().map(|chunk| format!("{chunk:#}")).collect();
    let array = format!("{:#}\n", json!(every_chunk()));
    let saved =
        format!("\u{feff}\n{}", lines.replace('\n', "\r\n\r\n").replace("type", r"typ\u0065"));
    let padded = lines
        .replace(r#""type":"text-delta""#, r#""x":{"text":1},"name":null,"type":"text-delta""#);
    let want = chunks(Format::Chunks, [lines.as_bytes()]);
    assert_eq!(want.len(), every_chunk().len());
    for body in [pretty, array.replace('\n', "\r\n"), array, saved, padded] {
        assert_eq!(chunks(Format::Chunks, body.as_bytes().chunks(1)), want, "{body}");
    }
}

#[test]
fn an_index_is_any_spelling_of_an_integer_and_others_reach_the_checker() {
    let first_rule = |index: &str| {
        let stream = fed(format!(r#"{{"type":"block-start","index":{index},"blockType":"text"}}"#));
        stream.violations()[0].rule
    };
    assert_eq!(["0.0", "-0", "0e3"].map(first_rule), [Rule::MissingFinish; 3]);
    assert_eq!(["-1", "0.5", "9007199254740992", "1e400"].map(first_rule), [Rule::InvalidIndex; 4]);
}

#[test]
fn a_failures_numbers_round_up_or_stay_invalid() {
    let read = |members: &str| {
        let stream = fed(format!(
            r#"{{"type":"finish","reason":{{"kind":"error","failure":{{"message":"m","code":"C",{members}}}}}}}"#
        ));
        (stream.outcome().failure().unwrap().provider_retry_after_ms, stream.violation_count())
    };
    assert_eq!(read(r#""providerRetryAfterMs":1.2,"status":null"#), (Some(2), 0));
    assert_eq!(read(r#""providerRetryAfterMs":-5"#), (Some(0), 1));
    for members in [r#""status":65736"#, r#""status":200.5"#, r#""requestId":"""#] {
        assert_eq!(read(members), (None, 1), "{members}");
    }
}

#[test]
fn a_split_surrogate_pair_keeps_its_halves() {
    let line = |text| format!(r#"{{"type":"text-delta","index":0,"text":"{text}"}}"#);
    let mut decoder = Decoder::new(Format::Chunks, [0; 512]);
    let halves = Delta::with_surrogates(Some(0xde00), "a", Some(0xd83d));
    let body = line(r"\ude00a\ud83d");
    assert_eq!(decoder.decode(body.as_bytes()).1, Decoded::Chunk(Chunk::text_delta(0, halves)));
    assert_eq!(blocks(&fed(line(r"a\ud83d") + &line(r"\ude00b"))), json!(["a😀b"]));
}

#[test]
fn what_cannot_be_read_fails_with_its_code_and_line_and_loses_nothing() {
    let deep = format!("{{\"a\":{}", "[".repeat(200_000));
    for (bad, code, message) in [
        ("{\"type\":}", "MALFORMED_RESPONSE", "not valid JSON"),
        ("{\"type\":", "MALFORMED_RESPONSE", "the input ends inside a JSON value"),
        ("data: {}", "MALFORMED_RESPONSE", "expected a JSON object"),
        (r#"{"type":"ping"}"#, "MALFORMED_RESPONSE", "unknown chunk type \"ping\""),
        (
            r#"{"type":"text-delta","index":0,"text":[]}"#,
            "MALFORMED_RESPONSE",
            "text must be a string",
        ),
        (r#"{"type":"text-delta","text":""}"#, "MALFORMED_RESPONSE", "index must be a number"),
        (&deep, "LIMIT_EXCEEDED", "the limit on JSON depth (128) was exceeded"),
    ] {
        let stream = fed(format!(
            "{}\r\n\r\n{bad}",
            json!({ "type": "text-delta", "index": 0, "text": "Hi" })
        ));
        assert_eq!((verdict(&stream), blocks(&stream)), (code.into(), json!(["Hi"])));
        assert_eq!(stream.outcome().failure().unwrap().message, format!("line 3: {message}"));
    }
}
