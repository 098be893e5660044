//! The tolerant stage: folds any sequence of chunks into blocks.

mod blocks;
mod churn;
mod edit;
mod message;
mod replay;
mod reply;
mod state;
#[cfg(feature = "json")]
mod write;

pub use blocks::Blocks;
pub(crate) use blocks::tool_call;
pub use message::{Message, Source};
pub use replay::{Replay, ReplayEntries};
pub use reply::{Preview, Reply, SeenBlock};
pub(crate) use state::{Assembly, Effect};

use crate::chunk::Chunk;
use crate::storage::{Cloner, Limit, Storage};

/// Folds chunks into blocks, whatever their order. It passes no judgement: to learn whether a
/// call may be run, use a `Stream`.
///
/// ```
/// use chunkfold::{Assembler, Block, Chunk, Inline};
///
/// let mut assembler = Assembler::new(Inline::<64, 4>::new());
/// assembler.push(&Chunk::text_delta(0, "Hel"))?;
/// assembler.push(&Chunk::text_delta(0, "lo"))?;
/// assert!(assembler.reply().blocks().eq([Block::Text("Hello")]));
/// # Ok::<(), chunkfold::Limit>(())
/// ```
#[derive(Debug)]
pub struct Assembler<S> {
    assembly: Assembly,
    storage: S,
    cloner: Cloner<S>,
}

impl<S: Clone> Clone for Assembler<S> {
    fn clone(&self) -> Self {
        let (cloner, storage, arena) =
            self.cloner.clone_with(&self.storage, |from, to| self.assembly.copy(from, to));
        let mut assembly = self.assembly.clone();
        match arena {
            Ok(arena) => assembly.arena = arena,
            Err(limit) => assembly = Assembly::shut(limit),
        }
        Self { assembly, storage, cloner }
    }
}

impl<S: Storage> Assembler<S> {
    /// An assembler whose limits are those of the storage.
    pub const fn new(storage: S) -> Self {
        Self { assembly: Assembly::new(), storage, cloner: Cloner::NEW }
    }

    /// Takes the next chunk, whole or not at all.
    ///
    /// # Errors
    ///
    /// The limit that the chunk would exceed. Every other chunk is then refused too, until that
    /// one is offered again after [`resume_from`](Self::resume_from).
    pub fn push(&mut self, chunk: &Chunk<'_>) -> Result<(), Limit> {
        self.assembly.push(&mut self.storage, chunk).map(drop)
    }

    /// Marks the end of input, so that a character which never completed shows as U+FFFD.
    ///
    /// # Errors
    ///
    /// If a refusal stands, or there is no room for the U+FFFD.
    pub fn end(&mut self) -> Result<(), Limit> {
        self.assembly.refusal().map_or_else(|| self.assembly.flush(&mut self.storage), Err)
    }

    /// What has been assembled so far.
    pub fn reply(&self) -> Reply<'_> {
        Reply::new(&self.assembly, &self.storage)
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
    pub fn resume_from<T: Storage>(&mut self, other: &Assembler<T>) -> Result<(), Limit> {
        let arena = other.assembly.copy(&other.storage, &mut self.storage)?;
        self.assembly.clone_from(&other.assembly);
        self.assembly.arena = arena;
        Ok(())
    }

    /// Starts a new reply in the same storage.
    pub fn reset(&mut self) {
        self.assembly = Assembly::new();
    }
}
