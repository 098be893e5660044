//! A block.

use chunkfold::{Block, BlockType, Opaque, ToolCall};

use super::chunkfold_str;
use crate::args::Args;
use crate::growable::{Growable, size_through};
use crate::status::*;

/// Which fields of a block are filled. Later releases may add kinds.
pub type chunkfold_block_kind = u32;
/// Text for the user, in `text`.
pub const CHUNKFOLD_BLOCK_TEXT: chunkfold_block_kind = 1;
/// The model's reasoning, in `text`.
pub const CHUNKFOLD_BLOCK_REASONING: chunkfold_block_kind = 2;
/// A tool call, in `id`, `name` and `arguments`. It may be incomplete: run only what
/// `chunkfold_stream_next_verdict` calls runnable.
pub const CHUNKFOLD_BLOCK_TOOL_CALL: chunkfold_block_kind = 3;
/// An image, a tool result or any other type, in `block_type` and `json`.
pub const CHUNKFOLD_BLOCK_OPAQUE: chunkfold_block_kind = 4;

/// One part of a reply.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_block {
    /// `sizeof` this struct.
    pub size: usize,
    /// Which of the fields below are filled.
    pub kind: chunkfold_block_kind,
    /// The type's name. The library always sets it, but reads it only of an opaque block.
    pub block_type: chunkfold_str,
    /// Text or reasoning.
    pub text: chunkfold_str,
    /// What a call's result must quote.
    pub id: chunkfold_str,
    /// The tool's name.
    pub name: chunkfold_str,
    /// A call's arguments as the model wrote them.
    pub arguments: chunkfold_str,
    /// A whole opaque block: one JSON object whose `type` is `block_type`.
    pub json: chunkfold_str,
    /// The group that a call's tool belongs to, if any.
    pub tool_namespace: chunkfold_str,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_block {
    const FIRST_SIZE: usize = size_through!(json);
}

impl chunkfold_block {
    /// An opaque block that has not been given yet.
    pub(crate) const PENDING: Self = Self { kind: CHUNKFOLD_BLOCK_OPAQUE, ..Self::BLANK };

    pub(crate) fn get<'a>(&self, args: &Args) -> Result<Block<'a>> {
        Ok(match self.kind {
            CHUNKFOLD_BLOCK_TEXT => Block::Text(args.text(self.text)?),
            CHUNKFOLD_BLOCK_REASONING => Block::Reasoning(args.text(self.text)?),
            CHUNKFOLD_BLOCK_TOOL_CALL => {
                let (id, name) = (args.text(self.id)?, args.text(self.name)?);
                let call = ToolCall::new(id, name, args.text(self.arguments)?);
                Block::ToolCall(call.with_namespace(args.text(self.tool_namespace)?))
            }
            CHUNKFOLD_BLOCK_OPAQUE => {
                let block_type = BlockType::new(args.text(self.block_type)?);
                Block::Opaque(Opaque::new(block_type, args.text(self.json)?).map_err(bad_field)?)
            }
            _ => return Err(CHUNKFOLD_ERR_ENUM),
        })
    }
}

impl From<Block<'_>> for chunkfold_block {
    fn from(block: Block<'_>) -> Self {
        let mut out = Self { block_type: block.block_type().as_str().into(), ..Self::PENDING };
        match block {
            Block::Text(text) => (out.kind, out.text) = (CHUNKFOLD_BLOCK_TEXT, text.into()),
            Block::Reasoning(text) => {
                (out.kind, out.text) = (CHUNKFOLD_BLOCK_REASONING, text.into())
            }
            Block::ToolCall(call) => {
                (out.kind, out.id) = (CHUNKFOLD_BLOCK_TOOL_CALL, call.id.into());
                (out.name, out.arguments) = (call.name.into(), call.arguments.into());
                out.tool_namespace = call.namespace.unwrap_or("").into();
            }
            Block::Opaque(opaque) => out.json = opaque.json().into(),
            _ => {}
        }
        out
    }
}
