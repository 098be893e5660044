//! Turns a response body, in pieces of any size, into chunks.
//!
//! [`run`] is the loop. An event is read in one of three ways, [`slow`], [`quick`] or as a
//! [`repeat`], and a [`pass`] then has its dialect's rules interpret it.

mod event_end;
#[cfg(feature = "aws-frames")]
mod frames;
mod machine;
#[cfg(feature = "markup")]
mod markup;
mod message;
#[cfg(feature = "translate")]
mod onward;
mod pass;
mod quick;
mod repeat;
mod response;
mod run;
#[cfg(feature = "salvage")]
mod salvage;
#[cfg(feature = "salvage")]
mod salvage_flags;
mod slow;
#[cfg(test)]
mod tests;
#[cfg(feature = "relay")]
mod watch;

pub use event_end::EventEnd;
pub(crate) use machine::Status;
pub(crate) use pass::{FULL, LEAN};
pub use response::Response;

use self::machine::Machine;
use crate::chunk::{Chunk, Finish};
use crate::failure::{Code, Failure};
use crate::invariant::Bug;
use crate::keep::Keep;
use crate::storage::{Buffer, Limit};
use crate::usage::Usage;
use crate::wire::builder::{Ending, Queued};
pub(crate) use crate::wire::builder::{Entry, Extras};
use crate::wire::dialect::Format;
use crate::wire::op::{Fact, Flags};
use crate::wire::scratch::Scratch;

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
    /// An event has ended, and its chunks have been handed out. Only after
    /// [`Decoder::stop_at_events`].
    EventEnd(EventEnd),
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
    #[inline(always)]
    pub const fn new(format: Format, buffer: B) -> Self {
        Self { machine: Machine::new(format), given: 0, buffer }
    }

    /// A decoder for a stream, which can be told that a call is withdrawn.
    #[inline(always)]
    pub(crate) const fn for_stream(format: Format, keep: Keep, buffer: B) -> Self {
        let mut decoder = Self::new(format, buffer);
        decoder.machine.keep = keep;
        decoder.machine.ledger.keep = Machine::kept(format, keep);
        decoder.machine.ledger.has_stream = true;
        decoder
    }

    /// Chooses another format. Once input has been taken, this does nothing until a reset.
    pub fn set_format(&mut self, format: Format) {
        self.machine.configure(format, self.machine.keep);
    }

    /// Chooses what a dialect keeps; chunk JSON is always read in full.
    /// Once input has been taken, this does nothing until a reset.
    pub fn set_keep(&mut self, keep: Keep) {
        self.machine.configure(self.machine.format, keep);
    }

    /// Like [`set_keep`](Self::set_keep), but says whether it was in time.
    #[must_use]
    pub fn try_set_keep(&mut self, keep: Keep) -> bool {
        self.machine.configure(self.machine.format, keep)
    }

    /// Chooses whether [`decode`](Self::decode) also stops where each event ends.
    ///
    /// ```
    /// use chunkfold::{Decoded, Decoder, Format};
    ///
    /// let mut decoder = Decoder::new(Format::Anthropic, [0; 1024]);
    /// decoder.stop_at_events(true);
    /// let event = b"data: {\"type\":\"message_start\",\"message\":{\"model\":\"m\"}}\n\n";
    /// let (_, Decoded::EventEnd(end)) = decoder.decode(event) else { panic!("it has no chunk") };
    /// assert_eq!((end.offset, decoder.model()), (event.len() as u64, Some("m")));
    /// ```
    pub fn stop_at_events(&mut self, stops: bool) {
        self.machine.stops_at_events = stops;
    }

    /// Has a meter read on after damage or an error event, for the usage that follows. Its finish
    /// is then the first failure, and comes only at the terminal marker or the end of input.
    /// A decoder that keeps anything is not changed. Call it before the body.
    #[cfg(feature = "salvage")]
    pub fn read_past_damage(&mut self, reads_on: bool) {
        if self.is_untouched() {
            self.machine.seen.salvage.set(salvage_flags::Salvage::WANTED, reads_on);
        }
    }

    /// Gives what the host knows of the HTTP response. Call it before the body.
    pub fn set_response(&mut self, response: &Response<'_>) {
        let status = if (100..=599).contains(&response.status) { response.status } else { 0 };
        let report = &mut self.machine.ledger.report;
        // What was read as an error's body cannot be read again as a reply.
        if status < 400 && report.has_error_status() && self.machine.seen.len > 0 {
            return;
        }
        report.status = status;
        report.delay_ms = response.retry_after_ms.unwrap_or(0);
        report.should_retry = response.should_retry.filter(|_| report.has_error_status());
        report.set_request_id(response.request_id.filter(|id| !id.is_empty()));
        #[cfg(feature = "salvage")]
        self.machine
            .seen
            .salvage
            .set(salvage_flags::Salvage::ERROR_STATUS, report.has_error_status());
    }

    /// Takes input until there is a chunk, and says how many bytes it took and why it stopped.
    /// Call it again with the rest, even if that is empty, until it needs input or is done.
    #[inline]
    pub fn decode(&mut self, input: &[u8]) -> (usize, Decoded<'_>) {
        let (taken, status) = self.advance(input, &FULL);
        let decoded = match status {
            Status::Entry => {
                let (entry, receipt) = self.offer();
                let Entry::Chunk(chunk) = entry else {
                    // Only the copy of a stream's decoder has one queued, and nobody to tell.
                    receipt.end();
                    let failure =
                        Failure::unchecked(Code::MALFORMED_RESPONSE, Ending::WITHDREW_UNHEARD);
                    return (taken, Decoded::Chunk(Chunk::finish(Finish::error(failure))));
                };
                receipt.sign();
                Decoded::Chunk(chunk)
            }
            Status::EventEnd => Decoded::EventEnd(self.machine.event_end),
            Status::NeedsInput | Status::Wants(_) => Decoded::NeedsInput,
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
        self.machine.stop(Ending::Aborted, &Failure::CANCELLED);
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

    /// The reply's id, as soon as an event has given it. A meter keeps none of over 94 bytes.
    pub fn id(&self) -> Option<&str> {
        self.machine.fact(self.buffer.bytes(), Fact::ID)
    }

    /// The model that serves the reply, in the same way.
    pub fn model(&self) -> Option<&str> {
        self.machine.fact(self.buffer.bytes(), Fact::MODEL)
    }

    /// Whether the format's terminal marker has come; in chunk JSON, a finish. Gemini has none.
    pub fn marker_seen(&self) -> bool {
        self.machine.ledger.progress.is(Flags::MARKER)
    }

    /// The line, from 1, on which the JSON of the latest event or chunk began.
    pub fn line(&self) -> u64 {
        self.machine.framer.event_line()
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
        let has_stream = self.machine.ledger.has_stream;
        self.machine.clone_from(&other.machine);
        (self.given, self.machine.stalled, self.machine.ledger.has_stream) =
            (other.given, false, has_stream);
        if let Err(Bug { .. }) =
            self.machine.lanes.move_to(other.buffer.bytes(), self.buffer.bytes_mut())
        {
            self.abandon();
        }
        Ok(())
    }

    /// Starts a new stream, with the same buffer, format, markup and choice of what to keep.
    pub fn reset(&mut self) {
        #[cfg(feature = "markup")]
        let has_types = self.has_types();
        self.machine.reset();
        self.given = 0;
        #[cfg(feature = "markup")]
        if has_types {
            self.recover_types();
        }
    }

    pub(crate) fn make_room_for<C: Buffer>(&mut self, other: &Decoder<C>) -> Result<(), Limit> {
        let used = other.machine.lanes.used();
        self.buffer.grow_bytes(used);
        if used <= self.buffer.bytes().len() { Ok(()) } else { Err(Limit::Scratch) }
    }

    /// Takes input until there is an entry, which stays until its receipt is signed.
    #[inline]
    pub(crate) fn advance(&mut self, input: &[u8], extras: &'static Extras) -> (usize, Status) {
        let (mut at, mut may_grow) = (0, true);
        loop {
            let can_grow = may_grow && self.buffer.bytes().len() < self.buffer.max_bytes();
            if can_grow && !input.is_empty() {
                let used = self.machine.lanes.used();
                self.grow(used + used / 4 + SLACK_BYTES);
            }
            match self.machine.run(
                self.buffer.bytes_mut(),
                &mut self.given,
                input,
                &mut at,
                can_grow,
                extras,
            ) {
                Status::Wants(room) => {
                    may_grow = self.grow(self.machine.lanes.used() + room as usize)
                }
                Status::Full if self.double() => {}
                status @ (Status::Done | Status::Unreadable) => return (input.len(), status),
                status => return (at, status),
            }
        }
    }

    #[inline]
    pub(crate) fn offer(&mut self) -> (Entry<'_>, Receipt<'_>) {
        let (entry, then) = self.machine.entry(self.buffer.bytes(), self.given);
        (entry, Receipt { given: &mut self.given, then })
    }

    #[inline]
    pub(crate) fn offers_withdrawal(&self) -> bool {
        let Machine { lanes, released, format, .. } = &self.machine;
        let is_queued = format.is_dialect() && self.given < *released;
        is_queued
            && Queued::at(lanes, self.buffer.bytes(), self.given).is_ok_and(|it| it.is_withdrawal())
    }

    pub(crate) fn has_stream(&self) -> bool {
        self.machine.ledger.has_stream
    }

    pub(crate) fn event_end(&self) -> EventEnd {
        self.machine.event_end
    }

    /// Whether a stream will hear of a call that is withdrawn.
    pub(crate) fn set_has_stream(&mut self, has_stream: bool) {
        self.machine.ledger.has_stream = has_stream;
    }

    #[cold]
    fn abandon(&mut self) {
        self.machine.abandon();
        self.given = 0;
    }

    pub(crate) fn failure(&self) -> Failure<'_> {
        self.machine.ledger.report.failure()
    }

    /// Whether the buffer was full, and has not been replaced since.
    pub(crate) fn is_stalled(&self) -> bool {
        self.machine.stalled
    }

    pub(crate) fn is_untouched(&self) -> bool {
        self.machine.is_untouched()
    }

    /// Whether the reply has a block, and whether it has a call, kept or not.
    pub(crate) fn has_block_and_call(&self) -> (bool, bool) {
        (self.machine.ledger.progress.is(Flags::HAS_BLOCK), self.machine.ledger.progress.calls > 0)
    }

    /// [Grows](Self::grow) a buffer that was full.
    fn double(&mut self) -> bool {
        self.grow(self.buffer.bytes().len().saturating_mul(2).max(SLACK_BYTES))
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

/// Marks an offered entry as handed out.
pub(crate) struct Receipt<'a> {
    given: &'a mut u32,
    then: u32,
}

impl Receipt<'_> {
    #[inline]
    pub(crate) fn sign(self) {
        *self.given = self.then;
    }

    /// Nothing more is handed out.
    fn end(self) {
        *self.given = run::ALL_GIVEN;
    }
}
