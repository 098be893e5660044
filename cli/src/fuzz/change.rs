//! The changes that make a case out of a stream.

use std::ops::Range;

use fastrand::Rng;

use super::body::{Body, Event};
use super::catalog::{CUT, ERROR, MALFORMED};
use super::dialect::{Dialect, Framing};
use super::grade::Basis;
use super::respell;

/// How many pauses a body gets at most, as each takes a little time.
const MOST_SPLITS: usize = 24;

#[derive(Debug)]
pub struct Change {
    /// Users' baselines hold it.
    pub name: &'static str,
    /// Names a finding that needs this change, which built-in streams may share.
    pub topic: &'static str,
    pub description: &'static str,
    /// Changes are made in the order of their stages, and at most one of each stage.
    pub stage: Stage,
    pub basis: Basis,
    pub apply: fn(&mut Body, &mut Draw),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Damage,
    Keys,
    Characters,
    Fields,
    Comments,
    LineEnds,
    Delivery,
}

/// What a change makes its choices from.
pub struct Draw {
    pub dialect: &'static Dialect,
    /// Chooses the event to damage.
    pub place: usize,
    pub rng: Rng,
}

impl Draw {
    fn place_in(&self, places: Range<usize>) -> Option<usize> {
        Some(places.start + self.place.checked_rem(places.len())?)
    }
}

macro_rules! changes {
    ($($stage:ident $basis:ident $name:literal $topic:tt $description:literal $apply:expr;)*) => {
        static CHANGES: &[Change] = &[$(Change {
            name: $name, topic: $topic, description: $description,
            stage: Stage::$stage, basis: Basis::$basis, apply: $apply,
        },)*];
    };
}

changes! {
    Damage Documented "cut" CUT "cut between two events" cut_between;
    LineEnds Documented "crlf" "crlf" "with CRLF line ends" |body, _| end_lines(body, b"\r\n");
    Damage Documented "error" ERROR "with an error event" add_error;
    Delivery Documented "split" "split" "sent in small pieces" |body, draw| split(body, &mut draw.rng);
    Damage Documented "torn" CUT "cut inside an event" cut_inside;
    Comments Documented "keep-alive" "keep-alive" "with keep-alive comments"
        |body, draw| add_keep_alives(body, &mut draw.rng);
    Damage Habit "broken" MALFORMED "with one event's JSON broken" break_json;
    Keys Documented "key-order" "key-order" "with its keys in another order"
        |body, draw| respell_all(body, |json| respell::shuffle_keys(json, &mut draw.rng));
    Fields Documented "no-space" "no-space" "with no space after `data:`" |body, _| drop_spaces(body);
    Characters Documented "escapes" "escapes" "with \\u escapes"
        |body, _| respell_all(body, respell::escape_non_ascii);
    LineEnds Habit "cr" "cr" "with CR line ends" |body, _| end_lines(body, b"\r");
    Damage Documented "error-at-end" ERROR "ended early by an error event" end_with_error;
}

pub fn all_for(framing: Framing) -> Vec<&'static Change> {
    let needs_sse = |stage| matches!(stage, Stage::Fields | Stage::Comments | Stage::LineEnds);
    CHANGES.iter().filter(|it| framing != Framing::JsonLines || !needs_sse(it.stage)).collect()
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
            body.events.extend(
                rng.choice([": keep-alive\n\n", ":\n\n"])
                    .map(|comment| Event::new(comment, event.source)),
            );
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

fn cut_between(body: &mut Body, draw: &mut Draw) {
    body.events.truncate(draw.place_in(1..body.events.len()).unwrap_or(0));
}

fn cut_inside(body: &mut Body, draw: &mut Draw) {
    body.events.truncate(draw.place_in(1..body.events.len() + 1).unwrap_or(0));
    if let Some(last) = body.events.last_mut() {
        last.bytes.truncate(draw.rng.choice(1..last.bytes.trim_ascii_end().len()).unwrap_or(0));
    }
}

fn break_json(body: &mut Body, draw: &mut Draw) {
    let mut events: Vec<_> =
        body.events.iter_mut().filter_map(|one| Some((one.payload()?, one))).collect();
    if let Some((payload, event)) = draw.place_in(0..events.len()).map(|at| events.swap_remove(at))
    {
        let kept = draw.rng.choice(payload.start + 1..payload.end).unwrap_or(payload.end);
        event.bytes.drain(kept..payload.end);
    }
}

/// The rest of the stream follows the error, as it does behind some gateways.
fn add_error(body: &mut Body, draw: &mut Draw) {
    let at = draw.place_in(1..body.events.len()).unwrap_or(0);
    body.events.insert(at, Event::new(draw.dialect.error_event(), None));
}

fn end_with_error(body: &mut Body, draw: &mut Draw) {
    cut_between(body, draw);
    body.events.push(Event::new(draw.dialect.error_event(), None));
}
