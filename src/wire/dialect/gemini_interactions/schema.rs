//! The values that the rules read.

use crate::block::Kind;
use crate::classify::Role;
use crate::wire::event::forms::*;
use crate::wire::op::{Fact, Join, Member};

// What the rules are asked while an event is still coming.
pub(super) const STEP: u8 = 1;
pub(super) const DELTA: u8 = 2;
pub(super) const ARGUMENTS: u8 = 3;

const PROSE: Keep = Keep::TEXT.with(Keep::REASONING).with(Keep::OPAQUE);
const JSON: Keep = Keep::REPLAY.with(Keep::OPAQUE);

schema! {
    /// A reply that is not streamed is an interaction at the top.
    Event {
        EVENT and INTERACTION {
            kind: Word = "event_type", tag(Tag::TYPE);
            index: Index = "index";
            delta: One<Delta> = "delta", kept(Keep::OPAQUE), asks(DELTA);
            step: One<Step> = "step", kept(Keep::OPAQUE), asks(STEP);
            _interaction: In = "interaction", to(&INTERACTION);
            _metadata: In = "metadata", to(&INTERACTION);
        }
        INTERACTION and ERROR_KEYS {
            id: Identity = "id";
            model: Identity = "model" | "agent";
            status: Word = "status", strings(), tag(Tag::REASON);
            usage: One<Usage> = "usage" | "total_usage", kept(Keep::REPLAY);
            continuation: Text = "continuation_token", kept(Keep::REPLAY);
            steps: Each<Step> = "steps", kept(Keep::OPAQUE), asks(STEP), spills(), tag(Tag::LISTED);
            errors: Each<Fault> = "errors";
        }
    }
    Step {
        STEP_KEYS {
            kind: Word = "type", steers();
            id: Name = "id", kept(Keep::CALLS);
            name: Name = "name", kept(Keep::CALLS), strings();
            arguments: Json = "arguments", kept(Keep::CALLS), or_false(), asks(ARGUMENTS);
            answered_call: Name = "call_id", kept(Keep::CALLS);
            signature: Text = "signature", kept(Keep::REPLAY);
            content: Each<Part> = "content" | "summary", kept(Keep::OPAQUE);
            error: One<Fault> = "error";
        }
    }
    Delta {
        DELTA_KEYS {
            kind: Word = "type", steers();
            text: Text = "text", kept(PROSE);
            annotations: Jsons = "annotations", kept(JSON), listed();
            summary: One<Part> = "content", kept(Keep::OPAQUE);
            signature: Text = "signature", kept(JSON);
            arguments: Json = "arguments", kept(Keep::CALLS.with(Keep::OPAQUE)), or_false();
            id: Name = "id", kept(Keep::CALLS.with(Keep::OPAQUE));
            name: Name = "name", kept(Keep::CALLS.with(Keep::OPAQUE)), strings();
            result: Json = "result", kept(Keep::OPAQUE), or_empty(), or_false();
            is_error: Text = "is_error", kept(Keep::OPAQUE), or_false();
            call_id: Text = "call_id", kept(Keep::OPAQUE);
            server_name: Text = "server_name", kept(Keep::OPAQUE);
            retrieval_type: Text = "retrieval_type", kept(Keep::OPAQUE);
            search_type: Text = "search_type", kept(Keep::OPAQUE);
        }
    }
    Part {
        PART {
            kind: Word = "type";
            text: Text = "text", kept(Keep::TEXT.with(Keep::REASONING));
            annotations: Jsons = "annotations", kept(Keep::REPLAY), listed();
        }
    }
    Fault {
        FAULT {
            _message: Wording = "message", tag(Tag::evidence(Role::Message));
            _code: Wording = "code", tag(Tag::ERROR_NAMES[1]);
        }
    }
    Usage {
        USAGE {
            input: Tokens = "total_input_tokens", tag(Tag::count(Count::Input));
            output: Tokens = "total_output_tokens", tag(Tag::count(Count::Output));
            thoughts: Tokens = "total_thought_tokens", tag(Tag::count(Count::Reasoning));
            cached: Tokens = "total_cached_tokens", tag(Tag::count(Count::CacheRead));
            tool_use: Tokens = "total_tool_use_tokens", tag(Tag::count(Count::Auxiliary));
        }
    }
}

impl Step<'_> {
    /// None until its type has come.
    pub(super) fn block_kind(&self) -> Option<Kind> {
        const KINDS: &[(&str, Kind)] = &[
            ("model_output", Kind::Text),
            ("thought", Kind::Reasoning),
            ("function_call", Kind::ToolCall),
        ];
        self.kind().is_some().then(|| self.kind().among(KINDS).unwrap_or(Kind::Opaque))
    }
}

/// The types of content that are blocks of their own, inside a step.
pub(super) const MEDIA: &[(&str, ())] =
    &[("image", ()), ("audio", ()), ("video", ()), ("document", ())];

pub(super) fn is_media(kind: crate::wire::event::Word<'_>) -> bool {
    kind.among(MEDIA).is_some()
}

members! { MEMBERS:
    ARGUMENTS_DELTA = Member::new("arguments_delta", Join::Json("arguments")),
    WHOLE_ARGUMENTS = Member::new("arguments", Join::Last),
    TEXT = Member::new("text", Join::Strings),
    ID = Member::new("id", Join::Last),
    NAME = Member::new("name", Join::Last),
    RESULT = Member::new("result", Join::Last),
    IS_ERROR = Member::new("is_error", Join::Last),
    CALL_ID = Member::new("call_id", Join::Last),
    SERVER_NAME = Member::new("server_name", Join::Last),
    RETRIEVAL_TYPE = Member::new("retrieval_type", Join::Last),
    SEARCH_TYPE = Member::new("search_type", Join::Last),
    SIGNATURE = Member::new("signature", Join::Last),
    ANNOTATIONS = Member::new("annotations", Join::Elements),
    TYPE = Member::new("type", Join::Last),
}

facts! { FACTS: CONTINUATION = "continuation_token", }

literals! { LITERALS: CALL_TYPE = r#""function_call""#, }
