//! Looks for signs at the top level of one JSON event, which may be broken or cut short.

use crate::json::{Scanner, Sink, Stop, unescape};
use crate::wire::dialect::Format;
use crate::wire::op::Signs;

pub(super) const DATA: &[u8] = b"data:";

/// The keys whose value names what an event is.
const NAMING_KEYS: &str = "type event_type object";
/// Signs that tell one format from another, but not from any other JSON.
const COMMON_KEYS: &str = "output";
/// Top-level keys of an error body.
const ERROR_KEYS: &str = "error errors detail message Message errorMessage base_resp";

/// Room for any sign with each of its letters escaped.
const WORD_BYTES: usize = 192;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Whole,
    Broken,
    /// More bytes could continue it.
    Open,
}

pub(super) struct Event<'a> {
    text: &'a [u8],
    /// Where the present key or value began.
    start: usize,
    /// The present value names the event.
    is_name: bool,
    pub(super) format: Option<Format>,
    pub(super) is_error: bool,
}

impl<'a> Event<'a> {
    /// Reads the object that `text` begins with, and gives what follows. If `is_data`, the object
    /// goes on over `data:` lines; if not, over any line that begins no other object.
    pub(super) fn read(text: &'a [u8], is_data: bool) -> (Self, Ending, &'a [u8]) {
        let mut event = Self { text, start: 0, is_name: false, format: None, is_error: false };
        let (mut scanner, mut from) = (Scanner::new(), 0);
        loop {
            let (at, stop) = scanner.scan(text, from, &mut event);
            let rest = text.get(at..).unwrap_or_default();
            let next_line = match (stop, rest) {
                (Stop::LineEnd, [b'\r', b'\n', next @ ..] | [_, next @ ..]) => next,
                (Stop::Done, _) => return (event, Ending::Whole, rest),
                (Stop::More, _) => return (event, Ending::Open, rest),
                _ => return (event, Ending::Broken, rest),
            };
            let more = match is_data {
                true => next_line.strip_prefix(DATA),
                false => Some(next_line).filter(|line| !line.starts_with(b"{")),
            };
            match more {
                Some(more) => from = text.len() - more.len(),
                None if DATA.starts_with(next_line) => return (event, Ending::Open, &[]),
                None => return (event, Ending::Broken, rest),
            }
        }
    }

    /// The text of the string that ends at `end`, or as much of it as fits.
    fn word<'b>(&self, end: usize, room: &'b mut [u8; WORD_BYTES]) -> &'b [u8] {
        let Some([b'"', raw @ .., b'"']) = self.text.get(self.start..end) else { return &[] };
        room.iter_mut().zip(raw).for_each(|(place, byte)| *place = *byte);
        let (len, _) = unescape(room.get_mut(..raw.len().min(WORD_BYTES)).unwrap_or_default());
        room.get(..len).unwrap_or_default()
    }
}

impl Sink for Event<'_> {
    fn key_begins(&mut self, _: u8, at: usize) {
        self.start = at;
    }

    fn key_ends(&mut self, depth: u8, at: usize, _: bool) {
        self.is_name = false;
        if depth == 1 {
            let room = &mut [0; WORD_BYTES];
            let key = self.word(at, room);
            self.is_name = Signs::lists(NAMING_KEYS, key);
            self.is_error |= Signs::lists(ERROR_KEYS, key);
            let sign = Format::with_sign(|signs| signs.keys, key);
            let sign = sign.filter(|_| !Signs::lists(COMMON_KEYS, key));
            self.format = self.format.or_else(|| Format::of_sign(sign?));
        }
    }

    fn value_begins(&mut self, _: u8, at: usize, first: u8) {
        self.start = at;
        self.is_name &= first == b'"';
    }

    fn value_ends(&mut self, _: u8, at: usize) {
        if core::mem::take(&mut self.is_name) {
            let room = &mut [0; WORD_BYTES];
            let name = self.word(at, room);
            self.is_error |= name == b"error";
            self.format = self
                .format
                .or_else(|| Format::of_sign(Format::with_sign(|signs| signs.names, name)?));
        }
    }
}
