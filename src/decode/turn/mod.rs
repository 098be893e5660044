//! The assistant's turn as it unfolds: what the four dialects share.
//!
//! A dialect reads an event's records and calls the methods here, which queue chunks. Any of them
//! may find the scratch full; [`Turn::transact`] then undoes the event, to be read again later.

mod blocks;
mod content;
mod ending;
mod notes;
mod response;

pub(super) use blocks::{Block, Flags};
pub(super) use ending::{Ending, Reason};
pub(super) use notes::Note;
pub(super) use response::Counts;

use super::Keep;
use super::read::Source;
use super::report::Report;
use super::scratch::{Full, Lane, Scratch, Span};
use crate::failure::Code;

/// Why the reading of an event stopped early.
#[derive(Clone, Copy, Debug)]
pub(super) enum Halt {
    Full,
    /// The stream has failed, and the report says why.
    Failed,
}

impl From<Full> for Halt {
    fn from(Full: Full) -> Self {
        Self::Full
    }
}

/// What the ending depends on. It counts blocks whether they are kept or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Progress {
    /// How many blocks have been yielded.
    pub(super) yielded: u32,
    /// The highest of the blocks' index keys, and whether any came twice or out of order.
    highest_key: u64,
    keys_repeat: bool,
    pub(super) has_block: bool,
    pub(super) has_call: bool,
    /// The client must run something that is not a function.
    pub(super) needs_action: bool,
    /// The provider gave up on a call.
    pub(super) abandoned_call: bool,
    /// A call may have been cut, which only a limit excuses.
    pub(super) unfinished_call: bool,
    /// An open block that is not kept was forgotten, to save room.
    pub(super) forgot_block: bool,
    /// One of those was a call with no arguments yet.
    pub(super) forgot_bare_call: bool,
    /// Content has come in streamed form, so a snapshot of the whole reply adds nothing.
    pub(super) streamed: bool,
    pub(super) reason: Option<Reason>,
    /// No content has followed the last reason.
    pub(super) settled: bool,
    pub(super) marker: bool,
    /// The present event is not framed by SSE.
    pub(super) is_bare: bool,
}

/// What the present event has done to the blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    None,
    Delta(SoleDelta),
    SeveralDeltas,
    /// The table of blocks has changed.
    Changed,
}

/// A value of the event that was added to a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SoleDelta {
    pub(super) source: Source,
    /// Where the block lies in the table.
    block: u32,
}

impl Effect {
    pub(super) fn sole_delta(self) -> Option<SoleDelta> {
        if let Self::Delta(delta) = self { Some(delta) } else { None }
    }

    /// `delta` is `None` for text that is not one value of the event.
    #[inline]
    fn add(&mut self, delta: Option<SoleDelta>) {
        *self = match (*self, delta) {
            (Self::None, Some(delta)) => Self::Delta(delta),
            (Self::Changed, _) => Self::Changed,
            _ => Self::SeveralDeltas,
        };
    }
}

/// The state that outlasts an event, beside the scratch.
#[derive(Clone, Debug)]
pub(super) struct Ledger {
    pub(super) keep: Keep,
    pub(super) progress: Progress,
    pub(super) effect: Effect,
    pub(super) counts: Counts,
    pub(super) report: Report,
}

impl Ledger {
    pub(super) const START: Self = Self {
        keep: Keep::ALL,
        progress: Progress {
            yielded: 0,
            highest_key: 0,
            keys_repeat: false,
            has_block: false,
            has_call: false,
            needs_action: false,
            abandoned_call: false,
            unfinished_call: false,
            forgot_block: false,
            forgot_bare_call: false,
            streamed: false,
            reason: None,
            settled: false,
            marker: false,
            is_bare: false,
        },
        effect: Effect::None,
        counts: Counts::NONE,
        report: Report::EMPTY,
    };
}

pub(super) struct Turn<'a> {
    pub(super) scratch: Scratch<'a>,
    pub(super) ledger: &'a mut Ledger,
}

impl Turn<'_> {
    /// Runs `read`. If the scratch is too small for it, leaves the turn as it was.
    ///
    /// The counts and the members of `response` are not undone, as setting them twice is harmless.
    #[inline]
    pub(super) fn transact(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        const GROWING: [Lane; 7] = {
            let (entries, places) = (Lane::ENTRIES, Lane::PLACES);
            [entries, Lane::NOTES, places, Lane::PATHS, Lane::BLOCKS, Lane::QUEUE, Lane::OUT]
        };
        let (progress, mut lens) = (self.ledger.progress, [0; GROWING.len()]);
        lens.iter_mut().zip(&GROWING).for_each(|(len, &lane)| *len = self.scratch.len(lane));
        self.ledger.effect = Effect::None;
        let result = read(self);
        if let Err(Halt::Full) = result {
            self.undo_blocks();
            self.ledger.progress = progress;
            GROWING.iter().zip(&lens).for_each(|(&lane, &len)| self.scratch.truncate(lane, len));
        }
        self.scratch.truncate(Lane::UNDO, 0);
        result
    }

    /// Drops what only the chunks that have been handed out needed.
    #[inline]
    pub(super) fn tidy(&mut self) {
        if self.scratch.len(Lane::NOTES) | self.scratch.len(Lane::PATHS) != 0 && !self.keeps_open()
        {
            self.scratch.truncate(Lane::NOTES, 0);
            self.scratch.truncate(Lane::PATHS, 0);
        }
        self.scratch.truncate(Lane::QUEUE, 0);
        self.scratch.truncate(Lane::OUT, 0);
    }

    pub(super) fn keeps(&self, keep: Keep) -> bool {
        self.ledger.keep.any_of(keep)
    }

    /// Puts bytes of our own in the scratch, until the next event.
    pub(super) fn literal(&mut self, bytes: &[u8]) -> Result<Span, Full> {
        let start = self.scratch.len(Lane::OUT);
        self.must(|scratch| scratch.push(Lane::OUT, bytes))?;
        Ok(self.scratch.since(Lane::OUT, start))
    }

    /// Writes what a meter, which is never full, can do without.
    fn must(
        &mut self,
        write: impl FnOnce(&mut Scratch<'_>) -> Result<(), Full>,
    ) -> Result<(), Full> {
        write(&mut self.scratch)
            .or_else(|full| (self.ledger.keep == Keep::NOTHING).then_some(()).ok_or(full))
    }

    /// A value that the start of its event showed to be needless turned out to be needed.
    fn contradiction(&mut self) -> Halt {
        self.malformed("an event contradicts itself")
    }

    pub(super) fn fail(&mut self, code: Code<'_>, message: &str) -> Halt {
        self.ledger.report.set(code, &[message]);
        Halt::Failed
    }

    pub(super) fn malformed(&mut self, message: &str) -> Halt {
        self.fail(Code::MALFORMED_RESPONSE, message)
    }
}
