//! Small text tools that need neither a heap nor `core::fmt`, which is large on a microcontroller.

/// The crates for base64 link panic paths, and take no input in pieces.
#[cfg(any(feature = "translate", feature = "aws-frames"))]
pub(crate) const BASE64_DIGITS: &[u8; 64] =
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Defines a public string newtype whose well-known values are constants.
macro_rules! open_names {
    ($(#[$doc:meta])* $name:ident { $($(#[$known_doc:meta])* $known:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name<'a>(&'a str);

        impl $name<'static> {
            $($(#[$known_doc])* pub const $known: Self = Self($text);)*
        }

        impl<'a> $name<'a> {
            /// Wraps any name, known or not.
            pub const fn new(name: &'a str) -> Self {
                Self(name)
            }

            /// The name as JSON spells it.
            pub const fn as_str(self) -> &'a str {
                self.0
            }
        }

        impl core::fmt::Display for $name<'_> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.write_str(self.0)
            }
        }
    };
}
pub(crate) use open_names;

/// The longest start of `text` that has at most `most` bytes and ends between characters.
pub(crate) fn cut(text: &str, most: usize) -> &str {
    (0..=most.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or("")
}

/// Whether ECMAScript's `trim` would leave nothing.
pub(crate) fn is_blank(text: &str) -> bool {
    const SPACES: &str =
        "\t\n\x0b\x0c\r \u{a0}\u{1680}\u{2028}\u{2029}\u{202f}\u{205f}\u{3000}\u{feff}";
    text.chars().all(|c| matches!(c, '\u{2000}'..='\u{200a}') || SPACES.chars().any(|s| s == c))
}

/// The whole characters that the bytes begin with. `utf8_chunks` would bring a second
/// validator into a firmware.
pub(crate) fn valid_start(mut bytes: &[u8]) -> &str {
    loop {
        match core::str::from_utf8(bytes) {
            Ok(text) => return text,
            Err(error) => bytes = bytes.get(..error.valid_up_to()).unwrap_or_default(),
        }
    }
}

/// Whether the text holds a character of C0 or C1, or DEL.
#[inline(never)]
pub(crate) fn has_control(text: &str) -> bool {
    let mut before = 0;
    text.bytes().any(|byte| {
        let in_c1 = core::mem::replace(&mut before, byte) == 0xc2 && byte < 0xa0;
        in_c1 || byte < 0x20 || byte == 0x7f
    })
}

/// A number in decimal, behind a short prefix.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numbered {
    bytes: [u8; 25],
    start: u8,
}

impl Numbered {
    /// The id of a call that was given none.
    pub(crate) fn call_id(index: u64) -> Self {
        Self::new("call-", index)
    }

    /// `prefix` must be ASCII; five bytes of it always fit.
    pub(crate) fn new(prefix: &str, number: u64) -> Self {
        let mut rest = Some(number);
        let mut prefix = prefix.bytes();
        let mut written = Self { bytes: [0; 25], start: 25 };
        for place in written.bytes.iter_mut().rev() {
            let divided = rest.and_then(|number| crate::division::divide(number, 10));
            let digit = divided.map(|(_, digit)| b'0' + digit as u8);
            let Some(byte) = digit.or_else(|| prefix.next_back()) else { break };
            rest = divided.map(|(left, _)| left).filter(|&left| left > 0);
            *place = byte;
            written.start -= 1;
        }
        written
    }

    pub(crate) fn as_str(&self) -> &str {
        let bytes = self.bytes.get(usize::from(self.start)..).unwrap_or(&[]);
        core::str::from_utf8(bytes).unwrap_or("")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_spelled_in_full() {
        assert_eq!(Numbered::new("", 0).as_str(), "0");
        assert_eq!(Numbered::call_id(100).as_str(), "call-100");
        assert_eq!(Numbered::call_id(u64::MAX).as_str(), "call-18446744073709551615");
    }

    #[test]
    fn blank_is_white_space_with_two_exceptions() {
        for c in '\0'..='\u{ffff}' {
            let blank = c.is_whitespace() != matches!(c, '\u{85}' | '\u{feff}');
            assert_eq!(is_blank(c.encode_utf8(&mut [0; 4])), blank, "{c:?}");
        }
    }

    #[test]
    fn control_characters_are_unicode_s() {
        for c in '\0'..='\u{ffff}' {
            assert_eq!(has_control(c.encode_utf8(&mut [0; 4])), c.is_control(), "{c:?}");
        }
    }

    #[test]
    fn a_cut_never_splits_a_character() {
        let cuts = [0, 1, 2, 3, 9].map(|most| cut("aé", most));
        assert_eq!(cuts, ["", "a", "a", "aé", "aé"]);
    }
}
