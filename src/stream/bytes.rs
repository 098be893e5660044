//! A stream that is fed bytes.

use core::fmt;
use core::ops::Deref;

use super::state::Phase;
use super::{Guard, Refused, Stream};
use crate::assemble::Reply;
use crate::check::{Rule, Violations};
use crate::chunk::Chunk;
use crate::decode::{Decoder, Format, Keep, Response, Status};
use crate::failure::Failure;
use crate::storage::{Buffer, Limit, Storage};

/// A limit stopped [`ByteStream::feed`]. Ignoring it is safe: the outcome accounts for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Stalled {
    /// How many bytes were taken. After [`ByteStream::resume_from`], feed the rest, even if empty.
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

/// Why [`ByteStream::step`] stopped.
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
    /// A limit was hit. Go on with [`ByteStream::resume_from`], or give up with
    /// [`ByteStream::end`].
    Full(Limit),
    /// The stream has ended. Any further input is taken and ignored.
    Ended,
}

/// Why there is no chunk to push.
#[derive(Clone, Copy)]
enum Pause {
    NeedsInput,
    Full(Limit),
    Ended,
}

impl From<Refused> for Pause {
    fn from(refused: Refused) -> Self {
        match refused {
            Refused::Full(limit) => Self::Full(limit),
            Refused::Ended => Self::Ended,
        }
    }
}

impl From<Pause> for Step<'_> {
    fn from(pause: Pause) -> Self {
        match pause {
            Pause::NeedsInput => Self::NeedsInput,
            Pause::Full(limit) => Self::Full(limit),
            Pause::Ended => Self::Ended,
        }
    }
}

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
    stream: Stream<S>,
    decoder: Decoder<B>,
    /// The violations of the end of input, until [`end`](Self::end) hands them out.
    closing: Violations,
    /// The decoder's scratch was full, which fails the outcome until the decoder goes on.
    holds_scratch: bool,
}

impl<S: Storage, B: Buffer> ByteStream<S, B> {
    /// A stream that assembles in `storage`, and whose decoder works in `buffer`.
    /// If only chunks are pushed, the buffer may be empty.
    #[inline(always)]
    pub const fn new(format: Format, storage: S, buffer: B) -> Self {
        Self {
            stream: Stream::new(storage),
            decoder: Decoder::new(format, buffer),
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
        self.decoder.set_keep(keep);
    }

    /// See [`Decoder::set_response`].
    pub fn set_response(&mut self, response: &Response<'_>) {
        self.decoder.set_response(response);
    }

    /// The decoder, which knows the usage so far, the line, and whether the marker has come.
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
        let mut taken = 0;
        loop {
            let (more, pause) = self.advance(input.get(taken..).unwrap_or_default());
            taken += more;
            match pause.or_else(|| self.push_decoded()) {
                None => {}
                Some(Pause::Full(limit)) => return Err(Stalled { taken, limit }),
                Some(Pause::NeedsInput | Pause::Ended) => return Ok(()),
            }
        }
    }

    /// Like [`feed`](Self::feed), but stops at each chunk, and says how many bytes it took.
    /// Call it again with the rest, even if that is empty, until it needs input or has ended.
    #[inline]
    pub fn step(&mut self, input: &[u8]) -> (usize, Step<'_>) {
        let (taken, pause) = self.advance(input);
        if let Some(pause) = pause {
            return (taken, pause.into());
        }
        let line = self.decoder.line();
        let (chunk, receipt) = self.decoder.offer();
        let step = match self.stream.push(&chunk) {
            Ok(violations) => {
                receipt.sign();
                Step::Chunk { chunk, violations, line, reply: self.stream.reply() }
            }
            Err(refused) => Pause::from(refused).into(),
        };
        (taken, step)
    }

    /// Marks the end of input, and leaves the last chunks to [`step`](Self::step) or
    /// [`feed`](Self::feed), which can still find a limit that the host may lift.
    pub fn end_input(&mut self) {
        if self.is_typed() {
            self.close();
        } else {
            self.decoder.end();
        }
    }

    /// Marks the end of input, takes the last chunks, and gives the violations of the end itself.
    /// A limit that is hit, or has not been lifted, fails the outcome.
    pub fn end(&mut self) -> Violations {
        self.end_input();
        if self.drain().is_err() {
            self.decoder.end();
            let _ = self.drain();
        }
        self.close();
        core::mem::replace(&mut self.closing, Violations::NONE)
    }

    /// Ends the stream because the host no longer wants the reply. The usage so far is kept.
    pub fn cancel(&mut self) {
        self.decoder.cancel();
        self.drain_after_stop();
        self.stream.cancel();
    }

    /// Ends the stream with the host's own failure, such as a dropped connection.
    /// The usage so far is kept.
    pub fn fail(&mut self, failure: &Failure<'_>) {
        if !self.is_typed() && self.decoder.status_outranks(failure) {
            self.end();
            return;
        }
        self.decoder.fail(failure);
        self.drain_after_stop();
        self.stream.fail(failure);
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
    fn advance(&mut self, input: &[u8]) -> (usize, Option<Pause>) {
        if self.is_ended() {
            return (input.len(), Some(Pause::Ended));
        }
        let (taken, status) = self.decoder.advance(input);
        if self.holds_scratch && status != Status::Full {
            self.holds_scratch = false;
            self.stream.state.faults.lift();
        }
        let pause = match status {
            Status::Chunk => {
                let skipped = &mut self.stream.state.checking.skipped;
                (skipped.block, skipped.call) = self.decoder.has_block_and_call();
                return (taken, None);
            }
            Status::NeedsInput => Pause::NeedsInput,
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
    fn push_decoded(&mut self) -> Option<Pause> {
        let (chunk, receipt) = self.decoder.offer();
        self.stream.push(&chunk).map(|_| receipt.sign()).err().map(Pause::from)
    }

    /// Whether the decoder has no part in this stream, so that it owes no finish.
    fn is_typed(&self) -> bool {
        let was_pushed = self.chunk_count() > 0 || self.stream.state.assembly.refusal().is_some();
        let is_dialect = self.decoder.format() != Format::Chunks;
        self.decoder.is_untouched() && (was_pushed || !is_dialect)
    }

    fn drain(&mut self) -> Result<(), Stalled> {
        if Format::ALL.is_empty() { Ok(()) } else { self.feed(&[]) }
    }

    /// Chunk JSON is the host's own stream, so no finish is made up for it.
    fn drain_after_stop(&mut self) {
        if !self.is_typed() && self.decoder.format() != Format::Chunks {
            // These last chunks need no scratch, so they do not show that its limit was lifted.
            self.holds_scratch = false;
            let _ = self.drain();
        }
    }

    fn close(&mut self) {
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
