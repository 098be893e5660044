//! Writes to the lanes. A lane grows into the gap before the next. When that runs out, the lanes
//! move and share the free bytes anew, so a write fails only if the buffer as a whole is too small.

use super::lanes::{ALL, Extent, FRONT, Halt, Lane, Lanes, Span};
use crate::invariant::{Bug, OrBug};
use crate::storage::{copy, shift};

/// All the lanes or the front ones, together with their bytes.
pub(crate) struct Scratch<'a> {
    bytes: &'a mut [u8],
    lanes: &'a mut Lanes,
    count: usize,
}

/// The back lanes, while the front ones are written.
#[derive(Clone, Copy)]
pub(crate) struct Back<'a> {
    bytes: &'a [u8],
    extents: [Extent; ALL - FRONT],
}

impl<'a> Back<'a> {
    #[inline]
    pub(crate) fn get(&self, lane: Lane) -> Result<&'a [u8], Bug> {
        let ([first, ..], own) = (self.extents, lane.position().wrapping_sub(FRONT));
        let Extent { start, len } = *self.extents.get(own).or_bug()?;
        let start = (start - first.start) as usize;
        self.bytes.get(start..start + len as usize).or_bug()
    }
}

impl<'a> Scratch<'a> {
    /// Offsets are 32 bits wide, so no more of a buffer than this is used.
    pub(crate) const MOST_BYTES: usize = i32::MAX as usize;

    #[inline]
    pub(crate) fn new(bytes: &'a mut [u8], lanes: &'a mut Lanes) -> Self {
        let len = bytes.len().min(Self::MOST_BYTES);
        Self { bytes: bytes.get_mut(..len).unwrap_or_default(), lanes, count: ALL }
    }

    /// The front lanes to write, and the back ones to read. If the front is then full,
    /// [`widen_front`](Self::widen_front) may find it more room.
    #[inline]
    pub(crate) fn split(&mut self) -> Result<(Scratch<'_>, Back<'_>), Bug> {
        let extents @ [first, ..] = *self.lanes.0.last_chunk::<{ ALL - FRONT }>().or_bug()?;
        let (front, bytes) = self.bytes.split_at_mut_checked(first.start as usize).or_bug()?;
        Ok((Scratch { bytes: front, lanes: self.lanes, count: FRONT }, Back { bytes, extents }))
    }

    /// Gives the front more of the free bytes, and says whether there were any to give.
    #[cold]
    #[inline(never)]
    pub(crate) fn widen_front(&mut self) -> Result<bool, Bug> {
        let back = self.lanes.0.iter().skip(FRONT).map(|extent| extent.len as usize).sum::<usize>();
        let old = self.lanes.extent(Lane::CACHE);
        let gaps = self.bytes.len().checked_sub(old.start as usize + back).or_bug()?;
        if gaps == 0 && old.len == 0 {
            return Ok(false);
        }
        let mut end = self.bytes.len() as u32;
        if gaps == 0 {
            self.lanes.set_len(Lane::CACHE, 0);
        }
        for extent in self.lanes.0.iter_mut().skip(FRONT).rev() {
            // Each keeps half of the gap after it, so that the next event need not take all back.
            end -= extent.len + (end - extent.start - extent.len) / 2;
            shift(self.bytes, extent.start as usize, end as usize, extent.len as usize).or_bug()?;
            extent.start = end;
        }
        Ok(true)
    }

    pub(crate) fn capacity(&self) -> usize {
        self.bytes.len()
    }

    /// How many more bytes these lanes can take.
    #[inline]
    pub(crate) fn free(&self) -> usize {
        let used = match self.count {
            ALL => self.lanes.used(),
            _ => self.lanes.0.iter().take(FRONT).map(|extent| extent.len as usize).sum(),
        };
        self.bytes.len().saturating_sub(used)
    }

    #[inline]
    pub(crate) fn len(&self, lane: Lane) -> u32 {
        self.lanes.len(lane)
    }

    #[inline]
    pub(crate) fn get(&self, span: Span) -> Result<&[u8], Bug> {
        self.lanes.get(self.bytes, span)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, span: Span) -> Result<&mut [u8], Bug> {
        self.bytes.get_mut(self.lanes.range(span)).or_bug()
    }

    #[inline]
    pub(crate) fn lane(&self, lane: Lane) -> Result<&[u8], Bug> {
        self.get(self.all(lane))
    }

    /// What has been written to the lane since it had the length `start`.
    #[inline]
    pub(crate) fn since(&self, lane: Lane, start: u32) -> Span {
        self.all(lane).skip(start as usize)
    }

    #[inline]
    pub(crate) fn all(&self, lane: Lane) -> Span {
        self.lanes.all(lane)
    }

    #[inline]
    pub(crate) fn truncate(&mut self, lane: Lane, most: u32) {
        self.lanes.truncate(lane, most);
    }

    #[inline]
    pub(crate) fn push(&mut self, lane: Lane, bytes: &[u8]) -> Result<(), Halt> {
        let at = self.extend(lane, bytes.len())?;
        Ok(copy(self.bytes, at, bytes).or_bug()?)
    }

    /// Appends numbers, four bytes each.
    #[inline]
    pub(crate) fn push_words(&mut self, lane: Lane, words: &[u32]) -> Result<(), Halt> {
        let start = self.len(lane);
        self.extend(lane, 4 * words.len())?;
        Ok(self.set_words(lane, start, words)?)
    }

    #[inline]
    pub(crate) fn set_words(&mut self, lane: Lane, at: u32, words: &[u32]) -> Result<(), Bug> {
        let (places, _) =
            self.get_mut(Span::new(lane, at, 4 * words.len() as u32))?.as_chunks_mut();
        places.iter_mut().zip(words).for_each(|(place, word)| *place = word.to_le_bytes());
        Ok(())
    }

    #[inline]
    pub(crate) fn words<const N: usize>(&self, lane: Lane, at: u32) -> Result<[u32; N], Bug> {
        self.lanes.words(self.bytes, lane, at)
    }

    /// How long the front lanes are, to [cut them back](Self::cut_back) to.
    #[inline]
    pub(crate) fn front_lens(&self) -> [u32; FRONT] {
        let mut lens = [0; FRONT];
        lens.iter_mut().zip(&self.lanes.0).for_each(|(len, extent)| *len = extent.len);
        lens
    }

    pub(crate) fn cut_back(&mut self, lens: &[u32; FRONT]) {
        for (extent, len) in self.lanes.0.iter_mut().zip(lens) {
            extent.len = extent.len.min(*len);
        }
    }

    /// Appends bytes from elsewhere in the buffer, as they are.
    pub(crate) fn push_span(&mut self, lane: Lane, span: Span) -> Result<(), Halt> {
        let at = self.extend(lane, span.len as usize)?;
        Ok(shift(self.bytes, self.lanes.range(span).start, at, span.len as usize).or_bug()?)
    }

    /// Takes a span out of its lane, and closes the gap.
    pub(crate) fn remove(&mut self, span: Span) -> Result<(), Bug> {
        let rest = self.since(span.lane, span.end());
        self.move_within(rest, span.start)?;
        self.truncate(span.lane, span.start + rest.len);
        Ok(())
    }

    /// Copies bytes to another place in their lane.
    pub(crate) fn move_within(&mut self, span: Span, to: u32) -> Result<(), Bug> {
        let lane = self.get_mut(self.all(span.lane))?;
        shift(lane, span.start as usize, to as usize, span.len as usize).or_bug()
    }

    /// Lengthens the lane by bytes of any value, and says where in the buffer they are.
    #[inline]
    pub(crate) fn extend(&mut self, lane: Lane, extra: usize) -> Result<usize, Halt> {
        let Extent { start, len } = self.lanes.extent(lane);
        let next = self.lanes.0.get(lane.position() + 1);
        let limit = next.map_or(self.bytes.len(), |next| next.start as usize);
        if extra > limit - (start + len) as usize {
            self.repack(lane, extra)?;
        }
        self.lanes.set_len(lane, len + extra as u32);
        Ok((self.lanes.extent(lane).start + len) as usize)
    }

    /// Gives the lane `extra` bytes and a quarter of the rest. The others are shared evenly.
    #[cold]
    #[inline(never)]
    fn repack(&mut self, lane: Lane, extra: usize) -> Result<(), Halt> {
        let mut spare = self.free().checked_sub(extra).ok_or(Halt::Full)?;
        let cached = if self.count == ALL { self.len(Lane::CACHE) } else { 0 };
        match spare.checked_sub(cached as usize) {
            Some(left) => spare = left,
            None if lane == Lane::CACHE => return Err(Halt::Full),
            None => self.truncate(Lane::CACHE, 0),
        }
        let share = (spare - spare / 4).checked_div(self.count).or_bug()?;
        let room = |position: usize, len: u32| {
            len + (share + if position == lane.position() { extra + spare / 4 } else { 0 }) as u32
        };
        let extents = self.lanes.0.get_mut(..self.count).or_bug()?;
        let mut relocate = |extent: &mut Extent, to: u32| {
            let from = core::mem::replace(&mut extent.start, to);
            shift(self.bytes, from as usize, to as usize, extent.len as usize).or_bug()
        };
        // Leftward moves go first to last and rightward moves last to first, so none overwrites.
        let mut target = 0;
        for (position, extent) in extents.iter_mut().enumerate() {
            if target < extent.start {
                relocate(extent, target)?;
            }
            target += room(position, extent.len);
        }
        for (position, extent) in extents.iter_mut().enumerate().rev() {
            target -= room(position, extent.len);
            if target > extent.start {
                relocate(extent, target)?;
            }
        }
        Ok(())
    }
}
