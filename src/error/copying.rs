//! Makes an [`Error`] own its text and its cause.

use alloc::boxed::Box;

use super::own::{Cause, Error, Facts};
use super::owned::{Owned, OwnedFailure};
use super::{AnyError, render_chain};

/// The room for the text that stands in for a borrowed cause.
const RENDERED_CAUSE_BYTES: usize = 4096;

impl Error<'_> {
    /// Copies what it borrows. A borrowed cause cannot be copied, so its rendered chain is kept.
    pub fn into_owned(self) -> Error<'static> {
        match (self.borrowed_cause, self.facts) {
            (None, Facts::Owned(owned)) => Error::of_owned(self.name, owned),
            (cause, facts) => {
                let mut buffer = [0; RENDERED_CAUSE_BYTES];
                let cause = cause.map(|it| render_chain(AnyError::new(it), &mut buffer).into());
                Error { facts, ..self }.copied(cause)
            }
        }
    }

    /// Copies what it borrows, and sets the error that led to this one.
    pub fn with_owned_cause(
        self,
        cause: impl Into<Box<dyn core::error::Error + Send + Sync>>,
    ) -> Error<'static> {
        self.copied(Some(cause.into()))
    }

    fn copied(&self, cause: Option<Box<Cause>>) -> Error<'static> {
        let failure = self.failure().map(|failure| OwnedFailure {
            code: failure.code.as_str().into(),
            message: failure.message.into(),
            status: failure.status,
            provider_retry_after_ms: failure.provider_retry_after_ms,
            request_id: failure.request_id.map(Into::into),
            should_retry: failure.should_retry,
        });
        let tool = self.tool().map(Into::into);
        let violations = self.violations().map(Into::into).collect();
        Error::of_owned(self.name, Box::new(Owned { failure, tool, violations, cause }))
    }

    fn of_owned(name: &'static str, owned: Box<Owned>) -> Self {
        Self { name, facts: Facts::Owned(owned), borrowed_cause: None }
    }
}

/// Unlinks a chain of our errors one by one, as dropping it whole would recurse.
impl Drop for Owned {
    fn drop(&mut self) {
        let mut next = self.cause.take();
        while let Some(mut cause) = next {
            next = match cause.downcast_mut::<Error<'static>>() {
                Some(Error { facts: Facts::Owned(owned), .. }) => owned.cause.take(),
                _ => None,
            };
        }
    }
}
