//! A body to send, with all that it takes to judge the answer.

use std::collections::HashSet;

use chunkfold::ToolCall;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::body::Body;
use super::grade::Basis;

pub const OK: u16 = 200;

#[derive(Clone)]
pub struct Probe {
    pub body: Body,
    /// The stream as it was, if a change has damaged it.
    pub whole: Option<Body>,
    pub terms: Terms,
}

impl Probe {
    /// The probe less the events of its stream that have these numbers.
    pub fn without(&self, numbers: &[usize]) -> Self {
        let (mut probe, numbers) = (self.clone(), HashSet::<_>::from_iter(numbers));
        for body in probe.whole.iter_mut().chain([&mut probe.body]) {
            body.events.retain(|event| event.source.is_none_or(|it| !numbers.contains(&it)));
        }
        probe
    }
}

/// It is stored with a finding. The first release stored only `damaged`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Terms {
    /// Whether an adapter may rightly fail on the body, whatever our decoder does.
    pub damaged: bool,
    #[serde(default = "ok")]
    pub status: u16,
    #[serde(default)]
    pub basis: Basis,
    /// The names that the request would have declared.
    #[serde(default)]
    pub tools: Vec<String>,
    /// The calls that the model meant, where an adapter may as well mend a damaged stream as fail it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub may_run: Option<Vec<Call>>,
}

fn ok() -> u16 {
    OK
}

/// What a call does, whatever its id.
#[derive(Clone, Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    pub arguments: String,
}

impl From<&ToolCall<'_>> for Call {
    fn from(call: &ToolCall<'_>) -> Self {
        Self { name: call.name.to_owned(), arguments: call.arguments.to_owned() }
    }
}

impl PartialEq for Call {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && same_json(&self.arguments, &other.arguments)
    }
}

pub fn same_json(one: &str, other: &str) -> bool {
    let value = |json| serde_json::from_str::<Value>(json).ok();
    one == other
        || value(one).zip(value(other)).is_some_and(|values| same_value(values.0, values.1))
}

/// JavaScript writes `1.0` back as `1`.
fn same_value(one: Value, other: Value) -> bool {
    let mut left = vec![(one, other)];
    while let Some(pair) = left.pop() {
        match pair {
            (Value::Array(one), Value::Array(other)) if one.len() == other.len() => {
                left.extend(one.into_iter().zip(other));
            }
            (Value::Object(one), Value::Object(other)) if one.keys().eq(other.keys()) => {
                left.extend(one.into_values().zip(other.into_values()));
            }
            (one, other) if one.is_f64() != other.is_f64() && one.as_f64() == other.as_f64() => {}
            (one, other) if one == other => {}
            _ => return false,
        }
    }
    true
}

/// The calls that are not among the allowed ones, each of which may run once.
pub fn surplus(mut calls: Vec<Call>, allowed: &[Call]) -> Vec<Call> {
    for call in allowed {
        calls.iter().position(|other| other == call).map(|at| calls.remove(at));
    }
    calls
}
