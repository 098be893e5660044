//! The library's only unsafe code: the promises that storage makes, and what they buy.

use core::marker::PhantomData;
use core::ptr;

#[cfg(feature = "alloc")]
use super::Growing;
use super::region::Region;
use super::{Borrowed, Inline, Limit, Slot};

/// Bytes for the library to work in: all that a decoder needs.
///
/// It is implemented for `&mut [u8]`, `[u8; N]` and the three kinds of [`Storage`].
///
/// # Safety
///
/// The library reads back what it wrote as `&str` without checking it again. So every method must
/// show the same bytes, which nothing else changes, and growing must keep them and only add more.
/// That holds when the value is moved, when a method unwinds, and when a clone of the value is
/// written to: a clone must have memory of its own.
///
/// Any method may grow the bytes, asked or not. A clone should hold the same bytes; a decoder whose
/// buffer's clone does not may misread the event that it was in.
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
///
/// A clone may be blank: a stream, an assembler or a checker that is cloned copies its content
/// itself. If that does not fit, the clone is empty and has hit a [`Limit`].
pub unsafe trait Storage: Buffer {
    /// All the slots.
    fn slots(&self) -> &[Slot];

    /// All the bytes and all the slots.
    fn parts_mut(&mut self) -> (&mut [u8], &mut [Slot]);

    /// Grows to at least this many slots, or as near as it can.
    fn grow_slots(&mut self, _wanted: usize) {}
}

type Pair<'a> = dyn FnMut(&dyn Storage, &mut dyn Storage) + 'a;

/// Remembers that `S` is storage, for `Clone` impls that know only `S: Clone`. Cloning is safe code,
/// so what a clone holds must not be trusted.
#[derive(Debug)]
pub(crate) struct Cloner<S> {
    /// Untyped, as naming `S` here would make its owners invariant in it.
    show: unsafe fn(*const (), *mut (), &mut Pair<'_>),
    storage: PhantomData<fn() -> S>,
}

impl<S: Storage> Cloner<S> {
    pub(crate) const NEW: Self = Self {
        // SAFETY: `clone_with`, the only caller, passes a `&S` and a `&mut S`.
        show: |from, to, body| unsafe { body(&*from.cast::<S>(), &mut *to.cast::<S>()) },
        storage: PhantomData,
    };
}

impl<S: Clone> Cloner<S> {
    /// Clones the storage, and lets `fill` copy the content into the clone.
    pub(crate) fn clone_with<T>(
        &self,
        storage: &S,
        fill: impl Fn(&dyn Storage, &mut dyn Storage) -> Result<T, Limit>,
    ) -> (Self, S, Result<T, Limit>) {
        let (mut clone, mut filled) = (storage.clone(), Err(Limit::Bytes));
        let mut body = |from: &dyn Storage, to: &mut dyn Storage| {
            if !overlap(from.bytes(), to.bytes()) && !overlap(from.slots(), to.slots()) {
                filled = fill(from, to);
            }
        };
        // SAFETY: `show` was made for `S`, and both pointers come from references.
        unsafe { (self.show)(ptr::from_ref(storage).cast(), (&raw mut clone).cast(), &mut body) };
        (Self { ..*self }, clone, filled)
    }
}

fn overlap<T>(one: &[T], other: &[T]) -> bool {
    let (one, other) = (one.as_ptr_range(), other.as_ptr_range());
    one.start.max(other.start) < one.end.min(other.end)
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
    if cfg!(target_os = "none") {
        return shift_bytewise(bytes, from, to, len);
    }
    let base = bytes.as_mut_ptr();
    // SAFETY: the later of the two ranges lies within `bytes`, so both do.
    unsafe { base.add(to).copy_from(base.add(from), len) };
    Some(())
}

/// `memmove` would take 700 bytes of flash.
fn shift_bytewise(bytes: &mut [u8], from: usize, to: usize, len: usize) -> Option<()> {
    for step in 0..len {
        let at = if to < from { step } else { len - 1 - step };
        *bytes.get_mut(to + at)? = *bytes.get(from + at)?;
    }
    Some(())
}

/// A region's text, in constant time. The region must be one that the arena keeps in `bytes`.
pub(super) fn text(bytes: &[u8], region: Region) -> &str {
    let bytes = bytes.get(region.start..).and_then(|rest| rest.get(..region.len));
    debug_assert!(bytes.is_some() || region.len == 0, "a region lies in its storage");
    // SAFETY: the arena fills a region only with whole `&str`s and moves it only whole, and the
    // storage has promised that nothing else writes to it.
    unsafe { core::str::from_utf8_unchecked(bytes.unwrap_or_default()) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_bytewise_shift_is_a_move_at_any_overlap() {
        for (from, to, len) in (0..125).map(|case| (case % 5, case / 5 % 5, case / 25)) {
            let [mut bytes, mut wanted] = [*b"abcdefgh"; 2];
            wanted.copy_within(from..from + len, to);
            assert_eq!(
                (super::shift_bytewise(&mut bytes, from, to, len), bytes),
                (Some(()), wanted)
            );
        }
    }
}
