use std::io::{BufRead, BufReader, Write};

use crate::support::{CLEAN, chunkfold, command, lines, start, verdict};

const TEXT: &str = "data: {\"id\":\"r\",\"choices\":[{\"delta\":{\"content\":\"Hi\"}}]}\n\n";
const CALL: &str = "data: {\"choices\":[{\"delta\":{\"tool_calls\":[{\"id\":\"a.b\",\"function\":{\"name\":\"ls\",\"arguments\":\"{}\"}}]}}]}\n\n";
const END: &str = "data: {\"choices\":[{\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n";
const COMMANDS: [&str; 2] = ["translate --to anthropic", "relay"];

fn outcome(body: &str) -> String {
    verdict(&chunkfold("assemble --json", body).report()).to_owned()
}

#[test]
fn a_translation_reports_its_losses() {
    for whole in ["", "--whole"] {
        let ran =
            chunkfold(&format!("translate --to anthropic {whole}"), [TEXT, CALL, END].concat());
        assert_eq!((ran.status, &*ran.stderr), (0, "lost: id 1\n"));
        assert_eq!(outcome(&ran.stdout), "tool-calls");
        assert_eq!(ran.stdout.lines().count() == 1, whole == "--whole");
    }
}

#[test]
fn a_good_body_is_relayed_as_it_is() {
    let body = [": hello\r\n\r\n", TEXT, CALL, END].concat();
    let ran = chunkfold("relay", &body);
    assert_eq!((ran.status, ran.stdout, &*ran.stderr), (0, body, ""));
}

#[test]
fn a_saved_response_s_status_counts() {
    let saved = "HTTP/1.1 429 Too Many Requests\r\n\r\nLater.";
    for command in COMMANDS {
        let ran = chunkfold(&format!("{command} --whole --from openai-chat"), saved);
        assert!(ran.status == 1 && ran.stdout.starts_with('{'), "{ran:?}");
        assert!(ran.stdout.contains("rate_limit"), "{ran:?}");
    }
}

#[test]
fn chunks_take_the_host_s_identity() {
    let ran =
        chunkfold("translate --to openai-chat --whole --id r --model m --created 7", lines(&CLEAN));
    assert!(
        ran.stdout.starts_with(r#"{"id":"r","object":"chat.completion","created":7,"model":"m""#)
    );
}

#[test]
fn a_cut_a_limit_and_an_undeclared_call_end_in_an_error() {
    let good = [TEXT, CALL, END].concat();
    let cases = [
        ("", &[TEXT, CALL].concat()),
        ("--max-bytes 4", &good),
        ("--tools examples/tools.json", &good),
    ];
    for command in COMMANDS {
        for (options, body) in cases {
            let ran = chunkfold(&format!("{command} {options}"), body);
            assert!(ran.status == 1 && !ran.stdout.contains("\"arguments\""), "{ran:?}");
            assert_eq!(outcome(&ran.stdout), "SERVER", "{ran:?}");
        }
    }
}

#[test]
fn text_comes_out_while_the_input_is_open() {
    for name in COMMANDS {
        let mut child = start(&mut command(name));
        child.stdin.as_mut().unwrap().write_all(TEXT.as_bytes()).unwrap();
        let mut output = BufReader::new(child.stdout.as_mut().unwrap()).lines();
        assert!(output.any(|line| line.unwrap().contains("\"Hi\"")));
        assert_eq!(child.wait().unwrap().code(), Some(1));
    }
}

#[test]
fn wrong_usage_names_its_cause() {
    for (args, cause) in [
        ("translate", "--to"),
        ("translate --to chunks", "gemini"),
        ("relay examples/streams/dirty-chunks.jsonl", "cannot be relayed"),
        ("translate --to gemini absent.sse", "absent.sse"),
    ] {
        let ran = chunkfold(args, "");
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
}
