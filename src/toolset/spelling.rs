//! JSON strings, read where they lie. Each function takes text that begins with a valid string.

use core::cmp::Ordering;

use super::budget::{Budget, Halt, sure};
use crate::json::escape;

/// The characters that a string spells. Half a surrogate pair is U+FFFD, as most parsers make it.
pub(super) fn characters(string: &str) -> Characters<'_> {
    Characters(string.get(1..).unwrap_or_default())
}

#[derive(Clone)]
pub(super) struct Characters<'a>(&'a str);

impl<'a> Characters<'a> {
    pub(super) fn utf8(self) -> Utf8<'a> {
        Utf8 { characters: self, pending: 0 }
    }

    fn unit(&mut self) -> Option<u32> {
        let (unit, len) = escape(self.0.as_bytes())?;
        self.0 = self.0.get(len..)?;
        Some(unit.into())
    }
}

/// The UTF-8 of some characters. `flat_map` would take ten times the stack.
#[derive(Clone)]
pub(super) struct Utf8<'a> {
    characters: Characters<'a>,
    /// The rest of the last character, lowest byte first. None of those bytes is 0.
    pending: u32,
}

impl Iterator for Utf8<'_> {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        if self.pending == 0 {
            let mut bytes = [0; 4];
            self.characters.next()?.encode_utf8(&mut bytes);
            self.pending = u32::from_le_bytes(bytes);
        }
        let [byte, ..] = self.pending.to_le_bytes();
        self.pending >>= 8;
        Some(byte)
    }
}

impl Iterator for Characters<'_> {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        let mut plain = self.0.chars();
        let character = plain.next().filter(|&character| character != '"')?;
        if character != '\\' {
            self.0 = plain.as_str();
            return Some(character);
        }
        let mut scalar = self.unit()?;
        let mut after = self.clone();
        if let (0xd800..0xdc00, Some(low @ 0xdc00..0xe000)) = (scalar, after.unit()) {
            scalar = 0x1_0000 + ((scalar & 0x3ff) << 10) + (low & 0x3ff);
            *self = after;
        }
        Some(char::from_u32(scalar).unwrap_or(char::REPLACEMENT_CHARACTER))
    }
}

/// Orders two strings by their characters, however those are escaped.
pub(super) fn order(one: &str, other: &str, budget: &Budget) -> Result<Ordering, Halt> {
    let mut pairs = one.bytes().zip(other.bytes()).enumerate().skip(1);
    let stop = pairs.find(|&(_, (a, b))| a != b || a == b'"' || a == b'\\');
    let (at, (a, b)) = sure(stop)?;
    budget.read(at)?;
    if a != b'\\' && b != b'\\' {
        let rank = |byte: u8| (byte != b'"').then_some(byte);
        return Ok(rank(a).cmp(&rank(b)));
    }
    let [mut one, mut other] =
        [one, other].map(|string| Characters(string.get(at..).unwrap_or_default()));
    loop {
        budget.spend(1)?;
        match (one.next(), other.next()) {
            (Some(a), Some(b)) if a == b => {}
            (a, b) => return Ok(a.cmp(&b)),
        }
    }
}
