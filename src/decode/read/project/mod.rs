//! Scans an event, and captures the values at the paths that its format lists.

mod capture;

use self::capture::Capture;
use super::key::Key;
use super::record::{Event, Group, RECORD_BYTES, Record};
use super::template::{self, Fit, Template};
use super::{Field, Need, Row};
use crate::decode::Keep;
use crate::decode::scratch::{Full, Lane, Scratch, Span};
use crate::json::{Number, Scanner, Sink, Stop};

/// The deepest path in any table, arrays included.
const MOST_DEPTH: usize = 9;
const NO_ROW: u8 = u8::MAX;
/// One byte of input takes at most this much room: itself, and its share of a record.
const ROOM_A_BYTE: usize = 10;
/// The room that any one byte may need.
const ROOM_TO_START: usize = 2 * RECORD_BYTES as usize;
/// A meter reads a list's elements early, to make room, once the event has taken this much.
const SPILL_BYTES: u32 = 192;
/// The room that a meter leaves for reading the event.
const METER_RESERVE: usize = 64;
/// How much of an error is captured: the values, and the bytes of each.
const EVIDENCE_COUNT: u8 = 32;
const EVIDENCE_BYTES: u32 = 4096;
const METER_MESSAGE_BYTES: u32 = 288;

/// What to capture.
pub(in crate::decode) struct Plan<'a> {
    pub(in crate::decode) root: &'static Row,
    pub(in crate::decode) keep: Keep,
    /// The fields that are known already.
    pub(in crate::decode) known: u64,
    /// Empty strings and `false` are values like any other.
    pub(in crate::decode) exact: bool,
    pub(in crate::decode) need: &'a dyn Fn(&Event<'_, '_>, Field) -> Need,
}

/// An open container that lies on a path.
#[derive(Clone, Copy, Debug)]
struct Frame {
    /// Where its own record, or else the first one inside it, lies.
    first: u32,
    row: u8,
    is_array: bool,
    is_recorded: bool,
    is_whole: bool,
}

/// A value that is being captured, and is not looked into.
#[derive(Clone, Copy, Debug)]
struct Leaf {
    start: u32,
    /// How many more of its bytes to capture.
    room: u32,
    source: u16,
    may_vary: bool,
    field: Field,
    cut: bool,
    absent: bool,
    /// It counts even if it is empty.
    exact: bool,
    steers: bool,
}

/// The state between two pieces of an event.
#[derive(Clone, Copy, Debug)]
pub(in crate::decode) struct Projector {
    scanner: Scanner,
    place: Place,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    frames: [Frame; MOST_DEPTH],
    depth: u8,
    /// The row of the last key.
    row: u8,
    /// How many open containers are being captured whole.
    wholes: u8,
    evidence: u8,
    in_key: bool,
    had_choice: bool,
    /// The depth of the open object that is to leave no record, or 0.
    unwanted: u8,
    /// The open choice has said that it is the one.
    first_choice: bool,
    spill: bool,
    /// The bytes of the event before the present piece, while it is short.
    scanned: u16,
    /// A value that was captured left no record, or only a cut one, so the event is no template.
    is_irregular: bool,
    /// What was captured depends on the state of the turn.
    has_asked: bool,
    leaf: Option<Leaf>,
    seen: u64,
    /// The fields seen since an object last began or ended.
    seen_lately: u64,
    key: Key,
}

impl Projector {
    pub(in crate::decode) const START: Self = Self {
        scanner: Scanner::new(),
        place: Place {
            frames: [Frame {
                first: 0,
                row: 0,
                is_array: false,
                is_recorded: false,
                is_whole: false,
            }; MOST_DEPTH],
            depth: 0,
            row: NO_ROW,
            wholes: 0,
            evidence: 0,
            in_key: false,
            had_choice: false,
            unwanted: 0,
            first_choice: false,
            spill: false,
            scanned: 0,
            is_irregular: false,
            has_asked: false,
            leaf: None,
            seen: 0,
            seen_lately: 0,
            key: Key::EMPTY,
        },
    };

    /// Begins an event that is to be scanned.
    pub(in crate::decode) fn begin(&mut self, scratch: &mut Scratch<'_>) {
        drop_event(scratch);
        *self = Self::START;
    }

    /// Takes a whole event that fits the template.
    pub(in crate::decode) fn take(
        &mut self,
        scratch: &mut Scratch<'_>,
        template: &Template,
        fit: &Fit,
        input: &[u8],
    ) -> Result<(), Full> {
        drop_event(scratch);
        self.place.seen = template.fill(scratch, fit, input)?;
        Ok(())
    }

    /// Makes a template of the event that has just been scanned, if `input` ends with all of it,
    /// and says whether it did.
    #[inline]
    pub(in crate::decode) fn end(
        &self,
        scratch: &mut Scratch<'_>,
        template: &mut Template,
        input: &[u8],
    ) -> bool {
        let len = usize::from(self.place.scanned);
        let json = input.len().checked_sub(len).and_then(|start| input.get(start..));
        let is_fit = template::IS_USED && len <= template::MOST_BYTES && !self.place.is_irregular;
        let Some(json @ [b'{', ..]) = json.filter(|_| is_fit) else { return false };
        template.remember(scratch, json, self.place.seen, self.place.has_asked);
        true
    }

    /// A line end or other bytes that are not the event's lie within it.
    pub(in crate::decode) fn interrupt(&mut self) {
        self.place.is_irregular = true;
    }

    /// Scans as much of `input` from `from` as is sure to fit, and says where and why it stopped.
    #[inline(never)]
    pub(in crate::decode) fn scan(
        &mut self,
        scratch: &mut Scratch<'_>,
        plan: &Plan<'_>,
        input: &[u8],
        from: usize,
    ) -> Result<(usize, Stop), Full> {
        let mut piece = input;
        if plan.keep != Keep::NOTHING {
            let spare = scratch.free().checked_sub(ROOM_TO_START).ok_or(Full)?;
            let fits = spare.saturating_sub(ROOM_TO_START) / ROOM_A_BYTE;
            piece = input.get(..from + fits.max(1)).unwrap_or(input);
        }
        let mut capture = Capture::resume(&mut self.place, scratch, plan, piece, from);
        let (at, stop) = self.scanner.scan(piece, from, &mut capture);
        capture.suspend(at);
        self.place.scanned =
            self.place.scanned.saturating_add(u16::try_from(at - from).unwrap_or(u16::MAX));
        Ok((at, stop))
    }

    /// Goes on as if `[` had been scanned. Nothing in such an event is captured.
    pub(in crate::decode) fn enter_array(&mut self) {
        self.scanner = Scanner::IN_ARRAY;
        self.interrupt();
    }

    /// Adds a line end to the containers that are being captured.
    pub(in crate::decode) fn keep_line_end(
        &self,
        scratch: &mut Scratch<'_>,
        byte: u8,
    ) -> Result<(), Full> {
        let is_captured = self.place.wholes > 0 || self.place.leaf.is_some_and(|it| it.room > 0);
        if is_captured { scratch.push(Lane::EVENT, &[byte]) } else { Ok(()) }
    }

    pub(in crate::decode) fn event(&self, scratch: &Scratch<'_>) -> Group {
        Group::new(0, scratch.len(Lane::RECORDS), self.place.seen)
    }

    /// The elements that a meter must read before it scans on.
    pub(in crate::decode) fn spill(&self, scratch: &Scratch<'_>) -> Option<Group> {
        let list = self.place.innermost().filter(|_| self.place.spill)?;
        Some(Group::new(list.first, scratch.len(Lane::RECORDS), self.place.seen))
    }

    pub(in crate::decode) fn drop_spill(&mut self, scratch: &mut Scratch<'_>) {
        self.place.spill = false;
        self.interrupt();
        drop_records(scratch, self.place.innermost().map_or(0, |list| list.first));
    }
}

impl Place {
    #[inline]
    fn innermost(&self) -> Option<&Frame> {
        self.frames.get(usize::from(self.depth).wrapping_sub(1))
    }
}

fn drop_records(scratch: &mut Scratch<'_>, first: u32) {
    if first < scratch.len(Lane::RECORDS) {
        scratch.truncate(Lane::EVENT, Record::read(scratch, first).raw.start);
        scratch.truncate(Lane::RECORDS, first);
    }
}

#[inline]
fn drop_event(scratch: &mut Scratch<'_>) {
    scratch.truncate(Lane::RECORDS, 0);
    scratch.truncate(Lane::EVENT, 0);
}
