//! Reads wording as a run of letters, blind to case, punctuation and JSON escapes.

/// A place in some wording.
#[derive(Clone)]
pub(super) struct Letters<'a> {
    rest: core::str::Chars<'a>,
    previous: char,
    /// How many letters have been read, each run of separators counting as one more.
    pub(super) position: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Letter {
    pub(super) lowercase: char,
    /// True after a separator, at a hump of camel case, and for each letter outside ASCII.
    pub(super) starts_word: bool,
}

impl<'a> Letters<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text.chars(), previous: ' ', position: 0 }
    }

    /// Gateways quote one error inside another, so escapes can be at any depth. Of a run of
    /// backslashes only the last is taken to begin one.
    fn next_char(&mut self) -> Option<char> {
        let next = self.rest.next()?;
        if next != '\\' {
            return Some(next);
        }
        let mut after = self.rest.clone();
        let unescaped = match after.next() {
            Some('n' | 'r' | 't') => Some(0x20),
            Some('u') => (0..4).try_fold(0, |sum, _| Some(sum * 16 + after.next()?.to_digit(16)?)),
            _ => None,
        };
        if unescaped.is_some() {
            self.rest = after;
        }
        Some(unescaped.and_then(char::from_u32).unwrap_or(' '))
    }
}

impl Iterator for Letters<'_> {
    type Item = Letter;

    fn next(&mut self) -> Option<Letter> {
        let mut letter = self.next_char()?;
        if is_separator(letter) {
            self.previous = ' ';
            self.position += 1;
            while is_separator(letter) {
                letter = self.next_char()?;
            }
        }
        let continues = match self.previous {
            'a'..='z' => letter.is_ascii_lowercase(),
            'A'..='Z' => letter.is_ascii_alphabetic(),
            '0'..='9' => letter.is_ascii_digit(),
            _ => false,
        };
        self.previous = letter;
        self.position += 1;
        Some(Letter { lowercase: letter.to_ascii_lowercase(), starts_word: !continues })
    }
}

fn is_separator(c: char) -> bool {
    match c {
        '0'..='9' | 'a'..='z' | 'A'..='Z' => false,
        // The blocks of spaces and punctuation: Latin-1, general, CJK and full-width.
        ..='\u{bf}' | '\u{2000}'..='\u{206f}' | '\u{3000}'..='\u{303f}' => true,
        _ => matches!(c, '\u{feff}'..='\u{ff0f}'),
    }
}
