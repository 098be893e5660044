//! Copies raw JSON between lanes, making it valid UTF-8 on the way.

use super::scratch::{Full, Lane, Scratch, Span};
use crate::delta::REPLACEMENT;
use crate::json::{next_value, spells, unescape};

/// The first half of a surrogate pair, which waits for the next string; 0 if there is none.
pub(super) type High = u16;

impl Scratch<'_> {
    /// Appends a copy in which invalid bytes are U+FFFD.
    pub(super) fn copy(&mut self, lane: Lane, mut raw: Span) -> Result<(), Full> {
        while let Some((valid, invalid)) = first_invalid(self.get(raw)) {
            self.push_span(lane, raw.take(valid))?;
            self.push(lane, REPLACEMENT.as_bytes())?;
            raw = raw.skip(valid + invalid);
        }
        self.push_span(lane, raw)
    }

    /// Appends the text that the inside of a string spells.
    pub(super) fn unescape(&mut self, lane: Lane, raw: Span, high: &mut High) -> Result<(), Full> {
        let (start, waiting) = (self.len(lane), *high);
        if raw.is_empty() {
            return Ok(());
        }
        if waiting != 0 {
            let digit = |shift: u16| {
                char::from_digit((waiting >> shift & 15).into(), 16).map_or(0, |it| it as u8)
            };
            self.push(lane, &[b'\\', b'u', digit(12), digit(8), digit(4), digit(0)])?;
        }
        self.copy(lane, raw)?;
        let len;
        (len, *high) = unescape(self.get_mut(self.since(lane, start)));
        self.truncate(lane, start + len as u32);
        Ok(())
    }

    /// Appends the text of a whole string, or the JSON of any other value, and says where it is.
    pub(super) fn spell(&mut self, lane: Lane, raw: Span) -> Result<Span, Full> {
        let (start, mut high) = (self.len(lane), 0);
        if self.is_string(raw) {
            self.unescape(lane, raw.inside(), &mut high)?;
            self.give_up(lane, &mut high)?;
        } else {
            self.copy(lane, raw)?;
        }
        Ok(self.since(lane, start))
    }

    /// Appends U+FFFD for a half that waits in vain.
    pub(super) fn give_up(&mut self, lane: Lane, high: &mut High) -> Result<(), Full> {
        if core::mem::take(high) == 0 { Ok(()) } else { self.push(lane, REPLACEMENT.as_bytes()) }
    }

    #[inline]
    pub(super) fn is_string(&self, raw: Span) -> bool {
        self.get(raw).first() == Some(&b'"')
    }

    /// Whether the raw value is a string that spells `text`.
    pub(super) fn spells(&self, raw: Span, text: &str) -> bool {
        spells(self.get(raw), text)
    }

    /// Begins a member of the object that is being written to the lane.
    pub(super) fn push_key(&mut self, lane: Lane, key: &str) -> Result<(), Full> {
        self.push_comma(lane)?;
        [b"\"", key.as_bytes(), b"\":"].iter().try_for_each(|part| self.push(lane, part))
    }

    /// Appends a comma, unless the lane ends with an opening bracket.
    pub(super) fn push_comma(&mut self, lane: Lane) -> Result<(), Full> {
        match self.get(self.all(lane)).last() {
            Some(b'{' | b'[') => Ok(()),
            _ => self.push(lane, b","),
        }
    }

    /// Appends a member, as it is, to the object that is being written to the lane.
    pub(super) fn push_member(&mut self, lane: Lane, member: Member) -> Result<(), Full> {
        self.push_comma(lane)?;
        self.push_span(
            lane,
            Span { len: member.value.start + member.value.len - member.key.start, ..member.key },
        )
    }

    /// Takes the first member off what is left of an object.
    pub(super) fn next_member(&self, rest: &mut Span) -> Option<Member> {
        let mut next = || {
            let found = next_value(self.get(*rest), 0)?;
            let value = rest.take(found.end).skip(found.start);
            *rest = rest.skip(found.end);
            Some(value)
        };
        Some(Member { key: next()?, value: next()? })
    }

    /// The members of an object, while nothing is written.
    pub(super) fn members(&self, mut object: Span) -> impl Iterator<Item = Member> {
        core::iter::from_fn(move || self.next_member(&mut object))
    }
}

/// The raw key and value of one member.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) key: Span,
    pub(super) value: Span,
}

/// How many bytes are valid UTF-8 before the first that are not, and how many those are.
fn first_invalid(bytes: &[u8]) -> Option<(usize, usize)> {
    if usize::BITS >= 64 && bytes.len() < 256 && bytes.is_ascii() {
        return None;
    }
    let error = core::str::from_utf8(bytes).err()?;
    Some((error.valid_up_to(), error.error_len().unwrap_or(bytes.len() - error.valid_up_to())))
}
