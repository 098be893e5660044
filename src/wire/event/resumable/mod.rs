//! Reads any event, in pieces of any size, and captures no more of it than is needed.

mod capture;
mod key;
mod place;
#[cfg(feature = "aws-frames")]
mod wording;

pub(crate) use place::{BYTES, Need, Plan, RECORDS, Sight};
#[cfg(feature = "aws-frames")]
pub(crate) use wording::lengthen_wording;

use self::capture::{Capture, drop_records};
use self::place::Place;
use super::record::{Record, Tag};
use crate::invariant::{Bug, OrBug};
use crate::json::{Scanner, Stop};
use crate::keep::Keep;
use crate::wire::scratch::{Halt, Scratch};

/// One byte of input takes at most this much room: itself, and its share of a record.
const ROOM_A_BYTE: usize = 10;
/// The room that any one byte may need.
const ROOM_TO_START: usize = Record::BYTES as usize + 2;

/// The state between two pieces of an event.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader {
    scanner: Scanner,
    place: Place,
}

impl Reader {
    pub(crate) const START: Self = Self { scanner: Scanner::new(), place: Place::START };

    /// Scans as much of `input` from `from` as is sure to fit, and says where and why it stopped.
    #[inline(never)]
    pub(crate) fn scan(
        &mut self,
        scratch: &mut Scratch<'_>,
        plan: &Plan<'_>,
        input: &[u8],
        from: usize,
    ) -> Result<(usize, Stop), Halt> {
        let mut piece = input;
        if plan.keep != Keep::NOTHING {
            let spare = scratch.free().checked_sub(ROOM_TO_START).ok_or(Halt::Full)?;
            let fits = spare.saturating_sub(ROOM_TO_START) / ROOM_A_BYTE;
            piece = input.get(..from + fits.max(1)).unwrap_or(input);
        }
        let mut capture = Capture::resume(&mut self.place, scratch, plan, piece, from)?;
        let (at, stop) = self.scanner.scan(piece, from, &mut capture);
        capture.suspend(at)?;
        Ok((at, stop))
    }

    /// Whether to read the event as an error's body. That cannot change once its object is open.
    pub(crate) fn is_error_body(&mut self, is_error: bool) -> bool {
        if self.place.depth == 0 {
            self.place.is_error_body = is_error;
        }
        self.place.is_error_body
    }

    /// Adds a line end to the values that are being captured.
    pub(crate) fn keep_line_end(&self, scratch: &mut Scratch<'_>, byte: u8) -> Result<(), Halt> {
        let is_captured = self.place.wholes > 0 || self.place.leaf.is_some_and(|it| it.room > 0);
        if is_captured { scratch.push(BYTES, &[byte]) } else { Ok(()) }
    }

    pub(crate) fn sign(&self) -> Option<u8> {
        self.place.sign
    }

    pub(crate) fn dropped_tags(&self) -> u32 {
        self.place.dropped_tags
    }

    /// Whether a meter must read the event's lists so far, and then [drop](Self::drop_spill) one.
    pub(crate) fn spills(&self) -> bool {
        self.place.spills
    }

    pub(crate) fn drop_spill(&mut self, scratch: &mut Scratch<'_>) -> Result<(), Bug> {
        self.place.spills = false;
        let tags = drop_records(scratch, self.place.innermost().or_bug()?.first)?;
        self.place.dropped_tags |= tags & Tag::LISTED.bit();
        Ok(())
    }
}
