//! The value of a JSON number, with no floating point.

use super::plain::FAST_PATHS;

/// A number, however it is spelled: `1000`, `1e3` and `1000.0` are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Number {
    pub(crate) negative: bool,
    /// The size of the whole part, or `u64::MAX` if it is larger.
    pub(crate) whole: u64,
    pub(crate) has_fraction: bool,
}

impl Number {
    /// `raw` must be a valid JSON value. Any other than a number gives `None`.
    pub(crate) fn read(raw: &[u8]) -> Option<Self> {
        if FAST_PATHS && raw.len() < 20 && !raw.is_empty() && raw.iter().all(u8::is_ascii_digit) {
            let whole = raw.iter().fold(0, |whole, digit| whole * 10 + u64::from(digit - b'0'));
            return Some(Self { negative: false, whole, has_fraction: false });
        }
        Self::read_any(raw)
    }

    fn read_any(raw: &[u8]) -> Option<Self> {
        let unsigned = raw.strip_prefix(b"-").unwrap_or(raw);
        unsigned.first().filter(|first| first.is_ascii_digit())?;
        let mut halves = unsigned.split(|byte| byte | 0x20 == b'e');
        let (digits, exponent) = (halves.next()?, halves.next().unwrap_or_default());
        let shift = decimals(exponent).fold(0, append).min(u32::MAX.into()) as i64;
        let point = digits.iter().take_while(|byte| byte.is_ascii_digit()).count() as i64;
        let mut whole_digits = point + if exponent.first() == Some(&b'-') { -shift } else { shift };

        let (mut whole, mut has_fraction) = (0, false);
        for digit in decimals(digits) {
            if whole_digits > 0 {
                whole = append(whole, digit);
            } else {
                has_fraction |= digit != 0;
            }
            whole_digits -= 1;
        }
        whole = (0..whole_digits.min(20)).fold(whole, |whole, _| append(whole, 0));
        let negative = raw.len() > unsigned.len() && (whole != 0 || has_fraction);
        Some(Self { negative, whole, has_fraction })
    }

    /// The number, if it is whole and not negative.
    pub(crate) fn count(self) -> Option<u64> {
        (!self.negative && !self.has_fraction).then_some(self.whole)
    }

    /// The whole part with its sign, as near as an `i64` comes.
    pub(crate) fn signed(self) -> i64 {
        let size = i64::try_from(self.whole).unwrap_or(i64::MAX);
        if self.negative { -size } else { size }
    }
}

fn decimals(text: &[u8]) -> impl Iterator<Item = u8> {
    text.iter().filter(|byte| byte.is_ascii_digit()).map(|digit| digit - b'0')
}

fn append(number: u64, digit: u8) -> u64 {
    number.saturating_mul(10).saturating_add(digit.into())
}

#[cfg(test)]
mod tests {
    use super::Number;

    #[test]
    fn every_spelling_of_a_count_is_read() {
        let count = |raw: &str| Number::read(raw.as_bytes()).and_then(Number::count);
        for raw in ["1000", "1e3", "1E+3", "1000.0", "0.001e6", "100000e-2"] {
            assert_eq!(count(raw), Some(1000), "{raw}");
        }
        for raw in ["-1", "0.5", "1e-1", "1e-99999999999", "\"1\"", "true"] {
            assert_eq!(count(raw), None, "{raw}");
        }
        assert_eq!(["-0", "0e99999999999"].map(count), [Some(0); 2]);
        assert_eq!(count("1e400"), Some(u64::MAX));
    }
}
