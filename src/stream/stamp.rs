//! Tells whether a stream changed between two calls of a writer.

use super::Stream;
use super::state::Phase;
use crate::storage::Storage;

/// The stream as a writer first saw it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stamp(Option<(u64, usize, Phase, bool)>);

impl Stamp {
    pub(super) const NONE: Self = Self(None);

    pub(super) fn fits<S: Storage>(&mut self, stream: &Stream<S>) -> bool {
        let has_fault = stream.state.faults.failure().is_some();
        let now =
            (stream.chunk_count(), stream.reply().content_len(), stream.state.phase, has_fault);
        *self.0.get_or_insert(now) == now
    }
}
