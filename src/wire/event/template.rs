//! Recognises an event that is the last one over again, but for its delta and for values that
//! nobody reads. Most events of a long stream are.
//!
//! The template is the earlier event, framing included, with *holes* where the two may differ.
//! It starts with one for the delta and one for the event's number, and learns the others from
//! the first difference.

use super::record::{Record, Stored, Tag};
use crate::json::{Number, plain_ascii, skip_number, skip_string};
use crate::wire::scratch::{Halt, Lane, Scratch};

const MOST_BYTES: usize = 2048;
const MOST_HOLES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Filling {
    /// These two begin after the opening quote.
    Delta,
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
    /// Where its JSON lies.
    json: (u16, u16),
    holes: heapless::Vec<Hole, MOST_HOLES, u8>,
}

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
    pub(crate) const NONE: Self = Self { len: 0, json: (0, 0), holes: heapless::Vec::new() };

    /// Makes a template of an event whose `records` point into it. With no room, there is none.
    pub(crate) fn remember(
        &mut self,
        scratch: &mut Scratch<'_>,
        (event, json): (&[u8], core::ops::Range<usize>),
        records: &[Stored],
        delta: u32,
    ) -> Result<(), Halt> {
        scratch.truncate(Lane::CACHE, 0);
        if event.len() > MOST_BYTES {
            return Ok(());
        }
        *self = Self {
            len: event.len() as u16,
            json: (json.start as u16, json.end as u16),
            ..Self::NONE
        };
        let mut places = heapless::Vec::<u8, { 4 * 32 }>::new();
        for (position, record) in (0..).zip(records.iter().map(Record::load)) {
            let (start, end) = (record.start as u16, (record.start + record.len) as u16);
            // There are at most two holes yet, so these fit.
            let _ = match record.tag {
                _ if record.has(Record::ENTERED) => continue,
                _ if position == delta => {
                    self.holes.push(Hole { start: start + 1, end, filling: Filling::Delta })
                }
                Tag::SEQUENCE if record.first <= b'9' && record.first != b'"' => {
                    self.holes.push(Hole { start, end, filling: Filling::Sequence })
                }
                _ => Ok(()),
            };
            let place = u32::from(start) | u32::from(end) << 16;
            if places.extend_from_slice(&place.to_le_bytes()).is_err() {
                return Ok(());
            }
        }
        let written =
            scratch.push(Lane::CACHE, event).and_then(|()| scratch.push(Lane::CACHE, &places));
        if let Err(Halt::Full) = written {
            scratch.truncate(Lane::CACHE, 0);
            return Ok(());
        }
        written
    }

    /// Compares the start of `input`. The error is the place in the template of the first run of
    /// bytes that differs, with its place in the input, unless a hole was what did not fit.
    #[inline(always)]
    pub(crate) fn fit<'a>(
        &self,
        cache: &[u8],
        input: &'a [u8],
    ) -> Result<Fit<'a>, Option<(usize, usize)>> {
        let mut fit = Fit { len: 0, delta: Delta { start: 0, end: 0, plain: "" }, sequence: None };
        let (mut from, mut at) = (0, 0);
        let literal = |from: usize, to: u16, at: usize| {
            let wanted = cache.get(from..to.into()).ok_or(None)?;
            let given = input.get(at..at + wanted.len()).ok_or(None)?;
            if is_equal(wanted, given) { Ok(at + wanted.len()) } else { Err(Some((from, at))) }
        };
        for hole in &self.holes {
            let start = literal(from, hole.start, at)?;
            from = hole.end.into();
            at = match hole.filling {
                Filling::Delta => {
                    let plain = plain_ascii(input, start);
                    let is_plain = input.get(start + plain.len()) == Some(&b'"');
                    let end = match is_plain {
                        true => start + plain.len() + 1,
                        false => skip_string(input, start + plain.len()).ok_or(None)?,
                    };
                    fit.delta =
                        Delta { start: start - 1, end, plain: if is_plain { plain } else { "" } };
                    (end > start + 1).then_some(end)
                }
                Filling::String => skip_string(input, start),
                Filling::Number => skip_number(input, start),
                Filling::Sequence => {
                    let end = skip_number(input, start).ok_or(None)?;
                    let number =
                        input.get(start..end).and_then(Number::read).and_then(Number::count);
                    fit.sequence = number.and_then(|number| number.try_into().ok());
                    fit.sequence.map(|_| end)
                }
                Filling::Spaces => input
                    .get(start..)
                    .and_then(|rest| rest.iter().position(|&it| it != b' '))
                    .map(|len| start + len),
            }
            .ok_or(None)?;
        }
        fit.len = literal(from, self.len, at)?;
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
    fn learn(&mut self, cache: &[u8], input: &[u8], (from, at): (usize, usize)) -> Option<()> {
        let (event, places) = cache.split_at_checked(self.len.into())?;
        let same =
            event.get(from..)?.iter().zip(input.get(at..)?).take_while(|(a, b)| a == b).count();
        let hole = self.hole_at(event, from, from + same, *input.get(at + same)?)?;
        let is_read = places.as_chunks().0.iter().any(|&[a, b, c, d]| {
            hole.start < u16::from_le_bytes([c, d])
                && u16::from_le_bytes([a, b]) < hole.end.max(hole.start + 1)
        });
        let is_known = self
            .holes
            .iter()
            .any(|it| it.start <= hole.end && hole.start <= it.end && it.filling == hole.filling);
        (!is_read && !is_known && !self.holes.is_full()).then_some(())?;
        let position = self.holes.iter().take_while(|it| it.end <= hole.start).count();
        // `insert` has a path to a panic.
        let last =
            self.holes.iter_mut().skip(position).fold(hole, |new, at| core::mem::replace(at, new));
        self.holes.push(last).ok()
    }

    /// The hole that would cover `place`, where the input has the byte `given`. A token begins at
    /// `from`, unless that is before the JSON.
    fn hole_at(&self, event: &[u8], from: usize, place: usize, given: u8) -> Option<Hole> {
        let mut at = from.max(self.json.0.into());
        while at <= place && at < self.json.1.into() {
            let spaces = event.get(at..)?.iter().take_while(|&&byte| byte == b' ').count();
            let (filling, start, end) = match *event.get(at)? {
                b' ' => (Some(Filling::Spaces), at, at + spaces),
                b'}' | b']' | b',' if at == place && given == b' ' => {
                    (Some(Filling::Spaces), at, at)
                }
                b'"' => {
                    let end = skip_string(event, at + 1)?;
                    let is_key = event.get(end..)?.trim_ascii_start().starts_with(b":");
                    ((!is_key && place > at).then_some(Filling::String), at + 1, end)
                }
                b'-' | b'0'..=b'9' => (Some(Filling::Number), at, skip_number(event, at)?),
                _ => (None, at, at + 1),
            };
            // A longer number or more spaces differ only just past the end.
            let goes_on = matches!(
                (filling, given),
                (Some(Filling::Spaces), b' ') | (Some(Filling::Number), b'0'..=b'9')
            );
            if place < end || (place == end && goes_on) {
                return Some(Hole { start: start as u16, end: end as u16, filling: filling? });
            }
            at = end;
        }
        None
    }
}

/// `==` for runs of one length, sixteen bytes at a time and with no call.
#[inline(always)]
fn is_equal(wanted: &[u8], given: &[u8]) -> bool {
    match (wanted.last_chunk::<16>(), given.last_chunk::<16>()) {
        (Some(wanted_end), Some(given_end)) => {
            let mut blocks = wanted.as_chunks::<16>().0.iter().zip(given.as_chunks::<16>().0);
            blocks.all(|(wanted, given)| wanted == given) && wanted_end == given_end
        }
        _ => super::table::is_same(wanted, given),
    }
}
