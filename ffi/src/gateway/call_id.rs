//! Call ids across dialects.

use core::ffi::c_char;

use chunkfold::CallId;

use super::pass::dialect;
use crate::args::with_args;
use crate::status::*;
use crate::types::*;

/// Writes what a call's id must become for the dialect `to`, in at most 64 bytes; or gives
/// `CHUNKFOLD_NONE` if it can stay. An id with characters that the dialect refuses is escaped, and
/// one that is too long is hashed. Needs the feature `translate`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_escape_call_id(
    id: chunkfold_str,
    to: chunkfold_format,
    buffer: *mut c_char,
    capacity: usize,
    len: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|mut args| {
            let (buffer, len) = (args.buffer(buffer, capacity)?, args.out(len)?);
            let escaped = CallId::escape(args.text(id)?, dialect(to)?);
            len.put(buffer.display(&escaped.ok_or(CHUNKFOLD_NONE)?)?);
            Ok(())
        })
    }
}

/// Writes the id that an escaped one was made from, in at most 64 bytes; or gives `CHUNKFOLD_NONE`
/// if it is not an escaped id. Needs the feature `translate`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_restore_call_id(
    id: chunkfold_str,
    buffer: *mut c_char,
    capacity: usize,
    len: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|mut args| {
            let (buffer, len) = (args.buffer(buffer, capacity)?, args.out(len)?);
            len.put(buffer.display(&CallId::restore(args.text(id)?).ok_or(CHUNKFOLD_NONE)?)?);
            Ok(())
        })
    }
}
