//! A body that comes as messages, each of which is one event.

use super::Decoder;
use super::machine::{CARRY, Phase};
use super::pass::{FULL, Pass};
use crate::storage::Buffer;
use crate::wire::builder::Extras;
use crate::wire::scratch::Halt;

impl<B: Buffer> Decoder<B> {
    /// Says that a message ends here, as on a WebSocket. Call it once [`decode`](Self::decode) has
    /// taken all of the message. An event that is unfinished then fails the stream as
    /// `MALFORMED_RESPONSE`, and is never joined to the next message.
    ///
    /// ```
    /// use chunkfold::{Chunk, Code, Decoded, Decoder, Format};
    ///
    /// let mut decoder = Decoder::new(Format::OpenAiResponses, [0; 1024]);
    /// assert_eq!(decoder.decode(br#"{"type":"response.cre"#).1, Decoded::NeedsInput);
    /// decoder.end_message();
    /// let (_, Decoded::Chunk(Chunk::Finish { reason, .. })) = decoder.decode(&[]) else { panic!() };
    /// assert_eq!(reason.failure.unwrap().code, Code::MALFORMED_RESPONSE);
    /// ```
    pub fn end_message(&mut self) {
        self.end_message_with(&FULL);
    }

    pub(crate) fn end_message_with(&mut self, extras: &'static Extras) {
        let (machine, bytes) = (&mut self.machine, self.buffer.bytes_mut());
        if machine.phase != Phase::Reading
            || (machine.lanes.len(CARRY) == 0 && machine.framer.end_message())
        {
            return;
        }
        #[cfg(feature = "salvage")]
        let first_failure = machine.set_failure_aside();
        let mut pass = Pass { machine, bytes, can_grow: false, extras };
        let result = Err(pass.broken("a message ends before its JSON does"));
        #[cfg(feature = "salvage")]
        let result = machine.salvage(bytes, first_failure, result);
        machine.lanes.truncate(CARRY, 0);
        machine.drains_carry = false;
        match result {
            Ok::<Option<super::Status>, _>(_) => _ = machine.framer.end_message(),
            Err(Halt::Failed) => machine.fail(),
            Err(Halt::Full | Halt::Bug) => self.abandon(),
        }
    }
}
