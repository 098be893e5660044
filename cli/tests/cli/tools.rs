//! `assemble --tools`.

use serde_json::json;

use crate::support::*;

const TOOLS: &str =
    r#"{"tools":[{"name":"set_pin","input_schema":{"properties":{"pin":{"maximum":31}}}}]}"#;

fn assemble(args: &str, files: &[&[u8]]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let mut args = format!("assemble {args}");
    for (number, bytes) in files.iter().enumerate() {
        let path = folder.path().join(format!("{number}.json"));
        std::fs::write(&path, bytes).unwrap();
        args += &format!(" --tools '{}'", path.display());
    }
    let calls = [("set_pin", r#"{"pin":1}"#), ("set_pin", r#"{"pin":32}"#), ("rm", "{}")];
    let ends = calls.iter().enumerate().map(|(index, (name, arguments))| {
        let call = json!({"type": "tool-call", "id": format!("c{index}"), "name": name, "arguments": arguments});
        json!({"type": "block-end", "index": index, "block": call}).to_string()
    });
    chunkfold(&args, ends.collect::<String>() + STOP)
}

#[test]
fn calls_are_judged_against_the_file() {
    let ran = assemble("--json", &[TOOLS.as_bytes()]);
    let outcome = &ran.report()["outcome"];
    assert_eq!((ran.status, &*ran.stderr), (0, ""));
    assert_eq!(
        outcome["toolCalls"],
        json!([{"id": "c0", "name": "set_pin", "arguments": "{\"pin\":1}"}])
    );
    let rejected = json!([
        {"id": "c1", "name": "set_pin", "arguments": "{\"pin\":32}", "code": "INVALID_ARGS",
            "answer": "Error: invalid arguments: \"pin\" must be at most 31"},
        {"id": "c2", "name": "rm", "arguments": "{}", "code": "UNKNOWN_TOOL",
            "answer": "Error: unknown tool \"rm\""},
    ]);
    assert_eq!(outcome["rejectedToolCalls"], rejected);
    assert!(assemble("", &[TOOLS.as_bytes()]).stdout.contains("UNKNOWN_TOOL: unknown tool \"rm\""));

    let saved =
        format!("\u{feff}{}\r\n\r\n", TOOLS.replace(':', ":\r\n  ").replace("_p", "_\\u0070"));
    assert_eq!(assemble("--json", &[saved.as_bytes()]), ran);
    let both = assemble("--json", &[TOOLS.as_bytes(), br#"["rm"]"#]).report();
    assert_eq!(both["outcome"]["toolCalls"][1]["name"], "rm");
}

#[test]
fn a_file_that_cannot_be_used_stops_the_command() {
    let files: [(&[u8], _); 3] = [
        (b"[\n\"a\",]", "is not one JSON value: expected value at line 2"),
        (b"\xff\xfe[\0]\0", "is not UTF-8"),
        (
            br#"[{"name":"a","parameters":{"type":1}}]"#,
            "tool \"a\": expected the name of a type at #/type",
        ),
    ];
    for (file, cause) in files {
        let ran = assemble("--json", &[file]);
        assert_eq!((ran.status, &*ran.stdout), (2, ""));
        assert!(ran.stderr.contains(&format!("0.json: {cause}")), "{ran:?}");
    }
    assert_eq!(assemble("--tools no-such-file", &[]).status, 2);
}

#[test]
fn what_will_not_be_checked_is_a_warning() {
    let schema = json!({"allOf": vec![json!({"pattern": "a"}); 12]});
    let ran =
        assemble("--json", &[json!({"name": "rm", "parameters": schema}).to_string().as_bytes()]);
    assert_eq!((ran.status, &ran.report()["outcome"]["toolCalls"][0]["name"]), (0, &json!("rm")));
    assert!(
        ran.stderr.starts_with("warning: tool \"rm\": \"pattern\" is not checked at #/allOf/0/")
    );
    assert!(
        ran.stderr.ends_with("#/allOf/9/pattern\nwarning: also not checked: 2 more keywords\n")
    );
    assert!(assemble("", &[b"{}"]).stderr.contains("declares no tool"));
}
