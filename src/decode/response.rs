//! What the host knows of an HTTP response.

use crate::classify::{milliseconds, retry_after_ms};

/// What the host knows of an HTTP response. A failure carries these facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Response<'a> {
    /// The status. From 400 on, the stream fails, and the body only helps to classify the failure.
    /// A number that is no status is ignored.
    pub status: u16,
    /// How long the headers ask the host to wait, in milliseconds.
    pub retry_after_ms: Option<u64>,
    /// The provider's id for the request.
    pub request_id: Option<&'a str>,
    /// What the `x-should-retry` header says. It counts only with a status from 400 on.
    pub should_retry: Option<bool>,
}

impl<'a> Response<'a> {
    /// A response of which only the status is known.
    pub const fn new(status: u16) -> Self {
        Self { status, retry_after_ms: None, request_id: None, should_retry: None }
    }

    /// Reads `retry-after-ms` or else `retry-after`, `x-should-retry`, and `x-request-id` or else
    /// `request-id`. A header that cannot be read is absent.
    ///
    /// `header` is asked for each by its name in lower case. A date in `retry-after` needs the
    /// present time, in milliseconds since 1970.
    ///
    /// ```
    /// use chunkfold::Response;
    ///
    /// let headers = [("retry-after", "2"), ("retry-after-ms", "1500"), ("x-should-retry", "true")];
    /// let find = |name: &str| Some(headers.iter().find(|header| header.0 == name)?.1);
    /// let response = Response::from_headers(429, None, find);
    /// assert_eq!((response.retry_after_ms, response.should_retry), (Some(1500), Some(true)));
    /// ```
    pub fn from_headers(
        status: u16,
        now_unix_ms: Option<u64>,
        header: impl Fn(&str) -> Option<&'a str>,
    ) -> Self {
        let given = |name| header(name).map(str::trim_ascii).filter(|value| !value.is_empty());
        let in_seconds = || retry_after_ms(given("retry-after")?, now_unix_ms);
        let says = |word| given("x-should-retry").is_some_and(|it| it.eq_ignore_ascii_case(word));
        Self {
            status,
            retry_after_ms: given("retry-after-ms").and_then(milliseconds).or_else(in_seconds),
            request_id: given("x-request-id").or_else(|| given("request-id")),
            should_retry: says("true").then_some(true).or(says("false").then_some(false)),
        }
    }
}
