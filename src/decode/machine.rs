//! The decoder's state, apart from its buffer.

use super::event_end::EventEnd;
#[cfg(feature = "salvage")]
use super::salvage_flags::Salvage;
use crate::failure::{Code, Failure};
use crate::invariant::Bug;
use crate::keep::Keep;
use crate::storage::Limit;
use crate::text::Numbered;
use crate::wire::builder::{Ending, Ledger, Repeat};
use crate::wire::dialect::Format;
use crate::wire::event::Template;
use crate::wire::frame::Framer;
use crate::wire::frame::usual::Head;
use crate::wire::op::Flags;
use crate::wire::scratch::{Halt, Lane, Lanes};

/// The start of an event whose end is in a later piece.
pub(super) const CARRY: Lane = Lane::back(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    Reading,
    /// An event has ended, and its records wait to be read. If it `repeats` the last, its one op
    /// is known without the rules.
    Interpreting {
        repeats: bool,
    },
    /// The marker or the end of input has come.
    Concluding {
        cut: bool,
    },
    /// The finish is decided, and the replay state waits to be written.
    Summing(Ending),
    /// After the queue come the usage and the finish.
    Finishing {
        ending: Ending,
        has_replay: bool,
    },
    /// Chunk JSON has ended, well or badly.
    Over {
        unreadable: bool,
    },
}

/// Why the machine stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// An entry waits in the queue.
    Entry,
    EventEnd,
    NeedsInput,
    Full,
    /// It would go faster with this many free bytes.
    Wants(u32),
    Done,
    Unreadable,
}

/// What an event like the template does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Memo {
    pub(super) repeat: Repeat,
    pub(super) head: Head,
}

/// What has been seen of the body, beside what the rules made of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seen {
    /// The bytes taken.
    pub(super) len: u64,
    /// Where the last line ended that is part of no event.
    #[cfg(feature = "relay")]
    pub(super) gap_end: u64,
    pub(super) end_of_input: bool,
    /// An event with more in it than an error has.
    pub(super) event: bool,
    /// Before the first event, a line that may have held one.
    pub(super) lost_event: bool,
    /// The sign of another format, by its position in the table of all.
    pub(super) foreign: Option<u8>,
    #[cfg(feature = "salvage")]
    pub(super) salvage: Salvage,
}

impl Seen {
    const NOTHING: Self = Self {
        len: 0,
        #[cfg(feature = "relay")]
        gap_end: 0,
        end_of_input: false,
        event: false,
        lost_event: false,
        foreign: None,
        #[cfg(feature = "salvage")]
        salvage: Salvage::NONE,
    };
}

/// The two take turns in one place, as a meter has no room for both.
#[derive(Clone, Debug)]
pub(super) enum Aside {
    Template(Template),
    #[cfg(feature = "aws-frames")]
    Frame(crate::wire::frame::aws::Deframer),
}

impl Aside {
    #[inline(always)]
    pub(super) fn template(&mut self) -> Option<&mut Template> {
        match self {
            Self::Template(template) => Some(template),
            #[cfg(feature = "aws-frames")]
            Self::Frame(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Machine {
    pub(super) format: Format,
    /// The host's choice, which chunk JSON does not heed.
    pub(super) keep: Keep,
    #[cfg(feature = "markup")]
    pub(super) markup: crate::markup::Markup,
    pub(super) stops_at_events: bool,
    /// The provider's own names for its error are wanted.
    #[cfg(feature = "translate")]
    pub(super) keeps_error_names: bool,
    pub(super) ledger: Ledger,
    pub(super) lanes: Lanes,
    pub(super) phase: Phase,
    pub(super) framer: Framer,
    /// The present event's [dropped tags](crate::wire::event::Event::dropped_tags), from the resumable reader.
    pub(super) dropped_tags: u32,
    pub(super) aside: Aside,
    pub(super) memo: Option<Memo>,
    pub(super) seen: Seen,
    /// How many entries of the queue may be handed out.
    pub(super) released: u32,
    /// The end of the present event. It is told, if at all, once its chunks are handed out.
    pub(super) event_end: EventEnd,
    pub(super) owes_event_end: bool,
    /// The carry is not a usual event after all, and goes to the resumable reader.
    pub(super) drains_carry: bool,
    /// The scratch was full, and has not been replaced since.
    pub(super) stalled: bool,
}

impl Machine {
    /// Inlined, so that it is built in place, and its empty text fields are not in flash.
    #[inline(always)]
    pub(super) const fn new(format: Format) -> Self {
        Self {
            format,
            keep: Keep::ALL,
            #[cfg(feature = "markup")]
            markup: crate::markup::Markup::NONE,
            stops_at_events: false,
            #[cfg(feature = "translate")]
            keeps_error_names: false,
            ledger: Ledger::new(),
            lanes: Lanes::EMPTY,
            phase: Phase::Reading,
            framer: Framer::START,
            dropped_tags: 0,
            aside: Aside::Template(Template::NONE),
            memo: None,
            seen: Seen::NOTHING,
            released: 0,
            event_end: EventEnd::NONE,
            owes_event_end: false,
            drains_carry: false,
            stalled: false,
        }
    }

    /// Starts a new stream, with the same settings.
    pub(super) fn reset(&mut self) {
        #[cfg(feature = "salvage")]
        let reads_on = self.seen.salvage.is(Salvage::WANTED);
        self.ledger.reset();
        self.lanes.clear();
        (self.phase, self.framer, self.memo, self.seen) =
            (Phase::Reading, Framer::START, None, Seen::NOTHING);
        (self.released, self.owes_event_end, self.drains_carry, self.stalled) =
            (0, false, false, false);
        #[cfg(feature = "salvage")]
        self.seen.salvage.set(Salvage::WANTED, reads_on);
    }

    /// Takes the host's settings, and says whether it still could.
    pub(super) fn configure(&mut self, format: Format, keep: Keep) -> bool {
        if self.is_untouched() {
            (self.format, self.keep) = (format, keep);
            self.ledger.keep = Self::kept(format, keep);
            #[cfg(feature = "markup")]
            self.make_way_for_markup();
        }
        self.is_untouched()
    }

    /// What is kept, if the host has chosen `keep`.
    pub(super) const fn kept(format: Format, keep: Keep) -> Keep {
        if matches!(format, Format::Chunks) { Keep::ALL } else { keep }
    }

    pub(super) fn is_untouched(&self) -> bool {
        self.seen.len == 0 && !self.stalled
    }

    pub(super) fn end(&mut self) {
        self.seen.end_of_input = true;
        if core::mem::take(&mut self.stalled) && !self.is_decided() {
            self.ledger.report.set(Code::LIMIT_EXCEEDED, &[Limit::Scratch.as_str()]);
            self.give_up();
        }
    }

    /// Ends with the host's failure, unless the finish is decided already.
    pub(super) fn stop(&mut self, ending: Ending, failure: &Failure<'_>) {
        self.phase = match self.phase {
            _ if self.is_decided() => return,
            _ if self.format.is_chunks() && self.ledger.progress.is(Flags::MARKER) => {
                Phase::Over { unreadable: false }
            }
            #[cfg(feature = "salvage")]
            _ if self.seen.salvage.is(Salvage::FAILED) => {
                Phase::Finishing { ending: Ending::Error, has_replay: false }
            }
            Phase::Summing(Ending::Error) => {
                Phase::Finishing { ending: Ending::Error, has_replay: false }
            }
            _ => {
                self.ledger.report.adopt(failure);
                Phase::Finishing { ending, has_replay: false }
            }
        };
    }

    fn is_decided(&self) -> bool {
        matches!(self.phase, Phase::Finishing { .. } | Phase::Over { .. })
    }

    /// Ends with the failure that the report holds, and with no need of room.
    #[cold]
    #[inline(never)]
    pub(super) fn give_up(&mut self) {
        self.phase = if self.format.is_chunks() {
            let line = Numbered::new("line ", self.framer.event_line());
            self.ledger.report.prefix(&[line.as_str(), ": "]);
            self.ledger.report.set_request_id(None);
            Phase::Over { unreadable: true }
        } else {
            Phase::Finishing { ending: Ending::Error, has_replay: false }
        };
    }

    /// Ends as `INVARIANT`, and hands out nothing that was queued.
    #[cold]
    pub(super) fn abandon(&mut self) {
        let _: Halt = self.ledger.fail(Code::INVARIANT, Bug::MESSAGE);
        self.released = 0;
        self.give_up();
    }
}
