//! What the handles that write a stream's reply share.

use core::ffi::c_char;

use chunkfold::Written;

use crate::args::Args;
use crate::status::Result;

/// Runs one call of a resumable writer, whose outputs must keep out of both handles.
pub(crate) fn write_next(
    [mut own, mut other]: [Args; 2],
    (buffer, capacity): (*mut c_char, usize),
    len: *mut usize,
    is_done: *mut u8,
    write: impl FnOnce(&mut [u8]) -> Result<Written>,
) -> Result {
    let buffer = other.buffer(buffer, capacity).and(own.buffer(buffer, capacity))?;
    let len = other.out(len).and(own.out(len))?;
    let is_done = other.out(is_done).and(own.out(is_done))?;
    let written = write(buffer.open())?;
    len.put(written.len);
    is_done.put(written.is_done.into());
    Ok(())
}
