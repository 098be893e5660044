//! The text and the cause that an error owns.

use alloc::boxed::Box;

use crate::{Code, Failure};

pub(super) struct Owned {
    pub(super) failure: Option<OwnedFailure>,
    pub(super) tool: Option<Box<str>>,
    pub(super) violations: Box<[Box<str>]>,
    pub(super) cause: Option<Box<dyn core::error::Error + Send + Sync>>,
}

pub(super) struct OwnedFailure {
    pub(super) code: Box<str>,
    pub(super) message: Box<str>,
    pub(super) status: Option<u16>,
    pub(super) provider_retry_after_ms: Option<u64>,
    pub(super) request_id: Option<Box<str>>,
    pub(super) should_retry: Option<bool>,
}

impl Owned {
    pub(super) fn failure(&self) -> Option<Failure<'_>> {
        self.failure.as_ref().map(|failure| Failure {
            code: Code::new(&failure.code),
            message: &failure.message,
            status: failure.status,
            provider_retry_after_ms: failure.provider_retry_after_ms,
            request_id: failure.request_id.as_deref(),
            should_retry: failure.should_retry,
        })
    }
}
