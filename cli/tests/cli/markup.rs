use serde_json::json;

use crate::console::run_examples;
use crate::support::{CLEAN, chunkfold, lines, verdict};

const REPLY: &str = "--markup think --markup glm examples/streams/markup-reply.sse";
const TOOLS: &str =
    r#"{"name":"open_valve","parameters":{"properties":{"zone":{"type":"string"}}}}"#;

#[test]
fn the_page_shows_what_happens() {
    assert!(run_examples("docs/markup.md") > 0);
}

#[test]
fn it_is_off_by_default() {
    let report = chunkfold("assemble --json examples/streams/markup-reply.sse", "").report();
    assert_eq!(verdict(&report), "completed");
}

#[test]
fn each_command_gives_the_call_with_the_types_of_the_tools() {
    for command in ["assemble --json", "decode", "turn", "translate --to openai-chat"] {
        for (tools, zone) in [("", "4"), ("--tools /dev/stdin", "\"4\"")] {
            let ran = chunkfold(&format!("{command} {tools} {REPLY}"), TOOLS);
            let arguments = json!(format!("{{\"zone\":{zone}}}")).to_string();
            assert!(ran.status == 0 && ran.stdout.contains(&arguments), "{command}: {ran:?}");
        }
    }
}

#[test]
fn what_is_decoded_breaks_no_rule() {
    for ran in [
        chunkfold(&format!("check {REPLY}"), ""),
        chunkfold("check", chunkfold(&format!("decode {REPLY}"), "").stdout),
    ] {
        assert!(ran.status == 0 && ran.stdout.contains("10 chunks"), "{ran:?}");
    }
}

#[test]
fn a_limit_ends_what_is_decoded_in_an_error() {
    let ran = chunkfold(&format!("decode --max-blocks 2 {REPLY}"), "");
    assert!(ran.status == 1 && ran.stdout.contains("LIMIT_EXCEEDED"), "{ran:?}");
}

#[test]
fn check_keeps_no_content_and_reads_it_in_each_file() {
    let ran =
        chunkfold(&format!("check --max-bytes 1 {REPLY} examples/streams/markup-reply.sse"), "");
    assert!(ran.status == 0 && ran.stdout.matches("10 chunks").count() == 2, "{ran:?}");
}

#[test]
fn a_relay_and_an_unknown_name_are_refused() {
    for (args, why) in
        [("relay --markup glm", "use translate"), ("assemble --markup xml", "qwen-xml")]
    {
        let ran = chunkfold(args, "");
        assert!(ran.status == 2 && ran.stdout.is_empty() && ran.stderr.contains(why), "{ran:?}");
    }
}

#[test]
fn chunks_have_none_and_the_user_is_told() {
    for command in ["assemble", "check", "decode", "turn", "translate --to gemini"] {
        let ran = chunkfold(&format!("{command} --markup glm"), lines(&CLEAN));
        assert!(ran.stderr.contains("--markup is"), "{command}: {ran:?}");
    }
}
