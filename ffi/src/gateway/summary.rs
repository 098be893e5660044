//! What a gateway logs of a reply.

use chunkfold::Summary;

use crate::growable::{Growable, size_through};
use crate::stream::{chunkfold_outcome, outcome_kind};
use crate::types::*;

/// What is known of a reply that a translator or a relay passes on.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_summary {
    /// `sizeof` this struct.
    pub size: usize,
    /// How it turned out, or would if it were cut now. One that ends in an error has failed,
    /// whatever the provider said.
    pub outcome: chunkfold_outcome,
    /// The code of its failure, or empty.
    pub code: chunkfold_str,
    /// The source's id for the reply, or empty.
    pub id: chunkfold_str,
    /// The model that the source names, or empty.
    pub model: chunkfold_str,
    /// How many calls were judged runnable. They have gone out only if none was rejected.
    pub runnable_calls: usize,
    /// How many calls were rejected.
    pub rejected_calls: usize,
}

// SAFETY: it starts with its size, and holds only numbers and views.
unsafe impl Growable for chunkfold_summary {
    const FIRST_SIZE: usize = size_through!(rejected_calls);
}

impl From<Summary<'_>> for chunkfold_summary {
    fn from(summary: Summary<'_>) -> Self {
        Self {
            size: size_of::<Self>(),
            outcome: outcome_kind(&summary.outcome),
            code: summary.outcome.failure().map_or("", |it| it.code.as_str()).into(),
            id: summary.id.unwrap_or("").into(),
            model: summary.model.unwrap_or("").into(),
            runnable_calls: summary.runnable_calls,
            rejected_calls: summary.rejected_calls,
        }
    }
}
