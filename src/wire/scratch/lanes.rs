//! Where the lanes lie.

use crate::invariant::{Bug, OrBug};
use crate::json::text_within;
use crate::storage::copy;

pub(super) const FRONT: usize = 9;
pub(super) const ALL: usize = FRONT + 4;

/// Why the reading of an event stopped early.
#[derive(Clone, Copy, Debug)]
#[repr(usize)] // A whole register, in which 0 is left for success, makes each `?` one instruction.
pub(crate) enum Halt {
    /// The buffer has no room.
    Full = 1,
    /// The stream has failed, and the report says why.
    Failed,
    Bug,
}

impl From<Bug> for Halt {
    fn from(_: Bug) -> Self {
        Self::Bug
    }
}

/// One of the byte strings. Each room names its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lane(u8);

impl Lane {
    /// The one lane that is emptied when room is short.
    pub(crate) const CACHE: Self = Self::back(0);

    /// Those that last longest should come first, where they move least.
    pub(crate) const fn front(number: u8) -> Self {
        assert!((number as usize) < FRONT);
        Self(number)
    }

    pub(crate) const fn back(number: u8) -> Self {
        assert!(FRONT + (number as usize) < ALL);
        Self(FRONT as u8 + number)
    }

    #[inline]
    pub(super) fn position(self) -> usize {
        usize::from(self.0)
    }
}

/// Some bytes of a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) lane: Lane,
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl Span {
    pub(crate) const EMPTY: Self = Self::new(Lane::front(0), 0, 0);

    pub(crate) const fn new(lane: Lane, start: u32, len: u32) -> Self {
        Self { lane, start, len }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.len == 0
    }

    pub(crate) fn end(self) -> u32 {
        self.start + self.len
    }

    /// All but the first `count` bytes.
    pub(crate) fn skip(self, count: usize) -> Self {
        let count = self.len.min(count as u32);
        Self { start: self.start + count, len: self.len - count, ..self }
    }

    /// The first `count` bytes.
    pub(crate) fn take(self, count: usize) -> Self {
        Self { len: self.len.min(count as u32), ..self }
    }

    /// What lies between the quotes or brackets.
    pub(crate) fn inside(self) -> Self {
        self.take(self.len.saturating_sub(1) as usize).skip(1)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub(super) start: u32,
    pub(super) len: u32,
}

/// Where each lane starts, and how long it is. Its room ends where the next starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lanes(pub(super) [Extent; ALL]);

impl Lanes {
    pub(crate) const EMPTY: Self = Self([Extent { start: 0, len: 0 }; ALL]);

    /// Empties the lanes and leaves each its room, which the next stream is likely to need too.
    pub(crate) fn clear(&mut self) {
        self.0.iter_mut().for_each(|extent| extent.len = 0);
    }

    #[inline]
    pub(crate) fn len(&self, lane: Lane) -> u32 {
        self.extent(lane).len
    }

    #[inline]
    pub(crate) fn all(&self, lane: Lane) -> Span {
        Span::new(lane, 0, self.len(lane))
    }

    /// The bytes that cannot be given up.
    #[inline]
    pub(crate) fn used(&self) -> usize {
        (self.0.iter().map(|extent| extent.len).sum::<u32>() - self.len(Lane::CACHE)) as usize
    }

    #[inline]
    pub(crate) fn truncate(&mut self, lane: Lane, most: u32) {
        self.set_len(lane, self.len(lane).min(most));
    }

    /// Where in the buffer a span lies.
    #[inline]
    pub(crate) fn range(&self, span: Span) -> core::ops::Range<usize> {
        debug_assert!(span.end() <= self.len(span.lane) || span.is_empty(), "{span:?} is stale");
        let start = self.extent(span.lane).start as usize + span.start as usize;
        start..start + span.len as usize
    }

    #[inline]
    pub(crate) fn get<'a>(&self, bytes: &'a [u8], span: Span) -> Result<&'a [u8], Bug> {
        bytes.get(self.range(span)).or_bug()
    }

    /// Numbers that were pushed as words.
    #[inline]
    pub(crate) fn words<const N: usize>(
        &self,
        bytes: &[u8],
        lane: Lane,
        at: u32,
    ) -> Result<[u32; N], Bug> {
        let (stored, _) = self.get(bytes, Span::new(lane, at, 4 * N as u32))?.as_chunks();
        let mut words = [0; N];
        words.iter_mut().zip(stored).for_each(|(word, bytes)| *word = u32::from_le_bytes(*bytes));
        Ok(words)
    }

    /// A span that was written as valid UTF-8.
    #[inline]
    pub(crate) fn text<'a>(&self, bytes: &'a [u8], span: Span) -> Result<&'a str, Bug> {
        let range = self.range(span);
        if span.is_empty() { Ok("") } else { text_within(bytes, range.start, range.end).or_bug() }
    }

    /// Packs the lanes into `to`, which must hold what is [`used`](Self::used).
    pub(crate) fn move_to(&mut self, from: &[u8], to: &mut [u8]) -> Result<(), Bug> {
        self.set_len(Lane::CACHE, 0);
        let mut next = 0;
        for Extent { start, len } in &mut self.0 {
            let lane = from.get(*start as usize..(*start + *len) as usize).or_bug()?;
            copy(to, next as usize, lane).or_bug()?;
            (*start, next) = (next, next + *len);
        }
        Ok(())
    }

    // A lane's number was checked when it was named, so the last arm of these is never taken.

    #[inline]
    pub(super) fn extent(&self, lane: Lane) -> Extent {
        let [.., last] = &self.0;
        *self.0.get(lane.position()).unwrap_or(last)
    }

    #[inline]
    pub(super) fn set_len(&mut self, lane: Lane, len: u32) {
        if let Some(extent) = self.0.get_mut(lane.position()) {
            extent.len = len;
        }
    }
}
