//! Runs the `console` blocks of a page: a line that begins with `$ ` is a command, and the lines
//! after it are all that it prints. A line `...` stands for any lines.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A shell that finds `chunkfold`, and whose output is not coloured.
pub fn shell(script: &str) -> Command {
    let programs = Path::new(env!("CARGO_BIN_EXE_chunkfold")).parent().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).stdin(Stdio::null()).env_remove("CLICOLOR_FORCE");
    shell.env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()));
    shell
}

/// Gives the number of examples.
pub fn run_examples(page: &str) -> usize {
    let text = fs::read_to_string(root().join(page)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(root().join("examples"), folder.path().join("examples")).unwrap();
    let blocks = text.split("```console").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let examples: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    for example in &examples {
        let example = example.replace("\\\n", "");
        let (command, wanted) = example.split_once('\n').unwrap_or((&example, ""));
        let command = match command.split_once(" -- ") {
            Some((cargo, args)) if cargo.starts_with("cargo run") => format!("chunkfold {args}"),
            _ => command.to_owned(),
        };
        let output = shell(&format!("exec 2>&1; {command}")).current_dir(&folder).output().unwrap();
        let got = String::from_utf8(output.stdout).unwrap();
        let [got_lines, wanted] =
            [&got, wanted].map(|text| Vec::from_iter(text.trim_end().lines()));
        assert!(fits(&got_lines, &wanted), "{page}: `{command}` prints\n{got}");
    }
    examples.len()
}

fn fits(got: &[&str], wanted: &[&str]) -> bool {
    match wanted {
        [] => got.is_empty(),
        ["...", rest @ ..] => (0..=got.len()).any(|skipped| fits(&got[skipped..], rest)),
        [line, rest @ ..] => got.first() == Some(line) && fits(&got[1..], rest),
    }
}
