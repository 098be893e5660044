//! The fixed-size record of one block. A stream's two stages share one slot for each block, and
//! each keeps to its own part.

use super::links::Links;
use super::region::{Part, Region};
use crate::block::Kind;
use crate::chunk::Index;
use crate::delta::Joiner;
use crate::digest::Digest;
use crate::json::{Shape, Validator};
use crate::text::Numbered;

/// Room for the record of one block. Its size may change in any release.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub(super) index: Index,
    pub(super) links: Links,
    /// The id, the name and the body, in that order in memory too.
    pub(super) regions: [Region; 3],
    /// It is a call that a decoder has found not to be the client's.
    pub(crate) is_withdrawn: bool,
    pub(crate) checked: Checked,
    pub(crate) held: Held,
}

impl Slot {
    /// A slot that is not in use: `[Slot::EMPTY; 16]` is room for 16 blocks.
    pub const EMPTY: Self = Self {
        index: 0,
        links: Links::NONE,
        regions: [Region::EMPTY; 3],
        is_withdrawn: false,
        checked: Checked {
            open_as: None,
            kind: None,
            closed: false,
            had_delta: false,
            joiner: Joiner::Idle,
            body: Digest::EMPTY,
            id: None,
            name: None,
            arguments: Validator::new(),
        },
        held: Held {
            kind: Kind::Text,
            closed: false,
            repeats_id: false,
            has_shrunk: false,
            namespace_len: 0,
            joiner: Joiner::Idle,
            call: Call::Given(Validator::new()),
        },
    };

    pub(crate) const fn index(&self) -> Index {
        self.index
    }

    #[inline]
    pub(crate) fn len(&self, part: Part) -> usize {
        part.of(self.regions.each_ref()).len
    }

    /// The bytes of content that the slot holds.
    pub(crate) fn content_len(&self) -> usize {
        self.regions.iter().map(|region| region.len).sum()
    }
}

impl Default for Slot {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// The hash of a text that is not empty.
pub(crate) type Mark = core::num::NonZeroU64;

/// What the checker knows of a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Checked {
    /// The type that a block-start opened, until a block-end. The grammar looks only at this.
    pub(crate) open_as: Option<Mark>,
    /// The kind that an assembler gives the block; none until its first chunk.
    pub(crate) kind: Option<Kind>,
    pub(crate) closed: bool,
    pub(crate) had_delta: bool,
    pub(crate) joiner: Joiner,
    pub(crate) body: Digest,
    pub(crate) id: Option<Mark>,
    pub(crate) name: Option<Mark>,
    pub(crate) arguments: Validator,
}

/// What the assembler knows of a block, beside its content.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Held {
    pub(crate) kind: Kind,
    pub(crate) closed: bool,
    /// An earlier call has this call's id.
    pub(crate) repeats_id: bool,
    /// Its id or name was once replaced by a shorter one.
    pub(crate) has_shrunk: bool,
    /// How many bytes at the end of the name's region are the call's namespace.
    pub(crate) namespace_len: usize,
    pub(crate) joiner: Joiner,
    pub(crate) call: Call,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Call {
    /// Only started. Its stand-in id lives here, as it is not content and must take no capacity.
    Announced(Numbered),
    /// Given an id and arguments, which the validator has read.
    Given(Validator),
}

impl Call {
    pub(crate) fn arguments(&self) -> Validator {
        match self {
            Self::Announced(_) => Validator::new(),
            Self::Given(arguments) => *arguments,
        }
    }

    pub(crate) fn shape(&self) -> Shape {
        match self {
            Self::Announced(_) => Shape::Empty,
            Self::Given(arguments) => arguments.shape(),
        }
    }
}
