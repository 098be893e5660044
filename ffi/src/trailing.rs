//! Storage that lies behind its handle, in the same piece of the caller's memory.

use core::cell::Cell;
use core::ptr::{self, with_exposed_provenance_mut};
use core::slice;

use chunkfold::{Buffer, Slot, Storage};

/// Where the memory is and how much there is.
#[derive(Clone, Copy)]
struct Room {
    /// From the [`Trailing`] itself, so that the handle can be moved.
    distance: usize,
    max_slots: usize,
    max_bytes: usize,
}

/// Slots, then bytes. Neither is touched until it is needed, so a large handle costs no pages
/// that it does not use. Only [`Trailing::place`] gives it any memory.
pub(crate) struct Trailing {
    room: Cell<Room>,
    slots_len: usize,
    bytes_len: usize,
}

impl Trailing {
    pub(crate) const fn new() -> Self {
        let room = Cell::new(Room { distance: 0, max_slots: 0, max_bytes: 0 });
        Self { room, slots_len: 0, bytes_len: 0 }
    }

    /// Gives it the memory at `address`, and returns the address after that.
    ///
    /// # Safety
    ///
    /// It must be new. The memory must be exposed, aligned for any slots, used by nothing else,
    /// and at the same distance from `self` from now on.
    pub(crate) unsafe fn place(&self, address: usize, max_slots: usize, max_bytes: usize) -> usize {
        let distance = address - ptr::from_ref(self).addr();
        self.room.set(Room { distance, max_slots, max_bytes });
        address + max_slots * size_of::<Slot>() + max_bytes
    }

    #[inline]
    fn starts(&self) -> (*mut Slot, *mut u8) {
        let room = self.room.get();
        let address = ptr::from_ref(self).addr() + room.distance;
        let slots = with_exposed_provenance_mut::<Slot>(address);
        (slots, slots.wrapping_add(room.max_slots).cast())
    }
}

// SAFETY: the memory is this value's alone, and growing only initialises more of it.
unsafe impl Buffer for Trailing {
    #[inline]
    fn bytes(&self) -> &[u8] {
        // SAFETY: this many bytes are initialised, and `self` is borrowed for as long.
        unsafe { slice::from_raw_parts(self.starts().1, self.bytes_len) }
    }

    #[inline]
    fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`, and the borrow is exclusive.
        unsafe { slice::from_raw_parts_mut(self.starts().1, self.bytes_len) }
    }

    fn max_bytes(&self) -> usize {
        self.room.get().max_bytes
    }

    fn grow_bytes(&mut self, wanted: usize) {
        let more = wanted.min(self.max_bytes()).saturating_sub(self.bytes_len);
        // SAFETY: the range lies within the room.
        unsafe { self.starts().1.add(self.bytes_len).write_bytes(0, more) };
        self.bytes_len += more;
    }
}

// SAFETY: as for the bytes.
unsafe impl Storage for Trailing {
    #[inline]
    fn slots(&self) -> &[Slot] {
        // SAFETY: this many slots are initialised, and `self` is borrowed for as long.
        unsafe { slice::from_raw_parts(self.starts().0, self.slots_len) }
    }

    #[inline]
    fn parts_mut(&mut self) -> (&mut [u8], &mut [Slot]) {
        let (slots, bytes) = self.starts();
        // SAFETY: both are initialised this far, they do not overlap, and the borrow is exclusive.
        unsafe {
            let bytes = slice::from_raw_parts_mut(bytes, self.bytes_len);
            (bytes, slice::from_raw_parts_mut(slots, self.slots_len))
        }
    }

    fn grow_slots(&mut self, wanted: usize) {
        while self.slots_len < wanted.min(self.room.get().max_slots) {
            // SAFETY: the slot lies within the room.
            unsafe { self.starts().0.add(self.slots_len).write(Slot::EMPTY) };
            self.slots_len += 1;
        }
    }
}

/// A decoder's scratch, as [`Trailing`] but in fewer bytes, since a meter must fit in 2 KB.
pub(crate) struct TrailingScratch {
    /// No handle's state is larger than 8 KiB.
    distance: Cell<u16>,
    max_bytes: Cell<u32>,
    len: u32,
    /// The decoder's handle has given its finish for unreadable input. Only here is there room for it.
    pub(crate) has_given_up: Cell<bool>,
}

impl TrailingScratch {
    pub(crate) const fn new() -> Self {
        Self {
            distance: Cell::new(0),
            max_bytes: Cell::new(0),
            len: 0,
            has_given_up: Cell::new(false),
        }
    }

    /// Gives it the memory at `address`, of which no decoder uses more than 2 GiB.
    ///
    /// # Safety
    ///
    /// As for [`Trailing::place`], and the memory must begin where the handle's state ends.
    pub(crate) unsafe fn place_bytes(&self, address: usize, max_bytes: usize) {
        self.distance.set((address - ptr::from_ref(self).addr()) as u16);
        self.max_bytes.set(max_bytes.min(i32::MAX as usize) as u32);
    }

    #[inline]
    fn start(&self) -> *mut u8 {
        with_exposed_provenance_mut(ptr::from_ref(self).addr() + self.distance.get() as usize)
    }
}

// SAFETY: as for `Trailing`.
unsafe impl Buffer for TrailingScratch {
    #[inline]
    fn bytes(&self) -> &[u8] {
        // SAFETY: this many bytes are initialised, and `self` is borrowed for as long.
        unsafe { slice::from_raw_parts(self.start(), self.len as usize) }
    }

    #[inline]
    fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`, and the borrow is exclusive.
        unsafe { slice::from_raw_parts_mut(self.start(), self.len as usize) }
    }

    fn max_bytes(&self) -> usize {
        self.max_bytes.get() as usize
    }

    fn grow_bytes(&mut self, wanted: usize) {
        let more = wanted.min(self.max_bytes()).saturating_sub(self.len as usize);
        // SAFETY: the range lies within the room.
        unsafe { self.start().add(self.len as usize).write_bytes(0, more) };
        self.len += more as u32;
    }
}
