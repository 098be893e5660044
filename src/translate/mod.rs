//! Reads a reply in one dialect, and writes it in another.
//!
//! `intake` shows each chunk to `blocks`, which queues the output's pieces. Once the stream has
//! an outcome, `ending` decides what becomes of the pieces that waited for it.

mod blocks;
mod ending;
mod intake;
mod route;
mod run;

use self::blocks::Blocks;
use self::route::Route;
use self::run::{Run, name};
use crate::chunk::Chunk;
use crate::decode::Response;
use crate::encode::Losses;
use crate::encode::stream::{Close, Player};
use crate::failure::{Code, Failure};
use crate::json::writer::{Cursor, Writer, Written};
use crate::storage::{Buffer, Storage};
use crate::stream::{ByteStream, Judge, Outcome, Summary};
use crate::usage::Usage;
use crate::wire::dialect::Format;
use crate::wire::spelling::Class;

/// Turns one response body, or one stream of chunks, into a dialect's stream or whole reply.
///
/// Text and reasoning go out as they come. From the first tool call on, everything waits for the
/// outcome, and calls go out only if all of them are runnable. A reply that fails, is cut or hits
/// a limit ends in the target's error. Any split of the input, and any size of the output buffer,
/// gives the same bytes.
#[derive(Clone, Debug)]
pub struct Translator<S, B, H> {
    stream: ByteStream<S, B>,
    blocks: Blocks<H>,
    player: Player,
    cursor: Cursor,
    to: Format,
    /// It has been fed with a tool set.
    has_tools: bool,
}

impl<S: Storage, B: Buffer, H: Buffer> Translator<S, B, H> {
    /// A translator that assembles calls in `storage`, decodes in `scratch`, and keeps in `hold`
    /// what waits to be written. If `to` is [no target](Format::is_translation_target), it writes
    /// nothing, and fails with `NO_ADAPTER`.
    #[inline(always)]
    pub const fn new(from: Format, to: Format, storage: S, scratch: B, hold: H) -> Self {
        Self {
            stream: ByteStream::new(from, storage, scratch),
            blocks: Blocks::new(hold),
            player: Player::START,
            cursor: Cursor::START,
            to,
            has_tools: false,
        }
    }

    /// Starts a new reply between these formats, with the same memory and no other setting.
    pub fn reset(&mut self, from: Format, to: Format) {
        self.stream.reset();
        self.stream.set_format(from);
        #[cfg(feature = "markup")]
        self.stream.decoder_mut().forget_markup();
        self.blocks.reset();
        (self.player, self.cursor) = (Player::START, Cursor::START);
        (self.to, self.has_tools) = (to, false);
    }

    /// Chooses one JSON body in place of events. Nothing is then written before the outcome.
    /// Once the reply has begun, this does nothing.
    pub fn set_whole(&mut self, is_whole: bool) {
        if self.is_unstarted() {
            self.player.setting.is_whole = is_whole;
        }
    }

    /// Gives the id and the model to write if the source has none, and the time of the reply in
    /// seconds since 1970. Once the reply has begun, this does nothing.
    pub fn set_identity(&mut self, id: &str, model: &str, created: u64) {
        if self.is_unstarted() {
            self.player.setting.created = created;
            if name(&mut self.blocks, &mut self.player, [id, model].map(str::as_bytes)).is_err() {
                self.stream.overflow();
            }
        }
    }

    /// See [`Decoder::set_markup`](crate::Decoder::set_markup). The tools of
    /// [`feed_against`](Self::feed_against) decide the types of its values.
    #[cfg(feature = "markup")]
    pub fn set_markup(&mut self, markup: crate::markup::Markup) -> bool {
        self.stream.set_markup(markup)
    }

    /// See [`Decoder::set_response`](crate::Decoder::set_response).
    pub fn set_response(&mut self, response: &Response<'_>) {
        self.stream.set_response(response);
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
        #[cfg(feature = "markup")]
        if self.stream.decoder().markup() != crate::markup::Markup::NONE
            && let Err(limit) = self.stream.set_markup_tools(tools)
        {
            self.fail(&Failure::unchecked(Code::LIMIT_EXCEEDED, limit.as_str()));
        }
        self.work(Some(tools), input, out)
    }

    /// Takes a chunk, if the source is [`Format::Chunks`]; with any other, the stream fails.
    /// [`feed`](Self::feed) with no input then writes what the chunk added.
    pub fn push(&mut self, chunk: &Chunk<'_>) {
        if let Some(route) = self.route().filter(|_| !self.is_ended()) {
            let Self { stream, blocks, player, .. } = self;
            Run { stream, blocks, player, route, tools: None }.push(chunk);
        }
    }

    /// See [`Decoder::end_message`](crate::Decoder::end_message). [`feed`](Self::feed) with no
    /// input then writes any error.
    pub fn end_message(&mut self) {
        self.stream.end_message();
    }

    /// Marks the end of input. [`feed`](Self::feed) with no input then writes the rest.
    pub fn end(&mut self) {
        self.stream.end_input();
    }

    /// Ends the reply with the host's own failure, such as a dropped connection, unless its end is
    /// decided already. [`feed`](Self::feed) with no input then writes the error.
    pub fn fail(&mut self, failure: &Failure<'_>) {
        if self.player.close.is_none() {
            self.stream.fail(failure);
        }
    }

    /// Has the next [`feed`](Self::feed) write the target's keep-alive, between two events.
    /// A whole reply and a stream that has ended get none.
    pub fn keep_alive(&mut self) {
        self.player.wants_keep_alive = true;
    }

    /// Whether the reply's end is decided. Further input is ignored, and once
    /// [`feed`](Self::feed) is done, nothing more will be written.
    pub fn is_ended(&self) -> bool {
        self.player.close.is_some()
    }

    /// Why the reply ended in an error or a filter's finish, if it did.
    pub fn failure(&self) -> Option<Failure<'_>> {
        self.player.close.as_ref().and_then(|_| self.stream.outcome().failure())
    }

    /// The HTTP status that suits a whole reply, once it has ended: 200, 400, 429 or 500.
    pub fn status(&self) -> u16 {
        match (&self.player.close, self.stream.outcome()) {
            (Some(Close::Error(_)), Outcome::Failed(failure) | Outcome::Interrupted(failure)) => {
                Class::of(failure.code).status()
            }
            _ => 200,
        }
    }

    /// The source's usage so far. It is final once the reply has ended with no failure.
    pub fn usage(&self) -> Option<Usage> {
        self.stream.usage_so_far()
    }

    /// What to log of the reply. It is final once that has ended.
    pub fn summary(&self) -> Summary<'_> {
        self.stream.summary(self.blocks.calls)
    }

    /// What the target has had no place for, so far.
    pub fn losses(&self) -> Losses {
        self.blocks.losses
    }

    /// The storage, the scratch and the hold that it was given.
    pub fn memory(&self) -> (&S, &B, &H) {
        (self.stream.storage(), self.stream.buffer(), self.blocks.queue.hold.buffer())
    }

    fn work(
        &mut self,
        tools: Option<&dyn Judge>,
        input: &[u8],
        out: &mut [u8],
    ) -> (usize, Written) {
        let route = self.route();
        let Self { stream, blocks, player, cursor, has_tools, .. } = self;
        let mut out = Writer::new(cursor, out);
        let Some(route) = route else {
            stream.fail(&Failure::unchecked(Code::NO_ADAPTER, "that format cannot be written"));
            player.close = Some(Close::Error([0..0, 0..0, 0..0]));
            return (input.len(), out.written(true));
        };
        if player.close.is_none() {
            stream.decoder_mut().keep_error_names();
            stream.insist_on_tools(has_tools, tools.is_some());
        }
        player.setting.is_native = route.is_native;
        let (mut run, mut taken) = (Run { stream, blocks, player, route, tools }, 0);
        loop {
            let failure = run.player.close.as_ref().and_then(|_| run.stream.outcome().failure());
            if run
                .player
                .play(route.to, &mut run.blocks.queue, failure.as_ref(), &mut out)
                .is_none()
            {
                return (taken, out.written(false));
            }
            taken += run.take_repeats(input.get(taken..).unwrap_or_default(), &mut out);
            let (more, is_more) = run.take(input.get(taken..).unwrap_or_default());
            taken += more;
            if !is_more {
                return (taken, out.written(true));
            }
        }
    }

    fn route(&self) -> Option<Route> {
        let from = self.stream.decoder().format();
        Some(Route { from, to: self.to.spelling()?, is_native: from.content() == self.to })
    }

    fn is_unstarted(&self) -> bool {
        !self.player.may_begin && !self.is_ended()
    }
}
