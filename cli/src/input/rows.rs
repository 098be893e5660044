//! Cuts a log into its rows, so that a broken one costs no other.

use std::borrow::Cow;
use std::io::{self, BufRead};

use super::head::BOM;

/// Rows may be one a line, pretty-printed, or in one array. They are not validated here.
pub struct Rows<'a> {
    bytes: &'a mut dyn BufRead,
    most_bytes: usize,
    last_byte: u8,
    /// The line that is being read, from 1.
    pub line: u64,
    /// The row last read.
    pub text: Vec<u8>,
    /// Whether the row was too long, so that `text` is only its start.
    is_cut: bool,
}

impl<'a> Rows<'a> {
    pub fn new(bytes: &'a mut dyn BufRead, most_bytes: usize) -> Self {
        Self { bytes, most_bytes, last_byte: 0, line: 1, text: Vec::new(), is_cut: false }
    }

    /// Reads the next row, and gives its first line.
    pub fn advance(&mut self) -> io::Result<Option<u64>> {
        let is_between = |byte: u8| byte.is_ascii_whitespace() || b"[,]".contains(&byte);
        self.take_while(|byte| is_between(byte) || BOM.contains(&byte))?;
        let (first_line, mut extent) = (self.line, Extent::default());
        self.take_while(|byte| extent.includes(byte))?;
        Ok((!self.text.is_empty()).then_some(first_line))
    }

    /// The row last read, unless it is too long. What is not UTF-8 counts as the U+FFFD it becomes.
    pub fn whole_text(&self) -> Option<Cow<'_, str>> {
        if self.is_cut {
            return None;
        }
        if let Ok(text) = std::str::from_utf8(&self.text) {
            return Some(text.into());
        }
        let replacement = |invalid: &[u8]| invalid.len().min(1) * '\u{fffd}'.len_utf8();
        let runs =
            self.text.utf8_chunks().map(|run| run.valid().len() + replacement(run.invalid()));
        (runs.sum::<usize>() <= self.most_bytes).then(|| String::from_utf8_lossy(&self.text))
    }

    /// Puts the next bytes in `text`.
    fn take_while(&mut self, mut wanted: impl FnMut(u8) -> bool) -> io::Result<()> {
        self.text.clear();
        self.is_cut = false;
        loop {
            let piece = self.bytes.fill_buf()?;
            let len = piece.iter().take_while(|&&byte| wanted(byte)).count();
            let (taken, goes_on) = (&piece[..len], len > 0 && len == piece.len());
            for at in memchr::memchr2_iter(b'\n', b'\r', taken) {
                let before = at.checked_sub(1).map_or(self.last_byte, |before| taken[before]);
                self.line += u64::from([before, taken[at]] != *b"\r\n");
            }
            self.last_byte = taken.last().copied().unwrap_or(self.last_byte);
            let kept = len.min(self.most_bytes - self.text.len());
            self.text.extend_from_slice(&taken[..kept]);
            self.is_cut |= kept < len;
            self.bytes.consume(len);
            if !goes_on {
                return Ok(());
            }
        }
    }
}

/// Finds where a row ends: where its braces close, or else where a broken one must.
#[derive(Default)]
struct Extent {
    depth: u64,
    in_string: bool,
    escaped: bool,
    last_byte: u8,
    /// It did not begin with a brace, so it runs to the end of its line.
    is_junk: Option<bool>,
}

impl Extent {
    fn includes(&mut self, byte: u8) -> bool {
        let ends_line = |byte| matches!(byte, b'\n' | b'\r');
        let begins_line = ends_line(std::mem::replace(&mut self.last_byte, byte));
        let has_closed = self.is_junk.is_some() && self.depth == 0;
        if *self.is_junk.get_or_insert(byte != b'{') {
            return !ends_line(byte);
        }
        match byte {
            _ if has_closed || (self.in_string && ends_line(byte)) => return false,
            b'{' if begins_line => return false,
            _ if std::mem::take(&mut self.escaped) => {}
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => self.escaped = byte == b'\\',
            b'{' => self.depth += 1,
            b'}' => self.depth -= 1,
            _ => {}
        }
        true
    }
}
