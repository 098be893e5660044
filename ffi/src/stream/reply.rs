//! Views of what a stream has assembled.

use core::ffi::c_char;

use chunkfold::{Blocks, Preview, Reply};

use super::chunkfold_stream;
use crate::args::Args;
use crate::growable::{Growable, size_through};
use crate::handle;
use crate::status::*;
use crate::types::*;

pub(super) unsafe fn with_reply(
    stream: *const chunkfold_stream,
    body: impl FnOnce(Reply<'_>, Args) -> Result,
) -> chunkfold_status {
    // SAFETY: passed on to the caller.
    unsafe { handle::read(stream, |this, args| body(this.stream.reply(), args)) }
}

fn next(all: Blocks<'_>, args: Args, cursor: *mut usize, block: *mut chunkfold_block) -> Result {
    let ((passed, cursor), block) = (args.in_out(cursor)?, args.out_struct(block)?);
    let (total, mut rest) = (all.seen_left(), all.skip_seen(passed));
    block.offer(rest.next())?;
    cursor.put(total - rest.seen_left());
    Ok(())
}

/// Gives the next kept block, open or closed, in first-seen order, and moves `cursor`, which
/// starts at 0. `CHUNKFOLD_NONE` comes after the last. A `max-tokens` finish drops every tool
/// call. The views last until the stream next changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_next_block(
    stream: *const chunkfold_stream,
    cursor: *mut usize,
    block: *mut chunkfold_block,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { with_reply(stream, |reply, args| next(reply.blocks(), args, cursor, block)) }
}

/// As `chunkfold_stream_next_block`, for what is worth keeping of a cancelled reply: the text and
/// reasoning that is not blank. The views last until the stream next changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_next_interrupted_block(
    stream: *const chunkfold_stream,
    cursor: *mut usize,
    block: *mut chunkfold_block,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_reply(stream, |reply, args| next(reply.interrupted_blocks(), args, cursor, block))
    }
}

/// Gives the block with this index, kept or not, or `CHUNKFOLD_NONE`. It takes constant time, so
/// a display can poll after every delta. The views last until the stream next changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_block(
    stream: *const chunkfold_stream,
    index: i64,
    block: *mut chunkfold_block,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { with_reply(stream, |reply, args| args.out_struct(block)?.offer(reply.block(index))) }
}

/// Gives the index of the block at `position` in first-seen order, kept or not, and whether a
/// block-end has closed it; or `CHUNKFOLD_NONE` past the last. It holds no view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_seen(
    stream: *const chunkfold_stream,
    position: usize,
    index: *mut i64,
    closed: *mut u8,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_reply(stream, |reply, args| {
            let (index, closed) = (args.out(index)?, args.out(closed)?);
            let seen = reply.seen(position).ok_or(CHUNKFOLD_NONE)?;
            index.put(seen.index);
            closed.put(seen.closed.into());
            Ok(())
        })
    }
}

/// The start of a call's arguments, and the bytes that close it into valid JSON.
/// Show it; never run it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_preview {
    /// `sizeof` this struct.
    pub size: usize,
    /// The part of the arguments to take.
    pub arguments: chunkfold_str,
    /// What to put after it, such as `"}`. It is NUL-terminated.
    pub closers: [c_char; 136],
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_preview {
    const FIRST_SIZE: usize = size_through!(closers);
}

impl From<Preview<'_>> for chunkfold_preview {
    fn from(preview: Preview<'_>) -> Self {
        let mut closers = [0; 136];
        let [room @ .., _terminator] = &mut closers;
        room.iter_mut().zip(preview.closers().bytes()).for_each(|(to, byte)| *to = byte as c_char);
        Self { arguments: preview.arguments().into(), closers, ..Self::BLANK }
    }
}

/// For display only: gives as much of a call's arguments as can be shown as valid JSON, in
/// constant time, or `CHUNKFOLD_NONE` if the index has no call. The view lasts until the stream
/// next changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_preview(
    stream: *const chunkfold_stream,
    index: i64,
    preview: *mut chunkfold_preview,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_reply(stream, |reply, args| args.out_struct(preview)?.offer(reply.preview(index)))
    }
}

/// Gives the usage so far, or `CHUNKFOLD_NONE`. It holds no view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_usage(
    stream: *const chunkfold_stream,
    usage: *mut chunkfold_usage,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(stream, |chunkfold_stream { stream, .. }, args| {
            // A decoder holds its usage chunk back until the finish.
            let so_far = stream.reply().usage().or_else(|| stream.decoder().usage());
            args.out_struct(usage)?.offer(so_far)
        })
    }
}

/// Gives the provider's id for the reply and its model, each empty until an event has given it.
/// A meter keeps none of over 94 bytes. The views last until the stream next changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_identity(
    stream: *const chunkfold_stream,
    id: *mut chunkfold_str,
    model: *mut chunkfold_str,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(stream, |chunkfold_stream { stream, .. }, args| {
            let (id, model) = (args.out(id)?, args.out(model)?);
            id.put(stream.decoder().id().unwrap_or_default().into());
            model.put(stream.decoder().model().unwrap_or_default().into());
            Ok(())
        })
    }
}

/// Gives the last finish, or `CHUNKFOLD_NONE`. To learn whether the reply can be used, ask
/// `chunkfold_stream_outcome` instead. `failure` may be NULL; its fields are empty if the finish
/// has none. The views last until the stream next changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_finish(
    stream: *const chunkfold_stream,
    finish_kind: *mut chunkfold_str,
    failure: *mut chunkfold_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_reply(stream, |reply, args| {
            let (kind, failure) = (args.out(finish_kind)?, args.out_struct_optional(failure)?);
            let finish = reply.finish().ok_or(CHUNKFOLD_NONE)?;
            kind.put(finish.kind.as_str().into());
            failure.put(finish.failure.into());
            Ok(())
        })
    }
}

/// Writes the replay state of the kept blocks as JSON into the caller's buffer, or gives
/// `CHUNKFOLD_NONE`. A buffer of the stream's `content_len` always has room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_write_replay_state(
    stream: *const chunkfold_stream,
    buffer: *mut c_char,
    capacity: usize,
    len: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_reply(stream, |reply, mut args| {
            let (buffer, len) = (args.buffer(buffer, capacity)?, args.out(len)?);
            len.put(buffer.display(&reply.replay_state().ok_or(CHUNKFOLD_NONE)?)?);
            Ok(())
        })
    }
}
