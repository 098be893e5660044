//! Whether to retry a failure, and after how long.

use chunkfold::{Code, InvalidField, RetryMode, RetryPolicy};

use super::validate::{chunkfold_invalid_field, name_field};
use crate::args::{Args, with_args};
use crate::growable::{Growable, size_through};
use crate::status::*;
use crate::types::*;

/// Which failures a policy retries.
pub type chunkfold_retry_mode = u32;
/// The policy's codes, up to its count. It gives up if the provider asks for too long a wait.
/// A failure's `should_retry` overrules the codes.
pub const CHUNKFOLD_RETRY_NORMAL: chunkfold_retry_mode = 0;
/// Every code, without end. If the provider asks for too long a wait, it uses its own delay.
pub const CHUNKFOLD_RETRY_ALWAYS: chunkfold_retry_mode = 1;

/// A policy to start from.
pub type chunkfold_preset = u32;
/// Five retries of `EMPTY_RESPONSE`, `RATE_LIMIT`, `SERVER`, `TIMEOUT` and `TRANSPORT`. The delay
/// doubles from 500 ms to 10 s, give or take a tenth.
pub const CHUNKFOLD_PRESET_DEFAULT: chunkfold_preset = 0;
/// As the default, but it also retries `STREAM_CLOSED` and `HTTP_409`, and waits up to 60 s when
/// the provider asks.
pub const CHUNKFOLD_PRESET_PATIENT: chunkfold_preset = 1;

/// When to retry. Fill it with `chunkfold_retry_preset`, then change any field.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_retry_policy {
    /// `sizeof` this struct.
    pub size: usize,
    /// Which failures are retried.
    pub mode: chunkfold_retry_mode,
    /// How often the normal mode retries.
    pub max_retries: u32,
    /// The first delay, above 0.
    pub initial_delay_ms: u32,
    /// The longest delay, no shorter than the first.
    pub max_delay_ms: u32,
    /// The longest wait that a provider may ask for; 0 for `max_delay_ms`.
    pub max_provider_delay_ms: u32,
    /// How far a delay may stray either way, in thousandths of itself, up to 1,000.
    pub jitter_permille: u16,
    /// The codes that the normal mode retries: at least one, and none empty.
    pub codes: *const chunkfold_str,
    /// How many codes there are.
    pub code_count: usize,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_retry_policy {
    const FIRST_SIZE: usize = size_through!(code_count);
}

/// The patient preset's codes, which begin with the default's.
const PRESET_CODES: &[chunkfold_str] = &{
    let mut views = [chunkfold_str::EMPTY; RetryPolicy::PATIENT.codes().len()];
    let (mut places, mut codes): (&mut [_], _) = (&mut views, RetryPolicy::PATIENT.codes());
    while let ([place, later_places @ ..], [code, later_codes @ ..]) = (places, codes) {
        *place = chunkfold_str { ptr: code.as_str().as_ptr().cast(), len: code.as_str().len() };
        (places, codes) = (later_places, later_codes);
    }
    views
};

impl chunkfold_retry_policy {
    /// Runs `body` on the policy as Rust has it, if it is valid. With no heap to copy the codes to,
    /// that policy has just one of them: an empty one, or else `wanted`, or else any.
    fn with<T>(
        &self,
        args: &Args,
        wanted: Code<'_>,
        body: impl FnOnce(RetryPolicy<'_>) -> T,
    ) -> Result<core::result::Result<T, InvalidField>> {
        let mode = match self.mode {
            CHUNKFOLD_RETRY_NORMAL => RetryMode::Normal,
            CHUNKFOLD_RETRY_ALWAYS => RetryMode::Always,
            _ => return Err(CHUNKFOLD_ERR_ENUM),
        };
        let rank = |code: Code<'_>| (code.as_str().is_empty(), code == wanted);
        let mut chosen = None;
        for &code in args.slice(self.codes, self.code_count)? {
            let code = Code::new(args.text(code)?);
            chosen = chosen.filter(|&earlier| rank(earlier) > rank(code)).or(Some(code));
        }
        let policy = RetryPolicy::DEFAULT.with_mode(mode).with_max_retries(self.max_retries);
        let policy = policy.with_codes(chosen.as_slice()).and_then(|policy| {
            let policy = policy.with_delays_ms(self.initial_delay_ms, self.max_delay_ms)?;
            match self.max_provider_delay_ms {
                0 => policy,
                longest => policy.with_max_provider_delay_ms(longest)?,
            }
            .with_jitter_permille(self.jitter_permille)
        });
        Ok(policy.map(body))
    }
}

/// Fills `policy` with a preset. Its codes are static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_retry_preset(
    preset: chunkfold_preset,
    policy: *mut chunkfold_retry_policy,
) -> chunkfold_status {
    let preset = match preset {
        CHUNKFOLD_PRESET_DEFAULT => RetryPolicy::DEFAULT,
        CHUNKFOLD_PRESET_PATIENT => RetryPolicy::PATIENT,
        _ => return CHUNKFOLD_ERR_ENUM,
    };
    let view = chunkfold_retry_policy {
        mode: CHUNKFOLD_RETRY_NORMAL,
        max_retries: preset.max_retries(),
        initial_delay_ms: preset.initial_delay_ms(),
        max_delay_ms: preset.max_delay_ms(),
        max_provider_delay_ms: preset.max_provider_delay_ms().unwrap_or(0),
        jitter_permille: preset.jitter_permille(),
        codes: PRESET_CODES.as_ptr(),
        code_count: preset.codes().len(),
        ..chunkfold_retry_policy::BLANK
    };
    // SAFETY: the header's conventions.
    unsafe { with_args(|args| args.out_struct(policy).map(|policy| policy.put(view))) }
}

/// Gives `CHUNKFOLD_OK` if a policy is valid, or else `CHUNKFOLD_ERR_FIELD`. Only then is `invalid`
/// written, with static strings. It may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_validate_retry_policy(
    policy: *const chunkfold_retry_policy,
    invalid: *mut chunkfold_invalid_field,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|args| {
            let invalid = args.out_struct_optional(invalid)?;
            let checked = args.read(policy)?.with(&args, Code::UNKNOWN, |_| ())?;
            checked.map_err(|why| name_field(&invalid, why))
        })
    }
}

/// Gives how long to wait before the next try, or `CHUNKFOLD_NONE` to give up. `policy` may be NULL
/// for the default. `retries_so_far` is 0 after the first failure. `random` is drawn evenly from 0
/// to `UINT32_MAX`, which give the shortest and the longest delay. It holds no view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_retry_delay_ms(
    policy: *const chunkfold_retry_policy,
    failure: *const chunkfold_failure,
    retries_so_far: u32,
    random: u32,
    delay_ms: *mut u64,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|args| {
            let delay_ms = args.out(delay_ms)?;
            let failure = args.read(failure)?.get(&args)?;
            let decide =
                |policy: RetryPolicy<'_>| policy.delay_ms(&failure, retries_so_far, random);
            delay_ms.offer(match args.read_optional(policy)? {
                Some(policy) => policy.with(&args, failure.code, decide)?.map_err(bad_field)?,
                None => decide(RetryPolicy::DEFAULT),
            })
        })
    }
}
