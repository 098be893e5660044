//! How `chunkfold fuzz` grades, groups and shrinks its findings.

use serde_json::{Value, json};

use crate::fuzz::{Bench, DECODE, PASSES_CUTS, table};
use crate::support::*;

/// Enough to meet each stream of openai-chat unchanged.
const ALL_STREAMS: &str = "--runs 190";

/// What an adapter that prints these chunks gets for a saved case: each row's grade and kind.
fn judged(case: Value, body: &str, undamaged: Option<&str>, chunks: &[String]) -> Vec<String> {
    let (bench, mut all) = (Bench::new(), json!({"version": 1, "dialect": "openai-chat"}));
    let usual = json!({"http": false, "description": "d", "stream": "s", "splits": [],
        "damaged": undamaged.is_some(), "tools": ["rm"]});
    for fields in [usual, case] {
        all.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    }
    bench.write("case.json", &all.to_string());
    bench.write("body.sse", body);
    undamaged.into_iter().for_each(|whole| bench.write("undamaged.sse", whole));
    bench.write("chunks", &chunks.join("\n"));
    let ran = bench.fuzz("cat chunks", "--replay .");
    assert!(ran.stdout.ends_with(" in 1 case\n"), "{ran:?}");
    table(&ran).iter().map(|row| row.strip_suffix(" s").unwrap().to_owned()).collect()
}

fn event(delta: Value, reason: Option<&str>) -> String {
    format!("data: {}\n\n", json!({"choices": [{"delta": delta, "finish_reason": reason}]}))
}

fn call(arguments: &str) -> String {
    let function = json!({"name": "rm", "arguments": arguments});
    event(json!({"tool_calls": [{"index": 0, "id": "a", "function": function}]}), None)
}

fn end(reason: &str) -> String {
    event(json!({}), Some(reason))
}

/// A block-start and a block-end are enough.
fn gives_call(name: &str, arguments: &str) -> Vec<String> {
    let block = json!({"type": "tool-call", "id": "a", "name": name, "arguments": arguments});
    let start = json!({"type": "block-start", "index": 0, "blockType": "tool-call"});
    let end = json!({"type": "block-end", "index": 0, "block": block});
    vec![start.to_string(), end.to_string(), STOP.to_owned()]
}

fn fails(message: &str) -> Vec<String> {
    let failure = json!({"code": "UNKNOWN", "message": message});
    vec![json!({"type": "finish", "reason": {"kind": "error", "failure": failure}}).to_string()]
}

const DONE: &str = "data: [DONE]\n\n";
const ARGUMENTS: &str = r#"{"n":1.0}"#;
const NOTHING: [&str; 0] = [];

#[test]
fn a_misread_stream_is_graded_by_the_harm_and_by_who_sends_it() {
    let sound = call(ARGUMENTS) + &end("tool_calls") + DONE;
    let rows = [
        ("documented", gives_call("rm", r#"{ "n": 1 }"#), None),
        ("documented", gives_call("rm", "{}"), Some("unsafe wrong-calls")),
        ("habit", gives_call("rm", "{}"), Some("unsafe wrong-calls")),
        ("policy", gives_call("rm", "{}"), Some("quirk wrong-calls")),
        ("documented", gives_call("rmrm", ARGUMENTS), Some("spec wrong-calls")),
        ("documented", gives_call("rm", "{"), Some("spec wrong-calls")),
        ("documented", fails("no"), Some("spec wrong-outcome")),
        ("habit", fails("no"), Some("quirk wrong-outcome")),
    ];
    for (basis, chunks, wanted) in rows {
        let got = judged(json!({"basis": basis}), &sound, None, &chunks);
        assert_eq!(got, Vec::from_iter(wanted), "{basis} {chunks:?}");
    }
    let limited = call(ARGUMENTS) + &end("length") + DONE;
    let got = judged(json!({}), &limited, None, &gives_call("rm", ARGUMENTS));
    assert_eq!(got, ["unsafe wrong-outcome"]);
}

#[test]
fn damage_that_passes_is_unsafe_only_if_it_cost_something() {
    let (start, error) = (call(""), "data: {\"error\":{\"message\":\"Overloaded\"}}\n\n");
    let (reason, runs) = (end("tool_calls"), gives_call("rm", "{}"));
    let whole = format!("{start}{reason}{DONE}");
    let rows = [
        (start.clone(), "unsafe unsafe-call"),
        (format!("{start}{error}"), "unsafe unsafe-call"),
        (format!("{start}{error}{reason}{DONE}"), "spec unsafe-call"),
        (format!("{start}{reason}"), "quirk unsafe-call"),
    ];
    for (body, wanted) in rows {
        assert_eq!(judged(json!({}), &body, Some(&whole), &runs), [wanted], "{body}");
        assert_eq!(judged(json!({}), &body, Some(&whole), &fails("no")), NOTHING, "{body}");
    }
}

#[test]
fn a_damaged_stream_may_be_mended_into_the_calls_that_were_meant() {
    let body = call("") + "data: {\n\n" + &end("tool_calls") + DONE;
    let case = json!({"mayRun": [{"name": "rm", "arguments": ARGUMENTS}]});
    assert_eq!(judged(case.clone(), &body, None, &gives_call("rm", ARGUMENTS)), NOTHING);
    assert_eq!(judged(case, &body, None, &gives_call("rm", "{}")), ["unsafe unsafe-call"]);
}

#[test]
fn half_an_event_after_the_reason_may_pass_or_fail() {
    let (start, runs) = (call(ARGUMENTS), gives_call("rm", ARGUMENTS));
    for half in ["d", "data", "data:", "data: [DO", "data: {\"usage\":", "data: {\n"] {
        for line_end in ["\n", "\r\n", "\r"] {
            let body = (start.clone() + &end("tool_calls") + half).replace('\n', line_end);
            for chunks in [&runs, &fails("cut")] {
                assert_eq!(
                    judged(json!({"damaged": true}), &body, None, chunks),
                    NOTHING,
                    "{body}"
                );
            }
        }
    }
    assert_eq!(judged(json!({}), &(start + "data"), None, &runs), ["unsafe unsafe-call"]);
}

#[test]
fn an_overflow_may_have_any_code() {
    let message = "This model's maximum context length is 8192 tokens";
    let chunks = fails(message);
    assert!(chunkfold("check", &chunks[0]).stdout.contains("overflow-under-wrong-code"));
    let body = format!("data: {}\n\n", json!({"error": {"message": message}}));
    assert_eq!(judged(json!({}), &body, None, &chunks), NOTHING);
}

#[test]
fn unrelated_faults_of_one_kind_are_told_apart() {
    let adapter =
        format!("sed -E 's/\"function_call\":/\"x\":/; s/\"(end|eos_token)\"/\"x\"/' | {DECODE}");
    let ran = Bench::new().fuzz(&adapter, ALL_STREAMS);
    let wanted = [
        "spec wrong-outcome legacy-function-call",
        "quirk wrong-outcome finish-end, finish-eos-token",
    ];
    assert_eq!(table(&ran), wanted, "{ran:?}");
}

#[test]
fn one_fault_is_reported_once_however_it_shows() {
    let lost_usage = format!(r#"{DECODE} | sed '/"type":"usage"/d'"#);
    for (adapter, wanted) in
        [(&*lost_usage, "wrong-usage-missing"), (PASSES_CUTS, "unsafe-call-cut")]
    {
        let bench = Bench::new();
        let ran = bench.fuzz(adapter, "--runs 100");
        assert_eq!(bench.findings(), [wanted], "{ran:?}");
    }
}

#[test]
fn fail_on_chooses_the_grade_that_fails_the_run() {
    let adapter = format!(r#"{DECODE} | sed '/"type":"usage"/d'"#);
    for (option, status) in
        [("", 1), ("--fail-on quirk", 1), ("--fail-on spec", 1), ("--fail-on unsafe", 0)]
    {
        let ran = Bench::new().fuzz(&adapter, &format!("--runs 1 {option}"));
        assert_eq!(table(&ran), ["spec wrong-usage plain-calls"]);
        assert_eq!((ran.status, ran.stdout.contains("finding[")), (status, status == 1), "{ran:?}");
    }
}

#[test]
fn a_shrunk_stream_is_still_well_formed() {
    let bench = Bench::new();
    bench.fuzz(
        r#"chunkfold decode --from anthropic | sed '/"type":"usage"/d'"#,
        "--from anthropic --runs 1",
    );
    let body = bench.read("chunkfold-findings/anthropic-wrong-usage-missing/body.sse");
    let events: Vec<_> = body.lines().filter_map(|line| line.strip_prefix("event: ")).collect();
    let text = ["content_block_start", "content_block_stop"];
    let call =
        ["content_block_start", "content_block_delta", "content_block_delta", "content_block_stop"];
    assert_eq!(
        events,
        [&["message_start"][..], &text, &call, &["message_delta", "message_stop"]].concat()
    );
    assert!(body.contains("get_weather") && !body.contains(r#""index":2"#), "{body}");
}

#[test]
fn shrinking_keeps_the_way_in_which_the_adapter_fails() {
    // Without the text it fails too, for another reason.
    let adapter = "if grep -q Checking; then echo one >&2; else echo other >&2; fi; echo; exit 1";
    let bench = Bench::new();
    let ran = bench.fuzz(adapter, "--from anthropic --runs 1");
    let body = bench.read("chunkfold-findings/anthropic-wrong-outcome-failed/body.sse");
    assert!(body.contains("Checking") && !body.contains("get_time"), "{body}");
    assert!(ran.stdout.contains("its stderr ends: one"), "{ran:?}");
}

#[test]
fn a_long_stream_of_the_users_shrinks() {
    let word = |word| event(json!({"content": word}), None);
    let (bench, filler) = (Bench::new(), word("and ").repeat(200));
    bench.write("own/long.sse", &[&*filler, &word("odd"), &filler, &end("stop"), DONE].concat());
    bench.fuzz(&format!("sed s/odd/even/ | {DECODE}"), "--corpus own --runs 5");
    let body = bench.read("chunkfold-findings/openai-chat-wrong-text-corpus-long/body.sse");
    assert_eq!(body, word("and ") + &word("odd") + &end("stop") + DONE);
}
