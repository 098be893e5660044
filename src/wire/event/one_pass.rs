//! Reads an event that lies whole in the bytes, in place and in one pass.
//!
//! It gives up on whatever is invalid or unusual: a line break, an escaped key, a key that comes
//! twice, a long word, a second choice, an error. The resumable reader then reads that event.

use super::record::{Record, Stored, Tag};
use super::table::{Capture, MOST_DEPTH, Row, Table};
use crate::json::{after_plain, after_string, after_value, after_word, token};

const MOST_RECORDS: usize = 160;
const MOST_WORD_BYTES: usize = 64;
const NO_RECORD: u32 = u32::MAX;

pub(crate) type Records = heapless::Vec<Stored, MOST_RECORDS>;

/// An open container that lies on a path.
#[derive(Clone, Copy)]
struct Level {
    /// The table and, in a list, the row that were in force around it.
    table: &'static Table,
    list: Option<&'static Row>,
    /// The position of its own record, if it has one.
    record: u32,
    /// The fields that the object around it had when it began.
    fields: u32,
}

struct Reader<'r> {
    records: &'r mut Records,
    /// The length of all the bytes, from which a place follows by what is left of them.
    len: usize,
    /// A bit for each field that the innermost recorded object has had.
    fields: u32,
}

/// Reads the object that begins at `at`, and gives the place after it.
#[inline(never)]
pub(crate) fn read(root: &Row, json: &[u8], at: usize, records: &mut Records) -> Option<usize> {
    let mut reader = Reader { records, len: json.len(), fields: 0 };
    let mut levels = heapless::Vec::<Level, MOST_DEPTH>::new();
    let (mut table, mut list, mut rest) = (root.table()?, None, json.get(at + 1..)?);
    loop {
        let found = match list {
            Some(row) => Some(row),
            None => {
                let (b'"', _, key) = token(rest)? else { return None };
                let end @ [b'"', b':', value @ ..] = after_plain(key) else { return None };
                rest = value;
                table.look_up(key, key.len() - end.len())
            }
        };
        let taker = |first| table.taker_from(found?, first, list.is_some());
        // Most arms know the value's first byte, which settles most of the row's questions.
        rest = match token(rest)? {
            (b'"', value, inside) => {
                reader.leaf(taker(b'"'), b'"', value, after_string(inside)?)?
            }
            (b'n', value, _) => reader.leaf(taker(b'n'), b'n', value, after_word(b'n', value)?)?,
            (first @ (b'{' | b'['), value, inside) => match taker(first) {
                Some(row) if row.enters(first, list.is_some()) => {
                    let mut level = Level { table, list, record: NO_RECORD, fields: 0 };
                    reader.enter(&mut level, row, first, value)?;
                    levels.push(level).ok()?;
                    (table, list) =
                        if first == b'{' { (row.table()?, None) } else { (table, Some(row)) };
                    rest = inside;
                    if token(inside)?.0 != first + 2 {
                        continue;
                    }
                    inside
                }
                taker => reader.leaf(taker, first, value, after_value(value)?)?,
            },
            (first, value, _) => {
                reader.leaf(taker(first), first, value, after_word(first, value)?)?
            }
        };
        loop {
            let byte;
            (byte, _, rest) = token(rest)?;
            if byte == b',' {
                break;
            }
            (byte == if list.is_some() { b']' } else { b'}' }).then_some(())?;
            let Some(level) = levels.pop() else { return Some(json.len() - rest.len()) };
            reader.leave(&level, rest);
            (table, list) = (level.table, level.list);
        }
    }
}

impl Reader<'_> {
    /// Records a value that is not looked into, if a row takes it, and passes on `after`.
    #[inline(always)]
    fn leaf<'j>(
        &mut self,
        taker: Option<&'static Row>,
        first: u8,
        value: &[u8],
        after: &'j [u8],
    ) -> Option<&'j [u8]> {
        let Some(row) = taker else { return Some(after) };
        let len = value.len() - after.len();
        let is_absent = row.is_absent(first, len);
        if !is_absent {
            is_usual(row, value, len).then_some(())?;
            self.add_field(row)?;
        }
        if !is_absent || row.has(Row::APART) {
            let unread =
                if first == b'"' && row.capture == Capture::Content { Record::UNREAD } else { 0 };
            let flags = if is_absent { Record::ABSENT } else { unread };
            self.records
                .push(row.record(first, flags, self.place(value), len as u32).store())
                .ok()?;
        }
        Some(after)
    }

    #[inline(always)]
    fn enter(&mut self, level: &mut Level, row: &Row, first: u8, value: &[u8]) -> Option<()> {
        let flags = match first {
            b'{' if row.capture == Capture::Object => {
                self.add_field(row)?;
                level.fields = core::mem::take(&mut self.fields);
                Record::ENTERED
            }
            b'[' if row.has(Row::APART) => Record::ABSENT | Record::ENTERED,
            _ => return Some(()),
        };
        level.record = self.records.len() as u32;
        self.records.push(row.record(first, flags, self.place(value), 0).store()).ok()
    }

    #[inline(always)]
    fn leave(&mut self, level: &Level, rest: &[u8]) {
        let (count, end) = (self.records.len() as u32, self.place(rest));
        let Some(stored) = self.records.get_mut(level.record as usize) else { return };
        let mut record = Record::load(stored);
        record.len = end - record.start;
        if record.first == b'{' {
            (record.inside, self.fields) = (count - level.record - 1, level.fields);
        }
        *stored = record.store();
    }

    #[inline(always)]
    fn place(&self, rest: &[u8]) -> u32 {
        (self.len - rest.len()) as u32
    }

    #[inline(always)]
    fn add_field(&mut self, row: &Row) -> Option<()> {
        let bit = u32::from(!row.has(Row::MANY)) << (row.field % 32);
        (self.fields & bit == 0).then(|| self.fields |= bit)
    }
}

/// The value's JSON is the first `len` bytes.
#[inline(always)]
fn is_usual(row: &Row, value: &[u8], len: usize) -> bool {
    match row.capture {
        Capture::Evidence => false,
        Capture::Word if row.tag == Tag::CHOICE => len == 1 && value.starts_with(b"0"),
        Capture::Word if len > MOST_WORD_BYTES => false,
        // However `error` is spelled, it begins with one of these.
        Capture::Word if row.tag == Tag::TYPE => !matches!(value, [_, b'e' | b'\\', ..]),
        _ => true,
    }
}
