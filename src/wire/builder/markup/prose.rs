//! The text's way through the matcher, and the blocks of text and reasoning that come of it.

use core::ops::Range;

use super::state::{Chain, State, UNNUMBERED};
use crate::block::Kind;
use crate::invariant::OrBug;
use crate::keep::Keep;
use crate::wire::builder::ledger::{Builder, ENTRIES, OUT, PLACES};
use crate::wire::builder::noted::says_more;
use crate::wire::builder::queue::{Queued, Sort};
use crate::wire::event::BYTES;
use crate::wire::markup::Found;
use crate::wire::op::{Body, Doubt, Flags, Flow};
use crate::wire::scratch::{Halt, Span};

impl Builder<'_> {
    /// Whether the present block's text goes through the matcher.
    #[inline]
    pub(crate) fn is_sifted(&self) -> bool {
        self.sifting.is_on() && self.block.kind == Kind::Text
    }

    /// The present block has become a part of the reply.
    #[cold]
    pub(crate) fn start_beside_markup(&mut self) -> Flow {
        let is_text = self.is_sifted();
        if is_text {
            self.body.number = UNNUMBERED;
        }
        self.with_markup(&mut |_, state| {
            state.is.filled |= !is_text;
            Ok(())
        })
    }

    /// Adds to the present text block.
    #[inline(never)]
    pub(crate) fn sift(&mut self, text: Span) -> Flow {
        self.with_markup(&mut |it, state| it.add_to_text(state, text))
    }

    /// Ends the present text block. The matcher goes on with the next, as a tag may span both.
    #[cold]
    pub(crate) fn end_sifted(&mut self) -> Flow {
        self.with_markup(&mut |it, state| {
            let start = it.scratch.len(OUT);
            it.scratch.give_up(OUT, &mut it.body.high)?;
            it.add_to_text(state, it.scratch.since(OUT, start))?;
            if it.sifting.keep.contains(Keep::TEXT | Keep::REPLAY) && it.has_entry()? {
                state.text = it.number(Kind::Text, state.text)?;
                it.body.number = state.text;
                it.write_entry()?;
            }
            state.is.lingering = !state.matcher.is_idle(state.held.len as usize);
            if state.is.lingering { Ok(()) } else { it.end_block(Kind::Text, &mut state.text) }
        })
    }

    /// No call so far is the client's to run.
    #[cold]
    pub(crate) fn withdraw_markup(&mut self) -> Flow {
        self.with_markup(&mut |_, state| {
            (state.found, state.parsed) = (Chain::default(), Chain::default());
            state.is.restarted = state.matcher.is_in_call();
            Ok(())
        })
    }

    /// Lets out all that is held, once no more text will come.
    #[cold]
    pub(crate) fn end_markup(&mut self) -> Flow {
        let work = &mut |it: &mut Self, state: &mut State| {
            if core::mem::replace(&mut state.is.ended, true) {
                return Ok(());
            }
            it.read_held(state, true)?;
            it.end_block(Kind::Reasoning, &mut state.reasoning)?;
            it.end_block(Kind::Text, &mut state.text)?;
            it.hand_out_calls(state)?;
            let doubts = [
                (state.matcher.has_doubt(), Doubt::OnlyQuoted),
                (state.is.repeated, Doubt::BeganAgain),
                (state.is.too_many, Doubt::TooMany),
                (state.is.key_given_twice, Doubt::TwoValues),
            ];
            doubts.iter().filter(|(holds, _)| *holds).for_each(|&(_, doubt)| it.suspect(doubt));
            it.ledger.progress.raise(Flags::UNFINISHED_CALL.when(state.matcher.was_cut()));
            let is_empty = !state.is.filled && it.ledger.progress.yielded == 0;
            it.ledger.progress.lower(Flags::HAS_BLOCK.when(is_empty));
            Ok(())
        };
        let has_text = self.sifting.is_on() && self.ledger.progress.is(Flags::HAS_BLOCK);
        if has_text { self.atomically(|it| it.with_markup(work)) } else { Ok(()) }
    }

    /// Whether the present block has a replay entry, for which it is kept even with no text.
    fn has_entry(&mut self) -> Result<bool, Halt> {
        let start = self.scratch.len(OUT);
        self.write_noted(OUT)?;
        let entry = self.scratch.get(self.scratch.since(OUT, start))?;
        let has_entry = says_more(entry, self.rules.type_key).is_some();
        self.scratch.truncate(OUT, start);
        Ok(has_entry)
    }

    fn add_to_text(&mut self, state: &mut State, text: Span) -> Flow {
        if core::mem::take(&mut state.is.lingering) {
            self.end_block(Kind::Text, &mut state.text)?;
        }
        self.watch_id(state);
        let event = self.event;
        state.hold(&mut self.scratch, text.len, |scratch| match text.lane {
            BYTES => {
                let bytes = event.bytes.get(text.start as usize..text.end() as usize);
                scratch.push(ENTRIES, bytes.or_bug()?)
            }
            _ => scratch.push_span(ENTRIES, text),
        })?;
        // Text that goes out needs this room, and a lack of it is better found before it is read.
        let len = if text.lane == OUT { text.start } else { self.scratch.len(OUT) };
        self.scratch.truncate(OUT, len);
        self.scratch.extend(OUT, (text.len + 2 * Queued::BYTES) as usize)?;
        self.scratch.truncate(OUT, len);
        state.text = self.body.number;
        self.read_held(state, false)?;
        self.body.number = state.text;
        Ok(())
    }

    /// An id that has been steady and then changes is that of a gateway's second attempt.
    fn watch_id(&self, state: &mut State) {
        let id = self.ledger.progress.remembered.word();
        let last = core::mem::replace(&mut state.id, id);
        if last != 0 && last != id {
            let has_call = state.found.len > 0 || state.matcher.is_in_call();
            state.is.restarted |= has_call && state.is.steady_id && !state.is.changing_id;
            state.is.changing_id = true;
        }
        state.is.steady_id = last == id;
    }

    fn read_held(&mut self, state: &mut State, is_whole: bool) -> Flow {
        // Prose that a false opener has only interrupted goes out as one delta.
        let (mut kind, mut prose) = (Kind::Text, 0..0);
        loop {
            let held = self.scratch.get(state.held)?;
            let found = state.matcher.next(self.sifting.formats, held, is_whole);
            match &found {
                Some(Found::Piece(_, None)) => continue,
                Some(Found::Prose(same, more)) if (*same, more.start) == (kind, prose.end) => {
                    prose.end = more.end;
                    continue;
                }
                _ => self.add_prose(state, kind, core::mem::take(&mut prose))?,
            }
            match found {
                None => return Ok(()),
                Some(Found::Prose(next, range)) => (kind, prose) = (next, range),
                Some(Found::EndOfThought) => {
                    self.end_block(Kind::Reasoning, &mut state.reasoning)?
                }
                Some(Found::Piece(_, call)) => self.record_call(state, &call.or_bug()?)?,
            }
        }
    }

    fn add_prose(&mut self, state: &mut State, kind: Kind, range: Range<usize>) -> Flow {
        state.is.filled |= !range.is_empty();
        if range.is_empty() || !self.sifting.keep.any_of(Keep::of(kind)) {
            return Ok(());
        }
        let text = state.held.take(range.end).skip(range.start);
        let number = if kind == Kind::Text { &mut state.text } else { &mut state.reasoning };
        *number = self.number(kind, *number)?;
        let start = self.scratch.len(OUT);
        self.scratch.push_span(OUT, text)?;
        let text = self.scratch.since(OUT, start);
        self.queue_for(kind, Body { number: *number, ..Body::EMPTY }, Sort::Delta, text)
    }

    /// Starts a block, unless it has a number.
    pub(super) fn number(&mut self, kind: Kind, number: u32) -> Result<u32, Halt> {
        if number == UNNUMBERED { self.start_block(kind, Body::EMPTY) } else { Ok(number) }
    }

    pub(super) fn start_block(&mut self, kind: Kind, body: Body) -> Result<u32, Halt> {
        let number = self.ledger.progress.yielded;
        self.ledger.progress.yielded = number.checked_add(1).or_bug()?;
        self.queue_for(kind, Body { number, ..body }, Sort::Start, Span::EMPTY)?;
        if self.keeps(Keep::REPLAY) {
            self.scratch.push_words(PLACES, &[0, 0])?;
        }
        Ok(number)
    }

    fn end_block(&mut self, kind: Kind, number: &mut u32) -> Flow {
        match core::mem::replace(number, UNNUMBERED) {
            UNNUMBERED => Ok(()),
            number => {
                let body = Body { number, ..Body::EMPTY };
                self.queue_for(kind, body, Sort::EndAsStreamed, Span::EMPTY)
            }
        }
    }

    /// Queues an entry for a block that has no row.
    pub(super) fn queue_for(&mut self, kind: Kind, body: Body, sort: Sort, text: Span) -> Flow {
        let present = (self.block.kind, self.body);
        (self.block.kind, self.body) = (kind, body);
        let queued = self.queue(sort, text);
        (self.block.kind, self.body) = present;
        queued
    }
}
