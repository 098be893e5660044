//! What a [schema](super::schema) compiles to: for each object, a table of its keys.

use super::record::{Record, Tag};
use crate::classify::{Role, role_of};
use crate::digest::ODD_MULTIPLIER;
use crate::json::FAST_PATHS;
use crate::keep::Keep;

/// The longest key of any table.
pub(super) const MOST_KEY_BYTES: usize = 28;
/// The deepest path through any tables, lists included.
pub(super) const MOST_DEPTH: usize = 10;
const SLOTS: usize = if FAST_PATHS { 64 } else { 0 };
const HEAD_WORDS: usize = if FAST_PATHS { 2 } else { 0 };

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
// Its `head` is empty there, and would still pad it.
#[cfg_attr(all(target_os = "none", target_pointer_width = "32"), repr(Rust, packed(4)))]
pub(crate) struct Row {
    /// Empty in a row for any other key, which stands last.
    key: &'static str,
    /// The key's [`head`].
    head: [u64; HEAD_WORDS],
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
            head: [0; HEAD_WORDS],
            inner: None,
            capture,
            field: Record::NO_FIELD,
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
        let mut bytes = [0; 16];
        let len = if key.len() < bytes.len() { key.len() } else { bytes.len() };
        bytes.split_at_mut(len).0.copy_from_slice(key.as_bytes().split_at(len).0);
        let Some(&head) = head(&bytes, len).first_chunk() else { return self };
        Self { key, head, ..self }
    }

    pub(crate) const fn field(self, field: u8) -> Self {
        assert!(field < Record::NO_FIELD, "an object has too many fields");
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

    #[inline]
    pub(super) const fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    #[inline(never)]
    fn has_key(&self, bytes: &[u8], len: usize) -> bool {
        bytes.get(..len).is_some_and(|key| is_same(self.key.as_bytes(), key))
    }

    /// Whether the values inside an object or a list that it takes are looked at.
    #[inline]
    pub(super) fn enters(&self, first: u8, in_list: bool) -> bool {
        match first {
            b'{' => matches!(self.capture, Capture::Object | Capture::Path),
            _ => self.has(Self::EACH) && !in_list,
        }
    }

    /// Whether it takes a value that begins with this byte.
    #[inline]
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
    #[inline]
    pub(super) fn is_absent(&self, first: u8, len: usize) -> bool {
        match first {
            b'"' => len == 2 && !self.has(Self::EMPTY_COUNTS),
            b'n' => self.takes & NULL_COUNTS == 0,
            b'f' => !self.has(Self::FALSE_COUNTS),
            _ => false,
        }
    }

    /// The table for the members of its object.
    #[inline]
    pub(crate) fn table(&self) -> Option<&'static Table> {
        if self.capture == Capture::Evidence { Some(&EVIDENCE) } else { self.inner }
    }

    #[inline]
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
    /// A hash table of the first row for each key, further ones included.
    slots: [Option<&'static Row>; SLOTS],
    /// The row for any other key.
    other: Option<&'static Row>,
    /// How many containers the deepest path from here opens.
    depth: u8,
}

/// The first `len` bytes, at most all, with zeros after them.
#[inline]
#[allow(clippy::indexing_slicing)] // The index is in range, and `get` is not `const`.
const fn head(bytes: &[u8; 16], len: usize) -> [u64; 2] {
    const MASKS: [u128; 17] = {
        let (mut masks, mut len) = ([u128::MAX; 17], 0);
        while len < 16 {
            masks[len] = (1 << (8 * len)) - 1;
            len += 1;
        }
        masks
    };
    let head = u128::from_le_bytes(*bytes) & MASKS[if len < 16 { len } else { 16 }];
    [head as u64, (head >> 64) as u64]
}

#[inline]
const fn first_slot(head: &[u64]) -> usize {
    let [low, high] = head else { return 0 };
    ((*low ^ *high >> 1).wrapping_mul(ODD_MULTIPLIER) >> 58) as usize
}

impl Table {
    #[allow(clippy::indexing_slicing)] // It runs when compiling.
    pub(crate) const fn new(rows: &'static [Row], next: Option<&'static Table>) -> Self {
        let mut table = Self { rows, next, slots: [None; SLOTS], other: None, depth: 0 };
        let (mut rows, mut next, mut count) = (rows, next, 0);
        loop {
            while let [row, later @ ..] = rows {
                let inner = if let Some(inner) = row.inner { inner.depth + 1 } else { 0 };
                if inner + row.has(Row::EACH) as u8 > table.depth {
                    table.depth = inner + row.has(Row::EACH) as u8;
                }
                // A later row with the same key lands behind the first, where no search goes.
                let mut slot = first_slot(&{ row.head });
                while FAST_PATHS && table.slots[slot].is_some() {
                    slot = (slot + 1) % 64;
                }
                if row.key.is_empty() {
                    table.other = Some(row);
                } else if FAST_PATHS {
                    table.slots[slot] = Some(row);
                }
                (rows, count) = (later, count + 1);
                assert!(count < 48, "an object has too many keys");
            }
            let Some(further) = next else { return table };
            (rows, next) = (further.rows, further.next);
        }
    }

    /// The first row for a key.
    #[inline(never)]
    pub(super) fn find(&'static self, key: &[u8]) -> Option<Found> {
        let (mut table, mut position) = (self, 0);
        loop {
            for row in table.rows {
                if row.key.is_empty() || is_same(row.key.as_bytes(), key) {
                    return Some((position, row));
                }
                position += 1;
            }
            table = table.next?;
        }
    }

    /// The same row, for the key that is the first `len` of the bytes. A key holds no zero byte.
    #[inline]
    pub(super) fn look_up(&'static self, bytes: &[u8], len: usize) -> Option<&'static Row> {
        let Some(start) = bytes.first_chunk() else { return Some(self.find(bytes.get(..len)?)?.1) };
        let head = head(start, len);
        let mut slot = first_slot(&head);
        while let Some(row) = self.slots.get(slot % 64)? {
            let row_head = row.head;
            if row_head[..] == head && (len < 16 || row.has_key(bytes, len)) {
                return Some(row);
            }
            slot += 1;
        }
        self.other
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

    /// The key of one of the object's own fields.
    pub(crate) fn key_of(&self, record: Record) -> Option<&'static str> {
        self.rows.iter().find(|row| row.field == record.field).map(|row| row.key)
    }

    /// The row that takes the value, of this one and the later ones with its key.
    #[inline]
    pub(super) fn taker(&'static self, found: Found, first: u8, in_list: bool) -> Option<Found> {
        match found.1.takes(first, in_list) {
            true => Some(found),
            false if first == b'n' => None,
            false => self.later_taker(found, first, in_list),
        }
    }

    /// The same for the first row with a key.
    #[inline]
    pub(super) fn taker_from(
        &'static self,
        row: &'static Row,
        first: u8,
        in_list: bool,
    ) -> Option<&'static Row> {
        match row.takes(first, in_list) {
            true => Some(row),
            false if first == b'n' => None,
            false => Some(self.later_taker(self.find(row.key.as_bytes())?, first, in_list)?.1),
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
#[inline]
pub(super) fn is_same(word: &[u8], other: &[u8]) -> bool {
    fn ends<const N: usize>(word: &[u8]) -> Option<(&[u8; N], &[u8; N])> {
        Some((word.first_chunk()?, word.get(word.len() - N..)?.first_chunk()?))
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
        Row { takes: Row::SCALAR, flags: Row::MANY, ..evidence(Role::Message) }.key("Message"),
        evidence(Role::Message).key("detail"),
        Row { takes: Row::SCALAR, flags: Row::MANY, ..Row::evidence(Tag::ERROR_NAMES[1]) }
            .key("code"),
        Row { takes: Row::NUMBER, flags: Row::MANY, ..evidence(Role::Code) }.key("status"),
        evidence(Role::ErrorType).key("error_type"),
    ],
    None,
);
