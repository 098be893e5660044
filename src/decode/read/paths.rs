//! The language in which a format lists the values that it needs.

use crate::classify::{Role, role_of};
use crate::decode::Keep;

/// What a captured value means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::decode) struct Field(pub(super) u8);

/// Numbers fields in order, from the given one.
macro_rules! fields {
    ($number:expr;) => {};
    ($number:expr; $(#[$doc:meta])* $visibility:vis $name:ident, $($rest:tt)*) => {
        $(#[$doc])*
        $visibility const $name: Field = Field::numbered($number);
        fields!($number + 1; $($rest)*);
    };
}
pub(in crate::decode) use fields;

/// The fields that mean the same in every format.
impl Field {
    fields! { 0;
        /// The value is only a way to others.
        pub(super) NONE,
        pub(in crate::decode) EVENT_TYPE,
        pub(in crate::decode) ERROR,
        pub(in crate::decode) MESSAGE,
        pub(in crate::decode) CODE,
        pub(in crate::decode) ERROR_TYPE,
        pub(in crate::decode) QUOTA_ID,
        pub(in crate::decode) RETRY_DELAY,
        /// The counts, in the order in which they are stored.
        pub(in crate::decode) INPUT,
        pub(in crate::decode) OUTPUT,
        pub(in crate::decode) CACHE_READ,
        pub(in crate::decode) CACHE_WRITE,
        pub(in crate::decode) THOUGHTS,
        /// A count that helps to work out the others.
        pub(in crate::decode) AUXILIARY,
        pub(in crate::decode) USAGE,
        pub(in crate::decode) RESPONSE_ID,
        pub(in crate::decode) MODEL,
        /// What the next request must quote to go on: a container or a continuation token.
        pub(in crate::decode) HANDLE,
        pub(in crate::decode) REASON,
        pub(in crate::decode) CHOICE_INDEX,
        /// The type of a block, item or part.
        pub(in crate::decode) TYPE,
        /// A member that the table does not list.
        pub(in crate::decode) OTHER,
        /// A list as one member of the object around it.
        pub(in crate::decode) LIST,
        pub(in crate::decode) INDEX,
        pub(in crate::decode) ID,
        pub(in crate::decode) NAME,
        pub(in crate::decode) ARGUMENTS,
        pub(in crate::decode) TEXT,
        pub(in crate::decode) REASONING,
        pub(in crate::decode) SIGNATURE,
    }

    /// What an error is classified by, beside its event's type.
    pub(in crate::decode) const ERROR_PARTS: u64 = Self::INPUT.bit() - Self::ERROR.bit();

    /// The number of a format's first field of its own.
    pub(in crate::decode) const OWN: u8 = Self::SIGNATURE.0 + 1;

    pub(in crate::decode) const fn numbered(number: u8) -> Self {
        assert!(number < 64, "a set of fields is one u64");
        Self(number)
    }

    #[inline]
    pub(in crate::decode) const fn bit(self) -> u64 {
        1 << (self.0 % 64)
    }

    pub(in crate::decode) fn set(fields: &[Self]) -> u64 {
        fields.iter().fold(0, |set, field| set | field.bit())
    }

    pub(in crate::decode) fn number(self) -> usize {
        self.0.into()
    }

    pub(super) fn is_count(self) -> bool {
        (Self::INPUT.0..=Self::AUXILIARY.0).contains(&self.0)
    }

    pub(super) fn is_evidence(self) -> bool {
        self.bit() & Self::ERROR_PARTS != 0
    }
}

/// How much of a value is needed, given what the event has shown so far.
#[derive(Clone, Copy)]
pub(in crate::decode) enum Need {
    /// What its row says.
    AsListed,
    /// Its bytes, if the host keeps any of this.
    For(Keep),
    /// Not even as a part of the object around it. Of a string, only its presence is noted; an
    /// object that has been entered leaves no record.
    Nothing,
}

/// One key, and what to do with its value.
pub(in crate::decode) struct Row {
    key: &'static str,
    /// The keys to follow inside an object.
    pub(super) inner: &'static [Row],
    /// What a string, number or literal is recorded as.
    pub(super) scalar: Field,
    /// Its bytes are captured if the host keeps any of this; otherwise only the first few.
    pub(super) keep: Keep,
    pub(super) few: u8,
    /// What a container is recorded as.
    pub(super) container: Field,
    /// Its bytes are captured if the host keeps any of this.
    pub(super) whole: Keep,
    flags: u8,
    /// A bit for each [`sketch`] of an inner key, which turns most other keys away at once.
    sketches: usize,
}

#[inline]
const fn sketch(key: &[u8]) -> usize {
    match key {
        [first, ..] => 1 << ((*first as usize + 5 * key.len()) % usize::BITS as usize),
        [] => usize::MAX,
    }
}

impl Row {
    /// The elements of an array are each read by this row.
    pub(super) const EACH: u8 = 1;
    /// The format is asked for its [`Need`].
    pub(super) const ASK: u8 = 2;
    /// The value may show that the object around it is not needed.
    pub(super) const STEERS: u8 = 4;
    /// Only the object whose index is 0 counts.
    pub(super) const CHOICE: u8 = 8;
    /// The keys inside are those that the classifier knows.
    const EVIDENCE: u8 = 16;
    /// `null`, `false` and `""` are values like any other.
    pub(super) const EXACT: u8 = 32;
    /// An array is recorded as a [`Field::LIST`].
    pub(super) const MEMBER: u8 = 64;
    /// The format is asked only if the host does not keep everything.
    pub(super) const NARROWS: u8 = 128;

    /// An object that only leads to the values inside it.
    pub(in crate::decode) const fn path(key: &'static str, inner: &'static [Row]) -> Self {
        let (none, nothing) = (Field::NONE, Keep::NOTHING);
        Self {
            key,
            inner: &[],
            scalar: none,
            keep: nothing,
            few: 0,
            container: none,
            whole: nothing,
            flags: 0,
            sketches: 0,
        }
        .or_path(inner)
    }

    /// Content. If the host does not keep it, only whether it is empty is seen.
    pub(in crate::decode) const fn text(key: &'static str, field: Field, keep: Keep) -> Self {
        Self { scalar: field, keep, few: 2, ..Self::path(key, &[]) }
    }

    /// An id or a name, whose start is needed even if the host does not keep it.
    pub(in crate::decode) const fn name(key: &'static str, field: Field, keep: Keep) -> Self {
        Self { few: 64, ..Self::text(key, field, keep) }
    }

    /// A number, a flag or a word.
    pub(in crate::decode) const fn short(key: &'static str, field: Field) -> Self {
        Self::name(key, field, Keep::NOTHING)
    }

    /// A value of any type, as its JSON.
    pub(in crate::decode) const fn json(key: &'static str, field: Field, keep: Keep) -> Self {
        Self::text(key, field, keep).or_object(field, keep, &[])
    }

    /// A call's arguments: a string of JSON, or the JSON itself.
    pub(in crate::decode) const fn arguments(key: &'static str, keep: Keep) -> Self {
        Self::json(key, Field::ARGUMENTS, keep)
    }

    /// An object whose values stay together. Its JSON is captured too if `whole` is kept.
    pub(in crate::decode) const fn object(
        key: &'static str,
        field: Field,
        whole: Keep,
        inner: &'static [Row],
    ) -> Self {
        Self::path(key, inner).or_object(field, whole, inner)
    }

    /// The list of choices or candidates.
    pub(in crate::decode) const fn choices(key: &'static str, inner: &'static [Row]) -> Self {
        Self::path(key, inner).with(Self::EACH | Self::CHOICE)
    }

    pub(in crate::decode) const fn or_object(
        self,
        field: Field,
        whole: Keep,
        inner: &'static [Row],
    ) -> Self {
        Self { container: field, whole, ..self }.or_path(inner)
    }

    pub(in crate::decode) const fn or_path(self, inner: &'static [Row]) -> Self {
        let (mut sketches, mut rest) = (0, inner);
        while let [row, others @ ..] = rest {
            (sketches, rest) = (sketches | sketch(row.key.as_bytes()), others);
        }
        Self { inner, sketches, ..self }
    }

    pub(in crate::decode) const fn each(self) -> Self {
        self.with(Self::EACH)
    }

    pub(in crate::decode) const fn ask(self) -> Self {
        self.with(Self::ASK)
    }

    pub(in crate::decode) const fn narrow(self) -> Self {
        self.with(Self::NARROWS)
    }

    pub(in crate::decode) const fn steers(self) -> Self {
        self.with(Self::STEERS)
    }

    pub(in crate::decode) const fn exact(self) -> Self {
        self.with(Self::EXACT)
    }

    pub(in crate::decode) const fn member(self) -> Self {
        self.with(Self::MEMBER)
    }

    const fn evidence(key: &'static str, field: Field) -> Self {
        Self::short(key, field).with(Self::EACH | Self::EVIDENCE)
    }

    const fn with(self, flags: u8) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    #[inline]
    pub(super) fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// The rows for the members of this row's object.
    #[inline]
    pub(super) fn rows(&self) -> &'static [Row] {
        if self.has(Self::EVIDENCE) { &EVIDENCE } else { self.inner }
    }

    /// The position among [`rows`](Self::rows) of the row for a key.
    #[inline]
    pub(super) fn find(&self, key: &[u8]) -> Option<usize> {
        if self.has(Self::EVIDENCE) {
            return role_of(|known| known.as_bytes() == key).map(|role| role as usize);
        }
        (self.sketches & sketch(key) != 0).then_some(())?;
        self.inner.iter().position(|row| is_same(row.key.as_bytes(), key) || row.key.is_empty())
    }
}

/// One row for each [`Role`].
static EVIDENCE: [Row; Role::RetryDelay as usize + 1] = [
    Row::evidence("", Field::MESSAGE),
    Row::evidence("", Field::CODE),
    Row::evidence("", Field::ERROR_TYPE),
    Row::evidence("", Field::QUOTA_ID),
    Row::evidence("", Field::RETRY_DELAY),
];

/// A whole event that is known to be an error.
pub(in crate::decode) static ERROR_BODY: Row = Row::evidence("", Field::MESSAGE);

pub(in crate::decode) const ERROR: Row =
    Row::evidence("error", Field::ERROR).or_object(Field::ERROR, Keep::NOTHING, &[]);
// What an error may have at the top of its event.
pub(in crate::decode) const EVENT_TYPE: Row = Row::short("type", Field::EVENT_TYPE);
pub(in crate::decode) const MESSAGE: Row = Row::short("message", Field::MESSAGE);
pub(in crate::decode) const DETAIL: Row = Row::evidence("detail", Field::MESSAGE);
pub(in crate::decode) const CODE: Row = Row::short("code", Field::CODE);

pub(in crate::decode) const TYPE: Row = Row::name("type", Field::TYPE, Keep::OPAQUE).steers();
/// Matches any key, so it stands last.
pub(in crate::decode) const OTHER: Row = Row::json("", Field::OTHER, Keep::NOTHING);

/// `==` for short words, with no call.
#[inline]
pub(super) fn is_same(word: &[u8], other: &[u8]) -> bool {
    fn ends<const N: usize>(word: &[u8]) -> Option<(&[u8; N], &[u8; N])> {
        word.first_chunk().zip(word.last_chunk())
    }
    match word.len() {
        len if len != other.len() => false,
        4..8 if usize::BITS >= 64 => ends::<4>(word) == ends(other),
        8..=16 if usize::BITS >= 64 => ends::<8>(word) == ends(other),
        _ => word == other,
    }
}
