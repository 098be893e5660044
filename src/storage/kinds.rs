//! The three kinds of storage.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::Slot;

/// Storage in slices that the caller lends. Their lengths are the limits.
#[derive(Debug)]
pub struct Borrowed<'a> {
    pub(super) bytes: &'a mut [u8],
    pub(super) slots: &'a mut [Slot],
}

impl<'a> Borrowed<'a> {
    /// Room for `bytes.len()` bytes of content in `slots.len()` blocks. What they hold is ignored.
    pub const fn new(bytes: &'a mut [u8], slots: &'a mut [Slot]) -> Self {
        Self { bytes, slots }
    }
}

/// Storage inside the value itself, for `BYTES` bytes of content in `BLOCKS` blocks.
#[derive(Clone, Debug, Default)]
pub struct Inline<const BYTES: usize, const BLOCKS: usize> {
    pub(super) bytes: heapless::Vec<u8, BYTES>,
    pub(super) slots: heapless::Vec<Slot, BLOCKS>,
}

impl<const BYTES: usize, const BLOCKS: usize> Inline<BYTES, BLOCKS> {
    /// Empty storage. Its memory is not touched until content needs it.
    pub const fn new() -> Self {
        Self { bytes: heapless::Vec::new(), slots: heapless::Vec::new() }
    }

    pub(super) fn use_bytes(&mut self, wanted: usize) {
        // Cannot fail: the length is within the capacity.
        let _ = self.bytes.resize(wanted.min(BYTES).max(self.bytes.len()), 0);
    }

    pub(super) fn use_slots(&mut self, wanted: usize) {
        let _ = self.slots.resize(wanted.min(BLOCKS).max(self.slots.len()), Slot::EMPTY);
    }
}

/// Storage on the heap, which starts empty and grows to its limits.
/// A failed allocation counts as reaching the limit.
#[cfg(feature = "alloc")]
#[derive(Clone, Debug)]
pub struct Growing {
    pub(super) bytes: Vec<u8>,
    pub(super) slots: Vec<Slot>,
    pub(super) max_bytes: usize,
    max_blocks: usize,
}

#[cfg(feature = "alloc")]
impl Growing {
    /// The default limit on content: 64 MiB.
    pub const DEFAULT_MAX_BYTES: usize = 64 << 20;
    /// The default limit on blocks.
    pub const DEFAULT_MAX_BLOCKS: usize = 4096;

    /// Storage for at most `max_bytes` bytes of content in `max_blocks` blocks.
    pub const fn new(max_bytes: usize, max_blocks: usize) -> Self {
        Self { bytes: Vec::new(), slots: Vec::new(), max_bytes, max_blocks }
    }

    pub(super) fn allocate_bytes(&mut self, wanted: usize) {
        const FIRST_BYTES: usize = 256;
        grow(&mut self.bytes, wanted.max(FIRST_BYTES), self.max_bytes, 0);
    }

    pub(super) fn allocate_slots(&mut self, wanted: usize) {
        grow(&mut self.slots, wanted, self.max_blocks, Slot::EMPTY);
    }
}

#[cfg(feature = "alloc")]
impl Default for Growing {
    fn default() -> Self {
        Self::new(Self::DEFAULT_MAX_BYTES, Self::DEFAULT_MAX_BLOCKS)
    }
}

/// At least doubles, so that growing costs constant time for each item.
#[cfg(feature = "alloc")]
fn grow<T: Copy>(items: &mut Vec<T>, wanted: usize, most: usize, blank: T) {
    let len = wanted.max(items.len().saturating_mul(2)).min(most);
    if wanted > items.len() && items.try_reserve_exact(len - items.len()).is_ok() {
        items.resize(len, blank);
    }
}
