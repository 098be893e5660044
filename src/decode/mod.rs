//! Turns a response body, in pieces of any size, into chunks.
//!
//! [`read`] frames each event and captures the few values that its format lists. A format's rules
//! then read those into the [`turn`], which queues chunks. Everything lies in the [`scratch`].

mod copying;
mod formats;
mod keep;
mod machine;
mod queue;
mod read;
mod report;
mod response;
mod scratch;
mod turn;

pub use formats::Format;
pub use keep::Keep;
pub(crate) use machine::Status;
pub use response::Response;

use self::machine::Machine;
use self::scratch::Scratch;
use self::turn::Ending;
use crate::chunk::Chunk;
use crate::failure::{Code, Failure};
use crate::storage::{Buffer, Limit};
use crate::usage::Usage;

/// A buffer that can grow is kept this much larger than its content, and a quarter more.
const SLACK_BYTES: usize = 16 << 10;

/// Why [`Decoder::decode`] stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decoded<'a> {
    /// The next chunk. More may follow without more input.
    Chunk(Chunk<'a>),
    /// All the input is taken.
    NeedsInput,
    /// The buffer is too small. Go on in a larger one with [`Decoder::resume_from`], or give up
    /// with [`Decoder::end`].
    Full,
    /// The last chunk has been handed out. Any further input is taken and ignored.
    Done,
    /// Chunk JSON could not be read, and nothing more will be. A dialect never gives this: it
    /// ends with a finish.
    Unreadable(Failure<'a>),
}

/// Decodes one response body, with no memory but `B`.
///
/// Any split of the same bytes gives the same chunks. For a provider's dialect, any bytes at all
/// give a stream with no grammar violation that ends in exactly one finish.
///
/// ```
/// use chunkfold::{Chunk, Decoded, Decoder, Format};
///
/// let mut decoder = Decoder::new(Format::Chunks, [0; 1024]);
/// let input = br#"{"type":"text-delta","index":0,"text":"Hi"}"#;
/// let (taken, decoded) = decoder.decode(input);
/// assert_eq!((taken, decoded), (input.len(), Decoded::Chunk(Chunk::text_delta(0, "Hi"))));
///
/// decoder.end();
/// assert_eq!(decoder.decode(&[]), (0, Decoded::Done));
/// ```
#[derive(Clone, Debug)]
pub struct Decoder<B> {
    machine: Machine,
    /// How many of the waiting chunks have been handed out.
    given: u32,
    buffer: B,
}

impl<B: Buffer> Decoder<B> {
    /// A decoder that keeps everything.
    pub const fn new(format: Format, buffer: B) -> Self {
        let mut decoder = Self { machine: Machine::START, given: 0, buffer };
        decoder.machine.format = format;
        decoder
    }

    /// Chooses another format. Once input has been taken, this does nothing until a reset.
    pub fn set_format(&mut self, format: Format) {
        if self.machine.is_untouched() {
            self.machine.format = format;
        }
    }

    /// Chooses what a dialect keeps; chunk JSON is always read in full.
    /// Once input has been taken, this does nothing until a reset.
    pub fn set_keep(&mut self, keep: Keep) {
        if self.machine.is_untouched() {
            self.machine.keep = keep;
        }
    }

    /// Gives what the host knows of the HTTP response. Call it before the body.
    pub fn set_response(&mut self, response: &Response<'_>) {
        let report = &mut self.machine.ledger.report;
        report.status = if (100..=599).contains(&response.status) { response.status } else { 0 };
        report.delay_ms = response.retry_after_ms.unwrap_or(0);
        report.should_retry = response.should_retry.filter(|_| report.has_error_status());
        report.set_request_id(response.request_id.filter(|id| !id.is_empty()));
    }

    /// Takes input until there is a chunk, and says how many bytes it took and why it stopped.
    /// Call it again with the rest, even if that is empty, until it needs input or is done.
    #[inline]
    pub fn decode(&mut self, input: &[u8]) -> (usize, Decoded<'_>) {
        let (taken, status) = self.advance(input);
        let decoded = match status {
            Status::Chunk => {
                let (chunk, receipt) = self.offer();
                receipt.sign();
                Decoded::Chunk(chunk)
            }
            Status::NeedsInput => Decoded::NeedsInput,
            Status::Full => Decoded::Full,
            Status::Done => Decoded::Done,
            Status::Unreadable => Decoded::Unreadable(self.failure()),
        };
        (taken, decoded)
    }

    /// Marks the end of input; call [`decode`](Self::decode) for the last chunks.
    ///
    /// Called after [`Decoded::Full`], it gives up: the stream fails with `LIMIT_EXCEEDED`.
    pub fn end(&mut self) {
        self.machine.end();
    }

    /// Ends with an `aborted` finish, unless the finish is decided already.
    /// Call [`decode`](Self::decode) for the last chunks, which need no room.
    pub fn cancel(&mut self) {
        let failure = Failure::unchecked(Code::ABORTED, "the request was cancelled");
        self.machine.stop(Ending::Aborted, &failure);
    }

    /// Like [`cancel`](Self::cancel), with the host's own failure, such as a dropped connection.
    /// An error status outranks a `TRANSPORT`, `TIMEOUT` or `STREAM_CLOSED` that cut its body.
    pub fn fail(&mut self, failure: &Failure<'_>) {
        if self.status_outranks(failure) {
            return self.end();
        }
        self.machine.stop(Ending::Error, failure);
    }

    pub(crate) fn status_outranks(&self, failure: &Failure<'_>) -> bool {
        [Code::TRANSPORT, Code::TIMEOUT, Code::STREAM_CLOSED].contains(&failure.code)
            && self.machine.ledger.report.has_error_status()
            && self.format().is_dialect()
    }

    /// The usage so far.
    pub fn usage(&self) -> Option<Usage> {
        self.machine.usage()
    }

    /// Whether the format's terminal marker has come; in chunk JSON, a finish. Gemini has none.
    pub fn marker_seen(&self) -> bool {
        self.machine.ledger.progress.marker
    }

    /// The line, from 1, on which the JSON of the latest event or chunk began.
    pub fn line(&self) -> u64 {
        self.machine.line()
    }

    /// The format that is being decoded.
    pub fn format(&self) -> Format {
        self.machine.format
    }

    /// The buffer that the decoder was given.
    pub fn buffer(&self) -> &B {
        &self.buffer
    }

    /// Becomes a copy of `other`, settings included, to go on in a larger buffer.
    ///
    /// # Errors
    ///
    /// If this buffer is too small for what `other` holds. Nothing has changed then.
    pub fn resume_from<C: Buffer>(&mut self, other: &Decoder<C>) -> Result<(), Limit> {
        self.make_room_for(other)?;
        self.machine.clone_from(&other.machine);
        self.machine.lanes.move_to(other.buffer.bytes(), self.buffer.bytes_mut());
        (self.given, self.machine.stalled) = (other.given, false);
        Ok(())
    }

    /// Starts a new stream, with the same buffer, format and choice of what to keep.
    pub fn reset(&mut self) {
        let (format, keep) = (self.machine.format, self.machine.keep);
        self.machine = Machine::START;
        (self.machine.format, self.machine.keep, self.given) = (format, keep, 0);
    }

    pub(crate) fn make_room_for<C: Buffer>(&mut self, other: &Decoder<C>) -> Result<(), Limit> {
        let used = other.machine.lanes.used();
        self.buffer.grow_bytes(used);
        if used <= self.buffer.bytes().len() { Ok(()) } else { Err(Limit::Scratch) }
    }

    /// Takes input until there is a chunk, which stays until its receipt is signed.
    #[inline]
    pub(crate) fn advance(&mut self, input: &[u8]) -> (usize, Status) {
        let mut at = 0;
        loop {
            if self.buffer.bytes().len() < self.buffer.max_bytes() && !input.is_empty() {
                let used = self.machine.lanes.used();
                self.grow(used + used / 4 + SLACK_BYTES);
            }
            match self.machine.run(self.buffer.bytes_mut(), &mut self.given, input, &mut at) {
                Status::Full
                    if self.grow(self.buffer.bytes().len().saturating_mul(2).max(SLACK_BYTES)) => {}
                status @ (Status::Done | Status::Unreadable) => return (input.len(), status),
                status => return (at, status),
            }
        }
    }

    #[inline]
    pub(crate) fn offer(&mut self) -> (Chunk<'_>, Receipt<'_>) {
        (self.machine.chunk(self.buffer.bytes(), self.given), Receipt(&mut self.given))
    }

    pub(crate) fn failure(&self) -> Failure<'_> {
        self.machine.ledger.report.failure()
    }

    pub(crate) fn is_untouched(&self) -> bool {
        self.machine.is_untouched()
    }

    /// Whether the reply has a block, and whether it has a call, kept or not.
    pub(crate) fn has_block_and_call(&self) -> (bool, bool) {
        (self.machine.ledger.progress.has_block, self.machine.ledger.progress.has_call)
    }

    /// Says whether the buffer has grown.
    #[inline]
    fn grow(&mut self, wanted: usize) -> bool {
        let len = self.buffer.bytes().len();
        if len < wanted.min(Scratch::MOST_BYTES) {
            self.buffer.grow_bytes(wanted);
        }
        self.buffer.bytes().len() > len
    }
}

/// Marks an offered chunk as handed out.
pub(crate) struct Receipt<'a>(&'a mut u32);

impl Receipt<'_> {
    #[inline]
    pub(crate) fn sign(self) {
        *self.0 += 1;
    }
}
