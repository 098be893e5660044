//! Providers' wordings, from `tests/data/error-wordings.jsonl`. The codes there are model-labelled.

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
