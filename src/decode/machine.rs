//! Drives framing, projection and a format's rules, over a buffer of a fixed size.

use super::Keep;
use super::formats::{Format, Rules};
use super::queue::{Op, QUEUED_BYTES, Queued, text};
use super::read::{ERROR_BODY, Field, Framer, Group, Plan, Projector, Signal, Template};
use super::scratch::{Full, Lane, Lanes, Scratch};
use super::turn::{Effect, Ending, Halt, Ledger, SoleDelta, Turn};
use crate::chunk::{Chunk, Finish, ReplayState};
use crate::failure::{Code, Failure};
use crate::json::Stop;
use crate::storage::Limit;
use crate::text::Numbered;
use crate::usage::Usage;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Reading,
    /// An event has ended, and its records wait to be read.
    Interpreting,
    /// The marker or the end of input has come.
    Concluding {
        cut: bool,
    },
    /// The blocks are closed, and the replay state waits to be written.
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
    Chunk,
    NeedsInput,
    Full,
    Done,
    Unreadable,
}

#[derive(Clone, Debug)]
pub(super) struct Machine {
    pub(super) format: Format,
    /// The host's choice, which chunk JSON does not heed.
    pub(super) keep: Keep,
    pub(super) ledger: Ledger,
    pub(super) lanes: Lanes,
    /// The scratch was full, and has not been replaced since.
    pub(super) stalled: bool,
    reader: Reader,
}

#[derive(Clone, Debug)]
struct Reader {
    phase: Phase,
    framer: Framer,
    projector: Projector,
    template: Template,
    /// The present event is the template, or fits it.
    is_template: bool,
    /// All that reading an event like the template does, while the turn stays as it is.
    repeat: Option<SoleDelta>,
    input_ended: bool,
    /// An event has come that holds something of its format.
    recognised: bool,
}

impl Machine {
    pub(super) const START: Self = Self {
        format: Format::Chunks,
        keep: Keep::ALL,
        ledger: Ledger::START,
        lanes: Lanes::EMPTY,
        stalled: false,
        reader: Reader {
            phase: Phase::Reading,
            framer: Framer::START,
            projector: Projector::START,
            template: Template::NONE,
            is_template: false,
            repeat: None,
            input_ended: false,
            recognised: false,
        },
    };

    /// Goes on until there is a chunk beyond the `given` ones of the queue.
    #[inline]
    pub(super) fn run(
        &mut self,
        bytes: &mut [u8],
        given: &mut u32,
        input: &[u8],
        at: &mut usize,
    ) -> Status {
        loop {
            let queued = self.lanes.len(Lane::QUEUE) / QUEUED_BYTES;
            match self.reader.phase {
                _ if *given < queued => return Status::Chunk,
                Phase::Finishing { .. } if *given <= queued + u32::from(self.ends_with_usage()) => {
                    return Status::Chunk;
                }
                Phase::Finishing { .. } | Phase::Over { unreadable: false } => return Status::Done,
                Phase::Over { unreadable: true } => return Status::Unreadable,
                _ => *given = 0,
            }
            let Some(rules) = self.format.rules() else {
                self.lacks_format();
                continue;
            };
            self.ledger.keep = if self.format.is_chunks() { Keep::ALL } else { self.keep };
            let scratch = Scratch::new(bytes, &mut self.lanes);
            let mut turn = Turn { scratch, ledger: &mut self.ledger };
            turn.tidy();
            let advanced = self.reader.advance(self.format, rules, &mut turn, input, at);
            self.stalled = advanced.is_err();
            match advanced {
                Ok(true) => {}
                Ok(false) => return Status::NeedsInput,
                Err(Full) => return Status::Full,
            }
        }
    }

    /// The chunk that [`run`](Self::run) has found.
    #[inline]
    pub(super) fn chunk<'a>(&'a self, bytes: &'a [u8], given: u32) -> Chunk<'a> {
        let (at, end) = (given * QUEUED_BYTES, self.lanes.len(Lane::QUEUE));
        if at >= end || Format::ALL.is_empty() {
            return self.last_chunk(bytes, at == end);
        }
        let queued = Queued::read(&self.lanes, bytes, at);
        match queued.op {
            Op::Usage if self.format.is_chunks() => Chunk::Usage(self.ledger.counts.as_given()),
            Op::Finish | Op::Error | Op::Aborted if self.format.is_chunks() => {
                let report = &self.ledger.report;
                queued.finish(&self.lanes, bytes, report.request_id(), report.should_retry)
            }
            _ => queued.block_chunk(&self.lanes, bytes),
        }
    }

    pub(super) fn usage(&self) -> Option<Usage> {
        let rules = self.format.rules().filter(|_| !self.ledger.counts.is_empty())?;
        Some((rules.usage)(&self.ledger.counts))
    }

    pub(super) fn line(&self) -> u64 {
        self.reader.framer.event_line()
    }

    pub(super) fn is_untouched(&self) -> bool {
        self.reader.framer.is_untouched() && !self.stalled
    }

    pub(super) fn end(&mut self) {
        self.reader.input_ended = true;
        if core::mem::take(&mut self.stalled) && !self.is_decided() {
            self.ledger.report.set(Code::LIMIT_EXCEEDED, &[Limit::Scratch.as_str()]);
            self.reader.fail(self.format, &mut self.ledger);
        }
    }

    /// Ends with the host's failure, unless the finish is decided already.
    pub(super) fn stop(&mut self, ending: Ending, failure: &Failure<'_>) {
        if self.is_decided() {
            return;
        }
        self.reader.phase = if self.format.is_chunks() && self.ledger.progress.marker {
            Phase::Over { unreadable: false }
        } else {
            self.ledger.report.adopt(failure);
            Phase::Finishing { ending, has_replay: false }
        };
    }

    fn is_decided(&self) -> bool {
        matches!(self.reader.phase, Phase::Finishing { .. } | Phase::Over { .. })
    }

    fn ends_with_usage(&self) -> bool {
        self.format.is_dialect() && !self.ledger.counts.is_empty()
    }

    #[cold]
    fn lacks_format(&mut self) {
        let message = ["chunkfold was built without the feature ", self.format.as_str()];
        self.ledger.report.set(Code::NO_ADAPTER, &message);
        self.reader.phase = Phase::Finishing { ending: Ending::Error, has_replay: false };
    }

    #[cold]
    #[inline(never)]
    fn last_chunk<'a>(&'a self, bytes: &'a [u8], follows_queue: bool) -> Chunk<'a> {
        if let Some(usage) = self.usage().filter(|_| follows_queue && self.ends_with_usage()) {
            return Chunk::Usage(usage);
        }
        let (ending, has_replay) = match self.reader.phase {
            Phase::Finishing { ending, has_replay } => (ending, has_replay),
            _ => (Ending::Error, false),
        };
        let failure = ending.kind().is_failure().then(|| self.ledger.report.failure());
        let replay_state = (has_replay && self.format.is_dialect()).then(|| {
            let json = text(&self.lanes, bytes, self.lanes.all(Lane::OUT));
            ReplayState::trusted(json, Some(self.ledger.progress.yielded as usize))
        });
        Chunk::Finish { reason: Finish { kind: ending.kind(), failure }, replay_state }
    }
}

impl Reader {
    /// Does one piece of work, or returns false if that needs input.
    #[inline]
    fn advance(
        &mut self,
        format: Format,
        rules: &'static Rules,
        turn: &mut Turn<'_>,
        input: &[u8],
        at: &mut usize,
    ) -> Result<bool, Full> {
        let mut result = Ok(true);
        if self.phase == Phase::Reading {
            result = self.read(format, rules, turn, input, at);
        }
        let result = result.and_then(|advanced| {
            match self.phase {
                Phase::Interpreting => self.interpret(format, rules, turn)?,
                Phase::Concluding { .. } | Phase::Summing(_) if format.is_dialect() => {
                    self.conclude(format, rules, turn)?;
                }
                _ => {}
            }
            Ok(advanced)
        });
        match result {
            Ok(advanced) => Ok(advanced),
            Err(Halt::Full) => Err(Full),
            Err(Halt::Failed) => {
                self.fail(format, turn.ledger);
                Ok(true)
            }
        }
    }

    /// Reads up to the end of an event, or returns false at the end of the input.
    #[inline]
    fn read(
        &mut self,
        format: Format,
        rules: &'static Rules,
        turn: &mut Turn<'_>,
        input: &[u8],
        at: &mut usize,
    ) -> Result<bool, Halt> {
        while self.phase == Phase::Reading {
            let signal = if self.input_ended {
                self.framer.end()
            } else {
                self.framer.next(input, at, format.is_chunks())
            };
            match signal {
                Signal::NeedsInput => return Ok(false),
                Signal::Begins { in_array: true } => {
                    self.projector.begin(&mut turn.scratch);
                    self.projector.enter_array();
                }
                Signal::Begins { in_array: false } => {
                    self.begin(turn, input, at)?;
                    if turn.scratch.len(Lane::QUEUE) > 0 {
                        break;
                    }
                }
                Signal::Json => self.scan(format, rules, turn, input, at)?,
                Signal::LineEnd(byte) if format.is_chunks() => {
                    self.projector.keep_line_end(&mut turn.scratch, byte)?;
                    self.framer.take_line_end(byte, at);
                }
                Signal::LineEnd(byte) => self.framer.take_line_end(byte, at),
                Signal::Event => self.phase = Phase::Interpreting,
                Signal::Marker if rules.ends_at_done => {
                    turn.ledger.progress.marker = true;
                    self.phase = Phase::Concluding { cut: false };
                }
                Signal::Text(text) if format.is_dialect() => turn.ledger.report.add_text(text),
                Signal::Broken(why) => return Err(self.broken(format, turn, why)),
                Signal::End { cut, .. } if format.is_dialect() => {
                    self.phase = Phase::Concluding { cut }
                }
                Signal::End { cut, in_array } if cut || in_array => {
                    return Err(turn.malformed("the input ends inside a JSON value"));
                }
                Signal::End { .. } => self.phase = Phase::Over { unreadable: false },
                Signal::Marker | Signal::Text(_) => {}
            }
        }
        Ok(true)
    }

    /// Begins an event, and takes all of it if it fits the template.
    #[inline]
    fn begin(&mut self, turn: &mut Turn<'_>, input: &[u8], at: &mut usize) -> Result<(), Halt> {
        let rest = input.get(*at..).unwrap_or_default();
        let Some(fit) = self.template.fit(&turn.scratch, rest) else {
            self.is_template = false;
            self.projector.begin(&mut turn.scratch);
            return Ok(());
        };
        *at += fit.len;
        self.framer.json_ends();
        let repeat = self.repeat.filter(|delta| self.template.varies_only_in(delta.source));
        if let Some(delta) = repeat
            && self.framer.usual_end(rest.get(fit.len..).unwrap_or_default(), at)
        {
            self.framer.dispatched();
            turn.ledger.report.clear_text();
            let value = rest.get(self.template.moved(&fit, delta.source));
            return turn.repeat(delta, value.unwrap_or_default());
        }
        self.is_template = true;
        Ok(self.projector.take(&mut turn.scratch, &self.template, &fit, rest)?)
    }

    #[inline(never)]
    fn scan(
        &mut self,
        format: Format,
        rules: &'static Rules,
        turn: &mut Turn<'_>,
        input: &[u8],
        at: &mut usize,
    ) -> Result<(), Halt> {
        let (ledger, exact) = (&*turn.ledger, format.is_chunks());
        if ledger.keep == Keep::NOTHING && turn.scratch.capacity() < Keep::METER_BYTES {
            return Err(Halt::Full);
        }
        let plan = Plan {
            root: if ledger.report.has_error_status() && !exact {
                &ERROR_BODY
            } else {
                &rules.root
            },
            keep: ledger.keep,
            known: turn.known_fields(),
            exact,
            need: &|event, field| (rules.need)(ledger, event, field),
        };
        let stop;
        (*at, stop) = self.projector.scan(&mut turn.scratch, &plan, input, *at)?;
        match stop {
            Stop::More => {
                if let Some(elements) = self.projector.spill(&turn.scratch) {
                    (rules.read_elements)(turn, elements)?;
                    self.projector.drop_spill(&mut turn.scratch);
                }
            }
            Stop::LineEnd => {
                self.framer.json_pauses();
                self.projector.interrupt();
            }
            Stop::Done => {
                self.framer.json_ends();
                let scanned = input.get(..*at).unwrap_or_default();
                self.is_template =
                    self.projector.end(&mut turn.scratch, &mut self.template, scanned);
            }
            Stop::Invalid => return Err(self.broken(format, turn, "not valid JSON")),
            Stop::TooDeep => return Err(turn.fail(Code::LIMIT_EXCEEDED, Limit::Depth.as_str())),
        }
        Ok(())
    }

    #[inline(never)]
    fn interpret(
        &mut self,
        format: Format,
        rules: &Rules,
        turn: &mut Turn<'_>,
    ) -> Result<(), Halt> {
        let event = self.projector.event(&turn.scratch);
        turn.ledger.progress.is_bare = self.framer.is_bare;
        let (blocks, before) = (turn.scratch.len(Lane::BLOCKS), turn.ledger.progress);
        let mut result = Ok(());
        if self.framer.has_json() {
            result = turn.transact(|turn| (rules.read)(turn, event));
        }
        if !matches!(result, Err(Halt::Full)) && format.is_dialect() && self.is_error(turn, event) {
            return Err(self.error(turn));
        }
        result?;
        if turn.ledger.effect == Effect::Changed || before != turn.ledger.progress {
            self.repeat = None;
            self.template.outdate(&mut turn.scratch);
            turn.forget_spare(blocks);
        } else if self.is_template {
            self.repeat = turn.ledger.effect.sole_delta();
        } else if event.may_have(Field::USAGE.bit() | Field::HANDLE.bit() | Field::REASON.bit()) {
            self.repeat = None;
        }
        self.recognised |= event.may_have(!Field::ERROR_PARTS);
        if self.recognised {
            turn.ledger.report.clear_text();
        }
        self.framer.dispatched();
        let is_over = turn.ledger.progress.marker && format.is_dialect();
        self.phase = if is_over { Phase::Concluding { cut: false } } else { Phase::Reading };
        Ok(())
    }

    #[inline(never)]
    fn is_error(&self, turn: &Turn<'_>, event: Group) -> bool {
        let scratch = &turn.scratch;
        let is_only_a_message = || {
            !event.may_have(!Field::ERROR_PARTS & !Field::EVENT_TYPE.bit())
                && event.has(scratch, Field::MESSAGE)
        };
        self.framer.is_error
            || turn.ledger.report.has_error_status()
            || event.has(scratch, Field::ERROR)
            || event.get(scratch, Field::EVENT_TYPE).is_some_and(|name| {
                ["error", "response.failed"].iter().any(|it| scratch.spells(name.raw, it))
            })
            || (!self.recognised && self.framer.is_bare && is_only_a_message())
    }

    /// Classifies the provider's error.
    #[cold]
    #[inline(never)]
    fn error(&self, turn: &mut Turn<'_>) -> Halt {
        let event = self.projector.event(&turn.scratch);
        let has_words = event.may_have(Field::ERROR_PARTS) && self.framer.has_json();
        if has_words {
            turn.ledger.report.clear_text();
        }
        turn.ledger
            .report
            .classify(&mut turn.scratch, if has_words { event } else { Group::EMPTY });
        Halt::Failed
    }

    /// An error that cannot be read in full is still that error.
    #[cold]
    #[inline(never)]
    fn broken(&self, format: Format, turn: &mut Turn<'_>, why: &str) -> Halt {
        if !format.is_dialect() {
            return turn.malformed(why);
        }
        if self.framer.is_error || turn.ledger.report.has_error_status() {
            return self.error(turn);
        }
        let line = Numbered::new("line ", self.framer.line());
        turn.ledger.report.set(Code::MALFORMED_RESPONSE, &[line.as_str(), ": ", why]);
        Halt::Failed
    }

    #[cold]
    #[inline(never)]
    fn conclude(&mut self, format: Format, rules: &Rules, turn: &mut Turn<'_>) -> Result<(), Halt> {
        if let Phase::Summing(ending) = self.phase {
            let has_replay = turn.keeps(Keep::REPLAY);
            for lane in [Lane::RECORDS, Lane::EVENT, Lane::BLOCKS, Lane::NOTES, Lane::OUT] {
                turn.scratch.truncate(lane, 0);
            }
            if has_replay {
                turn.write_replay(format, rules.handle)?;
            }
            self.phase = Phase::Finishing { ending, has_replay };
            return Ok(());
        }
        let report = &mut turn.ledger.report;
        if self.framer.is_error || report.has_error_status() {
            return Err(self.error(turn));
        }
        if report.has_text() && !self.recognised {
            report.explain(Code::MALFORMED_RESPONSE, "the response is not a stream of events: ");
            return Err(Halt::Failed);
        }
        let cut = self.phase == Phase::Concluding { cut: true };
        turn.transact(|turn| {
            (rules.wind_up)(turn)?;
            self.phase = Phase::Summing(turn.conclude(cut)?);
            Ok(())
        })
    }

    /// Ends with the failure that the report holds.
    #[cold]
    #[inline(never)]
    fn fail(&mut self, format: Format, ledger: &mut Ledger) {
        self.phase = if format.is_chunks() {
            let line = Numbered::new("line ", self.framer.event_line());
            ledger.report.prefix(&[line.as_str(), ": "]);
            ledger.report.set_request_id(None);
            Phase::Over { unreadable: true }
        } else {
            Phase::Finishing { ending: Ending::Error, has_replay: false }
        };
    }
}
