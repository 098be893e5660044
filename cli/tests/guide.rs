//! The guide to fuzzing adapters, and the glue that it offers for real SDKs.

#[path = "cli/console.rs"]
mod console;

#[test]
fn the_guide_shows_what_happens() {
    assert!(console::run_examples("docs/fuzzing-adapters.md") > 0);
}

/// No finding is new, and none has gone. `UPDATE_BASELINES=1` writes them anew.
#[test]
fn the_sdks_have_the_findings_of_their_baselines() {
    let sdks: [(_, _, &[_]); 3] = [
        ("node", "ai-sdk.ts", &["openai-chat", "openai-responses", "anthropic", "gemini"]),
        ("python3", "openai_sdk.py", &["openai-chat", "openai-responses"]),
        ("python3", "anthropic_sdk.py", &["anthropic"]),
    ];
    let update = std::env::var_os("UPDATE_BASELINES").map_or("", |_| "--update-baseline");
    let out = tempfile::tempdir().unwrap();
    for (program, glue, dialects) in sdks {
        let (name, _) = glue.split_once('.').unwrap();
        for dialect in dialects {
            let mut fuzz = console::shell(&format!(
                "chunkfold fuzz --adapter '{program} {glue}' --from {dialect} --http --resident \
                 --out \"$OUT\" --baseline baselines/{name}.json {update} 2>&1"
            ));
            fuzz.env("OUT", out.path()).current_dir(console::root().join("examples/adapters"));
            let ran = fuzz.output().unwrap();
            let said = String::from_utf8(ran.stdout).unwrap();
            assert!(
                ran.status.success() && !said.contains("did not show"),
                "{glue}, {dialect}: {said}"
            );
        }
    }
}
