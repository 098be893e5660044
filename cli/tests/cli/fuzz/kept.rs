//! The files of `chunkfold fuzz` that users keep: baselines, findings and fixtures.
//! Releases wrote those in `cli/tests/kept`, which are never edited.

use std::fs;

use serde_json::Value;

use crate::console::root;
use crate::fuzz::{Bench, DECODE, PASSES_CUTS, table};
use crate::support::*;

const LOSES_USAGE: &str = r#" | sed '/"type":"usage"/d'"#;

fn kept(name: &str) -> String {
    format!("'{}'", root().join("cli/tests/kept").join(name).display())
}

#[test]
fn a_baseline_lets_only_what_is_new_fail() {
    let (bench, options) = (Bench::new(), "--runs 30 --baseline known.json");
    let missing = bench.fuzz(PASSES_CUTS, options);
    assert!(missing.status == 2 && missing.stderr.contains("--update-baseline"), "{missing:?}");
    assert_eq!(bench.fuzz(PASSES_CUTS, &format!("{options} --update-baseline")).status, 0);

    let again = bench.fuzz(PASSES_CUTS, options);
    let wanted = "the baseline knows 1 other finding\n0 findings in 30 cases\n";
    assert_eq!((again.status, &*again.stdout), (0, wanted));
    let replay = "--replay chunkfold-findings --baseline known.json";
    assert_eq!(bench.fuzz(PASSES_CUTS, replay).status, 0);

    let worse = bench.fuzz(&format!("{PASSES_CUTS}{LOSES_USAGE}"), options);
    assert_eq!(
        (worse.status, table(&worse).concat()),
        (1, "spec wrong-usage plain-text, plain-calls".into())
    );
    let repaired = bench.fuzz(DECODE, options);
    assert!(repaired.status == 0 && repaired.stdout.contains("did not show"), "{repaired:?}");
}

#[test]
fn a_baseline_knows_a_finding_by_stream_kind_and_grade() {
    let entry =
        r#"{"dialect":"openai-chat","stream":"plain-calls","kind":"wrong-usage","grade":"spec"}"#;
    let edits = [
        ("spec", "unsafe", 0),
        ("spec", "quirk", 1),
        ("plain-calls", "plain-text", 1),
        ("wrong-usage", "a-later-kind", 1),
        ("openai-chat", "gemini", 1),
        ("spec", "grave", 2),
    ];
    for (old, new, status) in edits {
        let (bench, entry) = (Bench::new(), entry.replace(old, new));
        bench.write("known", &format!("\u{feff}{{\r\n\"version\":1,\"known\":[{entry}]}}\r\n"));
        let ran = bench.fuzz(&format!("{DECODE}{LOSES_USAGE}"), "--runs 1 --baseline known");
        assert_eq!(ran.status, status, "{entry}: {ran:?}");
    }
}

#[test]
fn an_update_leaves_other_dialects_alone() {
    let (bench, update) = (Bench::new(), "--runs 1 --baseline known --update-baseline");
    bench.fuzz(&format!("{DECODE}{LOSES_USAGE}"), update);
    bench.fuzz(&format!("chunkfold decode{LOSES_USAGE}"), &format!("{update} --from gemini"));
    assert_eq!(bench.read("known").matches("wrong-usage").count(), 2);
    bench.fuzz(DECODE, update);
    let known = bench.read("known");
    assert!(known.contains("gemini") && !known.contains("openai-chat"), "{known}");
}

#[test]
fn a_run_that_stops_early_neither_passes_nor_writes_a_baseline() {
    let (bench, options) = (Bench::new(), "--runs 9 --jobs 1 --timeout 0.05 --fail-on unsafe");
    assert_eq!(bench.fuzz("sleep 300", options).status, 1);
    let ran = bench.fuzz("sleep 300", &format!("{options} --baseline known --update-baseline"));
    assert!(ran.status == 2 && ran.stderr.contains("stopped early"), "{ran:?}");
    assert!(!bench.0.path().join("known").exists());
}

#[test]
fn a_kept_baseline_opens() {
    let options = format!("--runs 1 --baseline {}", kept("baseline-1.json"));
    let ran = Bench::new().fuzz(&format!("{DECODE}{LOSES_USAGE}"), &options);
    assert!(ran.status == 0 && ran.stdout.contains("knows 1 other finding"), "{ran:?}");
}

#[test]
fn kept_findings_replay_alone_and_together() {
    let bench = Bench::new();
    for name in ["findings/first-release", "findings/graded"] {
        let options = format!("--replay {}", kept(name));
        assert_eq!(bench.fuzz(DECODE, &options).stdout, "0 findings in 1 case\n");
        let ran = bench.fuzz(PASSES_CUTS, &options);
        assert!(ran.status == 1 && table(&ran)[0].starts_with("unsafe unsafe-call"), "{ran:?}");
    }
    let options = format!("--replay {}", kept("findings"));
    assert_eq!(bench.fuzz(DECODE, &options).stdout, "0 findings in 2 cases\n");
    assert!(bench.fuzz(PASSES_CUTS, &options).stdout.ends_with("2 findings in 2 cases\n"));
}

#[test]
fn what_cannot_be_replayed_says_why() {
    let bench = Bench::new();
    let refusal = |options: &str| {
        let ran = bench.fuzz(DECODE, options);
        assert_eq!(ran.status, 2, "{ran:?}");
        ran.stderr
    };
    assert!(refusal("--replay .").contains("has a case.json"));
    let case = r#"{"version":1,"dialect":"openai-chat","http":false,"description":"d","damaged":true,"splits":[2,99]}"#;
    bench.write("a/body.sse", ": cut");
    bench.write("a/case.json", case);
    assert!(refusal("--replay . --from gemini").contains("needs --from openai-chat"));

    bench.write("b/case.json", &case.replace("openai-chat", "gemini"));
    let mixed = bench.fuzz(DECODE, "--replay .");
    assert_eq!(mixed.stdout, "0 findings in 1 case\n");
    assert!(mixed.stderr.contains("left out 1 finding"), "{mixed:?}");
    bench.write("b/case.json", r#"{"version":2}"#);
    assert!(refusal("--replay .").contains("needs a later chunkfold"));
    fs::write(bench.0.path().join("b/case.json"), b"\xff\xfe{\0").unwrap();
    assert!(refusal("--replay .").contains("case.json: is not UTF-8"));
}

fn export(bench: &Bench, options: &str) -> Ran {
    let mut command = command(&format!("fuzz --from openai-chat --export out {options}"));
    run(command.current_dir(&bench.0), "")
}

#[test]
fn fixtures_are_the_cases_of_a_run_with_their_results() {
    let (bench, options) = (Bench::new(), "--runs 12 --seed 5");
    assert_eq!(export(&bench, options).stdout, "12 fixtures in out\n");
    let entries = fs::read_dir(bench.0.path().join("out")).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().unwrap() == "sse");
    paths.sort();
    for path in &paths {
        let fixture: Value =
            serde_json::from_slice(&fs::read(path.with_extension("json")).unwrap()).unwrap();
        let report =
            chunkfold("assemble --json --from openai-chat", fs::read(path).unwrap()).report();
        assert_eq!(fixture["results"][0]["outcome"], report["outcome"]["kind"], "{path:?}");
        assert_eq!(fixture["results"][0]["usage"], report["usage"], "{path:?}");
    }

    bench.fuzz(&format!("tee -a seen >body; {DECODE} body"), &format!("{options} --jobs 1"));
    let bodies: Vec<_> = paths.iter().flat_map(|path| fs::read(path).unwrap()).collect();
    assert_eq!(bodies, fs::read(bench.0.path().join("seen")).unwrap());
}

#[test]
fn a_fixture_has_all_that_a_kept_one_has() {
    let bench = Bench::new();
    assert_eq!(
        export(&bench, &format!("--replay {}", kept("findings"))).stdout,
        "2 fixtures in out\n"
    );
    let old =
        |end| fs::read_to_string(root().join(format!("cli/tests/kept/fixture-1.{end}"))).unwrap();
    assert_eq!(bench.read("out/graded.sse"), old("sse"));
    let [new, old] =
        [bench.read("out/graded.json"), old("json")].map(|it| it.parse::<Value>().unwrap());
    for (key, value) in old.as_object().unwrap() {
        assert_eq!(&new[key], value, "{key}");
    }
}
