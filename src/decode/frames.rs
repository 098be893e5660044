//! The ways of a body that is made of AWS's frames. They give the same chunks.
//!
//! A usual frame is opened at one go, and its JSON then takes the [`quick`](super::quick) way.
//! Any other is read as it comes, and is interpreted only once its checksum has matched.

use super::machine::{Aside, CARRY, Machine, Phase, Status};
use super::pass::{Pass, Source};
use super::quick::Tried;
use crate::block::Kind;
use crate::chunk::Index;
use crate::failure::Code;
use crate::invariant::{Bug, OrBug, bug};
use crate::json::FAST_PATHS;
use crate::keep::Keep;
use crate::wire::builder::meter_bytes;
use crate::wire::event::{Tag, lengthen_wording};
use crate::wire::frame::aws::{self, Deframer, Message, Part, Wording, whole};
use crate::wire::frame::usual::Not;
use crate::wire::frame::{Frames, Payload};
use crate::wire::op::{Flags, Flow};
use crate::wire::scratch::Halt;

/// The longest frame that is joined from two pieces, and the longest event that is unwrapped.
const USUAL_BYTES: usize = 768;
/// How much JSON the resumable reader is given at a time.
const WINDOW: usize = 128;
/// The most room that one byte of a frame can take.
const STEP_BYTES: usize = 32;

impl Machine {
    /// How the body is framed, if it is. Its first byte tells.
    #[inline]
    pub(super) fn frames(&mut self, next: Option<&u8>) -> Option<&'static Frames> {
        let frames = self.format.frames()?;
        if self.seen.len == 0
            && self.framer.is_between_events()
            && next.is_some_and(|&it| aws::begins(it))
        {
            self.framer.begin_frames();
        }
        self.framer.is_framed().then_some(frames)
    }

    /// As [`repeat`](Self::repeat), for frames.
    #[inline(never)]
    pub(super) fn repeat_frames(
        &mut self,
        bytes: &mut [u8],
        input: &[u8],
        mut take: &mut dyn FnMut(Index, Kind, &str, u64) -> bool,
    ) -> Result<usize, Bug> {
        let (frames, mut taken) = (self.format.frames().or_bug()?, 0);
        let (room, wanted): (&mut [u8], _) =
            (if frames.wraps { &mut [0; USUAL_BYTES] } else { &mut [] }, self.framer.event_type());
        while let Some(rest @ [_, ..]) = input.get(taken..)
            && let Some(frame) = whole::read(frames, rest, wanted, room)
            && self.repeat_once::<true>(bytes, frame.json, &mut take)? > 0
        {
            taken += frame.len;
        }
        Ok(taken)
    }
}

impl Pass<'_> {
    #[inline(never)]
    pub(super) fn read_frames(
        &mut self,
        frames: &Frames,
        input: &[u8],
        at: &mut usize,
    ) -> Result<Option<Status>, Halt> {
        let origin = self.machine.seen.len.wrapping_sub(*at as u64);
        if FAST_PATHS && self.machine.lanes.len(CARRY) > 0 {
            return self.join_frame(frames, input, at, origin);
        }
        let (machine, rest) = (&*self.machine, input.get(*at..).or_bug()?);
        if FAST_PATHS
            && !(machine.framer.is_in_frame() || machine.seen.end_of_input || rest.is_empty())
            && !machine.ledger.report.has_error_status()
        {
            let mut result = Ok(());
            match self.try_frame(frames, rest, origin.wrapping_add(*at as u64), &mut result)? {
                Tried::Taken(len) => {
                    *at += len;
                    return result.map(|()| None);
                }
                Tried::Wants(room) => return Ok(Some(Status::Wants(room))),
                Tried::Left if self.lacking(rest).is_some_and(|lacking| lacking > 0) => {
                    self.scratch().push(CARRY, rest)?;
                    *at += rest.len();
                    return Ok(Some(Status::NeedsInput));
                }
                Tried::Left => {}
            }
        }
        self.read_frame_slowly(frames, input, at, origin)
    }

    /// How many more bytes it takes to know more of the frame, if that is one to join.
    fn lacking(&mut self, start: &[u8]) -> Option<usize> {
        let len = match whole::extent(start) {
            Err(Not::Yet) => start.len() + 1,
            extent => extent.ok()?,
        };
        len.checked_sub(start.len()).filter(|_| len <= USUAL_BYTES.min(self.carry_room()))
    }

    /// Adds to the carry until it is a whole frame, or is seen not to be a usual one.
    #[inline(never)]
    fn join_frame(
        &mut self,
        frames: &Frames,
        input: &[u8],
        at: &mut usize,
        origin: u64,
    ) -> Result<Option<Status>, Halt> {
        if !(self.machine.drains_carry || self.machine.seen.end_of_input) {
            let mut frame = heapless::Vec::<u8, USUAL_BYTES>::new();
            frame.extend_from_slice(self.scratch().lane(CARRY)?).map_err(|_| bug())?;
            while let Some(lacking @ 1..) = self.lacking(&frame) {
                let rest @ [_, ..] = input.get(*at..).or_bug()? else {
                    return Ok(Some(Status::NeedsInput));
                };
                let more = rest.get(..lacking).unwrap_or(rest);
                self.scratch().push(CARRY, more)?;
                frame.extend_from_slice(more).map_err(|_| bug())?;
                *at += more.len();
            }
            let (offset, mut result) =
                (origin.wrapping_add(*at as u64) - frame.len() as u64, Ok(()));
            match self.try_frame(frames, &frame, offset, &mut result)? {
                Tried::Taken(_) => {
                    self.machine.lanes.truncate(CARRY, 0);
                    return result.map(|()| None);
                }
                Tried::Wants(room) => return Ok(Some(Status::Wants(room))),
                Tried::Left => {}
            }
        }
        self.machine.drains_carry = true;
        let read = |pass: &mut Self, window: &[u8], at: &mut usize, origin| {
            pass.read_frame_slowly(frames, window, at, origin)
        };
        self.drain(origin.wrapping_add(*at as u64), read)
    }

    /// Reads the frame that `bytes` begins with, which lies at `offset` in the body.
    #[inline(never)]
    fn try_frame(
        &mut self,
        frames: &Frames,
        bytes: &[u8],
        offset: u64,
        result: &mut Flow,
    ) -> Result<Tried, Bug> {
        let room: &mut [u8] = if frames.wraps { &mut [0; USUAL_BYTES] } else { &mut [] };
        let Some(frame) = whole::read(frames, bytes, None, room) else { return Ok(Tried::Left) };
        if self.machine.framer.set_event_type(Some(frame.event_type)) {
            self.machine.memo = None;
        }
        // The event ends where its frame does.
        let offset = offset + (frame.len - frame.json.len()) as u64;
        Ok(match self.try_event(Source::Piece(frame.json), offset, result)? {
            Tried::Taken(_) => Tried::Taken(frame.len),
            tried => tried,
        })
    }

    /// Reads to the end of a frame. `origin` is the offset of `input` in the body.
    #[inline(never)]
    fn read_frame_slowly(
        &mut self,
        frames: &Frames,
        input: &[u8],
        at: &mut usize,
        origin: u64,
    ) -> Result<Option<Status>, Halt> {
        let is_over = self.machine.seen.end_of_input && !self.machine.drains_carry;
        let (input, mut window) = (if is_over { &[] } else { input }, [0; WINDOW]);
        while self.machine.phase == Phase::Reading {
            let rest = input.get(*at..).unwrap_or_default();
            if !self.machine.framer.is_in_frame() && !rest.is_empty() {
                self.machine.framer.begin_frame();
                (self.machine.aside, self.machine.memo) = (Aside::Frame(Deframer::START), None);
                self.machine.ledger.work.clear();
                self.drop_event();
            }
            if !(rest.is_empty() || self.has_room_for_a_step()) {
                return Err(Halt::Full);
            }
            let before = match self.machine.aside {
                Aside::Frame(deframer) if self.machine.framer.is_in_frame() => deframer,
                _ => Deframer::START,
            };
            let mut deframer = before;
            let Some((mut len, part)) =
                deframer.next(frames, rest, &mut window).map_err(|why| self.broken_frame(why))?
            else {
                return if is_over {
                    self.end_frames().map(|()| None)
                } else {
                    Ok(Some(Status::NeedsInput))
                };
            };
            match part {
                Part::Other => {}
                Part::Wording(wording, byte) => self.add_wording(wording, byte)?,
                Part::Headed(Message::Error) => self.machine.framer.is_error = true,
                Part::Headed(Message::Event(event_type)) => {
                    self.machine.framer.set_event_type(event_type);
                    self.drop_event();
                }
                Part::Json(json) => {
                    let (read, given) = (self.read_json(json)?, json.len());
                    if read < given {
                        // The deframer goes only as far as the reader did.
                        deframer = before;
                        let again = deframer.next(frames, rest, window.get_mut(..read).or_bug()?);
                        (len, _) = again.ok().flatten().or_bug()?;
                    }
                }
                Part::End => {
                    self.machine.framer.end_frame().map_err(|why| self.broken_frame(why))?;
                    self.begin_interpreting(origin.wrapping_add(*at as u64), false);
                }
            }
            (self.machine.aside, *at) = (Aside::Frame(deframer), *at + len);
        }
        Ok(None)
    }

    /// Most steps need none. But a full scratch must stay full whatever comes next, or a host that
    /// ignores it would be told of a broken frame.
    fn has_room_for_a_step(&mut self) -> bool {
        match self.machine.ledger.keep {
            Keep::NOTHING => self.bytes.len() >= Keep::METER_BYTES,
            _ => self.scratch().free() >= STEP_BYTES,
        }
    }

    /// The input has ended before the marker.
    #[cold]
    fn end_frames(&mut self) -> Flow {
        let Machine { framer, ledger, format, .. } = &mut *self.machine;
        let is_cut = framer.is_in_frame();
        let is_own = ledger.progress.is(Flags::RECOGNISED | Flags::HAS_BLOCK);
        if !(is_cut || is_own || ledger.report.has_error_status()) {
            let message = ["no frame holds an event of the format ", format.as_str()];
            ledger.report.set(Code::MALFORMED_RESPONSE, &message);
            return Err(Halt::Failed);
        }
        self.begin_ending(is_cut);
        Ok(())
    }

    /// Reads some of a payload, and says how much.
    fn read_json(&mut self, json: &[u8]) -> Result<usize, Halt> {
        match self.machine.framer.payload(*json.first().or_bug()?) {
            Payload::Skip => return Ok(1),
            Payload::Broken(why) => return Err(self.broken(why)),
            Payload::Begin => self.begin_reading(),
            Payload::Scan => {}
        }
        let mut at = 0;
        if self.scan(json, &mut at)? {
            self.spill()?;
        }
        Ok(at)
    }

    #[cold]
    fn add_wording(&mut self, wording: Wording, byte: u8) -> Flow {
        let tag = match wording {
            Wording::Exception => Tag::ERROR_NAMES[0],
            Wording::Code => Tag::ERROR_NAMES[1],
            Wording::Message => Tag::ERROR,
        };
        let is_meter = self.machine.ledger.keep == Keep::NOTHING;
        let scratch = &mut self.scratch();
        let room = if is_meter { meter_bytes(scratch)? } else { u32::MAX };
        lengthen_wording(scratch, tag, byte, room)
    }

    /// What a frame says counts for nothing if it is broken, even that it is an error.
    #[cold]
    fn broken_frame(&mut self, why: &str) -> Halt {
        self.machine.framer.is_error = false;
        self.broken(why)
    }
}
