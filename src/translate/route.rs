//! Where a reply comes from and goes to, and what of its replay entries travels along.

use crate::block::Kind;
use crate::chunk::Index;
use crate::decode::Decoder;
use crate::digest::Digest;
use crate::encode::stream::{Entry, Full};
use crate::invariant::Bug;
use crate::storage::{Buffer, Limit};
use crate::stream::Pause;
use crate::wire::dialect::Format;
use crate::wire::spelling::{Raw, Spelling};

/// Why no more chunks are taken.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    Pause(Pause),
    /// The hold is full.
    Full,
    Limit(Limit),
    /// A block's end contradicts text that has gone out.
    TakenBack,
    /// The client is to run something that the tool set lacks.
    Undeclared,
    Bug,
}

impl From<Bug> for Stop {
    fn from(_: Bug) -> Self {
        Self::Bug
    }
}

impl From<Full> for Stop {
    fn from(Full: Full) -> Self {
        Self::Full
    }
}

#[derive(Clone, Copy)]
pub(super) struct Route {
    pub(super) from: Format,
    pub(super) to: &'static Spelling,
    /// Both are one dialect.
    pub(super) is_native: bool,
}

impl Route {
    /// The signature in an entry or an opaque block of the source's.
    pub(super) fn signature<'a>(&self, entry: Raw<'a>) -> Option<Raw<'a>> {
        entry.first(self.from.onward().map_or(&["signature"], |from| from.signatures))
    }

    pub(super) fn has_metadata(&self, entry: Raw<'_>) -> bool {
        self.from.onward().is_some_and(|from| (from.has_metadata)(entry))
    }

    /// What the target gets of the entry of text or reasoning.
    pub(super) fn carry<'a>(&self, kind: Kind, entry: Raw<'a>) -> Option<Entry<'a>> {
        if self.is_native {
            let says_more = entry.has_more_than(&["type", "thought"]);
            return says_more.then_some(Entry::Plain(entry));
        }
        let is_signed = kind == Kind::Reasoning && self.signature(entry).is_some();
        is_signed.then_some(Entry::Foreign(self.from.content(), entry))
    }

    /// Stands for all in an entry that is worth a piece of its own, if it comes too late.
    pub(super) fn gist(&self, kind: Kind, entry: Raw<'_>) -> u64 {
        let gist = match kind {
            Kind::Reasoning => self.signature(entry),
            _ if self.is_native && self.to.takes_bare_entry => {
                self.carry(kind, entry).map(|_| entry)
            }
            _ => (self.is_native && self.has_metadata(entry)).then_some(Raw::NONE),
        };
        gist.map_or(0, |gist| Digest::fingerprint(&gist.0) | 1)
    }

    /// Shows a block's entry as it stands. Chunks have theirs only in the finish.
    pub(super) fn look<T>(
        &self,
        decoder: &mut Decoder<impl Buffer>,
        index: Index,
        see: impl FnOnce(Raw<'_>, u8) -> Result<T, Full>,
    ) -> Result<T, Stop> {
        if self.from == Format::Chunks {
            return Ok(see(Raw::NONE, 0)?);
        }
        Ok(decoder
            .with_entry(index, |entry, mark| see(Raw(entry), mark))
            .map_err(Stop::Limit)??)
    }
}
