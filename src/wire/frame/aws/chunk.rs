//! A payload that only wraps an event: `{"bytes":"…"}`, with the event's JSON in base64.

use crate::json::{Scanner, Sink, Stop, Unescaper, after_plain};
use crate::text::BASE64_DIGITS;

const KEY: &[u8] = b"bytes";
const OTHER_KEY: u8 = u8::MAX;
const NOT_JSON: &str = "not valid JSON";
const NOT_BASE64: &str = "an event was lost: a chunk's bytes are not base64";
const NO_DIGIT: u8 = u8::MAX;

/// The value of each digit.
#[allow(clippy::indexing_slicing)] // It runs when compiling.
static DIGITS: [u8; 256] = {
    let (mut digits, mut value) = ([NO_DIGIT; 256], 0);
    while value < BASE64_DIGITS.len() {
        digits[BASE64_DIGITS[value] as usize] = value as u8;
        value += 1;
    }
    digits
};

#[inline(always)]
fn digit(byte: u8) -> u8 {
    DIGITS.get(usize::from(byte)).copied().unwrap_or(NO_DIGIT)
}

/// Unwraps a payload that is spelled as AWS spells it, if the event fits in `room`.
#[inline]
pub(super) fn unwrap_usual<'a>(payload: &[u8], room: &'a mut [u8]) -> Option<&'a [u8]> {
    let string = payload.strip_prefix(br#"{"bytes":""#)?;
    let after = after_plain(string);
    let padding = after.strip_prefix(br#"","p":""#).map_or(after, after_plain);
    let (groups, []) = string.get(..string.len() - after.len())?.as_chunks::<4>() else {
        return None;
    };
    let (&last, groups) = groups.split_last().filter(|_| padding == b"\"}")?;
    let (last, missing) = match last {
        [a, b, b'=', b'='] => ([a, b, b'A', b'A'], 2),
        [a, b, c, b'='] => ([a, b, c, b'A'], 1),
        _ => (last, 0),
    };
    let (last_place, places) = room.as_chunks_mut().0.get_mut(..=groups.len())?.split_last_mut()?;
    let mut all = 0;
    let mut decode = |group: [u8; 4], place: &mut [u8; 3]| {
        let [a, b, c, d] = group.map(|byte| u32::from(digit(byte)));
        let [_, bytes @ ..] = (a << 18 | b << 12 | c << 6 | d).to_be_bytes();
        (*place, all) = (bytes, all | a | b | c | d);
    };
    groups.iter().zip(places).for_each(|(&group, place)| decode(group, place));
    decode(last, last_place);
    room.get(..3 * (groups.len() + 1) - missing).filter(|_| all < 64)
}

/// Where in the payload the next byte lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum At {
    Elsewhere,
    /// In a key at the top.
    Key,
    BeforeBytes,
    Bytes,
    /// After the first `=`.
    Padding,
    Ended,
}

/// Unwraps any payload, a byte at a time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unwrapper {
    scanner: Scanner,
    text: Unescaper,
    place: Place,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    at: At,
    /// How much of [`KEY`] the present key has spelled.
    key: u8,
    /// The bits that make no byte yet, behind a leading 1; or 0 until the digits begin.
    bits: u8,
}

impl Unwrapper {
    pub(super) const START: Self = Self {
        scanner: Scanner::new(),
        text: Unescaper::START,
        place: Place { at: At::Elsewhere, key: 0, bits: 0 },
    };

    /// Takes a byte of the payload, and gives the byte of the event that it completes.
    pub(super) fn feed(&mut self, byte: u8) -> Result<Option<u8>, &'static str> {
        let (was_at, place) = (self.place.at, &mut self.place);
        if was_at == At::Ended {
            return if b" \t\r\n".contains(&byte) { Ok(None) } else { Err(NOT_JSON) };
        }
        let mut heard = Heard { place, is_idle: self.text.is_idle(), problem: None };
        let (_, stop) = self.scanner.scan(&[byte], 0, &mut heard);
        heard.problem.map_or(Ok(()), Err)?;
        match (stop, was_at) {
            (Stop::Invalid | Stop::TooDeep, _) => return Err(NOT_JSON),
            (Stop::Done, _) => place.at = At::Ended,
            _ if place.at != was_at => self.text = Unescaper::START,
            (_, At::Key) => self.text.feed(byte, &mut |text| {
                let is_next = text.first() == KEY.get(usize::from(place.key));
                place.key = if is_next { place.key + 1 } else { OTHER_KEY };
            }),
            (_, At::Bytes | At::Padding) => return place.decode(&mut self.text, byte),
            _ => {}
        }
        Ok(None)
    }

    /// Says whether the payload may end here.
    pub(super) fn end(&self) -> Result<(), &'static str> {
        match self.place {
            Place { at: At::Ended, bits: 1.., .. } => Ok(()),
            Place { at: At::Ended, .. } => Err("an event may have been lost: a chunk has no bytes"),
            _ => Err(NOT_JSON),
        }
    }
}

impl Place {
    fn decode(&mut self, text: &mut Unescaper, byte: u8) -> Result<Option<u8>, &'static str> {
        // Whatever is more than one byte is no digit, and nor is its first.
        let mut first = None;
        text.feed(byte, &mut |text| first = first.or(text.first().copied()));
        let Some(byte) = first else { return Ok(None) };
        match (digit(byte), self.at) {
            (NO_DIGIT, _) if byte == b'=' => self.at = At::Padding,
            (NO_DIGIT, _) | (_, At::Padding) => return Err(NOT_BASE64),
            (six, _) => {
                let bits = u16::from(self.bits) << 6 | u16::from(six);
                let Some(spare) = 7_u32.checked_sub(bits.leading_zeros()) else {
                    self.bits = bits as u8;
                    return Ok(None);
                };
                self.bits = (1 << spare | bits & ((1 << spare) - 1)) as u8;
                return Ok(Some((bits >> spare) as u8));
            }
        }
        Ok(None)
    }
}

/// Follows the scanner through one byte.
struct Heard<'a> {
    place: &'a mut Place,
    /// No half of a character waits.
    is_idle: bool,
    problem: Option<&'static str>,
}

impl Sink for Heard<'_> {
    fn key_begins(&mut self, depth: u8, _: usize) {
        if depth == 1 {
            (self.place.at, self.place.key) = (At::Key, 0);
        }
    }

    fn key_ends(&mut self, depth: u8, _: usize, _: bool) {
        let place = &mut *self.place;
        let is_bytes = depth == 1 && usize::from(place.key) == KEY.len() && self.is_idle;
        place.at = if is_bytes { At::BeforeBytes } else { At::Elsewhere };
    }

    fn value_begins(&mut self, _: u8, _: usize, first: u8) {
        if self.place.at == At::BeforeBytes {
            self.problem = (first != b'"' || self.place.bits != 0).then_some(NOT_BASE64);
            (self.place.at, self.place.bits) = (At::Bytes, 1);
        }
    }

    fn value_ends(&mut self, _: u8, _: usize) {
        let place = &mut *self.place;
        if matches!(place.at, At::Bytes | At::Padding) {
            // One digit alone is less than a byte.
            self.problem = (place.bits >= 1 << 6 || !self.is_idle).then_some(NOT_BASE64);
            place.at = At::Elsewhere;
        }
    }
}
