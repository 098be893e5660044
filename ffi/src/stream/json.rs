//! Messages and chunks as JSON.

use core::ffi::c_char;

use chunkfold::Source;

use super::chunkfold_stream;
use super::reply::with_reply;
use crate::args::with_args;
use crate::growable::{Growable, size_through};
use crate::status::*;
use crate::types::*;

/// What a message needs beside the reply.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_message {
    /// `sizeof` this struct.
    pub size: usize,
    /// If not 0, the message holds the interrupted blocks, and no replay state.
    pub interrupted: u8,
    /// The message's id.
    pub id: chunkfold_str,
    /// The provider that sent the reply.
    pub provider: chunkfold_str,
    /// The model that wrote it.
    pub model: chunkfold_str,
    /// If not empty, one JSON object that is the source instead of the provider and the model.
    pub other_source: chunkfold_str,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_message {
    const FIRST_SIZE: usize = size_through!(other_source);
}

/// Writes the reply as an assistant's message, one line of JSON, into the caller's buffer.
/// Needs the feature `json`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_write_message(
    stream: *const chunkfold_stream,
    message: *const chunkfold_message,
    buffer: *mut c_char,
    capacity: usize,
    len: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_reply(stream, |reply, mut args| {
            let (buffer, len) = (args.buffer(buffer, capacity)?, args.out(len)?);
            let wanted = args.read(message)?;
            let source = match args.optional_text(wanted.other_source)? {
                Some(json) => Source::other(json).map_err(bad_field)?,
                None => Source::model(args.text(wanted.provider)?, args.text(wanted.model)?),
            };
            let message = match wanted.interrupted {
                0 => reply.message(args.text(wanted.id)?, source),
                _ => reply.interrupted_message(args.text(wanted.id)?, source),
            };
            len.put(buffer.json(&message)?);
            Ok(())
        })
    }
}

/// Writes a chunk as one line of JSON into the caller's buffer. Chunk JSON carries whole blocks,
/// so a block-end "as streamed" gives `CHUNKFOLD_ERR_FIELD`. Needs the feature `json`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_write_chunk(
    chunk: *const chunkfold_chunk,
    buffer: *mut c_char,
    capacity: usize,
    len: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|mut args| {
            let (buffer, len) = (args.buffer(buffer, capacity)?, args.out(len)?);
            len.put(buffer.json(&args.read(chunk)?.get(&args)?)?);
            Ok(())
        })
    }
}
