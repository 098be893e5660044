//! A failure, as a finish chunk or an outcome carries it.

mod code;
mod field;

use core::fmt;

pub use code::Code;
pub(crate) use field::FailureField;

/// Why a request failed.
///
/// The constructors check each field. A failure read from a stream may be invalid, so that the
/// checker can report it; [`validate`](Self::validate) tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Failure<'a> {
    /// What to route on.
    pub code: Code<'a>,
    /// What to show a person.
    pub message: &'a str,
    /// The HTTP status.
    pub status: Option<u16>,
    /// How long the provider asked the host to wait, in milliseconds.
    pub provider_retry_after_ms: Option<u64>,
    /// The provider's id for the request.
    pub request_id: Option<&'a str>,
    /// Whether the provider said to retry or not to, in its `x-should-retry` header.
    pub should_retry: Option<bool>,
}

impl<'a> Failure<'a> {
    pub(crate) const CANCELLED: Self = Self::unchecked(Code::ABORTED, "the request was cancelled");

    /// A failure whose code and message are not empty.
    pub fn new(code: Code<'a>, message: &'a str) -> Result<Self, InvalidField> {
        Self::unchecked(code, message).validate()
    }

    /// A failure as some other program gave it, valid or not.
    pub const fn unchecked(code: Code<'a>, message: &'a str) -> Self {
        Self {
            code,
            message,
            status: None,
            provider_retry_after_ms: None,
            request_id: None,
            should_retry: None,
        }
    }

    /// Adds an HTTP status from 100 to 599.
    pub fn with_status(self, status: u16) -> Result<Self, InvalidField> {
        Self { status: Some(status), ..self }.validate()
    }

    /// Adds the provider's delay, which must be above 0.
    pub fn with_provider_retry_after_ms(self, delay: u64) -> Result<Self, InvalidField> {
        Self { provider_retry_after_ms: Some(delay), ..self }.validate()
    }

    /// Adds a request id that is not empty.
    pub fn with_request_id(self, request_id: &'a str) -> Result<Self, InvalidField> {
        Self { request_id: Some(request_id), ..self }.validate()
    }

    /// Gives the failure back if it is valid, or names its first bad field.
    pub fn validate(self) -> Result<Self, InvalidField> {
        let bad_status = self.status.is_some_and(|status| !(100..=599).contains(&status));
        InvalidField::first_of(&[
            (self.message.is_empty(), "message", "must not be empty"),
            (self.code.as_str().is_empty(), "code", "must not be empty"),
            (bad_status, "status", "must be from 100 to 599"),
            (self.provider_retry_after_ms == Some(0), "providerRetryAfterMs", "must be above 0"),
            (self.request_id == Some(""), "requestId", "must not be empty"),
        ])?;
        Ok(self)
    }
}

impl fmt::Display for Failure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        [self.code.as_str(), ": ", self.message].iter().try_for_each(|part| f.write_str(part))
    }
}

/// A value was refused because of one of its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InvalidField {
    field: &'static str,
    requirement: &'static str,
}

impl InvalidField {
    /// Takes rows of (is it bad, field, requirement), and fails on the first bad one.
    pub(crate) fn first_of(rows: &[(bool, &'static str, &'static str)]) -> Result<(), Self> {
        match rows.iter().find(|(bad, ..)| *bad) {
            Some(&(_, field, requirement)) => Err(Self { field, requirement }),
            None => Ok(()),
        }
    }

    /// The field's name, as JSON spells it.
    pub const fn field(&self) -> &'static str {
        self.field
    }

    /// What the field must be, such as "must not be empty".
    pub const fn requirement(&self) -> &'static str {
        self.requirement
    }
}

impl fmt::Display for InvalidField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        [self.field, " ", self.requirement].iter().try_for_each(|part| f.write_str(part))
    }
}

impl core::error::Error for InvalidField {}
