//! Looks at the start of a file, and then gives the file back whole.

use std::io::{self, BufRead, Cursor, Read};

use super::BOM;

/// How far a look may go. Past this, the file seems to end.
const MOST_BYTES: usize = 4 << 20;

/// A cursor over a file's start. It waits only for bytes that are asked for, so that a live
/// stream is not held up.
pub struct Head<R> {
    file: R,
    seen: Vec<u8>,
    pub position: usize,
    ended: bool,
    error: Option<io::Error>,
}

impl<R: BufRead> Head<R> {
    pub fn new(file: R) -> Self {
        Self { file, seen: Vec::new(), position: 0, ended: false, error: None }
    }

    pub fn peek(&mut self) -> Option<u8> {
        if self.position == self.seen.len() && !self.ended && !self.is_spent() {
            let more = self.file.fill_buf().unwrap_or_else(|error| {
                self.error = Some(error);
                &[]
            });
            let len = more.len();
            self.seen.extend_from_slice(more);
            self.file.consume(len);
            self.ended = len == 0;
        }
        self.seen.get(self.position).copied()
    }

    pub fn take_if(&mut self, wanted: impl FnOnce(u8) -> bool) -> Option<u8> {
        let byte = self.peek().filter(|&byte| wanted(byte))?;
        self.position += 1;
        Some(byte)
    }

    pub fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        while self.take_if(&wanted).is_some() {}
    }

    /// Moves past `prefix` if it comes next.
    pub fn take_prefix(&mut self, prefix: &[u8]) -> bool {
        let start = self.position;
        let found = prefix.iter().all(|&wanted| self.take_if(|byte| byte == wanted).is_some());
        if !found {
            self.position = start;
        }
        found
    }

    /// Whether the look came to the file's end, and saw nothing but white space.
    pub fn saw_only_blanks(&self) -> bool {
        self.ended && self.seen.strip_prefix(BOM).unwrap_or(&self.seen).trim_ascii().is_empty()
    }

    /// Whether the look has gone as far as it may.
    pub fn is_spent(&self) -> bool {
        self.position >= MOST_BYTES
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
