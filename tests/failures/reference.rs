//! Compares us with the protocol's reference implementation, on cases from `reference.mjs`.

use std::path::Path;
use std::process::{Command, Stdio};

use chunkfold::{Code, Failure, normalize, render_chain};
use serde::Deserialize;

use crate::graph::{Node, first};
use crate::wordings::code_of;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Case {
    Wording { text: String, status: u16, overflow: bool, quota: bool },
    Error { nodes: Vec<JsonNode>, chain: String, failure: JsonFailure },
}

#[derive(Deserialize)]
struct JsonNode {
    name: String,
    message: String,
    own: bool,
    code: Option<String>,
    failure: Option<JsonFailure>,
    cause: Option<usize>,
    members: Vec<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonFailure {
    message: String,
    code: String,
    status: Option<u16>,
    provider_retry_after_ms: Option<u64>,
    request_id: Option<String>,
}

impl JsonNode {
    fn borrow(&self) -> Node<'_> {
        Node {
            name: &self.name,
            message: Some(&self.message),
            own: self.own,
            code: self.code.as_deref().map(Code::new),
            failure: self.failure.as_ref().map(JsonFailure::borrow),
            cause: self.cause,
            members: self.members.clone(),
        }
    }
}

impl JsonFailure {
    fn borrow(&self) -> Failure<'_> {
        let mut failure = Failure::unchecked(Code::new(&self.code), &self.message);
        failure.status = self.status;
        failure.provider_retry_after_ms = self.provider_retry_after_ms;
        failure.request_id = self.request_id.as_deref();
        failure
    }
}

fn generated_cases() -> String {
    let shared = std::env::var_os("CHUNKFOLD_SHARED").expect("CHUNKFOLD_SHARED names a folder");
    let output = Command::new("node")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/failures/reference.mjs"))
        .arg(Path::new(&shared).join("tools/reference.mjs"))
        .stderr(Stdio::inherit())
        .output()
        .expect("node runs");
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs node, npm and the folder that CHUNKFOLD_SHARED names"]
fn generated_cases_agree_with_the_reference() {
    let mut buffer = vec![0; 1 << 20];
    let (mut overflows, mut quotas, mut errors) = (0, 0, 0);
    for line in generated_cases().lines() {
        match serde_json::from_str(line).unwrap() {
            Case::Wording { text, status, overflow: true, quota: false } => {
                assert_eq!(code_of(Some(status), &text), "CONTEXT_WINDOW_EXCEEDED", "{line}");
                overflows += 1;
            }
            Case::Wording { text, status, overflow: false, quota: true } => {
                assert_eq!(code_of(Some(status), &text), "QUOTA", "{line}");
                quotas += 1;
            }
            Case::Wording { .. } => {}
            Case::Error { nodes, chain, failure } => {
                let nodes: Vec<_> = nodes.iter().map(JsonNode::borrow).collect();
                assert_eq!(render_chain(first(&nodes), &mut buffer), chain, "{line}");
                let finish = normalize(first(&nodes), false, &mut buffer);
                assert_eq!(finish.failure, Some(failure.borrow()), "{line}");
                errors += 1;
            }
        }
    }
    println!("{overflows} overflows, {quotas} quotas and {errors} errors agree");
    assert!(overflows > 1000 && quotas > 1000 && errors > 1000);
}
