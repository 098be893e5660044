//! A stream's reply as a turn.

use super::stamp::Stamp;
use super::{ByteStream, Outcome, Stream, Verdict, Verdicts};
use crate::assemble::Reply;
use crate::block::Block;
use crate::chunk::{FinishKind, Index};
use crate::encode::turn::{self, Ending, ROW_BYTES, Standing, State, dialect_of};
use crate::encode::{Losses, TurnError};
use crate::json::writer::Written;
use crate::storage::{Buffer, Storage};
use crate::text::has_control;
use crate::wire::dialect::Format;

/// Writes a reply, and its tools' results, as the JSON array of items to append to the next
/// request. It needs no heap, and an output buffer of any size will do.
///
/// Give every call the same stream, and do not change that in between.
///
/// ```
/// # #[cfg(feature = "anthropic")] {
/// use chunkfold::{Chunk, FinishKind, Format, Inline, Stream, Turn};
///
/// let mut stream = Stream::new(Inline::<64, 4>::new());
/// stream.push(&Chunk::tool_call_delta(0, "a", Some("time"), ""))?;
/// stream.push(&Chunk::finish(FinishKind::TOOL_CALLS))?;
/// stream.end();
///
/// let (mut turn, mut buffer) = (Turn::new(Format::Anthropic, [0; 64]), [0; 256]);
/// turn.add_result(&stream, "a", "noon")?;
/// let written = turn.write(&stream, &mut buffer)?;
/// assert!(written.is_done);
/// assert!(buffer[..written.len].ends_with(br#""tool_use_id":"a","content":"noon"}]}]"#));
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Turn<B> {
    state: State,
    stamp: Stamp,
    workspace: B,
}

impl<B: Buffer> Turn<B> {
    /// A writer of one turn in the dialect `to`. Results are copied to `workspace`, and envelopes
    /// are opened there; without either it may be empty. See [`Stream::turn_workspace_len`].
    pub const fn new(to: Format, workspace: B) -> Self {
        Self { state: State::new(to), stamp: Stamp::NONE, workspace }
    }

    /// Gives the result of the call with this id, as the outcome spells it. Every call in the turn
    /// must then be answered; a rejected one has its own answer.
    ///
    /// # Errors
    ///
    /// If the turn has no such call, the call is rejected or already answered, the workspace is
    /// full, or writing has begun.
    pub fn add_result<S: Storage>(
        &mut self,
        stream: &Stream<S>,
        id: &str,
        text: &str,
    ) -> Result<(), TurnError> {
        self.with(stream, |state, workspace, reply| {
            state.add_result(workspace, reply, id, (text, false))
        })
    }

    /// Says that the call with this id failed. The model sees the message, with `Error: ` before it
    /// unless it begins so. It may answer any rejected call too, even one that the turn drops.
    ///
    /// # Errors
    ///
    /// As for [`add_result`](Self::add_result).
    pub fn add_error<S: Storage>(
        &mut self,
        stream: &Stream<S>,
        id: &str,
        message: &str,
    ) -> Result<(), TurnError> {
        self.with(stream, |state, workspace, reply| {
            state.add_result(workspace, reply, id, (message, true))
        })
    }

    /// Has the calls answered even if no result is added, as when all of them are rejected.
    ///
    /// # Errors
    ///
    /// If writing has begun.
    pub fn answer_calls(&mut self) -> Result<(), TurnError> {
        self.state.want_results()
    }

    /// Writes the next bytes at the start of `buffer`.
    ///
    /// # Errors
    ///
    /// If the format is no dialect, a result is missing or the workspace is too small, all of which
    /// the first call finds before it writes; or if the stream has changed.
    pub fn write<S: Storage>(
        &mut self,
        stream: &Stream<S>,
        buffer: &mut [u8],
    ) -> Result<Written, TurnError> {
        self.with(stream, |state, workspace, reply| state.write(workspace, reply, buffer))
    }

    /// All that is left to [`write`](Self::write), on the heap.
    ///
    /// # Errors
    ///
    /// As for `write`.
    #[cfg(feature = "alloc")]
    pub fn to_json<S: Storage>(
        &mut self,
        stream: &Stream<S>,
    ) -> Result<alloc::string::String, TurnError> {
        crate::json::writer::collect(|buffer| self.write(stream, buffer))
    }

    /// What the turn lacks of the reply. It is known once writing has begun.
    pub fn losses(&self) -> Losses {
        self.state.losses()
    }

    /// The workspace that it was given.
    pub const fn workspace(&self) -> &B {
        &self.workspace
    }

    fn with<S: Storage, T>(
        &mut self,
        stream: &Stream<S>,
        work: impl FnOnce(&mut State, &mut dyn Buffer, &turn::Reply<'_>) -> Result<T, TurnError>,
    ) -> Result<T, TurnError> {
        self.stamp.fits(stream).then_some(()).ok_or(TurnError::Changed)?;
        let ended = Ended::new(stream.reply(), &stream.outcome());
        work(&mut self.state, &mut self.workspace, &ended.view())
    }
}

impl<S: Storage, B: Buffer> ByteStream<S, B> {
    /// The dialect that it decodes. Of chunks, it is the one that their replay state names.
    pub fn dialect(&self) -> Option<Format> {
        match self.decoder().format() {
            Format::Chunks => Stream::dialect(self),
            dialect => Some(dialect),
        }
    }
}

impl<S: Storage> Stream<S> {
    /// The dialect that the reply came in, if its replay state tells.
    pub fn dialect(&self) -> Option<Format> {
        dialect_of(self.reply().replay_state()?.response()?)
    }

    /// The bytes of workspace that always suffice for a [`Turn`] of this reply, beside the text of
    /// its results.
    pub fn turn_workspace_len(&self) -> usize {
        let reply = self.reply();
        let envelopes = reply.replay_state().map_or(0, |state| state.as_given().len());
        reply.seen_count().saturating_mul(ROW_BYTES).saturating_add(envelopes)
    }

    /// What a [`Turn`] with no results writes, on the heap.
    ///
    /// # Errors
    ///
    /// If the format is no dialect.
    #[cfg(feature = "alloc")]
    pub fn turn(&self, to: Format) -> Result<alloc::string::String, TurnError> {
        Turn::new(to, crate::storage::Growing::new(self.turn_workspace_len(), 0)).to_json(self)
    }
}

struct Ended<'a> {
    reply: Reply<'a>,
    ending: Ending,
}

impl<'a> Ended<'a> {
    fn new(reply: Reply<'a>, outcome: &Outcome<'_>) -> Self {
        let ending = match *outcome {
            Outcome::Failed(_) => Ending::Failed,
            Outcome::Interrupted(_) => Ending::Interrupted,
            Outcome::Truncated => Ending::Truncated,
            Outcome::Other(FinishKind::PAUSED) => Ending::Paused,
            Outcome::Completed | Outcome::ToolCalls(_) | Outcome::Other(_) => Ending::Whole,
        };
        Self { reply, ending }
    }

    fn view(&self) -> turn::Reply<'_> {
        let len = if self.ending == Ending::Failed { 0 } else { self.reply.seen_count() };
        let state = self.reply.replay_state().filter(|_| self.ending != Ending::Interrupted);
        let replay = state.map_or("", |state| state.as_given());
        turn::Reply { blocks: self, len, replay, ending: self.ending }
    }
}

impl turn::Blocks for Ended<'_> {
    fn get(&self, position: usize) -> Option<(Index, Block<'_>)> {
        let seen = self.reply.seen(position)?;
        Some((seen.index, seen.block?))
    }

    fn is_withdrawn(&self, position: usize) -> bool {
        self.reply.is_withdrawn(position)
    }

    fn standing(&self, position: usize) -> Standing<'_> {
        let keeps_calls = matches!(self.ending, Ending::Whole | Ending::Paused);
        let slots = self.reply.slots.get(position..=position).filter(|_| keeps_calls);
        let Some(slots @ [slot]) = slots else { return Standing::Dropped };
        let (call, standing) = match (Verdicts { bytes: self.reply.bytes, slots }).next() {
            Some(Verdict::Runnable(call)) => (call, Standing::Sound),
            Some(Verdict::Rejected(why)) => (why.call, Standing::Rejected(why.answer().text)),
            None => return Standing::Dropped,
        };
        let names = [call.id, call.name, call.namespace.unwrap_or("")];
        let is_unfit = call.name.is_empty() || names.into_iter().any(has_control);
        if is_unfit || slot.held.repeats_id { Standing::Dropped } else { standing }
    }
}
