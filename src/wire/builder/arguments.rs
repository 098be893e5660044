//! A call's arguments: placeholders, and the accounts of them that must agree.

use super::ledger::{Builder, OUT};
use super::notes::Sort as Note;
use super::queue::Sort;
use crate::invariant::Bug;
use crate::wire::event::{ArgumentsPrint, BYTES, Value};
use crate::wire::op::{Doubt, Flow, NOTES, State, Uses};
use crate::wire::scratch::{Halt, Span};

/// A call's first text is held back while it may be only this, and then its length is what is held.
const NULL: &[u8] = b"null";
/// What is held of an opening `{}`, which real arguments may follow.
const HELD_OBJECT: u8 = NULL.len() as u8 + 1;

impl Builder<'_> {
    pub(super) fn add_arguments(&mut self, text: Span, is_first: bool) -> Flow {
        let held = if is_first { 0 } else { self.body.held };
        if is_first || held != 0 {
            let bytes = self.read(text)?;
            let is_null = NULL.get(held.into()..).is_some_and(|rest| rest.starts_with(bytes));
            if is_null || (is_first && bytes == b"{}") {
                self.body.held = if is_null { held + bytes.len() as u8 } else { HELD_OBJECT };
                return Ok(());
            }
            let is_replaced = held == HELD_OBJECT && !bytes.trim_ascii().is_empty();
            self.body.held = if is_replaced { 0 } else { held };
            self.release()?;
        }
        self.suspect_twin();
        self.emit_arguments(text)
    }

    /// Arguments have come, which may be those of an earlier call with this id.
    pub(super) fn suspect_twin(&mut self) {
        if self.block.is(State::REPEATS_BARE_CALL) {
            self.suspect(Doubt::Homeless);
        }
    }

    /// Hands out what was held back.
    fn release(&mut self) -> Flow {
        let held = core::mem::take(&mut self.body.held);
        let text = self.out(NULL.get(..held.into()).unwrap_or(b"{}"))?;
        self.emit_arguments(text)
    }

    /// It changes the running print in place, so nothing that takes room may follow it in an op,
    /// unless the same op began that print.
    pub(super) fn emit_arguments(&mut self, text: Span) -> Flow {
        if text.is_empty() {
            return Ok(());
        }
        self.emit(text)?;
        let is_noted = self.block.is(State::HAS_NAMESPACE);
        #[cfg(feature = "markup")]
        let is_noted = is_noted || self.seeks_doubles();
        if is_noted {
            let bytes = self.event.bytes.get(text.start as usize..text.end() as usize);
            self.note(Note::ARGUMENTS, |it| match bytes.filter(|_| text.lane == BYTES) {
                Some(bytes) => it.scratch.push(NOTES, bytes),
                None => it.scratch.push_span(NOTES, text),
            })?;
        }
        if self.body.running == 0
            && (self.rules.uses.has(Uses::SNAPSHOT) || self.block.is(State::HAS_DEFAULT))
        {
            self.body.running = self.scratch.len(NOTES) + 1;
            self.scratch.push_words(NOTES, &ArgumentsPrint::START.words())?;
        }
        if let Some(place) = self.body.running.checked_sub(1) {
            let mut print = self.running()?;
            print.feed(self.read(text)?);
            self.scratch.set_words(NOTES, place, &print.words())?;
        }
        Ok(())
    }

    fn running(&self) -> Result<ArgumentsPrint, Bug> {
        let Some(place) = self.body.running.checked_sub(1) else {
            return Ok(ArgumentsPrint::START);
        };
        self.scratch.words(NOTES, place).map(ArgumentsPrint::from_words)
    }

    #[inline(never)]
    pub(super) fn set_default(&mut self, arguments: Value) -> Flow {
        if self.block.has_content() {
            return Ok(());
        }
        self.block.set(State::HAS_DEFAULT, !arguments.is_empty());
        if !self.block.is(State::KEPT) {
            return Ok(());
        }
        self.body.held = if arguments.is_empty() { HELD_OBJECT } else { 0 };
        let json = self.json(arguments)?;
        if arguments.is_empty() {
            Ok(())
        } else {
            self.note(Note::DEFAULT, |it| it.scratch.push_text(NOTES, json).map(drop))
        }
    }

    /// Takes a snapshot of all the arguments.
    #[inline(never)]
    pub(super) fn compare(&mut self, snapshot: Value) -> Flow {
        let is_null = self.block.is(State::KEPT) && usize::from(self.body.held) == NULL.len();
        if self.block.is_open() && (!self.block.has_content() || is_null) {
            self.block.set(State::HAS_CONTENT, false);
            self.block.set(State::CONFIRMED, true);
            return self.add(snapshot);
        }
        if !self.block.is(State::KEPT) {
            return Ok(());
        }
        if self.block.is_open() {
            self.release()?;
        }
        let running = if self.block.is_open() { Some(self.running()?) } else { None };
        let print =
            self.event.arguments_print(snapshot)?.ok_or_else(|| self.fail(Doubt::Contradiction))?;
        self.block.set(State::CONFIRMED, true);
        if print == running.map_or(self.body.print, |it| it.finish()) {
            return Ok(());
        }
        match running
            .filter(ArgumentsPrint::is_unfinished)
            .map(|it| self.rest_of(snapshot, it))
            .transpose()?
        {
            Some(Some(rest)) => self.emit_arguments(rest),
            _ => {
                self.suspect(Doubt::OtherArguments);
                Ok(())
            }
        }
    }

    /// What the snapshot adds to the deltas, if it begins with them.
    fn rest_of(&mut self, snapshot: Value, deltas: ArgumentsPrint) -> Result<Option<Span>, Halt> {
        self.body.high = 0;
        let (text, mut start) = (self.spell(snapshot)?, ArgumentsPrint::START);
        start.feed(self.read(text.take(deltas.len as usize))?);
        let rest = text.skip(deltas.len as usize);
        Ok((start == deltas && str::from_utf8(self.read(rest)?).is_ok()).then_some(rest))
    }

    pub(super) fn end_arguments(&mut self) -> Flow {
        let default = self.last_note(Note::DEFAULT)?.filter(|_| self.block.is(State::HAS_DEFAULT));
        if let Some(default) = default.filter(|_| !self.block.has_content()) {
            let start = self.scratch.len(OUT);
            self.scratch.push_span(OUT, default)?;
            self.begin_content()?;
            self.add_arguments(self.scratch.since(OUT, start), true)?;
        }
        if usize::from(self.body.held) != NULL.len() {
            self.release()?;
        }
        self.body.print = self.running()?.finish();
        if let Some(default) = default.filter(|_| !self.block.is(State::CONFIRMED)) {
            let mut print = ArgumentsPrint::START;
            print.feed(self.scratch.get(default)?);
            if ![self.body.print, ArgumentsPrint::OF_NONE].contains(&print.finish()) {
                self.suspect(Doubt::OtherArguments);
            }
        }
        Ok(())
    }

    /// A namespace travels in the block's end, with all of the call. So the arguments are noted
    /// from here on, and none may have come before.
    #[inline(never)]
    pub(super) fn set_namespace(&mut self, name: Value) -> Flow {
        if !self.block.is(State::KEPT) {
            return Ok(());
        }
        let key = self.event.key(name)?;
        if !self.block.is_open() {
            if key != self.body.namespace {
                self.suspect(Doubt::OtherNamespace);
            }
            return Ok(());
        }
        self.body.namespace = key;
        let known = self.last_note(Note::NAMESPACE)?;
        self.note(Note::NAMESPACE, |it| it.push_name(it.scratch.len(NOTES), name).map(drop))?;
        let is_other = match (known, self.last_note(Note::NAMESPACE)?) {
            (Some(known), Some(given)) => self.scratch.get(known)? != self.scratch.get(given)?,
            _ => self.block.has_content() && self.body.held == 0,
        };
        if is_other {
            self.suspect(Doubt::OtherNamespace);
        } else {
            self.block.set(State::HAS_NAMESPACE, true);
        }
        Ok(())
    }

    #[cold]
    pub(super) fn end_whole_call(&mut self) -> Flow {
        let (start, namespace) = (self.scratch.len(OUT), self.last_note(Note::NAMESPACE)?);
        let namespace = namespace.ok_or_else(crate::invariant::bug)?;
        self.scratch.push_span(OUT, namespace)?;
        self.each_note(Note::ARGUMENTS, &mut |scratch, piece| scratch.push_span(OUT, piece))?;
        self.queue(Sort::EndWhole { namespace_len: namespace.len }, self.scratch.since(OUT, start))
    }
}
