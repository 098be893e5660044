//! Reads a body by its dialect's row: what it lacks, and what it can do without.

use std::collections::BTreeMap;

use serde_json::Value;

use super::body::{Body, Event};
use super::dialect::{Dialect, Framing, has, has_any};

/// The first thing that real servers always send, and this stream does not.
pub fn lack(body: &Body, dialect: &Dialect) -> Option<String> {
    let is_framed = |event: &&Event| event.is_sse() || dialect.framing == Framing::JsonLines;
    let events = body.events.iter().filter(is_framed);
    let mut events = events.filter_map(|event| Some((event, event.json()?))).enumerate();
    events.find_map(|(number, (event, json))| {
        if let Framing::NamedSse(pointer) = dialect.framing
            && event.name() != json.pointer(pointer).and_then(Value::as_str)
        {
            return Some("an `event:` line with the event's type".to_owned());
        }
        if number == 0
            && !has(&json, dialect.opening)
            && !has_any(&json, &["/error", "/type=error"])
        {
            return Some(format!("{} in its first event", dialect.opening));
        }
        let fields = dialect.fields.iter().filter(|(mark, _)| has(&json, mark));
        let missing = fields.flat_map(|(_, fields)| *fields).find(|it| json.pointer(it).is_none());
        missing.map(|&field| field.to_owned())
    })
}

/// Whether the provider has said why the reply ended.
pub fn has_reason(body: &Body, dialect: &Dialect) -> bool {
    body.events.iter().filter_map(Event::json).any(|json| has_any(&json, dialect.reason))
}

/// Whether `sent` has every event of `whole`, up to the last that gives a reason.
pub fn has_all_content(sent: &Body, whole: &Body, dialect: &Dialect) -> bool {
    let events: Vec<_> = whole.events.iter().filter_map(Event::json).collect();
    let last = events.iter().rposition(|json| has_any(json, dialect.reason));
    let mut sent = sent.events.iter().filter_map(Event::json);
    last.is_some_and(|last| events[..=last].iter().all(|json| sent.any(|it| it == *json)))
}

/// The numbers of the events that a stream stays well formed without.
pub struct Spare {
    /// Any of these may go.
    pub loose: Vec<usize>,
    /// The events of each block, from the last. A block goes whole, and only after those before it here.
    pub blocks: Vec<Vec<usize>>,
}

impl Spare {
    /// `sent` is what changes have made of `stream`.
    pub fn of(stream: &Body, sent: &Body, dialect: &Dialect) -> Self {
        let (mut loose, mut blocks) = (Vec::new(), BTreeMap::<u64, Vec<(usize, bool)>>::new());
        let events = stream.events.iter().enumerate();
        let events = events.filter_map(|(number, event)| Some((number, event.json()?)));
        for (position, (number, json)) in events.enumerate() {
            let stays =
                position == 0 || has_any(&json, dialect.reason) || has_any(&json, dialect.fixed);
            if !stays && has_any(&json, dialect.loose) {
                loose.push(number);
            }
            if let Some(block) = dialect.block.and_then(|pointer| json.pointer(pointer)?.as_u64()) {
                blocks.entry(block).or_default().push((number, stays));
            }
        }
        let is_restated = sent
            .events
            .iter()
            .filter_map(Event::json)
            .any(|json| has_any(&json, dialect.restating));
        let blocks = blocks.into_values().rev();
        let blocks = blocks.take_while(|it| !is_restated && it.iter().all(|(_, stays)| !stays));
        let numbers = |events: Vec<(usize, bool)>| events.into_iter().map(|it| it.0).collect();
        Self { loose, blocks: blocks.map(numbers).collect() }
    }
}

/// Whatever an event gives as a `name`, in any dialect and at any depth.
pub fn names(body: &Body) -> Vec<String> {
    let mut left: Vec<_> = body.events.iter().filter_map(Event::json).collect();
    let mut names = Vec::new();
    while let Some(value) = left.pop() {
        names.extend(value.get("name").and_then(Value::as_str).map(str::to_owned));
        match value {
            Value::Array(elements) => left.extend(elements),
            Value::Object(members) => left.extend(members.into_values()),
            _ => {}
        }
    }
    names
}
