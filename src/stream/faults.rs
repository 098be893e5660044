//! What fails a stream whatever its finish says: the first four rows of the outcome table.

use crate::check::Rule;
use crate::failure::{Code, Failure, FailureField};
use crate::storage::Limit;
use crate::text::Numbered;

/// A later rank overrules an earlier one. Within a rank, the first fault stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Doubt,
    Unreadable,
    Limit,
    Host,
}

/// A fault at one chunk.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fault {
    Broken(Rule),
    Misfit,
    Exceeded(Limit),
}

impl Fault {
    fn rank(self) -> Rank {
        match self {
            Self::Broken(_) | Self::Misfit => Rank::Doubt,
            Self::Exceeded(_) => Rank::Limit,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Faults {
    rank: Option<Rank>,
    failure: FailureField,
    /// The gravest fault that lifting a limit would leave, and its chunk's number.
    lasting: Option<(Fault, u64)>,
}

impl Faults {
    #[inline(always)]
    pub(super) const fn new() -> Self {
        Self { rank: None, failure: FailureField::new(), lasting: None }
    }

    pub(super) fn failure(&self) -> Option<Failure<'_>> {
        self.rank.map(|_| self.failure.get())
    }

    /// Notes a fault that nothing lifts.
    pub(super) fn raise(&mut self, fault: Fault, chunk: u64) {
        if self.lasting.is_none_or(|(lasting, _)| lasting.rank() < fault.rank()) {
            self.lasting = Some((fault, chunk));
        }
        self.show(fault, chunk);
    }

    /// Notes a limit, until [`lift`](Self::lift).
    pub(super) fn hold(&mut self, limit: Limit, chunk: u64) {
        self.show(Fault::Exceeded(limit), chunk);
    }

    /// Must not be called after [`set`](Self::set), whose failures end the stream.
    pub(super) fn lift(&mut self) {
        self.rank = None;
        if let Some((fault, chunk)) = self.lasting {
            self.show(fault, chunk);
        }
    }

    /// Says whether the failure now stands.
    pub(super) fn set(&mut self, rank: Rank, failure: &Failure<'_>) -> bool {
        let overrules = self.rank < Some(rank);
        if overrules {
            self.rank = Some(rank);
            self.failure.set(failure);
        }
        overrules
    }

    fn show(&mut self, fault: Fault, chunk: u64) {
        let (code, joint, detail) = match fault {
            Fault::Broken(rule) => (Code::INVARIANT, " breaks the rule ", rule.as_str()),
            Fault::Misfit => (Code::INVARIANT, " ", "does not fit the type of its block"),
            Fault::Exceeded(limit) => (Code::LIMIT_EXCEEDED, ": ", limit.as_str()),
        };
        if self.set(fault.rank(), &Failure::unchecked(code, "chunk ")) {
            for piece in [Numbered::new("", chunk).as_str(), joint, detail] {
                self.failure.extend_message(piece);
            }
        }
    }
}
