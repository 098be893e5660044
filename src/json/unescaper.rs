//! The text of a JSON string that comes a byte at a time.

use super::string::{escape, pair};

/// The state between two bytes. A lone surrogate gives U+FFFD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Unescaper {
    /// How many bytes of an escape have come, and the value of its digits.
    taken: u8,
    unit: u16,
    /// A high surrogate that waits, or 0.
    high: u16,
}

impl Unescaper {
    pub(crate) const START: Self = Self { taken: 0, unit: 0, high: 0 };

    /// The state as numbers, to be stored.
    pub(crate) fn parts(&self) -> (u8, u32) {
        (self.taken, u32::from(self.unit) | u32::from(self.high) << 16)
    }

    pub(crate) fn from_parts(taken: u8, units: u32) -> Self {
        Self { taken, unit: units as u16, high: (units >> 16) as u16 }
    }

    /// Whether the next byte would be part of an escape.
    pub(crate) fn is_in_escape(&self) -> bool {
        self.taken != 0
    }

    /// Whether any byte but a backslash would stand for itself alone.
    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.taken == 0 && self.high == 0
    }

    /// Takes a byte from between the quotes, and emits the UTF-8 that it completes.
    pub(crate) fn feed(&mut self, byte: u8, emit: &mut dyn FnMut(&[u8])) {
        let unit = match (self.taken, byte) {
            (0, b'\\') | (1, b'u') => return self.taken += 1,
            (0, _) => {
                self.flush(emit);
                return emit(&[byte]);
            }
            (1, _) => escape(&[b'\\', byte]).map_or(byte.into(), |(unit, _)| unit),
            (taken, _) => {
                let digit = (byte & 15) + 9 * u8::from(byte > b'9');
                (self.unit, self.taken) = (self.unit << 4 | u16::from(digit & 15), taken + 1);
                if taken < 5 {
                    return;
                }
                self.unit
            }
        };
        (self.taken, self.unit) = (0, 0);
        let character = match unit {
            0xdc00..0xe000 if self.high != 0 => pair(core::mem::take(&mut self.high), unit),
            _ => {
                self.flush(emit);
                if let 0xd800..0xdc00 = unit {
                    return self.high = unit;
                }
                char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
        };
        emit(character.encode_utf8(&mut [0; 4]).as_bytes());
    }

    /// Gives up on a surrogate that waits.
    pub(crate) fn flush(&mut self, emit: &mut dyn FnMut(&[u8])) {
        if core::mem::take(&mut self.high) != 0 {
            emit("\u{fffd}".as_bytes());
        }
    }
}
