//! Turns a provider's error into a code to route on.

mod body;
mod clue;
mod codes;
mod delay;
mod letters;
mod overflow;
mod phrases;
mod wording;

pub(crate) use body::{Role, role_of};
use clue::{Clue, Clues};
pub(crate) use delay::milliseconds;
pub use delay::retry_after_ms;
pub(crate) use overflow::is_context_overflow;
use wording::Field;

use crate::text::Numbered;
use crate::{Code, Failure};

/// Gathers what a provider said about an error, and classifies it. It keeps none of the text.
///
/// The pieces may come in any order, and any may be missing.
///
/// ```
/// use chunkfold::{Classifier, Code};
///
/// let mut classifier = Classifier::new();
/// classifier.add_status(429);
/// classifier.add_message("Quota exceeded for requests per minute");
/// classifier.add_retry_after("7", None);
///
/// let classified = classifier.classify();
/// assert_eq!(classified.code(), Code::RATE_LIMIT);
/// assert_eq!(classified.provider_retry_after_ms(), Some(7000));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Classifier {
    in_error_type: Clues,
    in_codes: Clues,
    in_quota_ids: Clues,
    in_wording: Clues,
    should_retry: Option<bool>,
    // For these three, 0 is absent.
    http_status: u16,
    status_in_code: u16,
    delay_ms: u64,
}

impl Classifier {
    /// A classifier that knows nothing yet.
    pub const fn new() -> Self {
        Self {
            in_error_type: Clues::NONE,
            in_codes: Clues::NONE,
            in_quota_ids: Clues::NONE,
            in_wording: Clues::NONE,
            should_retry: None,
            http_status: 0,
            status_in_code: 0,
            delay_ms: 0,
        }
    }

    /// Adds the HTTP status. A number outside 100 to 599 is none, and is ignored.
    pub fn add_status(&mut self, status: u16) {
        if (100..=599).contains(&status) {
            self.http_status = status;
        }
    }

    /// Adds a structured field: the error's `code` or `type`, or Google's `status`.
    ///
    /// An integer from 400 to 599 stands in for an HTTP status that is absent or shows no error.
    pub fn add_code(&mut self, code: &str) {
        self.add_code_by(codes::clues, code);
    }

    fn add_code_by(&mut self, clues: fn(&str) -> Clues, code: &str) {
        match code.parse() {
            Ok(status @ 400..=599) => self.status_in_code = status,
            _ => self.in_codes = self.in_codes.and(clues(code)),
        }
    }

    /// Adds the `error_type` that a gateway gives beside the code, which it outranks if it is known.
    pub(crate) fn add_error_type(&mut self, error_type: &str) {
        self.in_error_type = self.in_error_type.and(codes::clues(error_type));
    }

    /// Adds the error's message. If it quotes Google's body, as gateways' messages do, the
    /// `retryDelay` there counts.
    pub fn add_message(&mut self, message: &str) {
        self.in_wording = self.in_wording.and(wording::clues(message, Field::Message));
        if let Some(delay) = delay::quoted_retry_delay(message) {
            self.add_retry_after_ms(delay);
        }
    }

    /// Adds one of Google's `details[].violations[].quotaId`, which may name a time window.
    pub fn add_quota_id(&mut self, quota_id: &str) {
        self.in_quota_ids = self.in_quota_ids.and(overflow::windows(quota_id));
    }

    /// Adds Google's `details[].retryDelay`, such as `26s`. One that cannot be read is ignored.
    pub fn add_retry_delay(&mut self, delay: &str) {
        let seconds = delay.as_bytes().strip_suffix(b"s").unwrap_or(delay.as_bytes());
        self.add_retry_after_ms(delay::seconds_as_ms(seconds).unwrap_or(0));
    }

    /// Adds a `Retry-After` header, as [`retry_after_ms`] reads it.
    pub fn add_retry_after(&mut self, header: &str, now_unix_ms: Option<u64>) {
        self.add_retry_after_ms(retry_after_ms(header, now_unix_ms).unwrap_or(0));
    }

    /// Adds a delay that the provider asked for. Of several, the longest stands.
    pub fn add_retry_after_ms(&mut self, delay_ms: u64) {
        self.delay_ms = self.delay_ms.max(delay_ms);
    }

    /// Adds what the `x-should-retry` header says. It counts only with an HTTP status from 400 on.
    pub fn add_should_retry(&mut self, should_retry: bool) {
        self.should_retry = Some(should_retry);
    }

    /// Decides by a time window first, then structured codes, then wording, then the status.
    pub fn classify(&self) -> Classification {
        let is_http_error = self.http_status >= 400;
        let in_code_stands_in = !is_http_error && self.status_in_code != 0;
        let status = if in_code_stands_in { self.status_in_code } else { self.http_status };
        let (in_codes, deciding_status) = match self.in_error_type {
            Clues::NONE => (self.in_codes, status),
            in_error_type => (in_error_type, self.http_status),
        };
        let anywhere = in_codes.and(self.in_quota_ids).and(self.in_wording);
        let decided = RULINGS.iter().find(|&&(source, clue, _)| {
            source.admits(in_codes.has(clue), deciding_status) && anywhere.has(clue)
        });
        Classification {
            named: decided.map(|&(.., code)| code).or_else(|| code_of_status(status)),
            numbered: Numbered::new("HTTP_", status.into()),
            status,
            delay_ms: self.delay_ms,
            should_retry: self.should_retry.filter(|_| is_http_error),
        }
    }
}

/// Where a clue must stand to decide. Vague words count only where the status allows them: a 400
/// whose image "timed out" must not be retried.
#[derive(Clone, Copy)]
enum Source {
    Codes,
    Anywhere,
    /// Anywhere, unless the status blames the account.
    UnlessLimited,
    /// Anywhere, unless the status blames the client.
    UnlessRefused,
    CodesWithoutStatus,
    WithoutStatus,
}

impl Source {
    fn admits(self, is_in_codes: bool, status: u16) -> bool {
        match self {
            Self::Codes => is_in_codes,
            Self::Anywhere => true,
            Self::UnlessLimited => !matches!(status, 401 | 402 | 429),
            Self::UnlessRefused => !matches!(status, 400..=499),
            Self::CodesWithoutStatus => is_in_codes && status < 400,
            Self::WithoutStatus => status < 400,
        }
    }
}

/// The first row that fits decides.
static RULINGS: [(Source, Clue, Code<'static>); 25] = [
    (Source::Anywhere, Clue::LongWindow, Code::QUOTA),
    (Source::Anywhere, Clue::EmptyBalance, Code::QUOTA),
    (Source::Anywhere, Clue::ShortWindow, Code::RATE_LIMIT),
    (Source::Codes, Clue::Overflow, Code::CONTEXT_WINDOW_EXCEEDED),
    (Source::Codes, Clue::Quota, Code::QUOTA),
    (Source::Codes, Clue::Throttled, Code::RATE_LIMIT),
    (Source::Codes, Clue::Filtered, Code::CONTENT_FILTER),
    (Source::Codes, Clue::BadCredential, Code::AUTH),
    (Source::Codes, Clue::Overloaded, Code::SERVER),
    (Source::Codes, Clue::TimedOut, Code::TIMEOUT),
    (Source::Anywhere, Clue::Overflow, Code::CONTEXT_WINDOW_EXCEEDED),
    (Source::Anywhere, Clue::Quota, Code::QUOTA),
    (Source::Anywhere, Clue::Throttled, Code::RATE_LIMIT),
    (Source::UnlessLimited, Clue::TooManyTokens, Code::CONTEXT_WINDOW_EXCEEDED),
    (Source::Anywhere, Clue::Filtered, Code::CONTENT_FILTER),
    (Source::Codes, Clue::BadInput, Code::INVALID_REQUEST),
    (Source::UnlessLimited, Clue::BadCredential, Code::AUTH),
    (Source::CodesWithoutStatus, Clue::BadRequest, Code::INVALID_REQUEST),
    (Source::UnlessRefused, Clue::Overloaded, Code::SERVER),
    (Source::UnlessRefused, Clue::TimedOut, Code::TIMEOUT),
    (Source::WithoutStatus, Clue::Disconnected, Code::TRANSPORT),
    (Source::WithoutStatus, Clue::BadRequest, Code::INVALID_REQUEST),
    (Source::WithoutStatus, Clue::ServerFault, Code::SERVER),
    (Source::WithoutStatus, Clue::NotFound, Code::new("HTTP_404")),
    (Source::WithoutStatus, Clue::Conflict, Code::new("HTTP_409")),
];

/// `None` for an error status that has no code of its own.
fn code_of_status(status: u16) -> Option<Code<'static>> {
    match status {
        ..400 => Some(Code::UNKNOWN),
        401 | 403 => Some(Code::AUTH),
        402 => Some(Code::QUOTA),
        408 => Some(Code::TIMEOUT),
        429 => Some(Code::RATE_LIMIT),
        400 | 413 | 422 => Some(Code::INVALID_REQUEST),
        500.. => Some(Code::SERVER),
        _ => None,
    }
}

/// What a [`Classifier`] decided.
#[derive(Clone, Copy, Debug)]
pub struct Classification {
    named: Option<Code<'static>>,
    numbered: Numbered,
    status: u16,
    delay_ms: u64,
    should_retry: Option<bool>,
}

impl Classification {
    /// What to route on. An error status that nothing explains gives `HTTP_<status>`.
    pub fn code(&self) -> Code<'_> {
        self.named.unwrap_or_else(|| Code::new(self.numbered.as_str()))
    }

    /// The HTTP status, or the integer code that stood in for it.
    pub fn status(&self) -> Option<u16> {
        (self.status != 0).then_some(self.status)
    }

    /// How long the provider asked the host to wait, in milliseconds.
    pub fn provider_retry_after_ms(&self) -> Option<u64> {
        (self.delay_ms != 0).then_some(self.delay_ms)
    }

    /// A valid failure with these facts. An empty `message` is replaced by a fixed sentence.
    pub fn failure<'a>(&'a self, message: &'a str) -> Failure<'a> {
        let message = if message.is_empty() { "the provider reported an error" } else { message };
        Failure {
            status: self.status(),
            provider_retry_after_ms: self.provider_retry_after_ms(),
            should_retry: self.should_retry,
            ..Failure::unchecked(self.code(), message)
        }
    }
}
