//! Typed chunks into a stream.

use chunkfold::{BlockType, Chunk};

use super::chunkfold_stream;
use crate::args::Args;
use crate::handle;
use crate::status::*;
use crate::types::*;

#[inline]
unsafe fn push<'a>(
    stream: *mut chunkfold_stream,
    chunk: impl FnOnce(&Args) -> Result<Chunk<'a>>,
) -> chunkfold_status {
    // SAFETY: passed on to the caller.
    unsafe {
        handle::give(stream, |this, args| {
            this.latest = Latest(None);
            this.push(chunk(&args).as_ref().map_err(|status| *status)?)
        })
    }
}

impl chunkfold_stream {
    #[inline]
    fn push(&mut self, chunk: &Chunk<'_>) -> Result {
        self.latest.keep(self.stream.push(chunk).map_err(refused))
    }
}

/// Checks and assembles the next chunk, copying what it needs. It ends all views.
///
/// A broken rule is no error: read it with `chunkfold_stream_latest_violation`. Any status but
/// `CHUNKFOLD_OK` is safe to ignore, as the outcome accounts for it. After a `CHUNKFOLD_FULL_`
/// status every other chunk is refused too, until this one is pushed again into a larger stream
/// (`chunkfold_stream_resume_from`). A `CHUNKFOLD_ERR_` status fails the stream as `INVARIANT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_push(
    stream: *mut chunkfold_stream,
    chunk: *const chunkfold_chunk,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { push(stream, |args| args.read(chunk)?.get(args)) }
}

/// `chunkfold_stream_push` of a block-start, such as for `CHUNKFOLD_TYPE_TEXT`. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_push_block_start(
    stream: *mut chunkfold_stream,
    index: i64,
    block_type: chunkfold_str,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        push(stream, |args| Ok(Chunk::block_start(index, BlockType::new(args.text(block_type)?))))
    }
}

/// `chunkfold_stream_push` of a text-delta, which may begin or end inside a character.
/// It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_push_text_delta(
    stream: *mut chunkfold_stream,
    index: i64,
    text: chunkfold_str,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { push(stream, |args| Ok(Chunk::text_delta(index, args.delta(text)?))) }
}

/// `chunkfold_stream_push` of a reasoning-delta, which may begin or end inside a character.
/// It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_push_reasoning_delta(
    stream: *mut chunkfold_stream,
    index: i64,
    text: chunkfold_str,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { push(stream, |args| Ok(Chunk::reasoning_delta(index, args.delta(text)?))) }
}

/// `chunkfold_stream_push` of a tool-call-delta. Every delta repeats the id, and one gives the
/// name. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_push_tool_call_delta(
    stream: *mut chunkfold_stream,
    index: i64,
    id: chunkfold_str,
    name: chunkfold_str,
    arguments: chunkfold_str,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        push(stream, |args| {
            let (id, name) = (args.text(id)?, args.optional_text(name)?);
            Ok(Chunk::tool_call_delta(index, id, name, args.delta(arguments)?))
        })
    }
}

/// `chunkfold_stream_push` of a block-end "as streamed": the block is what its deltas made it.
/// To end one with a whole block, use `chunkfold_stream_push`. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_push_block_end(
    stream: *mut chunkfold_stream,
    index: i64,
    block_type: chunkfold_str,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        push(stream, |args| Ok(Chunk::block_end(index, BlockType::new(args.text(block_type)?))))
    }
}

/// `chunkfold_stream_push` of a usage chunk. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_push_usage(
    stream: *mut chunkfold_stream,
    usage: *const chunkfold_usage,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { push(stream, |args| Ok(Chunk::Usage(args.read(usage)?.get()))) }
}

/// `chunkfold_stream_push` of a finish, such as `CHUNKFOLD_FINISH_STOP`. `failure` is NULL but for
/// the kinds `error` and `aborted`. To add replay state, use `chunkfold_stream_push`.
/// It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_push_finish(
    stream: *mut chunkfold_stream,
    finish_kind: chunkfold_str,
    failure: *const chunkfold_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { push(stream, |args| finish(args, finish_kind, failure).map(Chunk::finish)) }
}
