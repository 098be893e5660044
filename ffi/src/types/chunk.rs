//! A chunk.

use core::mem::MaybeUninit;
use core::ptr;

use chunkfold::{BlockEnd, BlockType, Chunk, Delta, Finish, FinishKind, ReplayState};

use super::{chunkfold_block, chunkfold_failure, chunkfold_str, chunkfold_usage};
use crate::args::Args;
use crate::growable::{Growable, size_through};
use crate::status::*;

/// Which of the seven chunks it is. The list is closed.
pub type chunkfold_chunk_type = u32;
/// Opens a block: `index` and `block_type`.
pub const CHUNKFOLD_CHUNK_BLOCK_START: chunkfold_chunk_type = 1;
/// Adds to a text block: `index` and `text`.
pub const CHUNKFOLD_CHUNK_TEXT_DELTA: chunkfold_chunk_type = 2;
/// Adds to a reasoning block: `index` and `text`.
pub const CHUNKFOLD_CHUNK_REASONING_DELTA: chunkfold_chunk_type = 3;
/// Adds to a tool call: `index`, `id`, any `name`, and more arguments in `text`.
pub const CHUNKFOLD_CHUNK_TOOL_CALL_DELTA: chunkfold_chunk_type = 4;
/// Closes a block: `index`, and the whole `block` or else its `block_type`.
pub const CHUNKFOLD_CHUNK_BLOCK_END: chunkfold_chunk_type = 5;
/// Says what the reply cost: `usage`.
pub const CHUNKFOLD_CHUNK_USAGE: chunkfold_chunk_type = 6;
/// Ends the stream: `finish_kind`, and any `failure` and `replay_state`.
pub const CHUNKFOLD_CHUNK_FINISH: chunkfold_chunk_type = 7;

/// One step of a streamed reply. Only the fields that its type names are read.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_chunk {
    /// `sizeof` this struct.
    pub size: usize,
    /// Which chunk it is.
    pub chunk_type: chunkfold_chunk_type,
    /// Half a UTF-16 pair before `text`, as a JSON escape can leave; usually 0.
    pub low_surrogate: u16,
    /// Half a UTF-16 pair after `text`; usually 0.
    pub high_surrogate: u16,
    /// The block's key, valid from 0 to 2^53-1. It is never a position or a size.
    pub index: i64,
    /// One of the `CHUNKFOLD_TYPE_` strings, or the name of an opaque type.
    pub block_type: chunkfold_str,
    /// A delta's bytes. They may begin or end inside a character.
    pub text: chunkfold_str,
    /// The call's id, repeated in every delta.
    pub id: chunkfold_str,
    /// The tool's name, which one delta must give.
    pub name: chunkfold_str,
    /// The finished block; NULL for "as streamed".
    pub block: *const chunkfold_block,
    /// The counts.
    pub usage: *const chunkfold_usage,
    /// One of the `CHUNKFOLD_FINISH_` strings, or any other.
    pub finish_kind: chunkfold_str,
    /// The failure of the kinds `error` and `aborted`; else NULL.
    pub failure: *const chunkfold_failure,
    /// What the provider needs back in the next request, as JSON; empty if absent.
    pub replay_state: chunkfold_str,
    /// Leave it 0. A chunk grows whenever a struct that it points to does, so its `size` tells the
    /// library how large the caller takes those to be.
    pub reserved: usize,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_chunk {
    const FIRST_SIZE: usize = size_through!(replay_state);
}

/// What a chunk that is handed out points to. The library never reads it back.
#[repr(C)]
pub(crate) union Nested {
    block: MaybeUninit<chunkfold_block>,
    usage: MaybeUninit<chunkfold_usage>,
    failure: MaybeUninit<chunkfold_failure>,
}

impl Nested {
    pub(crate) const NONE: Self = Self { block: MaybeUninit::uninit() };

    /// The struct gets the size that goes with the caller's chunk, as the caller may copy it by
    /// value and pass the copy back.
    fn hold<T: Growable>(&mut self, nested: Self, chunk_size: usize) -> *const T {
        *self = nested;
        if chunk_size == chunkfold_chunk::FIRST_SIZE {
            // SAFETY: each member starts with its size.
            unsafe { ptr::from_mut(self).cast::<usize>().write(T::FIRST_SIZE) };
        }
        ptr::from_ref(self).cast()
    }
}

impl chunkfold_chunk {
    pub(crate) fn get<'a>(&self, args: &Args) -> Result<Chunk<'a>> {
        let index = self.index;
        let block_type = || args.text(self.block_type).map(BlockType::new);
        Ok(match self.chunk_type {
            CHUNKFOLD_CHUNK_BLOCK_START => Chunk::block_start(index, block_type()?),
            CHUNKFOLD_CHUNK_TEXT_DELTA => Chunk::text_delta(index, self.delta(args)?),
            CHUNKFOLD_CHUNK_REASONING_DELTA => Chunk::reasoning_delta(index, self.delta(args)?),
            CHUNKFOLD_CHUNK_TOOL_CALL_DELTA => {
                let (id, name) = (args.text(self.id)?, args.optional_text(self.name)?);
                Chunk::tool_call_delta(index, id, name, self.delta(args)?)
            }
            CHUNKFOLD_CHUNK_BLOCK_END => match args.read_optional(self.block)? {
                Some(block) => Chunk::block_end(index, block.get(args)?),
                None => Chunk::block_end(index, block_type()?),
            },
            CHUNKFOLD_CHUNK_USAGE => Chunk::Usage(args.read(self.usage)?.get()),
            CHUNKFOLD_CHUNK_FINISH => {
                let state = args.optional_text(self.replay_state)?.map(ReplayState::new);
                let replay_state = state.transpose().map_err(bad_field)?;
                Chunk::Finish {
                    reason: finish(args, self.finish_kind, self.failure)?,
                    replay_state,
                }
            }
            _ => return Err(CHUNKFOLD_ERR_ENUM),
        })
    }

    fn delta<'a>(&self, args: &Args) -> Result<Delta<'a>> {
        let halves = [self.low_surrogate, self.high_surrogate];
        let [low, high] = halves.map(|unit| (unit != 0).then_some(unit));
        if low.or(high).is_none() {
            return args.delta(self.text);
        }
        let delta = Delta::with_surrogates(low, args.text(self.text)?, high);
        require(delta.surrogates() == (low, high), CHUNKFOLD_ERR_FIELD).map(|()| delta)
    }

    /// The view of `chunk`, whose block, usage or failure is put in `nested`, for a caller whose
    /// chunk has this `size`.
    pub(crate) fn of(chunk: &Chunk<'_>, nested: &mut Nested, size: usize) -> Self {
        let mut out = Self { index: chunk.index().unwrap_or(0), ..Self::BLANK };
        out.chunk_type = match *chunk {
            Chunk::BlockStart { block_type, .. } => {
                out.block_type = block_type.as_str().into();
                CHUNKFOLD_CHUNK_BLOCK_START
            }
            Chunk::TextDelta { text, .. } => {
                out.set_delta(text);
                CHUNKFOLD_CHUNK_TEXT_DELTA
            }
            Chunk::ReasoningDelta { text, .. } => {
                out.set_delta(text);
                CHUNKFOLD_CHUNK_REASONING_DELTA
            }
            Chunk::ToolCallDelta { id, name, arguments, .. } => {
                (out.id, out.name) = (id.into(), name.unwrap_or("").into());
                out.set_delta(arguments);
                CHUNKFOLD_CHUNK_TOOL_CALL_DELTA
            }
            Chunk::BlockEnd { block, .. } => {
                out.block_type = block.block_type().as_str().into();
                if let BlockEnd::Whole(block) = block {
                    out.block = nested.hold(Nested { block: MaybeUninit::new(block.into()) }, size);
                }
                CHUNKFOLD_CHUNK_BLOCK_END
            }
            Chunk::Usage(usage) => {
                out.usage = nested.hold(Nested { usage: MaybeUninit::new(usage.into()) }, size);
                CHUNKFOLD_CHUNK_USAGE
            }
            Chunk::Finish { reason, replay_state } => {
                out.finish_kind = reason.kind.as_str().into();
                out.replay_state = replay_state.map_or("", |state| state.json()).into();
                if let Some(failure) = reason.failure {
                    out.failure =
                        nested.hold(Nested { failure: MaybeUninit::new(failure.into()) }, size);
                }
                CHUNKFOLD_CHUNK_FINISH
            }
        };
        out
    }

    fn set_delta(&mut self, delta: Delta<'_>) {
        let (low, high) = delta.surrogates();
        (self.low_surrogate, self.high_surrogate) = (low.unwrap_or(0), high.unwrap_or(0));
        self.text = delta.as_bytes().into();
    }
}

pub(crate) fn finish<'a>(
    args: &Args,
    kind: chunkfold_str,
    failure: *const chunkfold_failure,
) -> Result<Finish<'a>> {
    let mut finish = Finish::from(FinishKind::new(args.text(kind)?));
    if let Some(failure) = args.read_optional(failure)? {
        // Dropping a failure in silence could pass a failed reply as finished.
        let carries_one = matches!(finish.kind, FinishKind::ERROR | FinishKind::ABORTED);
        require(carries_one, CHUNKFOLD_ERR_FIELD)?;
        finish.failure = Some(failure.get(args)?);
    }
    Ok(finish)
}
