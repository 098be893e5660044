//! The changes that make a case out of a stream.

use chunkfold::Format;
use fastrand::Rng;

use super::body::{Body, Event};
use super::respell;

/// How many pauses a body gets at most, as each takes a little time.
const MOST_SPLITS: usize = 24;

#[derive(Debug)]
pub struct Change {
    /// Names a finding that needs this change.
    pub name: &'static str,
    pub description: &'static str,
    /// Changes are made in the order of their stages, and at most one of each stage.
    pub stage: Stage,
    pub apply: fn(&mut Body, Format, &mut Rng),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Keys,
    Characters,
    Fields,
    Comments,
    LineEnds,
    Damage,
    Delivery,
}

macro_rules! changes {
    ($($stage:ident $name:literal $description:literal $apply:expr;)*) => {
        pub static CHANGES: &[Change] = &[$(
            Change { name: $name, description: $description, stage: Stage::$stage, apply: $apply },
        )*];
    };
}

changes! {
    Damage "cut" "cut between two events" |body, _, rng| cut_between(body, rng);
    LineEnds "crlf" "with CRLF line ends" |body, _, _| end_lines(body, b"\r\n");
    Damage "error" "with an error event" add_error;
    Delivery "split" "sent in small pieces" |body, _, rng| split(body, rng);
    Damage "torn" "cut inside an event" |body, _, rng| cut_inside(body, rng);
    Comments "keep-alive" "with keep-alive comments" |body, _, rng| add_keep_alives(body, rng);
    Damage "broken" "with one event's JSON broken" |body, _, rng| break_json(body, rng);
    Keys "key-order" "with its keys in another order"
        |body, _, rng| respell_all(body, |json| respell::shuffle_keys(json, rng));
    Fields "no-space" "with no space after `data:`" |body, _, _| drop_spaces(body);
    Characters "escapes" "with \\u escapes" |body, _, _| respell_all(body, respell::escape_non_ascii);
    LineEnds "cr" "with CR line ends" |body, _, _| end_lines(body, b"\r");
}

fn respell_all(body: &mut Body, mut respell: impl FnMut(&str) -> String) {
    for event in &mut body.events {
        let Some(payload) = event.payload() else { continue };
        if let Ok(json) = std::str::from_utf8(&event.bytes[payload.clone()]).map(&mut respell) {
            event.bytes.splice(payload, json.into_bytes());
        }
    }
}

fn edit_lines(body: &mut Body, edit: impl Fn(&[u8]) -> Vec<u8>) {
    for event in body.events.iter_mut().filter(|event| event.is_sse()) {
        event.bytes = event.bytes.split_inclusive(|&byte| byte == b'\n').flat_map(&edit).collect();
    }
}

fn drop_spaces(body: &mut Body) {
    edit_lines(body, |line| {
        line.strip_prefix(b"data: ").map_or(line.to_vec(), |data| [b"data:", data].concat())
    });
}

fn end_lines(body: &mut Body, ending: &[u8]) {
    edit_lines(body, |line| match line {
        [text @ .., b'\r', b'\n'] | [text @ .., b'\n'] => [text, ending].concat(),
        _ => line.to_vec(),
    });
}

fn add_keep_alives(body: &mut Body, rng: &mut Rng) {
    let sure = rng.usize(..body.events.len().max(1));
    for (at, event) in std::mem::take(&mut body.events).into_iter().enumerate() {
        if event.is_sse() && (at == sure || rng.bool()) {
            body.events.extend(rng.choice([": keep-alive\n\n", ":\n\n"]).map(Event::new));
        }
        body.events.push(event);
    }
}

/// Splits fall most often where readers go wrong: inside a character, and inside a line end.
fn split(body: &mut Body, rng: &mut Rng) {
    for _ in 0..MOST_SPLITS {
        let Some(event) = rng.choice(&mut body.events) else { return };
        let offsets = 1..event.bytes.len();
        let is_delicate = |&at: &usize| matches!(event.bytes[at], 0x80..0xc0 | b'\n' | b'\r');
        let delicate: Vec<_> = offsets.clone().filter(is_delicate).collect();
        event.splits.extend(if rng.bool() { rng.choice(delicate) } else { rng.choice(offsets) });
        event.splits.sort_unstable();
        event.splits.dedup();
    }
}

fn cut_between(body: &mut Body, rng: &mut Rng) {
    let kept = rng.choice(1..body.events.len()).unwrap_or(0);
    body.events.truncate(kept);
}

fn cut_inside(body: &mut Body, rng: &mut Rng) {
    let kept = rng.choice(1..body.events.len() + 1).unwrap_or(0);
    body.events.truncate(kept);
    if let Some(last) = body.events.last_mut() {
        last.bytes.truncate(rng.choice(1..last.bytes.trim_ascii_end().len()).unwrap_or(0));
    }
}

fn break_json(body: &mut Body, rng: &mut Rng) {
    let events: Vec<_> =
        body.events.iter_mut().filter_map(|one| Some((one.payload()?, one))).collect();
    if let Some((payload, event)) = rng.choice(events) {
        let kept = rng.choice(payload.start + 1..payload.end).unwrap_or(payload.end);
        event.bytes.drain(kept..payload.end);
    }
}

/// The rest of the stream follows the error as often as not, as it does behind some gateways.
fn add_error(body: &mut Body, dialect: Format, rng: &mut Rng) {
    let event = match dialect {
        Format::Anthropic => concat!(
            "event: error\n",
            r#"data: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}"#
        ),
        Format::OpenAiResponses => concat!(
            "event: error\n",
            r#"data: {"type":"error","code":"server_error","message":"The server had an error"}"#
        ),
        Format::Gemini => {
            r#"data: {"error":{"code":503,"message":"Overloaded","status":"UNAVAILABLE"}}"#
        }
        _ => r#"data: {"error":{"message":"The server had an error","type":"server_error"}}"#,
    };
    let at = rng.choice(1..body.events.len()).unwrap_or(0);
    if rng.bool() {
        body.events.truncate(at);
    }
    body.events.insert(at, Event::new(format!("{event}\n\n")));
}
