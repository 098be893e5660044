//! What a call returns. The numbers are fixed for good.

use core::ffi::c_char;

use chunkfold::{InvalidField, Limit, Refused};

/// How a call went: 0 is success, above 0 is an ordinary reason to stop, and below 0 is the
/// caller's mistake. Later releases may add more of each sign.
pub type chunkfold_status = i32;

/// Done, and the outputs are written.
pub const CHUNKFOLD_OK: chunkfold_status = 0;
/// What was asked for is not there, or a list is at its end.
pub const CHUNKFOLD_NONE: chunkfold_status = 1;
/// All the bytes were taken, and the next chunk needs more; or a turn needs a call's result.
pub const CHUNKFOLD_NEEDS_INPUT: chunkfold_status = 2;
/// The handle has ended: it takes nothing more, and has no more chunks to give.
pub const CHUNKFOLD_ENDED: chunkfold_status = 3;
/// The content would exceed `max_bytes`.
pub const CHUNKFOLD_FULL_BYTES: chunkfold_status = 4;
/// The blocks would exceed `max_blocks`.
pub const CHUNKFOLD_FULL_BLOCKS: chunkfold_status = 5;
/// The decoder would exceed `max_scratch`.
pub const CHUNKFOLD_FULL_SCRATCH: chunkfold_status = 6;
/// The input went past a limit that no larger handle lifts, such as JSON depth.
pub const CHUNKFOLD_LIMIT: chunkfold_status = 7;
/// The text does not fit the buffer. Call again with a larger one.
pub const CHUNKFOLD_BUFFER_TOO_SMALL: chunkfold_status = 8;

/// A pointer is NULL where it may not be.
pub const CHUNKFOLD_ERR_NULL: chunkfold_status = -1;
/// A pointer is not aligned for its type.
pub const CHUNKFOLD_ERR_MISALIGNED: chunkfold_status = -2;
/// The handle was never initialised, or is of another kind.
pub const CHUNKFOLD_ERR_HANDLE: chunkfold_status = -3;
/// The memory is too short, a struct's `size` is wrong, or a length is impossible.
pub const CHUNKFOLD_ERR_SIZE: chunkfold_status = -4;
/// The header is newer than the library, or of another major version.
pub const CHUNKFOLD_ERR_VERSION: chunkfold_status = -5;
/// A number, a flag or a rule's name is none of those defined.
pub const CHUNKFOLD_ERR_ENUM: chunkfold_status = -6;
/// Text is not UTF-8. Only deltas and fed bytes may be anything.
pub const CHUNKFOLD_ERR_UTF8: chunkfold_status = -7;
/// An argument lies in the call's own handle or output buffer, as a view fed back does.
pub const CHUNKFOLD_ERR_OVERLAP: chunkfold_status = -8;
/// A field has a value that it may not have.
pub const CHUNKFOLD_ERR_FIELD: chunkfold_status = -9;
/// A position is out of range.
pub const CHUNKFOLD_ERR_RANGE: chunkfold_status = -10;
/// The handle has no format, or the library was built without that format.
pub const CHUNKFOLD_ERR_FORMAT: chunkfold_status = -11;
/// The stream changed while it was being written. Discard the output, and begin again.
pub const CHUNKFOLD_ERR_CHANGED: chunkfold_status = -12;

/// A call that stops early, with any status but `CHUNKFOLD_OK`.
pub(crate) type Result<T = ()> = core::result::Result<T, chunkfold_status>;

pub(crate) fn status(result: Result) -> chunkfold_status {
    result.err().unwrap_or(CHUNKFOLD_OK)
}

pub(crate) fn require(holds: bool, otherwise: chunkfold_status) -> Result {
    if holds { Ok(()) } else { Err(otherwise) }
}

pub(crate) fn full(limit: Limit) -> chunkfold_status {
    match limit {
        Limit::Bytes => CHUNKFOLD_FULL_BYTES,
        Limit::Blocks => CHUNKFOLD_FULL_BLOCKS,
        Limit::Scratch => CHUNKFOLD_FULL_SCRATCH,
        _ => CHUNKFOLD_LIMIT,
    }
}

pub(crate) fn refused(refusal: Refused) -> chunkfold_status {
    match refusal {
        Refused::Full(limit) => full(limit),
        _ => CHUNKFOLD_ENDED,
    }
}

pub(crate) fn bad_field(_: InvalidField) -> chunkfold_status {
    CHUNKFOLD_ERR_FIELD
}

/// The second NUL keeps a text out of the linker's pool of C strings, which is kept or dropped whole.
macro_rules! messages {
    ($($status:ident $message:literal)*) => {
        &[$(($status, concat!($message, "\0\0"))),*]
    };
}

const MESSAGES: &[(chunkfold_status, &str)] = messages! {
    CHUNKFOLD_OK "ok"
    CHUNKFOLD_NONE "there is none"
    CHUNKFOLD_NEEDS_INPUT "more input is needed"
    CHUNKFOLD_ENDED "the stream has ended"
    CHUNKFOLD_FULL_BYTES "the limit on content bytes was reached"
    CHUNKFOLD_FULL_BLOCKS "the limit on blocks was reached"
    CHUNKFOLD_FULL_SCRATCH "the limit on scratch bytes was reached"
    CHUNKFOLD_LIMIT "a fixed limit was reached"
    CHUNKFOLD_BUFFER_TOO_SMALL "the buffer is too small"
    CHUNKFOLD_ERR_NULL "a pointer is NULL"
    CHUNKFOLD_ERR_MISALIGNED "a pointer is misaligned"
    CHUNKFOLD_ERR_HANDLE "the handle is not initialised, or is of another kind"
    CHUNKFOLD_ERR_SIZE "a size or a length is wrong"
    CHUNKFOLD_ERR_VERSION "the header's version does not suit the library"
    CHUNKFOLD_ERR_ENUM "a value is none of those defined"
    CHUNKFOLD_ERR_UTF8 "text is not UTF-8"
    CHUNKFOLD_ERR_OVERLAP "an argument lies in the call's own handle or buffer"
    CHUNKFOLD_ERR_FIELD "a field is invalid"
    CHUNKFOLD_ERR_RANGE "a position is out of range"
    CHUNKFOLD_ERR_FORMAT "the handle has no format, or the library lacks it"
    CHUNKFOLD_ERR_CHANGED "the stream changed while it was being written"
};

/// Says what any status means, as a static NUL-terminated string.
#[unsafe(no_mangle)]
pub extern "C" fn chunkfold_status_message(status: chunkfold_status) -> *const c_char {
    let known = MESSAGES.iter().find(|(known, _)| *known == status);
    known.map_or("unknown status\0", |(_, message)| message).as_ptr().cast()
}

/// A setting that comes after the first bytes is not taken.
pub(crate) fn in_time(is_set: bool) -> Result {
    require(is_set, CHUNKFOLD_NONE)
}
