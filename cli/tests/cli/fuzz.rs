//! `chunkfold fuzz` on adapters that work, and on adapters with one planted fault.

mod grades;
mod kept;
pub mod serving;

use std::fs;
use std::process::Command;

use chunkfold::Format;
use tempfile::TempDir;

use crate::support::*;

pub const DECODE: &str = "chunkfold decode --from openai-chat";

/// An adapter that takes the end of the body for the end of the reply.
pub const PASSES_CUTS: &str =
    r"{ cat; printf '\n\ndata: [DONE]\n\n'; } | chunkfold decode --from openai-chat";

/// The report's table, with one space between its cells.
pub fn table(ran: &Ran) -> Vec<String> {
    let rows = ran.stdout.lines().skip_while(|line| !line.starts_with("grade ")).skip(1);
    let tidy = |row: &str| Vec::from_iter(row.split_whitespace()).join(" ");
    rows.take_while(|row| !row.is_empty()).map(tidy).collect()
}

/// A folder to fuzz in.
pub struct Bench(pub TempDir);

impl Bench {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn command(&self, adapter: &str, options: &str) -> Command {
        let dialect = if options.contains("--from") { "" } else { "--from openai-chat" };
        let mut command = command(&format!("fuzz --adapter \"$ADAPTER\" {dialect} {options}"));
        command.env("ADAPTER", adapter).current_dir(&self.0);
        command
    }

    pub fn fuzz(&self, adapter: &str, options: &str) -> Ran {
        run(&mut self.command(adapter, options), "")
    }

    /// The saved findings' names, less the dialect.
    pub fn findings(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path().join("chunkfold-findings")).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.map(|name| name.replace("openai-chat-", "")).collect();
        names.sort();
        names
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }
}

/// The fault is found with the default settings, and its saved case tells it from a sound adapter.
fn assert_caught(adapter: &str, finding: &str) -> String {
    let bench = Bench::new();
    let ran = bench.fuzz(adapter, "");
    assert_eq!(ran.status, 1, "{ran:?}");
    assert!(bench.findings().contains(&finding.to_owned()), "{}", ran.stdout);
    let folder = format!("chunkfold-findings/openai-chat-{finding}");
    assert_eq!(bench.fuzz(adapter, &format!("--replay {folder}")).status, 1);
    assert_eq!(bench.fuzz(DECODE, &format!("--replay {folder}")).status, 0);
    bench.read(&format!("{folder}/body.sse"))
}

#[test]
fn our_own_decoder_has_no_finding() {
    for dialect in Format::ALL.iter().filter(|&&format| format != Format::Chunks) {
        let adapter = format!("chunkfold decode --from {dialect}");
        // Each stream is met unchanged.
        let runs = if *dialect == Format::OpenAiChat { 190 } else { 80 };
        let ran = Bench::new().fuzz(&adapter, &format!("--from {dialect} --runs {runs}"));
        if dialect.as_str().starts_with("bedrock") {
            let offered = "openai-chat, anthropic, openai-responses, gemini, gemini-interactions";
            assert!(ran.status == 2 && ran.stderr.contains(offered), "{ran:?}");
        } else {
            assert_eq!(
                (ran.status, ran.stdout.clone()),
                (0, format!("0 findings in {runs} cases\n")),
                "{ran:?}"
            );
        }
    }
}

#[test]
fn a_cut_stream_passed_as_finished_is_caught() {
    assert_caught(PASSES_CUTS, "unsafe-call-cut");
}

#[test]
fn parallel_calls_merged_are_caught() {
    let merge = r#"sed -E 's/"index":1,"id":"[^"]*"(.*)"name":"[^"]*",/"index":0\1/; s/"index":1/"index":0/'"#;
    assert_caught(&format!("{merge} | {DECODE}"), "wrong-calls-count");
}

#[test]
fn an_id_blanked_by_a_later_delta_is_caught() {
    let blank = r#"case $body in *'"id":""'*) sed 's/"id":"[^"]*"/"id":""/' ;; *) cat ;; esac"#;
    assert_caught(
        &format!(r#"body=$(cat; echo .); printf %s "${{body%.}}" | {DECODE} | {blank}"#),
        "wrong-calls-id-tool-identity-blanked",
    );
}

#[test]
fn an_ignored_error_event_is_caught() {
    assert_caught(&format!(r#"sed '/"error":{{/d' | {DECODE}"#), "false-success-error");
}

#[test]
fn lost_block_ends_are_caught() {
    assert_caught(&format!("{DECODE} | sed /block-end/d"), "finish-with-open-blocks");
}

#[test]
fn crlf_not_understood_is_caught_and_shrunk() {
    let body =
        assert_caught(&format!(r"LC_ALL=C tr '\r' x | {DECODE}"), "wrong-outcome-failed-crlf");
    assert!(body.contains("\r\n") && body.matches("data:").count() <= 4, "{body}");
}

#[test]
fn a_reader_that_cannot_join_pieces_is_caught() {
    let ran = Bench::new().fuzz(&format!("dd bs=1000000 count=1 | {DECODE}"), "--runs 10");
    assert!(ran.stdout.contains("sent in small pieces"), "{ran:?}");
}

#[test]
fn a_nonzero_exit_is_a_failure_unless_a_finish_came_first() {
    let throws = format!(r#"{DECODE} | sed '/"kind":"error"/d'; exit 3"#);
    assert_eq!(Bench::new().fuzz(&throws, "--runs 40").status, 0);
    let silent = Bench::new().fuzz(&throws.replace("exit 3", "exit 0"), "--runs 40");
    assert!(silent.stdout.contains("finding[missing-finish]"), "{silent:?}");
}

#[test]
fn allow_mutes_one_kind() {
    let adapter = format!(r#"{DECODE} | sed '/"type":"usage"/d'"#);
    assert_eq!(Bench::new().fuzz(&adapter, "--runs 3 --allow wrong-text").status, 1);
    assert_eq!(Bench::new().fuzz(&adapter, "--runs 3 --allow wrong-usage").status, 0);
}

#[test]
fn the_seed_alone_decides_the_cases() {
    let bodies = |options: &str| {
        let bench = Bench::new();
        bench.fuzz(
            &format!("tee -a seen >body; {DECODE} body"),
            &format!("--runs 8 --jobs 1 {options}"),
        );
        String::from_utf8_lossy(&fs::read(bench.0.path().join("seen")).unwrap()).into_owned()
    };
    assert_eq!(bodies(""), bodies("--seed 1"));
    assert_ne!(bodies(""), bodies("--seed 2"));
}

#[test]
fn a_corpus_is_used_and_never_reaches_a_shell() {
    let (bench, hostile) = (Bench::new(), "$(touch owned)';touch owned;'");
    let body = format!(
        "data: {{\"choices\":[{{\"delta\":{{\"content\":\"{hostile}\"}}}}]}}\n\ndata: [DONE]\n\n"
    );
    fs::create_dir(bench.0.path().join("corpus")).unwrap();
    assert_eq!(bench.fuzz(DECODE, "--corpus corpus").status, 2);
    fs::write(bench.0.path().join("corpus").join(hostile), body).unwrap();

    let ran = bench.fuzz(&format!("sed s/touch/x/ | {DECODE}"), "--corpus corpus --runs 6");
    assert_eq!(bench.findings(), ["wrong-text-corpus---touch-owned---touch-owned--"]);
    let again = ran.stdout.lines().find_map(|line| line.strip_prefix("   = again: ")).unwrap();
    assert_eq!(run(crate::console::shell(again).current_dir(&bench.0), "").status, 1);
    assert!(!bench.0.path().join("owned").exists());
}

#[test]
fn a_corpus_that_cannot_be_read_is_warned_of() {
    let bench = Bench::new();
    bench.write("corpus/other.sse", "data: {\"type\":\"message_start\",\"message\":{}}\n\n");
    bench.write("corpus/refused.sse", "data: {\"error\":{\"message\":\"Overloaded\"}}\n\n");
    let ran = bench.fuzz(DECODE, "--corpus corpus --runs 1");
    assert!(ran.status == 0 && ran.stderr.lines().count() == 1, "{ran:?}");
    assert!(ran.stderr.contains("other.sse counts as damaged"), "{ran:?}");
}
