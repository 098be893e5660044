//! What a translator and a relay share.

use core::ffi::{c_char, c_void};

use chunkfold::{Failure, Format, Written};

use crate::args::Args;
use crate::handle::chunkfold_config;
use crate::status::*;
use crate::trailing::Trailing;
use crate::types::*;

type Feeder<'a> = &'a mut dyn FnMut(&[u8], &mut [u8]) -> (usize, Written);

/// The arguments of one feed.
pub(super) struct Feed {
    pub(super) bytes: (*const c_void, usize),
    pub(super) buffer: (*mut c_char, usize),
    pub(super) taken: *mut usize,
    pub(super) written: *mut usize,
    pub(super) is_done: *mut u8,
}

impl Feed {
    /// Each argument must keep out of every handle.
    pub(super) fn run(self, [mut own, mut other]: [Args; 2], feed: Feeder<'_>) -> Result {
        let ((bytes, len), (buffer, capacity)) = (self.bytes, self.buffer);
        let buffer = other.buffer(buffer, capacity).and(own.buffer(buffer, capacity))?;
        let bytes = own.slice(bytes.cast(), len)?;
        let taken = other.out(self.taken).and(own.out(self.taken))?;
        let written = other.out(self.written).and(own.out(self.written))?;
        let is_done = other.out(self.is_done).and(own.out(self.is_done))?;
        let (count, wrote) = feed(bytes, buffer.open());
        taken.put(count);
        written.put(wrote.len);
        is_done.put(wrote.is_done.into());
        Ok(())
    }
}

pub(super) fn written_format(number: chunkfold_format) -> Result<Format> {
    format_of(number)?.filter(|format| format.is_translation_target()).ok_or(CHUNKFOLD_ERR_FORMAT)
}

pub(super) fn dialect(number: chunkfold_format) -> Result<Format> {
    format_of(number)?.filter(|&format| format != Format::Chunks).ok_or(CHUNKFOLD_ERR_FORMAT)
}

pub(super) fn room(config: &chunkfold_config) -> (usize, [usize; 2]) {
    (config.max_blocks, [config.max_bytes.saturating_mul(2), config.max_scratch])
}

/// # Safety
///
/// The [`room`] must lie at `address`, as `Trailing::place` needs it.
pub(super) unsafe fn place(
    (storage, scratch, hold): (&Trailing, &Trailing, &Trailing),
    config: &chunkfold_config,
    address: usize,
) {
    // SAFETY: passed on to the caller.
    unsafe {
        let rest = storage.place(address, config.max_blocks, config.max_bytes);
        hold.place(scratch.place(rest, 0, config.max_scratch), 0, config.max_bytes);
    }
}

pub(super) fn ending(
    args: &Args,
    ended: Option<(u16, Option<Failure<'_>>)>,
    http_status: *mut u16,
    failure: *mut chunkfold_failure,
) -> Result {
    let (http_status, failure) = (args.out(http_status)?, args.out_struct(failure)?);
    let (status, why) = ended.ok_or(CHUNKFOLD_NEEDS_INPUT)?;
    http_status.put(status);
    failure.put(why.into());
    Ok(())
}
