//! A reply and its tools' results, as the items to append to the next request.

use core::ffi::{c_char, c_void};

use chunkfold::{Format, Turn, TurnError};

use crate::handle::{self, State, chunkfold_config};
use crate::losses::give_loss;
use crate::status::*;
use crate::stream::chunkfold_stream;
use crate::trailing::Trailing;
use crate::types::*;
use crate::writing::write_next;

/// Writes one reply, and its tools' results, as the JSON array of items to append to the next
/// request. Its `format` is that request's dialect. `max_scratch` holds the results, and what
/// `chunkfold_stream_turn_workspace_len` gives. Give every call the same stream, and do not change
/// that in between. Needs the feature `turn`.
pub struct chunkfold_turn {
    turn: Turn<Trailing>,
    /// Of the last result or write.
    error: Option<TurnError>,
}

impl State for chunkfold_turn {
    const MAGIC: u64 = u64::from_le_bytes(*b"\xc7chkfTRN");

    #[inline(always)]
    fn blank() -> Self {
        // `CHUNKFOLD_TURN_SIZE` promises this much, with the handle's header.
        const { assert!(size_of::<Self>() <= 2000) };
        Self { turn: Turn::new(Format::Chunks, Trailing::new()), error: None }
    }

    fn room(config: &chunkfold_config) -> (usize, [usize; 2]) {
        (0, [0, config.max_scratch])
    }

    unsafe fn set_up(&mut self, config: &chunkfold_config, address: usize) -> Result {
        let to = format_of(config.format)?.filter(|format| format.has_turn());
        self.turn = Turn::new(to.ok_or(CHUNKFOLD_ERR_FORMAT)?, Trailing::new());
        // SAFETY: passed on to the caller.
        unsafe { self.turn.workspace().place(address, 0, config.max_scratch) };
        Ok(())
    }
}

impl chunkfold_turn {
    fn note<T>(&mut self, result: core::result::Result<T, TurnError>) -> Result<T> {
        self.error = result.as_ref().err().copied();
        result.map_err(|error| match error {
            TurnError::MissingResult(_) => CHUNKFOLD_NEEDS_INPUT,
            TurnError::Full => CHUNKFOLD_FULL_SCRATCH,
            TurnError::Changed => CHUNKFOLD_ERR_CHANGED,
            TurnError::NoDialect => CHUNKFOLD_ERR_FORMAT,
            _ => CHUNKFOLD_ERR_FIELD,
        })
    }

    fn answer_calls(&mut self) -> Result {
        let wanted = self.turn.answer_calls();
        self.note(wanted)
    }
}

/// Gives the bytes of memory that a turn needs. The number may change in any release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_turn_size(
    config: *const chunkfold_config,
    size: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::size::<chunkfold_turn>(config, size) }
}

/// Makes a turn in `memory`, which stays the caller's to free. `version` is `CHUNKFOLD_VERSION`.
/// A format that is no dialect gives `CHUNKFOLD_ERR_FORMAT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_turn_init(
    memory: *mut c_void,
    memory_len: usize,
    version: u32,
    config: *const chunkfold_config,
    turn: *mut *mut chunkfold_turn,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    status(unsafe { handle::init(memory, memory_len, version, config, turn) })
}

/// Copies in the result of the call whose verdict has this id. Every call in the turn must then be
/// answered; a rejected one has its own answer. If `is_error` is not 0, the text gets `Error: `
/// before it, unless it begins so; an error may answer any rejected call too.
///
/// `CHUNKFOLD_ERR_FIELD` says that the turn has no such call, or that the call is rejected or
/// already answered. `chunkfold_turn_error` tells which.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_turn_add_result(
    turn: *mut chunkfold_turn,
    stream: *const chunkfold_stream,
    id: chunkfold_str,
    text: chunkfold_str,
    is_error: u8,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change_and_read(turn, stream, |this, from, [args, _]| {
            // First, so that a result lost to a bad argument is found missing.
            this.answer_calls()?;
            let add = if is_error == 0 { Turn::add_result } else { Turn::add_error };
            let added = add(&mut this.turn, &from.stream, args.text(id)?, args.text(text)?);
            this.note(added)
        })
    }
}

/// Has the calls answered even if no result is added, as when all of them are rejected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_turn_answer_calls(
    turn: *mut chunkfold_turn,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::change(turn, |this, _| this.answer_calls()) }
}

/// Writes the next bytes into a buffer of any size. They may end inside a character. Call again
/// until `is_done`. A failed reply gives `[]`.
///
/// Before it writes anything, the first call may give `CHUNKFOLD_FULL_SCRATCH`, or
/// `CHUNKFOLD_NEEDS_INPUT` for a call with no result: add that, and write again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_turn_write(
    turn: *mut chunkfold_turn,
    stream: *const chunkfold_stream,
    buffer: *mut c_char,
    capacity: usize,
    len: *mut usize,
    is_done: *mut u8,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change_and_read(turn, stream, |this, from, args| {
            write_next(args, (buffer, capacity), len, is_done, |buffer| {
                let written = this.turn.write(&from.stream, buffer);
                this.note(written)
            })
        })
    }
}

/// Says why the last result or write was refused, in static text, or gives `CHUNKFOLD_NONE`.
/// `index` gets the block index of a call that has no result, or else -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_turn_error(
    turn: *const chunkfold_turn,
    message: *mut chunkfold_str,
    index: *mut i64,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(turn, |this, args| {
            let (message, index) = (args.out(message)?, args.out(index)?);
            let error = this.error.ok_or(CHUNKFOLD_NONE)?;
            message.put(error.as_str().into());
            index.put(if let TurnError::MissingResult(missing) = error { missing } else { -1 });
            Ok(())
        })
    }
}

/// Gives one of the kinds of thing that the turn lacks of the reply, such as `reasoning`, and how
/// many; or `CHUNKFOLD_NONE` past the last. They are known once writing has begun. The name is
/// static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_turn_loss(
    turn: *const chunkfold_turn,
    position: usize,
    name: *mut chunkfold_str,
    count: *mut u64,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(turn, |this, args| give_loss(&args, this.turn.losses(), position, name, count))
    }
}

/// Gives the `max_scratch` that always suffices for a turn of this reply, beside the text of its
/// results. Needs the feature `turn`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_turn_workspace_len(
    stream: *const chunkfold_stream,
    len: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(stream, |this, args| {
            args.out(len)?.offer(Some(this.stream.turn_workspace_len()))
        })
    }
}

/// Gives the dialect that the stream decodes. Of chunks or a loaded reply, it is the one that the
/// replay state names, or else `CHUNKFOLD_NONE`. Needs the feature `turn`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_dialect(
    stream: *const chunkfold_stream,
    format: *mut chunkfold_format,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(stream, |this, args| {
            args.out(format)?.offer(this.stream.dialect().and_then(number_of))
        })
    }
}
