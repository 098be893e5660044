//! A stream that is fed whole messages.

use super::bytes::ByteStream;
use super::step::Stalled;
use crate::storage::{Buffer, Storage};

impl<S: Storage, B: Buffer> ByteStream<S, B> {
    /// Feeds one message of a WebSocket, or its last fragment, and [ends](Self::end_message) it.
    ///
    /// ```
    /// use chunkfold::{ByteStream, Format, Inline, Outcome};
    ///
    /// let mut stream = ByteStream::new(Format::OpenAiResponses, Inline::<1024, 8>::new(), [0; 1024]);
    /// stream.feed_message(br#"{"type":"response.output_text.delta","delta":"Hi"}"#)?;
    /// stream.feed_message(br#"{"type":"response.completed","response":{"status":"completed"}}"#)?;
    /// assert!(stream.is_ended() && matches!(stream.outcome(), Outcome::Completed));
    /// # Ok::<(), chunkfold::Stalled>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`feed`](Self::feed). To go on, give the rest of the message to this method.
    pub fn feed_message(&mut self, message: &[u8]) -> Result<(), Stalled> {
        self.feed(message)?;
        self.end_message();
        self.feed(&[]).map_err(|stalled| Stalled { taken: message.len(), ..stalled })
    }

    /// See [`Decoder::end_message`](crate::Decoder::end_message). It leaves any last chunks to
    /// [`step`](Self::step) or [`feed`](Self::feed).
    pub fn end_message(&mut self) {
        self.decoder.end_message_with(self.extras);
    }
}
