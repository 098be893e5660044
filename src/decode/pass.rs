//! One piece of the machine's work: reading an event, interpreting it, or ending the reply.

use super::event_end::EventEnd;
use super::machine::{CARRY, Machine, Phase, Status};
use crate::classify::Role;
use crate::failure::Code;
use crate::invariant::{OrBug, bug};
use crate::json::FAST_PATHS;
use crate::keep::Keep;
use crate::wire::builder::{Builder, Effect, Ending, Extras, Ledger, Runner};
use crate::wire::chunk_json;
use crate::wire::dialect::Format;
use crate::wire::event::{BYTES, Event, RECORDS, Record, Stored, Tag};
use crate::wire::op::{Flags, Flow, Progress, Rules, Steps};
use crate::wire::scratch::{Halt, Lane, Scratch};

// Only a dialect has errors to classify, and replay state to write.
pub(crate) static FULL: Extras =
    if Format::ANY_DIALECT { Extras::full(Format::USES) } else { Extras::NONE };
pub(crate) static LEAN: Extras =
    if Format::ANY_DIALECT { Extras::lean(Format::USES) } else { Extras::NONE };

/// The machine together with its buffer.
pub(super) struct Pass<'a> {
    pub(super) machine: &'a mut Machine,
    pub(super) bytes: &'a mut [u8],
    pub(super) can_grow: bool,
    pub(super) extras: &'static Extras,
}

/// Where the bytes of an event lie.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Piece(&'a [u8]),
    Lane(Lane),
}

/// Where an event lies.
#[derive(Clone, Copy)]
pub(super) struct Held<'a> {
    pub(super) bytes: Source<'a>,
    /// None if they are in their lane.
    pub(super) records: Option<&'a [Stored]>,
}

impl Held<'_> {
    /// All in the scratch, where the resumable reader puts it.
    pub(super) const PINNED: Self = Self { bytes: Source::Lane(BYTES), records: None };
}

impl Pass<'_> {
    /// Does one piece of work, or says why the machine must stop.
    #[inline]
    pub(super) fn advance(&mut self, input: &[u8], at: &mut usize) -> Result<Option<Status>, Halt> {
        #[cfg(feature = "aws-frames")]
        if self.machine.phase == Phase::Reading
            && let Some(frames) = self.machine.frames(input.get(*at))
        {
            return self.read_frames(frames, input, at);
        }
        match self.machine.phase {
            Phase::Reading if FAST_PATHS => return self.read_quickly(input, at),
            Phase::Reading => {
                return self.read_slowly(input, at, self.machine.seen.len.wrapping_sub(*at as u64));
            }
            Phase::Interpreting { .. } => self.interpret(Held::PINNED)?,
            Phase::Concluding { cut } if Format::ANY_DIALECT => self.conclude(cut)?,
            Phase::Summing(ending) if Format::ANY_DIALECT => self.sum_up(ending)?,
            _ => Err(bug())?,
        }
        Ok(None)
    }

    #[inline]
    pub(super) fn scratch(&mut self) -> Scratch<'_> {
        Scratch::new(self.bytes, &mut self.machine.lanes)
    }

    /// Shows `work` an event and the front lanes, and does so again if these can be given more room.
    #[inline]
    pub(super) fn with_event(
        &mut self,
        held: Held<'_>,
        work: &mut dyn for<'e> FnMut(Scratch<'_>, &mut Ledger, &'e Event<'e>) -> Flow,
    ) -> Flow {
        let Machine { lanes, ledger, dropped_tags, framer, format, .. } = &mut *self.machine;
        let literals = format.rules().map_or(&[][..], |rules| rules.literals);
        let dropped_tags =
            if held.records.is_none() && framer.has_json() { *dropped_tags } else { 0 };
        let mut scratch = Scratch::new(self.bytes, lanes);
        loop {
            let (front, back) = scratch.split()?;
            let bytes = match held.bytes {
                Source::Piece(piece) => piece,
                Source::Lane(lane) => back.get(lane)?,
            };
            let records = if let Some(records) = held.records {
                records
            } else {
                back.get(RECORDS)?.as_chunks().0
            };
            let (is_bare, frame_type) = (framer.is_bare, framer.event_type());
            let event = Event { records, bytes, literals, dropped_tags, is_bare, frame_type };
            match work(front, ledger, &event) {
                Err(Halt::Full) if scratch.widen_front()? => {}
                result => return result,
            }
        }
    }

    #[inline]
    pub(super) fn build(
        &mut self,
        held: Held<'_>,
        mut work: impl FnMut(&mut Builder<'_>, &'static Rules) -> Flow,
    ) -> Flow {
        let (rules, extras) = (self.machine.format.rules().or_bug()?, self.extras);
        #[cfg(feature = "markup")]
        let sifting = self.machine.sifting();
        self.with_event(held, &mut |scratch, ledger, event| {
            work(
                &mut Builder::new(
                    scratch,
                    ledger,
                    rules,
                    extras,
                    event,
                    held.records.is_none(),
                    #[cfg(feature = "markup")]
                    sifting,
                ),
                rules,
            )
        })
    }

    /// Has the rules read the event that has ended, and lets out its chunks.
    #[inline(never)]
    pub(super) fn interpret(&mut self, held: Held<'_>) -> Flow {
        if self.machine.format.is_chunks() {
            self.with_event(held, &mut chunk_json::read)?;
            self.dispatch();
            return Ok(());
        }
        if !Format::ANY_DIALECT {
            return Err(bug().into());
        }
        let (before, repeats) = (
            FAST_PATHS.then_some(self.machine.ledger.progress),
            FAST_PATHS && self.machine.phase == Phase::Interpreting { repeats: true },
        );
        let result = self.build(held, |builder, rules| {
            let event = builder.event();
            run(builder, |steps| if repeats { Ok(()) } else { (rules.read)(event, steps) })?;
            Ok(builder.forget_spare()?)
        });
        let is_unknown = FAST_PATHS && !self.machine.ledger.progress.is(Flags::RECOGNISED);
        if is_unknown && held.records.is_some() {
            self.note_sign(held.bytes)?;
        }
        if matches!(result, Err(Halt::Full | Halt::Bug)) {
            return result;
        }
        if held.records.is_none()
            || is_unknown
            || !self.machine.seen.event
            || self.machine.ledger.work.is_error.is_some()
        {
            self.judge(held)?;
        }
        result?;
        let machine = &mut *self.machine;
        let is_same =
            before.is_some_and(|it| Progress::same_but_sequence(&it, &machine.ledger.progress));
        match machine.ledger.work.effect {
            _ if repeats || !FAST_PATHS => {}
            Effect::None if is_same => {}
            _ => machine.memo = None,
        }
        self.dispatch();
        Ok(())
    }

    /// Looks for what makes an event more than the rules see: an error, or another format's sign.
    #[inline(never)]
    fn judge(&mut self, held: Held<'_>) -> Flow {
        let Machine { framer, seen, format, ledger, .. } = &*self.machine;
        let (is_marked, mut seen, format) =
            (framer.is_error || ledger.report.has_error_status(), *seen, *format);
        let (mut has_other_call, extras) = (false, self.extras);
        let judged = self.with_event(held, &mut |_, ledger, event| {
            let is_wording = |record: Record| record.tag.role().is_some();
            let is_only_a_message = || {
                // Some errors come with an id, which the rules may read as the reply's.
                let is_foreign = !ledger.progress.is(Flags::RECOGNISED);
                event.present().all(|it| is_foreign || is_wording(it))
                    && event.present().any(|it| it.tag.role() == Some(Role::Message))
            };
            let is_error =
                || event.is_error() || (!seen.event && event.is_bare && is_only_a_message());
            if is_marked || ledger.work.is_error.unwrap_or_else(is_error) {
                ledger.report.classify(event, extras.add_evidence);
                return Err(Halt::Failed);
            }
            has_other_call = event.other_choice_has(Tag::CALL);
            seen.event |= event.has_other_choice()
                || event.present().any(|it| it.tag == Tag::TYPE || !is_wording(it));
            if !ledger.progress.is(Flags::RECOGNISED) {
                let name =
                    event.present().find(|it| it.tag == Tag::TYPE).map(|it| event.captured(it));
                let name = name.and_then(|name| name.get(1..name.len().checked_sub(1)?));
                seen.foreign = seen
                    .foreign
                    .or(name.and_then(|name| Format::with_sign(|signs| signs.names, name)));
                seen.foreign = seen.foreign.filter(|&it| Format::of_sign(it) != Some(format));
            }
            Ok(())
        });
        judged.map_err(|halt| self.after_error(held, halt))?;
        (self.machine.seen, self.machine.event_end.other_choice) = (seen, has_other_call);
        if seen.event && seen.lost_event { Err(self.lost_event()) } else { Ok(()) }
    }

    #[inline]
    fn dispatch(&mut self) {
        let machine = &mut *self.machine;
        let has_marker = machine.ledger.progress.is(Flags::MARKER);
        if machine.stops_at_events {
            let (work, end) = (&machine.ledger.work, &mut machine.event_end);
            (end.mentions_call, end.ends_reply) =
                (work.mentions_call || end.other_choice, work.has_reason || has_marker);
            machine.owes_event_end = true;
        }
        if machine.seen.event {
            machine.ledger.report.clear_text();
        }
        machine.release();
        machine.framer.dispatched();
        machine.phase = Phase::Reading;
        if has_marker && machine.format.is_dialect() {
            self.begin_ending(false);
        }
    }

    /// An event has ended at this offset of the body.
    #[inline]
    pub(super) fn begin_interpreting(&mut self, offset: u64, repeats: bool) {
        let machine = &mut *self.machine;
        machine.phase = Phase::Interpreting { repeats };
        machine.event_end = EventEnd { offset, ..EventEnd::NONE };
    }

    pub(super) fn begin_ending(&mut self, cut: bool) {
        self.machine.ledger.work.clear();
        (self.machine.phase, self.machine.memo) = (Phase::Concluding { cut }, None);
    }

    #[cold]
    pub(super) fn lost_event(&mut self) -> Halt {
        self.broken("an event may have been lost: there is other text before its JSON")
    }

    /// An error that cannot be read in full is still that error.
    #[cold]
    #[inline(never)]
    pub(super) fn broken(&mut self, why: &str) -> Halt {
        let Machine { format, framer, ledger, .. } = &mut *self.machine;
        if !format.is_dialect() {
            return ledger.fail(Code::MALFORMED_RESPONSE, why);
        }
        if framer.is_error || ledger.report.has_error_status() {
            return self.classify();
        }
        let unit = if framer.is_framed() { "frame " } else { "line " };
        let line = crate::text::Numbered::new(unit, framer.line());
        ledger.report.set(Code::MALFORMED_RESPONSE, &[line.as_str(), ": ", why]);
        Halt::Failed
    }

    /// Classifies an error by as much of its event as has come.
    #[cold]
    fn classify(&mut self) -> Halt {
        if !self.machine.framer.has_json() {
            self.drop_event();
        }
        let extras = self.extras;
        let classify = &mut |_: Scratch<'_>, ledger: &mut Ledger, event: &Event<'_>| {
            ledger.report.classify(event, extras.add_evidence);
            Ok(())
        };
        let halt = self.with_event(Held::PINNED, classify).err().unwrap_or(Halt::Failed);
        self.after_error(Held::PINNED, halt)
    }

    /// Notes the provider's names for its error, if they are wanted and there is room.
    #[inline(always)]
    #[cfg_attr(not(feature = "translate"), allow(unused_variables))]
    fn after_error(&mut self, held: Held<'_>, halt: Halt) -> Halt {
        #[cfg(feature = "translate")]
        if self.machine.keeps_error_names && matches!(halt, Halt::Failed) {
            self.machine.ledger.progress.raise(Flags::PROVIDERS_ERROR);
            let _ = self.with_event(held, &mut |mut scratch, _, event| {
                crate::wire::builder::note_error_names(&mut scratch, event)
            });
        }
        halt
    }

    #[inline]
    pub(super) fn drop_event(&mut self) {
        self.machine.lanes.truncate(RECORDS, 0);
        self.machine.lanes.truncate(BYTES, 0);
    }

    #[cold]
    #[inline(never)]
    fn conclude(&mut self, cut: bool) -> Flow {
        let Machine { framer, ledger, seen, format, .. } = &mut *self.machine;
        if framer.is_error || ledger.report.has_error_status() {
            return Err(self.classify());
        }
        if let Some(other) = seen
            .foreign
            .and_then(Format::of_sign)
            .filter(|_| !ledger.progress.is(Flags::RECOGNISED))
        {
            let message =
                ["the response is in the format ", other.as_str(), ", not in ", format.as_str()];
            ledger.report.set(Code::MALFORMED_RESPONSE, &message);
            return Err(Halt::Failed);
        }
        if ledger.report.has_text() && !seen.event {
            ledger
                .report
                .explain(Code::MALFORMED_RESPONSE, "the response is not a stream of events: ");
            return Err(Halt::Failed);
        }
        self.drop_event();
        let mut ending = Ending::Error;
        self.build(Held::PINNED, |builder, rules| {
            run(builder, rules.wind_up)?;
            builder.close_all(cut)?;
            #[cfg(feature = "markup")]
            builder.end_markup()?;
            builder.decide(cut).map(|decided| ending = decided)
        })?;
        self.machine.release();
        self.machine.phase = Phase::Summing(ending);
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn sum_up(&mut self, ending: Ending) -> Flow {
        let (has_replay, name) =
            (self.machine.ledger.keep.any_of(Keep::REPLAY), self.machine.format.as_str());
        self.drop_event();
        self.machine.lanes.truncate(CARRY, 0);
        #[cfg(feature = "markup")]
        if ending == Ending::Error && self.machine.may_hold_markup() {
            self.build(Held::PINNED, |builder, _| builder.end_markup())?;
            if self.machine.lanes.len(crate::wire::builder::QUEUE) > 0 {
                self.machine.release();
                return Ok(());
            }
        }
        if has_replay {
            self.build(Held::PINNED, |builder, _| builder.write_replay(name))?;
        }
        self.machine.phase = Phase::Finishing { ending, has_replay };
        Ok(())
    }
}

#[inline]
pub(super) fn run(builder: &mut Builder<'_>, rules: impl Fn(&mut Steps<'_>) -> Flow) -> Flow {
    Runner::<{ Format::USES.0 }>::run(builder, rules)
}
