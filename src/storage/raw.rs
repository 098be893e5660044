//! The library's only unsafe code: the promises that storage makes, and what they buy.

#[cfg(feature = "alloc")]
use super::Growing;
use super::arena::Region;
use super::{Borrowed, Inline, Slot};

/// Bytes for the library to work in: all that a decoder needs.
///
/// It is implemented for `&mut [u8]`, `[u8; N]` and the three kinds of [`Storage`].
///
/// # Safety
///
/// The library reads back what it wrote as `&str` without checking it again. So every method must
/// show the same bytes, which nothing else changes, and growing must keep them and only add more.
pub unsafe trait Buffer {
    /// All the bytes.
    fn bytes(&self) -> &[u8];

    /// All the bytes.
    fn bytes_mut(&mut self) -> &mut [u8];

    /// The most bytes that growing can reach.
    fn max_bytes(&self) -> usize {
        self.bytes().len()
    }

    /// Grows to at least this many bytes, or as near as it can.
    fn grow_bytes(&mut self, _wanted: usize) {}
}

/// Bytes for content and one [`Slot`] for each block: [`Borrowed`], [`Inline`] or `Growing`.
///
/// # Safety
///
/// The slots must keep the same promise as the bytes of a [`Buffer`].
pub unsafe trait Storage: Buffer {
    /// All the slots.
    fn slots(&self) -> &[Slot];

    /// All the bytes and all the slots.
    fn parts_mut(&mut self) -> (&mut [u8], &mut [Slot]);

    /// Grows to at least this many slots, or as near as it can.
    fn grow_slots(&mut self, _wanted: usize) {}
}

macro_rules! buffer {
    ([$($generics:tt)*] $type:ty, |$this:ident| $bytes:expr $(, $($more:tt)*)?) => {
        // SAFETY: the value owns or exclusively borrows the bytes, and at most appends to them.
        unsafe impl<$($generics)*> Buffer for $type {
            #[inline]
            fn bytes(&self) -> &[u8] {
                let $this = self;
                &$bytes[..]
            }

            #[inline]
            fn bytes_mut(&mut self) -> &mut [u8] {
                let $this = self;
                &mut $bytes[..]
            }

            $($($more)*)?
        }
    };
}

macro_rules! storage {
    ([$($generics:tt)*] $type:ty $(, $($more:tt)*)?) => {
        // SAFETY: the value owns or exclusively borrows the slots, and at most appends to them.
        unsafe impl<$($generics)*> Storage for $type {
            #[inline]
            fn slots(&self) -> &[Slot] {
                &self.slots[..]
            }

            #[inline]
            fn parts_mut(&mut self) -> (&mut [u8], &mut [Slot]) {
                (&mut self.bytes[..], &mut self.slots[..])
            }

            $($($more)*)?
        }
    };
}

buffer!([] &mut [u8], |this| this);
buffer!([const BYTES: usize] [u8; BYTES], |this| this);

buffer!([] Borrowed<'_>, |this| this.bytes);
storage!([] Borrowed<'_>);

buffer!([const BYTES: usize, const BLOCKS: usize] Inline<BYTES, BLOCKS>, |this| this.bytes,
    fn max_bytes(&self) -> usize {
        BYTES
    }

    fn grow_bytes(&mut self, wanted: usize) {
        self.use_bytes(wanted);
    }
);
storage!([const BYTES: usize, const BLOCKS: usize] Inline<BYTES, BLOCKS>,
    fn grow_slots(&mut self, wanted: usize) {
        self.use_slots(wanted);
    }
);

#[cfg(feature = "alloc")]
buffer!([] Growing, |this| this.bytes,
    fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    fn grow_bytes(&mut self, wanted: usize) {
        self.allocate_bytes(wanted);
    }
);
#[cfg(feature = "alloc")]
storage!([] Growing,
    fn grow_slots(&mut self, wanted: usize) {
        self.allocate_slots(wanted);
    }
);

/// Writes `source` at `at`, if all of it fits. Unlike `copy_from_slice`, it leaves no panic path
/// for the optimiser to remove.
#[inline]
pub(crate) fn copy(bytes: &mut [u8], at: usize, source: &[u8]) -> Option<()> {
    let target = bytes.get_mut(at..)?.get_mut(..source.len())?;
    // SAFETY: both slices have this length, and a `&mut` overlaps nothing.
    unsafe { target.as_mut_ptr().copy_from_nonoverlapping(source.as_ptr(), source.len()) };
    Some(())
}

/// Moves `len` bytes from `from` to `to`, if both ranges exist; `copy_within` with no panic path.
pub(crate) fn shift(bytes: &mut [u8], from: usize, to: usize, len: usize) -> Option<()> {
    bytes.get(from.max(to)..)?.get(..len)?;
    let base = bytes.as_mut_ptr();
    // SAFETY: the later of the two ranges lies within `bytes`, so both do.
    unsafe { base.add(to).copy_from(base.add(from), len) };
    Some(())
}

/// A region's text, in constant time. The region must be one that the arena keeps in `bytes`.
pub(super) fn text(bytes: &[u8], region: Region) -> &str {
    let bytes = bytes.get(region.start..).and_then(|rest| rest.get(..region.len));
    // SAFETY: the arena fills a region only with whole `&str`s and moves it only whole, and the
    // storage has promised that nothing else writes to it.
    unsafe { core::str::from_utf8_unchecked(bytes.unwrap_or_default()) }
}
