//! What a gateway logs of a reply.

use super::bytes::ByteStream;
use super::outcome::Outcome;
use crate::storage::{Buffer, Storage};
use crate::usage::Usage;

/// What is known of a reply that is being passed on, for a log or a bill.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary<'a> {
    /// How it turned out, or would if it were cut now. One that ends in an error has failed,
    /// whatever the provider said.
    pub outcome: Outcome<'a>,
    /// The source's id for the reply.
    pub id: Option<&'a str>,
    /// The model that the source names.
    pub model: Option<&'a str>,
    /// The source's usage so far.
    pub usage: Option<Usage>,
    /// How many calls were judged runnable. They have gone out only if none was rejected.
    pub runnable_calls: usize,
    /// How many calls were rejected.
    pub rejected_calls: usize,
}

/// The numbers of calls with each verdict.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tally {
    pub(super) runnable: usize,
    pub(super) rejected: usize,
}

impl Tally {
    pub(crate) const NONE: Self = Self { runnable: 0, rejected: 0 };
}

impl<S: Storage, B: Buffer> ByteStream<S, B> {
    pub(crate) fn usage_so_far(&self) -> Option<Usage> {
        self.reply().usage().or_else(|| self.decoder.usage())
    }

    pub(crate) fn summary(&self, calls: Tally) -> Summary<'_> {
        Summary {
            outcome: self.outcome(),
            id: self.decoder.id(),
            model: self.decoder.model(),
            usage: self.usage_so_far(),
            runnable_calls: calls.runnable,
            rejected_calls: calls.rejected,
        }
    }
}
