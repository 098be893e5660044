//! A failure held in a fixed field, so that failing never needs room.

use super::{Code, Failure};
use crate::text::cut;

/// The bytes that a code, a request id and a message share.
const FIELD_BYTES: usize = 512;
/// The most that a code or a request id takes of them.
const NAME_BYTES: usize = 128;

/// An owned failure, its message cut to fit.
#[derive(Clone, Debug)]
pub(crate) struct FailureField {
    /// The code, the request id and the message, in that order.
    text: heapless::String<FIELD_BYTES, u16>,
    code_len: u8,
    request_id_len: Option<u8>,
    should_retry: Option<bool>,
    status: Option<u16>,
    provider_retry_after_ms: Option<u64>,
}

impl FailureField {
    #[inline(always)]
    pub(crate) const fn new() -> Self {
        Self {
            text: heapless::String::new(),
            code_len: 0,
            request_id_len: None,
            should_retry: None,
            status: None,
            provider_retry_after_ms: None,
        }
    }

    pub(crate) fn set(&mut self, failure: &Failure<'_>) {
        self.text.clear();
        self.code_len = self.push(failure.code.as_str(), NAME_BYTES) as u8;
        self.request_id_len = failure.request_id.map(|id| self.push(id, NAME_BYTES) as u8);
        self.should_retry = failure.should_retry;
        self.status = failure.status;
        self.provider_retry_after_ms = failure.provider_retry_after_ms;
        self.extend_message(failure.message);
    }

    pub(crate) fn extend_message(&mut self, more: &str) {
        self.push(more, FIELD_BYTES - self.text.len());
    }

    pub(crate) fn get(&self) -> Failure<'_> {
        let (code, rest) = self.text.split_at_checked(self.code_len.into()).unwrap_or_default();
        let id_len = self.request_id_len.unwrap_or(0);
        let (request_id, message) = rest.split_at_checked(id_len.into()).unwrap_or_default();
        Failure {
            code: Code::new(code),
            message,
            status: self.status,
            provider_retry_after_ms: self.provider_retry_after_ms,
            request_id: self.request_id_len.map(|_| request_id),
            should_retry: self.should_retry,
        }
    }

    fn push(&mut self, text: &str, most: usize) -> usize {
        let text = cut(text, most);
        self.text.push_str(text).map_or(0, |()| text.len())
    }
}
