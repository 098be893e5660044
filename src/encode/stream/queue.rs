//! The blocks that are to be written, in order. Only the last can still grow.

use core::ops::Range;

use super::envelope;
use super::hold::{Full, Hold};
use super::record::{self, Field};
use crate::block::Kind;
use crate::storage::Buffer;
use crate::wire::dialect::Format;
use crate::wire::spelling::{Piece, Raw};

/// What a piece ends with.
#[derive(Clone, Copy)]
pub(crate) enum Entry<'a> {
    Plain(Raw<'a>),
    /// That dialect's entry, which goes in an envelope.
    Foreign(Format, Raw<'a>),
}

impl Entry<'_> {
    pub(crate) const NONE: Self = Self::Plain(Raw::NONE);
}

/// The hold has notes, then records, then perhaps more notes.
#[derive(Clone, Debug)]
pub(crate) struct Queue<H> {
    pub(crate) hold: Hold<H>,
    records: Range<usize>,
    /// The place of the record that can still grow.
    open: Option<usize>,
    /// That record must not be written unless it gets more than white space.
    is_blank: bool,
    /// The records from here on wait for the outcome.
    held_from: Option<usize>,
}

impl<H: Buffer> Queue<H> {
    pub(crate) const fn new(buffer: H) -> Self {
        let hold = Hold::new(buffer);
        Self { hold, records: 0..0, open: None, is_blank: false, held_from: None }
    }

    pub(crate) fn reset(&mut self) {
        self.hold.truncate(0);
        (self.records, self.open, self.is_blank, self.held_from) = (0..0, None, false, None);
    }

    /// Keeps some bytes for good. No record can follow one and a note.
    pub(crate) fn note(&mut self, bytes: &[u8]) -> Result<Range<usize>, Full> {
        let note = self.hold.push(bytes)?;
        if self.records.is_empty() {
            self.records = note.end..note.end;
        }
        Ok(note)
    }

    pub(crate) fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Adds a piece that is complete.
    pub(crate) fn push(&mut self, piece: &Piece<'_>) -> Result<usize, Full> {
        let at = record::push(&mut self.hold, piece)?;
        self.records.end = self.hold.len();
        Ok(at)
    }

    /// Adds a piece that grows until it is closed.
    pub(crate) fn open(&mut self, piece: &Piece<'_>, refuses_blank: bool) -> Result<(), Full> {
        self.open = Some(self.push(piece)?);
        self.is_blank = refuses_blank && piece.kind == Kind::Text;
        Ok(())
    }

    #[inline]
    pub(crate) fn add(&mut self, text: &str) -> Result<(), Full> {
        self.hold.push(text.as_bytes())?;
        // Servers written in Python strip the four separators too.
        let is_space = |c: char| c.is_whitespace() || matches!(c, '\x1c'..='\x1f');
        self.is_blank = self.is_blank && text.chars().all(is_space);
        self.claim(Field::Text)
    }

    /// Says whether the piece was dropped for being blank.
    pub(crate) fn close(&mut self, entry: Entry<'_>) -> Result<bool, Full> {
        if let Some(at) = self.open.filter(|_| self.is_blank) {
            self.cut(at);
            return Ok(true);
        }
        match entry {
            Entry::Plain(entry) => self.hold.push(entry.0).map(drop)?,
            Entry::Foreign(dialect, entry) => envelope::seal(&mut self.hold, dialect, entry.0)?,
        }
        self.claim(Field::Entry)?;
        self.open = None;
        Ok(false)
    }

    /// Makes whatever is added from now on wait. No piece may be open.
    pub(crate) fn start_holding(&mut self) {
        self.held_from = self.held_from.or(Some(self.records.end));
    }

    /// The places of the records that wait.
    pub(crate) fn held(&self) -> Range<usize> {
        self.held_from.unwrap_or(self.records.end)..self.records.end
    }

    /// Adds a copy of the record in this range.
    pub(crate) fn repeat(&mut self, record: Range<usize>) -> Result<(), Full> {
        self.hold.repeat(record)?;
        self.records.end = self.hold.len();
        Ok(())
    }

    /// Takes out the records that were [`held`](Self::held), now that what is to be written of
    /// them has been added again. That still waits.
    pub(crate) fn replace_held(&mut self, held: Range<usize>) {
        self.hold.remove(held);
        self.records.end = self.hold.len();
    }

    pub(crate) fn release(&mut self) {
        self.held_from = None;
    }

    /// Drops all that may not be written yet, or with `all`, everything.
    pub(crate) fn abandon(&mut self, all: bool) {
        let end = if all { self.records.start } else { self.ready().end };
        if end < self.records.end {
            self.cut(end);
        }
        self.held_from = None;
    }

    /// The places of the records that may be written.
    #[inline]
    pub(crate) fn ready(&self) -> Range<usize> {
        let blank = self.open.filter(|_| self.is_blank);
        self.records.start..self.held_from.or(blank).unwrap_or(self.records.end)
    }

    /// The piece at `at`, and the place of the next.
    #[inline]
    pub(crate) fn read(&self, at: usize) -> Option<(Piece<'_>, usize)> {
        record::read(self.hold.bytes(), at)
    }

    #[inline]
    pub(super) fn grows(&self, at: usize) -> bool {
        self.open == Some(at)
    }

    /// Forgets the first records, which are this long.
    #[inline]
    pub(super) fn forget_first(&mut self, len: usize) {
        if len > 0 {
            self.hold.remove(self.records.start..self.records.start + len);
            self.records.end -= len;
            self.open = self.open.map(|open| open - len);
            self.held_from = self.held_from.map(|held| held - len);
        }
    }

    /// Forgets the text of the open record, which is this long.
    #[inline]
    pub(super) fn forget_text(&mut self, len: usize) -> Option<()> {
        record::resize(self.hold.bytes_mut(), self.open?, Field::Text, |_| 0)?;
        self.records.end -= len;
        self.hold.truncate(self.records.end);
        Some(())
    }

    /// Counts the bytes after the open record as one of its fields.
    #[inline]
    fn claim(&mut self, field: Field) -> Result<(), Full> {
        let (at, more) = (self.open.ok_or(Full)?, (self.hold.len() - self.records.end) as u32);
        self.records.end = self.hold.len();
        record::resize(self.hold.bytes_mut(), at, field, |len| len + more).ok_or(Full)
    }

    fn cut(&mut self, end: usize) {
        self.hold.truncate(end);
        (self.records.end, self.open, self.is_blank) = (end, None, false);
    }
}
