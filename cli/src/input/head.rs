//! Looks at the start of a file, and then gives the file back whole.

use std::io::{self, BufRead, Cursor, Read};

pub const BOM: &[u8] = "\u{feff}".as_bytes();

/// Up to this length, each new piece is looked at as soon as it comes.
const EAGER_BYTES: usize = 16 << 10;

/// A file's start. It waits only for bytes that are asked for, so that a live stream is not held
/// up.
pub struct Head<R> {
    file: R,
    seen: Vec<u8>,
    ended: bool,
    error: Option<io::Error>,
}

impl<R: BufRead> Head<R> {
    pub fn new(file: R) -> Self {
        Self { file, seen: Vec::new(), ended: false, error: None }
    }

    pub fn seen(&self) -> &[u8] {
        &self.seen
    }

    /// Whether the file has no more than what was seen.
    pub fn is_whole(&self) -> bool {
        self.ended
    }

    /// Waits for more bytes. A long head grows by a share of itself, so that reading all of it
    /// again each time stays linear.
    pub fn look_further(&mut self) {
        let wanted = self.seen.len() + self.seen.len().saturating_sub(EAGER_BYTES) / 4;
        while !self.ended && self.seen.len() <= wanted {
            let more = self.file.fill_buf().unwrap_or_else(|error| {
                self.error = Some(error);
                &[]
            });
            let len = more.len();
            self.seen.extend_from_slice(more);
            self.file.consume(len);
            self.ended = len == 0;
        }
    }

    pub fn starts_with(&mut self, prefix: &[u8]) -> bool {
        self.has_at(0, prefix)
    }

    /// `at` must be within what was seen, here and below.
    pub fn has_at(&mut self, at: usize, wanted: &[u8]) -> bool {
        self.wait_until(at, |seen| seen.len() >= wanted.len() || !wanted.starts_with(seen));
        self.seen[at..].starts_with(wanted)
    }

    /// The place of the first byte from `at` on that is `wanted`, if it comes before `end`.
    pub fn find(&mut self, at: usize, end: usize, wanted: impl Fn(u8) -> bool) -> Option<usize> {
        let place = |seen: &[u8]| seen.iter().position(|&byte| wanted(byte));
        self.wait_until(at, |seen| at + seen.len() >= end || place(seen).is_some());
        place(&self.seen[at..]).map(|place| at + place).filter(|&place| place < end)
    }

    fn wait_until(&mut self, at: usize, is_enough: impl Fn(&[u8]) -> bool) {
        while !self.ended && !is_enough(&self.seen[at..]) {
            self.look_further();
        }
    }

    /// The place of the first byte that is neither a BOM nor white space, if it comes before `end`.
    pub fn first_mark(&mut self, end: usize) -> Option<usize> {
        let start = if self.starts_with(BOM) { BOM.len() } else { 0 };
        self.find(start, end, |byte| !byte.is_ascii_whitespace())
    }

    /// Leaves the first bytes that were seen out of the file.
    pub fn discard(&mut self, len: usize) {
        self.seen.drain(..len);
    }

    /// Whether the look came to the file's end, and saw nothing but white space.
    pub fn saw_only_blanks(&self) -> bool {
        self.ended && self.seen.strip_prefix(BOM).unwrap_or(&self.seen).trim_ascii().is_empty()
    }

    /// The file from its first byte, or the error if not even that could be read.
    pub fn rewind(self) -> io::Result<impl BufRead> {
        match self.error {
            Some(error) if self.seen.is_empty() => Err(error),
            error => {
                let rest = self.file.take(if self.ended { 0 } else { u64::MAX });
                Ok(Cursor::new(self.seen).chain(rest).chain(Failing(error)))
            }
        }
    }
}

/// Brings back an error at the place where the look met it.
struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.fill_buf().map(<[u8]>::len)
    }
}

impl BufRead for Failing {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.take().map_or(Ok(&[]), Err)
    }

    fn consume(&mut self, _: usize) {}
}
