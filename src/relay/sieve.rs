//! Looks through the lines that the decoder does not read: pings, and all after the reply's end.
//!
//! A client may read them all the same, so none goes out that could hold a part of a call.

/// With this, JSON can spell any word in another way.
const ESCAPE: &str = "\\u00";

/// What a byte turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sifted {
    Other,
    LineEnd,
    BlankLineEnd,
    /// The end of a word that speaks of a call.
    Call,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sieve {
    /// The last bytes of the line, or zeros.
    window: u64,
    is_comment: bool,
    /// What the last byte ended, if it was a CR.
    after_cr: Option<Sifted>,
}

impl Sieve {
    pub(super) const LINE_START: Self = Self { window: 0, is_comment: false, after_cr: None };

    pub(super) fn sift(&mut self, byte: u8, words: &[&str]) -> Sifted {
        if matches!(byte, b'\r' | b'\n') {
            let own = if self.window == 0 { Sifted::BlankLineEnd } else { Sifted::LineEnd };
            let end = self.after_cr.filter(|_| byte == b'\n').unwrap_or(own);
            *self = Self { after_cr: (byte == b'\r').then_some(end), ..Self::LINE_START };
            return end;
        }
        self.is_comment |= self.window == 0 && byte == b':';
        (self.window, self.after_cr) = (self.window << 8 | u64::from(byte.max(1)), None);
        let window = self.window.to_be_bytes();
        let is_word = |word: &&str| {
            word.as_bytes().last() == Some(&byte) && window.ends_with(word.as_bytes())
        };
        let has_word = !self.is_comment && (is_word(&ESCAPE) || words.iter().any(is_word));
        if has_word { Sifted::Call } else { Sifted::Other }
    }
}
