//! Checks a call's pointers, before any reference is made from them.

use core::ffi::c_char;
use core::fmt;

use chunkfold::Delta;

use crate::growable::Growable;
use crate::status::*;
use crate::types::chunkfold_str;

/// Addresses that arguments must keep out of.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    start: usize,
    end: usize,
}

impl Span {
    pub(crate) const EMPTY: Self = Self { start: 0, end: 0 };

    /// The addresses of `count` values, if there can be such values.
    #[inline]
    pub(crate) fn of<T>(pointer: *const T, count: usize) -> Result<Self> {
        Self::at(pointer.addr(), count.saturating_mul(size_of::<T>()), align_of::<T>())
    }

    /// Not generic, so that a firmware has one copy.
    #[inline]
    fn at(start: usize, len: usize, align: usize) -> Result<Self> {
        require(start != 0, CHUNKFOLD_ERR_NULL)?;
        require(start & (align - 1) == 0, CHUNKFOLD_ERR_MISALIGNED)?;
        let end = start.checked_add(len).filter(|_| len <= isize::MAX as usize);
        Ok(Self { start, end: end.ok_or(CHUNKFOLD_ERR_SIZE)? })
    }

    #[inline]
    pub(crate) fn avoid(self, other: Self) -> Result {
        require(self.end <= other.start || other.end <= self.start, CHUNKFOLD_ERR_OVERLAP)
    }
}

/// Vouches for the pointers of one call: those that pass its checks are good until the call returns.
#[derive(Clone, Copy)]
pub(crate) struct Args {
    handle: Span,
    buffer: Span,
}

/// Runs a function that has no handle.
///
/// # Safety
///
/// That of [`Args::new`].
pub(crate) unsafe fn with_args(body: impl FnOnce(Args) -> Result) -> chunkfold_status {
    // SAFETY: passed on to the caller.
    status(body(unsafe { Args::new(Span::EMPTY) }))
}

impl Args {
    /// # Safety
    ///
    /// Every pointer given to the result must come from a C caller who keeps the header's
    /// conventions, and nothing that it returns may outlive the call.
    pub(crate) unsafe fn new(handle: Span) -> Self {
        Self { handle, buffer: Span::EMPTY }
    }

    #[inline]
    fn check<T>(&self, pointer: *const T, count: usize) -> Result {
        self.check_at(pointer.addr(), count.saturating_mul(size_of::<T>()), align_of::<T>())
    }

    #[inline]
    fn check_at(&self, start: usize, len: usize, align: usize) -> Result {
        let span = Span::at(start, len, align)?;
        span.avoid(self.handle)?;
        span.avoid(self.buffer)
    }

    /// Any bits must be a valid `T`.
    #[inline]
    pub(crate) fn slice<'a, T>(&self, pointer: *const T, count: usize) -> Result<&'a [T]> {
        if count == 0 {
            return Ok(&[]);
        }
        self.check(pointer, count)?;
        // SAFETY: the range passed the checks, and `self` vouches for the rest.
        Ok(unsafe { core::slice::from_raw_parts(pointer, count) })
    }

    #[inline]
    pub(crate) fn bytes<'a>(&self, text: chunkfold_str) -> Result<&'a [u8]> {
        self.slice(text.ptr.cast(), text.len)
    }

    #[inline]
    pub(crate) fn delta<'a>(&self, text: chunkfold_str) -> Result<Delta<'a>> {
        self.bytes(text).map(Delta::from_bytes)
    }

    pub(crate) fn text<'a>(&self, text: chunkfold_str) -> Result<&'a str> {
        core::str::from_utf8(self.bytes(text)?).or(Err(CHUNKFOLD_ERR_UTF8))
    }

    /// Empty text is absent.
    pub(crate) fn optional_text<'a>(&self, text: chunkfold_str) -> Result<Option<&'a str>> {
        Ok(Some(self.text(text)?).filter(|text| !text.is_empty()))
    }

    /// A number that the call both reads and writes.
    pub(crate) fn in_out(&self, pointer: *mut usize) -> Result<(usize, Out<usize>)> {
        let out = self.out(pointer)?;
        // SAFETY: the pointer passed the checks, and `self` vouches for the rest.
        Ok((unsafe { pointer.read() }, out))
    }

    /// The fields that the caller's struct lacks are zero, and `size` stays the caller's.
    #[inline]
    pub(crate) fn read<T: Growable>(&self, pointer: *const T) -> Result<T> {
        let (size, mut whole) = (self.size_of(pointer)?, T::BLANK);
        // SAFETY: both have `size` bytes, any bits are valid, and `self` vouches for the rest.
        unsafe { (&raw mut whole).cast::<u8>().copy_from_nonoverlapping(pointer.cast(), size) };
        Ok(whole)
    }

    /// NULL is absent.
    pub(crate) fn read_optional<T: Growable>(&self, pointer: *const T) -> Result<Option<T>> {
        (!pointer.is_null()).then(|| self.read(pointer)).transpose()
    }

    /// One of an array of structs, which lie as far apart as the first says.
    pub(crate) fn read_at<T: Growable>(&self, first: *const T, position: usize) -> Result<T> {
        let stride = self.size_of(first)?;
        self.check_at(first.addr(), stride.saturating_mul(position.saturating_add(1)), 1)?;
        let pointer = first.wrapping_byte_add(stride * position);
        require(self.size_of(pointer)? == stride, CHUNKFOLD_ERR_SIZE)?;
        self.read(pointer)
    }

    pub(crate) fn out<T>(&self, pointer: *mut T) -> Result<Out<T>> {
        self.check(pointer, 1).map(|()| Out(pointer))
    }

    /// NULL means that the caller does not want the value.
    pub(crate) fn out_optional<T>(&self, pointer: *mut T) -> Result<Out<T>> {
        if pointer.is_null() { Ok(Out(pointer)) } else { self.out(pointer) }
    }

    pub(crate) fn out_struct<T: Growable>(&self, pointer: *mut T) -> Result<OutStruct<T>> {
        Ok(OutStruct { pointer, size: self.size_of(pointer)? })
    }

    /// NULL means that the caller does not want the value.
    pub(crate) fn out_struct_optional<T: Growable>(&self, pointer: *mut T) -> Result<OutStruct<T>> {
        if pointer.is_null() {
            Ok(OutStruct { pointer, size: 0 })
        } else {
            self.out_struct(pointer)
        }
    }

    /// A buffer for text. Take it first: the arguments taken after it must keep out of it.
    pub(crate) fn buffer(&mut self, pointer: *mut c_char, capacity: usize) -> Result<Buffer> {
        if capacity > 0 {
            self.check(pointer, capacity)?;
            self.buffer = Span::of(pointer, capacity)?;
        }
        Ok(Buffer { start: pointer.cast(), capacity })
    }

    /// The size that the caller's struct gives, which any header up to this one may have set.
    fn size_of<T: Growable>(&self, pointer: *const T) -> Result<usize> {
        self.size_within(pointer.cast(), T::FIRST_SIZE, size_of::<T>())
    }

    /// Only `size` must be aligned, as a later field may align the struct more strictly.
    fn size_within(&self, pointer: *const usize, least: usize, most: usize) -> Result<usize> {
        self.check_at(pointer.addr(), least, align_of::<usize>())?;
        // SAFETY: the struct starts with its size, which the caller has set.
        let size = unsafe { pointer.read() };
        let is_known = (least..=most).contains(&size) && size.is_multiple_of(align_of::<usize>());
        require(is_known, CHUNKFOLD_ERR_SIZE)?;
        self.check_at(pointer.addr(), size, 1).map(|()| size)
    }
}

/// A place for a result. It may be uninitialised, so no reference to it is ever made.
pub(crate) struct Out<T>(*mut T);

impl<T> Out<T> {
    pub(crate) fn put(&self, value: T) {
        if !self.0.is_null() {
            // SAFETY: `Args` checked the pointer and vouches for it.
            unsafe { self.0.write(value) }
        }
    }

    /// Writes the value if there is one, and says so.
    pub(crate) fn offer(&self, value: Option<impl Into<T>>) -> Result {
        value.map(|value| self.put(value.into())).ok_or(CHUNKFOLD_NONE)
    }
}

/// A place for as much of a struct as the caller's header knows.
pub(crate) struct OutStruct<T> {
    pointer: *mut T,
    /// 0 if the caller does not want the value.
    size: usize,
}

impl<T: Growable> OutStruct<T> {
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// Leaves the struct's `size` as it is.
    pub(crate) fn put(&self, value: T) {
        let Some(len) = self.size.checked_sub(size_of::<usize>()) else { return };
        let (from, to) = ((&raw const value).cast::<usize>(), self.pointer.cast::<usize>());
        // SAFETY: `Args` checked that both have `size` bytes, and vouches for the pointer.
        unsafe { to.add(1).cast::<u8>().copy_from_nonoverlapping(from.add(1).cast(), len) }
    }

    /// Writes the value if there is one, and says so.
    pub(crate) fn offer(&self, value: Option<impl Into<T>>) -> Result {
        value.map(|value| self.put(value.into())).ok_or(CHUNKFOLD_NONE)
    }
}

/// The caller's buffer for text, not yet touched.
pub(crate) struct Buffer {
    start: *mut u8,
    capacity: usize,
}

impl Buffer {
    /// Its start alone, so that no more than that is cleared.
    #[cfg(feature = "tools")]
    pub(crate) fn at_most(self, capacity: usize) -> Self {
        Self { capacity: self.capacity.min(capacity), ..self }
    }

    /// Call it once every argument is checked, as it clears memory that may be uninitialised.
    pub(crate) fn open<'a>(self) -> &'a mut [u8] {
        if self.capacity == 0 {
            return &mut [];
        }
        // SAFETY: `Args` checked the range, kept all other arguments out of it and vouches for it.
        unsafe {
            self.start.write_bytes(0, self.capacity);
            core::slice::from_raw_parts_mut(self.start, self.capacity)
        }
    }

    /// Gives the length of what was written.
    pub(crate) fn display(self, value: &dyn fmt::Display) -> Result<usize> {
        let capacity = self.capacity;
        let mut rest = Rest(self.open().iter_mut());
        fmt::write(&mut rest, format_args!("{value}")).or(Err(CHUNKFOLD_BUFFER_TOO_SMALL))?;
        Ok(capacity - rest.0.len())
    }

    /// Gives the length of what was written.
    #[cfg(feature = "json")]
    pub(crate) fn json(self, value: &impl chunkfold::WriteJson) -> Result<usize> {
        value.write_json(self.open()).map(str::len).map_err(|error| match error {
            chunkfold::WriteError::BufferTooSmall => CHUNKFOLD_BUFFER_TOO_SMALL,
            _ => CHUNKFOLD_ERR_FIELD,
        })
    }
}

struct Rest<'a>(core::slice::IterMut<'a, u8>);

impl fmt::Write for Rest<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.len() <= self.0.len();
        text.bytes().zip(&mut self.0).for_each(|(byte, place)| *place = byte);
        if fits { Ok(()) } else { Err(fmt::Error) }
    }
}
