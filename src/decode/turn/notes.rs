//! What is gathered for an open block, and the JSON object that it makes when the block ends:
//! an opaque block, or a replay entry.

use super::{Block, Flags, Halt, Turn};
use crate::block::Kind;
use crate::decode::Keep;
use crate::decode::read::{Field, Group, Record};
use crate::decode::scratch::{Full, Lane, Span};
use crate::json::Validator;

const HEADER_BYTES: u32 = 12;

/// What a note holds. All but the first few are a member of the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::decode) enum Note {
    /// The provider's object, to which the other notes are applied. The last one stands.
    Base,
    /// A call's arguments, in case no delta comes.
    Snapshot,
    /// The parts of a chat completion's custom call.
    CustomName,
    CustomInput,
    Type,
    ProviderType,
    Incomplete,
    Id,
    Custom,
    ExtraContent,
    ThoughtSignature,
    Text,
    Thinking,
    Signature,
    Content,
    EncryptedContent,
    InputText,
    Arguments,
    Code,
    /// Pieces of the JSON of `input`. If they make no JSON, they are the string `partial_json`.
    InputJson,
    Citations,
    Annotations,
}

/// How the notes of one sort make a value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Join {
    Last,
    Strings,
    Elements,
}

static MEMBERS: [(Note, Join, &str); 18] = [
    (Note::Type, Join::Last, "type"),
    (Note::ProviderType, Join::Last, "providerType"),
    (Note::Incomplete, Join::Last, "incomplete"),
    (Note::Id, Join::Last, "id"),
    (Note::Custom, Join::Last, "custom"),
    (Note::ExtraContent, Join::Last, "extra_content"),
    (Note::ThoughtSignature, Join::Last, "thoughtSignature"),
    (Note::Text, Join::Strings, "text"),
    (Note::Thinking, Join::Strings, "thinking"),
    (Note::Signature, Join::Last, "signature"),
    (Note::Content, Join::Strings, "content"),
    (Note::EncryptedContent, Join::Last, "encrypted_content"),
    (Note::InputText, Join::Strings, "input"),
    (Note::Arguments, Join::Strings, "arguments"),
    (Note::Code, Join::Strings, "code"),
    (Note::InputJson, Join::Strings, "partial_json"),
    (Note::Citations, Join::Elements, "citations"),
    (Note::Annotations, Join::Elements, "annotations"),
];

/// The notes of one block that are still to be read.
struct Notes {
    next: u32,
    last: u32,
}

impl Turn<'_> {
    /// Whether the block's notes will be used.
    fn takes_notes(&self, block: &Block) -> bool {
        block.is(Flags::KEPT) && (block.kind == Kind::Opaque || self.keeps(Keep::REPLAY))
    }

    /// Notes raw JSON.
    pub(in crate::decode) fn note(
        &mut self,
        block: &mut Block,
        note: Note,
        raw: Span,
    ) -> Result<(), Halt> {
        if !self.takes_notes(block) && note != Note::Snapshot {
            return Ok(());
        }
        let at = self.begin_note(note)?;
        self.scratch.copy(Lane::NOTES, raw)?;
        self.end_note(block, at)
    }

    pub(in crate::decode) fn note_any(
        &mut self,
        block: &mut Block,
        note: Note,
        raw: Option<Span>,
    ) -> Result<(), Halt> {
        raw.map_or(Ok(()), |raw| self.note(block, note, raw))
    }

    /// Notes a value, if it was captured in full.
    pub(in crate::decode) fn note_value(
        &mut self,
        block: &mut Block,
        note: Note,
        value: Option<Record>,
    ) -> Result<(), Halt> {
        self.note_any(block, note, value.filter(|value| !value.cut).map(|value| value.raw))
    }

    /// Notes a call's arguments, which count only if no delta comes.
    pub(in crate::decode) fn note_snapshot(
        &mut self,
        call: &mut Block,
        value: Option<Record>,
    ) -> Result<(), Halt> {
        let Some(value) = value.filter(|_| call.is(Flags::KEPT)) else { return Ok(()) };
        if value.cut && !call.is(Flags::HAS_CONTENT) {
            return Err(self.contradiction());
        }
        self.note(call, Note::Snapshot, value.raw)
    }

    /// Notes the provider's object, less the members of some fields.
    pub(in crate::decode) fn note_base(
        &mut self,
        block: &mut Block,
        object: Record,
        less: u64,
    ) -> Result<(), Halt> {
        if object.cut || !self.takes_notes(block) {
            return Ok(());
        }
        let at = self.begin_note(Note::Base)?;
        self.scratch.copy_less(Lane::NOTES, object, less)?;
        self.end_note(block, at)
    }

    /// Makes the provider's object, which is of the type that `keys` give, all of an opaque block.
    pub(in crate::decode) fn note_opaque(
        &mut self,
        block: &mut Block,
        object: Record,
        keys: Group,
    ) -> Result<(), Halt> {
        if object.cut || !block.is(Flags::KEPT) {
            return Ok(());
        }
        let own = keys.get(&self.scratch, Field::TYPE).map_or(Span::EMPTY, |name| name.raw);
        let is_named = self.scratch.get(own.inside()) == self.scratch.get(block.name);
        let provider_type = self.last_note(block, Note::ProviderType);
        block.notes = (0, 0);
        if !(is_named && self.scratch.is_string(own)) {
            let start = self.literal(b"\"")?.start;
            self.scratch.push_span(Lane::OUT, block.name)?;
            self.literal(b"\"")?;
            self.note(block, Note::Type, self.scratch.since(Lane::OUT, start))?;
            self.note_any(block, Note::ProviderType, provider_type)?;
        }
        self.note(block, Note::Base, object.raw)
    }

    pub(in crate::decode) fn last_note(&self, block: &Block, note: Note) -> Option<Span> {
        let mut notes = Notes { next: block.notes.0, last: block.notes.1 };
        core::iter::from_fn(|| self.next_note(&mut notes, note)).last()
    }

    /// Writes one string: that of `start`, if it is one, then those of the notes.
    pub(in crate::decode) fn write_strings(
        &mut self,
        block: &Block,
        note: Note,
        start: Option<Span>,
        lane: Lane,
    ) -> Result<(), Full> {
        self.scratch.push(lane, b"\"")?;
        let mut notes = Notes { next: block.notes.0, last: block.notes.1 };
        let mut start = start;
        while let Some(raw) = start.take().or_else(|| self.next_note(&mut notes, note)) {
            if self.scratch.is_string(raw) {
                self.scratch.push_span(lane, raw.inside())?;
            }
        }
        self.scratch.push(lane, b"\"")
    }

    /// Writes the block's replay entry, unless it would say no more than the block's type.
    pub(super) fn write_entry(&mut self, block: &Block) -> Result<(), Full> {
        if block.notes.0 == 0 || !self.keeps(Keep::REPLAY) {
            return Ok(());
        }
        let start = self.scratch.len(Lane::ENTRIES);
        self.write_noted(block, Lane::ENTRIES)?;
        let entry = self.scratch.since(Lane::ENTRIES, start);
        let says_more = self.scratch.members(entry).any(|member| {
            !matches!(self.scratch.get(member.value), b"null" | b"false" | b"\"\"" | b"[]")
                && !["type", "thought"].iter().any(|key| self.scratch.spells(member.key, key))
        });
        if says_more {
            self.scratch.set_words(Lane::PLACES, 8 * block.index, &[entry.start, entry.len]);
        } else {
            self.scratch.truncate(Lane::ENTRIES, start);
        }
        Ok(())
    }

    /// Writes the base with the other notes applied.
    pub(in crate::decode) fn write_noted(&mut self, block: &Block, lane: Lane) -> Result<(), Full> {
        let base = self.last_note(block, Note::Base).unwrap_or(Span::EMPTY);
        let mut notes = Notes { next: block.notes.0, last: block.notes.1 };
        let sorts = core::iter::from_fn(|| self.step(&mut notes))
            .fold(0_u32, |set, (it, _)| set | 1 << (it % 32));
        if sorts & !(1 << Note::Snapshot as u32) == 1 << Note::Base as u32 {
            return self.scratch.push_span(lane, base);
        }
        self.scratch.push(lane, b"{")?;
        let has_input = cfg!(feature = "anthropic")
            && sorts >> Note::InputJson as u32 & 1 == 1
            && self.write_input(block, lane)?;
        let is_noted =
            |note: Note| sorts >> note as u32 & 1 == 1 && !(has_input && note == Note::InputJson);
        for &(note, join, key) in MEMBERS.iter().filter(|(note, ..)| is_noted(*note)) {
            let last = self.last_note(block, note).unwrap_or(Span::EMPTY);
            let in_base = self.scratch.members(base).filter(|it| self.scratch.spells(it.key, key));
            let start = in_base.last().map(|member| member.value);
            self.scratch.push_key(lane, key)?;
            match join {
                Join::Last => self.scratch.push_span(lane, last)?,
                Join::Strings => self.write_strings(block, note, start, lane)?,
                Join::Elements => self.write_elements(block, note, start, lane)?,
            }
        }
        let mut rest = base;
        while let Some(member) = self.scratch.next_member(&mut rest) {
            let is_key = |key| self.scratch.spells(member.key, key);
            let is_written = MEMBERS.iter().any(|&(note, _, key)| is_noted(note) && is_key(key));
            if !(is_written || (has_input && is_key("input"))) {
                self.scratch.push_member(lane, member)?;
            }
        }
        self.scratch.push(lane, b"}")
    }

    #[inline(never)]
    fn write_elements(
        &mut self,
        block: &Block,
        note: Note,
        start: Option<Span>,
        lane: Lane,
    ) -> Result<(), Full> {
        self.scratch.push(lane, b"[")?;
        if let Some(array) = start.filter(|&raw| self.scratch.get(raw).starts_with(b"[")) {
            let len = self.scratch.get(array.inside()).trim_ascii_end().len();
            self.scratch.push_span(lane, array.inside().take(len))?;
        }
        let mut notes = Notes { next: block.notes.0, last: block.notes.1 };
        while let Some(raw) = self.next_note(&mut notes, note) {
            self.scratch.push_comma(lane)?;
            self.scratch.push_span(lane, raw)?;
        }
        self.scratch.push(lane, b"]")
    }

    /// Writes the member `input` and says so, if the pieces make a JSON value that can stand there.
    #[inline(never)]
    fn write_input(&mut self, block: &Block, lane: Lane) -> Result<bool, Full> {
        let before = self.scratch.len(lane);
        self.scratch.push_key(lane, "input")?;
        let (start, mut high) = (self.scratch.len(lane), 0);
        let mut notes = Notes { next: block.notes.0, last: block.notes.1 };
        while let Some(raw) = self.next_note(&mut notes, Note::InputJson) {
            self.scratch.unescape(lane, raw.inside(), &mut high)?;
        }
        // Alone it must be one object, and one level down it must not be too deep.
        let input = self.scratch.get(self.scratch.since(lane, start));
        let is_valid = [[&b""[..], input, b""], [b"{\"\":", input, b"}"]].iter().all(|pieces| {
            let mut validator = Validator::new();
            pieces.iter().for_each(|piece| validator.feed_bytes(piece));
            validator.shape() == crate::json::Shape::Object
        });
        if !is_valid {
            self.scratch.truncate(lane, before);
        }
        Ok(is_valid)
    }

    fn begin_note(&mut self, note: Note) -> Result<u32, Full> {
        let at = self.scratch.len(Lane::NOTES);
        self.scratch.push_words(Lane::NOTES, &[0, 0, note as u32])?;
        Ok(at)
    }

    fn end_note(&mut self, block: &mut Block, at: u32) -> Result<(), Halt> {
        let len = self.scratch.len(Lane::NOTES) - at - HEADER_BYTES;
        self.scratch.set_words(Lane::NOTES, at + 4, &[len]);
        // If the event is undone, the link stays; but nobody reads on from a block's last note.
        match block.notes.1.checked_sub(1) {
            Some(last) => self.scratch.set_words(Lane::NOTES, last, &[at + 1]),
            None => block.notes.0 = at + 1,
        }
        block.notes.1 = at + 1;
        self.save(block)
    }

    fn next_note(&self, notes: &mut Notes, wanted: Note) -> Option<Span> {
        core::iter::from_fn(|| self.step(notes))
            .find(|(note, _)| *note == wanted as u32)
            .map(|(_, raw)| raw)
    }

    fn step(&self, notes: &mut Notes) -> Option<(u32, Span)> {
        let at = notes.next.checked_sub(1)?;
        let [next, len, note] = self.scratch.words(Lane::NOTES, at);
        notes.next = if notes.next == notes.last { 0 } else { next };
        Some((note, Span::new(Lane::NOTES, at + HEADER_BYTES, len)))
    }
}
