//! The reports that `--json` prints. Scripts rely on these shapes.

use std::io;

use chunkfold::{Block, Blocks, Failure, Outcome, Reply, ToolCall, WriteJson};
use serde::Serialize;
use serde_json::value::RawValue;

use super::diagnostic::Diagnostics;
use super::verdicts::{Judged, Tools, judge};

type Raw = Box<RawValue>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Assembled<'a> {
    source: &'a str,
    blocks: Vec<BlockJson<'a>>,
    interrupted_blocks: Vec<BlockJson<'a>>,
    usage: Option<Raw>,
    finish: Option<Raw>,
    replay_state: Option<Raw>,
    violations: Vec<ViolationJson>,
    outcome: OutcomeJson<'a>,
}

#[derive(Serialize)]
pub struct Checked<'a> {
    source: &'a str,
    violations: Vec<ViolationJson>,
    /// Only if the stream could not be checked to its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Raw>,
}

/// Text is most of a report, so it goes straight to the output, with no copy.
#[derive(Serialize)]
#[serde(untagged)]
enum BlockJson<'a> {
    Prose { r#type: &'a str, text: &'a str },
    Other(Raw),
}

#[derive(Serialize)]
struct ViolationJson {
    rule: &'static str,
    level: &'static str,
    chunk: u64,
    line: u64,
    message: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OutcomeJson<'a> {
    kind: &'static str,
    failure: Option<Raw>,
    tool_calls: Vec<CallJson<'a>>,
    rejected_tool_calls: Vec<CallJson<'a>>,
}

#[derive(Serialize)]
struct CallJson<'a> {
    id: &'a str,
    name: &'a str,
    arguments: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'static str>,
    /// Only against a tool set, as without one it says no more than the code.
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<String>,
}

impl<'a> Assembled<'a> {
    pub fn new(
        source: &'a str,
        reply: Reply<'a>,
        outcome: Outcome<'a>,
        tools: Option<&Tools>,
        diagnostics: &Diagnostics,
    ) -> io::Result<Self> {
        Ok(Self {
            source,
            blocks: blocks(reply.blocks())?,
            interrupted_blocks: blocks(reply.interrupted_blocks())?,
            usage: reply.usage().map(raw).transpose()?,
            finish: reply.finish().map(raw).transpose()?,
            replay_state: reply.replay_state().map(raw).transpose()?,
            violations: violations(diagnostics),
            outcome: OutcomeJson::new(outcome, tools)?,
        })
    }
}

impl<'a> Checked<'a> {
    pub fn new(
        source: &'a str,
        diagnostics: &Diagnostics,
        failure: Option<Failure<'_>>,
    ) -> io::Result<Self> {
        let failure = failure.map(raw).transpose()?;
        Ok(Self { source, violations: violations(diagnostics), failure })
    }
}

impl<'a> OutcomeJson<'a> {
    fn new(outcome: Outcome<'a>, tools: Option<&Tools>) -> io::Result<Self> {
        let (kind, failure) = (outcome.name(), outcome.failure().map(raw).transpose()?);
        let mut json = Self { kind, failure, tool_calls: vec![], rejected_tool_calls: vec![] };
        for Judged { call, rejection } in judge(&outcome, tools) {
            let ToolCall { id, name, arguments, namespace, .. } = call;
            let (code, answer) = rejection.map(|(code, answer)| (code.as_str(), answer)).unzip();
            let list =
                if code.is_some() { &mut json.rejected_tool_calls } else { &mut json.tool_calls };
            list.push(CallJson { id, name, arguments, namespace, code, answer: tools.and(answer) });
        }
        Ok(json)
    }
}

fn blocks(blocks: Blocks<'_>) -> io::Result<Vec<BlockJson<'_>>> {
    let json = blocks.map(|block| match block {
        Block::Text(text) | Block::Reasoning(text) => {
            Ok(BlockJson::Prose { r#type: block.block_type().as_str(), text })
        }
        _ => raw(block).map(BlockJson::Other),
    });
    json.collect()
}

fn raw(value: impl WriteJson) -> io::Result<Raw> {
    Ok(RawValue::from_string(value.to_json().map_err(io::Error::other)?)?)
}

fn violations(diagnostics: &Diagnostics) -> Vec<ViolationJson> {
    let json = diagnostics.first.iter().map(|found| ViolationJson {
        rule: found.violation.rule.as_str(),
        level: found.violation.level().as_str(),
        chunk: found.violation.chunk,
        line: found.line,
        message: found.violation.to_string(),
    });
    json.collect()
}
