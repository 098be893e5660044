//! Recognises an event that is the last one over again, but for its delta and for values that
//! nobody reads. Most events of a long stream are.
//!
//! The template is the earlier event, framing included, with *holes* where the two may differ.
//! It starts with those that its records show, and learns the others from the first difference.

use core::ops::Range;

use super::record::{Record, Stored, Tag};
use crate::json::{after_number, after_spaces, after_string, plain_ascii};
use crate::wire::scratch::{Halt, Lane, Scratch};

const MOST_BYTES: usize = 2048;
const MOST_HOLES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Filling {
    /// These three begin after the opening quote.
    Delta,
    /// The rules see only that it is not empty, and have not passed it on.
    Content,
    String,
    Sequence,
    Number,
    Spaces,
}

#[derive(Clone, Copy, Debug)]
struct Hole {
    start: u16,
    end: u16,
    filling: Filling,
}

/// The cache holds the event, and then where each of its recorded values lies.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    len: u16,
    json_end: u16,
    holes: heapless::Vec<Hole, MOST_HOLES, u8>,
}

/// Where the first run of bytes that differs begins, in the template and in the input. None if the
/// input is too short, or a hole was what did not fit.
type Difference = Option<(usize, usize)>;

/// The delta of an event that fits.
#[derive(Clone, Copy)]
pub(crate) struct Delta<'a> {
    /// Where the string lies, quotes included.
    pub(crate) start: usize,
    pub(crate) end: usize,
    /// Its text, if that is all ASCII with no escape; else empty.
    pub(crate) plain: &'a str,
}

/// An event that fits.
#[derive(Clone, Copy)]
pub(crate) struct Fit<'a> {
    pub(crate) len: usize,
    pub(crate) delta: Delta<'a>,
    pub(crate) sequence: Option<u32>,
}

impl Fit<'_> {
    /// Whether its number is the next after `last`, or neither event has one.
    #[inline(always)]
    pub(crate) fn follows(&self, last: Option<u32>) -> bool {
        self.sequence.map(Some) == last.map(|last| last.checked_add(1))
    }
}

impl Template {
    pub(crate) const NONE: Self = Self { len: 0, json_end: 0, holes: heapless::Vec::new() };

    /// Makes a template of an event whose `records` point into it. With no room, there is none.
    pub(crate) fn remember(
        &mut self,
        scratch: &mut Scratch<'_>,
        (event, json_end): (&[u8], usize),
        records: &[Stored],
        delta: u32,
    ) -> Result<(), Halt> {
        scratch.truncate(Lane::CACHE, 0);
        if event.len() > MOST_BYTES {
            return Ok(());
        }
        *self = Self { len: event.len() as u16, json_end: json_end as u16, ..Self::NONE };
        let mut places = heapless::Vec::<u8, { 4 * 32 }>::new();
        for (position, record) in (0..).zip(records.iter().map(Record::load)) {
            let (start, end) = (record.start as u16, (record.start + record.len) as u16);
            let (filling, from) = match record.tag {
                _ if record.has(Record::ENTERED) => continue,
                _ if position == delta => (Some(Filling::Delta), start + 1),
                Tag::SEQUENCE if record.first.is_ascii_digit() => (Some(Filling::Sequence), start),
                Tag::NONE if record.is_unread_text() => (Some(Filling::Content), start + 1),
                _ => (None, start),
            };
            if filling
                .is_some_and(|filling| self.holes.push(Hole { start: from, end, filling }).is_err())
            {
                return Ok(());
            }
            let place = u32::from(start) | u32::from(end) << 16;
            if places.extend_from_slice(&place.to_le_bytes()).is_err() {
                return Ok(());
            }
        }
        if let Some(padding) = self.padding(event).filter(|it| it.start < it.end) {
            // With no room for it, the template only fits fewer events.
            let _ = self.holes.push(padding);
        }
        let written =
            scratch.push(Lane::CACHE, event).and_then(|()| scratch.push(Lane::CACHE, &places));
        if let Err(Halt::Full) = written {
            scratch.truncate(Lane::CACHE, 0);
            return Ok(());
        }
        written
    }

    /// Compares the start of `input`.
    #[inline(always)]
    pub(crate) fn fit<'a>(&self, cache: &[u8], input: &'a [u8]) -> Result<Fit<'a>, Difference> {
        let mut fit = Fit { len: 0, delta: Delta { start: 0, end: 0, plain: "" }, sequence: None };
        let (mut from, mut rest) = (0, input);
        let place = |rest: &[u8]| input.len() - rest.len();
        for hole in &self.holes {
            rest = after_literal(cache, from..hole.start.into(), rest, input.len())?;
            from = hole.end.into();
            rest = match hole.filling {
                Filling::Delta => {
                    let (start, plain) = (place(rest), plain_ascii(input, place(rest)));
                    let (plain, after) = match rest.get(plain.len()..).ok_or(None)? {
                        [b'"', after @ ..] => (plain, after),
                        more => ("", after_string(more).ok_or(None)?),
                    };
                    fit.delta = Delta { start: start - 1, end: place(after), plain };
                    (place(after) > start + 1).then_some(after)
                }
                Filling::Content if rest.starts_with(b"\"") => None,
                Filling::Content | Filling::String => after_string(rest),
                Filling::Number => after_number(rest),
                Filling::Sequence => count(rest).map(|(number, after)| {
                    fit.sequence = Some(number);
                    after
                }),
                Filling::Spaces => Some(after_spaces(rest)),
            }
            .ok_or(None)?;
        }
        fit.len = place(after_literal(cache, from..self.len.into(), rest, input.len())?);
        Ok(fit)
    }

    /// Like [`fit`](Self::fit), making as many holes as that takes.
    #[inline(never)]
    pub(crate) fn fit_or_learn<'a>(&mut self, cache: &[u8], input: &'a [u8]) -> Option<Fit<'a>> {
        loop {
            match self.fit(cache, input) {
                Ok(fit) => return Some(fit),
                Err(difference) => self.learn(cache, input, difference?)?,
            }
        }
    }

    /// Makes a hole of the value or the spaces at the first difference, if nobody reads them.
    #[inline(never)]
    pub(crate) fn learn(
        &mut self,
        cache: &[u8],
        input: &[u8],
        (from, at): (usize, usize),
    ) -> Option<()> {
        let (event, places) = cache.split_at_checked(self.len.into())?;
        let place = from + same_len(event.get(from..)?, input.get(at..)?);
        let hole = self
            .padding(event)
            .filter(|it| usize::from(it.start) <= place && place <= it.end.into());
        let hole = hole.or_else(|| value_at(event, place)).filter(|it| from <= it.start.into())?;
        let is_read = places.as_chunks().0.iter().any(|&[a, b, c, d]| {
            hole.start < u16::from_le_bytes([c, d])
                && u16::from_le_bytes([a, b]) < hole.end.max(hole.start + 1)
        });
        let is_known = self
            .holes
            .iter()
            .any(|it| it.start <= hole.end && hole.start <= it.end && it.filling == hole.filling);
        (!is_read && !is_known).then_some(())?;
        let position = self.holes.iter().take_while(|it| it.end <= hole.start).count();
        // Unlike `insert`, this leaves no panic path.
        let later = self.holes.iter_mut().skip(position);
        let last = later.fold(hole, |moved, place| core::mem::replace(place, moved));
        self.holes.push(last).ok()
    }

    /// The spaces before the last brace, where Anthropic pads its events.
    fn padding(&self, event: &[u8]) -> Option<Hole> {
        let end = self.json_end.checked_sub(1)?;
        let start = event.get(..end.into())?.trim_ascii_end().len() as u16;
        Some(Hole { start, end, filling: Filling::Spaces })
    }
}

/// The member's string or number that covers `place`, or ends just before it.
fn value_at(event: &[u8], place: usize) -> Option<Hole> {
    // A quote after a letter closes a string, so with a colon it is the end of a key.
    let is_after_key = |at: usize| {
        matches!(event.get(..at).map(<[u8]>::trim_ascii_end), Some([.., b'a'..=b'z', b'"', b':']))
    };
    let quote = event.get(..place)?.iter().rposition(|&byte| byte == b'"')?;
    let (filling, start, after) = if is_after_key(quote) {
        // An empty string is absent, so it has no record even where the rules would read it.
        (event.get(quote + 1) != Some(&b'"')).then_some(())?;
        (Filling::String, quote + 1, after_string(event.get(quote + 1..)?)?)
    } else {
        let number = event.get(quote + 2..).filter(|_| is_after_key(quote + 2))?.trim_ascii_start();
        (Filling::Number, event.len() - number.len(), after_number(number)?)
    };
    let end = event.len() - after.len();
    (start..=end).contains(&place).then_some(Hole { start: start as u16, end: end as u16, filling })
}

/// The value of a few digits, and what follows them.
#[inline(always)]
fn count(mut rest: &[u8]) -> Option<(u32, &[u8])> {
    let mut number = 0_u32;
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        // JSON has no leading zeros, and no event follows another with the number 0.
        number = number.checked_mul(10)?.checked_add((digit - b'0').into()).filter(|&it| it > 0)?;
        rest = after;
    }
    (number > 0).then_some((number, rest))
}

/// What follows a run of the template, in input that was `len` bytes long.
#[inline(always)]
fn after_literal<'a>(
    cache: &[u8],
    run: Range<usize>,
    rest: &'a [u8],
    len: usize,
) -> Result<&'a [u8], Difference> {
    let (from, wanted) = (run.start, cache.get(run).ok_or(None)?);
    let (given, after) = rest.split_at_checked(wanted.len()).ok_or(None)?;
    if is_equal(wanted, given) { Ok(after) } else { Err(Some((from, len - rest.len()))) }
}

/// `==` for runs of one length, many bytes at a time and with no call.
#[inline(always)]
fn is_equal(wanted: &[u8], given: &[u8]) -> bool {
    fn end(bytes: &[u8]) -> Option<&[u8; 32]> {
        bytes.get(bytes.len() - 32..)?.first_chunk()
    }
    if wanted.len() <= 32 {
        return super::table::is_same(wanted, given);
    }
    let mut blocks = wanted.as_chunks::<32>().0.iter().zip(given.as_chunks::<32>().0);
    blocks.all(|(wanted, given)| wanted == given) && end(wanted) == end(given)
}

/// How many bytes the two begin with alike.
fn same_len(one: &[u8], other: &[u8]) -> usize {
    let words = one.as_chunks::<8>().0.iter().zip(other.as_chunks::<8>().0);
    let whole = 8 * words.take_while(|(one, other)| one == other).count();
    whole + one.iter().skip(whole).zip(other.iter().skip(whole)).take_while(|(a, b)| a == b).count()
}
