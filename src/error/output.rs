//! Text written to a caller's buffer, with a mark where it was cut.

use core::fmt;
use core::ops::Range;

use super::ErrorNode;
use crate::text::cut;

/// Stands for whatever did not fit.
pub(super) const CUT_MARK: &str = "<cut>";

pub(crate) struct Output<'b> {
    bytes: &'b mut [u8],
    len: usize,
    /// Something was refused, so nothing more is taken.
    full: bool,
}

impl<'b> Output<'b> {
    pub(crate) fn new(bytes: &'b mut [u8]) -> Self {
        Self { bytes, len: 0, full: false }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn is_full(&self) -> bool {
        self.full
    }

    pub(super) fn get(&self, range: Range<usize>) -> Option<&[u8]> {
        self.bytes.get(range)
    }

    pub(crate) fn push(&mut self, text: &str) {
        if !self.full {
            let fitting = cut(text, self.bytes.len() - self.len);
            let free = self.bytes.iter_mut().skip(self.len);
            free.zip(fitting.bytes()).for_each(|(place, byte)| *place = byte);
            self.len += fitting.len();
            self.full = fitting.len() < text.len();
        }
    }

    /// Adds an error's message. If it cannot be shown, this adds nothing and gives false.
    pub(super) fn push_message<'a>(&mut self, error: impl ErrorNode<'a>) -> bool {
        let start = self.len;
        let shown = error.write_message(self).is_ok() || self.full;
        if !shown {
            self.len = start;
        }
        shown
    }

    /// Adds an error's message, its name if that is empty, or else a placeholder.
    /// Gives the length added, or 0 for the placeholder.
    pub(super) fn push_label<'a>(&mut self, error: impl ErrorNode<'a>) -> usize {
        let start = self.len;
        if !self.push_message(error) {
            self.push("<unrenderable value>");
            return 0;
        }
        if self.len == start {
            self.push(error.name());
        }
        self.len - start
    }

    /// Takes back what was added since the length was `len`.
    pub(super) fn rewind(&mut self, len: usize) {
        self.len = len.min(self.len);
    }

    pub(crate) fn finish(mut self) -> &'b str {
        if core::mem::take(&mut self.full) {
            let room = self.bytes.len().saturating_sub(CUT_MARK.len());
            self.len = cut(text_of(self.bytes, self.len), room).len();
            self.push(CUT_MARK);
        }
        text_of(self.bytes, self.len)
    }
}

fn text_of(bytes: &[u8], len: usize) -> &str {
    bytes.get(..len).and_then(|text| core::str::from_utf8(text).ok()).unwrap_or("")
}

impl fmt::Write for Output<'_> {
    /// Fails once full, so that a very long message stops being written.
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        if self.full { Err(fmt::Error) } else { Ok(()) }
    }
}
