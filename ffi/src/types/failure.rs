//! A failure.

use chunkfold::{Code, Failure};

use super::chunkfold_str;
use crate::args::Args;
use crate::growable::{Growable, size_through};
use crate::status::{Result, bad_field};

/// Why a request failed. Route on the code, never on the message.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_failure {
    /// `sizeof` this struct.
    pub size: usize,
    /// One of the `CHUNKFOLD_CODE_` strings, or any other.
    pub code: chunkfold_str,
    /// What to show a person.
    pub message: chunkfold_str,
    /// The provider's id for the request; empty if absent.
    pub request_id: chunkfold_str,
    /// The HTTP status; 0 if absent.
    pub status: u16,
    /// How long the provider asked the host to wait; 0 if absent.
    pub provider_retry_after_ms: u64,
    /// Whether the provider said to retry or not to, in its `x-should-retry` header.
    pub has_should_retry: u8,
    /// What it said.
    pub should_retry: u8,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_failure {
    const FIRST_SIZE: usize = size_through!(provider_retry_after_ms);
}

impl chunkfold_failure {
    /// The failure as given, valid or not.
    pub(crate) fn get<'a>(&self, args: &Args) -> Result<Failure<'a>> {
        let code = Code::new(args.text(self.code)?);
        let mut failure = Failure::unchecked(code, args.text(self.message)?);
        failure.request_id = args.optional_text(self.request_id)?;
        failure.status = Some(self.status).filter(|&status| status != 0);
        failure.provider_retry_after_ms = Some(self.provider_retry_after_ms).filter(|&ms| ms != 0);
        failure.should_retry = (self.has_should_retry != 0).then_some(self.should_retry != 0);
        Ok(failure)
    }

    pub(crate) fn get_valid<'a>(&self, args: &Args) -> Result<Failure<'a>> {
        self.get(args)?.validate().map_err(bad_field)
    }
}

impl From<Failure<'_>> for chunkfold_failure {
    fn from(failure: Failure<'_>) -> Self {
        Self {
            code: failure.code.as_str().into(),
            message: failure.message.into(),
            request_id: failure.request_id.unwrap_or("").into(),
            status: failure.status.unwrap_or(0),
            provider_retry_after_ms: failure.provider_retry_after_ms.unwrap_or(0),
            has_should_retry: failure.should_retry.is_some().into(),
            should_retry: (failure.should_retry == Some(true)).into(),
            ..Self::BLANK
        }
    }
}

/// No failure leaves every field empty.
impl From<Option<Failure<'_>>> for chunkfold_failure {
    fn from(failure: Option<Failure<'_>>) -> Self {
        failure.unwrap_or(Failure::unchecked(Code::new(""), "")).into()
    }
}
