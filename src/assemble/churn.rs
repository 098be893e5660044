//! Bounds the work of ids and names that shrink and grow by turns.
//!
//! All other content only grows, which is what makes repacking cheap. In crowded storage, two such
//! ids could push all that lies between them back and forth without end.

use super::edit::Edit;
use crate::storage::{Limit, Part, Slot};

const MOST_REGROWTHS: u8 = 64;

/// How often an id or a name that had shrunk grew again while the storage was crowded.
#[derive(Clone, Copy, Debug)]
pub(super) struct Churn(u8);

impl Churn {
    pub(super) const NONE: Self = Self(0);

    /// Counts one regrowth, after which `used` of the storage's bytes are taken.
    pub(super) fn admit(&mut self, used: usize, capacity: usize) -> Result<(), Limit> {
        if used.saturating_add(used / 2) <= capacity {
            return Ok(());
        }
        if self.0 >= MOST_REGROWTHS {
            return Err(Limit::Bytes);
        }
        self.0 += 1;
        Ok(())
    }
}

impl Edit<'_> {
    pub(super) fn shrinks(&self, slot: &Slot) -> bool {
        self.lengths(slot).any(|(old, new)| new < old)
    }

    pub(super) fn regrows(&self, slot: &Slot) -> bool {
        slot.held.has_shrunk
            && self.close.is_none()
            && self.lengths(slot).any(|(old, new)| new > old)
    }

    /// Of each part that is replaced.
    fn lengths(&self, slot: &Slot) -> impl Iterator<Item = (usize, usize)> {
        let parts = Part::ALL.iter().zip(&self.replace);
        parts.filter_map(|(part, text)| text.map(|text| (slot.len(*part), text.len())))
    }
}
