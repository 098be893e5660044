//! The way of an event that is the last one over again: its text goes straight from the input to
//! whoever takes it.

use super::Decoder;
use super::machine::{CARRY, Machine, Phase};
use crate::block::Kind;
use crate::chunk::Index;
use crate::invariant::{Bug, OrBug, bug};
use crate::json::{FAST_PATHS, spell_into};
use crate::storage::Buffer;
use crate::wire::builder::{Goes, Repeat};
use crate::wire::dialect::Format;
use crate::wire::scratch::{Halt, Lane, Scratch};

/// The longest delta with escapes that takes this way.
const ESCAPED_BYTES: usize = 256;
/// The longest event that takes it though it lies in two pieces.
const JOINED_BYTES: usize = 640;

impl<B: Buffer> Decoder<B> {
    /// Takes the events that only add to the block that the last one added to, for as long as
    /// `take` takes their text. Says how many bytes they had, unless it did not try.
    #[inline]
    pub(crate) fn repeat(
        &mut self,
        input: &[u8],
        take: impl FnMut(Index, Kind, &str, u64) -> bool,
    ) -> Option<usize> {
        (FAST_PATHS && Format::ANY_DIALECT && self.machine.may_repeat(self.given)).then_some(())?;
        let Ok(taken) = self.machine.repeat(self.buffer.bytes_mut(), input, take) else {
            self.abandon();
            return None;
        };
        self.machine.seen.len += taken as u64;
        Some(taken)
    }

    /// Ends an event that the last piece began, if that is a [repeat](Self::repeat), and says how
    /// many bytes it took.
    #[inline(always)]
    pub(crate) fn repeat_joined(
        &mut self,
        input: &[u8],
        take: &mut impl FnMut(Index, Kind, &str, u64) -> bool,
    ) -> usize {
        if !(FAST_PATHS && Format::ANY_DIALECT && self.machine.lanes.len(CARRY) > 0) {
            return 0;
        }
        let Ok(taken) =
            self.machine.repeat_joined(self.buffer.bytes_mut(), self.given, input, take)
        else {
            self.abandon();
            return 0;
        };
        self.machine.seen.len += taken as u64;
        taken
    }
}

impl Machine {
    /// Whether the next byte could begin such an event, with no chunk owed before it.
    #[inline(always)]
    pub(super) fn may_repeat(&self, given: u32) -> bool {
        self.lanes.len(CARRY) == 0 && self.awaits_repeat(given)
    }

    #[inline(always)]
    fn awaits_repeat(&self, given: u32) -> bool {
        self.memo.is_some()
            && self.phase == Phase::Reading
            && given >= self.released
            && self.framer.is_between_events()
            && !self.seen.end_of_input
    }

    /// Takes such events off the start of `input`, for as long as `take` takes their text, and says
    /// how many bytes they had. It is asked only about what would be a delta.
    #[inline(always)]
    pub(super) fn repeat(
        &mut self,
        bytes: &mut [u8],
        input: &[u8],
        mut take: impl FnMut(Index, Kind, &str, u64) -> bool,
    ) -> Result<usize, Bug> {
        #[cfg(feature = "aws-frames")]
        if self.framer.is_framed() {
            return self.repeat_frames(bytes, input, &mut take);
        }
        let mut taken = 0;
        while let Some(rest @ [first, ..]) = input.get(taken..) {
            // In JSON Lines, a line end stands between two events and is a part of neither.
            if *first == b'\n'
                && self.memo.is_some_and(|memo| memo.head.is_bare())
                && !self.stops_at_events
            {
                self.framer.take_line_end(b'\n', &mut taken);
                continue;
            }
            let len @ 1.. = self.repeat_once::<false>(bytes, rest, &mut take)? else { break };
            taken += len;
        }
        Ok(taken)
    }

    /// Takes one such event whose start is the carry, and says how many bytes of `input` it had.
    #[inline(never)]
    pub(super) fn repeat_joined(
        &mut self,
        bytes: &mut [u8],
        given: u32,
        input: &[u8],
        take: &mut impl FnMut(Index, Kind, &str, u64) -> bool,
    ) -> Result<usize, Bug> {
        let carry = self.lanes.get(bytes, self.lanes.all(CARRY))?;
        let mut event = heapless::Vec::<u8, JOINED_BYTES>::new();
        if !self.awaits_repeat(given)
            || self.drains_carry
            || self.framer.is_framed()
            || event.extend_from_slice(carry).is_err()
        {
            return Ok(0);
        }
        let (known, more) = (event.len(), input.get(..JOINED_BYTES - event.len()).unwrap_or(input));
        event.extend_from_slice(more).map_err(|_| bug())?;
        let len @ 1.. = self.repeat_once::<false>(bytes, &event, take)? else { return Ok(0) };
        self.lanes.truncate(CARRY, 0);
        len.checked_sub(known).or_bug()
    }

    /// The length of the event that it took, or 0. With `WHOLE`, that must be all of `input`.
    /// Inlined, its set-up would be paid for a loop that mostly runs once.
    #[inline(never)]
    pub(super) fn repeat_once<const WHOLE: bool>(
        &mut self,
        bytes: &mut [u8],
        input: &[u8],
        take: &mut impl FnMut(Index, Kind, &str, u64) -> bool,
    ) -> Result<usize, Bug> {
        let Some(memo) = self.memo.as_ref().filter(|_| !self.stops_at_events) else { return Ok(0) };
        // Room for a note may have been found by giving up the template.
        let cache @ [_, ..] = self.lanes.get(bytes, self.lanes.all(Lane::CACHE))? else {
            return Ok(0);
        };
        let template = self.aside.template().or_bug()?;
        let fit = loop {
            match template.fit(cache, input) {
                Ok(fit) if WHOLE && fit.len != input.len() => return Ok(0),
                Ok(fit) if fit.follows(self.ledger.progress.sequence()) => break fit,
                Err(Some(difference)) if template.learn(cache, input, difference).is_some() => {}
                Err(Some(_)) => {
                    self.memo = None;
                    return Ok(0);
                }
                _ => return Ok(0),
            }
        };
        match memo.repeat.goes {
            Goes::Nowhere => {}
            #[cfg(feature = "markup")]
            Goes::Sifted => return Ok(0),
            Goes::Delta { kind, number, running } => {
                let (mut text, mut spelled) =
                    (fit.delta.plain, heapless::String::<ESCAPED_BYTES>::new());
                if text.is_empty() {
                    let Some(()) = spell_into(input, fit.delta.start + 1, &mut spelled) else {
                        return Ok(0);
                    };
                    text = &spelled;
                }
                if !take(number.into(), kind, text, self.framer.line() + u64::from(memo.head.lines))
                {
                    return Ok(0);
                }
                if running != 0 {
                    Repeat::follow(&mut Scratch::new(bytes, &mut self.lanes), running, text)?;
                }
            }
            Goes::Note(note) => {
                let json = input.get(fit.delta.start..fit.delta.end).or_bug()?;
                match Repeat::note(&mut Scratch::new(bytes, &mut self.lanes), note, json) {
                    Ok(()) => {}
                    Err(Halt::Full) => return Ok(0),
                    Err(_) => return Err(bug()),
                }
            }
        }
        self.ledger.progress.set_sequence(fit.sequence);
        self.framer.pass(memo.head);
        Ok(fit.len)
    }
}
