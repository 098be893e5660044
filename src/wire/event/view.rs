//! An event's records, as the rules and the builder see them.

use super::print::{ArgumentsPrint, Key};
use super::record::{Record, Stored, Tag};
use super::table::{Table, is_same};
use crate::invariant::{Bug, OrBug};
use crate::json::{FAST_PATHS, Number, inside_spells, spells};

/// Names a value of the present event, which may be absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Value(u32);

impl Value {
    pub(crate) const NONE: Self = Self(Self::POSITION);
    /// The first record, which is a string.
    pub(crate) const FIRST: Self = Self(Self::STRING);

    const POSITION: u32 = (1 << 28) - 1;
    const STRING: u32 = 1 << 28;
    const NUMBER: u32 = 1 << 29;
    const EMPTY: u32 = 1 << 30;
    const LITERAL: u32 = 1 << 31;

    /// One of the strings that the dialect's rules list as their own.
    pub(crate) const fn literal(position: u8) -> Self {
        Self(Self::LITERAL | Self::STRING | position as u32)
    }

    #[inline]
    fn of(position: u32, record: Record) -> Self {
        Self(
            position
                | match record.first {
                    b'"' if record.len == 2 && record.is_whole() => Self::STRING | Self::EMPTY,
                    b'"' => Self::STRING,
                    b'{' if record.len == 2 && record.is_whole() => Self::EMPTY,
                    ..=b'9' => Self::NUMBER,
                    _ => 0,
                },
        )
    }

    #[inline]
    pub(crate) fn is_some(self) -> bool {
        self != Self::NONE
    }

    #[inline]
    pub(crate) fn is_string(self) -> bool {
        self.0 & Self::STRING != 0
    }

    pub(crate) fn is_number(self) -> bool {
        self.0 & Self::NUMBER != 0
    }

    /// Whether it is `""` or `{}`.
    pub(crate) fn is_empty(self) -> bool {
        self.0 & Self::EMPTY != 0
    }

    #[inline]
    pub(crate) fn or(self, other: Self) -> Self {
        if self.is_some() { self } else { other }
    }

    #[inline]
    pub(crate) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    /// Itself, if it is a string and not `""`.
    #[inline]
    pub(crate) fn text(self) -> Self {
        self.when(self.0 & (Self::STRING | Self::EMPTY) == Self::STRING)
    }

    /// The position of its record.
    #[inline]
    pub(crate) fn position(self) -> u32 {
        self.0 & Self::POSITION
    }

    #[inline]
    pub(crate) fn is_literal(self) -> bool {
        self.0 & Self::LITERAL != 0
    }
}

/// One event, or as much of it as has been read.
pub(crate) struct Event<'e> {
    pub(crate) records: &'e [Stored],
    /// What the records point into.
    pub(crate) bytes: &'e [u8],
    /// The JSON of each [literal](Value::literal).
    pub(crate) literals: &'static [&'static str],
    /// The tags that occurred in choices other than the first, and [`Tag::LISTED`] if one was spilled.
    pub(crate) dropped_tags: u32,
    /// It is not framed by SSE.
    pub(crate) is_bare: bool,
    /// The position of its frame's type among those that the dialect reads.
    pub(crate) frame_type: Option<u8>,
}

impl<'e> Event<'e> {
    /// The values at its top.
    #[inline]
    pub(crate) fn root<T: Object<'e>>(&'e self) -> T {
        T::new(Group::new(self, 0, self.records.len() as u32, usize::MAX))
    }

    /// The first `most` values inside an object.
    #[inline]
    pub(super) fn group(&'e self, object: Value, most: usize) -> Option<Group<'e>> {
        let record = Record::load(self.records.get(object.position() as usize)?);
        let start = object.position() + 1;
        Some(Group::new(self, start, start.saturating_add(record.inside), most))
    }

    #[inline]
    pub(crate) fn record(&self, value: Value) -> Result<Record, Bug> {
        self.records.get(value.position() as usize).map(Record::load).or_bug()
    }

    /// As much of a record's JSON as was captured.
    #[inline]
    pub(crate) fn captured(&self, record: Record) -> &'e [u8] {
        let range = record.start as usize..record.start as usize + record.len as usize;
        let bytes = self.bytes.get(range).filter(|_| record.print().is_none());
        debug_assert!(bytes.is_some() || record.print().is_some());
        bytes.unwrap_or_default()
    }

    /// A value's JSON, unless that was cut.
    #[inline]
    pub(crate) fn json(&self, value: Value) -> Result<Option<&'e [u8]>, Bug> {
        if value.is_literal() {
            return Ok(Some(self.literals.get(value.position() as usize).or_bug()?.as_bytes()));
        }
        let record = self.record(value)?;
        Ok(record.is_whole().then(|| self.captured(record)))
    }

    /// The key of an id or a name.
    pub(crate) fn key(&self, name: Value) -> Result<Key, Bug> {
        Ok(self.name(name, self.record(name)?).key())
    }

    /// The print of a call's arguments, unless they were cut.
    pub(crate) fn arguments_print(&self, arguments: Value) -> Result<Option<u32>, Bug> {
        let print = self.record(arguments)?.print();
        Ok(print.or(self.json(arguments)?.map(ArgumentsPrint::of)))
    }

    /// The records inside an object, at any depth, with their positions.
    pub(crate) fn inside(
        &self,
        object: Value,
    ) -> Result<impl Iterator<Item = (u32, Record)> + use<'e>, Bug> {
        let (start, count) = (object.position() + 1, self.record(object)?.inside as usize);
        let records = self.records.get(start as usize..).and_then(|rest| rest.get(..count));
        Ok((start..).zip(records.or_bug()?.iter().map(Record::load)))
    }

    /// All records that are not absent.
    pub(crate) fn present(&self) -> impl Iterator<Item = Record> + use<'e> {
        self.records.iter().map(Record::load).filter(|record| !record.is_absent())
    }

    /// Whether it has an `error`, or is of that type.
    pub(crate) fn is_error(&self) -> bool {
        let is_named = |it: Record| it.tag == Tag::TYPE && spells(self.captured(it), "error");
        self.present().any(|record| record.tag == Tag::ERROR || is_named(record))
    }

    pub(crate) fn has_other_choice(&self) -> bool {
        self.dropped_tags & !Tag::LISTED.bit() != 0
    }

    /// Whether a meter has read and dropped a value with [`Tag::LISTED`].
    pub(crate) fn had_listed(&self) -> bool {
        self.dropped_tags & Tag::LISTED.bit() != 0
    }

    /// Whether a choice other than the first had a value with this tag.
    pub(crate) fn other_choice_has(&self, tag: Tag) -> bool {
        self.dropped_tags & tag.bit() != 0
    }

    #[inline]
    fn name(&self, value: Value, record: Record) -> Name<'e> {
        Name { value, json: self.captured(record), print: record.print().map(Key::from_word) }
    }
}

/// An object that a schema declares.
pub(crate) trait Object<'e>: Sized {
    const TABLE: &'static Table;

    fn new(group: Group<'e>) -> Self;
}

/// The values of one object, without those of the objects among them.
#[derive(Clone, Copy)]
pub(crate) struct Group<'e> {
    event: &'e Event<'e>,
    start: u32,
    end: u32,
    /// A bit for each field that is present.
    fields: u32,
    /// For the first sixteen fields, four bits each: how far from `start` its one value stands.
    offsets: [u64; FAST_PATHS as usize],
}

/// An offset that is too large, or one of several.
const FAR: u32 = 15;

impl<'e> Group<'e> {
    #[inline]
    pub(super) fn new(event: &'e Event<'e>, start: u32, end: u32, most: usize) -> Self {
        let (mut at, mut fields, mut offsets, mut left) =
            (start, 0, [0; FAST_PATHS as usize], most);
        while let Some(stored) = event.records.get(at as usize).filter(|_| at < end && left > 0) {
            let record = Record::load(stored);
            if !record.is_absent() {
                let bit = 1 << (record.field % 32);
                let offset = if fields & bit == 0 { FAR.min(at - start) } else { FAR };
                let placed = u64::from(offset).checked_shl(4 * u32::from(record.field));
                offsets.iter_mut().for_each(|offsets| *offsets |= placed.unwrap_or(0));
                fields |= bit;
            }
            (at, left) = (at.saturating_add(record.inside).saturating_add(1), left - 1);
        }
        Self { event, start, end: at.min(end), fields, offsets }
    }

    /// The object that it is the inside of.
    pub(crate) fn value(&self) -> Value {
        self.start.checked_sub(1).map_or(Value::NONE, Value)
    }

    #[inline]
    pub(super) fn has(&self, field: u8) -> bool {
        self.fields >> (field % 32) & 1 == 1
    }

    #[inline]
    pub(super) fn all(&self, field: u8) -> Values<'e> {
        let end = if self.has(field) { self.end } else { 0 };
        Values { event: self.event, at: self.start, end, field }
    }

    /// As in `JSON.parse`, the last of several wins.
    #[inline]
    pub(super) fn last(&self, field: u8) -> Value {
        self.find(field).map_or(Value::NONE, |(position, record)| Value::of(position, record))
    }

    #[inline]
    fn find(&self, field: u8) -> Option<(u32, Record)> {
        self.has(field).then_some(())?;
        let offsets = self.offsets.first().and_then(|it| it.checked_shr(4 * u32::from(field)));
        let position = match offsets.map(|it| it as u32 & FAR) {
            Some(offset @ ..FAR) => self.start + offset,
            _ => self.search(field).position(),
        };
        Some((position, Record::load(self.event.records.get(position as usize)?)))
    }

    #[inline(never)]
    fn search(&self, field: u8) -> Value {
        self.all(field).last().unwrap_or(Value::NONE)
    }

    #[inline]
    pub(super) fn object(&self, value: Value) -> Option<Self> {
        self.event.group(value, usize::MAX)
    }

    #[inline]
    pub(super) fn word(&self, field: u8) -> Word<'e> {
        let Name { value, json, .. } = self.name(field);
        Word { value, json }
    }

    #[inline]
    pub(super) fn name(&self, field: u8) -> Name<'e> {
        let Some((position, record)) = self.find(field) else { return Name::NONE };
        self.event.name(Value::of(position, record), record)
    }
}

/// The values of one field.
#[derive(Clone)]
pub(crate) struct Values<'e> {
    event: &'e Event<'e>,
    at: u32,
    end: u32,
    field: u8,
}

impl<'e> Values<'e> {
    pub(super) fn event(&self) -> &'e Event<'e> {
        self.event
    }

    /// The first, which may be absent.
    pub(crate) fn first(mut self) -> Value {
        self.next().unwrap_or(Value::NONE)
    }
}

impl Iterator for Values<'_> {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        while self.at < self.end {
            let (at, record) = (self.at, Record::load(self.event.records.get(self.at as usize)?));
            self.at = at.saturating_add(record.inside).saturating_add(1);
            if record.field == self.field && !record.is_absent() {
                return Some(Value::of(at, record));
            }
        }
        None
    }
}

/// A short value that the rules decide by. It may be absent.
#[derive(Clone, Copy)]
pub(crate) struct Word<'e> {
    pub(crate) value: Value,
    json: &'e [u8],
}

impl Word<'_> {
    #[inline]
    pub(crate) fn is_some(self) -> bool {
        self.value.is_some()
    }

    pub(crate) fn is_true(self) -> bool {
        self.json == b"true"
    }

    /// Whether it is a string that spells this.
    #[inline]
    pub(crate) fn is(self, text: &str) -> bool {
        self.json.len() >= text.len() + 2 && spells(self.json, text)
    }

    /// Its start is spelled as in [`ends_with`](Self::ends_with).
    pub(crate) fn starts_with(self, start: &str) -> bool {
        let inside = self.json.strip_prefix(b"\"").unwrap_or_default();
        let heads = (start.len()..=6 * start.len()).step_by(5);
        heads.filter_map(|len| inside.get(..len)).any(|head| inside_spells(head, start))
    }

    pub(crate) fn ends_with(self, ending: &str) -> bool {
        // Each character is spelled in one byte or in six.
        let tails = (ending.len()..=6 * ending.len()).step_by(5);
        let inside = self.json.strip_suffix(b"\"").unwrap_or_default();
        tails
            .filter_map(|len| inside.get(inside.len().checked_sub(len)?..))
            .any(|tail| inside_spells(tail, ending))
    }

    /// What a table makes of it.
    #[inline]
    pub(crate) fn among<T: Copy>(self, table: &[(&str, T)]) -> Option<T> {
        let spelled = || table.iter().find(|(known, _)| spells(self.json, known));
        let found = match self.json {
            [b'"', word @ .., b'"'] if FAST_PATHS => {
                let plain = table.iter().find(|(known, _)| is_same(known.as_bytes(), word));
                plain.or_else(|| word.contains(&b'\\').then(spelled)?)
            }
            _ if FAST_PATHS => None,
            _ => spelled(),
        };
        found.map(|&(_, meaning)| meaning)
    }

    pub(crate) fn number(self) -> Option<Number> {
        Number::read(self.json)
    }

    #[inline]
    pub(crate) fn key(self) -> Key {
        Key::of(self.json)
    }
}

/// An id or a name. It may be absent.
#[derive(Clone, Copy)]
pub(crate) struct Name<'e> {
    pub(crate) value: Value,
    /// Empty if only its print was taken.
    json: &'e [u8],
    print: Option<Key>,
}

impl Name<'_> {
    pub(crate) const NONE: Self = Self { value: Value::NONE, json: &[], print: None };

    #[inline]
    pub(crate) fn is_some(self) -> bool {
        self.value.is_some()
    }

    #[inline]
    pub(crate) fn key(self) -> Key {
        self.print.unwrap_or_else(|| Key::of(self.json))
    }

    /// Whether it is known not to be this text, which has the same key.
    pub(crate) fn is_not(self, text: &[u8]) -> bool {
        // Invalid bytes were replaced in the text by U+FFFD, so it cannot be compared.
        let is_replaced = text.windows(3).any(|it| matches!(it, [0xef, 0xbf, 0xbd]));
        let text = str::from_utf8(text).ok().filter(|_| !is_replaced);
        self.json.starts_with(b"\"") && text.is_some_and(|text| !spells(self.json, text))
    }
}
