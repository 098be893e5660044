//! What a [schema](super::schema) compiles to: for each object, a table of its keys.

use super::record::{Record, Tag};
use crate::classify::{Role, role_of};
use crate::json::FAST_PATHS;
use crate::keep::Keep;

/// The longest key of any table.
pub(super) const MOST_KEY_BYTES: usize = 28;
/// The deepest path through any tables, lists included.
pub(super) const MOST_DEPTH: usize = 10;
/// The field of a value that only its tag speaks for. An object's fields are one `u32`.
const NO_FIELD: u8 = 31;
const SKETCHES: usize = if FAST_PATHS { 64 } else { 0 };

/// How much of a value the resumable reader captures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Capture {
    /// All of it if the host keeps it, and otherwise enough to see whether it is empty.
    Content,
    /// As much as the longest word takes.
    Word,
    /// All of it if the host keeps it, and otherwise a print.
    Name,
    /// All of it until the reply's id and model are known, and then a print.
    Identity,
    /// A record that holds those of the values inside it.
    Object,
    /// No record: the values inside it belong to the object around it.
    Path,
    /// What the classifier knows, at any depth.
    Evidence,
}

/// One key, and what to do with its value.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    /// Empty in a row for any other key, which stands last.
    key: &'static str,
    inner: Option<&'static Table>,
    pub(super) capture: Capture,
    pub(super) field: u8,
    pub(super) tag: Tag,
    /// The kinds of JSON value that it takes. Another row with the same key may take others.
    takes: u8,
    flags: u8,
    /// Its bytes are captured if the host keeps any of this.
    pub(super) keep: Keep,
    /// The question that the dialect is asked about its [need](super::Need), or 0.
    pub(super) question: u8,
}

impl Row {
    pub(super) const STRING: u8 = 1;
    pub(super) const NUMBER: u8 = 2;
    const LITERAL: u8 = 4;
    pub(super) const OBJECT: u8 = 8;
    const ARRAY: u8 = 16;
    pub(super) const SCALAR: u8 = Self::STRING | Self::NUMBER | Self::LITERAL;
    pub(super) const ANY: u8 = Self::SCALAR | Self::OBJECT | Self::ARRAY;

    /// The elements of an array are each read as the key's value.
    pub(super) const EACH: u8 = 1;
    /// The rules take all values of the field, not one.
    pub(super) const MANY: u8 = 2;
    /// Only the object whose index is 0 counts.
    pub(super) const CHOICE: u8 = 4;
    pub(super) const APART: u8 = Record::APART;
    pub(super) const STEERS: u8 = 16;
    pub(super) const SPILLS: u8 = 32;
    const FALSE_COUNTS: u8 = 64;
    const EMPTY_COUNTS: u8 = 128;

    pub(super) const fn new(capture: Capture, takes: u8) -> Self {
        let (tag, keep) = (Tag::NONE, Keep::NOTHING);
        Self {
            key: "",
            inner: None,
            capture,
            field: NO_FIELD,
            tag,
            takes,
            flags: 0,
            keep,
            question: 0,
        }
    }

    /// The row of a whole event.
    pub(crate) const fn root(table: &'static Table) -> Self {
        assert!((table.depth as usize) < MOST_DEPTH, "a schema is too deep");
        Self::new(Capture::Path, Self::OBJECT).to(table)
    }

    pub(crate) const fn key(self, key: &'static str) -> Self {
        assert!(key.len() <= MOST_KEY_BYTES, "a key is too long");
        Self { key, ..self }
    }

    pub(crate) const fn field(self, field: u8) -> Self {
        assert!(field < NO_FIELD, "an object has too many fields");
        Self { field, ..self }
    }

    pub(super) const fn with(self, flags: u8) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    pub(super) const fn evidence(tag: Tag) -> Self {
        Self::new(Capture::Evidence, Self::ANY).with(Self::EACH | Self::MANY).tag(tag)
    }

    // What a schema can say of a field, after its keys.

    /// The table of the object that it leads to.
    pub(crate) const fn to(self, table: &'static Table) -> Self {
        Self { inner: Some(table), ..self }
    }

    /// Its bytes are needed if the host keeps any of this.
    pub(crate) const fn kept(self, keep: Keep) -> Self {
        Self { keep, ..self }
    }

    /// The dialect may know from the event so far that less is needed.
    pub(crate) const fn asks(self, question: u8) -> Self {
        Self { question, ..self }
    }

    /// It may show that less of the object around it is needed.
    pub(crate) const fn steers(self) -> Self {
        self.with(Self::STEERS)
    }

    /// It may come as a list.
    pub(crate) const fn listed(self) -> Self {
        self.with(Self::EACH)
    }

    /// A meter reads the list's elements as they come.
    pub(crate) const fn spills(self) -> Self {
        self.with(Self::SPILLS)
    }

    /// The block holds it, so the block's replay entry leaves it out.
    pub(crate) const fn apart(self) -> Self {
        self.with(Self::APART)
    }

    /// `false` is a value like any other.
    pub(crate) const fn or_false(self) -> Self {
        self.with(Self::FALSE_COUNTS)
    }

    /// `""` is a value like any other.
    pub(crate) const fn or_empty(self) -> Self {
        self.with(Self::EMPTY_COUNTS)
    }

    /// `null` is too.
    pub(crate) const fn or_null(self) -> Self {
        Self { takes: self.takes | NULL_COUNTS, ..self }
    }

    /// Only a string counts.
    pub(crate) const fn strings(self) -> Self {
        Self { takes: Self::STRING, ..self }
    }

    pub(crate) const fn tag(self, tag: Tag) -> Self {
        Self { tag, ..self }
    }

    #[inline(always)]
    pub(super) const fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    /// Whether the values inside an object or a list that it takes are looked at.
    #[inline(always)]
    pub(super) fn enters(&self, first: u8, in_list: bool) -> bool {
        match first {
            b'{' => matches!(self.capture, Capture::Object | Capture::Path),
            _ => self.has(Self::EACH) && !in_list,
        }
    }

    /// Whether it takes a value that begins with this byte.
    #[inline(always)]
    pub(super) fn takes(&self, first: u8, in_list: bool) -> bool {
        let kind = match first {
            b'"' => Self::STRING,
            b'{' => Self::OBJECT,
            b'[' if self.has(Self::EACH) => {
                return !in_list
                    || self.capture == Capture::Content && self.takes & Self::ARRAY != 0;
            }
            b'[' => Self::ARRAY,
            b'a'.. => Self::LITERAL,
            _ => Self::NUMBER,
        };
        self.takes & kind != 0
    }

    /// Whether the value counts as absent, by its first byte and its length.
    #[inline(always)]
    pub(super) fn is_absent(&self, first: u8, len: usize) -> bool {
        match first {
            b'"' => len == 2 && !self.has(Self::EMPTY_COUNTS),
            b'n' => self.takes & NULL_COUNTS == 0,
            b'f' => !self.has(Self::FALSE_COUNTS),
            _ => false,
        }
    }

    /// The table for the members of its object.
    #[inline(always)]
    pub(crate) fn table(&self) -> Option<&'static Table> {
        if self.capture == Capture::Evidence { Some(&EVIDENCE) } else { self.inner }
    }

    #[inline(always)]
    pub(super) fn record(&self, first: u8, flags: u8, start: u32, len: u32) -> Record {
        let flags = flags | self.flags & Self::APART;
        Record { field: self.field, tag: self.tag, first, flags, inside: 0, start, len }
    }
}

const NULL_COUNTS: u8 = 32;

/// A row, and its position among those of a table and of the tables that follow it.
pub(super) type Found = (u8, &'static Row);

/// The keys of one object.
pub(crate) struct Table {
    rows: &'static [Row],
    /// Further keys, which another object has too.
    next: Option<&'static Table>,
    /// For each [`sketch`], the first row whose key has it.
    firsts: [u8; SKETCHES],
    /// A bit for each sketch that these keys and the further ones may have.
    sketches: [u64; FAST_PATHS as usize],
    /// How many containers the deepest path from here opens.
    depth: u8,
}

#[inline(always)]
const fn sketch(key: &[u8]) -> usize {
    match key {
        [first, .., last] => (*first as usize + 2 * *last as usize + 7 * key.len()) % 64,
        _ => 0,
    }
}

impl Table {
    #[allow(clippy::indexing_slicing)] // It runs when compiling.
    pub(crate) const fn new(rows: &'static [Row], next: Option<&'static Table>) -> Self {
        let mut depth = if let Some(next) = next { next.depth } else { 0 };
        let mut sketches =
            if let Some(next) = next { next.sketches } else { [0; FAST_PATHS as usize] };
        let (mut firsts, mut position) = ([u8::MAX; SKETCHES], rows.len());
        while position > 0 {
            position -= 1;
            let row = &rows[position];
            if FAST_PATHS {
                firsts[sketch(row.key.as_bytes())] = position as u8;
                sketches[0] |=
                    if row.key.is_empty() { u64::MAX } else { 1 << sketch(row.key.as_bytes()) };
            }
            let inner = if let Some(inner) = row.inner { inner.depth + 1 } else { 0 };
            if inner + row.has(Row::EACH) as u8 > depth {
                depth = inner + row.has(Row::EACH) as u8;
            }
        }
        Self { rows, next, firsts, sketches, depth }
    }

    /// The first row for a key.
    #[inline(always)]
    pub(super) fn find(&'static self, key: &[u8]) -> Option<Found> {
        let (mut table, mut before, sketch) = (self, 0, sketch(key));
        self.sketches.iter().all(|it| it >> sketch & 1 == 1).then_some(())?;
        loop {
            let mut position = table.firsts.get(sketch).copied().unwrap_or(0);
            while let Some(row) = table.rows.get(usize::from(position)) {
                if is_same(row.key.as_bytes(), key) {
                    return Some((before + position, row));
                }
                position += 1;
            }
            before += table.rows.len() as u8;
            match table.next {
                Some(next) => table = next,
                None => {
                    return table
                        .rows
                        .last()
                        .filter(|it| it.key.is_empty())
                        .map(|it| (before - 1, it));
                }
            }
        }
    }

    /// Like [`find`](Self::find), also inside an error.
    pub(super) fn find_any(&'static self, key: &[u8]) -> Option<Found> {
        if !core::ptr::eq(self, &EVIDENCE) {
            return self.find(key);
        }
        let position = match key {
            b"type" => Role::ALL.len() as u8,
            b"code" => Role::ALL.len() as u8 + 1,
            b"status" => Role::ALL.len() as u8 + 2,
            _ => role_of(|known| known.as_bytes() == key)? as u8,
        };
        Some((position, self.row(position)?))
    }

    pub(super) fn row(&'static self, position: u8) -> Option<&'static Row> {
        let (mut table, mut position) = (self, usize::from(position));
        while position >= table.rows.len() {
            (position, table) = (position - table.rows.len(), table.next?);
        }
        table.rows.get(position)
    }

    /// The row that takes the value, of this one and the later ones with its key.
    #[inline(always)]
    pub(super) fn taker(&'static self, found: Found, first: u8, in_list: bool) -> Option<Found> {
        match found.1.takes(first, in_list) {
            true => Some(found),
            false if first == b'n' => None,
            false => self.later_taker(found, first, in_list),
        }
    }

    #[inline(never)]
    fn later_taker(
        &'static self,
        (mut position, row): Found,
        first: u8,
        in_list: bool,
    ) -> Option<Found> {
        loop {
            position += 1;
            let later = self.row(position)?;
            if later.key == row.key && !row.key.is_empty() && later.takes(first, in_list) {
                return Some((position, later));
            }
        }
    }
}

/// `==` for short words, with no call.
#[inline(always)]
pub(super) fn is_same(word: &[u8], other: &[u8]) -> bool {
    fn ends<const N: usize>(word: &[u8]) -> Option<(&[u8; N], &[u8; N])> {
        word.first_chunk().zip(word.last_chunk())
    }
    match word.len() {
        len if len != other.len() => false,
        2..4 if FAST_PATHS => ends::<2>(word) == ends(other),
        4..8 if FAST_PATHS => ends::<4>(word) == ends(other),
        8..16 if FAST_PATHS => ends::<8>(word) == ends(other),
        16..=32 if FAST_PATHS => ends::<16>(word) == ends(other),
        _ => word == other,
    }
}

const fn evidence(role: Role) -> Row {
    Row::evidence(Tag::evidence(role))
}

/// The rows inside an error, in the order of the roles, whose keys the classifier knows; and then
/// of its names.
static EVIDENCE: Table = Table::new(
    &[
        evidence(Role::Message),
        evidence(Role::Code),
        evidence(Role::ErrorType),
        evidence(Role::QuotaId),
        evidence(Role::RetryDelay),
        Row::evidence(Tag::ERROR_NAMES[0]),
        Row::evidence(Tag::ERROR_NAMES[1]),
        Row::evidence(Tag::ERROR_NAMES[2]),
    ],
    None,
);

/// A whole event that is known to be an error.
pub(crate) static ERROR_BODY: Row = evidence(Role::Message);

/// What an error may have at the top of its event, in any dialect.
pub(crate) static ERROR_KEYS: Table = Table::new(
    &[
        Row::evidence(Tag::ERROR).key("error"),
        Row::new(Capture::Word, Row::SCALAR).with(Row::MANY).tag(Tag::TYPE).key("type"),
        Row { takes: Row::SCALAR, flags: Row::MANY, ..evidence(Role::Message) }.key("message"),
        evidence(Role::Message).key("detail"),
        Row { takes: Row::SCALAR, flags: Row::MANY, ..Row::evidence(Tag::ERROR_NAMES[1]) }
            .key("code"),
        Row { takes: Row::NUMBER, flags: Row::MANY, ..evidence(Role::Code) }.key("status"),
        evidence(Role::ErrorType).key("error_type"),
    ],
    None,
);
