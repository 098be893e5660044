//! A block's life: its start, its deltas and its end.

use super::{Block, Flags, Halt, Note, SoleDelta, Turn};
use crate::block::{BlockType, Kind};
use crate::decode::Keep;
use crate::decode::queue::{Op, Queued};
use crate::decode::read::{Group, Record};
use crate::decode::scratch::{Lane, Span};
use crate::text::Numbered;

impl Turn<'_> {
    /// Makes the block a part of the reply, if it is not yet.
    pub(in crate::decode) fn start(&mut self, block: &mut Block) -> Result<(), Halt> {
        let progress = &mut self.ledger.progress;
        progress.settled = false;
        if block.is(Flags::STARTED) {
            return Ok(());
        }
        block.set(Flags::STARTED, true);
        progress.has_block = true;
        progress.has_call |= block.kind == Kind::ToolCall;
        if block.is(Flags::KEPT) {
            block.index = progress.yielded;
            progress.yielded += 1;
            self.queue(Op::Start, block, Span::EMPTY)?;
            if self.keeps(Keep::REPLAY) {
                self.scratch.push_words(Lane::PLACES, &[0, 0])?;
            }
        }
        self.save(block)
    }

    /// Adds a string's text to the block, or the JSON of any other value.
    #[inline]
    pub(in crate::decode) fn add(&mut self, block: &mut Block, value: Record) -> Result<(), Halt> {
        if value.cut && block.is(Flags::KEPT) {
            return Err(self.contradiction());
        }
        self.ledger.effect.add(Some(SoleDelta { source: value.source, block: block.at }));
        self.add_raw(block, value.raw)
    }

    /// Does again what an earlier event did, with another value. The scratch must have room.
    #[inline]
    pub(in crate::decode) fn repeat(&mut self, delta: SoleDelta, value: &[u8]) -> Result<(), Halt> {
        let mut block = Block::read(&self.scratch, delta.block);
        if !block.is(Flags::KEPT) {
            return Ok(());
        }
        self.scratch.truncate(Lane::EVENT, 0);
        self.scratch.push(Lane::EVENT, value)?;
        let text = self.spell_delta(&mut block, self.scratch.all(Lane::EVENT))?;
        self.scratch.truncate(Lane::UNDO, 0);
        if text.is_empty() { Ok(()) } else { self.queue(Op::Delta, &block, text) }
    }

    /// Adds text to the latest open block of a kind.
    #[inline]
    pub(in crate::decode) fn add_prose(&mut self, kind: Kind, text: Record) -> Result<(), Halt> {
        if !self.scratch.is_string(text.raw) {
            return Ok(());
        }
        let mut block = self.latest_or_open(kind)?;
        self.add(&mut block, text)
    }

    fn add_raw(&mut self, block: &mut Block, raw: Span) -> Result<(), Halt> {
        let text = if block.is(Flags::KEPT) { self.spell_delta(block, raw)? } else { Span::EMPTY };
        self.extend(block, text)
    }

    /// Adds text that is ready to be handed out.
    pub(in crate::decode) fn add_text(
        &mut self,
        block: &mut Block,
        text: Span,
    ) -> Result<(), Halt> {
        self.ledger.effect.add(None);
        self.extend(block, text)
    }

    #[inline]
    fn extend(&mut self, block: &mut Block, text: Span) -> Result<(), Halt> {
        self.ledger.progress.settled = false;
        if !block.is(Flags::HAS_CONTENT) {
            block.set(Flags::HAS_CONTENT, true);
            self.start(block)?;
            self.save(block)?;
        }
        if text.is_empty() { Ok(()) } else { self.queue(Op::Delta, block, text) }
    }

    /// Starts a call, and gives it the id and the name that it still lacks. The id stands in the
    /// block's `id_key`, so a provider's id replaces one that was made up.
    pub(in crate::decode) fn identify(
        &mut self,
        call: &mut Block,
        id: Option<(Record, u64)>,
        name: Option<Record>,
    ) -> Result<(), Halt> {
        self.start(call)?;
        let id = id.filter(|_| call.id_key == 0);
        call.id_key = id.map_or(call.id_key, |(_, key)| key);
        let name = name.filter(|_| call.name.is_empty());
        self.mark_name(call, name.as_ref());
        if call.is(Flags::KEPT) && (id.is_some() || name.is_some() || call.id.is_empty()) {
            if let Some((id, _)) = id {
                call.id = self.scratch.spell(Lane::NOTES, id.raw)?;
            } else if call.id.is_empty() {
                let start = self.scratch.len(Lane::NOTES);
                let made_up = Numbered::call_id(call.index.into());
                self.scratch.push(Lane::NOTES, made_up.as_str().as_bytes())?;
                call.id = self.scratch.since(Lane::NOTES, start);
            }
            if let Some(name) = name.filter(|name| self.scratch.is_string(name.raw)) {
                call.name = self.scratch.spell(Lane::NOTES, name.raw)?;
            }
            let op = if call.name.is_empty() { Op::Delta } else { Op::NamedDelta };
            self.queue(op, call, Span::EMPTY)?;
        }
        self.save(call)
    }

    /// Opens and starts an opaque block under the provider's type name, a raw string.
    pub(in crate::decode) fn open_opaque(
        &mut self,
        index_key: u64,
        provider_type: Option<Span>,
    ) -> Result<Block, Halt> {
        let mut block = self.open(Kind::Opaque, index_key)?;
        if block.is(Flags::KEPT) {
            let mut name =
                provider_type.filter(|&raw| self.scratch.is_string(raw)).unwrap_or(Span::EMPTY);
            block.name = self.scratch.spell(Lane::NOTES, name)?;
            if !is_opaque_name(self.scratch.get(block.name)) {
                self.note_any(&mut block, Note::ProviderType, provider_type)?;
                name = self.literal(b"\"unknown\"")?;
                block.name = self.scratch.spell(Lane::NOTES, name)?;
            }
            self.note(&mut block, Note::Type, name)?;
        }
        self.start(&mut block)?;
        Ok(block)
    }

    /// Whether the call is known by a name that is not this one.
    pub(in crate::decode) fn has_other_name(&self, call: &Block, name: Record) -> bool {
        if !call.is(Flags::KEPT) {
            return ![0, self.mark_of(name)].contains(&call.name.start);
        }
        let known = core::str::from_utf8(self.scratch.get(call.name)).unwrap_or_default();
        !known.is_empty() && !self.scratch.spells(name.raw, known)
    }

    /// Apart from its caller, whose frame lies on the deepest path of the stack.
    #[inline(never)]
    fn mark_name(&self, call: &mut Block, name: Option<&Record>) {
        if let Some(&name) = name.filter(|name| self.scratch.is_string(name.raw))
            && !call.is(Flags::KEPT)
            && call.name.start == 0
        {
            call.name.start = self.mark_of(name);
        }
    }

    /// Stands for a name that is not kept. For a string it is never 0.
    fn mark_of(&self, name: Record) -> u32 {
        Group::key_of_raw(self.scratch.get(name.raw)) as u32
    }

    /// Ends the block. One that was never started leaves no trace, unless it has replay data and
    /// the reply has other blocks.
    pub(in crate::decode) fn close(&mut self, block: &mut Block) -> Result<(), Halt> {
        let settled = self.ledger.progress.settled;
        if block.notes.0 != 0 && self.ledger.progress.has_block {
            self.start(block)?;
        }
        if block.is(Flags::KEPT) && block.is(Flags::STARTED) {
            self.end_kept(block)?;
        }
        self.ledger.progress.settled = settled;
        block.set(Flags::CLOSED, true);
        self.save(block)
    }

    #[inline(never)]
    pub(in crate::decode) fn close_latest(&mut self, kind: Kind) -> Result<(), Halt> {
        self.latest(kind).map_or(Ok(()), |mut block| self.close(&mut block))
    }

    fn end_kept(&mut self, block: &mut Block) -> Result<(), Halt> {
        let snapshot = self.last_note(block, Note::Snapshot);
        if let Some(arguments) = snapshot.filter(|_| !block.is(Flags::HAS_CONTENT)) {
            self.add_raw(block, arguments)?;
        }
        let start = self.scratch.len(Lane::OUT);
        if block.kind == Kind::Opaque {
            self.write_noted(block, Lane::OUT)?;
            return self.queue(Op::EndWhole, block, self.scratch.since(Lane::OUT, start));
        }
        if block.high != 0 {
            self.scratch.give_up(Lane::OUT, &mut block.high)?;
            self.queue(Op::Delta, block, self.scratch.since(Lane::OUT, start))?;
        }
        self.write_entry(block)?;
        self.queue(Op::EndAsStreamed, block, Span::EMPTY)
    }

    #[inline]
    fn spell_delta(&mut self, block: &mut Block, raw: Span) -> Result<Span, Halt> {
        let is_plain = |byte: &u8| (*byte != b'\\') & byte.is_ascii();
        match self.scratch.get(raw) {
            [b'"', text @ .., _] if block.high == 0 && text.iter().all(is_plain) => {
                Ok(raw.inside())
            }
            _ => self.unescape_delta(block, raw),
        }
    }

    fn unescape_delta(&mut self, block: &mut Block, raw: Span) -> Result<Span, Halt> {
        let (start, high) = (self.scratch.len(Lane::OUT), block.high);
        if self.scratch.is_string(raw) {
            self.scratch.unescape(Lane::OUT, raw.inside(), &mut block.high)?;
        } else {
            self.scratch.give_up(Lane::OUT, &mut block.high)?;
            self.scratch.copy(Lane::OUT, raw)?;
        }
        if block.high != high {
            self.save(block)?;
        }
        Ok(self.scratch.since(Lane::OUT, start))
    }

    #[inline]
    fn queue(&mut self, op: Op, block: &Block, body: Span) -> Result<(), Halt> {
        let Block { kind, index, id, name, .. } = *block;
        let queued = Queued { body, id, name, ..Queued::new(op, kind, index.into()) };
        Ok(queued.push(&mut self.scratch)?)
    }
}

/// Whether a provider's type name can be that of an opaque block.
fn is_opaque_name(name: &[u8]) -> bool {
    let is_opaque = |name| BlockType::new(name).kind() == Kind::Opaque;
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    !name.is_empty() && name.iter().all(is_plain) && core::str::from_utf8(name).is_ok_and(is_opaque)
}
