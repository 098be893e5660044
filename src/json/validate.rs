//! Whether text that arrives in pieces is JSON, and how to close what has come so far.

use super::plain::FAST_PATHS;
use super::scan::{Scanner, Sink, Stop};
use super::skip::after_value;

/// What the text fed so far is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// No byte at all.
    Empty,
    /// Exactly one complete object, with any white space around it.
    Object,
    /// Nested past the limit.
    TooDeep,
    /// Incomplete, invalid, or a value of another type.
    Other,
}

/// Checks one JSON value, and keeps none of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Validator {
    scanner: Scanner,
    stop: Stop,
    is_object: bool,
    /// The bytes accepted.
    fed: usize,
    /// The end of the last bracket or whole value: where the text can be cut and closed.
    settled: usize,
}

impl Validator {
    pub(crate) const fn new() -> Self {
        Self { scanner: Scanner::new(), stop: Stop::More, is_object: false, fed: 0, settled: 0 }
    }

    pub(crate) fn feed(&mut self, text: &str) {
        self.feed_bytes(text.as_bytes());
    }

    /// Feeds the piece, and gives the place in it where the value ended, if it has.
    #[inline(never)]
    fn feed_value(&mut self, piece: &[u8]) -> Option<usize> {
        let mut marks = Marks { settled: None, is_object: self.is_object };
        let mut at = 0;
        while matches!(self.stop, Stop::More | Stop::LineEnd) && at < piece.len() {
            (at, self.stop) = self.scanner.scan(piece, at, &mut marks);
            at += usize::from(self.stop == Stop::LineEnd);
        }
        self.settled = marks.settled.map_or(self.settled, |end| self.fed.saturating_add(end));
        self.fed = self.fed.saturating_add(at);
        self.is_object = marks.is_object;
        (self.stop == Stop::Done).then_some(at)
    }

    pub(crate) fn feed_bytes(&mut self, piece: &[u8]) {
        let rest = self.feed_value(piece).and_then(|end| piece.get(end..));
        if rest.is_some_and(|rest| !rest.iter().all(|&byte| is_space(byte))) {
            self.stop = Stop::Invalid;
        }
    }

    pub(crate) fn shape(&self) -> Shape {
        match self.stop {
            Stop::More if self.fed == 0 => Shape::Empty,
            Stop::Done if self.is_object => Shape::Object,
            Stop::TooDeep => Shape::TooDeep,
            _ => Shape::Other,
        }
    }

    /// How many of the bytes fed to take, and what to add to make them valid JSON.
    pub(crate) fn preview(&self) -> (usize, Closers) {
        let in_text = self.scanner.unfinished_text().map(|held| self.fed.saturating_sub(held));
        let taken = in_text.unwrap_or(self.settled);
        let start = match (taken, in_text) {
            (0, _) => "{}",
            (_, Some(_)) => "\"",
            _ => "",
        };
        let mut closers = heapless::String::new();
        // Cannot fail: there is room for a quote and a bracket for every level.
        let _ = start.chars().chain(self.scanner.closers()).try_for_each(|c| closers.push(c));
        (taken, Closers(closers))
    }
}

/// The bytes that close a preview.
#[derive(Clone, Debug)]
pub(crate) struct Closers(heapless::String<129, u8>);

impl Closers {
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

struct Marks {
    settled: Option<usize>,
    is_object: bool,
}

impl Sink for Marks {
    fn value_begins(&mut self, depth: u8, at: usize, first: u8) {
        self.is_object |= depth == 0 && first == b'{';
        if matches!(first, b'{' | b'[') {
            self.settled = Some(at + 1);
        }
    }

    fn value_ends(&mut self, _depth: u8, at: usize) {
        self.settled = Some(at);
    }
}

pub(crate) const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

/// Whether the text is exactly one JSON object.
pub(crate) fn is_object(text: &str) -> bool {
    let mut validator = Validator::new();
    validator.feed(text);
    validator.shape() == Shape::Object
}

/// Whether the text is exactly one JSON value.
pub(crate) fn is_value(text: &str) -> bool {
    let mut validator = Validator::new();
    validator.feed(text);
    // Only what follows a number shows that it has ended.
    validator.feed(" ");
    validator.stop == Stop::Done
}

/// The length of the value that `json` begins with, if something shows that it has ended.
#[inline]
pub(super) fn value_len(json: &[u8]) -> Option<usize> {
    let at_one_go = FAST_PATHS.then(|| Some(json.len() - after_value(json)?.len()));
    at_one_go.flatten().or_else(|| Validator::new().feed_value(json))
}

/// The length of the valid string that `json` begins with.
#[cfg(feature = "tools")]
pub(crate) fn string_len(json: &[u8]) -> Option<usize> {
    Some(json.len() - super::skip::after_string(json.get(1..)?)?.len())
}
