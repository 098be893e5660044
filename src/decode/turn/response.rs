//! What the provider says of the reply as a whole, and the replay state.

use super::Turn;
use crate::decode::read::{Field, Group};
use crate::decode::scratch::{Full, Lane, Span};
use crate::decode::{Format, Keep};
use crate::digest::Digest;
use crate::json::Number;

const COUNT_FIELDS: [Field; 6] = [
    Field::INPUT,
    Field::OUTPUT,
    Field::CACHE_READ,
    Field::CACHE_WRITE,
    Field::THOUGHTS,
    Field::AUXILIARY,
];
/// Usage that is larger than this is replaced and not merged, so that merging takes bounded time.
const MERGED_MEMBERS: usize = 32;
const MERGED_BYTES: u32 = 4096;

/// The latest token counts, as the provider gave them.
#[derive(Clone, Copy, Debug)]
pub(in crate::decode) struct Counts {
    values: [u64; COUNT_FIELDS.len()],
    given: u8,
}

impl Counts {
    pub(in crate::decode) const NONE: Self = Self { values: [0; COUNT_FIELDS.len()], given: 0 };

    pub(in crate::decode) fn is_empty(&self) -> bool {
        self.given == 0
    }

    pub(in crate::decode) fn get(&self, field: Field) -> Option<u64> {
        let position = field.number() - Field::INPUT.number();
        self.values.get(position).copied().filter(|_| self.given >> position & 1 == 1)
    }

    pub(in crate::decode) fn or_zero(&self, field: Field) -> u64 {
        self.get(field).unwrap_or(0)
    }

    /// Usage with each count as it was given.
    pub(in crate::decode) fn as_given(&self) -> crate::Usage {
        crate::Usage {
            input_tokens: self.or_zero(Field::INPUT),
            output_tokens: self.or_zero(Field::OUTPUT),
            cache_read_tokens: self.get(Field::CACHE_READ),
            cache_write_tokens: self.get(Field::CACHE_WRITE),
            reasoning_tokens: self.get(Field::THOUGHTS),
        }
    }

    /// Usage from a provider whose input includes cache reads and writes.
    pub(in crate::decode) fn less_cache(&self) -> crate::Usage {
        let mut usage = self.as_given();
        for cached in [Field::CACHE_READ, Field::CACHE_WRITE] {
            usage.input_tokens = usage.input_tokens.saturating_sub(self.or_zero(cached));
        }
        usage
    }
}

impl Turn<'_> {
    /// Takes the event's counts. Of two names for one count in one event, the larger wins.
    pub(in crate::decode) fn count(&mut self, event: Group) {
        let counts = &mut self.ledger.counts;
        for (position, (field, value)) in COUNT_FIELDS.iter().zip(&mut counts.values).enumerate() {
            let mut rest = event;
            let records = core::iter::from_fn(|| rest.next(&self.scratch, *field));
            let given = records.filter_map(|it| Number::read(self.scratch.get(it.raw))?.count());
            if let Some(largest) = given.max() {
                *value = largest;
                counts.given |= 1 << position;
            }
        }
    }

    /// Takes the event's counts, and its usage as it was sent.
    #[inline(never)]
    pub(in crate::decode) fn take_usage(&mut self, event: Group, merge: bool) -> Result<(), Full> {
        if !event.may_have(Field::USAGE.bit()) {
            return Ok(());
        }
        self.count(event);
        let sent = event.get(&self.scratch, Field::USAGE).filter(|it| !it.cut && it.raw.len > 2);
        let Some(mut usage) = sent.map(|usage| usage.raw) else { return Ok(()) };
        let old = self.scratch.all(Lane::USAGE);
        if merge && !old.is_empty() && old.len <= MERGED_BYTES {
            usage = self.merge(old, usage)?;
        }
        self.scratch.replace(Lane::USAGE, usage)
    }

    /// Takes the reply's id and model, and what the next request must quote.
    #[inline(never)]
    pub(in crate::decode) fn take_identity(&mut self, event: Group) -> Result<(), Full> {
        const FACTS: [(Field, Lane); 3] = [
            (Field::RESPONSE_ID, Lane::ID),
            (Field::MODEL, Lane::MODEL),
            (Field::HANDLE, Lane::HANDLE),
        ];
        if !event.may_have(FACTS.iter().fold(0, |set, (field, _)| set | field.bit())) {
            return Ok(());
        }
        for &(field, lane) in &FACTS {
            let is_wanted = lane == Lane::HANDLE || self.scratch.len(lane) == 0;
            let fact = is_wanted.then(|| event.get(&self.scratch, field)).flatten();
            if let Some(fact) = fact.filter(|fact| !fact.cut) {
                self.scratch.replace(lane, fact.raw)?;
            }
        }
        Ok(())
    }

    /// The fields that need not be captured, as the first value stands or nobody wants them.
    #[inline]
    pub(in crate::decode) fn known_fields(&self) -> u64 {
        let is_known = |lane| !self.keeps(Keep::REPLAY) || self.scratch.len(lane) > 0;
        let known = |field: Field, lane| if is_known(lane) { field.bit() } else { 0 };
        known(Field::RESPONSE_ID, Lane::ID) | known(Field::MODEL, Lane::MODEL)
    }

    /// Writes the replay state as all of [`Lane::OUT`].
    #[inline(never)]
    pub(in crate::decode) fn write_replay(
        &mut self,
        format: Format,
        handle: &str,
    ) -> Result<(), Full> {
        const HEAD: &[u8] = br#"{"response":{"kind":"chunkfold","version":1,"dialect":""#;
        let (scratch, out) = (&mut self.scratch, Lane::OUT);
        [HEAD, format.as_str().as_bytes(), b"\""]
            .iter()
            .try_for_each(|it| scratch.push(out, it))?;
        let members = [
            ("id", Lane::ID),
            ("model", Lane::MODEL),
            ("stopReason", Lane::REASON),
            ("usage", Lane::USAGE),
            (handle, Lane::HANDLE),
        ];
        for (key, lane) in members {
            if scratch.len(lane) > 0 {
                scratch.push_key(out, key)?;
                scratch.copy(out, scratch.all(lane))?;
            } else if lane != Lane::HANDLE {
                scratch.push_key(out, key)?;
                scratch.push(out, b"null")?;
            }
        }
        scratch.push(out, b"},\"blocks\":[")?;
        for index in 0..self.ledger.progress.yielded {
            scratch.push_comma(out)?;
            match scratch.words(Lane::PLACES, 8 * index) {
                [_, 0] => scratch.push(out, b"null")?,
                [start, len] => scratch.push_span(out, Span::new(Lane::ENTRIES, start, len))?,
            }
        }
        scratch.push(out, b"]}")
    }

    /// Writes an object with the members of both. Those of `new` win, unless they are `null`.
    #[inline(never)]
    fn merge(&mut self, old: Span, new: Span) -> Result<Span, Full> {
        let (start, mut keys) =
            (self.scratch.len(Lane::OUT), heapless::Vec::<u32, MERGED_MEMBERS, u8>::new());
        self.scratch.push(Lane::OUT, b"{")?;
        let mut has_null = false;
        for (mut rest, takes_null) in [(new, false), (old, true), (new, true)] {
            let is_second_look = takes_null && rest == new;
            while let Some(member) =
                self.scratch.next_member(&mut rest).filter(|_| has_null || !is_second_look)
            {
                let key = Digest::fingerprint(&self.scratch.get(member.key)) as u32;
                if !takes_null && self.scratch.get(member.value) == b"null" {
                    has_null = true;
                } else if !keys.contains(&key) {
                    if keys.push(key).is_err() {
                        return Ok(new);
                    }
                    self.scratch.push_member(Lane::OUT, member)?;
                }
            }
        }
        self.scratch.push(Lane::OUT, b"}")?;
        Ok(self.scratch.since(Lane::OUT, start))
    }
}
