//! An error's wording that comes beside its JSON, and is recorded as if that held it.

use super::place::{BYTES, RECORDS};
use crate::wire::event::record::{Record, Tag};
use crate::wire::scratch::{Halt, Scratch};

/// As much as a failure's message holds.
const MOST_BYTES: u32 = 352;
/// What one byte may take: a record, two quotes and an escape.
const ROOM_A_BYTE: u32 = Record::BYTES + 8;

/// Adds a byte to the string with this tag, which is the event's last record or else a new one.
/// What would take the event past `room` is left out.
pub(crate) fn lengthen_wording(
    scratch: &mut Scratch<'_>,
    tag: Tag,
    byte: u8,
    room: u32,
) -> Result<(), Halt> {
    let last = scratch.lane(RECORDS)?.last_chunk().map(Record::load).filter(|it| it.tag == tag);
    let taken = scratch.len(RECORDS) + scratch.len(BYTES);
    // Half is left for whatever follows.
    if last.is_some_and(|it| it.len > MOST_BYTES.min(room / 2)) || taken + ROOM_A_BYTE > room {
        return Ok(());
    }
    if scratch.free() < ROOM_A_BYTE as usize {
        return Err(Halt::Full);
    }
    let start = last.map_or(scratch.len(BYTES), |it| it.start);
    if last.is_some() {
        scratch.truncate(RECORDS, scratch.len(RECORDS) - Record::BYTES);
        scratch.truncate(BYTES, scratch.len(BYTES) - 1);
    } else {
        scratch.push(BYTES, b"\"")?;
    }
    match byte {
        ..b' ' | b'"' | b'\\' => scratch.push_escape(BYTES, byte.into())?,
        _ => scratch.push(BYTES, &[byte])?,
    }
    scratch.push(BYTES, b"\"")?;
    scratch.push(RECORDS, &Record::wording(tag, start, scratch.len(BYTES) - start).store())
}
