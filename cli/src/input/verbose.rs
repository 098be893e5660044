//! Takes the notes of `curl -v 2>&1` out of a body.
//!
//! A note ends with a line break, but may begin anywhere, even inside a string. JSON has no raw line
//! break there, so a line that ends like a note cannot be the model's own text.

use std::io::{self, BufRead, Read};

use memchr::memmem::rfind;

/// A longer line passes as it is.
const MOST_LINE_BYTES: usize = 64 << 20;
/// How far from the end of a line a note is looked for.
const NOTE_BYTES: usize = 400;

/// How the notes begin that are known well enough to be cut from the middle of a line.
const NOTES: [&str; 9] = [
    "* Connection #",
    "* Closing connection",
    "* closing connection #",
    "* shutting down connection #",
    "* TLSv1.",
    "* old SSL session ID",
    "* transfer closed with",
    "* Recv failure: ",
    "curl: (",
];

pub struct WithoutNotes<R> {
    file: R,
    line: Vec<u8>,
    given: usize,
    /// Whether a line that an unknown note may have broken is an error.
    is_strict: bool,
}

impl<R: BufRead> WithoutNotes<R> {
    pub fn new(file: R, is_strict: bool) -> Self {
        Self { file, line: Vec::new(), given: 0, is_strict }
    }

    /// Reads a line of the body, joined again wherever a note broke it.
    fn next_line(&mut self) -> io::Result<()> {
        loop {
            let start = self.line.len();
            let room = (MOST_LINE_BYTES - start) as u64;
            self.file.by_ref().take(room).read_until(b'\n', &mut self.line)?;
            let piece = self.line[start..].trim_ascii_end();
            let is_note = start == 0 && piece.starts_with(b"* ");
            match if is_note { Some(0) } else { note_at_end(piece) } {
                Some(at) => self.line.truncate(start + at),
                None if self.is_strict && self.line.ends_with(b"\n") && may_hold_note(piece) => {
                    let why = "curl wrote a note into the line; save the body without 2>&1";
                    return Err(io::Error::other(why));
                }
                None => return Ok(()),
            }
        }
    }
}

fn note_at_end(line: &[u8]) -> Option<usize> {
    let before = line.len().saturating_sub(NOTE_BYTES);
    let end = &line[before..];
    if let Some(rest) = end.strip_suffix(b" bytes data]") {
        let digits = rest.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let rest = &rest[..rest.len() - digits];
        let rest = rest.strip_suffix(b"{ [").or(rest.strip_suffix(b"} ["))?;
        return Some(before + rest.len());
    }
    let at = NOTES.iter().filter_map(|note| rfind(end, note.as_bytes())).max()?;
    // The words are the model's if their string closes, or if another note begins after them.
    let is_followed =
        ["\"", "* ", "< "].iter().any(|it| rfind(&end[at + 1..], it.as_bytes()).is_some());
    (!is_followed).then_some(before + at)
}

fn may_hold_note(line: &[u8]) -> bool {
    let after_strings = line.rsplit(|&byte| byte == b'"').next().unwrap_or(line);
    !line.starts_with(b":") && rfind(after_strings, b"* ").is_some()
}

impl<R: BufRead> BufRead for WithoutNotes<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.given == self.line.len() {
            self.line.clear();
            self.given = 0;
            self.next_line().inspect_err(|_| self.line.clear())?;
        }
        Ok(&self.line[self.given..])
    }

    fn consume(&mut self, len: usize) {
        self.given += len;
    }
}

impl<R: BufRead> Read for WithoutNotes<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}
