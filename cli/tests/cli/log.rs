use serde_json::{Value, json};

use crate::support::*;

fn row(step: u32, chunk: &str) -> String {
    format!(r#"{{"type":"assistant/chunk","data":{{"turn":1,"step":{step},"chunk":{chunk}}}}}"#)
}

/// Three streams: a finished one, a retry of its step that is cut, and a call in the next step.
fn rows() -> Vec<String> {
    vec![
        r#"{"type":"session","version":0}"#.into(),
        row(1, START),
        r#"{"type":"text-chunks","data":{"turn":1,"step":1,"index":0,"dt":[1],"texts":["H","i"]}}"#.into(),
        r#"{"type":"tool/result","data":{"turn":"other","args":7}}"#.into(),
        row(1, END),
        row(1, STOP),
        r#"{"type":"reasoning-chunks","data":{"turn":1,"step":1,"index":0,"texts":["a","b"]}}"#.into(),
        r#"{"type":"tool-call-chunks","data":{"turn":1,"step":2,"index":0,"id":"c","name":"ls","args":["{","}"]}}"#.into(),
        row(2, STOP),
    ]
}

fn verdicts(log: impl AsRef<[u8]>) -> Vec<String> {
    let ran = chunkfold("assemble --json --max-bytes 100", log);
    ran.reports().iter().map(|report| verdict(report).to_owned()).collect()
}

#[test]
fn a_stream_ends_at_its_finish_or_where_the_step_changes() {
    let reports = chunkfold("assemble --json", rows().join("\n")).reports();
    assert_eq!(
        Vec::from_iter(reports.iter().map(verdict)),
        ["completed", "STREAM_CLOSED", "tool-calls"]
    );
    assert_eq!(reports[1]["blocks"], json!([{"type": "reasoning", "text": "ab"}]));
    assert_eq!(places(&reports[1])[1..], ["delta-without-open-block@7", "missing-finish@7"]);
    assert_eq!(
        reports[2]["outcome"]["toolCalls"],
        json!([{"id": "c", "name": "ls", "arguments": "{}"}])
    );
}

#[test]
fn a_log_may_be_saved_in_any_common_way() {
    let pretty = |row: &String| format!("{:#}\n", row.parse::<Value>().unwrap());
    let frame = |row: &String| zstd::encode_all(format!("{row}\n").as_bytes(), 0).unwrap();
    let skippable = b"\x50\x2a\x4d\x18\x02\0\0\0ab";
    let spellings = [
        rows().iter().flat_map(|row| [skippable.to_vec(), frame(row)].concat()).collect(),
        format!("\u{feff}{}", rows().join("\r\n\r\n")).into_bytes(),
        rows().iter().map(pretty).collect::<String>().into_bytes(),
        rows().iter().flat_map(frame).collect(),
        rows()[1..].join("\n").into_bytes(),
        rows().join("\r").into_bytes(),
        format!("[{}]", rows().join(",")).into_bytes(),
    ];
    for spelling in spellings {
        assert_eq!(verdicts(spelling), verdicts(rows().join("\n")));
    }
}

#[test]
fn a_character_split_over_a_packed_run_is_rejoined() {
    let log = r#"{"type":"text-chunks","data":{"turn":1,"step":1,"index":0,"texts":["\ud83d","\ude00"]}}"#;
    assert_eq!(chunkfold("assemble --json", log).report()["blocks"][0]["text"], "😀");
}

#[test]
fn a_bad_row_fails_its_own_stream_and_no_other() {
    let long = format!(r#"{{"type":"text-delta","index":0,"text":"{}"}}"#, "x".repeat(2 << 20));
    let deep = format!(r#"{{"type":"usage","x":{}{}}}"#, "[".repeat(200_000), "]".repeat(200_000));
    let bad_rows = [
        (r#"{"type":"assistant/chunk","data":"#.to_owned(), "MALFORMED_RESPONSE"),
        (
            r#"{"type":"text-chunks","data":{"turn":1,"step":1,"index":0,"texts":"Hi"}}"#.into(),
            "MALFORMED_RESPONSE",
        ),
        (
            r#"{"type":"text-chunks","data":{"turn":1,"step":1,"index":0,"texts":[7]}}"#.into(),
            "MALFORMED_RESPONSE",
        ),
        (row(1, r#"{"type":"audio-delta"}"#), "MALFORMED_RESPONSE"),
        (row(1, &format!("[{DELTA}]")), "MALFORMED_RESPONSE"),
        (row(1, "null"), "MALFORMED_RESPONSE"),
        (row(1, &deep), "LIMIT_EXCEEDED"),
        (row(1, &long), "LIMIT_EXCEEDED"),
    ];
    for (bad, code) in bad_rows {
        let mut rows = rows();
        rows[3] = bad;
        assert_eq!(
            verdicts(rows.join("\n")),
            [code, "STREAM_CLOSED", "tool-calls"],
            "{:.90}",
            rows[3]
        );
        let first = &chunkfold("assemble --json --max-bytes 100", rows.join("\n")).reports()[0];
        assert_eq!(first["blocks"][0]["text"], "Hi");
        assert!(
            message(first).starts_with("line 4: ") && message(first).matches("line ").count() == 1,
            "{first}"
        );
    }
}

#[test]
fn a_row_that_holds_no_chunk_may_be_of_any_length() {
    let mut long = rows();
    long[3] = format!(r#"{{"type":"tool/result","data":"{}"}}"#, "x".repeat(2 << 20));
    assert_eq!(verdicts(long.join("\n")), verdicts(rows().join("\n")));
}

#[test]
fn a_torn_end_is_a_failure_after_the_streams_before_it() {
    let whole = zstd::encode_all(lines(&[&rows()[..6].join("\n")]).as_bytes(), 0).unwrap();
    let torn_frame = [&whole[..], &whole[..20]].concat();
    let torn_line = rows()[..6].join("\n") + "\n{\"type\":\"assis";
    for torn in [torn_frame, torn_line.into_bytes()] {
        assert_eq!(verdicts(torn), ["completed", "MALFORMED_RESPONSE"]);
    }
}

#[test]
fn a_log_with_no_stream_says_so() {
    let ran = chunkfold("assemble", &rows()[0]);
    assert_eq!((ran.status, ran.stderr.as_str()), (2, "error: -: holds no stream\n"));
}

#[test]
fn decoding_keeps_the_streams_apart() {
    let decoded = chunkfold("decode", rows().join("\n")).stdout;
    assert_eq!(chunkfold("check --json --split", decoded).reports().len(), 3);
}

#[test]
fn a_row_is_held_to_its_limit_however_small_its_file_is() {
    let (head, tail) = (r#"{"type":"text-chunks","data":{"index":0,"texts":[""#, "\"]}}\n");
    // A byte that is not UTF-8 becomes three.
    for (byte, len) in [(b'x', 32 << 20), (0xff, 11 << 20)] {
        let log = [head.as_bytes(), &vec![byte; len], tail.as_bytes()].concat();
        let report = chunkfold("assemble --json", zstd::encode_all(&*log, 1).unwrap()).report();
        assert_eq!(message(&report), "line 1: the limit on a row's bytes (33554432) was exceeded");
    }
}

#[test]
fn what_a_packed_row_repeats_is_held_to_a_limit() {
    let verdict_of = |id: String| {
        let call = rows()[7].replace(r#""c""#, &format!("\"{id}\""));
        let ran = chunkfold("assemble --json", lines(&[&call, &row(2, STOP)]));
        verdict(&ran.report()).to_owned()
    };
    assert_eq!(verdict_of(r"\u0063".repeat(4096)), "tool-calls");
    assert_eq!(verdict_of("c".repeat(4097)), "LIMIT_EXCEEDED");
}
