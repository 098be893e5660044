//! A JSON number as the exact decimal that it spells.

use core::cmp::Ordering;

/// An exponent beyond this counts as this.
const MOST_EXPONENT: i64 = 100_000_000_000_000_000;
/// Ten times a remainder, plus a digit, must fit a `u128`.
const MOST_DIVISOR_DIGITS: i64 = 37;

#[derive(Clone, Copy)]
pub(super) struct Decimal<'a> {
    /// How it compares with zero.
    pub(super) sign: Ordering,
    /// From the first digit that is not 0 to the last, with any point between them.
    digits: &'a [u8],
    /// The power of ten of the first of those digits.
    highest: i64,
    /// The power of ten of the last.
    lowest: i64,
}

impl<'a> Decimal<'a> {
    /// `raw` must be a valid JSON number.
    pub(super) fn new(raw: &'a str) -> Self {
        let mut halves = raw.as_bytes().split(|byte| matches!(byte, b'e' | b'E'));
        let (mantissa, exponent) = (halves.next().unwrap_or(&[]), halves.next().unwrap_or(&[]));
        let counts = |byte: &u8| matches!(byte, b'1'..=b'9');
        let ends = mantissa.iter().position(counts).zip(mantissa.iter().rposition(counts));
        let Some((first, last)) = ends else {
            return Self { sign: Ordering::Equal, digits: &[], highest: 0, lowest: 0 };
        };
        let size =
            values(exponent).fold(0, |size, digit| MOST_EXPONENT.min(size * 10 + i64::from(digit)));
        let shift = if exponent.first() == Some(&b'-') { -size } else { size };
        let point = mantissa.iter().take_while(|&&byte| byte != b'.').count() as i64;
        let power = |at: usize| shift + point - at as i64 - i64::from((at as i64) < point);
        Self {
            sign: if mantissa.first() == Some(&b'-') { Ordering::Less } else { Ordering::Greater },
            digits: mantissa.get(first..last + 1).unwrap_or_default(),
            highest: power(first),
            lowest: power(last),
        }
    }

    pub(super) fn is_integer(self) -> bool {
        self.lowest >= 0
    }

    pub(super) fn order(self, other: Self) -> Ordering {
        let size = self.highest.cmp(&other.highest);
        let size = size.then_with(|| values(self.digits).cmp(values(other.digits)));
        self.sign.cmp(&other.sign).then(if self.sign.is_lt() { size.reverse() } else { size })
    }

    /// Whether [`is_multiple_of`](Self::is_multiple_of) can divide by it.
    pub(super) fn is_short(self) -> bool {
        self.highest - self.lowest < MOST_DIVISOR_DIGITS
    }

    /// `divisor` must be short, and above zero.
    pub(super) fn is_multiple_of(self, divisor: Self) -> bool {
        let modulus = values(divisor.digits).fold(0, |sum, digit| sum * 10 + u128::from(digit));
        // Further zeros bring only twos and fives, of which the modulus has fewer than 128.
        let zeros = (self.lowest - divisor.lowest).min(128);
        let digits = values(self.digits).chain((0..zeros).map(|_| 0));
        let remainder = digits.fold(0, |remainder: u128, digit| {
            let mut remainder = remainder * 10 + u128::from(digit);
            for _ in 0..9 {
                let Some(less) = remainder.checked_sub(modulus) else { break };
                remainder = less;
            }
            remainder
        });
        self.sign.is_eq() || (zeros >= 0 && remainder == 0)
    }
}

fn values(text: &[u8]) -> impl Iterator<Item = u8> {
    text.iter().filter(|byte| byte.is_ascii_digit()).map(|digit| digit - b'0')
}
