//! Token counts.

use core::iter::Sum;
use core::ops::{Add, AddAssign};

/// What a reply cost. The counts are disjoint, except that reasoning is part of output.
/// An absent count is unknown, not zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Usage {
    /// Input that was neither read from a cache nor written to one.
    pub input_tokens: u64,
    /// All output, reasoning included.
    pub output_tokens: u64,
    /// Input read from a cache.
    pub cache_read_tokens: Option<u64>,
    /// Input written to a cache.
    pub cache_write_tokens: Option<u64>,
    /// The part of the output that was reasoning.
    pub reasoning_tokens: Option<u64>,
}

impl Usage {
    /// Usage with the optional counts absent.
    pub const fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self {
            input_tokens,
            output_tokens,
            cache_read_tokens: None,
            cache_write_tokens: None,
            reasoning_tokens: None,
        }
    }

    /// What two replies cost together, as `+` gives it. A count that only one of them has is taken
    /// from that one, and sums stop at `u64::MAX`.
    ///
    /// ```
    /// use chunkfold::Usage;
    ///
    /// let mut cached = Usage::new(5, 2);
    /// cached.cache_read_tokens = Some(100);
    /// let total = Usage::new(9, 4).add(cached);
    /// assert_eq!((total.total_input_tokens(), total.cache_write_tokens), (114, None));
    /// ```
    #[must_use]
    pub const fn add(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
            cache_read_tokens: add_known(self.cache_read_tokens, other.cache_read_tokens),
            cache_write_tokens: add_known(self.cache_write_tokens, other.cache_write_tokens),
            reasoning_tokens: add_known(self.reasoning_tokens, other.reasoning_tokens),
        }
    }

    /// All input, with what is known to be read from a cache or written to one.
    pub const fn total_input_tokens(&self) -> u64 {
        match add_known(self.cache_read_tokens, self.cache_write_tokens) {
            Some(cached) => self.input_tokens.saturating_add(cached),
            None => self.input_tokens,
        }
    }
}

const fn add_known(one: Option<u64>, other: Option<u64>) -> Option<u64> {
    match (one, other) {
        (Some(one), Some(other)) => Some(one.saturating_add(other)),
        (known, None) | (None, known) => known,
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::add(self, other)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = self.add(other);
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Self::add)
    }
}

#[cfg(test)]
mod tests {
    use super::Usage;

    fn cached(read: Option<u64>, write: Option<u64>, reasoning: Option<u64>) -> Usage {
        Usage {
            cache_read_tokens: read,
            cache_write_tokens: write,
            reasoning_tokens: reasoning,
            ..Usage::new(1, 2)
        }
    }

    #[test]
    fn a_sum_knows_what_either_part_knows() {
        let (one, other) = (cached(Some(10), None, None), cached(Some(20), Some(0), None));
        let wanted = Usage { input_tokens: 2, output_tokens: 4, ..cached(Some(30), Some(0), None) };
        let mut total = other;
        total += one;
        assert_eq!([one + other, total, [one, other].into_iter().sum()], [wanted; 3]);
    }

    #[test]
    fn the_total_input_has_both_caches_and_no_output() {
        assert_eq!(cached(Some(10), Some(100), Some(2)).total_input_tokens(), 111);
        assert_eq!(cached(None, None, Some(2)).total_input_tokens(), 1);
    }

    #[test]
    fn sums_do_not_wrap() {
        let most = Some(u64::MAX);
        let huge =
            Usage { input_tokens: u64::MAX, output_tokens: u64::MAX, ..cached(most, most, most) };
        assert_eq!((huge + huge, huge.total_input_tokens()), (huge, u64::MAX));
    }
}
