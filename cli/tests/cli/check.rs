use serde_json::json;

use crate::support::*;

fn check(options: &str, chunks: &[&str]) -> (i32, Vec<String>) {
    let ran = chunkfold(&format!("check --json {options}"), lines(chunks));
    (ran.status, ran.reports().iter().map(|report| places(report).join(" ")).collect())
}

#[test]
fn a_clean_stream_passes() {
    let ran = chunkfold("check --json", lines(&CLEAN));
    assert_eq!((ran.status, ran.report()), (0, json!({"source": "-", "violations": []})));
}

#[test]
fn a_proper_error_finish_breaks_no_rule() {
    let error =
        r#"{"type":"finish","reason":{"kind":"error","failure":{"message":"m","code":"X"}}}"#;
    let ran = chunkfold("check", lines(&[START, error]));
    assert_eq!(ran.status, 0);
    assert!(ran.stdout.contains("1 ended by a failure"), "{ran:?}");
}

#[test]
fn the_level_and_allowed_rules_choose_what_is_reported() {
    let dirty = [START, START, DELTA, DELTA, END, STOP];
    let both = "repeated-start@2 end-differs-from-deltas@5";
    assert_eq!(check("", &dirty), (1, vec![both.into()]));
    assert_eq!(check("--level grammar", &dirty), (1, vec!["repeated-start@2".into()]));
    let allowed = "--allow repeated-start --allow end-differs-from-deltas";
    assert_eq!(check(allowed, &dirty), (0, vec![String::new()]));
}

#[test]
fn split_begins_a_stream_after_each_finish_and_keeps_the_files_lines() {
    let two = [CLEAN, CLEAN].concat();
    assert_eq!(check("--split", &two), (0, vec![String::new(); 2]));
    assert!(check("", &two).1[0].starts_with("after-finish@5"));
    let (status, streams) = check("--split", &[&two[..], &[DELTA]].concat());
    assert_eq!((status, streams.len()), (1, 3));
    assert!(streams[2].starts_with("delta-without-open-block@9 missing-finish@"), "{streams:?}");
}

#[test]
fn a_stream_that_cannot_be_checked_to_its_end_does_not_pass() {
    let cases = [
        ("", "{oops", "MALFORMED_RESPONSE"),
        ("--split", "{oops", "MALFORMED_RESPONSE"),
        ("--max-blocks 0", "", "LIMIT_EXCEEDED"),
    ];
    for (options, tail, code) in cases {
        let ran = chunkfold(&format!("check --json {options}"), lines(&CLEAN) + tail);
        assert_eq!(
            (ran.status, &ran.reports().pop().unwrap()["failure"]["code"]),
            (1, &json!(code))
        );
    }
}

#[test]
fn an_adapter_that_printed_nothing_does_not_pass() {
    let ran = chunkfold("check --json", "\n");
    assert_eq!((ran.status, &ran.report()["failure"]["code"]), (1, &json!("STREAM_CLOSED")));
    assert_eq!(check("--from chunks", &[]), (1, vec!["missing-finish@1".into()]));
}
