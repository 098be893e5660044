//! The ways of a usual event that lies whole in a piece, or that two pieces can be joined to.
//!
//! They give what the slow way gives, and leave to it whatever they are not sure of.

use super::machine::{Aside, CARRY, Machine, Memo, Status};
use super::pass::{Held, Pass, Source};
use crate::invariant::{Bug, OrBug, bug};
use crate::json::{next_value, token};
use crate::keep::Keep;
use crate::wire::builder::{Effect, Goes, Repeat};
use crate::wire::chunk_json;
use crate::wire::dialect::Format;
use crate::wire::event::one_pass::{self, Records};
use crate::wire::event::{BYTES, RECORDS, Record, Template, Value};
use crate::wire::frame::usual::{self, Head, Not};
use crate::wire::op::{Flow, NOTES, Progress};
use crate::wire::scratch::{Halt, Lane, Scratch, Span};

/// The longest event that is joined.
const MOST_CARRY: usize = 16 << 10;
const WINDOW: usize = 256;
/// An event is read in place only with this many times its length free, and some more. That leaves
/// the builder all the room that it would have after the slow way.
const ROOM_A_BYTE: usize = 4;
const ROOM_BESIDE: usize = 512;

/// What came of a try.
pub(super) enum Tried {
    /// An event of this length was taken.
    Taken(usize),
    /// There is no usual event here, or no whole one.
    Left,
    Wants(u32),
}

/// An event that has been read in place.
struct Found {
    head: Head,
    json_end: usize,
    len: usize,
    repeats: bool,
}

impl Pass<'_> {
    #[inline(always)]
    pub(super) fn read_quickly(
        &mut self,
        input: &[u8],
        at: &mut usize,
    ) -> Result<Option<Status>, Halt> {
        let origin = self.machine.seen.len.wrapping_sub(*at as u64);
        if self.machine.lanes.len(CARRY) > 0 {
            return self.join(input, at, origin);
        }
        let machine = &mut *self.machine;
        if machine.seen.end_of_input
            || !machine.framer.is_between_events()
            || machine.ledger.report.has_error_status()
        {
            return self.read_slowly(input, at, origin);
        }
        if machine.memo.is_some_and(|memo| !matches!(memo.repeat.goes, Goes::Delta { .. })) {
            *at += machine.repeat(self.bytes, input.get(*at..).or_bug()?, |_, _, _, _| false)?;
        }
        let rest = input.get(*at..).or_bug()?;
        if rest.is_empty() {
            return Ok(Some(Status::NeedsInput));
        }
        // Finding no line end is much quicker than reading half an event in vain.
        let is_half = |pass: &mut Self| {
            let may_be_bare = pass.machine.memo.is_some_and(|memo| memo.head.is_bare());
            rest.len() <= pass.carry_room()
                && (may_be_bare || !rest.starts_with(b"{"))
                && usual::extent(rest, 0) == Err(Not::Yet)
        };
        let (mut result, offset) = (Ok(()), origin.wrapping_add(*at as u64));
        let is_seen_half = !(rest.ends_with(b"\n") || rest.starts_with(b"{")) && is_half(self);
        let tried = match is_seen_half {
            true => Tried::Left,
            false => self.try_event(Source::Piece(rest), offset, &mut result)?,
        };
        match tried {
            Tried::Taken(len) => *at += len,
            Tried::Wants(room) => return Ok(Some(Status::Wants(room))),
            Tried::Left if is_seen_half || is_half(self) => {
                self.scratch().push(CARRY, rest)?;
                *at += rest.len();
                return Ok(Some(Status::NeedsInput));
            }
            Tried::Left => return self.read_slowly(input, at, origin),
        }
        result.map(|()| None)
    }

    /// How long the carry may become.
    pub(super) fn carry_room(&mut self) -> usize {
        let room = self.scratch().free() + self.machine.lanes.len(CARRY) as usize;
        let is_dialect = self.machine.format.is_dialect();
        if is_dialect && self.machine.ledger.keep == Keep::NOTHING {
            // A meter needs no more room for a long event, so all that it has over can be used.
            MOST_CARRY.min(self.bytes.len().saturating_sub(Keep::METER_BYTES))
        } else if is_dialect {
            MOST_CARRY.min(room.saturating_sub(2 * ROOM_BESIDE) / (ROOM_A_BYTE + 1))
        } else {
            0
        }
    }

    /// Adds lines to the carry until it is a whole event, or is seen not to be a usual one.
    #[inline(never)]
    fn join(&mut self, input: &[u8], at: &mut usize, origin: u64) -> Result<Option<Status>, Halt> {
        self.machine.drains_carry |= self.machine.seen.end_of_input;
        let most = self.carry_room();
        while !self.machine.drains_carry {
            let (rest, known) =
                (input.get(*at..).or_bug()?, self.machine.lanes.len(CARRY) as usize);
            let near = rest.get(..most.saturating_sub(known)).unwrap_or(rest);
            let mut scratch = self.scratch();
            let end = match scratch.lane(CARRY)?.starts_with(b"{") {
                true => memchr::memchr2(b'\n', b'\r', near),
                false => memchr::memchr(b'\n', near).map(|end| end + 1),
            };
            let line = end.and_then(|end| near.get(..end)).unwrap_or(near);
            scratch.push(CARRY, line)?;
            *at += line.len();
            let mut result = Ok(());
            match usual::extent(scratch.lane(CARRY)?, known.saturating_sub(b"\r\n\r".len())) {
                Err(Not::Yet) if line.len() == rest.len() => return Ok(Some(Status::NeedsInput)),
                Err(Not::Yet) if !line.is_empty() => continue,
                Ok(len) => {
                    let start = origin.wrapping_add(*at as u64) - len as u64;
                    if let Tried::Taken(_) =
                        self.try_event(Source::Lane(CARRY), start, &mut result)?
                    {
                        self.machine.lanes.truncate(CARRY, 0);
                        return result.map(|()| None);
                    }
                }
                Err(_) => {}
            }
            self.machine.drains_carry = true;
        }
        self.drain(origin.wrapping_add(*at as u64), Self::read_slowly)
    }

    /// Sends some of the carry the slow way. `end` is the offset at which the carry ends.
    #[cold]
    pub(super) fn drain(
        &mut self,
        end: u64,
        read: impl FnOnce(&mut Self, &[u8], &mut usize, u64) -> Result<Option<Status>, Halt>,
    ) -> Result<Option<Status>, Halt> {
        let (scratch, mut at) = (self.scratch(), 0);
        let carry = scratch.lane(CARRY)?;
        let window = heapless::Vec::<u8, WINDOW>::from_slice(carry.get(..WINDOW).unwrap_or(carry))
            .map_err(|_| bug())?;
        let origin = end - carry.len() as u64;
        let result = read(self, &window, &mut at, origin);
        self.scratch().remove(Span::new(CARRY, 0, at as u32))?;
        self.machine.drains_carry = self.machine.lanes.len(CARRY) > 0;
        result.map(|_| None)
    }

    /// Reads the event that `source` begins with, which lies at `offset` in the body. Once it is
    /// taken, `result` says how interpreting it went.
    #[inline(always)]
    pub(super) fn try_event(
        &mut self,
        source: Source<'_>,
        offset: u64,
        result: &mut Flow,
    ) -> Result<Tried, Bug> {
        self.drop_event();
        let is_meter = self.machine.ledger.keep == Keep::NOTHING;
        let (capacity, free) = (self.bytes.len(), self.scratch().free());
        let spare = free.saturating_sub(ROOM_BESIDE + 2 * self.machine.lanes.len(NOTES) as usize);
        let can_grow = self.can_grow && matches!(source, Source::Piece(_));
        let most = match is_meter {
            true if capacity < Keep::METER_BYTES => 0,
            _ if is_meter || can_grow => Scratch::MOST_BYTES / 8,
            _ => spare / ROOM_A_BYTE,
        };
        let mut records = Records::new();
        let Some(found) = self.find_event(source, most, &mut records)? else {
            return Ok(Tried::Left);
        };
        let is_all = match source {
            Source::Piece(json) => !self.machine.framer.is_framed() || json.len() == found.len,
            Source::Lane(lane) => self.machine.lanes.len(lane) as usize == found.len,
        };
        if !is_all {
            return Ok(Tried::Left);
        }
        // It is pinned here if the builder runs out of room.
        let pinned = found.len + Record::BYTES as usize * records.len();
        if !is_meter {
            let needed = ROOM_A_BYTE * found.len + pinned - found.len;
            if needed > spare {
                return Ok(if can_grow {
                    Tried::Wants((needed + free - spare + ROOM_BESIDE) as u32)
                } else {
                    Tried::Left
                });
            }
            self.scratch().extend(BYTES, pinned).map_err(|_| bug())?;
        }

        let machine = &mut *self.machine;
        let before = machine.ledger.progress;
        machine.ledger.work.clear();
        if let Some(memo) = machine.memo.filter(|_| found.repeats) {
            machine.ledger.work.stage.ops().add(memo.repeat.op(Value::FIRST));
            machine.ledger.progress.set_sequence(before.sequence().map(|last| last + 1));
        }
        machine.framer.pass(found.head);
        machine.framer.is_bare = found.head.is_bare();
        self.begin_interpreting(offset + found.len as u64, found.repeats);
        let held = Held { bytes: source, records: Some(&records) };
        *result = self.interpret(held);
        match result {
            Err(Halt::Full) => self.pin(source, found.len, records.as_flattened())?,
            Ok(()) if !found.repeats => self.remember(held, &found, &before)?,
            _ => {}
        }
        Ok(Tried::Taken(found.len))
    }

    /// Looks at the keys of an event that was read in place, as the resumable reader does.
    #[cold]
    #[inline(never)]
    pub(super) fn note_sign(&mut self, source: Source<'_>) -> Result<(), Bug> {
        let Machine { lanes, seen, .. } = &mut *self.machine;
        let bytes = match source {
            Source::Piece(piece) => piece,
            Source::Lane(lane) => lanes.get(self.bytes, lanes.all(lane))?,
        };
        let mut from = usual::head(bytes).ok().or_bug()?.len();
        let mut keys = core::iter::from_fn(|| {
            let (b'{' | b',', ..) = token(bytes.get(from..)?)? else { return None };
            let key = next_value(bytes, from)?;
            let [b'"', word @ .., b'"'] = bytes.get(key.clone())? else { return None };
            from = next_value(bytes, key.end)?.end;
            Some(word)
        });
        seen.foreign =
            seen.foreign.or_else(|| keys.find_map(|key| Format::with_sign(|it| it.keys, key)));
        Ok(())
    }

    /// Looks at no more than `most` bytes.
    #[inline(always)]
    fn find_event(
        &mut self,
        source: Source<'_>,
        most: usize,
        records: &mut Records,
    ) -> Result<Option<Found>, Bug> {
        let Machine { lanes, aside, memo, format, ledger, .. } = &mut *self.machine;
        let bytes = match source {
            Source::Piece(piece) => piece,
            Source::Lane(lane) => lanes.get(self.bytes, lanes.all(lane))?,
        };
        let bytes = bytes.get(..most).unwrap_or(bytes);
        if let Some(memo) = memo.filter(|_| lanes.len(Lane::CACHE) > 0) {
            let cache = lanes.get(self.bytes, lanes.all(Lane::CACHE))?;
            if let Some(fit) = aside
                .template()
                .or_bug()?
                .fit_or_learn(cache, bytes)
                .filter(|fit| fit.follows(ledger.progress.sequence()))
            {
                let delta = Record::string(
                    fit.delta.start as u32,
                    (fit.delta.end - fit.delta.start) as u32,
                );
                records.push(delta.store()).map_err(|_| bug())?;
                return Ok(Some(Found {
                    head: memo.head,
                    json_end: 0,
                    len: fit.len,
                    repeats: true,
                }));
            }
        }
        let root = format.rules().map_or(&chunk_json::ROOT, |rules| &rules.root);
        let mut read = || {
            let head =
                usual::head(bytes).ok().filter(|head| head.is_bare() || format.is_dialect())?;
            let json_end = one_pass::read(root, bytes, head.len(), records)?;
            let len = if head.is_bare() { json_end } else { usual::tail(bytes, json_end).ok()? };
            Some(Found { head, json_end, len, repeats: false })
        };
        Ok(read())
    }

    /// Moves an event into the room that was set aside for it.
    #[cold]
    fn pin(&mut self, source: Source<'_>, len: usize, records: &[u8]) -> Result<(), Bug> {
        self.drop_event();
        self.machine.dropped_tags = 0;
        let mut scratch = self.scratch();
        let pinned = match source {
            Source::Piece(piece) => scratch.push(BYTES, piece.get(..len).or_bug()?),
            Source::Lane(lane) => scratch.push_span(BYTES, scratch.all(lane).take(len)),
        };
        pinned.and_then(|()| scratch.push(RECORDS, records)).map_err(|_| bug())
    }

    /// Makes a template of an event that did nothing but add one string to a block.
    #[inline(always)]
    fn remember(&mut self, held: Held<'_>, found: &Found, before: &Progress) -> Result<(), Bug> {
        let ledger = &self.machine.ledger;
        let (Effect::Delta(.., delta), Source::Piece(piece), Some(records)) =
            (ledger.work.effect, held.bytes, held.records)
        else {
            return Ok(());
        };
        let is_next = before.sequence().map(|last| last.checked_add(1))
            == ledger.progress.sequence().map(Some);
        if !is_next || !Progress::same_but_sequence(before, &ledger.progress) {
            return Ok(());
        }
        #[cfg(feature = "markup")]
        let is_sifted = self.machine.sifting().is_on();
        let Machine { lanes, ledger, aside, memo, .. } = &mut *self.machine;
        let mut scratch = Scratch::new(self.bytes, lanes);
        let repeat = Repeat::of(ledger, &scratch)?;
        #[cfg(feature = "markup")]
        let repeat = if is_sifted { repeat.map(Repeat::sifted) } else { repeat };
        *memo = repeat.map(|repeat| Memo { repeat, head: found.head });
        let event = (piece.get(..found.len).or_bug()?, found.json_end);
        *aside = Aside::Template(Template::NONE);
        let template = aside.template().or_bug()?;
        template.remember(&mut scratch, event, records, delta.position()).map_err(|_| bug())
    }
}
