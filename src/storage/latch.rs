//! Makes a refusal stick, so that a caller who ignores it cannot leave a silent hole.

use super::Limit;
use crate::chunk::Chunk;
use crate::digest::Digest;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Latch {
    /// Why a chunk was refused, and how to know that chunk again.
    refused: Option<(Limit, u64)>,
}

impl Latch {
    pub(crate) const OPEN: Self = Self { refused: None };

    /// Awaits no chunk, so it refuses them all.
    pub(crate) const fn shut(limit: Limit) -> Self {
        Self { refused: Some((limit, 0)) }
    }

    pub(crate) fn limit(&self) -> Option<Limit> {
        self.refused.map(|(limit, _)| limit)
    }

    /// After a refusal, lets only the refused chunk try again.
    pub(crate) fn admit(&self, chunk: &Chunk<'_>) -> Result<(), Limit> {
        match self.refused {
            Some((limit, awaited)) if awaited != Digest::fingerprint(chunk) => Err(limit),
            _ => Ok(()),
        }
    }

    /// Notes whether an admitted chunk was refused.
    pub(crate) fn record(&mut self, chunk: &Chunk<'_>, refusal: Option<&Limit>) {
        self.refused = refusal.map(|&limit| (limit, Digest::fingerprint(chunk)));
    }
}
