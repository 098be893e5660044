//! The resumable writer: JSON into a buffer of any size, with no heap, in linear time.
//!
//! A document is written in *steps*. A step is straight-line code that emits a bounded number of
//! *pieces*, and must emit the same ones each time that it runs. When the buffer fills, the
//! [`Cursor`] remembers the piece, and the step runs again later with the earlier pieces skipped.
//! A piece that lies in one of the step's sources goes on without running the step, and any other
//! moves on by at least the spill. So however small the buffer, a step runs only a few times.

mod pen;
mod spell;
#[cfg(all(test, any(feature = "store", feature = "turn")))]
mod tests;

use core::ops::Range;

use self::pen::{Pen, Spill, fill};
use self::spell::{Form, Place};
use super::plain::FAST_PATHS;
use crate::text::Numbered;

/// What one call wrote at the start of its buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[must_use]
pub struct Written {
    /// How many bytes. They may end inside a character.
    pub len: usize,
    /// Whether that was all. If not, the buffer is full: empty it and call again.
    pub is_done: bool,
}

/// Where writing stopped. It holds no pointer to what is being written.
#[derive(Clone, Debug)]
pub(crate) struct Cursor {
    /// How many pieces of the present step are written.
    pieces: u32,
    /// How far the next piece is written.
    place: Place,
    /// Where that piece lies, if in a source.
    rest: Option<(usize, Range<usize>, Form)>,
    spill: Spill,
}

impl Cursor {
    pub(crate) const START: Self =
        Self { pieces: 0, place: Place::START, rest: None, spill: Spill::EMPTY };
}

/// A cursor with a buffer, for the length of one call.
pub(crate) struct Writer<'a> {
    cursor: &'a mut Cursor,
    free: &'a mut [u8],
    capacity: usize,
    /// How many pieces this run of the step has emitted.
    emitted: u32,
    /// No piece is to be skipped or half written, and nothing is spilt. The cursor's count lags then.
    is_clear: bool,
    /// The addresses of the piece that did not fit.
    stuck: Option<(Range<usize>, Form)>,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(cursor: &'a mut Cursor, buffer: &'a mut [u8]) -> Self {
        let capacity = buffer.len();
        let free = cursor.spill.drain(buffer);
        Self { cursor, free, capacity, emitted: 0, is_clear: false, stuck: None }
    }

    /// Writes a step, or its rest, and gives its result once all of it is taken.
    /// `sources` are the long texts that its pieces are cut from.
    #[inline]
    pub(crate) fn step<T>(
        &mut self,
        sources: &[&[u8]],
        write: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        self.resume(sources)?;
        let result = write(self);
        self.settle(sources).map(|()| result)
    }

    /// Writes a step only if all of it fits, between two others.
    #[cfg(feature = "translate")]
    #[inline]
    pub(crate) fn step_at_once(&mut self, write: impl FnOnce(&mut Writer<'_>)) -> Option<()> {
        self.cursor.spill.is_empty().then_some(())?;
        let mut trial = Writer { is_clear: true, ..Writer::new(self.cursor, self.free) };
        write(&mut trial);
        let (fits, len) = (trial.is_clear, trial.capacity - trial.free.len());
        if !fits {
            *self.cursor = Cursor::START;
            return None;
        }
        self.cursor.pieces = 0;
        self.free = core::mem::take(&mut self.free).get_mut(len..).unwrap_or_default();
        Some(())
    }

    /// Ends the call. `has_all` says that the last step has been taken.
    pub(crate) fn written(self, has_all: bool) -> Written {
        let is_done = has_all && self.cursor.spill.is_empty();
        Written { len: self.capacity - self.free.len(), is_done }
    }

    #[inline]
    fn resume(&mut self, sources: &[&[u8]]) -> Option<()> {
        self.cursor.spill.is_empty().then_some(())?;
        self.emitted = 0;
        if let Some((source, range, form)) = self.cursor.rest.clone()
            && let Some(piece) = sources.get(source).and_then(|source| source.get(range))
        {
            self.spell(piece, form).then_some(())?;
        }
        self.cursor.rest = None;
        self.is_clear = self.cursor.pieces == 0
            && self.cursor.place == Place::START
            && self.cursor.spill.is_empty();
        Some(())
    }

    #[inline]
    fn settle(&mut self, sources: &[&[u8]]) -> Option<()> {
        let Some((piece, form)) = self.stuck.take() else {
            self.cursor.pieces = 0;
            return Some(());
        };
        self.cursor.rest = sources.iter().enumerate().find_map(|(number, source)| {
            let start = piece.start.checked_sub(source.as_ptr().addr())?;
            let end = start.checked_add(piece.len()).filter(|&end| end <= source.len())?;
            Some((number, start..end, form))
        });
        None
    }

    /// Most pieces fit as they are, and then a short constant is copied in a few instructions.
    #[inline(always)]
    fn piece(&mut self, piece: &[u8], form: Form) {
        if FAST_PATHS && self.is_clear && piece.len() <= self.free.len() && form.is_plain(piece) {
            fill(&mut self.free, piece);
            self.emitted += 1;
        } else {
            self.piece_in_parts(piece, form);
        }
    }

    #[inline(never)]
    fn piece_in_parts(&mut self, piece: &[u8], form: Form) {
        if self.is_clear {
            self.cursor.pieces = self.emitted;
        }
        let is_next = self.emitted == self.cursor.pieces;
        self.emitted += 1;
        if is_next && !self.spell(piece, form) {
            let addresses = piece.as_ptr_range();
            self.stuck = Some((addresses.start.addr()..addresses.end.addr(), form));
        }
        self.is_clear = is_next && self.stuck.is_none() && self.cursor.spill.is_empty();
    }

    /// Says whether the piece is now written to its end.
    #[inline]
    fn spell(&mut self, piece: &[u8], form: Form) -> bool {
        let mut pen = Pen { free: &mut self.free, spill: &mut self.cursor.spill };
        let is_whole = form.spell(piece, &mut self.cursor.place, &mut pen).is_some();
        if is_whole {
            self.cursor.pieces += 1;
            self.cursor.place = Place::START;
        }
        is_whole
    }
}

/// What [`emit`] takes. Only a static string goes out as it is, so that no text of a model's can.
pub(crate) trait Emit {
    fn emit(self, out: &mut Writer<'_>);
}

/// Emits each of its arguments in turn.
macro_rules! emit {
    ($out:expr, $($piece:expr),+ $(,)?) => {{
        $($crate::json::writer::Emit::emit($piece, $out);)+
    }};
}
pub(crate) use emit;

impl Emit for &'static str {
    #[inline(always)]
    fn emit(self, out: &mut Writer<'_>) {
        out.piece(self.as_bytes(), Form::Verbatim);
    }
}

impl Emit for u64 {
    fn emit(self, out: &mut Writer<'_>) {
        if FAST_PATHS && self < 10 {
            return out.piece(&[b'0' + self as u8], Form::Verbatim);
        }
        out.piece(Numbered::new("", self).as_str().as_bytes(), Form::Verbatim);
    }
}

/// Text, as a string.
#[cfg(any(feature = "store", feature = "turn"))]
#[derive(Clone, Copy)]
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

#[cfg(any(feature = "store", feature = "turn"))]
impl Emit for Quoted<'_> {
    fn emit(self, out: &mut Writer<'_>) {
        emit!(out, "\"", Unquoted(self.0), "\"");
    }
}

/// Text, as a part of a string.
#[cfg(any(feature = "store", feature = "turn"))]
#[derive(Clone, Copy)]
pub(crate) struct Unquoted<'a>(pub(crate) &'a str);

#[cfg(any(feature = "store", feature = "turn"))]
impl Emit for Unquoted<'_> {
    fn emit(self, out: &mut Writer<'_>) {
        out.piece(self.0.as_bytes(), Form::Text);
    }
}

/// JSON that is known to be valid, put on one line.
#[cfg(any(feature = "store", feature = "turn"))]
#[derive(Clone, Copy)]
pub(crate) struct Json<'a>(pub(crate) &'a str);

#[cfg(any(feature = "store", feature = "turn"))]
impl Emit for Json<'_> {
    fn emit(self, out: &mut Writer<'_>) {
        out.piece(self.0.as_bytes(), Form::Json);
    }
}

/// UTF-8, as the inside of a string.
#[cfg(feature = "translate")]
pub(crate) struct Inside<'a>(pub(crate) &'a [u8]);

#[cfg(feature = "translate")]
impl Emit for Inside<'_> {
    #[inline]
    fn emit(self, out: &mut Writer<'_>) {
        out.piece(self.0, Form::Text);
    }
}

/// Valid JSON, or a part of it that splits no character, put on one line.
#[cfg(feature = "translate")]
pub(crate) struct JsonBytes<'a>(pub(crate) &'a [u8]);

#[cfg(feature = "translate")]
impl Emit for JsonBytes<'_> {
    #[inline]
    fn emit(self, out: &mut Writer<'_>) {
        out.piece(self.0, Form::Json);
    }
}

/// Bytes of our own that are not JSON.
#[cfg(all(feature = "relay", feature = "aws-frames"))]
pub(crate) struct Binary<'a>(pub(crate) &'a [u8]);

#[cfg(all(feature = "relay", feature = "aws-frames"))]
impl Emit for Binary<'_> {
    fn emit(self, out: &mut Writer<'_>) {
        out.piece(self.0, Form::Verbatim);
    }
}

/// A member that follows another, or nothing if it has no value.
pub(crate) struct Optional<T>(pub(crate) &'static str, pub(crate) Option<T>);

impl<T: Emit> Emit for Optional<T> {
    fn emit(self, out: &mut Writer<'_>) {
        if let Some(value) = self.1 {
            emit!(out, ",\"", self.0, "\":", value);
        }
    }
}

/// All that `write` gives, on the heap.
#[cfg(all(feature = "alloc", any(feature = "store", feature = "turn")))]
pub(crate) fn collect<E>(
    mut write: impl FnMut(&mut [u8]) -> Result<Written, E>,
) -> Result<alloc::string::String, E> {
    let (mut all, mut buffer) = (alloc::vec::Vec::new(), [0; 4096]);
    loop {
        let written = write(&mut buffer)?;
        all.extend(buffer.iter().take(written.len));
        if written.is_done {
            return Ok(alloc::string::String::from_utf8_lossy(&all).into_owned());
        }
    }
}
