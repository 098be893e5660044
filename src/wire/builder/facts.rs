//! What the provider says of the reply as a whole, and the replay state.
//!
//! [`FACTS`] holds each fact as one word, its length times 16 plus its number, and then its bytes.

use super::ledger::{Builder, ENTRIES, Effect, FACTS, OUT, PLACES};
use super::table::METER_TABLE_BYTES;
use crate::delta::REPLACEMENT;
use crate::invariant::{Bug, OrBug};
use crate::json::Number;
use crate::keep::Keep;
use crate::wire::event::{Count, Key, Record, Value};
use crate::wire::op::{BLOCKS, Counts, FINDER, Fact, Flags, Flow, NOTES, Reason, UsageUpdate};
use crate::wire::scratch::{Halt, Lanes, Scratch, Span};

const MOST_REASON_BYTES: u32 = 63;
const METER_REASON_BYTES: u32 = MOST_REASON_BYTES + 4;
const METER_FACT_BYTES: u32 = 256;
/// What a meter has for an event and for all facts but the reason.
const METER_FREE_BYTES: u32 = Keep::METER_BYTES as u32 - METER_TABLE_BYTES - METER_REASON_BYTES;
/// Usage that is larger than this is replaced and not merged, so that merging takes bounded time.
const MERGED_MEMBERS: usize = 32;
const MERGED_BYTES: u32 = 4096;

/// Where a fact's bytes lie.
pub(super) fn find(lane: &[u8], fact: Fact) -> Option<Span> {
    let mut at = 0;
    loop {
        let header = u32::from_le_bytes(*lane.get(at as usize..)?.first_chunk()?);
        let span = Span::new(FACTS, at + 4, header >> 4);
        if header & 15 == u32::from(fact.0) {
            return Some(span);
        }
        at = span.end();
    }
}

/// One of the facts that are text.
pub(crate) fn fact_text<'a>(lanes: &Lanes, bytes: &'a [u8], fact: Fact) -> Option<&'a str> {
    lanes.text(bytes, find(lanes.get(bytes, lanes.all(FACTS)).ok()?, fact)?).ok()
}

/// The most JSON that is kept of the reply's id or model.
pub(crate) const fn identity_bytes(keep: Keep) -> u32 {
    if keep.any_of(Keep::ALL) { 4096 } else { 96 }
}

/// The room that a meter has for an event.
pub(crate) fn meter_bytes(scratch: &Scratch<'_>) -> Result<u32, Bug> {
    let reason = find(scratch.lane(FACTS)?, Fact::REASON).map_or(0, |it| it.len + 4);
    METER_FREE_BYTES.checked_sub(scratch.len(FACTS) - reason).or_bug()
}

impl Builder<'_> {
    pub(super) fn fact(&self, fact: Fact) -> Result<Option<Span>, Bug> {
        Ok(if self.ledger.progress.knows(fact) {
            find(self.scratch.lane(FACTS)?, fact)
        } else {
            None
        })
    }

    pub(super) fn set_identity(&mut self, id: Value, model: Value) -> Flow {
        for (fact, value) in [(Fact::ID, id), (Fact::MODEL, model)] {
            if value.is_some() && !self.ledger.progress.knows(fact) {
                let json = self.event.json(value)?;
                if json.is_some_and(|json| json.len() as u32 <= identity_bytes(self.ledger.keep)) {
                    self.set_fact(fact, value)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn set_fact(&mut self, fact: Fact, value: Value) -> Flow {
        if !fact.is_text() {
            let is_kept = self.keeps(Keep::REPLAY);
            let json = if is_kept { self.json(value)? } else { return Ok(()) };
            return self.replace(fact, &mut |it| it.scratch.push_valid(FACTS, json));
        }
        // A word that was cut gives its start.
        let json = match self.event.json(value)? {
            Some(json) => json,
            None => self.event.captured(self.event.record(value)?),
        };
        if !self.has_room_for(fact, json) {
            return Ok(self.remove(fact)?);
        }
        self.replace(fact, &mut |it| match json {
            [b'"', start @ ..] if !json.ends_with(b"\"") => {
                it.scratch.push_unescaped(FACTS, &mut 0, |it| it.push_valid(FACTS, start))
            }
            _ => it.scratch.push_text(FACTS, json).map(drop),
        })
    }

    fn remove(&mut self, fact: Fact) -> Result<(), Bug> {
        if let Some(old) = self.fact(fact)? {
            self.scratch.remove(Span::new(FACTS, old.start - 4, old.len + 4))?;
        }
        self.ledger.progress.facts &= !fact.bit();
        Ok(())
    }

    fn replace(&mut self, fact: Fact, write: &mut dyn FnMut(&mut Self) -> Flow) -> Flow {
        self.remove(fact)?;
        let start = self.scratch.len(FACTS);
        let written = self.scratch.push_words(FACTS, &[0]).and_then(|()| write(self));
        let len = self.scratch.len(FACTS).saturating_sub(start + 4);
        let is_too_long = len >> 28 != 0 || (fact == Fact::REASON && len > MOST_REASON_BYTES);
        if written.is_err() || is_too_long {
            self.scratch.truncate(FACTS, start);
            return written;
        }
        self.ledger.progress.facts |= fact.bit();
        Ok(self.scratch.set_words(FACTS, start, &[len << 4 | u32::from(fact.0)])?)
    }

    /// A meter is never full: it does without a fact that would take the room of an event.
    fn has_room_for(&self, fact: Fact, json: &[u8]) -> bool {
        let growth = if json.is_ascii() { 1 } else { REPLACEMENT.len() };
        let needed = (4 + growth * json.len()) as u32;
        let event = Record::BYTES as usize * self.event.records.len() + self.event.bytes.len();
        let facts = self.scratch.len(FACTS) + needed;
        self.ledger.keep != Keep::NOTHING
            || (fact == Fact::REASON && needed <= METER_REASON_BYTES)
            || (facts <= METER_FACT_BYTES
                && (!self.is_pinned || facts + event as u32 <= METER_FREE_BYTES))
    }

    pub(super) fn set_reason(&mut self, reason: Reason, name: Value) -> Flow {
        self.ledger.work.has_reason = true;
        self.ledger.progress.raise(Flags::SETTLED);
        if !matches!(self.ledger.progress.reason, None | Some(Reason::Normal)) {
            return Ok(());
        }
        self.ledger.progress.reason = Some(reason);
        if name.is_some() {
            self.set_fact(Fact::REASON, name)
        } else {
            Ok(self.remove(Fact::REASON)?)
        }
    }

    /// Takes the counts among some records, and says whether they are a usage.
    #[inline(always)]
    fn count(&mut self, records: impl Iterator<Item = Record>) -> bool {
        let (mut counts, update) = (Counts::NONE, self.rules.usage_update);
        for record in records {
            let Some(position) = record.tag.count_position() else { continue };
            let json = self.event.captured(record);
            let count = match json {
                _ if position == Count::Detail as usize => Some(0),
                [b'"', digits @ .., b'"'] if digits.iter().all(u8::is_ascii_digit) => {
                    Number::read(digits).and_then(Number::count)
                }
                _ => Number::read(json).and_then(Number::count).filter(|_| record.is_whole()),
            };
            count.into_iter().for_each(|count| counts.add(position, count));
        }
        if update == UsageUpdate::Replace && counts.is_empty() {
            return false;
        }
        // Setting these again when the op is done again changes nothing.
        counts.follow(
            &self.ledger.counts,
            update == UsageUpdate::Replace && counts.has(Count::Input),
        );
        self.ledger.counts = counts;
        true
    }

    /// The replay state gets an object of the counts, under the provider's keys.
    #[inline(never)]
    pub(super) fn set_top_usage(&mut self) -> Flow {
        self.ledger.work.effect = Effect::More;
        if !(self.count(self.event.present()) && self.keeps(Keep::REPLAY)) {
            return Ok(());
        }
        let (event, table) = (self.event, self.rules.root.table().or_bug()?);
        self.replace(Fact::USAGE, &mut |it| {
            it.scratch.push(FACTS, b"{")?;
            for count in event.present().filter(|it| it.tag.count_position().is_some()) {
                if count.is_whole() {
                    it.scratch.push_key(FACTS, table.key_of(count).or_bug()?)?;
                    it.scratch.push_valid(FACTS, event.captured(count))?;
                }
            }
            it.scratch.push(FACTS, b"}")
        })
    }

    #[inline(never)]
    pub(super) fn set_usage(&mut self, usage: Value) -> Flow {
        if !self.count(self.event.inside(usage)?.map(|(_, record)| record)) {
            return Ok(());
        }
        let update = self.rules.usage_update;
        let json = if self.keeps(Keep::REPLAY) { self.json(usage)? } else { b"" };
        let old = self
            .fact(Fact::USAGE)?
            .filter(|old| update == UsageUpdate::Merge && old.len <= MERGED_BYTES);
        match old {
            _ if json.len() <= "{}".len() => Ok(()),
            Some(old) => {
                (self.extras.replay.and_then(|it| it.merge_usage).or_bug()?)(self, old, json)
            }
            None => self.set_fact(Fact::USAGE, usage),
        }
    }

    /// The members of `new` win, unless they are `null`.
    #[inline(never)]
    pub(super) fn merge_usage(&mut self, old: Span, new: &[u8]) -> Flow {
        let start = self.scratch.len(OUT);
        self.scratch.push_valid(OUT, new)?;
        let new = self.scratch.since(OUT, start);
        let merged = self.merge(old, new)?;
        // The old usage is lost once it is replaced, so the room for that is made sure of first.
        let len = self.scratch.len(FACTS);
        self.scratch.extend(FACTS, merged.len.saturating_sub(old.len) as usize)?;
        self.scratch.truncate(FACTS, len);
        self.replace(Fact::USAGE, &mut |it| it.scratch.push_span(FACTS, merged))?;
        self.scratch.truncate(OUT, start);
        Ok(())
    }

    fn merge(&mut self, old: Span, new: Span) -> Result<Span, Halt> {
        let (start, mut keys) =
            (self.scratch.len(OUT), heapless::Vec::<u32, MERGED_MEMBERS, u8>::new());
        self.scratch.push(OUT, b"{")?;
        let mut has_null = false;
        for (mut rest, takes_null) in [(new, false), (old, true), (new, true)] {
            let is_second_look = takes_null && rest == new;
            while (has_null || !is_second_look)
                && let Some(member) = self.scratch.next_member(&mut rest)?
            {
                let key = Key::of(self.scratch.get(member.key)?).word();
                if !takes_null && self.scratch.get(member.value)? == b"null" {
                    has_null = true;
                } else if !keys.contains(&key) {
                    if keys.push(key).is_err() {
                        return Ok(new);
                    }
                    self.scratch.push_member(OUT, member)?;
                }
            }
        }
        self.scratch.push(OUT, b"}")?;
        Ok(self.scratch.since(OUT, start))
    }

    /// Writes the replay state as all of [`OUT`], once no block is left to be read.
    pub(crate) fn write_replay(&mut self, dialect: &str) -> Flow {
        (self.extras.replay.or_bug()?.state)(self, dialect)
    }

    pub(super) fn write_replay_state(&mut self, dialect: &str) -> Flow {
        const SHARED: [(&str, Fact); 4] = [
            ("id", Fact::ID),
            ("model", Fact::MODEL),
            ("stopReason", Fact::REASON),
            ("usage", Fact::USAGE),
        ];
        [BLOCKS, FINDER, NOTES, OUT].into_iter().for_each(|lane| self.scratch.truncate(lane, 0));
        self.scratch.push_all(
            OUT,
            &[r#"{"response":{"kind":"chunkfold","version":1,"dialect":""#, dialect, "\""],
        )?;
        let own = (0..).zip(self.rules.facts).map(|(position, &key)| (key, Fact::own(position)));
        for (key, fact) in SHARED.into_iter().chain(own) {
            let value = self.fact(fact)?;
            if value.is_some() || fact.0 <= Fact::USAGE.0 {
                self.scratch.push_key(OUT, key)?;
                self.write_fact(fact, value)?;
            }
        }
        self.scratch.push(OUT, b"},\"blocks\":[")?;
        for number in 0..self.ledger.progress.yielded {
            self.scratch.push_comma(OUT)?;
            match self.scratch.words(PLACES, number.checked_mul(8).or_bug()?)? {
                [_, 0] => self.scratch.push(OUT, b"null")?,
                [start, len] => self.scratch.push_span(OUT, Span::new(ENTRIES, start, len))?,
            }
        }
        self.scratch.push(OUT, b"]}")
    }

    fn write_fact(&mut self, fact: Fact, value: Option<Span>) -> Flow {
        match value {
            None => self.scratch.push(OUT, b"null"),
            Some(json) if !fact.is_text() => self.scratch.push_span(OUT, json),
            Some(text) => {
                self.scratch.push(OUT, b"\"")?;
                self.scratch.push_escaped(OUT, text)?;
                self.scratch.push(OUT, b"\"")
            }
        }
    }
}
