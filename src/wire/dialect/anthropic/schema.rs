//! The values that the rules read.

use crate::block::Kind;
use crate::wire::event::forms::*;
use crate::wire::op::{Fact, Join, Member};

// What the rules are asked while an event is still coming.
pub(super) const BLOCK: u8 = 1;
pub(super) const INPUT: u8 = 2;
pub(super) const TEXT_DELTA: u8 = 3;
pub(super) const THINKING_DELTA: u8 = 4;
pub(super) const JSON_DELTA: u8 = 5;

const JSON: Keep = Keep::REPLAY.with(Keep::OPAQUE);

schema! {
    /// A reply that is not streamed is a message at the top.
    Event {
        EVENT and ERROR_KEYS {
            kind: Word = "type", tag(Tag::TYPE);
            index: Index = "index";
            delta: One<Delta> = "delta";
            block: One<Block> = "content_block", kept(JSON), asks(BLOCK);
            is_incomplete: Word = "incomplete";
            message: One<Message> = "message";
            usage: One<Usage> = "usage", kept(Keep::REPLAY);
            id: Identity = "id";
            model: Identity = "model";
            content: Each<Block> = "content", kept(JSON), asks(BLOCK), spills();
            stop_reason: Word = "stop_reason";
            container: Json = "container", kept(Keep::REPLAY);
            stop_details: Json = "stop_details", kept(Keep::REPLAY);
        }
    }
    Message {
        MESSAGE {
            id: Identity = "id";
            model: Identity = "model";
            content: Each<Block> = "content", kept(JSON), asks(BLOCK), spills();
            usage: One<Usage> = "usage", kept(Keep::REPLAY);
            stop_reason: Word = "stop_reason";
            container: Json = "container", kept(Keep::REPLAY);
            stop_details: Json = "stop_details", kept(Keep::REPLAY);
        }
    }
    Delta {
        DELTA {
            text: Text = "text", asks(TEXT_DELTA);
            thinking: Text = "thinking", asks(THINKING_DELTA);
            partial_json: Json = "partial_json", asks(JSON_DELTA);
            signature: Text = "signature", kept(JSON);
            citation: Json = "citation", kept(JSON);
            content: Text = "content", kept(Keep::OPAQUE);
            encrypted_content: Text = "encrypted_content", kept(Keep::OPAQUE);
            stop_reason: Word = "stop_reason";
            container: Json = "container", kept(Keep::REPLAY);
            stop_details: Json = "stop_details", kept(Keep::REPLAY);
        }
    }
    Block {
        BLOCK_KEYS {
            kind: Word = "type", steers();
            text: Text = "text", kept(Keep::TEXT), apart();
            thinking: Text = "thinking", kept(Keep::REASONING), apart();
            id: Name = "id", kept(Keep::CALLS);
            name: Name = "name", kept(Keep::CALLS), strings();
            toolset: Name = "toolset_name", kept(Keep::CALLS), strings();
            input: Json = "input", kept(Keep::CALLS), or_false(), apart(), asks(INPUT);
            answered_call: Name = "tool_use_id", kept(Keep::CALLS);
            _to: In = "to", to(&FALLBACK);
        }
        FALLBACK { fallback_model: Word = "model"; }
    }
    Usage {
        USAGE {
            input: Tokens = "input_tokens", tag(Tag::count(Count::Input));
            output: Tokens = "output_tokens", tag(Tag::count(Count::Output));
            cache_read: Tokens = "cache_read_input_tokens", tag(Tag::count(Count::CacheRead));
            cache_write: Tokens = "cache_creation_input_tokens", tag(Tag::count(Count::CacheWrite));
            _details: In = "output_tokens_details", to(&DETAILS);
        }
        DETAILS { thinking: Tokens = "thinking_tokens", tag(Tag::count(Count::Reasoning)); }
    }
}

impl Block<'_> {
    /// None until its type has come.
    pub(super) fn block_kind(&self) -> Option<Kind> {
        const KINDS: &[(&str, Kind)] =
            &[("text", Kind::Text), ("thinking", Kind::Reasoning), ("tool_use", Kind::ToolCall)];
        self.kind().is_some().then(|| self.kind().among(KINDS).unwrap_or(Kind::Opaque))
    }
}

members! { MEMBERS:
    PARTIAL_JSON = Member::new("partial_json", Join::Json("input")),
    INCOMPLETE = Member::new("incomplete", Join::Last),
    TEXT = Member::new("text", Join::Strings),
    THINKING = Member::new("thinking", Join::Strings),
    SIGNATURE = Member::new("signature", Join::Last),
    CONTENT = Member::new("content", Join::Strings),
    ENCRYPTED_CONTENT = Member::new("encrypted_content", Join::Last),
    CITATIONS = Member::new("citations", Join::Elements),
}

facts! { FACTS: CONTAINER = "container", STOP_DETAILS = "stop_details", }

literals! { LITERALS: TRUE = "true", }
