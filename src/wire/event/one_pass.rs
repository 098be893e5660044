//! Reads an event that lies whole in the bytes, in place and in one pass.
//!
//! It gives up on whatever is invalid or unusual: a line break, an escaped key, a key that comes
//! twice, a long word, a second choice, an error. The resumable reader then reads that event.

use super::record::{Record, Stored, Tag};
use super::table::{Capture, Found, MOST_DEPTH, Row, Table};
use crate::json::{next_token, plain_end, skip_value};

const MOST_RECORDS: usize = 160;
const MOST_WORD_BYTES: usize = 64;
const NO_RECORD: u32 = u32::MAX;

pub(crate) type Records = heapless::Vec<Stored, MOST_RECORDS>;

/// An open container that lies on a path.
#[derive(Clone, Copy)]
struct Level {
    /// That of the object, or of the object around the list.
    table: &'static Table,
    /// The row of the list, if it is one.
    list: Option<Found>,
    /// The position of its record.
    record: u32,
    /// The fields that the object around it had when it began.
    outer_fields: u32,
}

/// Reads the object that begins at `at`, and gives the place after it.
#[inline(never)]
pub(crate) fn read(root: &Row, json: &[u8], mut at: usize, records: &mut Records) -> Option<usize> {
    let mut outer = heapless::Vec::<Level, MOST_DEPTH>::new();
    let mut level = Level { table: root.table()?, list: None, record: NO_RECORD, outer_fields: 0 };
    let (mut fields, mut is_first) = (0_u32, true);
    at += 1;
    loop {
        let mut first;
        (first, at) = next_token(json, at)?;
        if first == if level.list.is_some() { b']' } else { b'}' } {
            at += 1;
            let count = records.len() as u32;
            if let Some(stored) = records.get_mut(level.record as usize) {
                let mut record = Record::load(stored);
                record.len = at as u32 - record.start;
                if level.list.is_none() {
                    (record.inside, fields) = (count - level.record - 1, level.outer_fields);
                }
                *stored = record.store();
            }
            let Some(around) = outer.pop() else { return Some(at) };
            (level, is_first) = (around, false);
            continue;
        }
        if !core::mem::take(&mut is_first) {
            (first == b',').then_some(())?;
            (first, at) = next_token(json, at + 1)?;
        }
        let mut found = level.list;
        if found.is_none() {
            let end = plain_end(json, at + 1);
            (first == b'"' && *json.get(end)? == b'"').then_some(())?;
            found = level.table.find(json.get(at + 1..end)?);
            (first, at) = next_token(json, end + 1)?;
            (first == b':').then_some(())?;
            (first, at) = next_token(json, at + 1)?;
        }
        let in_list = level.list.is_some();
        let Some(found @ (_, row)) = found.and_then(|it| level.table.taker(it, first, in_list))
        else {
            at = skip_value(json, first, at)?;
            continue;
        };

        let start = at;
        let is_list = first == b'[' && row.has(Row::EACH) && !in_list;
        let is_object = first == b'{' && matches!(row.capture, Capture::Object | Capture::Path);
        if !(is_list || is_object) {
            at = skip_value(json, first, at)?;
            let is_absent = row.is_absent(first, at - start);
            if !is_absent {
                is_usual(row, json.get(start..at)?).then_some(())?;
                add_field(&mut fields, row)?;
            }
            if !is_absent || row.has(Row::APART) {
                let flags = if is_absent { Record::ABSENT } else { 0 };
                records
                    .push(row.record(first, flags, start as u32, (at - start) as u32).store())
                    .ok()?;
            }
            continue;
        }

        outer.push(level).ok()?;
        (level.record, is_first, at) = (NO_RECORD, true, at + 1);
        let (is_recorded, flags) = match is_list {
            true => (row.has(Row::APART), Record::ABSENT | Record::ENTERED),
            false => (row.capture == Capture::Object, Record::ENTERED),
        };
        if is_recorded {
            level.record = records.len() as u32;
            records.push(row.record(first, flags, start as u32, 0).store()).ok()?;
        }
        if is_list {
            level.list = Some(found);
            continue;
        }
        (level.table, level.list) = (row.table()?, None);
        if is_recorded {
            add_field(&mut fields, row)?;
            level.outer_fields = core::mem::take(&mut fields);
        }
    }
}

#[inline(always)]
fn add_field(fields: &mut u32, row: &Row) -> Option<()> {
    let bit = u32::from(!row.has(Row::MANY)) << (row.field % 32);
    (*fields & bit == 0).then(|| *fields |= bit)
}

#[inline(always)]
fn is_usual(row: &Row, json: &[u8]) -> bool {
    match row.capture {
        Capture::Evidence => false,
        Capture::Word if row.tag == Tag::CHOICE => json == b"0",
        Capture::Word if json.len() > MOST_WORD_BYTES => false,
        // However `error` is spelled, it begins with one of these.
        Capture::Word if row.tag == Tag::TYPE => !matches!(json, [_, b'e' | b'\\', ..]),
        _ => true,
    }
}
