//! The way that any bytes can take: the framer, and the resumable reader.

use super::event_end::EventEnd;
use super::machine::{Machine, Phase, Status};
use super::pass::{Held, Pass, run};
use crate::failure::Code;
use crate::json::{FAST_PATHS, Stop};
use crate::keep::Keep;
use crate::storage::Limit;
use crate::wire::builder::{identity_bytes, meter_bytes};
use crate::wire::chunk_json;
use crate::wire::dialect::Format;
use crate::wire::event::{ERROR_BODY, Need, Plan};
use crate::wire::frame::Frame;
use crate::wire::op::{Blocks, Flags, Flow};
use crate::wire::scratch::{Halt, Scratch};

impl Pass<'_> {
    /// Reads to the end of an event, or to where a usual one may begin. `origin` is the offset of
    /// `input` in the body.
    #[inline(never)]
    pub(super) fn read_slowly(
        &mut self,
        input: &[u8],
        at: &mut usize,
        origin: u64,
    ) -> Result<Option<Status>, Halt> {
        // A format that the build lacks never gets here, so with one kind alone this is a constant.
        let is_dialect = Format::ANY_DIALECT && !self.machine.format.is_chunks();
        while self.machine.phase == Phase::Reading {
            let Machine { framer, ledger, seen, format, memo, drains_carry, lanes, .. } =
                &mut *self.machine;
            let frame = if seen.end_of_input && !*drains_carry {
                framer.end()
            } else {
                framer.next(input, at, !is_dialect)
            };
            let offset = origin.wrapping_add(*at as u64);
            #[cfg(feature = "relay")]
            if matches!(frame, Frame::Between) && (seen.event || !ledger.report.has_text()) {
                seen.gap_end = offset;
            }
            let mut is_lost = false;
            match frame {
                Frame::NeedsInput => return Ok(Some(Status::NeedsInput)),
                Frame::Between if FAST_PATHS => break,
                Frame::Begins => {
                    ledger.work.clear();
                    self.begin_reading();
                    self.drop_event();
                }
                Frame::Json => {
                    if self.scan(input, at)? {
                        self.spill()?;
                    }
                }
                Frame::LineEnd(byte) => {
                    if !is_dialect {
                        ledger
                            .work
                            .stage
                            .reader()?
                            .keep_line_end(&mut Scratch::new(self.bytes, lanes), byte)?;
                    }
                    self.machine.framer.take_line_end(byte, at);
                }
                Frame::Event { ahead } => {
                    if !framer.has_json() {
                        ledger.work.clear();
                        self.drop_event();
                    }
                    self.begin_interpreting(offset - u64::from(ahead), false);
                }
                Frame::Marker if format.rules().is_some_and(|rules| rules.ends_at_done) => {
                    ledger.progress.raise(Flags::MARKER);
                    self.machine.event_end =
                        EventEnd { offset, ends_reply: true, ..EventEnd::NONE };
                    self.machine.owes_event_end = self.machine.stops_at_events;
                    self.begin_ending(false);
                }
                Frame::Text(text) if is_dialect => {
                    ledger.report.add_text(text);
                    (is_lost, *memo) = (text.iter().any(|it| matches!(it, b'{' | b'}')), None);
                }
                Frame::Lost => is_lost = true,
                Frame::Broken(why) => return Err(self.broken(why)),
                Frame::End { cut, .. } if is_dialect => self.begin_ending(cut),
                Frame::End { cut, in_array } if cut || in_array => {
                    return Err(self.broken("the input ends inside a JSON value"));
                }
                Frame::End { .. } => self.machine.phase = Phase::Over { unreadable: false },
                Frame::Between | Frame::Marker | Frame::Text(_) => {}
            }
            // Before any event, the text may be all that the body has, and then says more.
            let is_error =
                self.machine.framer.is_error || self.machine.ledger.report.has_error_status();
            self.machine.seen.lost_event |= is_lost && !is_error;
            if self.machine.seen.lost_event && self.machine.seen.event {
                return Err(self.lost_event());
            }
        }
        Ok(None)
    }

    #[inline]
    pub(super) fn begin_reading(&mut self) {
        self.machine.ledger.work.stage.begin_reading();
        self.machine.dropped_tags = 0;
    }

    /// Says whether a meter must [spill](Self::spill).
    #[inline(never)]
    pub(super) fn scan(&mut self, input: &[u8], at: &mut usize) -> Result<bool, Halt> {
        let Machine { framer, ledger, dropped_tags, format, lanes, seen, .. } = &mut *self.machine;
        let (rules, mut scratch) = (format.rules(), Scratch::new(self.bytes, lanes));
        let (reader, focus) = (ledger.work.stage.reader()?, ledger.work.focus);
        let is_meter = ledger.keep == Keep::NOTHING;
        if is_meter && scratch.capacity() < Keep::METER_BYTES {
            return Err(Halt::Full);
        }
        let is_unknown = rules.is_some() && !ledger.progress.is(Flags::RECOGNISED);
        let is_error_frame = framer.is_framed() && framer.is_error;
        let is_error = reader.is_error_body(ledger.report.has_error_status() || is_error_frame);
        let plan = Plan {
            root: match rules {
                Some(_) if is_error => &ERROR_BODY,
                Some(rules) => &rules.root,
                None if format.is_chunks() => &chunk_json::ROOT,
                None => return Err(crate::invariant::bug().into()),
            },
            keep: ledger.keep,
            identity_bytes: if ledger.progress.lacks_identity() {
                identity_bytes(ledger.keep)
            } else {
                0
            },
            meter_bytes: if is_meter { meter_bytes(&scratch)? } else { 0 },
            need: &|scratch, sight, question| {
                rules.map_or(Need::AsListed, |rules| {
                    (rules.need)(
                        &Blocks::new(scratch, &ledger.progress, ledger.keep, focus),
                        sight,
                        question,
                    )
                })
            },
            sign: is_unknown.then_some(|key| Format::with_sign(|signs| signs.keys, key)),
        };
        let stop;
        (*at, stop) = reader.scan(&mut scratch, &plan, input, *at)?;
        *dropped_tags = reader.dropped_tags();
        match stop {
            Stop::More => return Ok(reader.spills()),
            Stop::LineEnd => framer.json_pauses(),
            Stop::Done => {
                seen.foreign = seen.foreign.or(reader.sign());
                framer.json_ends();
            }
            // Its checksum is still to be seen.
            Stop::Invalid if is_error_frame => framer.json_ends(),
            Stop::Invalid => return Err(self.broken("not valid JSON")),
            Stop::TooDeep => {
                return Err(self.machine.ledger.fail(Code::LIMIT_EXCEEDED, Limit::Depth.as_str()));
            }
        }
        Ok(false)
    }

    /// A meter has no room to keep a long list until its event ends.
    #[cold]
    #[inline(never)]
    pub(super) fn spill(&mut self) -> Flow {
        let reading = self.machine.ledger.work.stage;
        let built = self.build(Held::PINNED, |builder, rules| {
            let event = builder.event();
            run(builder, |steps| (rules.read_lists)(event, steps))
        });
        self.machine.ledger.work.stage = reading;
        #[cfg(feature = "salvage")]
        self.machine
            .seen
            .salvage
            .set(super::salvage_flags::Salvage::MID_EVENT, matches!(built, Err(Halt::Failed)));
        built?;
        self.machine.ledger.work.restart();
        self.machine.memo = None;
        let reader = self.machine.ledger.work.stage.reader()?;
        Ok(reader.drop_spill(&mut Scratch::new(self.bytes, &mut self.machine.lanes))?)
    }
}
