use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{fs, thread};

use serde_json::Value;

use crate::console::{root, shell};

pub const DIALECTS: [&str; 4] = ["openai-chat", "anthropic", "openai-responses", "gemini"];

pub const START: &str = r#"{"type":"block-start","index":0,"blockType":"text"}"#;
pub const DELTA: &str = r#"{"type":"text-delta","index":0,"text":"Hi"}"#;
pub const END: &str = r#"{"type":"block-end","index":0,"block":{"type":"text","text":"Hi"}}"#;
pub const STOP: &str = r#"{"type":"finish","reason":{"kind":"stop"}}"#;
pub const CLEAN: [&str; 4] = [START, DELTA, END, STOP];

#[derive(Debug, PartialEq)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn reports(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn report(&self) -> Value {
        let mut reports = self.reports();
        assert_eq!(reports.len(), 1, "{self:?}");
        reports.remove(0)
    }
}

pub fn lines(lines: &[&str]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// `args` are shell words.
pub fn command(args: &str) -> Command {
    let mut command = shell(&format!("exec chunkfold {args}"));
    command.current_dir(root());
    command
}

pub fn start(command: &mut Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = start(command);
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap(), stdout, stderr }
}

pub fn chunkfold(args: &str, input: impl AsRef<[u8]>) -> Ran {
    run(&mut command(args), input)
}

/// The code of a report's failure, or else its outcome's kind.
pub fn verdict(report: &Value) -> &str {
    let outcome = &report["outcome"];
    outcome["failure"]["code"].as_str().or(outcome["kind"].as_str()).unwrap()
}

pub fn message(report: &Value) -> &str {
    report["outcome"]["failure"]["message"].as_str().unwrap()
}

/// Each violation as `rule@line`.
pub fn places(report: &Value) -> Vec<String> {
    let place = |found: &Value| format!("{}@{}", found["rule"].as_str().unwrap(), found["line"]);
    report["violations"].as_array().unwrap().iter().map(place).collect()
}

/// The bodies in `folder/DIALECT`, each with its dialect.
pub fn bodies(folder: PathBuf) -> Vec<(&'static str, PathBuf)> {
    let of_dialect = |dialect| {
        fs::read_dir(folder.join(dialect))
            .unwrap()
            .map(move |entry| (dialect, entry.unwrap().path()))
    };
    let mut bodies: Vec<_> = DIALECTS.into_iter().flat_map(of_dialect).collect();
    bodies.retain(|(_, path)| path.extension().unwrap() == "sse");
    assert!(bodies.len() > 50);
    bodies
}

pub fn assert_auto_agrees(folder: PathBuf) {
    for (dialect, path) in bodies(folder) {
        let body = fs::read(&path).unwrap();
        let named = chunkfold(&format!("assemble --json --from {dialect}"), &body);
        assert_eq!(chunkfold("assemble --json", &body), named, "{path:?}");
    }
}
