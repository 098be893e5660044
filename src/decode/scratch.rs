//! Several growing byte strings, the *lanes*, in the caller's one buffer.
//!
//! A lane grows into the gap before the next. When that runs out, all lanes move and share the free
//! bytes anew, so a write fails only if the buffer as a whole is too small.

use crate::storage::{copy, shift};

const LANES: usize = 16;

/// The buffer has no room.
#[derive(Clone, Copy, Debug)]
pub(super) struct Full;

/// One of the byte strings. Those that last longest come first, where they move least.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lane(pub(super) u8);

impl Lane {
    /// The replay entries of closed blocks.
    pub(super) const ENTRIES: Self = Self(0);
    /// Ids, names and replay data of open blocks.
    pub(super) const NOTES: Self = Self(1);
    /// Where each block's entry lies.
    pub(super) const PLACES: Self = Self(2);
    /// The JSON paths of the call whose arguments come by path.
    pub(super) const PATHS: Self = Self(3);
    pub(super) const BLOCKS: Self = Self(4);
    // The members of the replay state's `response`, as the provider spelled them.
    pub(super) const ID: Self = Self(5);
    pub(super) const MODEL: Self = Self(6);
    pub(super) const REASON: Self = Self(7);
    pub(super) const USAGE: Self = Self(8);
    pub(super) const HANDLE: Self = Self(9);
    /// Bytes of an earlier event that the next may repeat. It is emptied when room is short.
    pub(super) const MEMO: Self = Self(10);
    /// Blocks as they were before the present event changed them.
    pub(super) const UNDO: Self = Self(11);
    /// The chunks that wait to be handed out.
    pub(super) const QUEUE: Self = Self(12);
    /// A record for each value captured from the present event.
    pub(super) const RECORDS: Self = Self(13);
    /// The bytes of those values.
    pub(super) const EVENT: Self = Self(14);
    /// Text that was made for the waiting chunks.
    pub(super) const OUT: Self = Self(15);

    #[inline]
    fn position(self) -> usize {
        usize::from(self.0) % LANES
    }
}

/// Some bytes of a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub(super) lane: Lane,
    pub(super) start: u32,
    pub(super) len: u32,
}

impl Span {
    pub(super) const EMPTY: Self = Self::new(Lane::NOTES, 0, 0);

    pub(super) const fn new(lane: Lane, start: u32, len: u32) -> Self {
        Self { lane, start, len }
    }

    pub(super) fn is_empty(self) -> bool {
        self.len == 0
    }

    /// All but the first `count` bytes.
    pub(super) fn skip(self, count: usize) -> Self {
        let count = self.len.min(count as u32);
        Self { start: self.start + count, len: self.len - count, ..self }
    }

    /// The first `count` bytes.
    pub(super) fn take(self, count: usize) -> Self {
        Self { len: self.len.min(count as u32), ..self }
    }

    /// What lies between the quotes or brackets.
    pub(super) fn inside(self) -> Self {
        self.take(self.len.saturating_sub(1) as usize).skip(1)
    }
}

/// Where the lanes lie.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lanes {
    starts: [u32; LANES],
    lens: [u32; LANES],
}

impl Lanes {
    pub(super) const EMPTY: Self = Self { starts: [0; LANES], lens: [0; LANES] };

    #[inline]
    pub(super) fn len(&self, lane: Lane) -> u32 {
        self.lens.get(lane.position()).copied().unwrap_or(0)
    }

    pub(super) fn all(&self, lane: Lane) -> Span {
        Span::new(lane, 0, self.len(lane))
    }

    /// The bytes that cannot be given up.
    #[inline]
    pub(super) fn used(&self) -> usize {
        (self.lens.iter().sum::<u32>() - self.len(Lane::MEMO)) as usize
    }

    #[inline]
    pub(super) fn truncate(&mut self, lane: Lane, most: u32) {
        self.set_len(lane, self.len(lane).min(most));
    }

    #[inline]
    pub(super) fn get<'a>(&self, bytes: &'a [u8], span: Span) -> &'a [u8] {
        let rest = bytes.get(self.start(span.lane) + span.start as usize..);
        rest.and_then(|rest| rest.get(..span.len as usize)).unwrap_or_default()
    }

    /// Reads the numbers that [`Scratch::push_words`] wrote at byte `at`.
    #[inline]
    pub(super) fn words<const N: usize>(&self, bytes: &[u8], lane: Lane, at: u32) -> [u32; N] {
        let (words, _) = self.get(bytes, Span::new(lane, at, 4 * N as u32)).as_chunks();
        let mut read = [0; N];
        if let Some(words) = words.first_chunk::<N>() {
            read.iter_mut().zip(words).for_each(|(word, bytes)| *word = u32::from_le_bytes(*bytes));
        }
        read
    }

    /// Packs the lanes into `to`, which must hold what is [`used`](Self::used).
    pub(super) fn move_to(&mut self, from: &[u8], to: &mut [u8]) {
        self.set_len(Lane::MEMO, 0);
        let mut next = 0;
        for (start, &len) in self.starts.iter_mut().zip(&self.lens) {
            let lane = from.get(*start as usize..(*start + len) as usize);
            copy(to, next as usize, lane.unwrap_or_default());
            (*start, next) = (next, next + len);
        }
    }

    #[inline]
    fn start(&self, lane: Lane) -> usize {
        self.starts.get(lane.position()).map_or(0, |&start| start as usize)
    }

    #[inline]
    fn set_len(&mut self, lane: Lane, len: u32) {
        if let Some(place) = self.lens.get_mut(lane.position()) {
            *place = len;
        }
    }
}

/// The lanes together with their buffer.
pub(super) struct Scratch<'a> {
    bytes: &'a mut [u8],
    pub(super) lanes: &'a mut Lanes,
}

impl<'a> Scratch<'a> {
    /// Offsets are 32 bits wide, so no more of a buffer than this is used.
    pub(super) const MOST_BYTES: usize = i32::MAX as usize;

    #[inline]
    pub(super) fn new(bytes: &'a mut [u8], lanes: &'a mut Lanes) -> Self {
        let len = bytes.len().min(Self::MOST_BYTES);
        Self { bytes: bytes.get_mut(..len).unwrap_or_default(), lanes }
    }

    pub(super) fn capacity(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub(super) fn free(&self) -> usize {
        self.bytes.len().saturating_sub(self.lanes.used())
    }

    #[inline]
    pub(super) fn len(&self, lane: Lane) -> u32 {
        self.lanes.len(lane)
    }

    #[inline]
    pub(super) fn get(&self, span: Span) -> &[u8] {
        self.lanes.get(self.bytes, span)
    }

    pub(super) fn get_mut(&mut self, span: Span) -> &mut [u8] {
        let rest = self.bytes.get_mut(self.lanes.start(span.lane) + span.start as usize..);
        rest.and_then(|rest| rest.get_mut(..span.len as usize)).unwrap_or_default()
    }

    /// What has been written to the lane since it had the length `start`.
    #[inline]
    pub(super) fn since(&self, lane: Lane, start: u32) -> Span {
        Span::new(lane, start, self.len(lane).saturating_sub(start))
    }

    #[inline]
    pub(super) fn all(&self, lane: Lane) -> Span {
        self.since(lane, 0)
    }

    #[inline]
    pub(super) fn truncate(&mut self, lane: Lane, most: u32) {
        self.lanes.truncate(lane, most);
    }

    #[inline]
    pub(super) fn push(&mut self, lane: Lane, bytes: &[u8]) -> Result<(), Full> {
        let at = self.extend(lane, bytes.len())?;
        copy(self.bytes, at, bytes).ok_or(Full)
    }

    /// Appends bytes from elsewhere in the buffer, as they are.
    pub(super) fn push_span(&mut self, lane: Lane, span: Span) -> Result<(), Full> {
        let at = self.extend(lane, span.len as usize)?;
        let from = self.lanes.start(span.lane) + span.start as usize;
        shift(self.bytes, from, at, span.len as usize).ok_or(Full)
    }

    /// Copies bytes to another place in their lane.
    pub(super) fn move_within(&mut self, span: Span, to: u32) {
        shift(
            self.get_mut(self.all(span.lane)),
            span.start as usize,
            to as usize,
            span.len as usize,
        );
    }

    /// Makes the lane a copy of bytes from another, or leaves it as it is.
    pub(super) fn replace(&mut self, lane: Lane, span: Span) -> Result<(), Full> {
        self.extend(lane, span.len.saturating_sub(self.len(lane)) as usize)?;
        self.truncate(lane, 0);
        self.push_span(lane, span)
    }

    #[inline]
    pub(super) fn words<const N: usize>(&self, lane: Lane, at: u32) -> [u32; N] {
        self.lanes.words(self.bytes, lane, at)
    }

    #[inline]
    pub(super) fn push_words(&mut self, lane: Lane, words: &[u32]) -> Result<(), Full> {
        let at = self.len(lane);
        self.extend(lane, 4 * words.len())?;
        self.set_words(lane, at, words);
        Ok(())
    }

    #[inline]
    pub(super) fn set_words(&mut self, lane: Lane, at: u32, words: &[u32]) {
        let rest = self.bytes.get_mut(self.lanes.start(lane) + at as usize..).unwrap_or_default();
        if let Some(places) = rest.as_chunks_mut().0.get_mut(..words.len()) {
            places.iter_mut().zip(words).for_each(|(place, word)| *place = word.to_le_bytes());
        }
    }

    /// Lengthens the lane, and says where in the buffer the new bytes are.
    #[inline]
    fn extend(&mut self, lane: Lane, extra: usize) -> Result<usize, Full> {
        let len = self.len(lane) as usize;
        let next = self.lanes.starts.get(lane.position() + 1);
        let limit = next.map_or(self.bytes.len(), |&start| start as usize);
        if self.lanes.start(lane) + len + extra > limit {
            self.repack(lane, extra)?;
        }
        self.lanes.set_len(lane, (len + extra) as u32);
        Ok(self.lanes.start(lane) + len)
    }

    /// Gives the lane `extra` bytes and half of the rest. The other half is shared evenly.
    #[cold]
    #[inline(never)]
    fn repack(&mut self, lane: Lane, extra: usize) -> Result<(), Full> {
        let mut spare = self.free().checked_sub(extra).ok_or(Full)?;
        match spare.checked_sub(self.len(Lane::MEMO) as usize) {
            Some(left) => spare = left,
            None if lane == Lane::MEMO => return Err(Full),
            None => self.truncate(Lane::MEMO, 0),
        }
        let (old, mut next) = (self.lanes.starts, 0);
        let Lanes { starts, lens } = &mut *self.lanes;
        for (position, (start, len)) in starts.iter_mut().zip(&*lens).enumerate() {
            let own = if position == lane.position() { extra + spare / 2 } else { 0 };
            (*start, next) = (next, next + len + (own + spare / 2 / LANES) as u32);
        }
        let moves = old.iter().zip(&*starts).zip(&*lens);
        let down = moves.clone().filter(|((from, to), _)| to < from);
        for ((&from, &to), &len) in down.chain(moves.rev().filter(|((from, to), _)| to > from)) {
            shift(self.bytes, from as usize, to as usize, len as usize);
        }
        Ok(())
    }
}
