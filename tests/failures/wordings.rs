//! Providers' wordings, from `tests/data/error-wordings.jsonl`. Some are shortened, those of the
//! vendor `generic` stand for no one vendor, and all the codes are model-labelled.

use chunkfold::Classifier;
use serde::Deserialize;

#[derive(Deserialize)]
struct Wording {
    vendor: String,
    status: Option<u16>,
    detail: String,
    code: String,
}

pub fn code_of(status: Option<u16>, body: &str) -> String {
    let mut classifier = Classifier::new();
    status.inspect(|&status| classifier.add_status(status));
    classifier.add_body(body);
    classifier.classify().code().to_string()
}

fn wordings() -> impl Iterator<Item = Wording> {
    let lines = include_str!("../data/error-wordings.jsonl").lines();
    lines.map(|line| serde_json::from_str(line).unwrap())
}

fn assert_all_right(classify: impl Fn(&Wording) -> String) {
    let wrong: Vec<_> = wordings()
        .map(|row| (classify(&row), row))
        .filter(|(got, row)| *got != row.code)
        .map(|(got, row)| format!("{}: {got}, not {}: {}", row.vendor, row.code, row.detail))
        .collect();
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn each_wording_gets_its_code() {
    assert_all_right(|row| code_of(row.status, &row.detail));
}

#[test]
fn a_wording_gets_the_same_code_as_the_escaped_message_of_a_body() {
    assert_all_right(|row| {
        let escaped: String = row.detail.encode_utf16().map(|u| format!("\\u{u:04x}")).collect();
        code_of(row.status, &format!(r#"{{"error":{{"message":"{escaped}"}}}}"#))
    });
}

#[test]
fn case_and_separators_do_not_matter() {
    for wording in
        ["CONTEXT_LENGTH_EXCEEDED", "context-length-exceeded", "cOnTeXt\r\n lEnGtH\u{a0}eXcEeDeD"]
    {
        assert_eq!(code_of(None, wording), "CONTEXT_WINDOW_EXCEEDED", "{wording}");
    }
}

#[test]
fn a_phrase_inside_a_longer_word_does_not_count() {
    for wording in
        ["subcontext length exceeded", "the input exceeds contextual bounds", "accurate limit"]
    {
        assert_eq!(code_of(None, wording), "UNKNOWN", "{wording}");
    }
}

#[test]
fn a_phrase_is_found_at_the_end_of_ten_megabytes() {
    let message = "a 0123456789 zzzzzzzzzzzzzzzzzzzzzzzzzz ".repeat(250_000) + "out of credits";
    assert_eq!(code_of(Some(500), &message), "QUOTA");
}
