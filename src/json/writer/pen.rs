//! Where bytes go: into the caller's buffer, and when that is full, into a small spill.

use core::mem;

const SPILL_BYTES: usize = 128;

/// Bytes that wait for the next buffer. They let an escape be written whole.
#[derive(Clone, Debug)]
pub(super) struct Spill {
    bytes: [u8; SPILL_BYTES],
    start: usize,
    end: usize,
}

impl Spill {
    pub(super) const EMPTY: Self = Self { bytes: [0; SPILL_BYTES], start: 0, end: 0 };

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.end == 0
    }

    /// Moves as much as fits into `buffer`, and gives the rest of that.
    #[inline]
    pub(super) fn drain<'a>(&mut self, mut buffer: &'a mut [u8]) -> &'a mut [u8] {
        if !self.is_empty() {
            self.start += fill(&mut buffer, self.bytes.get(self.start..self.end).unwrap_or(&[]));
            if self.start == self.end {
                (self.start, self.end) = (0, 0);
            }
        }
        buffer
    }
}

pub(super) struct Pen<'p, 'a> {
    pub(super) free: &'p mut &'a mut [u8],
    pub(super) spill: &'p mut Spill,
}

impl Pen<'_, '_> {
    /// How many bytes can still be put.
    #[inline]
    pub(super) fn room(&self) -> usize {
        self.free.len() + (SPILL_BYTES - self.spill.end)
    }

    /// Takes as many of the bytes as there is room for, and says how many.
    #[inline]
    pub(super) fn put(&mut self, bytes: &[u8]) -> usize {
        let taken = fill(self.free, bytes);
        match bytes.get(taken..) {
            None | Some([]) => taken,
            Some(rest) => taken + self.overflow(rest),
        }
    }

    #[cold]
    fn overflow(&mut self, bytes: &[u8]) -> usize {
        let mut free = self.spill.bytes.get_mut(self.spill.end..).unwrap_or(&mut []);
        let taken = fill(&mut free, bytes);
        self.spill.end += taken;
        taken
    }
}

/// Copies as much as fits to the start of `free`, which then begins after it.
#[inline(always)]
pub(super) fn fill(free: &mut &mut [u8], bytes: &[u8]) -> usize {
    let len = bytes.len().min(free.len());
    let (taken, rest) = mem::take(free).split_at_mut_checked(len).unwrap_or_default();
    // Unlike `copy_from_slice`, this leaves no panic path for the optimiser to remove.
    taken.iter_mut().zip(bytes).for_each(|(place, byte)| *place = *byte);
    *free = rest;
    len
}
