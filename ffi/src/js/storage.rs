//! Storage that the host allocates as it is needed. WebAssembly has no pages that cost nothing
//! until they are touched, so a handle cannot lie in memory of the size of its limits.

use core::cell::Cell;
use core::mem::MaybeUninit;
use core::ptr::{self, NonNull};
use core::slice;

use chunkfold::{Buffer, Slot, Storage};

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    /// As `realloc`, keeping `keep` bytes, and aligned as a handle is. The host frees the block
    /// with the handle.
    fn chunkfold_host_resize(block: *mut u8, keep: usize, len: usize) -> *mut u8;
}

/// The host's smallest block.
const FIRST_BYTES: usize = 256;

struct Items<T> {
    start: NonNull<T>,
    len: usize,
    most: Cell<usize>,
}

impl<T: Copy> Items<T> {
    const fn new() -> Self {
        Self { start: NonNull::dangling(), len: 0, most: Cell::new(0) }
    }

    #[inline]
    fn get(&self) -> &[T] {
        // SAFETY: this many are initialised, and `self` is borrowed for as long.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }

    #[inline]
    fn get_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `get`, and the borrow is exclusive.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }

    /// Grows to a power of two, so that growing costs constant time for each item. If the host has
    /// no memory nothing changes, which the library takes as a limit. `fill` must initialise all
    /// that it is given.
    fn grow(&mut self, wanted: usize, fill: impl FnOnce(&mut [MaybeUninit<T>])) {
        let rounded = wanted.checked_next_power_of_two().unwrap_or(wanted);
        let len = rounded.max(FIRST_BYTES / size_of::<T>()).min(self.most.get());
        if wanted <= self.len || len <= self.len {
            return;
        }
        let block = if self.len == 0 { ptr::null_mut() } else { self.start.as_ptr().cast() };
        let bytes = len.saturating_mul(size_of::<T>());
        // SAFETY: the block is the host's own, and no reference into it is alive.
        let moved = unsafe { chunkfold_host_resize(block, size_of_val(self.get()), bytes) };
        let Some(start) = NonNull::new(moved.cast::<T>()) else { return };
        // SAFETY: the new block has room for `len` items.
        fill(unsafe {
            slice::from_raw_parts_mut(start.add(self.len).as_ptr().cast(), len - self.len)
        });
        (self.start, self.len) = (start, len);
    }
}

/// Stands in for `Trailing`, with the same two functions.
pub(crate) struct Hosted {
    slots: Items<Slot>,
    bytes: Items<u8>,
    pub(crate) has_given_up: Cell<bool>,
}

impl Hosted {
    pub(crate) const fn new() -> Self {
        Self { slots: Items::new(), bytes: Items::new(), has_given_up: Cell::new(false) }
    }

    /// Sets the limits, and takes none of the memory at `address`.
    pub(crate) unsafe fn place(&self, address: usize, max_slots: usize, max_bytes: usize) -> usize {
        self.slots.most.set(max_slots);
        self.bytes.most.set(max_bytes);
        address
    }

    pub(crate) unsafe fn place_bytes(&self, address: usize, max_bytes: usize) {
        // SAFETY: passed on to the caller.
        unsafe { self.place(address, 0, max_bytes) };
    }
}

// SAFETY: the block is this value's alone, and growing keeps what it holds.
unsafe impl Buffer for Hosted {
    #[inline]
    fn bytes(&self) -> &[u8] {
        self.bytes.get()
    }

    #[inline]
    fn bytes_mut(&mut self) -> &mut [u8] {
        self.bytes.get_mut()
    }

    fn max_bytes(&self) -> usize {
        self.bytes.most.get()
    }

    fn grow_bytes(&mut self, wanted: usize) {
        // SAFETY: the range is the slice's own. A loop would stay one when optimising for size.
        self.bytes.grow(wanted, |new| unsafe { new.as_mut_ptr().write_bytes(0, new.len()) });
    }
}

// SAFETY: as for the bytes.
unsafe impl Storage for Hosted {
    #[inline]
    fn slots(&self) -> &[Slot] {
        self.slots.get()
    }

    #[inline]
    fn parts_mut(&mut self) -> (&mut [u8], &mut [Slot]) {
        (self.bytes.get_mut(), self.slots.get_mut())
    }

    fn grow_slots(&mut self, wanted: usize) {
        self.slots.grow(wanted, |new| new.fill(MaybeUninit::new(Slot::EMPTY)));
    }
}
