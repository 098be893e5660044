//! The JSON of chunks and their parts.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{Json, Raw, WriteError, WriteJson, object, sealed::Sealed, to_slice, write_json};
use crate::block::Block;
use crate::chunk::{BlockEnd, Chunk, Finish};
use crate::delta::Delta;
use crate::failure::Failure;
use crate::usage::Usage;

write_json!(Block<'_>, Usage, Finish<'_>, Failure<'_>);

/// Bytes that split a character are written as U+FFFD; a split surrogate pair keeps its halves.
impl WriteJson for Chunk<'_> {}

impl Sealed for Chunk<'_> {
    fn write_bytes(&self, buffer: &mut [u8]) -> Result<usize, WriteError> {
        let mut bare = *self;
        let delta = match &mut bare {
            Chunk::BlockEnd { block: BlockEnd::AsStreamed(_), .. } => {
                return Err(WriteError::AsStreamed);
            }
            Chunk::TextDelta { text: delta, .. }
            | Chunk::ReasoningDelta { text: delta, .. }
            | Chunk::ToolCallDelta { arguments: delta, .. }
                if delta.surrogates() != (None, None) =>
            {
                core::mem::replace(delta, Delta::from(""))
            }
            _ => return to_slice(&Json(self), buffer),
        };
        let open_quote = to_slice(&Json(&bare), buffer)? - r#"""}"#.len();
        write_halves(&delta, buffer, open_quote).ok_or(WriteError::BufferTooSmall)
    }

    #[cfg(feature = "alloc")]
    fn most_bytes(&self) -> Option<usize> {
        Some(super::measure::most_bytes(&Json(self))? + 2 * r"\uDC00".len())
    }
}

/// Rewrites a chunk's last string, since serde has no way to spell half of a surrogate pair.
fn write_halves(delta: &Delta<'_>, buffer: &mut [u8], open_quote: usize) -> Option<usize> {
    let (low, high) = delta.surrogates();
    let text = core::str::from_utf8(delta.as_bytes()).ok()?;
    // The text's own quotes land where the escapes then overwrite them.
    let text_at = open_quote + low.map_or(0, |_| r"\uDC00".len());
    let text_end = text_at + to_slice(&text, buffer.get_mut(text_at..)?).ok()? - 1;
    write_escape(low, buffer, open_quote + 1)?;
    let end = write_escape(high, buffer, text_end)?;
    *buffer.get_mut(end..)?.first_chunk_mut()? = *b"\"}";
    Some(end + 2)
}

fn write_escape(unit: Option<u16>, buffer: &mut [u8], at: usize) -> Option<usize> {
    let Some(unit) = unit else { return Some(at) };
    let digit = |shift: u16| char::from_digit((unit >> shift & 15).into(), 16).map(|c| c as u8);
    let escape = [b'\\', b'u', digit(12)?, digit(8)?, digit(4)?, digit(0)?];
    *buffer.get_mut(at..)?.first_chunk_mut()? = escape;
    Some(at + escape.len())
}

impl Serialize for Json<&Chunk<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Chunk::BlockStart { index, block_type } => object!(serializer,
                "type": "block-start", "index": index, "blockType": block_type.as_str(),
            ),
            Chunk::TextDelta { index, text } => object!(serializer,
                "type": "text-delta", "index": index, "text": Json(text),
            ),
            Chunk::ReasoningDelta { index, text } => object!(serializer,
                "type": "reasoning-delta", "index": index, "text": Json(text),
            ),
            Chunk::ToolCallDelta { index, id, name, arguments } => object!(serializer,
                "type": "tool-call-delta", "index": index, "id": id, "name"?: name,
                "argumentsDelta": Json(arguments),
            ),
            Chunk::BlockEnd { index, block } => object!(serializer,
                "type": "block-end", "index": index,
                "block"?: if let BlockEnd::Whole(block) = block { Some(Json(block)) } else { None },
            ),
            Chunk::Usage(usage) => object!(serializer, "type": "usage", "usage": Json(usage),),
            Chunk::Finish { reason, replay_state } => object!(serializer,
                "type": "finish", "reason": Json(reason),
                "replayState"?: replay_state.map(|state| Raw(state.json())),
            ),
        }
    }
}

impl Serialize for Json<&Delta<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self.0)
    }
}

impl Serialize for Json<&Block<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let block_type = self.0.block_type().as_str();
        match self.0 {
            Block::Text(text) | Block::Reasoning(text) => {
                object!(serializer, "type": block_type, "text": text,)
            }
            Block::ToolCall(call) => object!(serializer,
                "type": block_type, "id": call.id, "name": call.name, "arguments": call.arguments,
                "namespace"?: call.namespace,
            ),
            Block::Opaque(opaque) => Raw(opaque.json()).serialize(serializer),
        }
    }
}

impl Serialize for Json<Block<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Json(&self.0).serialize(serializer)
    }
}

impl Serialize for Json<&Usage> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer,
            "inputTokens": self.0.input_tokens,
            "outputTokens": self.0.output_tokens,
            "cacheReadTokens"?: self.0.cache_read_tokens,
            "cacheWriteTokens"?: self.0.cache_write_tokens,
            "reasoningTokens"?: self.0.reasoning_tokens,
        )
    }
}

impl Serialize for Json<&Finish<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, "kind": self.0.kind.as_str(), "failure"?: self.0.failure.as_ref().map(Json),)
    }
}

impl Serialize for Json<&Failure<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer,
            "message": self.0.message,
            "code": self.0.code.as_str(),
            "status"?: self.0.status,
            "providerRetryAfterMs"?: self.0.provider_retry_after_ms,
            "requestId"?: self.0.request_id,
            "shouldRetry"?: self.0.should_retry,
        )
    }
}
