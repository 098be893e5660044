//! Saving a whole reply, and loading it.

use core::ffi::{c_char, c_void};

use chunkfold::Saver;

use crate::handle::{self, State, chunkfold_config};
use crate::status::*;
use crate::stream::chunkfold_stream;
use crate::writing::write_next;

/// Writes one reply so that `chunkfold_stream_load` gives back its blocks, usage, replay state and
/// outcome. It uses no field of the config. Needs the feature `store`.
pub struct chunkfold_saver {
    saver: Saver,
}

impl State for chunkfold_saver {
    const MAGIC: u64 = u64::from_le_bytes(*b"\xc7chkfSAV");

    #[inline(always)]
    fn blank() -> Self {
        // `CHUNKFOLD_SAVER_SIZE` promises this much, with the handle's header.
        const { assert!(size_of::<Self>() <= 1000) };
        Self { saver: Saver::new() }
    }

    fn room(_: &chunkfold_config) -> (usize, [usize; 2]) {
        (0, [0, 0])
    }

    unsafe fn set_up(&mut self, _: &chunkfold_config, _: usize) -> Result {
        Ok(())
    }
}

/// Gives the bytes of memory that a saver needs. The number may change in any release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_saver_size(
    config: *const chunkfold_config,
    size: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::size::<chunkfold_saver>(config, size) }
}

/// Makes a saver in `memory`, which stays the caller's to free. `version` is `CHUNKFOLD_VERSION`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_saver_init(
    memory: *mut c_void,
    memory_len: usize,
    version: u32,
    config: *const chunkfold_config,
    saver: *mut *mut chunkfold_saver,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    status(unsafe { handle::init(memory, memory_len, version, config, saver) })
}

/// Writes the next bytes of the reply, as chunk JSON, into a buffer of any size. They may end
/// inside a character. Call again with the same stream until `is_done`; if that has changed, the
/// status is `CHUNKFOLD_ERR_CHANGED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_saver_write(
    saver: *mut chunkfold_saver,
    stream: *const chunkfold_stream,
    buffer: *mut c_char,
    capacity: usize,
    len: *mut usize,
    is_done: *mut u8,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change_and_read(saver, stream, |this, from, args| {
            write_next(args, (buffer, capacity), len, is_done, |buffer| {
                this.saver.write(&from.stream, buffer).or(Err(CHUNKFOLD_ERR_CHANGED))
            })
        })
    }
}

/// Resets the stream, reads all of a saved reply, other chunk JSON or a message, and ends the
/// stream. Its format is `CHUNKFOLD_FORMAT_CHUNKS` from then on. It ends all views.
///
/// A message has no finish, so it gets `CHUNKFOLD_FINISH_STORED`, and hands out no calls. Anything
/// else is no error here: it shows in the outcome. After a `CHUNKFOLD_FULL_` status the outcome is
/// failed too: load it again into a larger stream. Needs the feature `store`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_load(
    stream: *mut chunkfold_stream,
    bytes: *const c_void,
    len: usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::give(stream, |this, args| this.load(args.slice(bytes.cast(), len)?)) }
}
