//! Tells whether a stream changed between two calls of a writer.

use core::fmt;

use super::Stream;
use super::state::Phase;
use crate::storage::Storage;

/// The stream changed while it was being written. Discard the output, and begin again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Changed;

impl fmt::Display for Changed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the stream changed while it was being written")
    }
}

impl core::error::Error for Changed {}

/// The stream as a writer first saw it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stamp(Option<(u64, usize, Phase, bool)>);

impl Stamp {
    pub(super) const NONE: Self = Self(None);

    pub(super) fn check<S: Storage>(&mut self, stream: &Stream<S>) -> Result<(), Changed> {
        let has_fault = stream.state.faults.failure().is_some();
        let now =
            (stream.chunk_count(), stream.reply().content_len(), stream.state.phase, has_fault);
        if *self.0.get_or_insert(now) == now { Ok(()) } else { Err(Changed) }
    }
}
