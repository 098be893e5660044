//! The stages joined, and the outcome.

mod bytes;
mod census;
#[cfg(feature = "tools")]
mod declared;
mod faults;
#[cfg(feature = "alloc")]
mod growing;
mod guard;
#[cfg(feature = "translate")]
mod judge;
#[cfg(feature = "markup")]
mod markup;
mod message;
#[cfg(feature = "translate")]
mod onward;
mod outcome;
mod rejection;
#[cfg(any(feature = "store", feature = "turn"))]
mod stamp;
mod state;
mod step;
mod stop;
#[cfg(feature = "store")]
mod store;
#[cfg(feature = "translate")]
mod summary;
#[cfg(feature = "turn")]
mod turn;

pub use bytes::ByteStream;
pub use guard::{Guard, Refused};
#[cfg(feature = "translate")]
pub(crate) use judge::Judge;
pub use outcome::{Outcome, Verdict, Verdicts};
pub use rejection::Rejection;
#[cfg(feature = "translate")]
pub(crate) use step::Pause;
pub use step::{Fed, Stalled, Step};
#[cfg(feature = "store")]
pub use store::{Changed, Saver};
#[cfg(feature = "translate")]
pub use summary::Summary;
#[cfg(feature = "translate")]
pub(crate) use summary::Tally;
#[cfg(feature = "turn")]
pub use turn::Turn;

use self::faults::Rank;
use self::state::{Phase, State};
use crate::assemble::{Assembly, Reply};
use crate::check::{CONTRACT, Rule, Violation, Violations};
use crate::chunk::Chunk;
use crate::failure::Failure;
use crate::storage::{Cloner, Limit, Storage};

/// A checker and an assembler together: push chunks, call [`end`](Self::end), read the
/// [`outcome`](Self::outcome).
///
/// ```
/// use chunkfold::{Chunk, Code, Inline, Outcome, Stream};
///
/// let mut stream = Stream::new(Inline::<1024, 8>::new());
/// stream.push(&Chunk::tool_call_delta(0, "call_1", Some("rm"), r#"{"path":"/tmp/bu"#))?;
/// stream.end();
/// let Outcome::Failed(failure) = stream.outcome() else { panic!("the stream was cut") };
/// assert_eq!(failure.code, Code::STREAM_CLOSED);
/// # Ok::<(), chunkfold::Refused>(())
/// ```
#[derive(Debug)]
pub struct Stream<S> {
    state: State,
    storage: S,
    cloner: Cloner<S>,
}

impl<S: Clone> Clone for Stream<S> {
    fn clone(&self) -> Self {
        let (cloner, storage, arena) =
            self.cloner.clone_with(&self.storage, |from, to| self.state.assembly.copy(from, to));
        let mut state = self.state.clone();
        match arena {
            Ok(arena) => state.assembly.arena = arena,
            Err(limit) => {
                state.reset();
                state.hold(limit);
                (state.assembly, state.phase) = (Assembly::shut(limit), Phase::Halted);
            }
        }
        Self { state, storage, cloner }
    }
}

impl<S: Storage> Stream<S> {
    /// A stream whose limits are those of the storage, under [`Guard::Observe`].
    #[inline(always)]
    pub const fn new(storage: S) -> Self {
        Self { state: State::new(Some(&CONTRACT)), storage, cloner: Cloner::NEW }
    }

    /// Like [`new`](Self::new), for a program that is short of flash. It gives the same outcome and
    /// verdicts, but of the contract rules it checks only [`Rule::IndexReused`].
    #[inline(always)]
    pub const fn lean(storage: S) -> Self {
        Self { state: State::new(None), storage, cloner: Cloner::NEW }
    }

    /// Chooses the guard for the chunks to come.
    pub fn set_guard(&mut self, guard: Guard) {
        self.state.guard = guard;
    }

    /// Switches off the reports of one rule. This never changes an outcome.
    pub fn allow(&mut self, rule: Rule) {
        self.state.checking.allow(rule);
    }

    /// Checks and assembles the next chunk, and gives its violations.
    ///
    /// # Errors
    ///
    /// If the chunk does not fit or the stream has ended. What was assembled stays readable.
    #[inline]
    pub fn push(&mut self, chunk: &Chunk<'_>) -> Result<Violations, Refused> {
        if self.state.extend_run(&mut self.storage, chunk) {
            return Ok(Violations::NONE);
        }
        self.state.push(&mut self.storage, chunk)
    }

    /// Marks the end of input, and gives its violations.
    pub fn end(&mut self) -> Violations {
        self.state.end(&mut self.storage)
    }

    /// Ends the stream because the host no longer wants the reply.
    pub fn cancel(&mut self) {
        self.state.stop(&mut self.storage, Phase::Cancelled);
    }

    /// Ends the stream with the host's own failure, such as a dropped connection.
    /// The first such failure stands.
    pub fn fail(&mut self, failure: &Failure<'_>) {
        self.state.fail(&mut self.storage, Rank::Host, failure);
    }

    /// Whether the stream takes no more chunks. A finish alone does not end it, as what follows a
    /// finish must still be seen.
    pub fn is_ended(&self) -> bool {
        self.state.phase != Phase::Open
    }

    /// How the stream turned out, or would if the input ended now. It takes constant time.
    pub fn outcome(&self) -> Outcome<'_> {
        Outcome::of(&self.state, self.reply())
    }

    /// What has been assembled so far.
    #[inline]
    pub fn reply(&self) -> Reply<'_> {
        Reply::new(&self.state.assembly, &self.storage)
    }

    /// The first few violations.
    pub fn violations(&self) -> &[Violation] {
        &self.state.violations
    }

    /// How many violations there have been in all.
    pub fn violation_count(&self) -> u64 {
        self.state.violation_count
    }

    /// How many chunks have been checked, which is also the next chunk's number.
    pub fn chunk_count(&self) -> u64 {
        self.state.checking.chunks
    }

    /// The storage, which knows its limits.
    pub const fn storage(&self) -> &S {
        &self.storage
    }

    /// Becomes a copy of `other`, guard and allowed rules included, to go on in larger storage.
    ///
    /// ```
    /// use chunkfold::{Block, Chunk, Inline, Stream};
    ///
    /// let chunk = Chunk::text_delta(0, "Hello");
    /// let mut small = Stream::new(Inline::<4, 1>::new());
    /// assert!(small.push(&chunk).is_err());
    ///
    /// let mut large = Stream::new(Inline::<64, 4>::new());
    /// large.resume_from(&small)?;
    /// large.push(&chunk)?;
    /// assert_eq!(large.reply().block(0), Some(Block::Text("Hello")));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If this storage is too small for what `other` holds. Nothing has changed then.
    pub fn resume_from<T: Storage>(&mut self, other: &Stream<T>) -> Result<(), Limit> {
        let arena = other.state.assembly.copy(&other.storage, &mut self.storage)?;
        self.state.clone_from(&other.state);
        self.state.assembly.arena = arena;
        Ok(())
    }

    /// Starts a new stream, with the same storage, guard and allowed rules.
    pub fn reset(&mut self) {
        self.state.reset();
    }
}
