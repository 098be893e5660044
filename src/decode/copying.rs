//! Copies raw JSON between lanes, making it valid UTF-8 on the way.

use super::scratch::{Full, Lane, Scratch, Span};
use crate::delta::REPLACEMENT;
use crate::json::{Piece, next_value, pair, piece, spells, utf8_piece};

/// The first half of a surrogate pair, which waits for the next string; 0 if there is none.
pub(super) type High = u16;

impl Scratch<'_> {
    /// Appends a copy in which invalid bytes are U+FFFD.
    pub(super) fn copy(&mut self, lane: Lane, raw: Span) -> Result<(), Full> {
        self.copy_pieces(lane, raw, utf8_piece, &mut 0)
    }

    /// Appends the text that the inside of a string spells.
    pub(super) fn unescape(&mut self, lane: Lane, raw: Span, high: &mut High) -> Result<(), Full> {
        self.copy_pieces(lane, raw, piece, high)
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

    /// Appends a member to the object that is being written to the lane.
    pub(super) fn push_member(&mut self, lane: Lane, member: Member) -> Result<(), Full> {
        self.push_comma(lane)?;
        self.copy(lane, member.key)?;
        self.push(lane, b":")?;
        self.copy(lane, member.value)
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

    fn copy_pieces(
        &mut self,
        lane: Lane,
        mut raw: Span,
        next: fn(&[u8]) -> Option<(Piece, usize)>,
        high: &mut High,
    ) -> Result<(), Full> {
        while let Some((mut piece, len)) = next(self.get(raw)) {
            if let (Piece::Half(low @ 0xdc00..), 1..) = (piece, *high) {
                piece = Piece::Spelled(pair(core::mem::take(high), low));
            }
            self.give_up(lane, high)?;
            match piece {
                Piece::Plain => self.push_span(lane, raw.take(len))?,
                Piece::Spelled(it) => self.push(lane, it.encode_utf8(&mut [0; 4]).as_bytes())?,
                Piece::Half(unit @ ..0xdc00) => *high = unit,
                Piece::Half(_) => self.push(lane, REPLACEMENT.as_bytes())?,
            }
            raw = raw.skip(len);
        }
        Ok(())
    }
}

/// The raw key and value of one member.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) key: Span,
    pub(super) value: Span,
}
