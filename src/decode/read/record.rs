//! The records of one event, in the order in which their values began.

use super::Field;
use crate::decode::scratch::{Full, Lane, Scratch, Span};
use crate::digest::Digest;
use crate::json::Number;

pub(super) const RECORD_BYTES: u32 = 16;
/// How far from either end of an unfinished event [`Event::nearby`] looks.
const NEAR: u32 = 16 * RECORD_BYTES;

/// Where a value begins and ends in its event.
pub(in crate::decode) type Source = (u16, u16);

/// One captured value.
#[derive(Clone, Copy, Debug)]
pub(in crate::decode) struct Record {
    pub(in crate::decode) field: Field,
    /// Only the start of its JSON was captured, if any.
    pub(in crate::decode) cut: bool,
    /// It is `null`, `false` or `""`, and was recorded only to mark its place in an object.
    pub(super) absent: bool,
    /// No decision on what to capture depends on its value.
    pub(super) may_vary: bool,
    /// Where it lay in its event, if that is short enough to be a template.
    pub(in crate::decode) source: Source,
    /// Its JSON.
    pub(in crate::decode) raw: Span,
    /// Where the records of the values inside it lie.
    pub(super) inside: (u32, u32),
}

impl Record {
    #[inline]
    pub(super) fn read(scratch: &Scratch<'_>, at: u32) -> Self {
        Self::from_words(at, scratch.words(Lane::RECORDS, at))
    }

    #[inline]
    pub(super) fn from_words(at: u32, [head, end, start, len]: [u32; 4]) -> Self {
        Self {
            field: Field(head as u8 & 0x3f),
            cut: head & 0x40 != 0,
            absent: head & 0x80 != 0,
            may_vary: head & 0x100 != 0,
            source: ((head >> 10) as u16 & 0x7ff, (head >> 21) as u16),
            raw: Span::new(Lane::EVENT, start, len),
            inside: (at + RECORD_BYTES, end),
        }
    }

    #[inline]
    pub(super) fn set_raw(scratch: &mut Scratch<'_>, at: u32, start: u32, len: u32) {
        scratch.set_words(Lane::RECORDS, at + 8, &[start, len]);
    }

    #[inline]
    pub(super) fn words(&self) -> [u32; 4] {
        let flags =
            u32::from(self.cut) << 6 | u32::from(self.absent) << 7 | u32::from(self.may_vary) << 8;
        let source = u32::from(self.source.0 & 0x7ff) << 10 | u32::from(self.source.1) << 21;
        [u32::from(self.field.0) | flags | source, self.inside.1, self.raw.start, self.raw.len]
    }
}

/// A run of records: an event, or the inside of one object, at any depth.
#[derive(Clone, Copy, Debug)]
pub(in crate::decode) struct Group {
    at: u32,
    end: u32,
    /// No other fields occur in the event.
    seen: u64,
}

impl Group {
    pub(in crate::decode) const EMPTY: Self = Self { at: 0, end: 0, seen: 0 };
    /// How far apart the [keys](Self::key) of two indexes in a row are.
    pub(in crate::decode) const KEY_STEP: u64 = 2;

    pub(super) fn new(at: u32, end: u32, seen: u64) -> Self {
        Self { at, end, seen }
    }

    /// The values inside one of this group's records.
    #[inline]
    pub(in crate::decode) fn inside(self, record: Record) -> Self {
        Self { at: record.inside.0, end: record.inside.1.min(self.end), ..self }
    }

    pub(in crate::decode) fn is_empty(self) -> bool {
        self.at >= self.end
    }

    /// Whether any of a set of fields may be here. `false` is certain.
    #[inline]
    pub(in crate::decode) fn may_have(self, fields: u64) -> bool {
        self.seen & fields != 0
    }

    /// Takes records off the front, up to and including the next of the field.
    #[inline]
    pub(in crate::decode) fn next(
        &mut self,
        scratch: &Scratch<'_>,
        field: Field,
    ) -> Option<Record> {
        self.may_have(field.bit()).then_some(())?;
        let position = self.stored(scratch).iter().position(|it| is_present(it, field))?;
        self.at += (position as u32 + 1) * RECORD_BYTES;
        Some(Record::read(scratch, self.at - RECORD_BYTES))
    }

    /// The field's value. As in `JSON.parse`, the last of several wins.
    #[inline]
    pub(in crate::decode) fn get(self, scratch: &Scratch<'_>, field: Field) -> Option<Record> {
        if self.may_have(field.bit()) { self.last(scratch, field) } else { None }
    }

    #[inline]
    pub(in crate::decode) fn has(self, scratch: &Scratch<'_>, field: Field) -> bool {
        self.get(scratch, field).is_some()
    }

    /// The field's value, if it is a string.
    #[inline]
    pub(in crate::decode) fn string(self, scratch: &Scratch<'_>, field: Field) -> Option<Record> {
        self.get(scratch, field).filter(|record| scratch.is_string(record.raw))
    }

    /// Whether the field is a string that spells `text`.
    pub(in crate::decode) fn is(self, scratch: &Scratch<'_>, field: Field, text: &str) -> bool {
        self.get(scratch, field).is_some_and(|record| scratch.spells(record.raw, text))
    }

    /// What a table makes of the field's word.
    pub(in crate::decode) fn look_up<T: Copy>(
        self,
        scratch: &Scratch<'_>,
        field: Field,
        table: &[(&str, T)],
    ) -> Option<T> {
        scratch.look_up(self.get(scratch, field)?.raw, table)
    }

    pub(in crate::decode) fn number(self, scratch: &Scratch<'_>, field: Field) -> Option<Number> {
        let record = self.get(scratch, field).filter(|record| !record.cut)?;
        Number::read(scratch.get(record.raw))
    }

    /// A number that stands for the field's value: an index or an id. It is never 0.
    #[inline]
    pub(in crate::decode) fn key(self, scratch: &Scratch<'_>, field: Field) -> Option<u64> {
        Some(Self::key_of_raw(scratch.get(self.get(scratch, field)?.raw)))
    }

    pub(in crate::decode) fn key_of_raw(raw: &[u8]) -> u64 {
        match raw {
            [digit @ b'0'..=b'9'] => Self::key_of((digit - b'0').into()),
            _ => Number::read(raw).map_or_else(|| text_key(raw), |it| Self::key_of(it.signed())),
        }
    }

    /// The field's value together with its [key](Self::key).
    pub(in crate::decode) fn with_key(
        self,
        scratch: &Scratch<'_>,
        it: Field,
    ) -> Option<(Record, u64)> {
        self.get(scratch, it).zip(self.key(scratch, it))
    }

    /// The [key](Self::key) of an index.
    pub(in crate::decode) const fn key_of(index: i64) -> u64 {
        (index as u64).wrapping_mul(Self::KEY_STEP) + 1
    }

    /// The records that are left, as they are stored.
    #[inline]
    fn stored<'a>(&self, scratch: &'a Scratch<'_>) -> &'a [[u8; RECORD_BYTES as usize]] {
        scratch
            .get(Span::new(Lane::RECORDS, self.at, self.end.saturating_sub(self.at)))
            .as_chunks()
            .0
    }

    #[inline]
    fn last(self, scratch: &Scratch<'_>, field: Field) -> Option<Record> {
        let position = self.stored(scratch).iter().rposition(|it| is_present(it, field))?;
        Some(Record::read(scratch, self.at + position as u32 * RECORD_BYTES))
    }
}

#[inline]
fn is_present([head, ..]: &[u8; RECORD_BYTES as usize], field: Field) -> bool {
    head & !0x40 == field.0
}

fn text_key(raw: &[u8]) -> u64 {
    Digest::fingerprint(&raw) << 2 | 2
}

/// An event that is still being read.
pub(in crate::decode) struct Event<'a, 'b> {
    pub(in crate::decode) scratch: &'a Scratch<'b>,
    pub(super) seen: u64,
    /// Where the records of the innermost recorded object begin.
    pub(super) object: u32,
}

impl Event<'_, '_> {
    /// Whether the field has occurred, perhaps in a choice that was dropped.
    pub(in crate::decode) fn may_have(&self, field: Field) -> bool {
        self.seen & field.bit() != 0
    }

    /// The first and the latest records. Looking no further keeps a huge event linear.
    pub(in crate::decode) fn nearby(&self, field: Field) -> Group {
        let end = self.scratch.len(Lane::RECORDS);
        let first = Group::new(0, end.min(NEAR), self.seen);
        let latest = Group::new(end.saturating_sub(NEAR), end, self.seen);
        if latest.has(self.scratch, field) { latest } else { first }
    }

    /// The first records of the block, item or part that is being read.
    pub(in crate::decode) fn object(&self) -> Group {
        Group::new(self.object, self.scratch.len(Lane::RECORDS).min(self.object + NEAR), self.seen)
    }
}

impl Scratch<'_> {
    /// What a table makes of a raw string.
    pub(in crate::decode) fn look_up<T: Copy>(&self, raw: Span, table: &[(&str, T)]) -> Option<T> {
        let word = self.get(raw.inside());
        let plain = table.iter().find(|(known, _)| known.as_bytes() == word);
        let escaped = || table.iter().find(|(known, _)| self.spells(raw, known));
        plain.or_else(|| word.contains(&b'\\').then(escaped)?).map(|&(_, meaning)| meaning)
    }

    /// The raw key of a member of an object that was captured whole.
    pub(in crate::decode) fn key_of(&self, object: Record, member: Record) -> Span {
        let found = self.members(object.raw).find(|it| it.value.start == member.raw.start);
        found.map_or(Span::EMPTY, |member| member.key)
    }

    /// Appends an object's JSON, less the members of the given fields and those that were cut.
    pub(in crate::decode) fn copy_less(
        &mut self,
        lane: Lane,
        object: Record,
        fields: u64,
    ) -> Result<(), Full> {
        let mut rest = object.raw;
        let (mut at, end) = object.inside;
        while at < end {
            let member = Record::read(self, at);
            at += RECORD_BYTES;
            if !member.cut && member.field.bit() & fields == 0 {
                continue;
            }
            at = at.max(member.inside.1);
            let before = rest.take(member.raw.start.saturating_sub(rest.start) as usize);
            rest = rest.skip((before.len + member.raw.len) as usize);
            // The key is one of a table's, so it holds no quote.
            let ahead = self.get(before).rsplitn(3, |&byte| byte == b'"').last();
            let ahead = ahead.unwrap_or_default().trim_ascii_end();
            let without_comma = ahead.strip_suffix(b",");
            let kept = before.take(without_comma.unwrap_or(ahead).len());
            let after = self.get(rest).trim_ascii_start();
            if let (None, [b',', after @ ..]) = (without_comma, after) {
                rest = rest.skip(rest.len as usize - after.len());
            }
            self.copy(lane, kept)?;
        }
        self.copy(lane, rest)
    }
}
