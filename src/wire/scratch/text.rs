//! Writes text and JSON to a lane, making it valid UTF-8 on the way.

use super::lanes::{Halt, Lane, Span};
use super::space::Scratch;
use crate::delta::REPLACEMENT;
use crate::invariant::{Bug, OrBug};
use crate::json::{FAST_PATHS, next_value, plain_end, unescape};

/// The first half of a surrogate pair, which waits for the next string; 0 if there is none.
pub(crate) type High = u16;

/// The raw key and value of one member of an object.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) key: Span,
    pub(crate) value: Span,
}

impl Scratch<'_> {
    /// Appends a copy in which invalid bytes are U+FFFD.
    pub(crate) fn push_valid(&mut self, lane: Lane, mut bytes: &[u8]) -> Result<(), Halt> {
        if FAST_PATHS && bytes.is_ascii() {
            return self.push(lane, bytes);
        }
        // `utf8_chunks` would bring a second validator into a firmware.
        while let Err(error) = core::str::from_utf8(bytes) {
            let (valid, rest) = bytes.split_at_checked(error.valid_up_to()).or_bug()?;
            self.push(lane, valid)?;
            self.push(lane, REPLACEMENT.as_bytes())?;
            bytes = rest.get(error.error_len().unwrap_or(rest.len())..).or_bug()?;
        }
        self.push(lane, bytes)
    }

    /// Appends the text that the inside of a string spells. `write` appends that inside.
    #[inline]
    pub(crate) fn push_unescaped(
        &mut self,
        lane: Lane,
        high: &mut High,
        write: impl FnOnce(&mut Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let start = self.len(lane);
        if *high != 0 {
            self.push_escape(lane, *high)?;
        }
        write(self)?;
        let text = self.get_mut(self.since(lane, start))?;
        let len;
        (len, *high) = unescape(text);
        self.truncate(lane, start + len as u32);
        Ok(())
    }

    /// Appends the text of a whole string, or the JSON of any other value, and says where it is.
    pub(crate) fn push_text(&mut self, lane: Lane, raw: &[u8]) -> Result<Span, Halt> {
        let (start, mut high) = (self.len(lane), 0);
        match raw {
            [b'"', inside @ .., b'"'] if plain_end(raw, 1) <= inside.len() => {
                self.push_unescaped(lane, &mut high, |it| it.push_valid(lane, inside))?;
                self.give_up(lane, &mut high)?;
            }
            [b'"', text @ .., b'"'] | text => self.push_valid(lane, text)?,
        }
        Ok(self.since(lane, start))
    }

    /// Appends U+FFFD for a half that waits in vain.
    pub(crate) fn give_up(&mut self, lane: Lane, high: &mut High) -> Result<(), Halt> {
        if core::mem::take(high) == 0 { Ok(()) } else { self.push(lane, REPLACEMENT.as_bytes()) }
    }

    /// Appends `\u` and four digits.
    #[cold]
    pub(crate) fn push_escape(&mut self, lane: Lane, unit: u16) -> Result<(), Halt> {
        let digit = |shift: u16| match (unit >> shift & 15) as u8 {
            digit @ ..10 => b'0' + digit,
            digit => b'a' + digit - 10,
        };
        self.push(lane, &[b'\\', b'u', digit(12), digit(8), digit(4), digit(0)])
    }

    /// Appends text from elsewhere in the buffer as the inside of a string.
    pub(crate) fn push_escaped(&mut self, lane: Lane, mut text: Span) -> Result<(), Halt> {
        loop {
            let plain = plain_end(self.get(text)?, 0);
            self.push_span(lane, text.take(plain))?;
            match self.get(text)?.get(plain) {
                None => return Ok(()),
                Some(&control @ ..b' ') => self.push_escape(lane, control.into())?,
                Some(&byte) => self.push(lane, &[b'\\', byte])?,
            }
            text = text.skip(plain + 1);
        }
    }

    pub(crate) fn push_all(&mut self, lane: Lane, pieces: &[&str]) -> Result<(), Halt> {
        pieces.iter().try_for_each(|piece| self.push(lane, piece.as_bytes()))
    }

    /// Begins a member of the object that is being written to the lane.
    pub(crate) fn push_key(&mut self, lane: Lane, key: &str) -> Result<(), Halt> {
        self.push_comma(lane)?;
        self.push_all(lane, &["\"", key, "\":"])
    }

    /// Appends a comma, unless the lane ends with an opening bracket.
    pub(crate) fn push_comma(&mut self, lane: Lane) -> Result<(), Halt> {
        match self.lane(lane)?.last() {
            Some(b'{' | b'[') => Ok(()),
            _ => self.push(lane, b","),
        }
    }

    /// Appends a member, as it is, to the object that is being written to the lane.
    pub(crate) fn push_member(&mut self, lane: Lane, member: Member) -> Result<(), Halt> {
        self.push_comma(lane)?;
        self.push_span(lane, Span { len: member.value.end() - member.key.start, ..member.key })
    }

    /// Takes the first member off what is left of an object.
    pub(crate) fn next_member(&self, rest: &mut Span) -> Result<Option<Member>, Bug> {
        let (json, all) = (self.get(*rest)?, *rest);
        let part = |range: core::ops::Range<usize>| all.take(range.end).skip(range.start);
        let Some(key) = next_value(json, 0) else { return Ok(None) };
        let Some(value) = next_value(json, key.end) else { return Ok(None) };
        *rest = all.skip(value.end);
        Ok(Some(Member { key: part(key), value: part(value) }))
    }
}
