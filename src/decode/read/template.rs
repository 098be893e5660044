//! Reads an event by comparing it with an earlier one.
//!
//! Most events repeat the last but for a few strings and numbers. If all else is the same byte for
//! byte, the event is valid JSON of the same shape, and its records are the earlier ones, moved.
//! The places that may differ, the *holes*, are learned as differences show.
//!
//! [`Lane::MEMO`] holds the earlier event's JSON and then its records.

use core::ops::Range;

use super::record::{RECORD_BYTES, Record, Source};
use crate::decode::scratch::{Full, Lane, Scratch};
use crate::json::{string_len, value_len};

/// Flash matters more than speed on the small targets.
pub(super) const IS_USED: bool = usize::BITS >= 64;
/// A record has 11 bits for each end of its source.
pub(super) const MOST_BYTES: usize = 2047;
const MOST_HOLES: usize = if IS_USED { 6 } else { 0 };
/// Longer numbers might have been cut when captured.
const NUMBER_BYTES: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(in crate::decode) struct Template {
    /// The length of the JSON.
    len: u16,
    count: u8,
    /// In order: a string, a number, or a run of spaces that may be empty.
    holes: [Source; MOST_HOLES],
    /// How many of the holes are captured values, and the last that was learned.
    varying: u8,
    last_varying: Source,
    seen: u64,
    /// What was captured depends on the state of the turn.
    has_asked: bool,
}

/// How an event fits the template.
pub(in crate::decode) struct Fit {
    pub(in crate::decode) len: usize,
    /// How much longer it is, up to the end of each hole.
    shifts: [u32; MOST_HOLES],
}

impl Template {
    pub(in crate::decode) const NONE: Self = Self {
        len: 0,
        count: 0,
        holes: [(0, 0); MOST_HOLES],
        varying: 0,
        last_varying: (0, 0),
        seen: 0,
        has_asked: false,
    };

    /// Takes the event that has just been scanned, if there is room.
    pub(super) fn remember(
        &mut self,
        scratch: &mut Scratch<'_>,
        json: &[u8],
        seen: u64,
        has_asked: bool,
    ) {
        *self = Self { len: json.len() as u16, seen, has_asked, ..Self::NONE };
        scratch.truncate(Lane::MEMO, 0);
        let records = scratch.all(Lane::RECORDS);
        let is_whole = has_room(scratch, json.len())
            && scratch.push(Lane::MEMO, json).is_ok()
            && scratch.push_span(Lane::MEMO, records).is_ok();
        if !is_whole {
            scratch.truncate(Lane::MEMO, 0);
        }
    }

    /// The state of the turn has changed.
    #[inline]
    pub(in crate::decode) fn outdate(&self, scratch: &mut Scratch<'_>) {
        if self.has_asked {
            scratch.truncate(Lane::MEMO, 0);
        }
    }

    /// How the event that `input` begins with fits the template, if it does.
    #[inline]
    pub(in crate::decode) fn fit(&mut self, scratch: &Scratch<'_>, input: &[u8]) -> Option<Fit> {
        let old = scratch.get(scratch.all(Lane::MEMO)).get(..self.len.into());
        let old = old.filter(|old| IS_USED && !old.is_empty())?;
        let mut shifts = [0; MOST_HOLES];
        let (mut passed, mut from, mut rest) = (0, 0, input);
        loop {
            let hole = self.holes().get(passed).map(|&(start, end)| start.into()..end.into());
            let same = old.get(from..hole.as_ref().map_or(old.len(), |hole| hole.start))?;
            let Some(after) = rest.strip_prefix(same) else {
                self.learn(scratch, passed, from, same, rest)?;
                continue;
            };
            let Some(hole) = hole else {
                let len = input.len() - after.len();
                return has_room(scratch, len).then_some(Fit { len, shifts });
            };
            rest = after.get(filling_len(*old.get(hole.start)?, after)?..)?;
            *shifts.get_mut(passed)? = (input.len() - rest.len()).wrapping_sub(hole.end) as u32;
            (passed, from) = (passed + 1, hole.end);
        }
    }

    /// Where a value of the template lies in an event that fits.
    #[inline]
    pub(in crate::decode) fn moved(&self, fit: &Fit, (start, end): Source) -> Range<usize> {
        let mut moved = (start.into(), end.into());
        for (&(hole, _), &shift) in self.holes().iter().zip(&fit.shifts) {
            let shifted = |place: u16, so_far| {
                if hole < place { u32::from(place).wrapping_add(shift) } else { so_far }
            };
            moved = (shifted(start, moved.0), shifted(end, moved.1));
        }
        moved.0 as usize..moved.1 as usize
    }

    /// Whether no other captured value than this one has been seen to vary.
    #[inline]
    pub(in crate::decode) fn varies_only_in(&self, source: Source) -> bool {
        self.varying == 0 || (self.varying == 1 && self.last_varying == source)
    }

    /// Makes the records of an event that fits, and gives its fields.
    pub(super) fn fill(
        &self,
        scratch: &mut Scratch<'_>,
        fit: &Fit,
        input: &[u8],
    ) -> Result<u64, Full> {
        let records = scratch.since(Lane::MEMO, self.len.into());
        scratch.push(Lane::EVENT, input.get(..fit.len).unwrap_or_default())?;
        scratch.push_span(Lane::RECORDS, records)?;
        for at in (0..records.len / RECORD_BYTES).map(|position| position * RECORD_BYTES) {
            let moved = self.moved(fit, Record::read(scratch, at).source);
            Record::set_raw(scratch, at, moved.start as u32, moved.len() as u32);
        }
        Ok(self.seen)
    }

    #[inline]
    fn holes(&self) -> &[Source] {
        self.holes.get(..self.count.into()).unwrap_or_default()
    }

    #[inline]
    fn record(&self, scratch: &Scratch<'_>, position: u32) -> Record {
        let at = u32::from(self.len) + position * RECORD_BYTES;
        Record::from_words(position * RECORD_BYTES, scratch.words(Lane::MEMO, at))
    }

    /// Adds a hole where `new` first differs from `old`, which lies at `from`, if one may be there.
    #[cold]
    fn learn(
        &mut self,
        scratch: &Scratch<'_>,
        passed: usize,
        from: usize,
        old: &[u8],
        new: &[u8],
    ) -> Option<()> {
        let hole = hole_at(old, new)?;
        let mut hole = ((from + hole.start) as u16, (from + hole.end) as u16);
        let count = scratch.since(Lane::MEMO, self.len.into()).len / RECORD_BYTES;
        let mut records = (0..count).map(|position| self.record(scratch, position));
        let record = records.find(|record| record.source == hole);
        // An empty hole that is there already has not helped.
        (!self.holes().contains(&hole) && record.is_none_or(|it| it.may_vary)).then_some(())?;
        if record.is_some() {
            (self.varying, self.last_varying) = (self.varying.saturating_add(1), hole);
        }
        for place in self.holes.get_mut(passed..=self.count.into())? {
            core::mem::swap(place, &mut hole);
        }
        self.count += 1;
        Some(())
    }
}

/// An event that is read this way takes more room, and that must never be what fills the buffer.
#[inline]
fn has_room(scratch: &Scratch<'_>, bytes: usize) -> bool {
    scratch.free() >= 4 * (bytes + scratch.len(Lane::MEMO) as usize) + 1024
}

/// The length of what fills a hole whose first byte was `first`.
#[inline]
fn filling_len(first: u8, new: &[u8]) -> Option<usize> {
    match (first, new.first()?) {
        // An empty string is absent, which is another shape.
        (b'"', b'"') => string_len(new).filter(|&len| len > 2),
        (b'-' | b'0'..=b'9', b'-' | b'0'..=b'9') => {
            let near = new.get(..NUMBER_BYTES).unwrap_or(new);
            let digits = near.iter().take_while(|byte| byte.is_ascii_digit()).count();
            match (near.first(), near.get(digits)) {
                (Some(b'1'..=b'9'), Some(b',' | b'}')) => Some(digits),
                _ => value_len(near),
            }
        }
        (b' ' | b'}', _) => Some(new.iter().take_while(|&&byte| byte == b' ').count()),
        _ => None,
    }
}

/// The string, number or spaces before a `}` in which `old` first differs from `new`.
/// `old` is a part of valid JSON that begins and ends outside any string.
fn hole_at(old: &[u8], new: &[u8]) -> Option<Range<usize>> {
    let same_words =
        old.as_chunks::<8>().0.iter().zip(new.as_chunks().0).take_while(|(a, b)| a == b);
    let near = 8 * same_words.count();
    let differs = near + old.get(near..)?.iter().zip(new.get(near..)?).position(|(a, b)| a != b)?;
    // Up to the first escape, each quote begins or ends a string.
    let same = old.get(..differs)?;
    let plain = same.get(..memchr::memchr(b'\\', same).unwrap_or(differs))?;
    let is_inside = plain.iter().fold(0, |odd, &byte| odd ^ u8::from(byte == b'"')) == 1;
    let mut outside = if is_inside { memchr::memrchr(b'"', plain)? } else { plain.len() };
    while let Some(quote) = old.get(outside..differs)?.iter().position(|&byte| byte == b'"') {
        let start = outside + quote;
        outside = start + string_len(old.get(start..)?)?;
        if outside > differs {
            let is_key = old.get(outside..)?.trim_ascii_start().starts_with(b":");
            return (!is_key && outside - start > 2).then_some(start..outside);
        }
    }
    let run = |bytes: &mut dyn Iterator<Item = &u8>, of: &[u8]| {
        bytes.take_while(|byte| of.iter().any(|it| it == *byte)).count()
    };
    let (before, after) = old.split_at_checked(differs)?;
    let is_space = after.starts_with(b" ") || new.get(differs) == Some(&b' ');
    let of: &[u8] = if is_space { b" " } else { b"0123456789+-.eE" };
    let hole = differs - run(&mut before.iter().rev(), of)..differs + run(&mut after.iter(), of);
    let fits = match is_space {
        true => old.get(hole.end) == Some(&b'}'),
        false => !hole.is_empty() && matches!(old.get(hole.start), Some(b'-' | b'0'..=b'9')),
    };
    fits.then_some(hole)
}
