//! Chunks that own their text.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::{
    Block, BlockEnd, BlockType, Chunk, Delta, Finish, Index, Opaque, ReplayState, ToolCall, Usage,
};

pub(super) const IMAGE: Opaque<'static> =
    Opaque::trusted(BlockType::new("image"), r#"{"type":"image","url":"cat.png"}"#);

/// A sequence of chunks that owns their text.
#[derive(Clone)]
pub struct Chunks(pub(super) Vec<Owned>);

impl Chunks {
    /// The chunks, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Chunk<'_>> + Clone {
        self.0.iter().map(Owned::chunk)
    }
}

impl fmt::Debug for Chunks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

#[derive(Clone)]
pub(super) enum Owned {
    Block(Index, Step),
    Usage(Usage),
    /// With a replay state's JSON.
    Finish(Finish<'static>, Option<String>),
}

/// A chunk of one block, less its index.
#[derive(Clone)]
pub(super) enum Step {
    Start(BlockType<'static>),
    Delta(Head, Piece),
    EndAsStreamed(BlockType<'static>),
    End(Head, String),
}

/// All of a block but its text or arguments.
#[derive(Clone)]
pub(super) enum Head {
    Text,
    Reasoning,
    Call {
        id: String,
        name: Option<&'static str>,
    },
    /// It has no deltas, so one stands for a text delta.
    Image,
}

/// A delta's text.
#[derive(Clone)]
pub(super) enum Piece {
    Bytes(Vec<u8>),
    Halves(Option<u16>, String, Option<u16>),
}

impl Owned {
    fn chunk(&self) -> Chunk<'_> {
        match self {
            Self::Block(index, step) => step.chunk(*index),
            Self::Usage(usage) => Chunk::Usage(*usage),
            Self::Finish(reason, json) => Chunk::Finish {
                reason: *reason,
                replay_state: json.as_ref().and_then(|json| ReplayState::new(json).ok()),
            },
        }
    }
}

impl Step {
    fn chunk(&self, index: Index) -> Chunk<'_> {
        match self {
            Self::Start(block_type) => Chunk::block_start(index, *block_type),
            Self::Delta(Head::Text | Head::Image, piece) => Chunk::text_delta(index, piece.delta()),
            Self::Delta(Head::Reasoning, piece) => Chunk::reasoning_delta(index, piece.delta()),
            Self::Delta(Head::Call { id, name }, piece) => {
                Chunk::tool_call_delta(index, id, *name, piece.delta())
            }
            Self::EndAsStreamed(block_type) => Chunk::block_end(index, *block_type),
            Self::End(head, body) => Chunk::block_end(index, BlockEnd::Whole(head.block(body))),
        }
    }
}

impl Head {
    pub(super) fn block_type(&self) -> BlockType<'static> {
        match self {
            Self::Text => BlockType::TEXT,
            Self::Reasoning => BlockType::REASONING,
            Self::Call { .. } => BlockType::TOOL_CALL,
            Self::Image => IMAGE.block_type(),
        }
    }

    fn block<'a>(&'a self, body: &'a str) -> Block<'a> {
        match self {
            Self::Text => Block::Text(body),
            Self::Reasoning => Block::Reasoning(body),
            Self::Call { id, name } => Block::ToolCall(ToolCall::new(id, name.unwrap_or(""), body)),
            Self::Image => Block::Opaque(IMAGE),
        }
    }
}

impl Piece {
    pub(super) fn text(text: impl Into<String>) -> Self {
        Self::Halves(None, text.into(), None)
    }

    /// `units` may begin and end with half of a surrogate pair.
    pub(super) fn utf16(mut units: &[u16]) -> Self {
        let is_low = units.first().is_some_and(|unit| (0xdc00..=0xdfff).contains(unit));
        let low = is_low.then(|| units.split_off_first().copied()).flatten();
        let is_high = units.last().is_some_and(|unit| (0xd800..=0xdbff).contains(unit));
        let high = is_high.then(|| units.split_off_last().copied()).flatten();
        Self::Halves(low, String::from_utf16_lossy(units), high)
    }

    fn delta(&self) -> Delta<'_> {
        match self {
            Self::Bytes(bytes) => Delta::from_bytes(bytes),
            Self::Halves(low, text, high) => Delta::with_surrogates(*low, text, *high),
        }
    }
}
