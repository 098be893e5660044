//! Loads a saved reply, or a message.

use crate::failure::{Code, Failure};
use crate::json::{elements, is_object, member, spells};
use crate::storage::{Buffer, Limit, Storage};
use crate::stream::{ByteStream, Stalled};
use crate::text::Numbered;
use crate::wire::dialect::Format;

impl<S: Storage, B: Buffer> ByteStream<S, B> {
    /// Resets the stream to [`Format::Chunks`], reads all of `stored` and ends the stream.
    ///
    /// It takes what a [`Saver`](crate::Saver) wrote, any other chunk JSON, or a
    /// [`Message`](crate::Message). A message does not say how its reply ended, so it gets the
    /// finish [`STORED`](crate::FinishKind::STORED), which hands out no calls. Anything else fails
    /// the outcome.
    ///
    /// # Errors
    ///
    /// If the storage or the buffer is too small, which fails the outcome too.
    pub fn load(&mut self, stored: &[u8]) -> Result<(), Limit> {
        self.reset();
        self.set_format(Format::Chunks);
        let loaded = match message(stored) {
            Some(message) => self.load_message(message),
            None => self.feed(stored),
        };
        self.end();
        loaded.map_err(|stalled| stalled.limit)
    }

    /// A message's blocks and replay state are spelled as in chunks, so they are read as such.
    fn load_message(&mut self, message: &str) -> Result<(), Stalled> {
        let content = member(message, "content").filter(|content| content.starts_with("["));
        let is_assistant = |role: &str| spells(role.as_bytes(), "assistant");
        let (Some(content), true) = (content, member(message, "role").is_some_and(is_assistant))
        else {
            let why = "a message's role must be assistant, and its content an array";
            self.fail(&Failure::unchecked(Code::MALFORMED_RESPONSE, why));
            return Ok(());
        };
        let mut feed = |all: &[&str]| all.iter().try_for_each(|piece| self.feed(piece.as_bytes()));
        for (index, block) in elements(content).enumerate() {
            let index = Numbered::new("", index as u64);
            let (index, block_type) = (index.as_str(), member(block, "type").unwrap_or("null"));
            feed(&[r#"{"type":"block-start","index":"#, index, r#","blockType":"#, block_type])?;
            feed(&[r#"}{"type":"block-end","index":"#, index, r#","block":"#, block, "}"])?;
        }
        let state = member(message, "source").and_then(|source| member(source, "replayState"));
        let finish = r#"{"type":"finish","reason":{"kind":"stored"},"replayState":"#;
        feed(&[finish, state.unwrap_or("null"), "}"])
    }
}

/// The bytes, if they are one object that is a message and not a chunk.
fn message(stored: &[u8]) -> Option<&str> {
    let json = core::str::from_utf8(stored).ok()?;
    let json = json.strip_prefix("\u{feff}").unwrap_or(json);
    let is_message =
        is_object(json) && member(json, "role").is_some() && member(json, "type").is_none();
    is_message.then_some(json)
}
