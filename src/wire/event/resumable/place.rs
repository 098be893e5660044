//! How far the resumable reader has come, and what it is to capture.

use super::key::SplitKey;
use crate::keep::Keep;
use crate::wire::event::print::Fold;
use crate::wire::event::record::Record;
use crate::wire::event::table::{MOST_DEPTH, Row};
use crate::wire::event::view::{Event, Group, Object};
use crate::wire::scratch::{Lane, Scratch};

pub(crate) const RECORDS: Lane = Lane::back(2);
/// What has been captured of the event's values.
pub(crate) const BYTES: Lane = Lane::back(3);

pub(super) const NO_ROW: u8 = u8::MAX;

/// How much of a value is needed, given what the event has shown so far.
///
/// The one-pass reader never asks, so an answer must change nothing but the room that is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// What its schema says.
    AsListed,
    /// Its bytes, if the host keeps any of this.
    For(Keep),
    /// A print of a call's arguments.
    Print,
    /// Not even as a part of the object around it. Of a string, only its presence is noted; an
    /// object leaves no record.
    Nothing,
}

/// What a dialect can see of an event that is still being read: the first few values of an object.
/// Looking no further keeps a huge event linear.
pub(crate) struct Sight<'e> {
    pub(super) event: &'e Event<'e>,
    /// Where the values begin of the object that is asked about, and of the one around the value.
    pub(super) own: u32,
    pub(super) around: u32,
}

impl<'e> Sight<'e> {
    pub(crate) fn root<T: Object<'e>>(&self) -> T {
        self.from(0)
    }

    pub(crate) fn own<T: Object<'e>>(&self) -> T {
        self.from(self.own)
    }

    pub(crate) fn around<T: Object<'e>>(&self) -> T {
        self.from(self.around)
    }

    fn from<T: Object<'e>>(&self, start: u32) -> T {
        T::new(Group::new(self.event, start, u32::MAX, 16))
    }
}

type Sign = fn(&[u8]) -> Option<u8>;

/// What to capture.
pub(crate) struct Plan<'a> {
    pub(crate) root: &'static Row,
    pub(crate) keep: Keep,
    /// The most bytes of the reply's id or model.
    pub(crate) identity_bytes: u32,
    /// The room that a meter has for the event.
    pub(crate) meter_bytes: u32,
    pub(crate) need: &'a dyn Fn(&Scratch<'_>, &Sight<'_>, u8) -> Need,
    /// Is shown the keys at the top, until it has an answer for [`Reader::sign`](super::Reader::sign).
    pub(crate) sign: Option<Sign>,
}

/// An open container that lies on a path.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed)] // A meter's 2 KB are tight.
pub(super) struct Frame {
    /// The position of its own record, or else of the first one inside it.
    pub(super) first: u32,
    /// The position of its row in the table around it.
    pub(super) row: u8,
    pub(super) is_list: bool,
    pub(super) kept: Kept,
}

/// What there is of a container itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kept {
    Nothing,
    Record,
    /// A record, and its bytes.
    Whole,
}

/// A value that is being captured, and is not looked into. Its record is the last.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf {
    /// How many more of its bytes to capture.
    pub(super) room: u32,
    pub(super) row: u8,
    pub(super) is_cut: bool,
}

/// What is being made of the present key or value, beside capturing it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Gathering {
    Nothing,
    Key(SplitKey),
    Print(Fold),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub(super) frames: [Frame; MOST_DEPTH],
    pub(super) depth: u8,
    pub(super) is_error_body: bool,
    /// The row of the last key.
    pub(super) row: u8,
    pub(super) leaf: Option<Leaf>,
    pub(super) gathering: Gathering,
    /// How many open containers are being captured whole.
    pub(super) wholes: u8,
    /// How many of an error's values have come, and whether its message is among them.
    pub(super) evidence: u8,
    pub(super) has_message: bool,
    /// The depth of the open object that is to leave no record, or 0.
    pub(super) unwanted: u8,
    pub(super) had_choice: bool,
    /// What the open choice has said of itself.
    pub(super) is_first_choice: Option<bool>,
    pub(super) dropped_tags: u32,
    pub(super) sign: Option<u8>,
    /// The fields whose last value was not captured, since an object last began or ended.
    pub(super) skipped: u32,
    /// A meter must read the elements of the innermost list.
    pub(super) spills: bool,
}

impl Place {
    pub(super) const START: Self = Self {
        frames: [Frame { first: 0, row: 0, is_list: false, kept: Kept::Nothing }; MOST_DEPTH],
        depth: 0,
        is_error_body: false,
        row: NO_ROW,
        leaf: None,
        gathering: Gathering::Nothing,
        wholes: 0,
        evidence: 0,
        has_message: false,
        unwanted: 0,
        had_choice: false,
        is_first_choice: None,
        dropped_tags: 0,
        sign: None,
        skipped: 0,
        spills: false,
    };

    #[inline]
    pub(super) fn innermost(&self) -> Option<&Frame> {
        self.frames.get(usize::from(self.depth).wrapping_sub(1))
    }
}

pub(super) fn record_count(scratch: &Scratch<'_>) -> u32 {
    scratch.len(RECORDS) / Record::BYTES
}
