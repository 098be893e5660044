//! Follows the decoder through the body, and clears the bytes that may go out.

use super::backlog::Backlog;
use super::sieve::{Sieve, Sifted};
use super::state::{Framing, Stage, State};
use crate::block::Block;
use crate::chunk::{BlockEnd, Chunk};
use crate::failure::{Code, Failure};
use crate::storage::{Buffer, Limit, Storage};
use crate::stream::{ByteStream, Judge, Pause};
use crate::wire::spelling::{Onward, Raw};

pub(super) struct Gate<'a, S, B, H> {
    pub(super) stream: &'a mut ByteStream<S, B>,
    pub(super) backlog: &'a mut Backlog<H>,
    pub(super) state: &'a mut State,
    pub(super) onward: &'static Onward,
    pub(super) tools: Option<&'a dyn Judge>,
}

impl<S: Storage, B: Buffer, H: Buffer> Gate<'_, S, B, H> {
    /// Decodes bytes that follow the backlog, until they are used up or the reply ends or stalls.
    /// Says how many it took.
    #[inline]
    pub(super) fn read(&mut self, fresh: &[u8]) -> usize {
        let (origin, mut at, mut may_repeat) = (self.backlog.end(), 0, true);
        loop {
            // What follows the reply's end is not the decoder's to take.
            let rest = if self.state.is_last { &[] } else { fresh.get(at..).unwrap_or_default() };
            if core::mem::take(&mut may_repeat) {
                let taken = self.stream.pass_repeats(rest, |_, _| true);
                at += taken;
                if taken > 0 {
                    self.event_ended(origin + at as u64);
                }
                continue;
            }
            let (taken, pause) = self.stream.advance(rest);
            at += taken;
            if self.stream.decoder().gap_end() > self.state.judged && !self.pass_gap(fresh) {
                return at;
            }
            match pause.or_else(|| self.take_chunk()) {
                None => {}
                Some(Pause::EventEnd) => {
                    let end = self.stream.decoder().event_end();
                    if end.other_choice {
                        let message = "a choice other than the first has a tool call";
                        self.refuse(Code::new("OTHER_CHOICE"), message);
                        return at;
                    }
                    self.state.has_call |= end.mentions_call;
                    self.state.is_last = self.stream.decoder().is_ending();
                    if self.state.framing == Framing::Unknown {
                        self.state.framing = self.framing(end.offset, fresh);
                    }
                    self.event_ended(end.offset);
                    may_repeat = true;
                }
                Some(Pause::NeedsInput) => return at,
                Some(Pause::Full(limit)) => {
                    self.hit(limit);
                    return at;
                }
                Some(Pause::Ended) => {
                    self.state.stage = Stage::Judging;
                    return at;
                }
            }
        }
    }

    /// Stalls at a limit, or else ends the stream, so that its outcome names that limit.
    #[cold]
    pub(super) fn hit(&mut self, limit: Limit) {
        if self.state.stalls {
            self.state.stalled = Some(limit);
        } else {
            self.stream.end();
            self.state.stage = Stage::Judging;
        }
    }

    #[cold]
    pub(super) fn overflow(&mut self) {
        match self.state.stage {
            Stage::Trailing | Stage::Ignoring => self.close(Stage::Ignoring),
            _ => {
                self.stream.overflow();
                self.close(Stage::Failing);
            }
        }
    }

    pub(super) fn close(&mut self, stage: Stage) {
        self.backlog.drop_rest();
        self.state.stage = stage;
    }

    /// The bytes that are cleared by now still go out before the error.
    #[cold]
    pub(super) fn refuse(&mut self, code: Code<'_>, message: &str) {
        self.stream.fail(&Failure::unchecked(code, message));
        self.state.stage = Stage::Judging;
    }

    #[inline]
    fn event_ended(&mut self, offset: u64) {
        let (state, decoder) = (&mut *self.state, self.stream.decoder());
        state.may_need_action = decoder.may_need_action();
        // One bare object is a whole reply, unless another follows it.
        let is_lone = state.framing == Framing::Lines && !state.has_event;
        state.is_holding = state.has_call
            || state.may_need_action
            || state.is_whole
            || state.is_last
            || is_lone
            || decoder.looks_foreign()
            || decoder.looks_failed();
        (state.judged, state.has_event, state.sieve) = (offset, true, Sieve::LINE_START);
        if !state.is_holding {
            state.sequence = Some(decoder.sequence().map_or(0, |last| u64::from(last) + 1));
            self.backlog.clear_to(offset);
        }
    }

    /// That of the first event, which ends at `end`.
    #[cold]
    fn framing(&self, end: u64, fresh: &[u8]) -> Framing {
        let event = self.backlog.since(self.state.judged, fresh);
        let mut event = event.take(end.saturating_sub(self.state.judged) as usize);
        match event.find(u8::is_ascii_graphic) {
            _ if self.stream.decoder().is_framed() => Framing::Frames,
            _ if self.stream.decoder().is_in_array() => Framing::Array,
            Some(b'{') => Framing::Lines,
            _ => Framing::Events,
        }
    }

    /// Clears comments and pings, each with its blank line. Says whether the reply goes on.
    #[inline(never)]
    fn pass_gap(&mut self, fresh: &[u8]) -> bool {
        let (state, decoder) = (&mut *self.state, self.stream.decoder());
        let len = (decoder.gap_end() - state.judged) as usize;
        let (mut cleared, mut has_call) = (None, false);
        for byte in self.backlog.since(state.judged, fresh).take(len) {
            state.judged += 1;
            match state.sieve.sift(byte, self.onward.relaying.call_words) {
                Sifted::BlankLineEnd if !has_call => cleared = Some(state.judged),
                sifted => has_call |= sifted == Sifted::Call,
            }
        }
        if let Some(offset) = cleared
            && !(state.is_holding || state.is_whole)
        {
            self.backlog.clear_to(offset);
        }
        if has_call {
            self.refuse(Code::MALFORMED_RESPONSE, "a line outside any event speaks of a tool call");
        }
        !has_call
    }

    #[inline]
    fn take_chunk(&mut self) -> Option<Pause> {
        if let Some(tools) = self.tools
            && self.stream.decoder().needs_action()
            && let Some(Chunk::BlockEnd { block: BlockEnd::Whole(Block::Opaque(block)), .. }) =
                self.stream.peek().0
            && let Some(spelling) = self.onward.spelling
            && !tools.knows_action((spelling.action)(Raw::of(block.json())).map(Raw::inside))
        {
            self.stream.refuse_action();
            return Some(Pause::Ended);
        }
        self.stream.pass()
    }
}
