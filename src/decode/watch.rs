//! What a relay must know of the bytes that the decoder has taken.

use super::Decoder;
use super::machine::Phase;
use crate::storage::Buffer;
use crate::wire::op::{Flags, Reason};

impl<B: Buffer> Decoder<B> {
    /// The offset at which the last line ended that is part of no event, such as a comment.
    #[inline]
    pub(crate) fn gap_end(&self) -> u64 {
        self.machine.seen.gap_end
    }

    /// Whether no more events will be read.
    #[inline]
    pub(crate) fn is_ending(&self) -> bool {
        self.machine.phase != Phase::Reading || self.machine.seen.end_of_input
    }

    /// Whether it has a reason for stopping that would fail the reply as it stands. A filter
    /// is a finish of its own.
    #[inline]
    pub(crate) fn looks_failed(&self) -> bool {
        let progress = &self.machine.ledger.progress;
        match progress.reason {
            None | Some(Reason::Limit | Reason::Paused | Reason::Filtered) => false,
            Some(Reason::Normal) => !progress.is(Flags::HAS_BLOCK) || progress.doubt.is_some(),
            Some(_) => true,
        }
    }

    /// Whether it has seen events of another dialect, whose calls it cannot judge, and none of its own.
    #[inline]
    pub(crate) fn looks_foreign(&self) -> bool {
        // Frames that it does not read show no sign, so any may be another dialect's.
        let may_be_foreign = self.machine.seen.foreign.is_some() || self.is_framed();
        may_be_foreign && !self.machine.ledger.progress.is(Flags::RECOGNISED)
    }

    pub(crate) fn has_error_status(&self) -> bool {
        self.machine.ledger.report.has_error_status()
    }

    /// Whether a block has begun that is no function, and that the client may have to run.
    #[inline]
    pub(crate) fn may_need_action(&self) -> bool {
        self.machine.ledger.progress.is(Flags::NEEDS_ACTION | Flags::MAY_NEED_ACTION)
    }

    /// Whether the events stand in one JSON array.
    #[inline]
    pub(crate) fn is_in_array(&self) -> bool {
        self.machine.framer.is_in_array()
    }

    /// Whether the body is made of binary frames.
    #[inline]
    pub(crate) fn is_framed(&self) -> bool {
        self.machine.framer.is_framed()
    }

    /// The number of the last event, if it had one.
    #[inline]
    pub(crate) fn sequence(&self) -> Option<u32> {
        self.machine.ledger.progress.sequence()
    }
}
