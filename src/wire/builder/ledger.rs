//! The builder's state.

use super::report::{AddEvidence, Report};
use super::stage::Stage;
use crate::block::Kind;
use crate::failure::Code;
use crate::invariant::{Bug, OrBug};
use crate::keep::Keep;
use crate::wire::event::{BYTES, Event, Key, Value};
use crate::wire::op::{
    Block, Blocks, Body, Counts, Doubt, Flow, NOTES, Ops, Progress, Rules, Target,
};
use crate::wire::scratch::{Halt, Lane, Lanes, Scratch, Span};

/// The replay entries, with all that markup needs; and for each block where its own entry lies.
pub(super) const ENTRIES: Lane = Lane::front(0);
pub(super) const PLACES: Lane = Lane::front(1);
/// The paths of the open call's arguments.
pub(super) const PATHS: Lane = Lane::front(3);
pub(super) const FACTS: Lane = Lane::front(5);
/// The chunks of the present event, and their text.
pub(crate) const QUEUE: Lane = Lane::front(7);
pub(crate) const OUT: Lane = Lane::front(8);

/// What the ops of the present event have done, beside any change to the progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    None,
    /// They added one string to a block or to one of its members, and its row stayed as it was.
    Delta(Target, Option<u8>, Value),
    More,
}

/// How far the present event has been read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Work {
    pub(crate) stage: Stage,
    pub(super) steps_done: u32,
    pub(crate) focus: Target,
    pub(crate) effect: Effect,
    /// What the rules have said of it.
    pub(crate) is_error: Option<bool>,
    pub(crate) mentions_call: bool,
    pub(crate) has_reason: bool,
}

impl Work {
    /// Readies it for the next event.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.stage.ops().clear();
        (self.steps_done, self.focus, self.effect) = (0, Target::NONE, Effect::None);
        (self.is_error, self.mentions_call, self.has_reason) = (None, false, false);
    }

    /// Readies it for more steps of the same event.
    pub(crate) fn restart(&mut self) {
        self.steps_done = 0;
    }
}

/// The state that outlasts a call, beside the scratch.
#[derive(Clone, Debug)]
pub(crate) struct Ledger {
    pub(crate) keep: Keep,
    /// A stream takes the chunks, and can be told that a call is withdrawn.
    pub(crate) has_stream: bool,
    /// An event has let out its chunks, and what only they needed is still there.
    pub(crate) is_untidy: bool,
    pub(crate) progress: Progress,
    pub(crate) work: Work,
    pub(crate) counts: Counts,
    pub(crate) report: Report,
}

impl Ledger {
    #[inline(always)]
    pub(crate) const fn new() -> Self {
        Self {
            keep: Keep::ALL,
            has_stream: false,
            is_untidy: false,
            progress: Progress::START,
            work: Work {
                stage: Stage::Doing(Ops::NONE),
                steps_done: 0,
                focus: Target::NONE,
                effect: Effect::None,
                is_error: None,
                mentions_call: false,
                has_reason: false,
            },
            counts: Counts::NONE,
            report: Report::new(),
        }
    }

    /// Starts a new stream, with the same settings.
    pub(crate) fn reset(&mut self) {
        (self.progress, self.counts, self.is_untidy) = (Progress::START, Counts::NONE, false);
        self.work.clear();
        self.report.reset();
    }

    /// Makes the reply an empty one, but for its usage and its facts.
    #[cfg(feature = "salvage")]
    pub(crate) fn forget_blocks(&mut self, lanes: &mut Lanes) {
        use crate::wire::op::{BLOCKS, FINDER, Flags};
        let facts = self.progress.facts;
        self.progress = Progress::START;
        self.progress.facts = facts;
        self.progress.raise(Flags::RECOGNISED);
        self.work.clear();
        self.tidy(lanes);
        [BLOCKS, FINDER].into_iter().for_each(|lane| lanes.truncate(lane, 0));
    }

    /// Drops what only the chunks that have been handed out needed.
    #[inline]
    pub(crate) fn tidy(&self, lanes: &mut Lanes) {
        if self.progress.open_kept == 0 {
            lanes.truncate(NOTES, 0);
            lanes.truncate(PATHS, 0);
        }
        lanes.truncate(QUEUE, 0);
        lanes.truncate(OUT, 0);
    }

    #[inline]
    pub(crate) fn blocks<'a>(&'a self, scratch: &'a Scratch<'a>) -> Blocks<'a> {
        Blocks::new(scratch, &self.progress, self.keep, self.work.focus)
    }

    pub(crate) fn fail(&mut self, code: Code<'_>, message: &str) -> Halt {
        self.report.set(code, &[message]);
        Halt::Failed
    }
}

/// The host's choices for markup. The ledger's own `keep` has the text, wanted or not.
#[cfg(feature = "markup")]
#[derive(Clone, Copy)]
pub(crate) struct Sifting {
    pub(crate) formats: crate::markup::Markup,
    pub(crate) keep: Keep,
}

#[cfg(feature = "markup")]
impl Sifting {
    #[inline]
    pub(crate) fn is_on(self) -> bool {
        self.formats != crate::markup::Markup::NONE
    }
}

/// The code that not every stream has. A meter has no room for it, so it is passed with each call.
#[derive(Debug)]
pub(crate) struct Extras {
    pub(crate) add_evidence: AddEvidence,
    pub(super) replay: Option<ReplayWriter>,
    pub(super) write_object: Option<WriteObject>,
}

type WriteObject = fn(&mut Builder<'_>, Lane, &str, u8) -> Result<bool, Halt>;
type MergeUsage = fn(&mut Builder<'_>, Span, &[u8]) -> Flow;

#[derive(Clone, Copy, Debug)]
pub(super) struct ReplayWriter {
    pub(super) entry: fn(&mut Builder<'_>) -> Flow,
    pub(super) state: fn(&mut Builder<'_>, &str) -> Flow,
    pub(super) merge_usage: Option<MergeUsage>,
}

impl Extras {
    /// As much of the host's choice as can be kept.
    pub(crate) const fn narrow(&self, keep: Keep) -> Keep {
        if self.replay.is_some() { keep } else { keep.without(Keep::REPLAY) }
    }
}

/// The front lanes and the ledger, for the length of one event.
pub(crate) struct Builder<'a> {
    pub(super) scratch: Scratch<'a>,
    pub(super) ledger: &'a mut Ledger,
    pub(super) event: &'a Event<'a>,
    /// The event's bytes are those of [`BYTES`], so that a chunk can point into them.
    pub(super) is_pinned: bool,
    pub(super) rules: &'static Rules,
    pub(super) extras: &'static Extras,
    /// The row that the present op works on.
    pub(super) block: Block,
    pub(super) body: Body,
    #[cfg(feature = "markup")]
    pub(super) sifting: Sifting,
}

impl<'a> Builder<'a> {
    #[inline]
    pub(crate) fn new(
        scratch: Scratch<'a>,
        ledger: &'a mut Ledger,
        rules: &'static Rules,
        extras: &'static Extras,
        event: &'a Event<'a>,
        is_pinned: bool,
        #[cfg(feature = "markup")] sifting: Sifting,
    ) -> Self {
        let block = Block::new(Target::NONE, Kind::Text, Key::NONE);
        Self {
            scratch,
            ledger,
            event,
            is_pinned,
            rules,
            extras,
            block,
            body: Body::EMPTY,
            #[cfg(feature = "markup")]
            sifting,
        }
    }

    pub(crate) fn event(&self) -> &'a Event<'a> {
        self.event
    }

    #[inline]
    pub(super) fn blocks(&self) -> Blocks<'_> {
        self.ledger.blocks(&self.scratch)
    }

    #[inline]
    pub(super) fn keeps(&self, keep: Keep) -> bool {
        self.ledger.keep.any_of(keep)
    }

    /// The JSON of a value that the schema has said is needed.
    #[inline]
    pub(super) fn json(&mut self, value: Value) -> Result<&'a [u8], Halt> {
        self.event.json(value)?.ok_or_else(|| self.fail(Doubt::Contradiction))
    }

    /// Text that lies in a front lane or in the event.
    pub(super) fn read(&self, text: Span) -> Result<&[u8], Bug> {
        match text.lane {
            BYTES => self.event.bytes.get(text.start as usize..text.end() as usize).or_bug(),
            _ => self.scratch.get(text),
        }
    }

    /// Puts text of our own where a chunk can point to it.
    pub(super) fn out(&mut self, text: &[u8]) -> Result<Span, Halt> {
        let start = self.scratch.len(OUT);
        self.scratch.push(OUT, text)?;
        Ok(self.scratch.since(OUT, start))
    }

    pub(super) fn suspect(&mut self, doubt: Doubt) {
        self.ledger.progress.doubt.get_or_insert(doubt);
    }

    #[cold]
    pub(super) fn fail(&mut self, doubt: Doubt) -> Halt {
        self.ledger.fail(Code::MALFORMED_RESPONSE, doubt.as_str())
    }
}
