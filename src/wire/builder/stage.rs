//! What the present event needs while it is read, and then while its ops are done.

use crate::invariant::{Bug, bug};
use crate::wire::event::Reader;
use crate::wire::op::Ops;

/// The two take turns in one place, as a meter has no room for both.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stage {
    Reading(Reader),
    Doing(Ops),
}

impl Stage {
    #[inline]
    pub(crate) fn reader(&mut self) -> Result<&mut Reader, Bug> {
        if let Self::Reading(reader) = self { Ok(reader) } else { Err(bug()) }
    }

    /// Asking for them ends the reading.
    #[inline]
    pub(crate) fn ops(&mut self) -> &mut Ops {
        loop {
            match self {
                Self::Doing(ops) => return ops,
                Self::Reading(_) => self.end_reading(),
            }
        }
    }

    // Inlined, these two would put a copy of the stage in the frames of the deepest calls.

    #[inline(never)]
    pub(crate) fn begin_reading(&mut self) {
        *self = Self::Reading(Reader::START);
    }

    #[inline(never)]
    fn end_reading(&mut self) {
        *self = Self::Doing(Ops::NONE);
    }
}
