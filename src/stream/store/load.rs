//! Loads a saved reply, or a message.

use crate::block::{Block, BlockType, Kind, Opaque};
use crate::chunk::{Chunk, FinishKind, Index, ReplayState};
use crate::decode::Format;
use crate::failure::{Code, Failure};
use crate::json::{elements, inside, is_object, member, spells, text_of, text_runs};
use crate::storage::{Buffer, Limit, Storage};
use crate::stream::{ByteStream, Refused};

/// Room for an id, a name or a type that is spelled with escapes.
type Name = heapless::String<256>;

/// Why a message was not read to its end.
enum Halt {
    Refused(Refused),
    Malformed(&'static str),
}

impl<S: Storage, B: Buffer> ByteStream<S, B> {
    /// Resets the stream to [`Format::Chunks`], reads all of `stored` and ends the stream.
    ///
    /// It takes what a [`Saver`](crate::Saver) wrote, any other chunk JSON, or a
    /// [`Message`](crate::Message). A message does not say how its reply ended, so it gets the
    /// finish [`FinishKind::STORED`], which hands out no calls. Anything else fails the outcome.
    ///
    /// # Errors
    ///
    /// If the storage or the buffer is too small, which fails the outcome too.
    pub fn load(&mut self, stored: &[u8]) -> Result<(), Limit> {
        self.reset();
        self.set_format(Format::Chunks);
        let loaded = match message(stored).map(|message| self.load_message(message)) {
            None => self.feed(stored).map_err(|stalled| stalled.limit),
            Some(Err(Halt::Refused(Refused::Full(limit)))) => Err(limit),
            Some(Err(Halt::Malformed(why))) => {
                self.fail(&Failure::unchecked(Code::MALFORMED_RESPONSE, why));
                Ok(())
            }
            Some(_) => Ok(()),
        };
        self.end();
        loaded
    }

    fn load_message(&mut self, message: &str) -> Result<(), Halt> {
        let content = member(message, "content").filter(|content| content.starts_with("["));
        let content = content.ok_or(Halt::Malformed("a message's content must be an array"))?;
        for (block, index) in elements(content).zip(0..Index::MAX) {
            self.load_block(index, block)?;
        }
        let state = member(message, "source").and_then(|source| member(source, "replayState"));
        let replay_state = state.filter(|&state| state != "null").map(ReplayState::new).transpose();
        let replay_state = replay_state.or(Err(Halt::Malformed("replayState must be JSON")))?;
        self.take(&Chunk::Finish { reason: FinishKind::STORED.into(), replay_state })
    }

    /// Text goes in as deltas, so that it needs no room but the storage.
    fn load_block(&mut self, index: Index, block: &str) -> Result<(), Halt> {
        let mut rooms = [Name::new(), Name::new(), Name::new()];
        let [type_room, id_room, name_room] = &mut rooms;
        let name = |key, room, why| {
            member(block, key).and_then(|raw| text_of(raw, room)).ok_or(Halt::Malformed(why))
        };
        let string = |key, why| {
            member(block, key).filter(|raw| inside(raw).is_some()).ok_or(Halt::Malformed(why))
        };
        let block_type = BlockType::new(name("type", type_room, "a block's type must be a name")?);
        self.take(&Chunk::block_start(index, block_type))?;
        match block_type.kind() {
            Kind::Opaque => {
                let opaque = Block::Opaque(Opaque::trusted(block_type, block));
                return self.take(&Chunk::block_end(index, opaque));
            }
            Kind::ToolCall => {
                let id = name("id", id_room, "a call's id must be a name")?;
                let name = name("name", name_room, "a call's name must be a name")?;
                self.take(&Chunk::tool_call_delta(index, id, Some(name), ""))?;
                let arguments = string("arguments", "a call's arguments must be a string")?;
                text_runs(arguments, &mut |run| {
                    self.take(&Chunk::tool_call_delta(index, id, None, run))
                })?;
            }
            kind => {
                text_runs(string("text", "a block's text must be a string")?, &mut |run| {
                    self.take(&match kind {
                        Kind::Text => Chunk::text_delta(index, run),
                        _ => Chunk::reasoning_delta(index, run),
                    })
                })?;
            }
        }
        self.take(&Chunk::block_end(index, block_type))
    }

    fn take(&mut self, chunk: &Chunk<'_>) -> Result<(), Halt> {
        self.push(chunk).map(drop).map_err(Halt::Refused)
    }
}

/// The bytes, if they are one object that is an assistant's message and not a chunk.
fn message(stored: &[u8]) -> Option<&str> {
    let json = core::str::from_utf8(stored).ok()?;
    let json = json.strip_prefix("\u{feff}").unwrap_or(json);
    let is_assistant = |role: &str| spells(role.as_bytes(), "assistant");
    let is_message = is_object(json)
        && member(json, "role").is_some_and(is_assistant)
        && member(json, "type").is_none();
    is_message.then_some(json)
}
