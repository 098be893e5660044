//! The scanner: RFC 8259, a piece at a time, with no recursion and no buffer.
//!
//! It does not check UTF-8, nor that escaped surrogates pair up; whoever keeps a string does.

use super::plain::{FAST_PATHS, plain_end};

/// The deepest that objects and arrays may nest.
const MAX_DEPTH: u8 = 128;

/// Hears where keys and values lie in the piece being scanned.
/// `depth` counts the containers around the key or value.
pub(crate) trait Sink {
    /// A key's opening quote is at `at`.
    fn key_begins(&mut self, _depth: u8, _at: usize) {}
    /// A key's closing quote is just before `at`. If `escaped` is false, the part of the key in
    /// this piece has no escape.
    fn key_ends(&mut self, _depth: u8, _at: usize, _escaped: bool) {}
    /// A value's first byte, `first`, is at `at`.
    fn value_begins(&mut self, depth: u8, at: usize, first: u8);
    /// A value's last byte is just before `at`.
    fn value_ends(&mut self, depth: u8, at: usize);
    /// Asked after each closing bracket: whether to stop with [`Stop::More`] although there is more.
    fn wants_pause(&self) -> bool {
        false
    }
}

/// Why a scan stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The piece is used up.
    More,
    /// The next byte is CR or LF. It is white space, but framing may give it a meaning.
    LineEnd,
    /// The outermost value is complete.
    Done,
    /// The next byte cannot come here.
    Invalid,
    /// The next byte would open one container too many.
    TooDeep,
}

/// What comes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Next {
    Value,
    FirstElement,
    Key,
    FirstKey,
    KeyText,
    Colon,
    Text,
    Number,
    Literal,
    Separator,
}

/// The three literals in a row; the scanner keeps its place in here.
const LITERALS: &[u8] = b"true false null ";

/// The places in a number. Those from `ZERO` on may end it.
mod number {
    pub(super) const START: u8 = 0;
    pub(super) const MINUS: u8 = 1;
    pub(super) const POINT: u8 = 2;
    pub(super) const MARK: u8 = 3;
    pub(super) const SIGN: u8 = 4;
    pub(super) const ZERO: u8 = 5;
    pub(super) const WHOLE: u8 = 6;
    pub(super) const FRACTION: u8 = 7;
    pub(super) const EXPONENT: u8 = 8;
}

/// The state between two pieces of one JSON value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scanner {
    /// One bit for each open container, set for an object.
    objects: [u8; MAX_DEPTH as usize / 8],
    depth: u8,
    /// The bit of the innermost container.
    in_object: bool,
    next: Next,
    /// In a number or a literal, the place reached. In a string, the bytes of an open escape.
    place: u8,
    /// In a string, the surrogate flags below.
    halves: u8,
}

/// The open `\u` escape can still be a high surrogate.
const MAY_BE_HIGH: u8 = 1;
/// The last whole escape was a high surrogate, and nothing but an open escape has followed.
const AFTER_HIGH: u8 = 2;

impl Scanner {
    pub(crate) const fn new() -> Self {
        Self {
            objects: [0; 16],
            depth: 0,
            in_object: false,
            next: Next::Value,
            place: 0,
            halves: 0,
        }
    }

    /// Scans from `from` until something stops it, and says where. An error changes no state.
    #[inline]
    pub(crate) fn scan(
        &mut self,
        piece: &[u8],
        from: usize,
        sink: &mut impl Sink,
    ) -> (usize, Stop) {
        // A firmware has one copy for all sinks.
        if FAST_PATHS {
            self.run(piece, from, sink)
        } else {
            self.run::<dyn Sink>(piece, from, sink)
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn run<S: Sink + ?Sized>(&mut self, piece: &[u8], from: usize, sink: &mut S) -> (usize, Stop) {
        let (mut at, mut next) = (from, self.next);
        loop {
            if let Err(stop) = self.advance(&mut next, piece, &mut at, sink) {
                self.next = next;
                return (at, stop);
            }
        }
    }

    /// Reads at most one member. The steps stand in the order in which they mostly follow each
    /// other, so that each falls through to the next with no dispatch.
    #[inline(always)]
    fn advance(
        &mut self,
        next: &mut Next,
        piece: &[u8],
        at: &mut usize,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<(), Stop> {
        if matches!(next, Next::Key | Next::FirstKey) {
            match token(piece, at)? {
                b'"' => sink.key_begins(self.depth, *at),
                b'}' if *next == Next::FirstKey => return self.close(next, at, sink),
                _ => return Err(Stop::Invalid),
            }
            *at += 1;
            *next = Next::KeyText;
        }
        if *next == Next::KeyText {
            let escaped = self.string(piece, at)?;
            sink.key_ends(self.depth, *at, escaped);
            *next = Next::Colon;
        }
        if *next == Next::Colon {
            if token(piece, at)? != b':' {
                return Err(Stop::Invalid);
            }
            *at += 1;
            *next = Next::Value;
        }
        if matches!(next, Next::Value | Next::FirstElement) {
            let first = token(piece, at)?;
            (*next, self.place) = match first {
                b'"' => (Next::Text, 0),
                b'{' | b'[' => return self.open(first, next, at, sink),
                b']' if *next == Next::FirstElement => return self.close(next, at, sink),
                b't' => (Next::Literal, 1),
                b'f' => (Next::Literal, 6),
                b'n' => (Next::Literal, 12),
                _ => (Next::Number, number_step(number::START, first).ok_or(Stop::Invalid)?),
            };
            sink.value_begins(self.depth, *at, first);
            *at += 1;
        }
        if *next != Next::Separator {
            match next {
                Next::Text => _ = self.string(piece, at)?,
                Next::Number => self.number(piece, at)?,
                _ => self.literal(piece, at)?,
            }
            self.place = 0;
            sink.value_ends(self.depth, *at);
            *next = Next::Separator;
        }
        self.depth.checked_sub(1).ok_or(Stop::Done)?;
        *next = match (token(piece, at)?, self.in_object) {
            (b',', true) => Next::Key,
            (b',', false) => Next::Value,
            (b'}', true) | (b']', false) => return self.close(next, at, sink),
            _ => return Err(Stop::Invalid),
        };
        *at += 1;
        Ok(())
    }

    #[inline(always)]
    fn open(
        &mut self,
        bracket: u8,
        next: &mut Next,
        at: &mut usize,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<(), Stop> {
        let bits = self.objects.get_mut(usize::from(self.depth / 8)).ok_or(Stop::TooDeep)?;
        let bit = 1 << (self.depth % 8);
        (*bits, *next) = match bracket {
            b'{' => (*bits | bit, Next::FirstKey),
            _ => (*bits & !bit, Next::FirstElement),
        };
        sink.value_begins(self.depth, *at, bracket);
        self.depth += 1;
        self.in_object = bracket == b'{';
        *at += 1;
        Ok(())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn close(
        &mut self,
        next: &mut Next,
        at: &mut usize,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<(), Stop> {
        self.depth -= 1;
        self.in_object = self.is_object(self.depth.wrapping_sub(1));
        *at += 1;
        *next = Next::Separator;
        sink.value_ends(self.depth, *at);
        if sink.wants_pause() { Err(Stop::More) } else { Ok(()) }
    }

    /// Reads to just past the closing quote, and says whether it met an escape.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn string(&mut self, piece: &[u8], at: &mut usize) -> Result<bool, Stop> {
        let mut escaped = self.place | self.halves != 0;
        if escaped {
            *at = self.escapes(piece, *at).map_err(|stopped| stopped.report(at))?;
        }
        loop {
            *at = plain_end(piece, *at);
            match piece.get(*at).ok_or(Stop::More)? {
                b'"' => break,
                b'\\' if matches!(piece.get(*at + 1), Some(b'n' | b'"' | b'\\')) => *at += 2,
                b'\\' => *at = self.escapes(piece, *at).map_err(|stopped| stopped.report(at))?,
                _ => return Err(Stop::Invalid),
            }
            escaped = true;
        }
        *at += 1;
        Ok(escaped)
    }

    /// Reads a run of escapes, and says where plain text goes on.
    #[inline(never)]
    fn escapes(&mut self, piece: &[u8], mut at: usize) -> Result<usize, Stopped> {
        loop {
            let byte = *piece.get(at).ok_or(Stopped(at, Stop::More))?;
            let (high, after_high) = (self.halves & MAY_BE_HIGH, self.halves & AFTER_HIGH);
            (self.place, self.halves) = match (self.place, byte) {
                (0, b'\\') => (1, after_high),
                (0, b' '..) => {
                    self.halves = 0;
                    return Ok(at);
                }
                (1, b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => (0, 0),
                (1, b'u') => (2, after_high),
                (0 | 1, _) => return Err(Stopped(at, Stop::Invalid)),
                _ if !byte.is_ascii_hexdigit() => return Err(Stopped(at, Stop::Invalid)),
                (2, b'd' | b'D') => (3, after_high | MAY_BE_HIGH),
                (3, b'8' | b'9' | b'a' | b'b' | b'A' | b'B') => (4, self.halves),
                (2 | 3, _) => (self.place + 1, after_high),
                (4, _) => (5, self.halves),
                _ => (0, high * AFTER_HIGH),
            };
            at += 1;
        }
    }

    #[inline(always)]
    fn number(&mut self, piece: &[u8], at: &mut usize) -> Result<(), Stop> {
        loop {
            let byte = *piece.get(*at).ok_or(Stop::More)?;
            if self.place < number::WHOLE || !byte.is_ascii_digit() {
                match number_step(self.place, byte) {
                    Some(place) => self.place = place,
                    None if self.place >= number::ZERO => return Ok(()),
                    None => return Err(Stop::Invalid),
                }
            }
            *at += 1;
        }
    }

    #[inline(always)]
    fn literal(&mut self, piece: &[u8], at: &mut usize) -> Result<(), Stop> {
        if FAST_PATHS
            && self.place == 12
            && piece.get(*at..).is_some_and(|rest| rest.starts_with(b"ull"))
        {
            *at += 3;
            return Ok(());
        }
        while let Some(wanted @ b'a'..) = LITERALS.get(usize::from(self.place)) {
            if piece.get(*at).ok_or(Stop::More)? != wanted {
                return Err(Stop::Invalid);
            }
            self.place += 1;
            *at += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn is_object(&self, level: u8) -> bool {
        self.objects.get(usize::from(level / 8)).is_some_and(|bits| bits >> (level % 8) & 1 == 1)
    }

    /// The brackets that close the open containers, innermost first.
    pub(super) fn closers(&self) -> impl Iterator<Item = char> {
        (0..self.depth).rev().map(|level| if self.is_object(level) { '}' } else { ']' })
    }

    /// Inside a string value: how many of the last bytes are not yet a whole character.
    pub(super) fn unfinished_text(&self) -> Option<usize> {
        let waiting_high = if self.halves & AFTER_HIGH == 0 { 0 } else { r"\ud800".len() };
        (self.next == Next::Text).then_some(usize::from(self.place) + waiting_high)
    }
}

/// Where and why a step out of line stopped.
struct Stopped(usize, Stop);

impl Stopped {
    fn report(self, at: &mut usize) -> Stop {
        *at = self.0;
        self.1
    }
}

/// Skips blanks, and shows the byte after them.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn token(piece: &[u8], at: &mut usize) -> Result<u8, Stop> {
    loop {
        match *piece.get(*at).ok_or(Stop::More)? {
            byte @ b'!'.. => return Ok(byte),
            b' ' | b'\t' => *at += 1,
            b'\r' | b'\n' => return Err(Stop::LineEnd),
            _ => return Err(Stop::Invalid),
        }
    }
}

#[inline]
fn number_step(place: u8, byte: u8) -> Option<u8> {
    use number::{EXPONENT, FRACTION, MARK, MINUS, POINT, SIGN, START, WHOLE, ZERO};
    Some(match (byte, place) {
        (b'0', START | MINUS) => ZERO,
        (b'0'..=b'9', START | MINUS) => WHOLE,
        (b'0'..=b'9', POINT) => FRACTION,
        (b'0'..=b'9', MARK | SIGN) => EXPONENT,
        (b'-', START) => MINUS,
        (b'.', ZERO | WHOLE) => POINT,
        (b'e' | b'E', ZERO | WHOLE | FRACTION) => MARK,
        (b'+' | b'-', MARK) => SIGN,
        _ => return None,
    })
}
