//! Token counts, on their way from a provider's names to [`Usage`].

use crate::usage::Usage;
use crate::wire::event::Count;

/// The latest token counts, as the provider gave them.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed)] // A meter's 2 KB are tight.
pub(crate) struct Counts {
    values: [u64; Count::Detail as usize],
    given: u8,
}

impl Counts {
    pub(crate) const NONE: Self = Self { values: [0; Count::Detail as usize], given: 0 };

    pub(crate) fn is_empty(&self) -> bool {
        self.given & !(1 << Count::Detail as u8) == 0
    }

    pub(crate) fn has(&self, count: Count) -> bool {
        self.given >> count as u8 & 1 == 1
    }

    pub(crate) fn get(&self, count: Count) -> Option<u64> {
        { self.values }.get(count as usize).copied().filter(|_| self.has(count))
    }

    pub(crate) fn or_zero(&self, count: Count) -> u64 {
        self.get(count).unwrap_or(0)
    }

    /// Of two names for one count, the larger wins.
    pub(crate) fn add(&mut self, position: usize, value: u64) {
        self.given |= 1 << (position % Count::ALL);
        let mut values = self.values;
        if let Some(place) = values.get_mut(position) {
            *place = value.max(*place);
        }
        self.values = values;
    }

    /// Takes from `earlier` the counts that these lack, unless they `replace` them. No request has
    /// an empty prompt, so input counts that are all 0 are placeholders.
    pub(crate) fn follow(&mut self, earlier: &Self, replace: bool) {
        const INPUTS: u8 =
            1 << Count::Input as u8 | 1 << Count::CacheRead as u8 | 1 << Count::CacheWrite as u8;
        let has_input =
            |it: &Self| (0..).zip(it.values).any(|(at, value)| INPUTS >> at & 1 == 1 && value > 0);
        let mut taken = if replace { 0 } else { !self.given };
        let mut joined = *self;
        joined.take(earlier, taken);
        if !has_input(&joined) && has_input(earlier) {
            taken |= INPUTS;
        }
        self.take(earlier, taken);
    }

    fn take(&mut self, earlier: &Self, counts: u8) {
        let counts = counts & earlier.given;
        let mut values = self.values;
        for (at, (value, earlier)) in values.iter_mut().zip(earlier.values).enumerate() {
            *value = if counts >> at & 1 == 1 { earlier } else { *value };
        }
        self.values = values;
        self.given |= counts;
    }

    /// Usage with each count as it was given.
    pub(crate) fn as_given(&self) -> Usage {
        Usage {
            input_tokens: self.or_zero(Count::Input),
            output_tokens: self.or_zero(Count::Output),
            cache_read_tokens: self.get(Count::CacheRead),
            cache_write_tokens: self.get(Count::CacheWrite),
            reasoning_tokens: self.get(Count::Reasoning),
        }
    }

    /// Usage from Google, which counts tools' input and thoughts apart, and cached input within.
    pub(crate) fn with_parts_added(&self) -> Usage {
        let sum = |first, second| self.or_zero(first).saturating_add(self.or_zero(second));
        let input = sum(Count::Input, Count::Auxiliary);
        Usage {
            input_tokens: input.saturating_sub(self.or_zero(Count::CacheRead)),
            output_tokens: sum(Count::Output, Count::Reasoning),
            ..self.as_given()
        }
    }

    /// Usage from a provider whose input includes cache reads and writes.
    pub(crate) fn less_cache(&self) -> Usage {
        let mut usage = self.as_given();
        for cached in [Count::CacheRead, Count::CacheWrite] {
            usage.input_tokens = usage.input_tokens.saturating_sub(self.or_zero(cached));
        }
        usage
    }
}
