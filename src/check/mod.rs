//! The strict stage: reports every broken rule, and keeps no content.

mod block;
mod contract;
mod marks;
mod rule;
mod state;
mod violation;

pub(crate) use contract::CONTRACT;
pub use rule::{Level, Rule};
pub(crate) use state::{Checking, Contract};
pub use violation::{Violation, Violations};

use crate::chunk::Chunk;
use crate::storage::{Cloner, Latch, Limit, Storage, Table};

/// Checks chunks against the [rules](Rule), and goes on after a violation.
///
/// It needs one slot for each block, and no bytes.
///
/// ```
/// use chunkfold::{Checker, Chunk, Inline, Rule};
///
/// let mut checker = Checker::new(Inline::<0, 8>::new());
/// let mut violations = checker.push(&Chunk::text_delta(0, "Hi"))?;
/// assert_eq!(violations.next().unwrap().rule, Rule::DeltaWithoutOpenBlock);
/// assert_eq!(checker.end().next().unwrap().rule, Rule::MissingFinish);
/// # Ok::<(), chunkfold::Limit>(())
/// ```
#[derive(Debug)]
pub struct Checker<S> {
    core: Core,
    storage: S,
    cloner: Cloner<S>,
}

impl<S: Clone> Clone for Checker<S> {
    fn clone(&self) -> Self {
        let mut core = self.core;
        let (cloner, storage, copied) = self
            .cloner
            .clone_with(&self.storage, |from, to| core.table.copy(from.slots(), to).map(drop));
        if let Err(limit) = copied {
            (core.table, core.latch) = (Table::EMPTY, Latch::shut(limit));
            core.checking.reset();
        }
        Self { core, storage, cloner }
    }
}

#[derive(Clone, Copy, Debug)]
struct Core {
    checking: Checking,
    table: Table,
    latch: Latch,
    ended: bool,
}

impl<S: Storage> Checker<S> {
    /// A checker for as many blocks as the storage has slots.
    pub const fn new(storage: S) -> Self {
        Self { core: Core::START, storage, cloner: Cloner::NEW }
    }

    /// Switches off the reports of one rule.
    pub fn allow(&mut self, rule: Rule) {
        self.core.checking.allow(rule);
    }

    /// Checks the next chunk.
    ///
    /// # Errors
    ///
    /// [`Limit::Blocks`] if the chunk names one block too many. Every other chunk is then refused
    /// too, until that one is offered again after [`resume_from`](Self::resume_from).
    pub fn push(&mut self, chunk: &Chunk<'_>) -> Result<Violations, Limit> {
        self.core.push(&mut self.storage, chunk)
    }

    /// Checks the end of input. Only the first call reports, and only if no refusal stands.
    pub fn end(&mut self) -> Violations {
        let Core { checking, table, latch, ended } = &mut self.core;
        if latch.limit().is_some() || core::mem::replace(ended, true) {
            return Violations::NONE;
        }
        let found = checking.end(table.used_mut(self.storage.parts_mut().1));
        checking.reported(found)
    }

    /// The storage, which knows its limits.
    pub const fn storage(&self) -> &S {
        &self.storage
    }

    /// Becomes a copy of `other`, to go on in larger storage.
    ///
    /// # Errors
    ///
    /// If this storage is too small for what `other` holds. Nothing has changed then.
    pub fn resume_from<T: Storage>(&mut self, other: &Checker<T>) -> Result<(), Limit> {
        other.core.table.copy(other.storage.slots(), &mut self.storage)?;
        self.core = other.core;
        Ok(())
    }

    /// Starts a new stream, with the same storage and the same rules allowed.
    pub fn reset(&mut self) {
        self.core.checking.reset();
        self.core = Core { checking: self.core.checking, ..Core::START };
    }
}

impl Core {
    const START: Self = Self {
        checking: Checking::new(Some(&CONTRACT)),
        table: Table::EMPTY,
        latch: Latch::OPEN,
        ended: false,
    };

    fn push(&mut self, storage: &mut dyn Storage, chunk: &Chunk<'_>) -> Result<Violations, Limit> {
        self.latch.admit(chunk)?;
        let position = self.position_for(storage, chunk);
        self.latch.record(chunk, position.as_ref().err());
        let found =
            self.checking.check(self.table.used_mut(storage.parts_mut().1), position?, chunk);
        Ok(self.checking.reported(found))
    }

    fn position_for(
        &mut self,
        storage: &mut dyn Storage,
        chunk: &Chunk<'_>,
    ) -> Result<Option<usize>, Limit> {
        let Some((index, _)) = chunk.target() else { return Ok(None) };
        let position = self.table.find(storage.slots(), index).or_else(|vacancy| {
            self.table.reserve(storage)?;
            Ok(self.table.add(storage.parts_mut().1, vacancy, index))
        });
        position.map(Some)
    }
}
