//! What the host knows of an HTTP response.

/// What the host knows of an HTTP response. A failure carries these facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Response<'a> {
    /// The status. From 400 on, the stream fails, and the body only helps to classify the failure.
    /// A number that is no status is ignored.
    pub status: u16,
    /// The `Retry-After` header, as [`retry_after_ms`](crate::retry_after_ms) reads it.
    pub retry_after_ms: Option<u64>,
    /// The provider's id for the request.
    pub request_id: Option<&'a str>,
}

impl Response<'_> {
    /// A response of which only the status is known.
    pub const fn new(status: u16) -> Self {
        Self { status, retry_after_ms: None, request_id: None }
    }
}
