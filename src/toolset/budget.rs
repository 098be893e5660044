//! What bounds the work on one call, and why work stops early.

use core::cell::Cell;

/// Why work stopped before it had an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    /// The memory is used up.
    Full,
    /// The budget is used up.
    TooLong,
    /// A declaration is malformed, and a message says how.
    Malformed,
    /// An invariant of this module does not hold.
    Bug,
}

/// A value that an invariant promises.
pub(super) fn sure<T>(value: Option<T>) -> Result<T, Halt> {
    debug_assert!(value.is_some(), "an invariant of the tool set is broken");
    value.ok_or(Halt::Bug)
}

/// The steps that are left. A step is one keyword, one item, or a few bytes that are read.
pub(super) struct Budget(Cell<u64>);

impl Budget {
    /// For work that its input bounds already.
    pub(super) const fn unlimited() -> Self {
        Self(Cell::new(u64::MAX))
    }

    /// For one call, from the bytes of its schema and of its arguments.
    pub(super) fn for_call(schema: usize, arguments: usize) -> Self {
        Self(Cell::new((1 << 17) + 4 * schema as u64 + 64 * arguments as u64))
    }

    pub(super) fn spend(&self, steps: usize) -> Result<(), Halt> {
        self.0.set(self.0.get().checked_sub(steps as u64).ok_or(Halt::TooLong)?);
        Ok(())
    }

    /// Spends a step, and more for a long text.
    pub(super) fn read(&self, bytes: usize) -> Result<(), Halt> {
        self.spend(1 + bytes / 4)
    }
}
