use std::fs;
use std::io::Read;

use chunkfold_cli::input::{Input, Reading};

use crate::console::root;
use crate::support::*;

#[test]
fn auto_agrees_with_the_named_dialect() {
    assert_auto_agrees(root().join("cli/streams"));
}

#[test]
fn a_dialect_is_known_in_any_framing() {
    for dialect in DIALECTS {
        let body = fs::read_to_string(root().join(format!("cli/streams/{dialect}/plain-text.sse")))
            .unwrap();
        let events: Vec<_> = body.lines().filter_map(|line| line.strip_prefix("data: {")).collect();
        let values = events.iter().map(|rest| format!("{{{rest}").parse().unwrap());
        let array = serde_json::Value::Array(values.collect());
        let framings = [
            body.replace('\n', "\r"),
            format!("\u{feff}: wait\r\n\r\n{}", body.replace('\n', "\r\n")),
            format!("HTTP/1.1 200 OK\r\nServer: x\r\n\r\n{body}"),
            format!("data: {{\"type\":\"ping\"}}\n\n{body}"),
            body.replace("data: {", "data:{\ndata:"),
            events.iter().map(|rest| format!("{{{rest}\n")).collect(),
            format!("{array:#}"),
        ];
        for framed in framings {
            let ran = chunkfold("assemble --json", &framed);
            assert_eq!(verdict(&ran.report()), "completed", "{framed}");
            assert_eq!(ran.report()["replayState"]["response"]["dialect"], dialect);
        }
    }
}

#[test]
fn a_body_with_no_reply_fails_with_its_own_code() {
    let bodies = [
        ("", "STREAM_CLOSED"),
        (": keep-alive\n\n", "STREAM_CLOSED"),
        (r#"data: {"id":"c1","obj"#, "STREAM_CLOSED"),
        ("data: {oops\n\n", "MALFORMED_RESPONSE"),
        ("<html>Bad gateway</html>", "MALFORMED_RESPONSE"),
        (
            r#"{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}"#,
            "SERVER",
        ),
        ("[{\n  \"error\": {\"code\": 429, \"message\": \"Slow down\"}\n}]", "RATE_LIMIT"),
        ("event: error\ndata: {\"message\":\"Overloaded\"}\n\n", "SERVER"),
    ];
    for (body, code) in bodies {
        let ran = chunkfold("assemble --json", body);
        assert_eq!((ran.status, verdict(&ran.report())), (1, code), "{body}");
    }
}

#[test]
fn a_broken_first_line_does_not_hide_the_format() {
    let report = chunkfold("assemble --json", lines(&[r#"{"ind"#, DELTA, STOP])).report();
    assert!(message(&report).contains("line 1"), "{report}");
}

#[test]
fn what_cannot_be_told_is_refused_with_its_cause() {
    let files: [(&[u8], &str); 6] = [
        (b"Dear diary\n", "--from"),
        (br#"{"name":"x"}"#, "--from"),
        (b"data: {\"token\":\"Hi\"}\n\n", "--from"),
        (&[b'['; 200_000], "--from"),
        (b"\xff\xfed\0a\0", "UTF-16"),
        (b"\x1f\x8b\x08\0", "gzip"),
    ];
    for (file, cause) in files {
        let ran = chunkfold("assemble --json", file);
        assert_eq!((ran.status, ran.stdout.as_str()), (2, ""));
        assert!(ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn what_shows_first_decides_however_the_file_arrives() {
    for (file, is_log) in [
        ("<html>\n{\"type\":\"session\"}\n", false),
        ("{\"choices\":[],\"type\":\"session\"}\n", false),
        ("junk\n{\"type\":\"session\",\"choices\":[]}\n", true),
    ] {
        for (start, rest) in (0..file.len()).map(|at| file.as_bytes().split_at(at)) {
            let input = Input::open(start.chain(rest), Reading::Auto).unwrap();
            assert_eq!(input.format().is_none(), is_log, "{file} at {}", start.len());
        }
    }
}
