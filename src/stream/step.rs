//! What a stream that is fed bytes tells its host.

use core::fmt;

use super::guard::Refused;
use crate::assemble::Reply;
use crate::check::Violations;
use crate::chunk::Chunk;
use crate::decode::EventEnd;
use crate::storage::Limit;

/// A limit stopped [`ByteStream::feed`](crate::ByteStream::feed). Ignoring it is safe: the outcome accounts for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Stalled {
    /// How many bytes were taken. After [`ByteStream::resume_from`](crate::ByteStream::resume_from), feed the rest, even if empty.
    pub taken: usize,
    /// What is too small: the storage's bytes or blocks, or the decoder's scratch.
    pub limit: Limit,
}

impl fmt::Display for Stalled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.limit.fmt(f)
    }
}

impl core::error::Error for Stalled {}

/// Why [`ByteStream::step`](crate::ByteStream::step) stopped.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant)] // There is no heap to box it on.
pub enum Step<'a> {
    /// One chunk was checked and assembled. More may follow without more input.
    #[non_exhaustive]
    Chunk {
        /// The chunk.
        chunk: Chunk<'a>,
        /// The rules that it broke.
        violations: Violations,
        /// The line, from 1, on which its event's JSON began.
        line: u64,
        /// What has been assembled, this chunk included.
        reply: Reply<'a>,
    },
    /// All the input is taken.
    NeedsInput,
    /// A limit was hit. Go on with [`ByteStream::resume_from`](crate::ByteStream::resume_from), or give up with
    /// [`ByteStream::end`](crate::ByteStream::end).
    Full(Limit),
    /// The stream has ended. Any further input is taken and ignored.
    Ended,
    /// An event has ended, and its chunks have been given. Only after
    /// [`ByteStream::stop_at_events`](crate::ByteStream::stop_at_events).
    EventEnd(EventEnd),
}

/// A chunk that [`ByteStream::feed_with`](crate::ByteStream::feed_with) has checked and assembled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fed<'a> {
    /// The chunk.
    pub chunk: Chunk<'a>,
    /// The rules that it broke.
    pub violations: Violations,
    /// The line, from 1, on which its event's JSON began.
    pub line: u64,
}

/// Why there is no chunk to push.
#[derive(Clone, Copy)]
pub(crate) enum Pause {
    NeedsInput,
    Full(Limit),
    Ended,
    EventEnd,
}

impl From<Refused> for Pause {
    fn from(refused: Refused) -> Self {
        match refused {
            Refused::Full(limit) => Self::Full(limit),
            Refused::Ended => Self::Ended,
        }
    }
}

impl Pause {
    pub(super) fn step(self, end: EventEnd) -> Step<'static> {
        match self {
            Self::NeedsInput => Step::NeedsInput,
            Self::Full(limit) => Step::Full(limit),
            Self::Ended => Step::Ended,
            Self::EventEnd => Step::EventEnd(end),
        }
    }
}
