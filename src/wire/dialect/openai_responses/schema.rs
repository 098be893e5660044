//! The values that the rules read.

use crate::block::Kind;
use crate::classify::Role;
use crate::wire::event::forms::*;
use crate::wire::op::{Flags, Join, Marks, Member};

// What the rules are asked while an event is still coming.
pub(super) const DELTA: u8 = 1;
pub(super) const FINAL: u8 = 2;
pub(super) const ITEM: u8 = 3;
pub(super) const OUTPUT: u8 = 4;
pub(super) const ARGUMENTS: u8 = 5;
pub(super) const TEXT: u8 = 6;
pub(super) const SUMMARY: u8 = 7;

const CONTENT: Keep = Keep::TEXT.with(Keep::REASONING).with(Keep::CALLS).with(Keep::OPAQUE);
const JSON: Keep = Keep::REPLAY.with(Keep::OPAQUE);

schema! {
    /// A reply that is not streamed is a response at the top.
    Event {
        EVENT and RESPONSE {
            kind: Word = "type", tag(Tag::TYPE);
            sequence: Word = "sequence_number", tag(Tag::SEQUENCE);
            delta: Json = "delta", kept(CONTENT), asks(DELTA);
            item_id: Name = "item_id";
            index: Index = "output_index";
            part_index: Index = "content_index" | "summary_index";
            item: One<Item> = "item", kept(JSON), asks(ITEM);
            whole: Json = "text" | "refusal" | "arguments", kept(CONTENT), asks(FINAL);
            call_id: Name = "call_id", kept(Keep::CALLS);
            name: Name = "name", kept(Keep::CALLS), strings();
            _response: In = "response", to(&RESPONSE);
            _message: Wording = "message" | "detail", tag(Tag::evidence(Role::Message));
            _code: Wording = "code", tag(Tag::ERROR_NAMES[1]);
        }
        RESPONSE {
            id: Identity = "id";
            model: Identity = "model";
            status: Word = "status", strings();
            _http_status: Word = "status", tag(Tag::evidence(Role::Code));
            output: Each<Item> = "output", kept(JSON), asks(OUTPUT), spills();
            usage: One<Usage> = "usage", kept(Keep::REPLAY);
            _incomplete: In = "incomplete_details", to(&INCOMPLETE);
            _error: Error = "error";
            _error_type: Wording = "error_type", tag(Tag::evidence(Role::ErrorType));
        }
        INCOMPLETE { reason: Word = "reason"; }
    }
    Item {
        ITEM_KEYS {
            kind: Word = "type", steers(), tag(Tag::LISTED);
            id: Name = "id";
            call_id: Name = "call_id", kept(Keep::CALLS), steers();
            name: Name = "name", kept(Keep::CALLS), strings();
            namespace: Name = "namespace", kept(Keep::CALLS), strings();
            arguments: Json = "arguments", kept(Keep::CALLS), or_false(), apart(), asks(ARGUMENTS);
            status: Word = "status";
            execution: Word = "execution";
            _content: In = "content", to(&PART), listed();
            _summary: In = "summary", to(&SUMMARY_PART), listed();
            _environment: In = "environment", to(&ENVIRONMENT);
        }
        PART { texts: Texts = "text" | "refusal", kept(Keep::TEXT.with(Keep::REASONING)), or_empty(), asks(TEXT); }
        SUMMARY_PART { summaries: Texts = "text", kept(Keep::REASONING), or_empty(), asks(SUMMARY); }
        ENVIRONMENT { container: Text = "container_id"; }
    }
    Usage {
        USAGE {
            input: Tokens = "input_tokens", tag(Tag::count(Count::Input));
            output: Tokens = "output_tokens", tag(Tag::count(Count::Output));
            _input_details: In = "input_tokens_details", to(&INPUT_DETAILS);
            _output_details: In = "output_tokens_details", to(&OUTPUT_DETAILS);
        }
        INPUT_DETAILS {
            cached: Tokens = "cached_tokens", tag(Tag::count(Count::CacheRead));
            cache_write: Tokens = "cache_write_tokens", tag(Tag::count(Count::CacheWrite));
        }
        OUTPUT_DETAILS { reasoning: Tokens = "reasoning_tokens", tag(Tag::count(Count::Reasoning)); }
    }
}

/// Where in its item some content stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Content,
    Summary,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Delta(Kind, Place),
    /// All the content of one part.
    Final(Kind, Place),
    OpaqueDelta(u8),
    ItemAdded,
    ItemDone,
    Created,
    Progress,
    /// Its status says how the reply ended.
    Ended,
    Incomplete,
    Failed,
    /// It is about input to the response, which goes on.
    Aside,
}

const TYPES: &[(&str, Type)] = &[
    ("response.output_text.delta", Type::Delta(Kind::Text, Place::Content)),
    ("response.reasoning_summary_text.delta", Type::Delta(Kind::Reasoning, Place::Summary)),
    ("response.reasoning_text.delta", Type::Delta(Kind::Reasoning, Place::Content)),
    ("response.function_call_arguments.delta", Type::Delta(Kind::ToolCall, Place::Content)),
    ("response.output_item.added", Type::ItemAdded),
    ("response.output_item.done", Type::ItemDone),
    ("response.output_text.done", Type::Final(Kind::Text, Place::Content)),
    ("response.created", Type::Created),
    ("response.in_progress", Type::Progress),
    ("response.completed", Type::Ended),
    ("response.function_call_arguments.done", Type::Final(Kind::ToolCall, Place::Content)),
    ("response.reasoning.delta", Type::Delta(Kind::Reasoning, Place::Content)),
    ("response.refusal.delta", Type::Delta(Kind::Text, Place::Content)),
    ("response.audio.transcript.delta", Type::Delta(Kind::Text, Place::Content)),
    ("response.code_interpreter_call_code.delta", Type::OpaqueDelta(CODE)),
    ("response.custom_tool_call_input.delta", Type::OpaqueDelta(INPUT)),
    ("response.mcp_call_arguments.delta", Type::OpaqueDelta(MCP_ARGUMENTS)),
    ("response.refusal.done", Type::Final(Kind::Text, Place::Content)),
    ("response.reasoning_summary_text.done", Type::Final(Kind::Reasoning, Place::Summary)),
    ("response.reasoning_text.done", Type::Final(Kind::Reasoning, Place::Content)),
    ("response.reasoning.done", Type::Final(Kind::Reasoning, Place::Content)),
    ("response.queued", Type::Progress),
    ("response.done", Type::Ended),
    ("response.incomplete", Type::Incomplete),
    ("response.failed", Type::Failed),
];

impl Event<'_> {
    pub(super) fn event_type(&self) -> Option<Type> {
        const ASIDES: [&str; 3] =
            ["response.steer.", "response.content_part_buffer.", "content_part_buffer."];
        let is_aside = || ASIDES.iter().any(|start| self.kind().starts_with(start));
        self.kind().among(TYPES).or_else(|| is_aside().then_some(Type::Aside))
    }
}

impl Item<'_> {
    /// None until its type has come.
    pub(super) fn block_kind(&self) -> Option<Kind> {
        const KINDS: &[(&str, Kind)] = &[
            ("message", Kind::Text),
            ("reasoning", Kind::Reasoning),
            ("function_call", Kind::ToolCall),
        ];
        self.kind().is_some().then(|| self.kind().among(KINDS).unwrap_or(Kind::Opaque))
    }
}

/// An event has brought an item of this kind, so the final response only repeats those.
pub(super) const fn streamed(kind: Kind) -> Flags {
    Flags::own(kind as u8)
}

/// The events have been numbered one after the other.
pub(super) const COUNTS_UP: Flags = Flags::own(4);
/// A number was out of turn while a call was open, and no snapshot has made up for it.
pub(super) const GAP_IN_CALL: Flags = Flags::own(5);

pub(super) const HAD_DELTA: Marks = 1;
/// Where the block's text stands in its item: in the summary, and in more than one part.
pub(super) const IN_SUMMARY: Marks = 1 << 1;
pub(super) const IN_SEVERAL: Marks = 1 << 2;
pub(super) const RUN_BY_CLIENT: Marks = 1 << 3;
/// The final response has been found to hold this call.
pub(super) const IN_OUTPUT: Marks = 1 << 4;
/// The present snapshot of its item gives its text.
pub(super) const TAKES_SNAPSHOT: Marks = 1 << 5;

members! { MEMBERS:
    INPUT = Member::new("input", Join::Strings),
    MCP_ARGUMENTS = Member::new("arguments", Join::Strings),
    CODE = Member::new("code", Join::Strings),
}

literals! { LITERALS: NO_REASON = r#""incomplete""#, }
