//! A response's bytes into a stream.

use core::ffi::c_void;

use chunkfold::Step;

use super::chunkfold_stream;
use crate::handle;
use crate::status::*;
use crate::types::*;

/// Chooses what is kept of a provider's reply. Call it before any bytes. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_set_keep(
    stream: *mut chunkfold_stream,
    keep: chunkfold_keep,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change(stream, |this, _| keep_of(keep).map(|keep| this.stream.set_keep(keep)))
    }
}

/// As `chunkfold_stream_set_keep`, which does nothing once bytes have come. This one then
/// gives `CHUNKFOLD_NONE`. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_try_set_keep(
    stream: *mut chunkfold_stream,
    keep: chunkfold_keep,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::change(stream, |this, _| in_time(this.stream.try_set_keep(keep_of(keep)?))) }
}

/// As `chunkfold_decoder_read_past_damage`, for a stream that keeps nothing.
#[cfg(feature = "salvage")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_read_past_damage(
    stream: *mut chunkfold_stream,
    reads_on: u8,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(stream, |this| this.stream.read_past_damage(reads_on != 0)) }
}

/// If `hands_on` is not 0, the host passes this stream's chunks to someone who has only those. A
/// chunk cannot be taken back, so a reply that withdraws a call then fails. Call it before any bytes.
/// It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_hand_chunks_on(
    stream: *mut chunkfold_stream,
    hands_on: u8,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(stream, |this| this.stream.hand_chunks_on(hands_on != 0)) }
}

/// Gives what the host knows of the HTTP response, which is copied. Call it before any bytes.
/// An error status fails the stream, classified with the body. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_set_response(
    stream: *mut chunkfold_stream,
    response: *const chunkfold_response,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::give(stream, |this, args| {
            args.read(response)?.get(&args).map(|response| this.stream.set_response(&response))
        })
    }
}

/// Decodes, checks and assembles the next piece of the body, of any size, copying what it needs.
/// It ends all views.
///
/// `taken` may be NULL. It is also written on a `CHUNKFOLD_FULL_` status: to go on, move to a
/// larger stream (`chunkfold_stream_resume_from`) and feed the rest, even if that is nothing.
/// Any status is safe to ignore, as the outcome accounts for it. A bad body is no error here: it
/// shows in the outcome. Once `chunkfold_progress` says ended, more bytes are ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_feed(
    stream: *mut chunkfold_stream,
    bytes: *const c_void,
    len: usize,
    taken: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::give(stream, |this, args| {
            let (bytes, taken) = (args.slice(bytes.cast(), len)?, args.out_optional(taken)?);
            require(this.has_format, CHUNKFOLD_ERR_FORMAT)?;
            this.latest = Latest(None);
            let fed = this.stream.feed(bytes);
            taken.put(fed.map_or_else(|stalled| stalled.taken, |()| len));
            fed.map_err(|stalled| full(stalled.limit))
        })
    }
}

/// As `chunkfold_stream_feed`, but stops after each chunk, once that is checked and assembled, and
/// gives it. A block-end comes with its whole block. It ends all views, and the chunk's views last
/// until the stream next changes.
///
/// `taken` is written on every status but a mistake. Call again with the rest, even if that is
/// nothing, until `CHUNKFOLD_NEEDS_INPUT` or `CHUNKFOLD_ENDED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_step(
    stream: *mut chunkfold_stream,
    bytes: *const c_void,
    len: usize,
    taken: *mut usize,
    chunk: *mut chunkfold_chunk,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::give(stream, |this, args| {
            let bytes = args.slice(bytes.cast(), len)?;
            let (taken, out) = (args.out(taken)?, args.out_struct(chunk)?);
            require(this.has_format, CHUNKFOLD_ERR_FORMAT)?;
            let (count, step) = this.stream.step(bytes);
            taken.put(count);
            this.latest.keep(match step {
                Step::Chunk { chunk, violations, reply, .. } => {
                    out.put(chunkfold_chunk::of(
                        &reply.complete(chunk),
                        &mut this.nested,
                        out.size(),
                    ));
                    Ok(violations)
                }
                Step::NeedsInput => Err(CHUNKFOLD_NEEDS_INPUT),
                Step::Full(limit) => Err(full(limit)),
                _ => Err(CHUNKFOLD_ENDED),
            })
        })
    }
}

/// Says that a message ends here, as on a WebSocket, once all of it has been taken. An event that is
/// unfinished then fails the stream as `MALFORMED_RESPONSE`, and is never joined to the next
/// message. Step or feed with no bytes for the last chunks. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_end_message(
    stream: *mut chunkfold_stream,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change(stream, |this, _| {
            require(this.has_format, CHUNKFOLD_ERR_FORMAT).map(|()| this.stream.end_message())
        })
    }
}

/// Marks the end of the body but does not yet end the stream, for a host that wants to see the
/// last chunks or to grow for them: step or feed with no bytes, then call `chunkfold_stream_end`.
/// It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_end_input(
    stream: *mut chunkfold_stream,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change(stream, |this, _| {
            require(this.has_format, CHUNKFOLD_ERR_FORMAT).map(|()| this.stream.end_input())
        })
    }
}
