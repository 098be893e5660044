//! The seven chunks of a stream.

use crate::block::{Block, BlockType, Kind};
use crate::delta::Delta;
use crate::failure::Failure;
use crate::text::open_names;
use crate::usage::Usage;

/// A block's key, from 0 to [`MAX_INDEX`]; never a position or a size.
/// Any other value is invalid, and the checker reports it.
pub type Index = i64;

/// The largest valid index: 2^53 − 1, the largest integer that every JSON reader keeps exact.
pub const MAX_INDEX: Index = (1 << 53) - 1;

/// One step of a streamed reply. The list of variants is closed, so match on it exhaustively.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Chunk<'a> {
    /// Opens a block.
    BlockStart {
        /// The block's key.
        index: Index,
        /// What the block will hold.
        block_type: BlockType<'a>,
    },
    /// Adds to a text block.
    TextDelta {
        /// The block's key.
        index: Index,
        /// The text to add.
        text: Delta<'a>,
    },
    /// Adds to a reasoning block.
    ReasoningDelta {
        /// The block's key.
        index: Index,
        /// The text to add.
        text: Delta<'a>,
    },
    /// Adds to a tool call.
    ToolCallDelta {
        /// The block's key.
        index: Index,
        /// The call's id, repeated in every delta.
        id: &'a str,
        /// The tool's name, which one delta must give.
        name: Option<&'a str>,
        /// The text to add to the arguments.
        arguments: Delta<'a>,
    },
    /// Closes a block.
    BlockEnd {
        /// The block's key.
        index: Index,
        /// The finished block.
        block: BlockEnd<'a>,
    },
    /// Says what the reply cost.
    Usage(Usage),
    /// Ends the stream.
    Finish {
        /// Why it ended.
        reason: Finish<'a>,
        /// What the provider needs back in the next request.
        replay_state: Option<ReplayState<'a>>,
    },
}

impl<'a> Chunk<'a> {
    /// A [`Chunk::BlockStart`].
    pub const fn block_start(index: Index, block_type: BlockType<'a>) -> Self {
        Self::BlockStart { index, block_type }
    }

    /// A [`Chunk::TextDelta`].
    pub fn text_delta(index: Index, text: impl Into<Delta<'a>>) -> Self {
        Self::TextDelta { index, text: text.into() }
    }

    /// A [`Chunk::ReasoningDelta`].
    pub fn reasoning_delta(index: Index, text: impl Into<Delta<'a>>) -> Self {
        Self::ReasoningDelta { index, text: text.into() }
    }

    /// A [`Chunk::ToolCallDelta`].
    pub fn tool_call_delta(
        index: Index,
        id: &'a str,
        name: Option<&'a str>,
        arguments: impl Into<Delta<'a>>,
    ) -> Self {
        Self::ToolCallDelta { index, id, name, arguments: arguments.into() }
    }

    /// A [`Chunk::BlockEnd`] from a whole [`Block`], or from a [`BlockType`] for "as streamed".
    pub fn block_end(index: Index, block: impl Into<BlockEnd<'a>>) -> Self {
        Self::BlockEnd { index, block: block.into() }
    }

    /// A [`Chunk::Finish`] with no replay state, from a [`Finish`] or a [`FinishKind`].
    pub fn finish(reason: impl Into<Finish<'a>>) -> Self {
        Self::Finish { reason: reason.into(), replay_state: None }
    }

    /// The index that the chunk names, valid or not.
    pub fn index(&self) -> Option<Index> {
        match *self {
            Self::BlockStart { index, .. }
            | Self::TextDelta { index, .. }
            | Self::ReasoningDelta { index, .. }
            | Self::ToolCallDelta { index, .. }
            | Self::BlockEnd { index, .. } => Some(index),
            Self::Usage(_) | Self::Finish { .. } => None,
        }
    }

    /// The type of block that the chunk takes its index to have.
    pub(crate) fn block_type(&self) -> Option<BlockType<'a>> {
        match self {
            Self::BlockStart { block_type, .. } => Some(*block_type),
            Self::TextDelta { .. } => Some(BlockType::TEXT),
            Self::ReasoningDelta { .. } => Some(BlockType::REASONING),
            Self::ToolCallDelta { .. } => Some(BlockType::TOOL_CALL),
            Self::BlockEnd { block, .. } => Some(block.block_type()),
            Self::Usage(_) | Self::Finish { .. } => None,
        }
    }

    /// The block that the chunk belongs to, if it names one by a valid index.
    pub(crate) fn target(&self) -> Option<(Index, Kind)> {
        let index = self.index().filter(|index| (0..=MAX_INDEX).contains(index))?;
        let kind = match self {
            Self::TextDelta { .. } => Kind::Text,
            Self::ReasoningDelta { .. } => Kind::Reasoning,
            Self::ToolCallDelta { .. } => Kind::ToolCall,
            _ => self.block_type()?.kind(),
        };
        Some((index, kind))
    }
}

/// What a [`Chunk::BlockEnd`] carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlockEnd<'a> {
    /// The whole block, which replaces whatever was streamed.
    Whole(Block<'a>),
    /// The block is what its deltas made it, so the sender needs no second copy.
    /// An opaque block has no deltas, and cannot end this way.
    AsStreamed(BlockType<'a>),
}

impl<'a> BlockEnd<'a> {
    /// The type of the block that ends.
    pub fn block_type(&self) -> BlockType<'a> {
        match self {
            Self::Whole(block) => block.block_type(),
            Self::AsStreamed(block_type) => *block_type,
        }
    }
}

impl<'a> From<Block<'a>> for BlockEnd<'a> {
    fn from(block: Block<'a>) -> Self {
        Self::Whole(block)
    }
}

impl<'a> From<BlockType<'a>> for BlockEnd<'a> {
    fn from(block_type: BlockType<'a>) -> Self {
        Self::AsStreamed(block_type)
    }
}

open_names! {
    /// Why a stream ended. A kind with no constant is kept by name.
    FinishKind {
        /// The model said all that it had to say.
        STOP = "stop",
        /// The model waits for tool results.
        TOOL_CALLS = "tool-calls",
        /// A token limit cut the reply.
        MAX_TOKENS = "max-tokens",
        /// The request failed.
        ERROR = "error",
        /// The request was cancelled.
        ABORTED = "aborted",
        /// The provider paused a long turn; send it back to go on.
        PAUSED = "paused",
        /// The client must run something that is not a function; it is in an opaque block.
        ACTION_REQUIRED = "action-required",
        /// The reply was loaded from a message, which does not say how it ended.
        STORED = "stored",
    }
}

impl FinishKind<'_> {
    pub(crate) fn is_failure(self) -> bool {
        matches!(self, FinishKind::ERROR | FinishKind::ABORTED)
    }

    pub(crate) fn is_normal(self) -> bool {
        matches!(self, FinishKind::STOP | FinishKind::TOOL_CALLS)
    }
}

/// The reason in a [`Chunk::Finish`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Finish<'a> {
    /// Why the stream ended.
    pub kind: FinishKind<'a>,
    /// What went wrong. Only the kinds `error` and `aborted` carry one.
    pub failure: Option<Failure<'a>>,
}

impl<'a> Finish<'a> {
    /// A finish of the kind `error`.
    pub const fn error(failure: Failure<'a>) -> Self {
        Self { kind: FinishKind::ERROR, failure: Some(failure) }
    }

    /// A finish of the kind `aborted`.
    pub const fn aborted(failure: Failure<'a>) -> Self {
        Self { kind: FinishKind::ABORTED, failure: Some(failure) }
    }
}

impl<'a> From<FinishKind<'a>> for Finish<'a> {
    fn from(kind: FinishKind<'a>) -> Self {
        Self { kind, failure: None }
    }
}

/// What a provider needs back in the next request: JSON of the form
/// `{"response":…,"blocks":[…]}`, where `blocks` is optional and has one entry for each block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReplayState<'a> {
    json: &'a str,
    entries: Option<usize>,
}

impl<'a> ReplayState<'a> {
    /// `json` must be one JSON value, and `entries` the length of its `blocks`.
    pub(crate) const fn trusted(json: &'a str, entries: Option<usize>) -> Self {
        Self { json, entries }
    }

    /// The JSON, byte for byte.
    pub const fn json(&self) -> &'a str {
        self.json
    }

    /// Whether it has no `blocks`, or one entry for each of this many blocks.
    pub(crate) fn numbers(&self, blocks: usize) -> bool {
        self.entries.is_none_or(|entries| entries == blocks)
    }

    pub(crate) const fn entries(&self) -> Option<usize> {
        self.entries
    }
}
