//! Why the rest of a stream could not be read.

use std::fmt::Display;

use chunkfold::{Code, Failure};

/// A failure's code and message.
pub struct Unreadable(pub Code<'static>, pub String);

impl Unreadable {
    pub fn malformed(line: u64, why: impl Display) -> Self {
        Self(Code::MALFORMED_RESPONSE, format!("line {line}: {why}"))
    }

    pub fn failure(&self) -> Failure<'_> {
        Failure::unchecked(self.0, &self.1)
    }
}

impl From<Failure<'_>> for Unreadable {
    fn from(failure: Failure<'_>) -> Self {
        let over_limit = failure.code == Code::LIMIT_EXCEEDED;
        let code = if over_limit { Code::LIMIT_EXCEEDED } else { Code::MALFORMED_RESPONSE };
        Self(code, failure.message.to_owned())
    }
}
