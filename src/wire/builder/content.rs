//! A block's life: its start, its identity, its deltas and its end.

use super::ledger::{Builder, OUT, PLACES};
use super::notes::Sort as Note;
use super::queue::Sort;
use crate::block::{BlockType, Kind};
use crate::failure::Code;
use crate::invariant::OrBug;
use crate::json::{next_value, plain_end};
use crate::keep::Keep;
use crate::text::Numbered;
use crate::wire::event::{BYTES, Value};
use crate::wire::op::{Block, Body, Flags, Flow, Label, NOTES, State, Strays, Target};
use crate::wire::scratch::{Halt, Span};

/// The longest id, name, namespace or opaque type.
const MOST_NAME_BYTES: u32 = 4096;

impl<'a> Builder<'a> {
    /// Makes the block a part of the reply, if it is not yet.
    #[inline]
    pub(super) fn start(&mut self) -> Flow {
        self.ledger.progress.lower(Flags::SETTLED);
        if self.block.is(State::STARTED) { Ok(()) } else { self.start_anew() }
    }

    fn start_anew(&mut self) -> Flow {
        let (progress, is_call) = (&mut self.ledger.progress, self.block.kind == Kind::ToolCall);
        self.block.set(State::STARTED, true);
        progress.raise(Flags::HAS_BLOCK | Flags::HAD_CALL.when(is_call));
        progress.calls = progress.calls.saturating_add(is_call.into());
        #[cfg(feature = "markup")]
        if self.sifting.is_on() {
            self.start_beside_markup()?;
            if self.is_sifted() {
                return Ok(());
            }
        }
        if !self.block.is(State::KEPT) {
            return Ok(());
        }
        let progress = &mut self.ledger.progress;
        self.body.number = progress.yielded;
        progress.yielded = progress.yielded.checked_add(1).or_bug()?;
        self.queue(Sort::Start, Span::EMPTY)?;
        if self.keeps(Keep::REPLAY) { self.scratch.push_words(PLACES, &[0, 0]) } else { Ok(()) }
    }

    /// Starts an opaque block.
    pub(super) fn start_as(&mut self, name: Value) -> Flow {
        let is_named = name.is_some() && self.block.is(State::KEPT);
        let name = if is_named { self.name_json(name)? } else { b"" };
        self.start_opaque(name)
    }

    #[inline(never)]
    pub(super) fn start_by_key(&mut self, object: Value, member: Value) -> Flow {
        if !self.block.is(State::KEPT) {
            return self.start();
        }
        let json = self.json(object)?;
        let place = (self.event.record(member)?.start - self.event.record(object)?.start) as usize;
        let mut key = next_value(json, 0).or_bug()?;
        loop {
            let value = next_value(json, key.end).or_bug()?;
            if value.start == place {
                return self.start_opaque(json.get(key).or_bug()?);
            }
            key = next_value(json, value.end).or_bug()?;
        }
    }

    fn start_opaque(&mut self, name: &[u8]) -> Flow {
        if self.block.is(State::KEPT) {
            let start = self.scratch.len(NOTES);
            self.scratch.push_text(NOTES, if name.starts_with(b"\"") { name } else { b"" })?;
            self.body.name = self.name_since(start)?;
            if !is_opaque_name(self.scratch.get(self.scratch.since(NOTES, start))?) {
                self.scratch.truncate(NOTES, start);
                self.scratch.push(NOTES, b"unknown")?;
                self.body.name = self.name_since(start)?;
                if !name.is_empty() {
                    self.note(Note::PROVIDER_TYPE, |it| it.scratch.push_valid(NOTES, name))?;
                }
            }
        }
        self.start()
    }

    /// The id stands in the block's key, so a provider's id replaces one that was made up.
    #[inline(never)]
    pub(super) fn identify(&mut self, id: Value, name: Value) -> Flow {
        self.start()?;
        let (id, name) = (id.when(!self.block.id.is_some()), name.when(!self.block.name.is_some()));
        if name.is_some() {
            self.block.name = self.event.key(name)?;
        }
        if id.is_some() {
            let (key, blocks) = (self.event.key(id)?, self.blocks());
            // Some servers give all calls one id, and to another tool `{}` is no placeholder.
            let is_twin = |it: &Block| {
                it.is_bare_call()
                    || (blocks.awaits_arguments(it) && !it.name.differs(self.block.name))
            };
            let has_twin = blocks.with(Label::Id, key, is_twin).is_some();
            self.block.set(State::REPEATS_BARE_CALL, has_twin);
            self.block.id = key;
        }
        if !self.block.is(State::KEPT) || !(id.is_some() || name.is_some() || self.body.id.1 == 0) {
            return Ok(());
        }
        if id.is_some() {
            self.body.id = self.push_name(self.scratch.len(NOTES), id)?;
        } else if self.body.id.1 == 0 {
            let start = self.scratch.len(NOTES);
            self.scratch
                .push(NOTES, Numbered::call_id(self.body.number.into()).as_str().as_bytes())?;
            self.body.id = self.name_since(start)?;
        }
        if name.is_some() {
            self.body.name = self.push_name(self.scratch.len(NOTES), name)?;
        }
        self.queue(if self.body.name.1 == 0 { Sort::Delta } else { Sort::NamedDelta }, Span::EMPTY)
    }

    #[inline(never)]
    pub(super) fn add_to_name(&mut self, rest: Value) -> Flow {
        self.block.set(State::NAME_IN_PIECES, true);
        self.start()?;
        if !self.block.is(State::KEPT) {
            return Ok(());
        }
        // It grows in place if nothing has been noted since, so that many pieces take little room.
        let name = self.name();
        let start = if name.end() == self.scratch.len(NOTES) {
            name.start
        } else {
            self.scratch.len(NOTES)
        };
        if start != name.start {
            self.scratch.push_span(NOTES, name)?;
        }
        self.body.name = self.push_name(start, rest)?;
        self.queue(Sort::NamedDelta, Span::EMPTY)
    }

    /// Appends a name's text to the notes, and says where all since `start` lies.
    pub(super) fn push_name(&mut self, start: u32, name: Value) -> Result<(u32, u16), Halt> {
        let json = self.name_json(name)?;
        self.scratch.push_text(NOTES, json)?;
        self.name_since(start)
    }

    fn name_json(&mut self, name: Value) -> Result<&'a [u8], Halt> {
        self.event.json(name)?.ok_or_else(|| self.name_too_long())
    }

    fn name_since(&mut self, start: u32) -> Result<(u32, u16), Halt> {
        let len = self.scratch.len(NOTES) - start;
        if len <= MOST_NAME_BYTES { Ok((start, len as u16)) } else { Err(self.name_too_long()) }
    }

    #[cold]
    fn name_too_long(&mut self) -> Halt {
        self.ledger.fail(Code::LIMIT_EXCEEDED, "an id or a name is longer than 4,096 bytes")
    }

    /// Adds a string's text to the block, or the JSON of any other value.
    #[inline]
    pub(super) fn add(&mut self, value: Value) -> Flow {
        let is_first = self.begin_content()?;
        if !self.block.is(State::KEPT) {
            return Ok(());
        }
        let text = self.spell(value)?;
        #[cfg(feature = "markup")]
        if self.is_sifted() {
            return self.sift(text);
        }
        if self.block.kind == Kind::ToolCall {
            self.add_arguments(text, is_first)
        } else {
            self.emit(text)
        }
    }

    /// Says whether it is the block's first.
    #[inline]
    pub(super) fn begin_content(&mut self) -> Result<bool, Halt> {
        let is_first = !self.block.has_content();
        self.block.set(State::HAS_CONTENT, true);
        self.start().map(|()| is_first)
    }

    #[inline]
    pub(super) fn emit(&mut self, text: Span) -> Flow {
        if text.is_empty() { Ok(()) } else { self.queue(Sort::Delta, text) }
    }

    /// Puts a value's text where a chunk can point to it.
    #[inline]
    pub(super) fn spell(&mut self, value: Value) -> Result<Span, Halt> {
        let (json, start, high) = (self.json(value)?, self.scratch.len(OUT), &mut self.body.high);
        match json {
            [b'"', text @ .., b'"'] if *high == 0 && plain_end(json, 1) > text.len() => {
                if self.is_pinned && text.is_ascii() {
                    return Ok(Span::new(
                        BYTES,
                        self.event.record(value)?.start + 1,
                        text.len() as u32,
                    ));
                }
                self.scratch.push_valid(OUT, text)?;
            }
            [b'"', text @ .., b'"'] => {
                self.scratch.push_unescaped(OUT, high, |it| it.push_valid(OUT, text))?
            }
            _ => {
                self.scratch.give_up(OUT, high)?;
                self.scratch.push_valid(OUT, json)?;
            }
        }
        Ok(self.scratch.since(OUT, start))
    }

    #[inline(never)]
    pub(super) fn close(&mut self) -> Flow {
        if !self.block.is_open() {
            return Ok(());
        }
        let settled = Flags::SETTLED.when(self.ledger.progress.is(Flags::SETTLED));
        if self.body.notes.0 != 0 && self.ledger.progress.is(Flags::HAS_BLOCK) {
            self.start()?;
        }
        if self.block.is(State::KEPT) && self.block.is(State::STARTED) {
            self.end_kept()?;
            #[cfg(feature = "markup")]
            if self.seeks_doubles() && self.block.kind == Kind::ToolCall {
                self.note_parsed_call()?;
            }
        }
        self.ledger.progress.raise(settled);
        self.block.set(State::CLOSED, true);
        Ok(())
    }

    fn end_kept(&mut self) -> Flow {
        #[cfg(feature = "markup")]
        if self.is_sifted() {
            return self.end_sifted();
        }
        if self.block.kind == Kind::ToolCall {
            self.end_arguments()?;
        }
        let start = self.scratch.len(OUT);
        if self.block.kind == Kind::Opaque {
            self.write_noted(OUT)?;
            return self.queue(Sort::EndWhole { namespace_len: 0 }, self.scratch.since(OUT, start));
        }
        self.scratch.give_up(OUT, &mut self.body.high)?;
        self.emit(self.scratch.since(OUT, start))?;
        self.write_entry()?;
        if self.block.is(State::HAS_NAMESPACE) {
            self.end_whole_call()
        } else {
            self.queue(Sort::EndAsStreamed, Span::EMPTY)
        }
    }

    pub(super) fn withdraw(&mut self) -> Flow {
        if !self.block.is_call() || !self.block.is(State::STARTED) {
            return Ok(());
        }
        self.block.set(State::WITHDRAWN, true);
        let progress = &mut self.ledger.progress;
        progress.calls = progress.calls.saturating_sub(1);
        if progress.calls == 0 {
            (progress.doubt, progress.strays) = (None, Strays::NONE);
        }
        if self.block.is(State::KEPT) {
            self.tell_withdrawal(self.body.number, self.body.number + 1)
        } else {
            Ok(())
        }
    }

    #[cold]
    pub(super) fn withdraw_all(&mut self) -> Flow {
        #[cfg(feature = "markup")]
        if self.sifting.is_on() {
            self.withdraw_markup()?;
        }
        let progress = &mut self.ledger.progress;
        let first = core::mem::replace(&mut progress.withdrawn_before, progress.yielded);
        (progress.doubt, progress.strays) = (None, Strays::NONE);
        progress.lower(Flags::FORGOT_BARE_CALL);
        if core::mem::take(&mut progress.calls) == 0 {
            return Ok(());
        }
        if self.keeps(Keep::CALLS) {
            self.tell_withdrawal(first, self.ledger.progress.yielded)?;
        }
        for at in 0..self.ledger.progress.rows {
            self.load(Target(at))?;
            let old = self.block;
            self.block.set(State::WITHDRAWN, old.kind == Kind::ToolCall);
            self.save(&old)?;
        }
        Ok(())
    }

    fn tell_withdrawal(&mut self, first: u32, end: u32) -> Flow {
        if !self.ledger.has_stream {
            self.ledger.progress.raise(Flags::WITHDREW_UNHEARD);
            return Ok(());
        }
        // A closed call's id is no longer in the notes.
        let body = core::mem::replace(&mut self.body, Body { number: first, ..Body::EMPTY });
        self.queue(Sort::Withdrawal { end }, Span::EMPTY)?;
        self.body = body;
        Ok(())
    }
}

/// Whether a provider's type name can be that of an opaque block.
fn is_opaque_name(name: &[u8]) -> bool {
    let is_opaque = |name| BlockType::new(name).kind() == Kind::Opaque;
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    !name.is_empty() && name.iter().all(is_plain) && str::from_utf8(name).is_ok_and(is_opaque)
}
