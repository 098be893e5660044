//! Call ids that another dialect would refuse.

use core::fmt;
use core::hash::Hash;

use crate::digest::Digest;
use crate::wire::dialect::Format;
use crate::wire::id_rule::IdRule;

const ESCAPED: &str = "cfx_";
const HASHED: &str = "call_";

/// A call id that was rewritten for another dialect, or restored. It has at most 64 bytes.
///
/// ```
/// # #[cfg(feature = "anthropic")] {
/// use chunkfold::{CallId, Format};
///
/// let escaped = CallId::escape("functions.ls:0", Format::Anthropic).unwrap();
/// assert_eq!(escaped.as_str(), "cfx_functions-2Els-3A0");
/// assert_eq!(CallId::restore(escaped.as_str()).unwrap().as_str(), "functions.ls:0");
/// assert_eq!(CallId::escape("call_1", Format::Anthropic), None);
/// # }
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallId(heapless::String<64, u8>);

impl CallId {
    /// What `id` must become for the dialect `to`; none if it can stay. An id with characters
    /// that the dialect refuses is escaped, and one that is or would be too long is hashed.
    pub fn escape(id: &str, to: Format) -> Option<Self> {
        Self::fit(id, to.id_rule()?)
    }

    /// The id that [`escape`](Self::escape) made this one from; none if it is not an escaped id.
    pub fn restore(id: &str) -> Option<Self> {
        let mut rest = id.strip_prefix(ESCAPED)?.as_bytes();
        let mut bytes = heapless::Vec::<u8, 64, u8>::new();
        while let Some((&first, later)) = rest.split_first() {
            let digit = |digit: &u8| char::from(*digit).to_digit(16);
            let byte;
            (byte, rest) = match (first, later) {
                (b'-', [high, low, later @ ..]) => ((digit(high)? << 4 | digit(low)?) as u8, later),
                _ => (first, later),
            };
            bytes.push(byte).ok()?;
        }
        let restored = Self(heapless::String::from_utf8(bytes).ok()?);
        // Each id has one escaped spelling, and only one that needs it has any.
        let is_needed = !restored.0.bytes().all(is_plain) || restored.0.starts_with(ESCAPED);
        (is_needed && Self::escaped(&restored.0)?.0 == id).then_some(restored)
    }

    /// The id.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn fit(id: &str, rule: IdRule) -> Option<Self> {
        let is_short = |id: &str| id.chars().nth(rule.most_chars).is_none();
        // One that looks escaped is escaped again, or it could meet the id that it spells.
        let needs_escape =
            rule.is_plain && (!id.bytes().all(is_plain) || Self::restore(id).is_some());
        if !needs_escape && is_short(id) {
            return None;
        }
        let escaped = Self::escaped(id).filter(|escaped| needs_escape && is_short(&escaped.0));
        Some(escaped.unwrap_or_else(|| Self::hashed(&id)))
    }

    /// An id that every dialect takes.
    pub(crate) fn hashed(value: &impl Hash) -> Self {
        let mut id = Self::default();
        let digits = hex(Digest::fingerprint(value));
        // All 21 characters fit.
        let _ = HASHED.bytes().chain(digits).try_for_each(|byte| id.push(byte));
        id
    }

    fn escaped(id: &str) -> Option<Self> {
        let mut escaped = Self::default();
        ESCAPED.bytes().try_for_each(|byte| escaped.push(byte))?;
        for byte in id.bytes() {
            if is_plain(byte) && byte != b'-' {
                escaped.push(byte)?;
            } else {
                let [.., high, low] = hex(byte.into()).map(|digit| digit.to_ascii_uppercase());
                [b'-', high, low].into_iter().try_for_each(|byte| escaped.push(byte))?;
            }
        }
        Some(escaped)
    }

    fn push(&mut self, ascii: u8) -> Option<()> {
        self.0.push(char::from(ascii & 0x7f)).ok()
    }
}

impl fmt::Display for CallId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

pub(crate) fn hex(mut number: u64) -> [u8; 16] {
    [0; 16].map(|_: u8| {
        number = number.rotate_left(4);
        match (number & 15) as u8 {
            digit @ ..10 => b'0' + digit,
            digit => b'a' - 10 + digit,
        }
    })
}
