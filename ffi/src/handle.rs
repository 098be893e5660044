//! A handle in the caller's memory: a header, a state, then the state's storage.

use core::ffi::c_void;

use chunkfold::Slot;

use crate::args::{Args, Span};
use crate::growable::{Growable, size_through};
use crate::status::*;
use crate::types::{chunkfold_format, format_of};

/// The version of this header, as major << 16 | minor. Pass it to each `_init`.
pub const CHUNKFOLD_VERSION: u32 = 0x0000_0001;

const ALIGNMENT: usize = 8;
// The header's size macros promise this much for each block.
const _: () = assert!(size_of::<Slot>() <= 512 && align_of::<Slot>() <= ALIGNMENT);

/// The version of the library, as major << 16 | minor.
#[unsafe(no_mangle)]
pub extern "C" fn chunkfold_version() -> u32 {
    CHUNKFOLD_VERSION
}

/// The alignment that a handle's memory needs. `malloc` and `CHUNKFOLD_MEMORY` both give it.
#[unsafe(no_mangle)]
pub extern "C" fn chunkfold_alignment() -> usize {
    ALIGNMENT
}

/// What a handle is for, and its limits. A handle ignores the fields that it has no use for.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_config {
    /// `sizeof` this struct.
    pub size: usize,
    /// How to read fed bytes; 0 if only typed chunks are pushed. Of a turn, what it writes.
    pub format: chunkfold_format,
    /// The bytes of content that a stream holds: text, ids, names, arguments, opaque blocks and
    /// replay state. The limit is exact. Of a tool set, the bytes for its names and schemas.
    /// A translator or a relay has this much for calls, and as much again for what it holds back.
    pub max_bytes: usize,
    /// The blocks that a stream or a checker holds.
    pub max_blocks: usize,
    /// The bytes that decoding may hold: the kept values of one event, and replay data. Of a turn,
    /// the bytes for results and envelopes.
    pub max_scratch: usize,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for chunkfold_config {
    const FIRST_SIZE: usize = size_through!(max_scratch);
}

/// The state of one kind of handle. C's pointer to one is really to the [`Handle`] around it.
pub(crate) trait State: Sized {
    /// Tells this kind from the others, and from memory that was never initialised.
    const MAGIC: u64;

    /// Must be inlined, to be built in place: a microcontroller's stack has no room for it.
    fn blank() -> Self;

    /// The slots and the bytes that trail the state.
    fn room(config: &chunkfold_config) -> (usize, [usize; 2]);

    /// Configures a blank state, and gives it its storage.
    ///
    /// # Safety
    ///
    /// The [`room`](Self::room) must lie at `address`, as `Trailing::place` needs it.
    unsafe fn set_up(&mut self, config: &chunkfold_config, address: usize) -> Result;

    /// Called when input was refused for the caller's mistake, so that it leaves no silent hole.
    fn spoil(&mut self) {}
}

#[repr(C, align(8))]
struct Handle<T> {
    magic: u64,
    /// Of the header, the state and the storage.
    len: usize,
    state: T,
}

fn len_of<T: State>(config: &chunkfold_config) -> Result<usize> {
    // The header's size macros promise this much for each state.
    const { assert!(size_of::<Handle<T>>() <= 1024 * size_of::<usize>()) };
    const { assert!(align_of::<Handle<T>>() == ALIGNMENT) };
    format_of(config.format)?;
    let (slots, bytes) = if cfg!(chunkfold_js) { (0, [0; 2]) } else { T::room(config) };
    let len = slots.saturating_mul(size_of::<Slot>()).saturating_add(size_of::<Handle<T>>());
    let len = bytes.into_iter().fold(len, usize::saturating_add);
    require(len <= isize::MAX as usize, CHUNKFOLD_ERR_SIZE).map(|()| len)
}

/// # Safety
///
/// The arguments must keep the header's conventions, as for every function here.
pub(crate) unsafe fn size<T: State>(
    config: *const chunkfold_config,
    size: *mut usize,
) -> chunkfold_status {
    // SAFETY: passed on to the caller.
    unsafe {
        crate::args::with_args(|args| {
            args.out(size)?.put(len_of::<T>(&args.read(config)?)?);
            Ok(())
        })
    }
}

pub(crate) unsafe fn init<T: State>(
    memory: *mut c_void,
    memory_len: usize,
    version: u32,
    config: *const chunkfold_config,
    out: *mut *mut T,
) -> Result {
    // SAFETY: passed on to the caller.
    unsafe { init_with(memory, memory_len, version, config, out, T::blank, |_, _| Ok(())) }
}

/// `blank` stands for [`State::blank`], and `adjust` sees the state once that is set up.
#[inline]
pub(crate) unsafe fn init_with<T: State>(
    memory: *mut c_void,
    memory_len: usize,
    version: u32,
    config: *const chunkfold_config,
    out: *mut *mut T,
    blank: impl FnOnce() -> T,
    adjust: impl FnOnce(&mut T, &chunkfold_config) -> Result,
) -> Result {
    let same_major = version >> 16 == CHUNKFOLD_VERSION >> 16;
    require(same_major && (1..=CHUNKFOLD_VERSION).contains(&version), CHUNKFOLD_ERR_VERSION)?;
    let handle = memory.cast::<Handle<T>>();
    Span::of(handle, 0)?;
    // SAFETY: passed on to the caller.
    let args = unsafe { Args::new(Span::of(memory.cast::<u8>(), memory_len)?) };
    let (config, out) = (&args.read(config)?, args.out(out)?);
    let len = len_of::<T>(config)?;
    require(len <= memory_len, CHUNKFOLD_ERR_SIZE)?;

    // SAFETY: the memory is aligned and long enough, and no other argument lies in it.
    unsafe {
        (&raw mut (*handle).magic).write(0);
        (&raw mut (*handle).state).write(blank());
        (*handle).state.set_up(config, handle.add(1).expose_provenance())?;
        adjust(&mut (*handle).state, config)?;
        ((*handle).magic, (*handle).len) = (T::MAGIC, len);
    }
    out.put(handle.cast());
    Ok(())
}

/// Checks a handle without making a reference to it.
#[inline]
unsafe fn open<T: State>(handle: *const T) -> Result<(*mut T, Span)> {
    let handle = handle.cast::<Handle<T>>().cast_mut();
    Span::of(handle, 0)?;
    // SAFETY: a handle that is neither NULL nor misaligned can be read, and the magic word shows
    // that `init` wrote the rest.
    unsafe {
        require((*handle).magic == T::MAGIC, CHUNKFOLD_ERR_HANDLE)?;
        handle.expose_provenance();
        Ok((&raw mut (*handle).state, Span::of(handle.cast::<u8>(), (*handle).len)?))
    }
}

/// Runs a function that only reads its handle.
#[inline]
pub(crate) unsafe fn read<T: State>(
    handle: *const T,
    body: impl FnOnce(&T, Args) -> Result,
) -> chunkfold_status {
    // SAFETY: the handle is initialised, and no output may lie in it.
    status(unsafe { open(handle).and_then(|(state, span)| body(&*state, Args::new(span))) })
}

/// Runs a function that reads two handles. Each output must pass the checks of both.
#[cfg(feature = "tools")]
pub(crate) unsafe fn read_both<T: State, U: State>(
    one: *const T,
    other: *const U,
    body: impl FnOnce(&T, &U, [Args; 2]) -> Result,
) -> chunkfold_status {
    // SAFETY: as for `read`.
    unsafe {
        read(one, |one, args| {
            let (other, span) = open(other)?;
            body(one, &*other, [args, Args::new(span)])
        })
    }
}

/// Runs a function that changes its handle.
#[inline]
pub(crate) unsafe fn change<T: State>(
    handle: *mut T,
    body: impl FnOnce(&mut T, Args) -> Result,
) -> chunkfold_status {
    // SAFETY: the handle is initialised, it has one mutator at a time, and no argument may lie in it.
    status(unsafe { open(handle).and_then(|(state, span)| body(&mut *state, Args::new(span))) })
}

/// Runs a function that changes one handle and reads another. Each output must pass the checks of
/// both.
#[cfg(any(feature = "store", feature = "turn", all(feature = "markup", feature = "tools")))]
pub(crate) unsafe fn change_and_read<T: State, U: State>(
    one: *mut T,
    other: *const U,
    body: impl FnOnce(&mut T, &U, [Args; 2]) -> Result,
) -> chunkfold_status {
    // SAFETY: both handles are initialised, and they do not overlap.
    status(unsafe {
        open(one).and_then(|(one, one_span)| {
            let (other, other_span) = open(other)?;
            one_span.avoid(other_span)?;
            body(&mut *one, &*other, [Args::new(one_span), Args::new(other_span)])
        })
    })
}

/// Runs a function that gives one handle input and reads another. Each argument must pass the
/// checks of both.
#[cfg(all(feature = "translate", feature = "tools"))]
pub(crate) unsafe fn give_and_read<T: State, U: State>(
    one: *mut T,
    other: *const U,
    body: impl FnOnce(&mut T, &U, [Args; 2]) -> Result,
) -> chunkfold_status {
    // SAFETY: the handles are of two kinds, so they do not overlap.
    unsafe {
        give(one, |one, args| {
            let (other, span) = open(other)?;
            body(one, &*other, [args, Args::new(span)])
        })
    }
}

/// Runs a function that changes its handle, takes nothing and cannot fail.
pub(crate) unsafe fn tell<T: State>(handle: *mut T, body: impl FnOnce(&mut T)) -> chunkfold_status {
    // SAFETY: as for `change`.
    status(unsafe { open(handle).map(|(state, _)| body(&mut *state)) })
}

/// Runs a function that gives its handle input.
#[inline]
pub(crate) unsafe fn give<T: State>(
    handle: *mut T,
    body: impl FnOnce(&mut T, Args) -> Result,
) -> chunkfold_status {
    let body = |state: &mut T, args| {
        let result = body(state, args);
        if status(result) < CHUNKFOLD_OK {
            state.spoil();
        }
        result
    };
    // SAFETY: passed on to the caller.
    unsafe { change(handle, body) }
}

/// Runs a function that changes one handle and reads another.
pub(crate) unsafe fn copy<T: State>(
    to: *mut T,
    from: *const T,
    body: impl FnOnce(&mut T, &T) -> Result,
) -> Result {
    // SAFETY: both handles are initialised, and they do not overlap.
    unsafe {
        let ((to, to_span), (from, from_span)) = (open(to)?, open(from)?);
        to_span.avoid(from_span)?;
        body(&mut *to, &*from)
    }
}
