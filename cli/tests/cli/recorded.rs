//! Comparisons with the reference package, and with streams that other people recorded.

use std::path::PathBuf;
use std::process::Command;

use crate::support::assert_auto_agrees;

fn shared() -> PathBuf {
    std::env::var_os("CHUNKFOLD_SHARED").expect("CHUNKFOLD_SHARED names the folder").into()
}

fn tool(name: &str, args: &[&str]) -> String {
    let mut tool = Command::new(shared().join("tools").join(name));
    tool.arg(env!("CARGO_BIN_EXE_chunkfold")).args(args).current_dir(shared().join("data"));
    let output = tool.output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
#[ignore = "needs CHUNKFOLD_SHARED"]
fn generated_streams_agree_with_the_reference() {
    assert_eq!(tool("parity", &["5000", "1"]), "5000 of 5000 streams agree with the reference\n");
}

#[test]
#[ignore = "needs CHUNKFOLD_SHARED"]
fn labelled_data_comes_out_as_labelled() {
    assert_eq!(tool("score", &["harness-logs"]), "92 of 92 right\n");
    assert_eq!(tool("score", &["error-wordings.jsonl"]), "31 of 31 right\n");
    assert_eq!(tool("score", &["tool-calls.jsonl"]), "106 of 106 right\n");
    assert_eq!(tool("score", &["recorded", "quirks"]), "247 of 247 right\n");
}

#[test]
#[ignore = "needs CHUNKFOLD_SHARED"]
fn auto_agrees_with_the_named_dialect_on_every_recording() {
    assert_auto_agrees(shared().join("data/recorded"));
}
