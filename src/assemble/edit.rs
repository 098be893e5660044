//! What one chunk does to its block, worked out before anything is changed.

use crate::block::Kind;
use crate::chunk::{BlockEnd, Chunk};
use crate::delta::{Delta, Joiner};
use crate::storage::{Part, Slot};

/// What a chunk writes to its block: parts to replace, then a delta to add to the body.
pub(super) struct Edit<'a> {
    pub(super) replace: [Option<&'a str>; 3],
    /// Stored behind the name. Only a whole block has one, so the name cannot change after it.
    pub(super) namespace: Option<&'a str>,
    pub(super) delta: Option<&'a Delta<'a>>,
    /// The kind that the block closes as.
    pub(super) close: Option<Kind>,
    pub(super) misfit: bool,
}

impl<'a> Edit<'a> {
    pub(super) const NOTHING: Self =
        Self { replace: [None; 3], namespace: None, delta: None, close: None, misfit: false };

    /// What `chunk`, which takes its block to be of `kind`, does to an open block of kind `held`.
    pub(super) fn of(chunk: &'a Chunk<'a>, kind: Kind, held: Kind) -> Self {
        let shows = held.shows(kind);
        match chunk {
            Chunk::BlockStart { .. } | Chunk::Usage(_) | Chunk::Finish { .. } => Self::NOTHING,
            Chunk::BlockEnd { block: BlockEnd::Whole(block), .. } => Self {
                replace: block.parts().map(Some),
                namespace: block.namespace(),
                close: Some(kind),
                ..Self::NOTHING
            },
            Chunk::BlockEnd { block: BlockEnd::AsStreamed(_), .. } => Self {
                close: Some(if shows { kind } else { held }),
                misfit: !shows,
                ..Self::NOTHING
            },
            _ if !shows => Self { misfit: true, ..Self::NOTHING },
            Chunk::TextDelta { text, .. } | Chunk::ReasoningDelta { text, .. } => {
                Self { delta: Some(text), ..Self::NOTHING }
            }
            Chunk::ToolCallDelta { id, name, arguments, .. } => Self {
                replace: [Some(id), name.filter(|name| !name.is_empty()), None],
                delta: Some(arguments),
                ..Self::NOTHING
            },
        }
    }

    /// Emits what is added to the body after the replacements.
    pub(super) fn add_to_body(&self, mut joiner: Joiner, emit: &mut dyn FnMut(&str)) -> Joiner {
        match (self.delta, self.replace) {
            (Some(delta), _) => joiner.join(delta, emit),
            (None, [.., Some(_)]) => joiner = Joiner::Idle,
            (None, _) if self.close.is_some() => joiner.flush(emit),
            (None, _) => {}
        }
        joiner
    }

    /// The bytes freed, and the bytes added.
    pub(super) fn measure(&self, slot: &Slot) -> (usize, usize) {
        let (mut freed, mut added) = (0, self.namespace.map_or(0, str::len));
        for (part, text) in Part::ALL.iter().zip(&self.replace) {
            if let Some(text) = text {
                freed += slot.len(*part);
                added = added.saturating_add(text.len());
            }
        }
        self.add_to_body(slot.held.joiner, &mut |text| added = added.saturating_add(text.len()));
        (freed, added)
    }
}
