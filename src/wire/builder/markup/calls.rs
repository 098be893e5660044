//! The calls in the text. Each is recorded when it is whole, and handed out when the reply ends,
//! as only then is it known whether the server has sent it as a call too.

use core::ops::Range;

use super::state::{Chain, State};
use super::types::allowed_types;
use crate::block::Kind;
use crate::digest::Digest;
use crate::invariant::{Bug, OrBug};
use crate::keep::Keep;
use crate::text::Numbered;
use crate::wire::builder::ledger::{Builder, ENTRIES, OUT};
use crate::wire::builder::notes::Sort as Note;
use crate::wire::builder::queue::Sort;
use crate::wire::markup::{
    CALLS, Call, CallPrint, Found, Part, Reading, envelope, kimi_name, without_layout,
};
use crate::wire::op::{Body, Flags, Flow, NOTES};
use crate::wire::scratch::{Lane, Span};

/// Keys, and calls of the two sorts, are compared each with each.
const MOST_KEYS: u32 = 1024;
const MOST_DOUBLES: u32 = 4096;

/// A call as it lies in [`ENTRIES`], behind the place of the next, its sort and these lengths.
struct Record {
    is_built_in: bool,
    id: Span,
    name: Span,
    /// Its arguments, or a built-in tool's input.
    body: Span,
}

impl Record {
    const HEAD: [u32; 5] = [0; 5];
    const HEAD_BYTES: u32 = 4 * Self::HEAD.len() as u32;
}

fn within(span: Span, range: Range<usize>) -> Span {
    span.take(range.end).skip(range.start)
}

impl Builder<'_> {
    /// Whether the server's own calls are compared with those in the text.
    #[inline]
    pub(crate) fn seeks_doubles(&self) -> bool {
        self.sifting.formats.any_of(CALLS)
    }

    /// Notes the print of the present block, a call that has ended.
    #[cold]
    pub(crate) fn note_parsed_call(&mut self) -> Flow {
        let mut print = CallPrint::new(self.scratch.get(self.name())?);
        self.each_note(Note::ARGUMENTS, &mut |scratch, piece| {
            print.feed(scratch.get(piece)?);
            Ok(())
        })?;
        let [low, high] = print.finish();
        self.with_markup(&mut |it, state| {
            let at = it.scratch.len(ENTRIES);
            it.scratch.push_words(ENTRIES, &[0, 0, low, high])?;
            Ok(it.link_record(&mut state.parsed, at)?)
        })
    }

    pub(super) fn record_call(&mut self, state: &mut State, call: &Call) -> Flow {
        let (at, keys) = (self.scratch.len(ENTRIES), self.scratch.len(OUT));
        self.scratch.push_words(ENTRIES, &Record::HEAD)?;
        let none = self.scratch.since(ENTRIES, at + Record::HEAD_BYTES);
        let mut record = Record { is_built_in: false, id: none, name: none, body: none };
        let ((mut matcher, len), mut key, mut has_body) = (call.again(), none, false);
        let text = state.held.take(len);
        while let Some(found) = matcher.next(self.sifting.formats, self.scratch.get(text)?, true) {
            let Found::Piece(Some((part, range)), _) = found else { continue };
            let token = within(text, range);
            has_body |= matches!(part, Part::Envelope | Part::Arguments | Part::Input);
            match part {
                Part::Key => {
                    self.compare_key(state, keys, token)?;
                    let is_first = self.scratch.len(ENTRIES) == record.name.end();
                    self.scratch.push(ENTRIES, if is_first { b"{" } else { b"," })?;
                    self.push_string(ENTRIES, token)?;
                    self.scratch.push(ENTRIES, b":")?;
                    key = token;
                }
                Part::Untyped | Part::UntypedLines => {
                    self.push_untyped(state, [record.name, key, token], part)?;
                }
                _ => self.push_part(&mut record, part, token)?,
            }
        }
        if !has_body {
            self.scratch.push(ENTRIES, if key.is_empty() { b"{}" } else { b"}" })?;
        }
        self.scratch.truncate(OUT, keys);
        let kind = if record.is_built_in { Kind::Opaque } else { Kind::ToolCall };
        if !self.sifting.keep.any_of(Keep::of(kind)) {
            self.scratch.truncate(ENTRIES, record.name.end());
        }
        let Record { is_built_in, id, name, .. } = record;
        let body = self.scratch.since(ENTRIES, name.end());
        self.scratch.set_words(
            ENTRIES,
            at,
            &[0, is_built_in.into(), id.len, name.len, body.len],
        )?;
        state.is.filled = true;
        state.is.repeated |= state.is.restarted;
        Ok(self.link_record(&mut state.found, at)?)
    }

    fn push_part(&mut self, record: &mut Record, part: Part, token: Span) -> Flow {
        let start = self.scratch.len(ENTRIES);
        let mut rest = Span::EMPTY;
        match part {
            Part::Name | Part::BuiltIn => self.scratch.push_span(ENTRIES, token)?,
            Part::KimiId => {
                let name = kimi_name(self.scratch.get(token)?).or_bug()?;
                self.scratch.push_span(ENTRIES, token)?;
                record.id = self.scratch.since(ENTRIES, start);
                self.scratch.push_span(ENTRIES, within(token, name))?;
            }
            Part::Envelope => {
                let [name, arguments] = envelope(self.scratch.get(token)?).or_bug()?;
                let (name, mut high) = (within(token, name).inside(), 0);
                self.scratch
                    .push_unescaped(ENTRIES, &mut high, |it| it.push_span(ENTRIES, name))?;
                self.scratch.give_up(ENTRIES, &mut high)?;
                rest = within(token, arguments);
            }
            Part::String | Part::Input => return self.push_string(ENTRIES, token),
            _ => return self.push_trimmed(token),
        }
        record.is_built_in = part == Part::BuiltIn;
        record.name = self.scratch.since(ENTRIES, start + record.id.len);
        self.scratch.push_span(ENTRIES, rest)
    }

    fn push_untyped(&mut self, state: &State, [tool, key, value]: [Span; 3], part: Part) -> Flow {
        let in_python = part == Part::UntypedLines;
        let value =
            if in_python { within(value, without_layout(self.scratch.get(value)?)) } else { value };
        let Some(reading) = Reading::of(self.scratch.get(value)?) else {
            return self.push_string(ENTRIES, value);
        };
        let allowed = allowed_types(&self.scratch, state, tool, key)?;
        match reading.respelled {
            _ if !reading.suits(allowed, in_python) => self.push_string(ENTRIES, value),
            Some(json) => self.scratch.push(ENTRIES, json.as_bytes()),
            None => self.push_trimmed(value),
        }
    }

    fn push_string(&mut self, lane: Lane, text: Span) -> Flow {
        self.scratch.push(lane, b"\"")?;
        self.scratch.push_escaped(lane, text)?;
        self.scratch.push(lane, b"\"")
    }

    fn push_trimmed(&mut self, json: Span) -> Flow {
        let bytes = self.scratch.get(json)?;
        let start = bytes.len() - bytes.trim_ascii_start().len();
        self.scratch.push_span(ENTRIES, json.skip(start).take(bytes.trim_ascii().len()))
    }

    /// Adds a key to the digests that [`OUT`] holds from `start` on.
    fn compare_key(&mut self, state: &mut State, start: u32, key: Span) -> Flow {
        let digest = Digest::fingerprint(&self.scratch.get(key)?).to_le_bytes();
        let (known, _) = self.scratch.get(self.scratch.since(OUT, start))?.as_chunks();
        if known.len() as u32 == MOST_KEYS {
            state.is.too_many = true;
            return Ok(());
        }
        state.is.key_given_twice |= known.contains(&digest);
        self.scratch.push(OUT, &digest)
    }

    /// If the op is dropped, the link stays; but nobody reads on from a chain's last record.
    fn link_record(&mut self, chain: &mut Chain, at: u32) -> Result<(), Bug> {
        match chain.len {
            0 => chain.first = at,
            _ => self.scratch.set_words(ENTRIES, chain.last, &[at])?,
        }
        (chain.last, chain.len) = (at, chain.len + 1);
        Ok(())
    }

    pub(super) fn hand_out_calls(&mut self, state: &mut State) -> Flow {
        if state.found.len.min(state.parsed.len) > MOST_DOUBLES {
            (state.is.too_many, state.parsed) = (true, Chain::default());
        }
        let mut at = state.found.first;
        for _ in 0..state.found.len {
            let [next, is_built_in, id, name, body] = self.scratch.words(ENTRIES, at)?;
            let id = Span::new(ENTRIES, at + Record::HEAD_BYTES, id);
            let name = Span::new(ENTRIES, id.end(), name);
            let body = Span::new(ENTRIES, name.end(), body);
            let record = Record { is_built_in: is_built_in == 1, id, name, body };
            if record.is_built_in {
                self.hand_out_built_in(&record)?;
            } else if !self.is_double(state.parsed, at, &record)? {
                self.hand_out_call(&record)?;
            }
            at = next;
        }
        Ok(())
    }

    /// Each parsed call stands for one in the text, whose place it then notes. A later place is
    /// from a try that ran out of room.
    fn is_double(&mut self, parsed: Chain, place: u32, call: &Record) -> Result<bool, Bug> {
        if parsed.len == 0 {
            return Ok(false);
        }
        let mut print = CallPrint::new(self.scratch.get(call.name)?);
        print.feed(self.scratch.get(call.body)?);
        let mut at = parsed.first;
        for _ in 0..parsed.len {
            let [next, twin, low, high] = self.scratch.words(ENTRIES, at)?;
            if [low, high] == print.finish() && (twin == 0 || twin >= place) {
                return self.scratch.set_words(ENTRIES, at + 4, &[place]).map(|()| true);
            }
            at = next;
        }
        Ok(false)
    }

    fn hand_out_call(&mut self, call: &Record) -> Flow {
        self.ledger.progress.calls = self.ledger.progress.calls.saturating_add(1);
        if !self.sifting.keep.any_of(Keep::CALLS) {
            return Ok(());
        }
        let (number, id) =
            (self.start_block(Kind::ToolCall, Body::EMPTY)?, self.scratch.len(NOTES));
        if call.id.is_empty() {
            self.scratch.push(NOTES, Numbered::call_id(number.into()).as_str().as_bytes())?;
        }
        self.scratch.push_span(NOTES, call.id)?;
        let (name, start) = (self.scratch.len(NOTES), self.scratch.len(OUT));
        self.scratch.push_span(NOTES, call.name)?;
        self.scratch.push_span(OUT, call.body)?;
        let (id, name) = ((id, (name - id) as u16), (name, call.name.len as u16));
        let body = Body { number, id, name, ..Body::EMPTY };
        self.queue_for(Kind::ToolCall, body, Sort::NamedDelta, self.scratch.since(OUT, start))?;
        self.queue_for(Kind::ToolCall, body, Sort::EndAsStreamed, Span::EMPTY)
    }

    /// It is a call of the type `custom`, as a chat server would have sent it.
    fn hand_out_built_in(&mut self, call: &Record) -> Flow {
        const TYPE: &str = "custom";
        self.ledger.progress.raise(Flags::NEEDS_ACTION);
        if !self.sifting.keep.any_of(Keep::OPAQUE) {
            return Ok(());
        }
        let body = Body { name: (self.scratch.len(NOTES), TYPE.len() as u16), ..Body::EMPTY };
        self.scratch.push(NOTES, TYPE.as_bytes())?;
        let (number, start) = (self.start_block(Kind::Opaque, body)?, self.scratch.len(OUT));
        let id = Numbered::call_id(number.into());
        self.scratch.push_all(
            OUT,
            &[r#"{"type":""#, TYPE, r#"","id":""#, id.as_str(), r#"","custom":{"name":"#],
        )?;
        self.push_string(OUT, call.name)?;
        self.scratch.push_key(OUT, "input")?;
        self.scratch.push_span(OUT, call.body)?;
        self.scratch.push(OUT, b"}}")?;
        let (end, json) = (Sort::EndWhole { namespace_len: 0 }, self.scratch.since(OUT, start));
        self.queue_for(Kind::Opaque, Body { number, ..body }, end, json)
    }
}
