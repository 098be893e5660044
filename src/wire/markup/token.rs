//! Whether the text at some offset is one row of the grammar.

use core::ops::Range;

use super::grammar::{MESSAGE_ENDS, Row, Token};
use crate::json::{is_object, is_value, next_value, spells};

/// The longest name or key. So what is read again when more text comes is bounded.
const MOST_WORD_BYTES: usize = 256;
/// The longest JSON of a name in an envelope.
const MOST_NAME_JSON_BYTES: usize = 6 * MOST_WORD_BYTES;

/// Why a row has not matched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Miss {
    /// It may, with more text.
    Short,
    No,
}

/// How far a token of any length has been read, so that no byte of it is read twice.
#[derive(Clone, Copy, Default)]
pub(super) struct Scan {
    pub(super) len: usize,
    pub(super) in_string: bool,
    pub(super) in_escape: bool,
}

/// Where a row's token lies, and where the row ends.
pub(super) struct Hit {
    pub(super) token: Range<usize>,
    pub(super) end: usize,
}

/// The text so far, and whether that is all.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) is_whole: bool,
}

impl<'a> Text<'a> {
    pub(super) fn from(self, at: usize) -> &'a [u8] {
        self.bytes.get(at..).unwrap_or_default()
    }

    pub(super) fn row(self, row: &Row, at: usize, scan: &mut Scan) -> Result<Hit, Miss> {
        let start = self.tag(row.open, at)?;
        let end = match row.token {
            Token::Nothing => start,
            Token::BeforeBrace => self.tag("{", start).map(|_| start)?,
            Token::LineStart => {
                let before = self.bytes.get(..start).unwrap_or_default();
                let mut spaces = before.iter().rev().take_while(|it| it.is_ascii_whitespace());
                spaces.any(|&byte| byte == b'\n').then_some(start).ok_or(Miss::No)?
            }
            Token::Name | Token::KimiId => self.name(start)?,
            Token::Key => {
                let close = row.close.as_bytes().first();
                self.word(start, |byte| byte != b'\n' && byte != b'<' && Some(&byte) != close)?
            }
            Token::Bare => self.until(&[row.close], start, false, scan)?.start,
            Token::Json | Token::Object | Token::Envelope => self.json(start, scan)?,
            Token::Message { is_json } => return self.message(start, is_json, scan),
        };
        let hit = Hit { token: start..end, end: self.tag(row.close, end)? };
        let bytes = self.bytes.get(start..end).unwrap_or_default();
        let is_valid = match row.token {
            Token::KimiId => kimi_name(bytes).is_some(),
            Token::Json => str::from_utf8(bytes).is_ok_and(is_value),
            Token::Object => holds_object(bytes),
            Token::Envelope => holds_object(bytes) && envelope(bytes).is_some(),
            _ => true,
        };
        is_valid.then_some(hit).ok_or(Miss::No)
    }

    fn tag(self, tag: &str, at: usize) -> Result<usize, Miss> {
        let rest = self.from(at);
        match rest.iter().zip(tag.as_bytes()).all(|(one, other)| one == other) {
            false => Err(Miss::No),
            true if rest.len() < tag.len() => Err(Miss::Short),
            true => Ok(at + tag.len()),
        }
    }

    fn name(self, start: usize) -> Result<usize, Miss> {
        // U+2000 to U+2FFF are dashes, dots and signs, such as stand for a name that is left out.
        let is_letter = |byte: u8| {
            byte.is_ascii_alphanumeric() || byte == b'_' || (byte > 0x7f && byte != 0xe2)
        };
        match self.bytes.get(start) {
            Some(&first) if !is_letter(first) => Err(Miss::No),
            _ => self.word(start, |it| is_letter(it) || matches!(it, b'-' | b'.' | b':' | b'/')),
        }
    }

    fn word(self, start: usize, is_part: impl Fn(u8) -> bool) -> Result<usize, Miss> {
        let rest = self.from(start);
        match rest.iter().take(MOST_WORD_BYTES + 1).position(|&byte| !is_part(byte)) {
            None if rest.len() <= MOST_WORD_BYTES => Err(Miss::Short),
            None | Some(0) => Err(Miss::No),
            Some(len) => Ok(start + len),
        }
    }

    /// Where the first of these tags lies.
    fn until(
        self,
        tags: &[&str],
        start: usize,
        is_json: bool,
        scan: &mut Scan,
    ) -> Result<Range<usize>, Miss> {
        for &byte in self.from(start + scan.len) {
            let (at, is_data) = (start + scan.len, is_json && scan.is_in_string(byte));
            if byte == b'<' && !is_data {
                for tag in tags {
                    match self.tag(tag, at) {
                        Err(Miss::No) => {}
                        found => return found.map(|end| at..end),
                    }
                }
            }
            scan.len += 1;
        }
        Err(Miss::Short)
    }

    /// Ends at the first byte that JSON has no use for, so that prose is soon let go.
    fn json(self, start: usize, scan: &mut Scan) -> Result<usize, Miss> {
        for &byte in self.from(start + scan.len) {
            let is_json = |byte| b"{}[],: \t\r\n0123456789+-.Etruefalsn".contains(&byte);
            if !scan.is_in_string(byte) && !is_json(byte) {
                return Ok(start + scan.len);
            }
            scan.len += 1;
        }
        Err(Miss::Short)
    }

    /// Servers withhold the token that stops a model, so the end of the reply ends a message too.
    /// Arguments must then be whole.
    fn message(self, start: usize, is_json: bool, scan: &mut Scan) -> Result<Hit, Miss> {
        let (rest, len) = (self.from(start), self.bytes.len());
        let end = match self.until(&MESSAGE_ENDS, start, is_json, scan) {
            Err(_) if self.is_whole && is_json && holds_object(rest) => len..len,
            Err(_) if self.is_whole && !is_json && !rest.is_empty() => len..len,
            end => end?,
        };
        Ok(Hit { token: start..end.start, end: end.end })
    }
}

impl Scan {
    /// Takes the next byte of JSON, and says whether it is part of a string.
    fn is_in_string(&mut self, byte: u8) -> bool {
        let was_in_string = self.in_string;
        self.in_string ^= byte == b'"' && !self.in_escape;
        self.in_escape = was_in_string && byte == b'\\' && !self.in_escape;
        was_in_string || self.in_string
    }
}

fn holds_object(json: &[u8]) -> bool {
    str::from_utf8(json).is_ok_and(is_object)
}

/// Where NAME lies in `functions.NAME:N`.
pub(crate) fn kimi_name(id: &[u8]) -> Option<Range<usize>> {
    const PREFIX: &[u8] = b"functions.";
    let digits = id.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let name = id.get(..id.len() - digits)?.strip_prefix(PREFIX)?.strip_suffix(b":")?;
    (digits > 0 && !name.is_empty()).then_some(PREFIX.len()..PREFIX.len() + name.len())
}

/// Where the values of `name` and `arguments` lie in a valid object that has no other member.
pub(crate) fn envelope(object: &[u8]) -> Option<[Range<usize>; 2]> {
    let member = |from| {
        let key = next_value(object, from)?;
        Some((next_value(object, key.end)?, object.get(key)?))
    };
    let first = member(0)?;
    let second = member(first.0.end)?;
    let is_last = object.get(second.0.end..)?.trim_ascii_start().starts_with(b"}");
    let (name, arguments) = if spells(first.1, "name") { (first, second) } else { (second, first) };
    let fits = is_last
        && spells(name.1, "name")
        && spells(arguments.1, "arguments")
        && matches!(object.get(name.0.clone())?, [b'"', _, _, ..])
        && name.0.len() <= MOST_NAME_JSON_BYTES
        && object.get(arguments.0.start) == Some(&b'{');
    fits.then_some([name.0, arguments.0])
}
