//! The blocks that a reply is made of.

use crate::text::open_names;

open_names! {
    /// The type of a block. Every name but the three constants is an [`Opaque`] type.
    BlockType {
        /// Text for the user.
        TEXT = "text",
        /// The model's reasoning.
        REASONING = "reasoning",
        /// A request to run a tool.
        TOOL_CALL = "tool-call",
    }
}

/// How a block's content is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Text,
    Reasoning,
    ToolCall,
    Opaque,
}

impl Kind {
    /// The kind whose number is the two lowest bits.
    #[inline(always)]
    pub(crate) fn from_bits(bits: u32) -> Self {
        match bits & 3 {
            0 => Self::Text,
            1 => Self::Reasoning,
            2 => Self::ToolCall,
            _ => Self::Opaque,
        }
    }

    /// Its own of four things, which stand in the order of the kinds.
    #[inline(always)]
    pub(crate) fn pick<T>(self, [text, reasoning, call, opaque]: [T; 4]) -> T {
        match self {
            Self::Text => text,
            Self::Reasoning => reasoning,
            Self::ToolCall => call,
            Self::Opaque => opaque,
        }
    }

    pub(crate) fn is_prose(self) -> bool {
        matches!(self, Self::Text | Self::Reasoning)
    }

    /// Whether content streamed as `other` can show in a block of this kind.
    pub(crate) fn shows(self, other: Self) -> bool {
        self == other || (self.is_prose() && other.is_prose())
    }
}

impl BlockType<'_> {
    pub(crate) fn kind(self) -> Kind {
        match self {
            BlockType::TEXT => Kind::Text,
            BlockType::REASONING => Kind::Reasoning,
            BlockType::TOOL_CALL => Kind::ToolCall,
            _ => Kind::Opaque,
        }
    }
}

/// One part of a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Block<'a> {
    /// Text for the user.
    Text(&'a str),
    /// The model's reasoning.
    Reasoning(&'a str),
    /// A request to run a tool, which may be incomplete. Run only what an outcome hands out.
    ToolCall(ToolCall<'a>),
    /// An image, a tool result or any other type.
    Opaque(Opaque<'a>),
}

impl<'a> Block<'a> {
    /// The block's type.
    pub fn block_type(&self) -> BlockType<'a> {
        match self {
            Self::Text(_) => BlockType::TEXT,
            Self::Reasoning(_) => BlockType::REASONING,
            Self::ToolCall(_) => BlockType::TOOL_CALL,
            Self::Opaque(opaque) => opaque.block_type,
        }
    }

    pub(crate) fn namespace(&self) -> Option<&'a str> {
        match self {
            Self::ToolCall(call) => call.namespace,
            _ => None,
        }
    }

    /// The id, the name and the body (text, arguments or JSON).
    pub(crate) fn parts(&self) -> [&'a str; 3] {
        match *self {
            Self::Text(text) | Self::Reasoning(text) => ["", "", text],
            Self::ToolCall(call) => [call.id, call.name, call.arguments],
            Self::Opaque(opaque) => ["", opaque.block_type.as_str(), opaque.json],
        }
    }
}

/// A request to run a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ToolCall<'a> {
    /// What the tool's result must quote.
    pub id: &'a str,
    /// The tool's name.
    pub name: &'a str,
    /// The arguments as the model wrote them, never parsed or repaired.
    pub arguments: &'a str,
    /// The group that the tool belongs to, such as Responses' `namespace` or Anthropic's
    /// `toolset_name`. Tools in two groups can share a name, so route on both.
    pub namespace: Option<&'a str>,
}

impl<'a> ToolCall<'a> {
    /// A call from its parts.
    pub const fn new(id: &'a str, name: &'a str, arguments: &'a str) -> Self {
        Self { id, name, arguments, namespace: None }
    }

    /// The same call, to the tool of that name in `namespace`. An empty one is none.
    #[must_use]
    pub const fn with_namespace(self, namespace: &'a str) -> Self {
        Self { namespace: if namespace.is_empty() { None } else { Some(namespace) }, ..self }
    }
}

/// A block whose JSON is kept whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opaque<'a> {
    block_type: BlockType<'a>,
    json: &'a str,
}

impl<'a> Opaque<'a> {
    /// `json` must be one object whose `type` is `block_type`, and that type must be opaque.
    pub(crate) const fn trusted(block_type: BlockType<'a>, json: &'a str) -> Self {
        Self { block_type, json }
    }

    /// The block's type.
    pub const fn block_type(&self) -> BlockType<'a> {
        self.block_type
    }

    /// The whole block: one JSON object, its `type` included.
    pub const fn json(&self) -> &'a str {
        self.json
    }
}
