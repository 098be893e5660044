//! Token counts.

use chunkfold::Usage;

use crate::args::with_args;
use crate::growable::{Growable, size_through};
use crate::status::*;

/// What a reply cost. The counts are disjoint, except that reasoning is part of output.
/// A count whose `has_` flag is 0 is unknown, not zero.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_usage {
    /// `sizeof` this struct.
    pub size: usize,
    /// Whether `cache_read_tokens` is known.
    pub has_cache_read_tokens: u8,
    /// Whether `cache_write_tokens` is known.
    pub has_cache_write_tokens: u8,
    /// Whether `reasoning_tokens` is known.
    pub has_reasoning_tokens: u8,
    /// Input that was neither read from a cache nor written to one.
    pub input_tokens: u64,
    /// All output, reasoning included.
    pub output_tokens: u64,
    /// Input read from a cache.
    pub cache_read_tokens: u64,
    /// Input written to a cache.
    pub cache_write_tokens: u64,
    /// The part of the output that was reasoning.
    pub reasoning_tokens: u64,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for chunkfold_usage {
    const FIRST_SIZE: usize = size_through!(reasoning_tokens);
}

impl chunkfold_usage {
    pub(crate) fn get(&self) -> Usage {
        let known = |flag: u8, count: u64| (flag != 0).then_some(count);
        let mut usage = Usage::new(self.input_tokens, self.output_tokens);
        usage.cache_read_tokens = known(self.has_cache_read_tokens, self.cache_read_tokens);
        usage.cache_write_tokens = known(self.has_cache_write_tokens, self.cache_write_tokens);
        usage.reasoning_tokens = known(self.has_reasoning_tokens, self.reasoning_tokens);
        usage
    }
}

impl From<Usage> for chunkfold_usage {
    fn from(usage: Usage) -> Self {
        Self {
            has_cache_read_tokens: usage.cache_read_tokens.is_some().into(),
            has_cache_write_tokens: usage.cache_write_tokens.is_some().into(),
            has_reasoning_tokens: usage.reasoning_tokens.is_some().into(),
            input_tokens: usage.input_tokens,
            output_tokens: usage.output_tokens,
            cache_read_tokens: usage.cache_read_tokens.unwrap_or(0),
            cache_write_tokens: usage.cache_write_tokens.unwrap_or(0),
            reasoning_tokens: usage.reasoning_tokens.unwrap_or(0),
            ..Self::BLANK
        }
    }
}

/// Gives what two replies cost together. A count that only one of them has is taken from that one,
/// and sums stop at `UINT64_MAX`. `sum` may be either of the two. It holds no view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_usage_add(
    usage: *const chunkfold_usage,
    other: *const chunkfold_usage,
    sum: *mut chunkfold_usage,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|args| {
            let both = args.read(usage)?.get() + args.read(other)?.get();
            args.out_struct(sum).map(|sum| sum.put(both.into()))
        })
    }
}

/// Gives all input, with what is known to be read from a cache or written to one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_usage_total_input_tokens(
    usage: *const chunkfold_usage,
    total: *mut u64,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|args| {
            let usage = args.read(usage)?.get();
            args.out(total).map(|total| total.put(usage.total_input_tokens()))
        })
    }
}
