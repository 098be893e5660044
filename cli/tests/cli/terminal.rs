//! What people see, and when.

use std::io::{Read, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::support::*;

#[test]
fn text_shows_before_the_input_ends() {
    let log =
        format!(r#"{{"type":"assistant/chunk","data":{{"turn":1,"step":1,"chunk":{DELTA}}}}}"#);
    let event = "data: {\"id\":\"c\",\"choices\":[{\"delta\":{\"content\":\"Hi\"}}]}\n";
    for (args, first) in
        [("assemble", event), ("assemble", DELTA), ("assemble", &log), ("decode", event)]
    {
        let mut child = start(&mut command(args));
        let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        writeln!(stdin, "{first}").unwrap();
        let (sender, shown) = mpsc::channel();
        thread::spawn(move || {
            let (mut seen, mut byte) = (Vec::new(), [0]);
            while !seen.ends_with(b"Hi") {
                stdout.read_exact(&mut byte).unwrap();
                seen.extend(byte);
            }
            sender.send(())
        });
        shown.recv_timeout(Duration::from_secs(60)).expect(first);
        drop(stdin);
        child.wait().unwrap();
    }
}

#[test]
fn the_text_shown_is_the_text_assembled() {
    let delta = |index, text| format!(r#"{{"type":"text-delta","index":{index},"text":"{text}"}}"#);
    let input = [
        delta(0, r"a\n\nb\ud83d"),
        delta(0, r"\ude00"),
        delta(1, r"c\r\n"),
        END.into(),
        delta(0, "lost"),
    ];
    let shown = chunkfold("assemble", input.join("\n")).stdout;
    let wanted = "text       a\n\n           b😀\ntext       c\nreplaced   Hi\noutcome    failed";
    assert!(shown.starts_with(wanted), "{shown}");
}

#[test]
fn a_call_that_is_not_handed_out_is_not_shown_as_runnable() {
    let call = r#"{"type":"tool-call-delta","index":0,"id":"c","name":"rm","argumentsDelta":"{}"}"#;
    assert!(chunkfold("assemble", call).stdout.starts_with("withheld   c rm {}\n"));
}

#[test]
fn no_control_character_is_printed_raw() {
    let wild = "\u{1b}[2J\u{7}\r\u{8}\u{7f}\u{9b}\u{202e}\u{200e}\u{200f}\u{61c}\u{2067}\noutcome    completed";
    let chunks = [
        json!({"type": "text-delta", "index": 0, "text": wild}),
        json!({"type": "tool-call-delta", "index": 1, "id": wild, "name": wild, "argumentsDelta": wild}),
        json!({"type": "block-end", "index": 2, "block": {"type": wild}}),
        json!({"type": "finish", "reason": {"kind": wild}}),
        json!({"type": "finish", "reason": {"kind": "error", "failure": {"message": wild, "code": wild}}}),
        json!({"type": wild}),
    ];
    for count in 1..=chunks.len() {
        let input: String = chunks[..count].iter().map(|chunk| format!("{chunk}\n")).collect();
        for args in ["assemble", "assemble --json", "check", "decode", "check \"$NAME\""] {
            let ran = run(command(args).env("NAME", "\u{1b}[2J"), &input);
            let printed = ran.stdout + &ran.stderr;
            assert!(
                !printed.contains(|c: char| "\u{202e}\u{200e}\u{200f}\u{61c}\u{2067}".contains(c)
                    || c.is_control() && c != '\n'),
                "{printed:?}"
            );
            assert!(!printed.contains("\noutcome    completed"), "{printed}");
        }
        assert_eq!(chunkfold("assemble --json", input).report()["blocks"][0]["text"], wild);
    }
}

#[test]
fn colour_is_for_people_and_never_in_json() {
    let is_coloured = |args| {
        let mut command = command(args);
        run(command.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR"), DELTA)
            .stdout
            .contains('\u{1b}')
    };
    assert_eq!(
        ["assemble", "check", "assemble --json", "decode"].map(is_coloured),
        [true, true, false, false]
    );
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    for args in ["assemble", "assemble --json", "check", "decode", "classify -"] {
        let (_, mut closed) = std::io::pipe().unwrap();
        // Another test's child holds the reading end for a moment, if it is just starting.
        while closed.write(b" ").is_ok() {}
        let mut command = command(args);
        command.stdin(Stdio::piped()).stdout(closed).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(DELTA.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(141), vec![]), "{args}");
    }
}
