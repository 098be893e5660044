//! A stream that is fed bytes.

use core::ops::Deref;

use super::state::Phase;
use super::step::{Fed, Pause, Stalled, Step};
use super::{Guard, Refused, Stream};
use crate::block::Kind;
use crate::check::{Rule, Violations};
use crate::chunk::Chunk;
use crate::decode::{Decoder, Entry, Extras, FULL, LEAN, Response, Status};
use crate::keep::Keep;
use crate::storage::{Buffer, Limit, Storage};
use crate::wire::dialect::Format;

type Show<'a> = &'a mut dyn FnMut(Fed<'_>);

/// A [`Decoder`] and a [`Stream`] together: feed bytes, call [`end`](Self::end), read the
/// [`outcome`](Stream::outcome).
///
/// ```
/// use chunkfold::{Block, ByteStream, Format, Inline, Outcome};
///
/// let mut stream = ByteStream::new(Format::Chunks, Inline::<1024, 8>::new(), [0; 1024]);
/// stream.feed(br#"{"type":"text-delta","index":0,"te"#)?;
/// stream.feed(br#"xt":"Hi"} {"type":"finish","reason":{"kind":"stop"}}"#)?;
/// stream.end();
/// assert!(matches!(stream.outcome(), Outcome::Completed));
/// assert_eq!(stream.reply().block(0), Some(Block::Text("Hi")));
/// # Ok::<(), chunkfold::Stalled>(())
/// ```
#[derive(Clone, Debug)]
pub struct ByteStream<S, B> {
    pub(super) stream: Stream<S>,
    pub(super) decoder: Decoder<B>,
    pub(super) extras: &'static Extras,
    /// The violations of the end of input, until [`end`](Self::end) hands them out.
    pub(super) closing: Violations,
    /// The decoder's scratch was full, which fails the outcome until the decoder goes on.
    pub(super) holds_scratch: bool,
}

impl<S: Storage, B: Buffer> ByteStream<S, B> {
    /// A stream that assembles in `storage`, and whose decoder works in `buffer`.
    /// If only chunks are pushed, the buffer may be empty.
    #[inline(always)]
    pub const fn new(format: Format, storage: S, buffer: B) -> Self {
        Self {
            stream: Stream::new(storage),
            decoder: Decoder::for_stream(format, Keep::ALL, buffer),
            extras: &FULL,
            closing: Violations::NONE,
            holds_scratch: false,
        }
    }

    /// Like [`new`](Self::new), for a program that is short of flash. It gives the same verdicts
    /// and the same kind of outcome, and leaves out:
    ///
    /// - the contract rules, as [`Stream::lean`] does;
    /// - a dialect's replay state, as if [`Keep::REPLAY`] were never chosen;
    /// - the reading of an error's wording. Its code follows from the status and a few common codes.
    ///
    /// ```
    /// use chunkfold::{ByteStream, Code, Format, Inline};
    ///
    /// let mut stream = ByteStream::lean(Format::OpenAiChat, Inline::<1024, 8>::new(), [0; 1024]);
    /// stream.feed(br#"{"error":{"message":"The prompt is too long.","code":400}}"#)?;
    /// stream.end();
    /// assert_eq!(stream.outcome().failure().unwrap().code, Code::INVALID_REQUEST);
    /// # Ok::<(), chunkfold::Stalled>(())
    /// ```
    #[inline(always)]
    pub const fn lean(format: Format, storage: S, buffer: B) -> Self {
        Self {
            stream: Stream::lean(storage),
            decoder: Decoder::for_stream(format, LEAN.narrow(Keep::ALL), buffer),
            extras: &LEAN,
            closing: Violations::NONE,
            holds_scratch: false,
        }
    }

    /// See [`Stream::set_guard`].
    pub fn set_guard(&mut self, guard: Guard) {
        self.stream.set_guard(guard);
    }

    /// See [`Stream::allow`].
    pub fn allow(&mut self, rule: Rule) {
        self.stream.allow(rule);
    }

    /// See [`Decoder::set_format`].
    pub fn set_format(&mut self, format: Format) {
        self.decoder.set_format(format);
    }

    /// See [`Decoder::set_keep`].
    pub fn set_keep(&mut self, keep: Keep) {
        self.decoder.set_keep(self.extras.narrow(keep));
    }

    /// See [`Decoder::try_set_keep`].
    #[must_use]
    pub fn try_set_keep(&mut self, keep: Keep) -> bool {
        self.decoder.try_set_keep(self.extras.narrow(keep))
    }

    /// Chooses whether [`step`](Self::step) also stops where each event ends.
    pub fn stop_at_events(&mut self, stops: bool) {
        self.decoder.stop_at_events(stops);
    }

    /// See [`Decoder::read_past_damage`].
    #[cfg(feature = "salvage")]
    pub fn read_past_damage(&mut self, reads_on: bool) {
        self.decoder.read_past_damage(reads_on);
    }

    /// Says whether the host hands this stream's chunks on to someone who has only those.
    ///
    /// A reply can withdraw a call, as when the server runs it itself. The stream then leaves that
    /// call out, but a chunk cannot be taken back; so if they are handed on, such a reply fails.
    pub fn hand_chunks_on(&mut self, hands_on: bool) {
        self.decoder.set_has_stream(!hands_on);
    }

    /// See [`Decoder::set_response`].
    pub fn set_response(&mut self, response: &Response<'_>) {
        self.decoder.set_response(response);
    }

    /// The decoder, which knows the reply's id and model, the usage so far, the line, and whether the marker has come.
    pub fn decoder(&self) -> &Decoder<B> {
        &self.decoder
    }

    /// The buffer that the decoder was given.
    pub fn buffer(&self) -> &B {
        self.decoder.buffer()
    }

    /// See [`Stream::push`].
    ///
    /// # Errors
    ///
    /// If the chunk does not fit or the stream has ended.
    #[inline]
    pub fn push(&mut self, chunk: &Chunk<'_>) -> Result<Violations, Refused> {
        if self.holds_scratch && !self.is_ended() {
            return Err(Refused::Full(Limit::Scratch));
        }
        self.stream.push(chunk)
    }

    /// Decodes, checks and assembles the next bytes of the body.
    ///
    /// # Errors
    ///
    /// If the storage or the buffer is full. What was assembled stays readable.
    pub fn feed(&mut self, input: &[u8]) -> Result<(), Stalled> {
        self.feed_showing(input, None)
    }

    /// Like [`feed`](Self::feed), and shows each chunk once it is assembled.
    ///
    /// ```
    /// use chunkfold::{ByteStream, Chunk, Format, Inline};
    ///
    /// let mut stream = ByteStream::new(Format::OpenAiChat, Inline::<1024, 8>::new(), [0; 1024]);
    /// let mut shown = String::new();
    /// stream.feed_with(br#"{"choices":[{"delta":{"content":"Hi"}}]}"#, |fed| {
    ///     if let Chunk::TextDelta { text, .. } = fed.chunk {
    ///         shown += &text.to_string();
    ///     }
    /// })?;
    /// assert_eq!(shown, "Hi");
    /// # Ok::<(), chunkfold::Stalled>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the storage or the buffer is full.
    pub fn feed_with(
        &mut self,
        input: &[u8],
        mut show: impl FnMut(Fed<'_>),
    ) -> Result<(), Stalled> {
        self.feed_showing(input, Some(&mut show))
    }

    #[inline(always)]
    fn feed_showing(&mut self, input: &[u8], mut show: Option<Show<'_>>) -> Result<(), Stalled> {
        let mut taken = 0;
        loop {
            let Stream { state, storage, .. } = &mut self.stream;
            let mut take = |index, kind, text: &str, line| {
                // A call's delta is shown with its id, which only the decoder's other ways have.
                let is_taken = (show.is_none() || kind != Kind::ToolCall)
                    && state.extend(storage, index, kind, text);
                if let Some(show) = show.as_mut().filter(|_| is_taken) {
                    let chunk = if kind == Kind::Text {
                        Chunk::text_delta(index, text)
                    } else {
                        Chunk::reasoning_delta(index, text)
                    };
                    show(Fed { chunk, violations: Violations::NONE, line });
                }
                is_taken
            };
            if taken == 0 && !self.holds_scratch {
                taken = self.decoder.repeat_joined(input, &mut take);
            }
            if !self.holds_scratch
                && let Some(more) =
                    self.decoder.repeat(input.get(taken..).unwrap_or_default(), take)
            {
                taken += more;
                if taken == input.len() {
                    return Ok(());
                }
            }
            let (more, pause) = self.advance(input.get(taken..).unwrap_or_default());
            taken += more;
            match pause.or_else(|| self.push_decoded(&mut show)) {
                None | Some(Pause::EventEnd) => {}
                Some(Pause::Full(limit)) => return Err(Stalled { taken, limit }),
                Some(Pause::NeedsInput | Pause::Ended) => return Ok(()),
            }
        }
    }

    /// Like [`feed`](Self::feed), but stops at each chunk, and says how many bytes it took.
    /// Call it again with the rest, even if that is empty, until it needs input or has ended.
    #[inline]
    pub fn step(&mut self, input: &[u8]) -> (usize, Step<'_>) {
        let mut taken = 0;
        loop {
            let (more, pause) = self.advance(input.get(taken..).unwrap_or_default());
            taken += more;
            if let Some(pause) = pause {
                return (taken, pause.step(self.decoder.event_end()));
            }
            if !self.decoder.offers_withdrawal() {
                break;
            }
            self.push_decoded(&mut None);
        }
        let (line, end) = (self.decoder.line(), self.decoder.event_end());
        let (Entry::Chunk(chunk), receipt) = self.decoder.offer() else {
            return (taken, Step::NeedsInput);
        };
        let step = match self.stream.push(&chunk) {
            Ok(violations) => {
                receipt.sign();
                Step::Chunk { chunk, violations, line, reply: self.stream.reply() }
            }
            Err(refused) => Pause::from(refused).step(end),
        };
        (taken, step)
    }

    /// Becomes a copy of `other`, settings included, to go on with more room.
    ///
    /// # Errors
    ///
    /// If the storage or the buffer is too small for what `other` holds. Nothing has changed then.
    pub fn resume_from<T: Storage, C: Buffer>(
        &mut self,
        other: &ByteStream<T, C>,
    ) -> Result<(), Limit> {
        self.decoder.make_room_for(&other.decoder)?;
        self.stream.resume_from(&other.stream)?;
        (self.closing, self.holds_scratch) = (other.closing.clone(), other.holds_scratch);
        self.extras = other.extras;
        self.decoder.set_has_stream(other.decoder.has_stream());
        self.decoder.resume_from(&other.decoder)
    }

    /// Starts a new stream, with the same memory, format, guard, rules and choice of what to keep.
    pub fn reset(&mut self) {
        self.stream.reset();
        self.decoder.reset();
        (self.closing, self.holds_scratch) = (Violations::NONE, false);
    }

    /// Takes input until the decoder offers a chunk, or says why it does not.
    #[inline]
    pub(crate) fn advance(&mut self, input: &[u8]) -> (usize, Option<Pause>) {
        if self.is_ended() {
            return (input.len(), Some(Pause::Ended));
        }
        let (taken, status) = self.decoder.advance(input, self.extras);
        if self.holds_scratch && status != Status::Full {
            self.holds_scratch = false;
            self.stream.state.faults.lift();
        }
        let pause = match status {
            Status::Entry => {
                let skipped = &mut self.stream.state.checking.skipped;
                (skipped.block, skipped.call) = self.decoder.has_block_and_call();
                return (taken, None);
            }
            Status::EventEnd => Pause::EventEnd,
            Status::NeedsInput | Status::Wants(_) => Pause::NeedsInput,
            Status::Full => {
                self.holds_scratch = true;
                self.stream.state.hold(Limit::Scratch).into()
            }
            Status::Done | Status::Unreadable => self.wind_up(status),
        };
        (taken, Some(pause))
    }

    #[cold]
    #[inline(never)]
    fn wind_up(&mut self, status: Status) -> Pause {
        if status == Status::Unreadable {
            self.stream.state.fail_input(&mut self.stream.storage, &self.decoder.failure());
        }
        self.close();
        Pause::Ended
    }

    /// Its frame is kept apart, so that it is not on the stack while the decoder works.
    #[inline(never)]
    pub(crate) fn push_decoded(&mut self, show: &mut Option<Show<'_>>) -> Option<Pause> {
        let line = self.decoder.line();
        let (entry, receipt) = self.decoder.offer();
        match entry {
            Entry::Chunk(chunk) => match self.stream.push(&chunk) {
                Ok(violations) => {
                    show.as_mut().map_or((), |show| show(Fed { chunk, violations, line }))
                }
                Err(refused) => return Some(refused.into()),
            },
            Entry::Withdrawal(blocks) => {
                self.stream.state.withdraw(&mut self.stream.storage, blocks)
            }
        }
        receipt.sign();
        None
    }

    pub(super) fn close(&mut self) {
        if self.stream.state.phase == Phase::Open {
            self.closing = self.stream.end();
        }
    }
}

impl<S, B> Deref for ByteStream<S, B> {
    type Target = Stream<S>;

    fn deref(&self) -> &Stream<S> {
        &self.stream
    }
}
