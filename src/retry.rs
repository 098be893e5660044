//! Whether to retry a failure, and after how long.

use crate::{Code, Failure, InvalidField};

const WHOLE: u16 = 1000;

/// The codes of the preset [`RetryPolicy::PATIENT`]. The default leaves out the last two.
const TRANSIENT: [Code<'static>; 7] = [
    Code::EMPTY_RESPONSE,
    Code::RATE_LIMIT,
    Code::SERVER,
    Code::TIMEOUT,
    Code::TRANSPORT,
    Code::STREAM_CLOSED,
    Code::new("HTTP_409"),
];

/// Which failures a [`RetryPolicy`] retries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RetryMode {
    /// The policy's codes, up to its count. It gives up if the provider asks for too long a wait.
    /// A failure's [`should_retry`](Failure::should_retry) overrules the codes.
    Normal,
    /// Every code, without end. If the provider asks for too long a wait, it uses its own delay.
    Always,
}

/// When to retry. It has no clock and no state: the host counts, draws a number and sleeps.
///
/// ```
/// use chunkfold::{Code, Failure, RetryPolicy};
///
/// let policy = RetryPolicy::DEFAULT.with_max_retries(3).with_jitter_permille(0)?;
/// let failure = Failure::new(Code::SERVER, "overloaded")?;
/// let delays = [0, 1, 2, 3].map(|retries| policy.delay_ms(&failure, retries, 0));
/// assert_eq!(delays, [Some(500), Some(1000), Some(2000), None]);
/// # Ok::<(), chunkfold::InvalidField>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RetryPolicy<'a> {
    mode: RetryMode,
    codes: &'a [Code<'a>],
    max_retries: u32,
    initial_delay_ms: u32,
    max_delay_ms: u32,
    /// Without one, `max_delay_ms` serves.
    max_provider_delay_ms: Option<u32>,
    jitter_permille: u16,
}

impl RetryPolicy<'static> {
    /// Five retries of `EMPTY_RESPONSE`, `RATE_LIMIT`, `SERVER`, `TIMEOUT` and `TRANSPORT`. The
    /// delay doubles from 500 ms to 10 s, give or take a tenth.
    pub const DEFAULT: Self = Self {
        mode: RetryMode::Normal,
        codes: TRANSIENT.split_at(TRANSIENT.len() - 2).0,
        max_retries: 5,
        initial_delay_ms: 500,
        max_delay_ms: 10_000,
        max_provider_delay_ms: None,
        jitter_permille: 100,
    };

    /// As the default, but it also retries `STREAM_CLOSED` and `HTTP_409`, and waits up to 60 s when
    /// the provider asks.
    pub const PATIENT: Self =
        Self { codes: &TRANSIENT, max_provider_delay_ms: Some(60_000), ..Self::DEFAULT };
}

impl Default for RetryPolicy<'_> {
    fn default() -> Self {
        RetryPolicy::DEFAULT
    }
}

impl<'a> RetryPolicy<'a> {
    /// Sets the mode.
    #[must_use]
    pub const fn with_mode(self, mode: RetryMode) -> Self {
        Self { mode, ..self }
    }

    /// Sets how often the normal mode retries. With 0 it never does.
    #[must_use]
    pub const fn with_max_retries(self, max_retries: u32) -> Self {
        Self { max_retries, ..self }
    }

    /// Sets the codes that the normal mode retries: at least one, and none empty.
    pub fn with_codes(self, codes: &'a [Code<'a>]) -> Result<Self, InvalidField> {
        Self { codes, ..self }.validate()
    }

    /// Sets the first delay, which is above 0, and the longest, which is no shorter.
    pub fn with_delays_ms(self, initial: u32, max: u32) -> Result<Self, InvalidField> {
        Self { initial_delay_ms: initial, max_delay_ms: max, ..self }.validate()
    }

    /// Sets the longest wait that a provider may ask for, above 0. Until it is set, that is the
    /// policy's own longest delay.
    pub fn with_max_provider_delay_ms(self, max: u32) -> Result<Self, InvalidField> {
        Self { max_provider_delay_ms: Some(max), ..self }.validate()
    }

    /// Sets how far a delay may stray either way, in thousandths of itself, up to 1,000.
    pub fn with_jitter_permille(self, jitter_permille: u16) -> Result<Self, InvalidField> {
        Self { jitter_permille, ..self }.validate()
    }

    /// Which failures it retries.
    pub const fn mode(&self) -> RetryMode {
        self.mode
    }

    /// The codes that the normal mode retries.
    pub const fn codes(&self) -> &'a [Code<'a>] {
        self.codes
    }

    /// How often the normal mode retries.
    pub const fn max_retries(&self) -> u32 {
        self.max_retries
    }

    /// The first delay.
    pub const fn initial_delay_ms(&self) -> u32 {
        self.initial_delay_ms
    }

    /// The longest delay of its own.
    pub const fn max_delay_ms(&self) -> u32 {
        self.max_delay_ms
    }

    /// The longest wait that a provider may ask for, if that was set.
    pub const fn max_provider_delay_ms(&self) -> Option<u32> {
        self.max_provider_delay_ms
    }

    /// How far a delay may stray either way, in thousandths of itself.
    pub const fn jitter_permille(&self) -> u16 {
        self.jitter_permille
    }

    fn validate(self) -> Result<Self, InvalidField> {
        let has_empty_code = self.codes.iter().any(|code| code.as_str().is_empty());
        let max_too_short = self.max_delay_ms < self.initial_delay_ms;
        InvalidField::first_of(&[
            (self.codes.is_empty(), "codes", "must not be empty"),
            (has_empty_code, "codes", "must not hold an empty code"),
            (self.initial_delay_ms == 0, "initialDelayMs", "must be above 0"),
            (max_too_short, "maxDelayMs", "must be at least initialDelayMs"),
            (self.max_provider_delay_ms == Some(0), "maxProviderDelayMs", "must be above 0"),
            (self.jitter_permille > WHOLE, "jitterPermille", "must be at most 1000"),
        ])?;
        Ok(self)
    }

    /// How many milliseconds to wait before the next try, or `None` to give up.
    ///
    /// `retries_so_far` is 0 after the first failure. `random` is drawn evenly from all of `u32`:
    /// 0 gives the shortest delay, and `u32::MAX` the longest.
    pub fn delay_ms(&self, failure: &Failure<'_>, retries_so_far: u32, random: u32) -> Option<u64> {
        let normal = self.mode == RetryMode::Normal;
        // The provider cannot undo the host's own cancel.
        let advice = failure.should_retry.filter(|_| failure.code != Code::ABORTED);
        let is_wanted = advice.unwrap_or_else(|| self.codes.contains(&failure.code));
        if normal && (retries_so_far >= self.max_retries || !is_wanted) {
            return None;
        }
        let longest = self.max_provider_delay_ms.unwrap_or(self.max_delay_ms);
        match failure.provider_retry_after_ms.filter(|&asked| asked > 0) {
            Some(asked) if asked <= longest.into() => Some(asked),
            Some(_) if normal => None,
            _ => Some(self.own_delay_ms(retries_so_far, random)),
        }
    }

    fn own_delay_ms(&self, retries_so_far: u32, random: u32) -> u64 {
        let (max, jitter) = (u64::from(self.max_delay_ms), u64::from(self.jitter_permille));
        let doubled = (u64::from(self.initial_delay_ms) << retries_so_far.min(u32::BITS)).min(max);
        // 32 bits of delay, 11 of jitter and 16 of chance fit in 64.
        let (chance, certain) = (u64::from(random >> 16), u64::from(u16::MAX));
        let whole = u64::from(WHOLE) * certain;
        let factor = whole - jitter * certain + 2 * jitter * chance;
        ((doubled * factor + whole / 2) / whole).min(max)
    }
}
