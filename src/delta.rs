//! The text of a delta, and the rejoining of characters that two deltas split.

use core::fmt;
use core::ops::RangeInclusive;

use crate::text::valid_start;

pub(crate) const REPLACEMENT: &str = "\u{fffd}";
const HIGH_SURROGATES: RangeInclusive<u16> = 0xd800..=0xdbff;
const LOW_SURROGATES: RangeInclusive<u16> = 0xdc00..=0xdfff;

/// The text that a delta adds to its block. It may begin or end inside a character: the assembler
/// rejoins the parts, and turns what is invalid or never completes into U+FFFD.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Delta<'a>(Form<'a>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Form<'a> {
    Whole(&'a str),
    Bytes(&'a [u8]),
    Halves { low: Option<u16>, text: &'a str, high: Option<u16> },
}

impl<'a> Delta<'a> {
    /// UTF-8 that may be cut anywhere, such as a tokenizer's pieces.
    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        Self(core::str::from_utf8(bytes).map_or(Form::Bytes(bytes), Form::Whole))
    }

    /// Text cut from UTF-16, as JSON escapes can be: `low` completes the last delta's final
    /// character, and `high` begins the next delta's first. A unit of the wrong sort is ignored.
    pub fn with_surrogates(low: Option<u16>, text: &'a str, high: Option<u16>) -> Self {
        let low = low.filter(|unit| LOW_SURROGATES.contains(unit));
        let high = high.filter(|unit| HIGH_SURROGATES.contains(unit));
        match low.or(high) {
            Some(_) => Self(Form::Halves { low, text, high }),
            None => Self(Form::Whole(text)),
        }
    }

    /// The text, if it is made of whole characters. A provider decoder's deltas always are.
    #[inline]
    pub const fn as_str(&self) -> Option<&'a str> {
        match self.0 {
            Form::Whole(text) => Some(text),
            Form::Bytes(_) | Form::Halves { .. } => None,
        }
    }

    /// The bytes, less any [surrogates](Self::surrogates).
    pub const fn as_bytes(&self) -> &'a [u8] {
        match self.0 {
            Form::Whole(text) | Form::Halves { text, .. } => text.as_bytes(),
            Form::Bytes(bytes) => bytes,
        }
    }

    /// The low surrogate before the bytes and the high surrogate after them.
    pub const fn surrogates(&self) -> (Option<u16>, Option<u16>) {
        match self.0 {
            Form::Halves { low, high, .. } => (low, high),
            Form::Whole(_) | Form::Bytes(_) => (None, None),
        }
    }
}

impl<'a> From<&'a str> for Delta<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        Self(Form::Whole(text))
    }
}

/// Shows the delta alone, so a split character shows as U+FFFD.
impl fmt::Display for Delta<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut result = Ok(());
        let mut write = |text: &str| result = result.and_then(|()| f.write_str(text));
        let mut joiner = Joiner::Idle;
        joiner.join(self, &mut write);
        joiner.flush(&mut write);
        result
    }
}

/// The start of a character that waits for its block's next delta.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Joiner {
    Idle,
    /// The bytes so far, then zeros, which no unfinished character holds.
    Bytes([u8; 4]),
    High(u16),
}

impl Joiner {
    pub(crate) fn is_waiting(self) -> bool {
        self != Self::Idle
    }

    /// Emits the whole characters that `delta` adds.
    pub(crate) fn join(&mut self, delta: &Delta<'_>, emit: &mut dyn FnMut(&str)) {
        match delta.0 {
            Form::Whole(text) => self.join_text(text, emit),
            Form::Bytes(bytes) => self.join_bytes(bytes, emit),
            Form::Halves { low, text, high } => {
                if let Some(low) = low {
                    self.join_low(low, emit);
                }
                self.join_text(text, emit);
                if let Some(high) = high {
                    self.flush(emit);
                    *self = Self::High(high);
                }
            }
        }
    }

    /// Gives up on the character that waits.
    pub(crate) fn flush(&mut self, emit: &mut dyn FnMut(&str)) {
        if self.is_waiting() {
            *self = Self::Idle;
            emit(REPLACEMENT);
        }
    }

    fn join_text(&mut self, text: &str, emit: &mut dyn FnMut(&str)) {
        if !text.is_empty() {
            self.flush(emit);
            emit(text);
        }
    }

    fn join_low(&mut self, low: u16, emit: &mut dyn FnMut(&str)) {
        let Self::High(high) = *self else {
            self.flush(emit);
            return emit(REPLACEMENT);
        };
        *self = Self::Idle;
        let scalar = 0x1_0000 + (u32::from(high & 0x3ff) << 10) + u32::from(low & 0x3ff);
        let bytes = [0xf0 | scalar >> 18, scalar >> 12, scalar >> 6, scalar];
        let [lead, rest @ ..] = bytes.map(|bits| bits as u8);
        let [second, third, fourth] = rest.map(|bits| 0x80 | bits & 0x3f);
        emit(core::str::from_utf8(&[lead, second, third, fourth]).unwrap_or(REPLACEMENT));
    }

    fn join_bytes(&mut self, mut bytes: &[u8], emit: &mut dyn FnMut(&str)) {
        while let [first, rest @ ..] = bytes {
            let text = valid_start(bytes);
            let was_waiting = self.is_waiting();
            if !text.is_empty() {
                self.join_text(text, emit);
                bytes = bytes.get(text.len()..).unwrap_or_default();
            } else if self.take_byte(*first, emit) {
                bytes = rest;
            } else if !was_waiting {
                emit(REPLACEMENT);
                bytes = rest;
            }
        }
    }

    /// Adds a byte to the character that waits, or flushes and returns false if it cannot belong.
    fn take_byte(&mut self, byte: u8, emit: &mut dyn FnMut(&str)) -> bool {
        let mut held = match *self {
            Self::Idle => [0; 4],
            Self::Bytes(held) => held,
            Self::High(_) => {
                self.flush(emit);
                return false;
            }
        };
        let count = held.iter().take_while(|&&byte| byte != 0).count();
        if let Some(place) = held.get_mut(count) {
            *place = byte;
        }
        match core::str::from_utf8(held.get(..=count).unwrap_or(&held)) {
            Ok(character) => {
                *self = Self::Idle;
                emit(character);
            }
            Err(error) if error.error_len().is_none() => *self = Self::Bytes(held),
            Err(_) => {
                self.flush(emit);
                return false;
            }
        }
        true
    }
}
