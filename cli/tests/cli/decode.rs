use std::fs;

use crate::console::root;
use crate::support::*;

#[test]
fn decoding_first_changes_no_result() {
    for (dialect, path) in bodies(root().join("cli/streams")) {
        let body = fs::read(&path).unwrap();
        let decoded = chunkfold(&format!("decode --from {dialect}"), &body);
        let direct = chunkfold(&format!("assemble --json --from {dialect}"), &body);
        let (got, wanted) =
            (chunkfold("assemble --json", &decoded.stdout).report(), direct.report());
        // Chunks cannot take back a call that the reply withdraws, so they must not let it run.
        if got["blocks"].as_array().unwrap().len() > wanted["blocks"].as_array().unwrap().len() {
            assert_eq!(got["outcome"]["failure"]["code"], "MALFORMED_RESPONSE", "{path:?}");
            continue;
        }
        assert_eq!(decoded.status, direct.status, "{path:?}");
        for key in ["blocks", "usage", "finish", "replayState", "outcome"] {
            assert_eq!(got[key], wanted[key], "{path:?}");
        }
    }
}

#[test]
fn chunks_pass_through_with_their_faults() {
    let dirty = lines(&[DELTA, END, DELTA]);
    assert_eq!(chunkfold("decode", &dirty).stdout, dirty);
}

#[test]
fn output_that_stops_early_ends_in_a_failure() {
    let cases = [("--max-bytes 1", DELTA, "LIMIT_EXCEEDED"), ("", "{oops", "MALFORMED_RESPONSE")];
    for (options, line, code) in cases {
        let ran = chunkfold(&format!("decode {options}"), lines(&[START, line, END, STOP]));
        assert_eq!(ran.status, 1);
        assert_eq!(verdict(&chunkfold("assemble --json", ran.stdout).report()), code);
    }
}

#[test]
fn a_body_that_cannot_be_read_to_its_end_fails_with_one_finish() {
    let event =
        b"data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"},\"finish_reason\":\"stop\"}]}\n\n";
    let frame = zstd::encode_all(&event[..], 0).unwrap();
    let torn = [&frame[..], &frame[..8]].concat();
    let decoded = chunkfold("decode", &torn);
    assert_eq!((decoded.status, decoded.stdout.matches("\"finish\"").count()), (1, 1));
    let report = chunkfold("assemble --json", decoded.stdout).report();
    assert_eq!(
        (verdict(&report), report["blocks"][0]["text"].as_str()),
        ("MALFORMED_RESPONSE", Some("Hi"))
    );
    assert_eq!(chunkfold("check", &torn).status, 1);
}
