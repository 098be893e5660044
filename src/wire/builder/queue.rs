//! The chunks that one event gave, until they are handed out.

use core::ops::Range;

use super::ledger::{Builder, OUT, QUEUE};
use crate::block::{Block, BlockType, Kind, Opaque, ToolCall};
use crate::chunk::{Chunk, Index};
use crate::invariant::{Bug, bug};
use crate::wire::event::BYTES;
use crate::wire::op::{Flow, NOTES};
use crate::wire::scratch::{Lanes, Span};

const WORDS: usize = 8;

/// What is queued.
#[derive(Clone, Copy)]
pub(super) enum Sort {
    Start,
    Delta,
    /// A call's delta that gives its name.
    NamedDelta,
    EndAsStreamed,
    /// The end of an opaque block with its JSON, or of a call with its namespace and arguments.
    EndWhole {
        namespace_len: u32,
    },
    /// The calls from this block's on, up to another, are withdrawn.
    Withdrawal {
        end: u32,
    },
}

/// The next thing in the queue.
pub(crate) enum Entry<'a> {
    Chunk(Chunk<'a>),
    /// No call among these blocks is the client's to run.
    Withdrawal(Range<Index>),
}

/// An entry as it lies in the queue.
pub(crate) struct Queued([u32; WORDS]);

impl Queued {
    pub(crate) const BYTES: u32 = 4 * WORDS as u32;
    const WITHDRAWAL: u8 = 5;

    #[inline]
    pub(crate) fn at(lanes: &Lanes, bytes: &[u8], position: u32) -> Result<Self, Bug> {
        lanes.words(bytes, QUEUE, position * Self::BYTES).map(Self)
    }

    pub(crate) fn is_withdrawal(&self) -> bool {
        let [head, ..] = self.0;
        head as u8 == Self::WITHDRAWAL
    }

    #[inline]
    pub(crate) fn entry<'a>(&self, lanes: &Lanes, bytes: &'a [u8]) -> Result<Entry<'a>, Bug> {
        let [head, number, start, len, id, name, lens, more] = self.0;
        let [sort, kind, is_pinned, _] = head.to_le_bytes();
        let (index, kind) = (number.into(), Kind::from_bits(kind.into()));
        let text =
            lanes.text(bytes, Span::new(if is_pinned == 1 { BYTES } else { OUT }, start, len))?;
        let id = lanes.text(bytes, Span::new(NOTES, id, lens & 0xffff))?;
        let name = lanes.text(bytes, Span::new(NOTES, name, lens >> 16))?;
        let block_type = kind.pick([
            BlockType::TEXT,
            BlockType::REASONING,
            BlockType::TOOL_CALL,
            BlockType::new(name),
        ]);
        Ok(Entry::Chunk(match (sort, kind) {
            (0, _) => Chunk::block_start(index, block_type),
            (1, Kind::Text) => Chunk::text_delta(index, text),
            (1, Kind::Reasoning) => Chunk::reasoning_delta(index, text),
            (1 | 2, Kind::ToolCall) => {
                Chunk::tool_call_delta(index, id, (sort == 2).then_some(name), text)
            }
            (3, _) => Chunk::block_end(index, block_type),
            (4, Kind::Opaque) => {
                Chunk::block_end(index, Block::Opaque(Opaque::trusted(block_type, text)))
            }
            (4, _) => {
                let (namespace, arguments) =
                    text.split_at_checked(more as usize).ok_or_else(bug)?;
                let call = ToolCall::new(id, name, arguments).with_namespace(namespace);
                Chunk::block_end(index, Block::ToolCall(call))
            }
            (Self::WITHDRAWAL, _) => return Ok(Entry::Withdrawal(index..more.into())),
            _ => return Err(bug()),
        }))
    }
}

impl Builder<'_> {
    /// Queues an entry for the present block.
    #[inline]
    pub(super) fn queue(&mut self, sort: Sort, text: Span) -> Flow {
        let (sort, more) = match sort {
            Sort::Start => (0, 0),
            Sort::Delta => (1, 0),
            Sort::NamedDelta => (2, 0),
            Sort::EndAsStreamed => (3, 0),
            Sort::EndWhole { namespace_len } => (4, namespace_len),
            Sort::Withdrawal { end } => (Queued::WITHDRAWAL, end),
        };
        let (id, mut name) = (self.body.id, self.body.name);
        if self.block.kind == Kind::ToolCall && !matches!(sort, 2 | 4) {
            name.1 = 0;
        }
        let head =
            u32::from_le_bytes([sort, self.block.kind as u8, (text.lane == BYTES).into(), 0]);
        let lens = u32::from(id.1) | u32::from(name.1) << 16;
        self.scratch.push_words(
            QUEUE,
            &[head, self.body.number, text.start, text.len, id.0, name.0, lens, more],
        )
    }
}
