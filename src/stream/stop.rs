//! The ways in which a host ends a stream that is fed bytes.

use super::bytes::ByteStream;
use super::step::Stalled;
use crate::check::Violations;
use crate::chunk::{Chunk, Finish};
use crate::decode::Decoder;
use crate::failure::Failure;
use crate::storage::{Buffer, Storage};
use crate::wire::dialect::Format;

impl<S: Storage, B: Buffer> ByteStream<S, B> {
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

    /// Ends the stream because the host no longer wants the reply. The usage so far is kept, and
    /// as much of the present event as fits.
    pub fn cancel(&mut self) {
        self.stop_decoder(Decoder::cancel, Finish::aborted(Failure::CANCELLED));
        self.stream.cancel();
    }

    /// Ends the stream with the host's own failure, such as a dropped connection.
    /// The usage so far is kept.
    pub fn fail(&mut self, failure: &Failure<'_>) {
        if !self.is_typed() && self.decoder.status_outranks(failure) {
            self.end();
            return;
        }
        self.stop_decoder(|decoder| decoder.fail(failure), Finish::error(*failure));
        self.stream.fail(failure);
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

    fn stop_decoder(&mut self, stop: impl FnOnce(&mut Decoder<B>), finish: Finish<'_>) {
        if Format::ALL.is_empty() {
            return;
        }
        stop(&mut self.decoder);
        self.take_last_chunks(&finish);
    }

    /// A limit that only these chunks hit does not count, as the host has no chance to lift it.
    #[cold]
    #[inline(never)]
    fn take_last_chunks(&mut self, finish: &Finish<'_>) {
        if self.is_ended() {
            return;
        }
        // These chunks need no scratch, so they would not show whether its limit was lifted.
        let lacks_scratch = self.holds_scratch && self.decoder.is_stalled();
        if core::mem::take(&mut self.holds_scratch) && !lacks_scratch {
            self.stream.state.faults.lift();
        }
        // Chunk JSON is the host's own stream, so no finish is made up for it.
        if self.is_typed() || self.decoder.format() == Format::Chunks {
            return;
        }
        let refused = self.stream.state.assembly.refusal().map(|_| self.chunk_count());
        if self.drain().is_err() && !lacks_scratch && refused != Some(self.chunk_count()) {
            self.end_without_refused(finish);
        }
    }

    /// Its frame is kept apart, so that it is not on the stack while the decoder works.
    #[inline(never)]
    fn end_without_refused(&mut self, finish: &Finish<'_>) {
        self.stream.state.assembly.forget_refusal();
        self.stream.state.faults.lift();
        // Neither chunk needs room.
        if let Some(usage) = self.decoder.usage().filter(|_| self.reply().usage().is_none()) {
            let _ = self.stream.push(&Chunk::Usage(usage));
        }
        let _ = self.stream.push(&Chunk::finish(*finish));
    }
}
