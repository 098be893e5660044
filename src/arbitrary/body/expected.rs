//! The reply that a body should give, and how a stream differs from it.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde_json::Value;

use super::script::{Ending, Event, Script};
use crate::{Block, Code, Outcome, Storage, Stream, ToolCall, Usage, Verdict};

/// The reply that a [`Body`](super::Body) should give.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Expected {
    /// The [outcome's name](Outcome::name).
    pub outcome: &'static str,
    /// The code of the outcome's failure.
    pub code: Option<Code<'static>>,
    /// All the text blocks, joined.
    pub text: String,
    /// All the reasoning blocks, joined.
    pub reasoning: String,
    /// The calls that the outcome hands out. Each is runnable.
    pub tool_calls: Vec<ExpectedCall>,
    /// The usage, unless the body breaks off. It is not compared then.
    pub usage: Option<Usage>,
}

/// A [`ToolCall`] that owns its text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExpectedCall {
    /// The call's id.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// One JSON object.
    pub arguments: String,
}

impl ExpectedCall {
    fn new(ToolCall { id, name, arguments, .. }: ToolCall<'_>) -> Self {
        Self { id: id.into(), name: name.into(), arguments: arguments.into() }
    }

    fn canonical(mut self) -> Self {
        if let Ok(mut value) = serde_json::from_str::<Value>(&self.arguments) {
            value.sort_all_objects();
            self.arguments = value.to_string();
        }
        self
    }
}

impl Expected {
    pub(super) fn new(script: &Script, sent: &[Event]) -> Self {
        let calls = script.calls().filter(|_| script.ending == Ending::Normal);
        let tool_calls: Vec<_> = calls
            .map(|it| ExpectedCall::new(ToolCall::new(&it.id, it.name, &it.pieces.concat())))
            .collect();
        let (outcome, code) = match script.ending {
            Ending::Normal if script.parts.is_empty() => ("failed", Some(Code::EMPTY_RESPONSE)),
            Ending::Normal if tool_calls.is_empty() => ("completed", None),
            Ending::Normal => ("tool-calls", None),
            Ending::Limit => ("truncated", None),
            Ending::Filtered => ("failed", Some(Code::CONTENT_FILTER)),
            Ending::Error(error) => ("failed", Some(error.code)),
            Ending::Cut => ("failed", Some(Code::STREAM_CLOSED)),
        };
        Self {
            outcome,
            code,
            text: sent.iter().map(|event| event.text.as_str()).collect(),
            reasoning: sent.iter().map(|event| event.reasoning.as_str()).collect(),
            tool_calls,
            usage: (!matches!(script.ending, Ending::Error(_) | Ending::Cut))
                .then_some(script.usage),
        }
    }

    pub(super) fn difference(
        &self,
        stream: &Stream<impl Storage>,
        verbatim: bool,
    ) -> Option<String> {
        if let Some(found) = stream.violations().first() {
            return Some(format!("chunk {} breaks {}: {found}", found.chunk, found.rule));
        }
        let (outcome, reply) = (stream.outcome(), stream.reply());
        let (mut text, mut reasoning) = (String::new(), String::new());
        for block in reply.blocks() {
            match block {
                Block::Text(more) => text += more,
                Block::Reasoning(more) => reasoning += more,
                _ => {}
            }
        }
        let comparable = |call: ExpectedCall| if verbatim { call } else { call.canonical() };
        let calls = Vec::from_iter(runnable(&outcome).map(ExpectedCall::new).map(comparable));
        let wanted_calls = Vec::from_iter(self.tool_calls.iter().cloned().map(comparable));
        let code = outcome.failure().map(|failure| failure.code);
        differs("outcome", (outcome.name(), code), (self.outcome, self.code))
            .or_else(|| differs("text", &text, &self.text))
            .or_else(|| differs("reasoning", &reasoning, &self.reasoning))
            .or_else(|| differs("list of runnable calls", calls, wanted_calls))
            .or_else(|| differs("usage", reply.usage(), Some(self.usage?)))
    }
}

fn runnable<'a>(outcome: &Outcome<'a>) -> impl Iterator<Item = ToolCall<'a>> + use<'a> {
    let verdicts =
        if let Outcome::ToolCalls(verdicts) = outcome { Some(verdicts.clone()) } else { None };
    verdicts.into_iter().flatten().filter_map(|verdict| match verdict {
        Verdict::Runnable(call) => Some(call),
        Verdict::Rejected(_) => None,
    })
}

fn differs<T: PartialEq + fmt::Debug>(what: &str, got: T, wanted: T) -> Option<String> {
    (got != wanted).then(|| format!("the {what} is {got:?}, but should be {wanted:?}"))
}

/// How a stream differs from what its body should give. It shows the body too.
#[derive(Clone, PartialEq, Eq)]
pub struct Mismatch(String);

impl Mismatch {
    pub(super) fn new(difference: String, body: &[u8]) -> Self {
        let body = String::from_utf8_lossy(body).replace('\r', "\\r");
        Self(format!("{difference}\nThe body:\n{body}"))
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// As `Display`, so that `unwrap` reads well.
impl fmt::Debug for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Mismatch {}
