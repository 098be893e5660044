//! Text and JSON that lie in the encoder's hold, read and written as bytes.

use core::ops::Range;

use crate::json::writer::{Emit, Inside, JsonBytes, Writer, emit};
use crate::json::{Number, next_value, spells};

/// UTF-8, which goes out as a string.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Text<'a>(pub(crate) &'a [u8]);

impl<'a> Text<'a> {
    pub(crate) const EMPTY: Self = Self(&[]);

    pub(crate) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn given(self) -> Option<Self> {
        (!self.is_empty()).then_some(self)
    }
}

impl Emit for Text<'_> {
    #[inline]
    fn emit(self, out: &mut Writer<'_>) {
        emit!(out, "\"", Inside(self.0), "\"");
    }
}

/// One valid JSON value, or nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Raw<'a>(pub(crate) &'a [u8]);

impl<'a> Raw<'a> {
    pub(crate) const NONE: Self = Self(&[]);

    pub(crate) const fn of(json: &'a str) -> Self {
        Self(json.as_bytes())
    }

    /// The value, unless it is absent, `null` or empty.
    pub(crate) fn given(self) -> Option<Self> {
        let is_hollow = matches!(self.0, [b'[' | b'{', ..]) && next_value(self.0, 0).is_none();
        (!is_hollow && !matches!(self.0, b"" | b"null" | b"\"\"")).then_some(self)
    }

    pub(crate) fn is_given(self) -> bool {
        self.given().is_some()
    }

    /// The value, if it is a string with something in it.
    pub(crate) fn string(self) -> Option<Self> {
        matches!(self.0, [b'"', _, _, ..]).then_some(self)
    }

    /// What lies between a string's quotes, escapes and all; for any other value, nothing.
    pub(crate) fn inside(self) -> &'a str {
        let [b'"', inside @ .., b'"'] = self.0 else { return "" };
        core::str::from_utf8(inside).unwrap_or("")
    }

    pub(crate) fn is(self, text: &str) -> bool {
        spells(self.0, text)
    }

    pub(crate) fn is_any(self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub(crate) fn count(self) -> Option<u64> {
        Number::read(self.0)?.count()
    }

    /// The value of a key. Of several, the last wins.
    #[inline(never)]
    pub(crate) fn get(self, key: &str) -> Self {
        let found = self.members().filter(|(name, _)| self.at(name.clone()).is(key)).last();
        found.map_or(Self::NONE, |(_, value)| self.at(value))
    }

    /// The value of a key that stands once, with no look at the members after it.
    pub(crate) fn find(self, key: &str) -> Self {
        let found = self.members().find(|(name, _)| self.at(name.clone()).is(key));
        found.map_or(Self::NONE, |(_, value)| self.at(value))
    }

    /// The value of the first of these keys that has one.
    #[inline(never)]
    pub(crate) fn first(self, keys: &[&str]) -> Option<Self> {
        let members = keys.first().into_iter().flat_map(|_| self.members());
        let found = members.filter_map(|(name, value)| {
            let rank = keys.iter().position(|key| self.at(name.clone()).is(key))?;
            Some((rank, self.at(value).given()?))
        });
        found.min_by_key(|&(rank, _)| rank).map(|(_, value)| value)
    }

    /// Whether any other key than these has a value.
    pub(crate) fn has_more_than(self, keys: &[&str]) -> bool {
        self.members().any(|(key, value)| {
            self.at(value).given().is_some_and(|it| it.0 != b"false") && !self.at(key).is_any(keys)
        })
    }

    /// The elements of an array; nothing for any other value.
    pub(crate) fn elements(self) -> impl Iterator<Item = Self> {
        self.values(b'[').map(move |element| self.at(element))
    }

    /// The element that follows the bracket or comma at `from`, and where it ends.
    pub(crate) fn element_after(self, from: usize) -> Option<(Self, usize)> {
        let is_end = self.0.get(from..)?.trim_ascii_start().starts_with(b"]");
        let element = next_value(self.0, from).filter(|_| !is_end)?;
        Some((self.at(element.clone()), element.end))
    }

    /// Where a value that was taken from this one begins.
    pub(crate) fn offset_of(self, inner: Self) -> usize {
        inner.0.as_ptr().addr().wrapping_sub(self.0.as_ptr().addr())
    }

    /// The members but for these keys, each behind a comma.
    pub(crate) fn less(self, keys: &'static [&'static str]) -> Others<'a> {
        Others { object: self, keys, is_first: false }
    }

    /// The members of an opaque block as its provider spelled them.
    /// `keys` must list `type` and `providerType`.
    pub(crate) fn native(self, keys: &'static [&'static str]) -> impl Emit {
        Native(self, keys)
    }

    fn at(self, range: Range<usize>) -> Self {
        self.0.get(range).map_or(Self::NONE, Self)
    }

    fn members(self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let mut values = self.values(b'{');
        core::iter::from_fn(move || values.next().zip(values.next()))
    }

    fn values(self, bracket: u8) -> impl Iterator<Item = Range<usize>> {
        let is_container = self.0.trim_ascii_start().first() == Some(&bracket);
        let first = is_container.then(|| next_value(self.0, 0)).flatten();
        core::iter::successors(first, move |last| next_value(self.0, last.end))
    }
}

impl Emit for Raw<'_> {
    #[inline]
    fn emit(self, out: &mut Writer<'_>) {
        emit!(out, JsonBytes(self.0));
    }
}

/// Some members of an object. Those that stand together go out as one piece.
pub(crate) struct Others<'a> {
    object: Raw<'a>,
    keys: &'static [&'static str],
    is_first: bool,
}

impl Others<'_> {
    /// With no comma before the first.
    pub(crate) fn alone(self) -> Self {
        Self { is_first: true, ..self }
    }
}

impl Emit for Others<'_> {
    #[inline(never)]
    fn emit(mut self, out: &mut Writer<'_>) {
        let (object, mut run) = (self.object, None::<Range<usize>>);
        for member in object.members().map(Some).chain([None]) {
            match member.filter(|(key, _)| !object.at(key.clone()).is_any(self.keys)) {
                Some((key, value)) => run = Some(run.map_or(key.start, |run| run.start)..value.end),
                None => {
                    if let Some(run) = run.take() {
                        emit!(out, if self.is_first { "" } else { "," }, object.at(run));
                        self.is_first = false;
                    }
                }
            }
        }
    }
}

struct Native<'a>(Raw<'a>, &'static [&'static str]);

impl Emit for Native<'_> {
    fn emit(self, out: &mut Writer<'_>) {
        let name = self.0.first(&["providerType", "type"]).unwrap_or(Raw::of("null"));
        emit!(out, "\"type\":", name, self.0.less(self.1));
    }
}

/// One value, or else another.
pub(crate) struct Or<A, B>(pub(crate) Option<A>, pub(crate) B);

impl<A: Emit, B: Emit> Emit for Or<A, B> {
    fn emit(self, out: &mut Writer<'_>) {
        match self.0 {
            Some(value) => value.emit(out),
            None => self.1.emit(out),
        }
    }
}
