//! Why a turn cannot be written.

use core::fmt;

use crate::chunk::Index;

/// Why a turn cannot be written, or a result not added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TurnError {
    /// The format is not a dialect that turns are written in, or its feature is off.
    NoDialect,
    /// The call with this block index has no result. Add it, and write again.
    MissingResult(Index),
    /// The turn has no call with that id.
    UnknownCall,
    /// That call already has its result.
    RepeatedResult,
    /// That call was rejected, so only an error can answer it.
    RejectedCall,
    /// The workspace is too small.
    Full,
    /// The stream or the results changed once writing had begun. Discard the output.
    Changed,
}

impl TurnError {
    /// What went wrong, without the index of a missing result's call.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::NoDialect => "no turn can be written in this format",
            Self::MissingResult(_) => "a call has no result",
            Self::UnknownCall => "the turn has no call with this id",
            Self::RepeatedResult => "the call already has a result",
            Self::RejectedCall => "the call was rejected, so only an error can answer it",
            Self::Full => "the turn's workspace is too small",
            Self::Changed => "the stream or its results changed while the turn was being written",
        }
    }
}

impl fmt::Display for TurnError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingResult(index) => write!(f, "the call in block {index} has no result"),
            _ => f.write_str(self.as_str()),
        }
    }
}

impl core::error::Error for TurnError {}
