//! Folds chunks into storage. Each push reserves all that it needs before it changes anything.

use super::churn::Churn;
use super::edit::Edit;
use crate::block::Kind;
use crate::chunk::{Chunk, Finish, FinishKind, Index, ReplayState};
use crate::delta::{Delta, Joiner, REPLACEMENT};
use crate::failure::{Code, Failure, FailureField};
use crate::json::{Shape, Validator};
use crate::storage::{Arena, Call, Latch, Limit, Memory, Part, Slot, Storage, Table};
use crate::text::Numbered;
use crate::usage::Usage;

/// What a chunk did.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effect {
    /// The slot of the chunk's block.
    pub(crate) position: Option<usize>,
    /// The chunk did not fit the type of its open block, so content is lost or in doubt.
    pub(crate) misfit: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Assembly {
    pub(super) table: Table,
    pub(crate) arena: Arena,
    pub(super) usage: Option<Usage>,
    /// The entries of the replay state, whose JSON is the arena's tail.
    pub(super) replay_entries: Option<usize>,
    finish: Option<StoredFinish>,
    /// The finish's failure, or the name of a kind that has none.
    finish_text: FailureField,
    latch: Latch,
    churn: Churn,
}

#[derive(Clone, Copy, Debug)]
enum StoredFinish {
    Error,
    Aborted,
    Named,
}

impl Assembly {
    #[inline(always)]
    pub(crate) const fn new() -> Self {
        Self {
            table: Table::EMPTY,
            arena: Arena::EMPTY,
            usage: None,
            replay_entries: None,
            finish: None,
            finish_text: FailureField::new(),
            latch: Latch::OPEN,
            churn: Churn::NONE,
        }
    }

    /// The limit that refused a chunk which has not been taken since.
    pub(crate) fn refusal(&self) -> Option<Limit> {
        self.latch.limit()
    }

    /// Goes on without the refused chunk, for a reply that ends unfinished anyway.
    pub(crate) fn forget_refusal(&mut self) {
        self.latch = Latch::OPEN;
    }

    pub(crate) fn slot<'a>(&self, slots: &'a [Slot], index: Index) -> Option<&'a Slot> {
        slots.get(self.table.find(slots, index).ok()?)
    }

    #[inline]
    pub(crate) fn memory<'a, S: Storage + ?Sized>(&self, storage: &'a mut S) -> Memory<'a> {
        let (bytes, slots) = storage.parts_mut();
        Memory { bytes, slots: self.table.used_mut(slots) }
    }

    pub(crate) fn finish(&self) -> Option<Finish<'_>> {
        let text = self.finish_text.get();
        Some(match self.finish? {
            StoredFinish::Error => Finish::error(text),
            StoredFinish::Aborted => Finish::aborted(text),
            StoredFinish::Named => FinishKind::new(text.message).into(),
        })
    }

    pub(crate) fn push(
        &mut self,
        storage: &mut dyn Storage,
        chunk: &Chunk<'_>,
    ) -> Result<Effect, Limit> {
        self.latch.admit(chunk)?;
        let effect = self.apply(storage, chunk);
        self.latch.record(chunk, effect.as_ref().err());
        effect
    }

    /// Adds to an open text block with no character waiting, if that needs no repacking.
    #[inline]
    pub(crate) fn append_in_place(
        &mut self,
        storage: &mut impl Storage,
        position: usize,
        text: &str,
    ) -> bool {
        let mut memory = self.memory(storage);
        self.arena.append_in_place(&mut memory, position, Part::Body, text).is_some()
    }

    /// The same for an open call, unless its arguments would become too deep.
    #[inline(never)]
    pub(crate) fn append_arguments_in_place(
        &mut self,
        storage: &mut impl Storage,
        position: usize,
        text: &str,
    ) -> bool {
        let mut memory = self.memory(storage);
        let Some(Call::Given(mut arguments)) =
            memory.slots.get(position).map(|slot| slot.held.call)
        else {
            return false;
        };
        arguments.feed(text);
        let is_taken = arguments.shape() != Shape::TooDeep
            && self.arena.append_in_place(&mut memory, position, Part::Body, text).is_some();
        if let Some(slot) = memory.slots.get_mut(position).filter(|_| is_taken) {
            slot.held.call = Call::Given(arguments);
        }
        is_taken
    }

    /// Marks the block, if it is a call, as not the client's.
    pub(crate) fn withdraw(&self, storage: &mut dyn Storage, index: Index) {
        let position = self.table.find(storage.slots(), index).ok();
        if let Some(slot) = position.and_then(|position| storage.parts_mut().1.get_mut(position)) {
            slot.is_withdrawn = slot.held.kind == Kind::ToolCall;
        }
    }

    /// Turns every character that still waits into U+FFFD.
    pub(crate) fn flush(&mut self, storage: &mut dyn Storage) -> Result<(), Limit> {
        let flushed = self.flushed_len(storage);
        self.arena.reserve(storage, 0, flushed)?;
        self.flush_reserved(storage);
        Ok(())
    }

    /// Copies the content into `to`, or changes nothing. The caller then clones `self`, and gives
    /// the clone this arena.
    pub(crate) fn copy(&self, from: &dyn Storage, to: &mut dyn Storage) -> Result<Arena, Limit> {
        let (bytes, slots) = (from.bytes(), from.slots());
        self.arena.reserve_copy(to)?;
        Ok(self.arena.copy(bytes, &mut self.table.copy(slots, to)?))
    }

    /// Holds nothing, and takes nothing.
    pub(crate) fn shut(limit: Limit) -> Self {
        Self { latch: Latch::shut(limit), ..Self::new() }
    }

    fn apply(&mut self, storage: &mut dyn Storage, chunk: &Chunk<'_>) -> Result<Effect, Limit> {
        if let Some((index, kind)) = chunk.target() {
            return self.apply_to_block(storage, chunk, index, kind);
        }
        if let Chunk::Usage(usage) = chunk {
            self.usage = Some(*usage);
        }
        if let Chunk::Finish { reason, replay_state } = chunk {
            self.apply_finish(storage, reason, replay_state.as_ref())?;
        }
        Ok(Effect { position: None, misfit: false })
    }

    fn apply_to_block(
        &mut self,
        storage: &mut dyn Storage,
        chunk: &Chunk<'_>,
        index: Index,
        kind: Kind,
    ) -> Result<Effect, Limit> {
        let found = self.table.find(storage.slots(), index);
        let slot = found.ok().and_then(|position| storage.slots().get(position));
        if slot.is_some_and(|slot| slot.held.closed) {
            return Ok(Effect { position: found.ok(), misfit: false });
        }
        let edit = Edit::of(chunk, kind, slot.map_or(kind, |slot| slot.held.kind));
        let (freed, added) = edit.measure(slot.unwrap_or(&Slot::EMPTY));
        let regrows = slot.is_some_and(|slot| edit.regrows(slot));
        if found.is_err() {
            self.table.reserve(storage)?;
        }
        self.arena.reserve(storage, freed, added)?;
        if regrows {
            self.churn.admit(self.arena.used() - freed + added, storage.bytes().len())?;
        }

        // The last call of the storage, which could unwind and leave a slot half made.
        let (bytes, slots) = storage.parts_mut();
        let position = found.unwrap_or_else(|vacancy| self.table.add(slots, vacancy, index));
        let mut memory = Memory { bytes, slots: self.table.used_mut(slots) };
        if let (Err(_), Some(slot)) = (found, memory.slots.last_mut()) {
            slot.held.kind = kind;
            if kind == Kind::ToolCall {
                slot.held.call = Call::Announced(Numbered::call_id(index as u64));
            }
            Arena::place_last(memory.slots);
        }
        self.commit(&mut memory, position, &edit);
        Ok(Effect { position: Some(position), misfit: edit.misfit })
    }

    fn commit(&mut self, memory: &mut Memory<'_>, position: usize, edit: &Edit<'_>) -> Option<()> {
        let slot = memory.slots.get_mut(position)?;
        slot.held.has_shrunk |= edit.shrinks(slot);
        let (joiner, held) = (slot.held.joiner, &mut slot.held);
        held.kind = edit.close.unwrap_or(held.kind);
        held.namespace_len = edit.namespace.map_or(held.namespace_len, str::len);
        held.closed = edit.close.is_some();
        if let ([.., Some(_)], _) | ([Some(_), ..], Call::Announced(_)) =
            (&edit.replace, &held.call)
        {
            held.call = Call::Given(Validator::new());
        }
        // Everything is cleared first, as one part may need the room that another gives up.
        for (part, _) in Part::ALL.iter().zip(&edit.replace).filter(|(_, text)| text.is_some()) {
            self.arena.clear(slot, *part);
        }
        let mut write = |part: Part, text: &str| {
            self.arena.append(memory, position, part, text);
            if let Some(Slot { held, .. }) = memory.slots.get_mut(position)
                && let (Part::Body, Kind::ToolCall, Call::Given(arguments)) =
                    (part, held.kind, &mut held.call)
            {
                arguments.feed(text);
            }
        };
        for (part, text) in Part::ALL.iter().zip(&edit.replace) {
            if let Some(text) = text {
                write(*part, text);
            }
        }
        if let Some(namespace) = edit.namespace {
            write(Part::Name, namespace);
        }
        let joiner = edit.add_to_body(joiner, &mut |text| write(Part::Body, text));
        memory.slots.get_mut(position)?.held.joiner = joiner;
        Some(())
    }

    fn apply_finish(
        &mut self,
        storage: &mut dyn Storage,
        reason: &Finish<'_>,
        replay_state: Option<&ReplayState<'_>>,
    ) -> Result<(), Limit> {
        // Only the first finish looks at every block, so that many finishes stay cheap.
        let flushed = if self.finish.is_none() { self.flushed_len(storage) } else { 0 };
        let json = replay_state.map_or("", ReplayState::json);
        self.arena.reserve(storage, self.arena.tail_len(), json.len().saturating_add(flushed))?;

        self.arena.clear_tail();
        if flushed > 0 {
            self.flush_reserved(storage);
        }
        let mut memory = self.memory(storage);
        self.arena.set_tail(&mut memory, json);
        self.replay_entries = replay_state.and_then(ReplayState::entries);

        let name = Failure::unchecked(Code::new(""), reason.kind.as_str());
        let (stored, text) = match (reason.kind, &reason.failure) {
            (FinishKind::ERROR, Some(failure)) => (StoredFinish::Error, failure),
            (FinishKind::ABORTED, Some(failure)) => (StoredFinish::Aborted, failure),
            _ => (StoredFinish::Named, &name),
        };
        self.finish = Some(stored);
        self.finish_text.set(text);
        Ok(())
    }

    fn flushed_len(&self, storage: &dyn Storage) -> usize {
        let slots = self.table.used(storage.slots());
        slots.iter().filter(|slot| slot.held.joiner.is_waiting()).count() * REPLACEMENT.len()
    }

    fn flush_reserved(&mut self, storage: &mut dyn Storage) {
        let replacement = Delta::from(REPLACEMENT);
        let edit = Edit { delta: Some(&replacement), ..Edit::NOTHING };
        let mut memory = self.memory(storage);
        for position in 0..memory.slots.len() {
            let Some(slot) = memory.slots.get_mut(position) else { break };
            if core::mem::replace(&mut slot.held.joiner, Joiner::Idle).is_waiting() {
                self.commit(&mut memory, position, &edit);
            }
        }
    }
}
