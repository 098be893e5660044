//! The text that a JSON string spells.

use super::plain::plain_end;

const RUN_BYTES: usize = 256;

/// The UTF-16 unit of the escape that `raw` begins with, and the length of that escape.
fn escape(raw: &[u8]) -> Option<(u16, usize)> {
    let unit = match raw {
        [b'\\', b'u', rest @ ..] => {
            let mut digits = rest.first_chunk::<4>()?.iter().map(|&digit| char::from(digit));
            let unit = digits.try_fold(0, |unit, digit| Some(unit << 4 | digit.to_digit(16)?))?;
            return Some((unit as u16, 6));
        }
        [b'\\', b'b', ..] => 0x08,
        [b'\\', b'f', ..] => 0x0c,
        [b'\\', b'n', ..] => b'\n',
        [b'\\', b'r', ..] => b'\r',
        [b'\\', b't', ..] => b'\t',
        [b'\\', other, ..] => *other,
        _ => return None,
    };
    Some((unit.into(), 2))
}

/// The character that the escapes at the start of `raw` spell, or else the lone surrogate there,
/// and the bytes that it takes.
fn character(raw: &[u8]) -> Option<(Result<char, u16>, usize)> {
    let (first, len) = escape(raw)?;
    if let (0xd800..0xdc00, Some((second @ 0xdc00..0xe000, _))) =
        (first, raw.get(len..).and_then(escape))
    {
        return Some((Ok(pair(first, second)), 2 * len));
    }
    Some((char::from_u32(first.into()).ok_or(first), len))
}

/// A step through the inside of a raw string.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Piece {
    /// Valid UTF-8 that stands for itself.
    Plain,
    /// An escaped character, or U+FFFD for invalid bytes.
    Spelled(char),
    /// A surrogate whose partner is not beside it.
    Half(u16),
}

/// The piece that `raw` begins with, and its length. An escape that was cut short ends the text.
pub(crate) fn piece(raw: &[u8]) -> Option<(Piece, usize)> {
    if raw.first()? == &b'\\' {
        let (character, len) = character(raw)?;
        return Some((character.map_or_else(Piece::Half, Piece::Spelled), len));
    }
    // A bound on the search keeps a long run of invalid bytes linear.
    let near = raw.get(..RUN_BYTES).unwrap_or(raw);
    utf8_piece(near.get(..plain_end(near, 1))?)
}

/// Like [`piece`], for bytes in which a backslash means nothing.
pub(crate) fn utf8_piece(bytes: &[u8]) -> Option<(Piece, usize)> {
    bytes.first()?;
    if usize::BITS >= 64 && bytes.is_ascii() {
        return Some((Piece::Plain, bytes.len()));
    }
    Some(match core::str::from_utf8(bytes) {
        Ok(_) => (Piece::Plain, bytes.len()),
        Err(error) if error.valid_up_to() > 0 => (Piece::Plain, error.valid_up_to()),
        Err(error) => {
            (Piece::Spelled(char::REPLACEMENT_CHARACTER), error.error_len().unwrap_or(bytes.len()))
        }
    })
}

/// The character of a surrogate pair.
pub(crate) fn pair(high: u16, low: u16) -> char {
    let scalar = 0x1_0000 + (u32::from(high & 0x3ff) << 10) + u32::from(low & 0x3ff);
    char::from_u32(scalar).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// Whether the raw value is a string that spells `text`.
pub(crate) fn spells(raw: &[u8], text: &str) -> bool {
    let [b'"', raw @ .., b'"'] = raw else { return false };
    let (mut raw, mut text) = (raw, text.as_bytes());
    let same = raw.iter().zip(text).take_while(|&(raw, text)| raw == text && *raw != b'\\').count();
    if raw.get(same) != Some(&b'\\') {
        return raw.len() == same && text.len() == same;
    }
    let mut spelled = [0; 4];
    while let Some(plain) = raw.get(..1) {
        let (bytes, len) = match character(raw) {
            Some((Ok(character), len)) => (character.encode_utf8(&mut spelled).as_bytes(), len),
            Some((Err(_), _)) => return false,
            None => (plain, 1),
        };
        let Some(rest) = text.strip_prefix(bytes) else { return false };
        (raw, text) = (raw.get(len..).unwrap_or_default(), rest);
    }
    text.is_empty()
}
