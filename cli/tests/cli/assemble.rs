use std::fs;

use chunkfold::{ByteStream, Format, Growing, WriteJson};
use serde_json::{Value, json};

use crate::console::root;
use crate::support::*;

fn assemble(options: &str, input: impl AsRef<[u8]>) -> Value {
    chunkfold(&format!("assemble --json {options}"), input).report()
}

#[test]
fn a_report_has_every_key() {
    let ran = chunkfold("assemble --json", lines(&CLEAN));
    let text = json!([{"type": "text", "text": "Hi"}]);
    let wanted = json!({
        "source": "-", "blocks": text, "interruptedBlocks": text, "usage": null,
        "finish": {"kind": "stop"}, "replayState": null, "violations": [],
        "outcome": {"kind": "completed", "failure": null, "toolCalls": [], "rejectedToolCalls": []},
    });
    assert_eq!((ran.status, ran.report()), (0, wanted));
}

#[test]
fn the_dirty_reply_has_one_call_to_run_and_one_to_refuse() {
    let outcome = &assemble("examples/streams/dirty-reply.sse", "")["outcome"];
    let runnable =
        json!({"id": "call_1", "name": "list_files", "arguments": r#"{"path":"build"}"#});
    let rejected = json!({"id": "call_2", "name": "delete_folder", "arguments": r#"{"path":"build/"#, "code": "INVALID_ARGS"});
    assert_eq!(outcome["toolCalls"], json!([runnable]));
    assert_eq!(outcome["rejectedToolCalls"], json!([rejected]));
}

#[test]
fn the_dirty_chunks_lose_their_half_call_and_its_replay_entry() {
    let report = assemble("examples/streams/dirty-chunks.jsonl", "");
    assert_eq!(verdict(&report), "truncated");
    assert_eq!(report["blocks"][1], json!({"type": "text", "text": "One moment."}));
    assert_eq!(report["replayState"]["blocks"], json!([null, null]));
    let wanted =
        ["delta-without-open-block@1", "delta-without-open-block@5", "finish-with-open-blocks@9"];
    assert_eq!(places(&report), wanted);
}

#[test]
fn it_gives_what_a_host_of_the_library_gets() {
    for (dialect, path) in bodies(root().join("cli/streams")) {
        let body = fs::read(&path).unwrap();
        let format = Format::from_name(dialect).unwrap();
        let mut stream = ByteStream::new(format, Growing::default(), Growing::default());
        stream.feed(&body).unwrap();
        stream.end();
        let blocks: Vec<Value> = stream
            .reply()
            .blocks()
            .map(|block| block.to_json().unwrap().parse().unwrap())
            .collect();
        let report = assemble(&format!("--from {dialect}"), &body);
        assert_eq!(report["blocks"], json!(blocks), "{path:?}");
        assert_eq!(report["outcome"]["kind"], stream.outcome().name(), "{path:?}");
    }
}

#[test]
fn the_status_follows_the_outcome() {
    let failure = r#","failure":{"message":"m","code":"X"}"#;
    let kinds =
        [("max-tokens", "", 0), ("paused", "", 0), ("error", failure, 1), ("aborted", failure, 1)];
    for (kind, failure, status) in kinds {
        let finish = format!(r#"{{"type":"finish","reason":{{"kind":"{kind}"{failure}}}}}"#);
        assert_eq!(
            chunkfold("assemble", lines(&[START, DELTA, END, &finish])).status,
            status,
            "{kind}"
        );
    }
    for usage in ["assemble --from xml", "assemble --max-bytes -1", "check --allow nothing", ""] {
        assert_eq!(chunkfold(usage, "").status, 2, "{usage}");
    }
}

#[test]
fn one_bad_file_does_not_stop_the_others() {
    let ran = chunkfold("assemble --json missing.sse examples LICENSE-MIT -", lines(&CLEAN));
    assert_eq!((ran.status, verdict(&ran.report())), (2, "completed"));
    for complaint in
        ["missing.sse: cannot be opened", "examples: cannot be read", "LICENSE-MIT: cannot tell"]
    {
        assert!(ran.stderr.contains(complaint), "{}", ran.stderr);
    }
}

#[test]
fn chunks_may_be_saved_in_any_common_way() {
    let values: Vec<Value> = CLEAN.iter().map(|chunk| chunk.parse().unwrap()).collect();
    let spellings = [
        format!("\u{feff}\r\n{}", CLEAN.join("\r\n\r\n")).into_bytes(),
        values.iter().map(|value| format!("{value:#}\n")).collect::<String>().into_bytes(),
        format!("{:#}", json!(values)).into_bytes(),
        lines(&CLEAN).replace("Hi", r"\u0048i").into_bytes(),
        zstd::encode_all(lines(&CLEAN).as_bytes(), 0).unwrap(),
    ];
    for spelling in spellings {
        assert_eq!(assemble("", spelling), assemble("", lines(&CLEAN)));
    }
}

#[test]
fn bad_input_fails_with_its_code_and_place_and_keeps_the_text() {
    let deep = format!(
        r#"{{"type":"finish","reason":{{"kind":"stop"}},"replayState":{}"#,
        "[".repeat(200_000)
    );
    let bad_lines = [
        (r#"{"type":"text-delta","index":0,"te"#, "MALFORMED_RESPONSE"),
        (r#"{"type":"audio-delta","index":0}"#, "MALFORMED_RESPONSE"),
        ("oops", "MALFORMED_RESPONSE"),
        (&deep, "LIMIT_EXCEEDED"),
    ];
    for (bad, code) in bad_lines {
        let report = assemble("", lines(&[START, DELTA, bad, END, STOP]));
        assert_eq!((verdict(&report), &report["blocks"][0]["text"]), (code, &json!("Hi")));
        assert!(message(&report).contains("line 3"), "{report}");
    }
}

#[test]
fn limits_are_exact() {
    assert_eq!(verdict(&assemble("--max-bytes 2 --max-blocks 1", lines(&CLEAN))), "completed");
    for (limit, place) in [("--max-bytes 1", "chunk 1"), ("--max-blocks 0", "chunk 0")] {
        let report = assemble(limit, lines(&CLEAN));
        assert_eq!(verdict(&report), "LIMIT_EXCEEDED");
        assert!(message(&report).contains(place), "{report}");
    }
}

#[test]
fn enforce_ends_the_stream_at_the_first_grammar_violation() {
    let input = lines(&[START, DELTA, END, END, STOP]);
    assert_eq!(verdict(&assemble("", &input)), "completed");
    let report = assemble("--guard enforce", &input);
    assert_eq!(verdict(&report), "INVARIANT");
    assert_eq!(places(&report), ["end-without-open-block@4"]);
}

#[test]
fn only_the_first_thousand_violations_are_listed() {
    let input = lines(&[DELTA; 1500]);
    assert_eq!(places(&assemble("", &input)).len(), 1000);
    assert!(chunkfold("assemble", &input).stdout.contains("and 1496 more violations"));
}
