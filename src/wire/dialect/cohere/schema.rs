//! The values that the rules read.

use crate::wire::event::forms::*;
use crate::wire::op::{Join, Member};

/// What the rules are asked while an event is still coming.
const CITATION: u8 = 1;

schema! {
    /// A reply that is not streamed has at its top what an event has in its `delta`.
    Event {
        EVENT and DELTA {
            kind: Word = "type", tag(Tag::TYPE);
            index: Index = "index";
            id: Identity = "id";
            _delta: In = "delta", to(&DELTA);
        }
        DELTA and ERROR_KEYS {
            _message: In = "message", to(&MESSAGE);
            reason: Word = "finish_reason", tag(Tag::REASON);
            usage: One<Usage> = "usage", kept(Keep::REPLAY);
        }
        MESSAGE {
            content: Each<Content> = "content", spills();
            plan: Text = "tool_plan", kept(Keep::REASONING);
            calls: Each<Call> = "tool_calls", spills();
            citations: Each<Citation> = "citations", kept(Keep::REPLAY), asks(CITATION);
        }
    }
    Content {
        CONTENT {
            text: Text = "text", kept(Keep::TEXT);
            thinking: Text = "thinking", kept(Keep::REASONING);
        }
    }
    Call {
        CALL {
            id: Name = "id", kept(Keep::CALLS);
            _function: In = "function", to(&FUNCTION);
        }
        FUNCTION {
            name: Name = "name", kept(Keep::CALLS), strings();
            arguments: Json = "arguments", kept(Keep::CALLS), or_false();
        }
    }
    Citation {
        CITATION_KEYS {
            kind: Word = "type";
            content_index: Index = "content_index";
        }
    }
    Usage {
        USAGE {
            cached: Tokens = "cached_tokens", tag(Tag::count(Count::CacheRead));
            _tokens: In = "tokens", to(&TOKENS);
        }
        TOKENS {
            input: Tokens = "input_tokens", tag(Tag::count(Count::Input));
            output: Tokens = "output_tokens", tag(Tag::count(Count::Output));
            reasoning: Tokens = "reasoning_tokens", tag(Tag::count(Count::Reasoning));
        }
    }
}

members! { MEMBERS:
    TYPE = Member::new("type", Join::Last),
    CITATIONS = Member::new("citations", Join::Elements),
}

literals! { LITERALS: TOOL_PLAN = r#""tool_plan""#, }
