//! When a stream turns a chunk away.

use core::fmt;

use crate::storage::Limit;

/// What a stream does about a grammar violation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Guard {
    /// Report it and go on. Content that is lost or in doubt still fails the outcome.
    #[default]
    Observe,
    /// Report it, leave its chunk out, and end the stream as failed.
    Enforce,
}

/// Why a stream did not take a chunk. Ignoring it is safe: the outcome accounts for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Refused {
    /// The chunk would exceed this limit. Every other chunk is refused too, until that one is
    /// offered again after [`Stream::resume_from`](crate::Stream::resume_from).
    Full(Limit),
    /// The stream has ended.
    Ended,
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full(limit) => limit.as_str(),
            Self::Ended => "the stream has ended",
        })
    }
}

impl core::error::Error for Refused {}
