//! Reads an event by comparing it with an earlier one.
//!
//! Most events repeat the last but for a few strings and numbers. If all else is the same byte for
//! byte, the event is valid JSON of the same shape, and its records are the earlier ones, moved.
//! The places that may differ, the *holes*, are learned as differences show.
//!
//! [`Lane::MEMO`] holds the earlier event's JSON and then its records.

use core::ops::Range;

use super::record::{RECORD_BYTES, Record};
use crate::decode::scratch::{Lane, Scratch, Span};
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
    holes: [(u16, u16); MOST_HOLES],
    seen: u64,
    /// What was captured depends on the state of the turn.
    has_asked: bool,
}

impl Template {
    pub(in crate::decode) const NONE: Self =
        Self { len: 0, count: 0, holes: [(0, 0); MOST_HOLES], seen: 0, has_asked: false };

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
        let is_whole = has_room(scratch, json.len() + records.len as usize)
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

    /// If `input` begins with an event of the same shape, makes its records, and gives its length
    /// and its fields.
    #[inline]
    pub(super) fn apply(
        &mut self,
        scratch: &mut Scratch<'_>,
        input: &[u8],
    ) -> Option<(usize, u64)> {
        let records = scratch.since(Lane::MEMO, self.len.into());
        let old = scratch.get(Span::new(Lane::MEMO, 0, self.len.into()));
        scratch.len(Lane::MEMO).checked_sub(1)?;
        // How much longer the new event is, up to the end of each hole.
        let mut shifts = [0; MOST_HOLES];
        let (mut passed, mut from, mut at) = (0, 0, 0);
        let len = loop {
            let hole = self.holes().get(passed).map(|&(start, end)| start.into()..end.into());
            let same = old.get(from..hole.as_ref().map_or(old.len(), |hole| hole.start))?;
            if !input.get(at..)?.starts_with(same) {
                self.learn(scratch, passed, from, same, input.get(at..)?)?;
                continue;
            }
            at += same.len();
            let Some(hole) = hole else { break at };
            at += filling_len(*old.get(hole.start)?, input.get(at..)?)?;
            *shifts.get_mut(passed)? = (at as u32).wrapping_sub(hole.end as u32);
            (passed, from) = (passed + 1, hole.end);
        };

        has_room(scratch, len + records.len as usize).then_some(())?;
        scratch.push(Lane::EVENT, input.get(..len)?).ok()?;
        let moved = |place: u16| {
            let before = self.holes().iter().zip(shifts).take_while(|(hole, _)| hole.0 < place);
            u32::from(place).wrapping_add(before.last().map_or(0, |(_, shift)| shift))
        };
        for position in 0..records.len / RECORD_BYTES {
            let mut record = self.record(scratch, position);
            let (start, end) = (moved(record.source.0), moved(record.source.1));
            record.raw = Span::new(Lane::EVENT, start, end.wrapping_sub(start));
            scratch.push_words(Lane::RECORDS, &record.words()).ok()?;
        }
        Some((len, self.seen))
    }

    #[inline]
    fn holes(&self) -> &[(u16, u16)] {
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
        // An empty hole that is there already has not helped.
        let is_new = !self.holes().contains(&hole);
        (is_new && records.all(|record| record.source != hole || record.may_vary)).then_some(())?;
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
    scratch.free() >= 16 * bytes + 1024 + 2 * scratch.len(Lane::NOTES) as usize
}

/// The length of what fills a hole whose first byte was `first`.
#[inline]
fn filling_len(first: u8, new: &[u8]) -> Option<usize> {
    match (first, new.first()?) {
        // An empty string is absent, which is another shape.
        (b'"', b'"') => string_len(new).filter(|&len| len > 2),
        (b'-' | b'0'..=b'9', b'-' | b'0'..=b'9') => {
            value_len(new.get(..NUMBER_BYTES).unwrap_or(new))
        }
        (b' ' | b'}', _) => Some(new.iter().take_while(|&&byte| byte == b' ').count()),
        _ => None,
    }
}

/// The string, number or spaces before a `}` in which `old` first differs from `new`.
/// `old` is a part of valid JSON that begins and ends outside any string.
fn hole_at(old: &[u8], new: &[u8]) -> Option<Range<usize>> {
    let differs = old.iter().zip(new).position(|(old, new)| old != new)?;
    let run = |bytes: &mut dyn Iterator<Item = &u8>, of: &[u8]| {
        bytes.take_while(|it| of.contains(it)).count()
    };
    let mut outside = 0;
    while let Some(quote) = old.get(outside..differs)?.iter().position(|&byte| byte == b'"') {
        let start = outside + quote;
        outside = start + string_len(old.get(start..)?)?;
        if outside > differs {
            let is_key = old.get(outside..)?.trim_ascii_start().starts_with(b":");
            return (!is_key && outside - start > 2).then_some(start..outside);
        }
    }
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
