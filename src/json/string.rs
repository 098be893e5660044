//! The text that a JSON string spells.

use super::plain::{FAST_PATHS, plain_ascii, plain_end};

/// The UTF-16 unit of the escape that `raw` begins with, and the length of that escape.
pub(crate) fn escape(raw: &[u8]) -> Option<(u16, usize)> {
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
pub(super) fn character(raw: &[u8]) -> Option<(Result<char, u16>, usize)> {
    let (first, len) = escape(raw)?;
    if let (0xd800..0xdc00, Some((second @ 0xdc00..0xe000, _))) =
        (first, raw.get(len..).and_then(escape))
    {
        return Some((Ok(pair(first, second)), 2 * len));
    }
    Some((char::from_u32(first.into()).ok_or(first), len))
}

/// Turns the inside of a string into its text, in place. Gives the text's length, and the high
/// surrogate that it ends with, or 0. An escape that was cut short ends the text.
pub(crate) fn unescape(text: &mut [u8]) -> (usize, u16) {
    let (mut from, mut len) = (0, 0);
    loop {
        let plain = plain_end(text, from) - from;
        if from != len {
            let run = text.get_mut(len..from + plain).unwrap_or_default();
            shift_back(run, from - len);
        }
        (from, len) = (from + plain, len + plain);
        let next = match text.get(from..) {
            // Between a JSONPath's single quotes, it needs no escape.
            Some([b'"', ..]) => Some((Ok('"'), 1)),
            rest => rest.and_then(character),
        };
        let Some((spelled, taken)) = next else { return (len, 0) };
        from += taken;
        let spelled = match spelled {
            Err(high @ ..0xdc00) if from == text.len() => return (len, high),
            spelled => spelled.unwrap_or(char::REPLACEMENT_CHARACTER),
        };
        for (place, byte) in text.iter_mut().skip(len).zip(spelled.encode_utf8(&mut [0; 4]).bytes())
        {
            *place = byte;
        }
        len += spelled.len_utf8();
    }
}

/// Drops the first `gap` bytes. Built for size, `copy_within` would leave a panic path.
#[inline(always)]
fn shift_back(bytes: &mut [u8], gap: usize) {
    if FAST_PATHS && gap <= bytes.len() {
        return bytes.copy_within(gap.., 0);
    }
    let cells = core::cell::Cell::from_mut(bytes).as_slice_of_cells();
    cells.iter().zip(cells.iter().skip(gap)).for_each(|(to, from)| to.set(from.get()));
}

/// Appends the text of a valid string, which begins before `at`. None if it does not fit, or holds
/// half a character.
#[inline(never)]
pub(crate) fn spell_into<const N: usize>(
    json: &[u8],
    mut at: usize,
    text: &mut heapless::String<N>,
) -> Option<()> {
    loop {
        let mut run = plain_ascii(json, at);
        if !matches!(json.get(at + run.len())?, b'"' | b'\\') {
            run = str::from_utf8(json.get(at..plain_end(json, at))?).ok()?;
        }
        text.push_str(run).ok()?;
        at += run.len();
        let rest @ [b'\\', ..] = json.get(at..)? else { return Some(()) };
        let (spelled, len) = character(rest)?;
        text.push(spelled.ok()?).ok()?;
        at += len;
    }
}

/// The character of a surrogate pair.
pub(super) fn pair(high: u16, low: u16) -> char {
    let scalar = 0x1_0000 + (u32::from(high & 0x3ff) << 10) + u32::from(low & 0x3ff);
    char::from_u32(scalar).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// Whether the raw value is a string that spells `text`.
pub(crate) fn spells(raw: &[u8], text: &str) -> bool {
    matches!(raw, [b'"', inside @ .., b'"'] if inside_spells(inside, text))
}

/// The same, for what stands between the quotes.
pub(crate) fn inside_spells(mut raw: &[u8], text: &str) -> bool {
    let mut text = text.as_bytes();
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
