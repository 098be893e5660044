//! The JSON object that a block's notes make when it ends: an opaque block, or a replay entry.

use super::ledger::{Builder, ENTRIES, PLACES};
use super::notes::Sort;
use crate::block::Kind;
use crate::invariant::{Bug, OrBug};
use crate::json::{Shape, Validator, next_value, spells};
use crate::keep::Keep;
use crate::wire::op::{Flow, Join, NOTES};
use crate::wire::scratch::{Halt, Lane, Span};

impl Builder<'_> {
    /// Writes the block's replay entry, unless it would say no more than the block's type.
    pub(super) fn write_entry(&mut self) -> Flow {
        if self.body.notes.0 == 0 || !self.keeps(Keep::REPLAY) {
            return Ok(());
        }
        (self.extras.replay.or_bug()?.entry)(self)
    }

    pub(super) fn write_noted_entry(&mut self) -> Flow {
        let start = self.scratch.len(ENTRIES);
        self.write_noted(ENTRIES)?;
        let entry = self.scratch.since(ENTRIES, start);
        if says_more(self.scratch.get(entry)?, self.rules.type_key).is_some() {
            return Ok(self.scratch.set_words(
                PLACES,
                8 * self.body.number,
                &[entry.start, entry.len],
            )?);
        }
        self.scratch.truncate(ENTRIES, start);
        Ok(())
    }

    /// The entry and the marks of the block with this number. That of an open block is written
    /// after the first `len` bytes of the chunks' text.
    #[cfg(feature = "translate")]
    pub(crate) fn entry_so_far(&mut self, number: u32, len: u32) -> Result<(Span, u8), Halt> {
        use super::ledger::OUT;
        use crate::wire::op::BLOCKS;

        let blocks = self.blocks();
        let has_number = |block| blocks.body(&block).is_ok_and(|body| body.number == number);
        // Once the replay state is written the table is gone, even if a failure left blocks open.
        let rows = if self.scratch.len(BLOCKS) == 0 { 0 } else { self.ledger.progress.rows };
        let mut rows = (0..rows).rev().filter_map(|at| blocks.row(at).ok());
        let block = rows.find(|&it| it.is_kept() && it.is_started() && has_number(it));
        let Some(open) = block.filter(|it| it.is_open()) else {
            let [start, len] = self.scratch.words(PLACES, 8 * number)?;
            return Ok((Span::new(ENTRIES, start, len), 0));
        };
        self.load(open.at)?;
        self.scratch.truncate(OUT, len);
        if self.body.notes.0 != 0 {
            self.write_noted(OUT)?;
        }
        Ok((self.scratch.since(OUT, len), open.marks))
    }

    /// Writes the base with the other notes applied.
    pub(super) fn write_noted(&mut self, lane: Lane) -> Flow {
        let (base, sorts) = (self.last_note(Sort::BASE)?.unwrap_or(Span::EMPTY), self.sorts()?);
        let is_retyped = self.block.kind == Kind::Opaque && !self.has_own_type(base)?;
        if !(base.is_empty() || is_retyped || Sort::any_member(sorts)) {
            return self.scratch.push_span(lane, base);
        }
        self.scratch.push(lane, b"{")?;
        let provider_type = if is_retyped { self.write_type(lane)? } else { false };
        let is_object = self.write_members(lane, base, sorts)?;
        let mut rest = base;
        while let Some(member) = self.scratch.next_member(&mut rest)? {
            let key = self.scratch.get(member.key)?;
            let is_noted = (0..).zip(self.rules.members).any(|(position, it)| {
                let written = match it.join {
                    _ if !it.within.is_empty() => it.within,
                    Join::Json(key) if is_object => key,
                    _ => it.key,
                };
                sorts & Sort::member(position).bit() != 0 && spells(key, written)
            });
            let is_type = (is_retyped && spells(key, "type"))
                || (provider_type && spells(key, "providerType"));
            if !is_noted && !is_type {
                self.scratch.push_member(lane, member)?;
            }
        }
        self.scratch.push(lane, b"}")
    }

    /// The value of a key. As in `JSON.parse`, the last of several wins.
    fn member(&self, mut object: Span, key: &str) -> Result<Option<Span>, Bug> {
        let mut found = None;
        while let Some(member) = self.scratch.next_member(&mut object)? {
            found =
                if spells(self.scratch.get(member.key)?, key) { Some(member.value) } else { found };
        }
        Ok(found)
    }

    /// The present block's tool name, or its opaque type.
    pub(super) fn name(&self) -> Span {
        Span::new(NOTES, self.body.name.0, self.body.name.1.into())
    }

    fn has_own_type(&self, base: Span) -> Result<bool, Bug> {
        let Some(given) = self.member(base, "type")? else { return Ok(false) };
        Ok(spells(
            self.scratch.get(given)?,
            str::from_utf8(self.scratch.get(self.name())?).ok().or_bug()?,
        ))
    }

    /// Says whether it wrote the provider's type too.
    #[inline(never)]
    fn write_type(&mut self, lane: Lane) -> Result<bool, Halt> {
        self.scratch.push(lane, b"\"type\":\"")?;
        self.scratch.push_span(lane, self.name())?;
        self.scratch.push(lane, b"\"")?;
        let Some(name) = self.last_note(Sort::PROVIDER_TYPE)? else { return Ok(false) };
        self.scratch.push_key(lane, "providerType")?;
        self.scratch.push_span(lane, name).map(|()| true)
    }

    /// Says whether the strings of a [`Join::Json`] made an object.
    #[inline(never)]
    fn write_members(&mut self, lane: Lane, base: Span, sorts: u32) -> Result<bool, Halt> {
        let (mut within, mut is_object) = ("", false);
        for (position, member) in (0..).zip(self.rules.members) {
            let sort = Sort::member(position);
            if sorts & sort.bit() == 0 {
                continue;
            }
            if member.within != within {
                self.scratch.push(lane, if within.is_empty() { b"" } else { b"}" })?;
                within = member.within;
                if !within.is_empty() {
                    self.scratch.push_key(lane, within)?;
                    self.scratch.push(lane, b"{")?;
                }
            }
            if let Join::Json(key) = member.join
                && (self.extras.write_object.or_bug()?)(self, lane, key, position)?
            {
                is_object = true;
                continue;
            }
            let start = self.member(base, member.key)?.filter(|_| within.is_empty());
            self.scratch.push_key(lane, member.key)?;
            match member.join {
                Join::Last => self.scratch.push_span(lane, self.last_note(sort)?.or_bug()?)?,
                Join::Strings | Join::Json(_) => self.write_strings(lane, sort, start)?,
                Join::Elements => self.write_elements(lane, sort, start)?,
            }
        }
        self.scratch.push(lane, if within.is_empty() { b"" } else { b"}" })?;
        Ok(is_object)
    }

    /// Writes one string: that of `start`, if it is one, then those of the notes.
    fn write_strings(&mut self, lane: Lane, sort: Sort, start: Option<Span>) -> Flow {
        let mut add = |scratch: &mut crate::wire::scratch::Scratch<'_>, json: Span| {
            if scratch.get(json)?.starts_with(b"\"") {
                scratch.push_span(lane, json.inside())
            } else {
                Ok(())
            }
        };
        self.scratch.push(lane, b"\"")?;
        add(&mut self.scratch, start.unwrap_or(Span::EMPTY))?;
        self.each_note(sort, &mut add)?;
        self.scratch.push(lane, b"\"")
    }

    fn write_elements(&mut self, lane: Lane, sort: Sort, start: Option<Span>) -> Flow {
        let start = start.unwrap_or(Span::EMPTY);
        self.scratch.push(lane, b"[")?;
        if self.scratch.get(start)?.starts_with(b"[") {
            let len = self.scratch.get(start.inside())?.trim_ascii_end().len();
            self.scratch.push_span(lane, start.inside().take(len))?;
        }
        self.each_note(sort, &mut |scratch, element| {
            scratch.push_comma(lane)?;
            scratch.push_span(lane, element)
        })?;
        self.scratch.push(lane, b"]")
    }

    /// Writes the member and says so, if the strings spell an object that can stand there.
    #[inline(never)]
    pub(super) fn write_object(&mut self, lane: Lane, key: &str, member: u8) -> Result<bool, Halt> {
        let (before, sort) = (self.scratch.len(lane), Sort::member(member));
        self.scratch.push_key(lane, key)?;
        let (start, mut high) = (self.scratch.len(lane), 0);
        self.each_note(sort, &mut |scratch, piece| {
            scratch.push_unescaped(lane, &mut high, |it| it.push_span(lane, piece.inside()))
        })?;
        // Alone it must be one object, and one level down it must not be too deep.
        let json = self.scratch.get(self.scratch.since(lane, start))?;
        let is_valid = [[&b""[..], json, b""], [b"{\"\":", json, b"}"]].iter().all(|pieces| {
            let mut validator = Validator::new();
            pieces.iter().for_each(|piece| validator.feed_bytes(piece));
            validator.shape() == Shape::Object
        });
        if !is_valid {
            self.scratch.truncate(lane, before);
        }
        Ok(is_valid)
    }
}

/// Whether an object has a member that is neither empty nor its type. A long value is not read.
pub(super) fn says_more(object: &[u8], type_key: &str) -> Option<()> {
    let mut key = next_value(object, 0)?;
    loop {
        let value = object.get(key.end..)?.trim_ascii_start().get(1..)?.trim_ascii_start();
        let is_empty = matches!(value, [b'n' | b'f', ..] | [b'"', b'"', ..] | [b'[', b']', ..]);
        if !is_empty && !spells(object.get(key.clone())?, type_key) {
            return Some(());
        }
        key = next_value(object, next_value(object, key.end)?.end)?;
    }
}
