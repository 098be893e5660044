//! Whether Markdown text is inside a code fence or backticks. It follows CommonMark, but takes a
//! fence at any depth of a list or a block quote.

use super::flags::{pack, unpack};

const FENCE_MARKS: u16 = 3;
/// A run that is indented this much more than a fence's opener does not close it.
const CODE_INDENT: u8 = 4;

/// Backticks or tildes in a row. With a length of 0 there are none.
#[derive(Clone, Copy, Default)]
struct Run {
    mark: u8,
    column: u8,
    len: u16,
}

impl Run {
    fn word(self) -> u32 {
        u32::from(self.mark) | u32::from(self.column) << 8 | u32::from(self.len) << 16
    }

    fn from_word(word: u32) -> Self {
        Self { mark: word as u8, column: (word >> 8) as u8, len: (word >> 16) as u16 }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Quote {
    /// The run that began the quotation, and the one that the text ends in.
    opener: Run,
    run: Run,
    column: u8,
    is_fence: bool,
    /// The opener is on an earlier line.
    has_wrapped: bool,
    /// The fence ends here, unless the line has more on it.
    is_closing: bool,
    /// It holds a `<`, and may be a call with blank lines in it.
    has_tag: bool,
    /// It has been seen to end further on.
    pub(super) will_close: bool,
    /// The line has more than white space, and more than the marks of a list or a block quote.
    has_ink: bool,
    has_words: bool,
    /// The last byte before any run was no white space.
    is_attached: bool,
}

impl Quote {
    pub(super) const WORDS: usize = 3;

    pub(super) fn is_open(&self) -> bool {
        self.opener.len > 0 && !self.is_closing
    }

    pub(super) fn is_fence(&self) -> bool {
        self.is_fence
    }

    /// Whether it may be no quotation, but a lone backtick on an earlier line.
    pub(super) fn may_be_stray(&self) -> bool {
        self.has_wrapped && self.opener.len < FENCE_MARKS
    }

    pub(super) fn has_closed(&self) -> bool {
        self.opener.len == 0
    }

    pub(super) fn close(&mut self) {
        self.open(Run::default(), false);
    }

    pub(super) fn feed(&mut self, byte: u8) {
        self.look_at(byte);
        match byte {
            b'`' | b'~' => {
                if self.run.len == 0 {
                    self.run = Run { mark: byte, column: self.column, len: 0 };
                }
                self.run.len = self.run.len.saturating_add(1);
            }
            b'\n' => return self.end_line(),
            b' ' | b'\t' | b'\r' => self.is_attached = false,
            _ => {
                self.has_words |= match byte {
                    b'>' if self.is_fence => self.column >= self.opener.column,
                    b'>' | b'-' | b'*' | b'+' | b'.' | b')' | b'0'..=b'9' => self.is_fence,
                    _ => true,
                };
                self.has_tag |= byte == b'<';
                (self.has_ink, self.is_attached, self.is_closing) = (true, true, false);
            }
        }
        self.column = self.column.saturating_add(if byte == b'\t' { CODE_INDENT } else { 1 });
    }

    /// Ends the run, unless the next byte goes on with it.
    pub(super) fn look_at(&mut self, next: u8) {
        if self.run.len == 0 || self.run.mark == next {
            return;
        }
        let (run, opener) = (core::mem::take(&mut self.run), self.opener);
        let is_twin = (run.mark, run.len) == (opener.mark, opener.len);
        let is_long = run.len >= FENCE_MARKS && !self.has_words;
        self.is_closing = false;
        if self.is_fence && (self.has_wrapped || run.mark == b'~') {
            self.is_closing = is_long
                && run.mark == opener.mark
                && run.len >= opener.len
                && run.column < opener.column.saturating_add(CODE_INDENT);
        } else if is_twin && (self.is_attached || next != b'<') {
            self.close();
        } else if is_long && opener.len < FENCE_MARKS {
            self.open(run, true);
        } else if run.mark == b'`' && (opener.len == 0 || is_twin) {
            // A twin that clings to a tag opens a quotation, and the one before it was stray.
            self.open(run, false);
        }
        (self.has_ink, self.has_words, self.is_attached) = (true, true, true);
    }

    fn open(&mut self, opener: Run, is_fence: bool) {
        (self.opener, self.is_fence) = (opener, is_fence);
        (self.has_wrapped, self.is_closing, self.has_tag, self.will_close) = Default::default();
    }

    fn end_line(&mut self) {
        let ends_paragraph = !self.has_ink && !self.has_tag && self.opener.len < FENCE_MARKS;
        if self.is_closing || ends_paragraph {
            self.close();
        }
        (self.column, self.has_wrapped) = (0, true);
        (self.has_ink, self.has_words, self.is_attached) = Default::default();
    }

    fn flags(&mut self) -> [&mut bool; 8] {
        [
            &mut self.is_fence,
            &mut self.has_wrapped,
            &mut self.is_closing,
            &mut self.has_tag,
            &mut self.will_close,
            &mut self.has_ink,
            &mut self.has_words,
            &mut self.is_attached,
        ]
    }

    pub(super) fn words(mut self) -> [u32; Self::WORDS] {
        [self.opener.word(), self.run.word(), pack(self.flags()) << 8 | u32::from(self.column)]
    }

    pub(super) fn from_words([opener, run, rest]: [u32; Self::WORDS]) -> Self {
        let (opener, run) = (Run::from_word(opener), Run::from_word(run));
        let mut quote = Self { opener, run, column: rest as u8, ..Self::default() };
        unpack(rest >> 8, quote.flags());
        quote
    }
}
