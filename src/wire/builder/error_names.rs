//! The provider's own `type`, `code` and `status` for its error, which lie among the facts.

use super::facts::find;
use super::ledger::FACTS;
use crate::wire::event::{Event, Tag};
use crate::wire::op::{Fact, Flow};
use crate::wire::scratch::{Lanes, Scratch};

/// The last three numbers, which no dialect reaches.
const NAMES: [Fact; 3] = [Fact(13), Fact(14), Fact(15)];
const MOST_BYTES: usize = 256;

/// Notes the first of each that is a string or a number: all of them, or none.
pub(crate) fn note_error_names(scratch: &mut Scratch<'_>, event: &Event<'_>) -> Flow {
    let len = scratch.len(FACTS);
    let noted = NAMES.into_iter().zip(Tag::ERROR_NAMES).try_for_each(|(fact, tag)| {
        let records = event.present().filter(|it| it.tag == tag && it.is_whole());
        let Some(json) = records.map(|it| event.captured(it)).find(|json| is_name(json)) else {
            return Ok(());
        };
        scratch.push_words(FACTS, &[(json.len() as u32) << 4 | u32::from(fact.0)])?;
        scratch.push(FACTS, json)
    });
    noted.inspect_err(|_| scratch.truncate(FACTS, len))
}

/// `error` is the type of the event around an error's object.
fn is_name(json: &[u8]) -> bool {
    matches!(json, [b'"' | b'-' | b'0'..=b'9', ..])
        && json != b"\"error\""
        && json.len() <= MOST_BYTES
        && str::from_utf8(json).is_ok()
}

/// The JSON of each, or nothing.
pub(crate) fn error_names<'a>(lanes: &Lanes, bytes: &'a [u8]) -> [&'a [u8]; 3] {
    let json = |fact| lanes.get(bytes, find(lanes.get(bytes, lanes.all(FACTS)).ok()?, fact)?).ok();
    NAMES.map(|fact| json(fact).unwrap_or(&[]))
}
