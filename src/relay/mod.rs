//! Passes a reply on as it is, with its calls held back until their verdict.
//!
//! The `gate` has the decoder read each piece, and clears the events that may go out. The `backlog`
//! writes those, and holds the rest until the `verdict`. A reply that fails gets an error, which
//! `speech` writes.

mod backlog;
mod gate;
mod run;
mod sieve;
mod speech;
mod state;
mod verdict;

use self::backlog::Backlog;
use self::gate::Gate;
use self::state::{Stage, State};
use crate::decode::Response;
use crate::failure::{Code, Failure};
use crate::json::writer::Written;
use crate::keep::Keep;
use crate::storage::{Buffer, Limit, Storage};
use crate::stream::{ByteStream, Judge, Summary};
use crate::usage::Usage;
use crate::wire::dialect::Format;
use crate::wire::spelling::Class;

/// The verdict is that of a stream which keeps everything. Only replay data has no part in it.
const KEPT: Keep = Keep::TEXT.with(Keep::REASONING).with(Keep::CALLS).with(Keep::OPAQUE);

/// Copies one response body event by event, and lets no call through before its verdict.
///
/// From the first event with any part of a call, the bytes wait. A good body then comes out
/// identical. If it fails, is cut, hits a limit or has a call that must not run, what waited is
/// dropped, and the dialect's error follows. Any split of the input, and any size of the output
/// buffer, gives the same bytes.
#[derive(Clone, Debug)]
pub struct Relay<S, B, H> {
    stream: ByteStream<S, B>,
    backlog: Backlog<H>,
    state: State,
}

impl<S: Storage, B: Buffer, H: Buffer> Relay<S, B, H> {
    /// A relay that assembles calls in `storage`, decodes in `scratch`, and keeps in `hold` the
    /// bytes that wait. If the format is no dialect of this build, it writes nothing,
    /// and fails with `NO_ADAPTER`.
    #[inline(always)]
    pub const fn new(format: Format, storage: S, scratch: B, hold: H) -> Self {
        Self {
            stream: ByteStream::new(format, storage, scratch),
            backlog: Backlog::new(hold),
            state: State::START,
        }
    }

    /// Starts a new reply in this format, with the same memory and no other setting.
    pub fn reset(&mut self, format: Format) {
        self.stream.reset();
        self.stream.set_format(format);
        self.backlog.reset();
        self.state = State::START;
    }

    /// Says that the client expects one JSON body, as it does with an error status. Nothing is then
    /// written before the verdict, and an error is a JSON body too. Once input has been taken, this
    /// does nothing.
    pub fn set_whole(&mut self, is_whole: bool) {
        if self.backlog.end() == 0 && !self.state.is_judged() && self.state.speech.is_none() {
            self.state.is_whole = is_whole;
        }
    }

    /// See [`Decoder::set_response`](crate::Decoder::set_response).
    pub fn set_response(&mut self, response: &Response<'_>) {
        if !self.state.is_judged() {
            self.stream.set_response(response);
            self.state.is_holding |= self.stream.decoder().has_error_status();
        }
    }

    /// Chooses what a limit does. By default it ends the reply in an error. If the relay `stalls`,
    /// [`feed`](Self::feed) stops short, and [`stalled`](Self::stalled) names the limit. Then go on
    /// in more memory with [`resume_from`](Self::resume_from), or switch this off and feed again.
    pub fn set_stalls(&mut self, stalls: bool) {
        self.state.stalls = stalls;
    }

    /// The limit at which it has stalled. That of the hold is [`Limit::Bytes`].
    pub fn stalled(&self) -> Option<Limit> {
        self.state.stalled.filter(|_| self.state.stalls)
    }

    /// Becomes a copy of `other`, settings included, to go on with more room.
    ///
    /// # Errors
    ///
    /// If its memory is too small for what `other` holds. Nothing has changed then.
    pub fn resume_from(
        &mut self,
        other: &Relay<impl Storage, impl Buffer, impl Buffer>,
    ) -> Result<(), Limit> {
        self.backlog.has_room_for(&other.backlog).then_some(()).ok_or(Limit::Bytes)?;
        self.stream.resume_from(&other.stream)?;
        self.state.clone_from(&other.state);
        self.state.stalled = None;
        self.backlog.copy_from(&other.backlog).or(Err(Limit::Bytes))
    }

    /// Takes the next bytes of the body and writes to the start of `out`. It says how many bytes
    /// it took, and what it wrote. Until that is done, empty `out` and call again with the rest,
    /// even if that is nothing.
    pub fn feed(&mut self, input: &[u8], out: &mut [u8]) -> (usize, Written) {
        self.work(None, input, out)
    }

    /// As [`feed`](Self::feed), and a call that is not one of `tools`, or breaks its schema, ends
    /// the reply in an error. Once a reply is fed this way, `feed` alone fails it.
    #[cfg(feature = "tools")]
    pub fn feed_against(
        &mut self,
        tools: &crate::toolset::ToolSet<impl AsRef<[u8]>>,
        input: &[u8],
        out: &mut [u8],
    ) -> (usize, Written) {
        self.work(Some(tools), input, out)
    }

    /// Marks the end of input. [`feed`](Self::feed) with no input then writes the rest.
    pub fn end(&mut self) {
        self.state.is_input_over = true;
        match self.state.stage {
            // Some input has not been taken, and must not leave a silent hole.
            Stage::Reading if self.state.stalled.take().is_some() => self.stream.overflow(),
            Stage::Reading => self.stream.end_input(),
            _ => {}
        }
    }

    /// Ends the reply with the host's own failure, such as a dropped connection, unless it has had
    /// its verdict. [`feed`](Self::feed) with no input then writes the error.
    pub fn fail(&mut self, failure: &Failure<'_>) {
        (self.state.is_input_over, self.state.stalled) = (true, None);
        if self.state.stage == Stage::Reading {
            self.state.host_failed = true;
            self.stream.fail(failure);
        }
    }

    /// Has the next [`feed`](Self::feed) write the dialect's keep-alive, between two events.
    /// A whole reply and one that has had its verdict get none.
    pub fn keep_alive(&mut self) {
        self.state.wants_keep_alive = true;
    }

    /// Whether events wait for the verdict.
    pub fn is_holding(&self) -> bool {
        self.state.is_holding && !self.state.is_judged()
    }

    /// Whether the reply ends in an error, or its input has ended and been judged. Further input is
    /// ignored, and once [`feed`](Self::feed) is done, nothing more will be written.
    pub fn is_ended(&self) -> bool {
        self.state.has_failed() || (self.state.is_judged() && self.state.is_input_over)
    }

    /// Why the reply ended in an error or a filter's finish, if it did.
    pub fn failure(&self) -> Option<Failure<'_>> {
        self.stream.outcome().failure().filter(|_| self.state.is_judged())
    }

    /// The HTTP status that suits a whole reply, once it has ended. It is 200 unless that ends in
    /// an error; and then the provider's error status, or else 400, 429 or 500.
    pub fn status(&self) -> u16 {
        self.failure().filter(|_| self.state.has_failed()).map_or(200, |failure| {
            failure.status.filter(|&it| it >= 400).unwrap_or(Class::of(failure.code).status())
        })
    }

    /// The usage so far. It is final once the reply has ended with no failure.
    pub fn usage(&self) -> Option<Usage> {
        self.stream.usage_so_far()
    }

    /// What to log of the reply. It is final once that has ended.
    pub fn summary(&self) -> Summary<'_> {
        self.stream.summary(self.state.calls)
    }

    /// The storage, the scratch and the hold that it was given.
    pub fn memory(&self) -> (&S, &B, &H) {
        (self.stream.storage(), self.stream.buffer(), self.backlog.hold.buffer())
    }

    fn work(
        &mut self,
        tools: Option<&dyn Judge>,
        input: &[u8],
        mut out: &mut [u8],
    ) -> (usize, Written) {
        let Self { stream, backlog, state } = self;
        let Some(onward) = stream.decoder().format().onward() else {
            stream.fail(&Failure::unchecked(Code::NO_ADAPTER, "that format cannot be relayed"));
            state.stage = Stage::Failed;
            return (input.len(), Written { len: 0, is_done: true });
        };
        if stream.decoder().is_untouched() {
            stream.set_keep(KEPT);
            stream.stop_at_events(true);
            // The client gets the bytes of a call that the reply withdraws, and might run it.
            stream.hand_chunks_on(true);
            stream.decoder_mut().keep_error_names();
        }
        if !state.is_judged() {
            stream.insist_on_tools(&mut state.has_tools, tools.is_some());
        }
        state.stalled = state.stalled.filter(|_| state.stalls);
        let (capacity, mut rest) = (out.len(), input);
        let is_done = Gate { stream, backlog, state, onward, tools }.run(&mut rest, &mut out);
        (input.len() - rest.len(), Written { len: capacity - out.len(), is_done })
    }
}
