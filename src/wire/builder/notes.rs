//! What is gathered for an open block: a list of notes, each with the place of the next.

use super::ledger::Builder;
use crate::invariant::{Bug, OrBug};
use crate::json::FAST_PATHS;
use crate::wire::event::Value;
use crate::wire::op::{Flow, Join, NOTES};
use crate::wire::scratch::{Scratch, Span};

const HEADER_BYTES: u32 = 12;

/// What a note holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Sort(u8);

impl Sort {
    /// The provider's object, to which the other notes are applied. The last one stands.
    pub(super) const BASE: Self = Self(0);
    /// The JSON of a type name that an opaque block cannot have.
    pub(super) const PROVIDER_TYPE: Self = Self(1);
    // These are text.
    pub(super) const DEFAULT: Self = Self(2);
    pub(super) const NAMESPACE: Self = Self(3);
    pub(super) const ARGUMENTS: Self = Self(4);
    const MEMBERS: u8 = 5;

    /// The JSON for one of the dialect's members.
    pub(super) const fn member(position: u8) -> Self {
        Self(Self::MEMBERS + position)
    }

    pub(super) const fn bit(self) -> u32 {
        1 << (self.0 % 32)
    }

    /// Whether a set of sorts has any member.
    pub(super) fn any_member(sorts: u32) -> bool {
        sorts >> Self::MEMBERS != 0
    }
}

impl Builder<'_> {
    /// Adds a note, whose bytes `write` appends.
    #[inline]
    pub(super) fn note(&mut self, sort: Sort, write: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let at = self.scratch.len(NOTES);
        self.scratch.push_words(NOTES, &[0, 0, sort.0.into()])?;
        write(self)?;
        Ok(self.link(at)?)
    }

    fn link(&mut self, at: u32) -> Result<(), Bug> {
        self.scratch.set_words(NOTES, at + 4, &[self.scratch.len(NOTES) - at - HEADER_BYTES])?;
        // If the op is dropped, the link stays; but nobody reads on from a block's last note.
        match self.body.notes.1.checked_sub(1) {
            Some(last) => self.scratch.set_words(NOTES, last, &[at + 1])?,
            None => self.body.notes.0 = at + 1,
        }
        self.body.notes.1 = at + 1;
        Ok(())
    }

    pub(super) fn note_member(&mut self, member: u8, value: Value) -> Flow {
        if !self.block.has_json(self.ledger.keep) {
            return Ok(());
        }
        let json = self.json(value)?;
        if FAST_PATHS
            && value.is_string()
            && let Some(note) = self.open_string(member)?
        {
            return lengthen(&mut self.scratch, note, json);
        }
        self.note(Sort::member(member), |it| it.scratch.push_valid(NOTES, json))
    }

    /// The place of the block's last note, if it is a string of this member that can grow in place.
    fn open_string(&self, member: u8) -> Result<Option<u32>, Bug> {
        let Some((sort, note)) = self.next_note(&mut { self.body.notes.1 })? else {
            return Ok(None);
        };
        let join = self.rules.members.get(usize::from(member)).or_bug()?.join;
        let is_open = sort == Sort::member(member)
            && matches!(join, Join::Strings | Join::Json(_))
            && note.end() == self.scratch.len(NOTES)
            && self.scratch.get(note)?.starts_with(b"\"");
        Ok(is_open.then_some(note.start - HEADER_BYTES))
    }

    /// Notes the provider's object in place of all that was noted before.
    #[inline(never)]
    pub(super) fn note_whole(&mut self, object: Value) -> Flow {
        if !self.block.has_json(self.ledger.keep) {
            return Ok(());
        }
        let (json, provider_type) = (self.json(object)?, self.last_note(Sort::PROVIDER_TYPE)?);
        self.body.notes = (0, 0);
        if let Some(name) = provider_type {
            self.note(Sort::PROVIDER_TYPE, |it| it.scratch.push_span(NOTES, name))?;
        }
        self.note(Sort::BASE, |it| it.scratch.push_valid(NOTES, json))
    }

    /// Notes an object less the members that stand apart, that were cut, and that hold `less`.
    #[inline(never)]
    pub(super) fn note_entry(&mut self, object: Value, less: Value) -> Flow {
        if !self.block.has_json(self.ledger.keep) {
            return Ok(());
        }
        let (mut rest, mut place) = (self.json(object)?, self.event.record(object)?.start);
        let members = self.event.inside(object)?;
        self.note(Sort::BASE, |it| {
            for (position, member) in members {
                let is_cut = !member.is_whole() && !member.is_entered();
                if member.start < place
                    || !(member.is_apart() || is_cut || position == less.position())
                {
                    continue;
                }
                let before = rest.get(..(member.start - place) as usize).or_bug()?;
                (rest, place) =
                    (rest.get((member.end() - place) as usize..).or_bug()?, member.end());
                // The key is one of a table's, so it holds no quote.
                let ahead =
                    before.rsplitn(3, |&byte| byte == b'"').last().or_bug()?.trim_ascii_end();
                let without_comma = ahead.strip_suffix(b",");
                if let (None, [b',', after @ ..]) = (without_comma, rest.trim_ascii_start()) {
                    (place, rest) = (place + (rest.len() - after.len()) as u32, after);
                }
                it.scratch.push_valid(NOTES, without_comma.unwrap_or(ahead))?;
            }
            it.scratch.push_valid(NOTES, rest)
        })
    }

    /// Takes the next of the block's notes, of which `next` is the place plus one.
    fn next_note(&self, next: &mut u32) -> Result<Option<(Sort, Span)>, Bug> {
        let Some(at) = next.checked_sub(1) else { return Ok(None) };
        let [following, len, sort] = self.scratch.words(NOTES, at)?;
        *next = if *next == self.body.notes.1 { 0 } else { following };
        Ok(Some((Sort(sort as u8), Span::new(NOTES, at + HEADER_BYTES, len))))
    }

    /// A bit for each sort of note that the block has.
    pub(super) fn sorts(&self) -> Result<u32, Bug> {
        let (mut next, mut sorts) = (self.body.notes.0, 0);
        while let Some((sort, _)) = self.next_note(&mut next)? {
            sorts |= sort.bit();
        }
        Ok(sorts)
    }

    pub(super) fn last_note(&self, wanted: Sort) -> Result<Option<Span>, Bug> {
        let (mut next, mut last) = (self.body.notes.0, None);
        while let Some((sort, note)) = self.next_note(&mut next)? {
            last = if sort == wanted { Some(note) } else { last };
        }
        Ok(last)
    }

    pub(super) fn each_note(
        &mut self,
        wanted: Sort,
        visit: &mut dyn FnMut(&mut Scratch<'_>, Span) -> Flow,
    ) -> Flow {
        let mut next = self.body.notes.0;
        while let Some((sort, note)) = self.next_note(&mut next)? {
            if sort == wanted {
                visit(&mut self.scratch, note)?;
            }
        }
        Ok(())
    }
}

/// Adds a string to the one that the last of all notes holds. With no room, nothing changes.
#[inline(never)]
pub(super) fn lengthen(scratch: &mut Scratch<'_>, note: u32, json: &[u8]) -> Flow {
    let quote = scratch.len(NOTES).checked_sub(1).or_bug()?;
    scratch.truncate(NOTES, quote);
    let pushed = scratch.push_valid(NOTES, json.get(1..).or_bug()?);
    if pushed.is_err() {
        scratch.truncate(NOTES, quote);
        scratch.push(NOTES, b"\"")?;
    }
    scratch.set_words(NOTES, note + 4, &[scratch.len(NOTES) - note - HEADER_BYTES])?;
    pushed
}
