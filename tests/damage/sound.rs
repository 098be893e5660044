//! A stream that hands out calls, taken apart into its events.

use chunkfold::{ByteStream, Format, Growing, Outcome, Stream, Verdict};
use serde_json::{Value, json};

use super::dice::Dice;

pub struct Sound {
    pub format: Format,
    pub events: Vec<Event>,
    /// Each is `[namespace, name, arguments]`. An id that was made up shifts if a block is lost.
    pub calls: Vec<Value>,
}

#[derive(Clone)]
pub struct Event {
    /// The line that names it, or nothing.
    pub head: String,
    pub data: String,
    /// `[DONE]` has `null`.
    pub json: Value,
}

impl Sound {
    /// None unless the body is server-sent events of JSON that give a runnable call.
    pub fn new(format: Format, body: &[u8]) -> Option<Self> {
        let events = split(body)?;
        let calls = runnable(&decode(format, body));
        let is_same = runnable(&decode(format, join(&events).as_bytes())) == calls;
        (is_same && !calls.is_empty()).then_some(Self { format, events, calls })
    }

    /// The position of an event that passes the test.
    pub fn find(&self, dice: &mut Dice, test: impl Fn(&Value) -> bool) -> Option<usize> {
        dice.among((0..self.events.len()).filter(|&at| test(&self.events[at].json)))
    }

    /// The position of an event with JSON, and more often than not of one that speaks of a call.
    pub fn victim(&self, dice: &mut Dice) -> usize {
        let words = ["tool_calls", "function_call", "tool_use", "partial_json", "functionCall"];
        let speaks = |at: &usize| words.iter().any(|word| self.events[*at].data.contains(word));
        let any = self.find(dice, Value::is_object).unwrap();
        let of_call = dice.among((0..self.events.len()).filter(speaks));
        of_call.filter(|_| dice.below(4) > 0).unwrap_or(any)
    }

    pub fn edited(&self, edit: impl FnOnce(&mut Vec<Event>)) -> Option<Vec<u8>> {
        let mut events = self.events.clone();
        edit(&mut events);
        Some(join(&events).into())
    }
}

impl Event {
    pub fn change(&mut self, edit: impl FnOnce(&mut Value)) {
        edit(&mut self.json);
        if !self.json.is_null() {
            self.data = self.json.to_string();
        }
    }
}

pub fn join(events: &[Event]) -> String {
    events.iter().map(|event| format!("{}data: {}\n\n", event.head, event.data)).collect()
}

pub fn split(body: &[u8]) -> Option<Vec<Event>> {
    let text = str::from_utf8(body).ok()?.trim_start_matches('\u{feff}');
    let (mut events, mut head, mut data) = (Vec::new(), String::new(), String::new());
    for line in text.replace("\r\n", "\n").split(['\r', '\n']).chain([""]) {
        match line.split_once(':').unwrap_or((line, "")) {
            ("data", more) => data += more.trim_start_matches(' '),
            ("event", _) => head = format!("{line}\n"),
            _ if line.is_empty() && !data.is_empty() => {
                let json = if data == "[DONE]" { "null" } else { &data };
                let json = serde_json::from_str(json).ok()?;
                events.push(Event { head: head.split_off(0), data: data.split_off(0), json });
            }
            ("" | "id" | "retry", _) => {}
            _ => return None,
        }
    }
    Some(events)
}

pub fn decode(format: Format, body: &[u8]) -> ByteStream<Growing, Growing> {
    let mut stream = ByteStream::growing(format);
    stream.feed(body).unwrap();
    stream.end();
    stream
}

pub fn runnable(stream: &Stream<Growing>) -> Vec<Value> {
    let Outcome::ToolCalls(verdicts) = stream.outcome() else { return Vec::new() };
    let facts = verdicts.filter_map(|verdict| match verdict {
        Verdict::Runnable(call) => Some(json!([call.namespace, call.name, value(call.arguments)])),
        Verdict::Rejected(_) => None,
    });
    facts.collect()
}

/// What is not JSON stands for itself.
pub fn value(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| json!(text))
}
