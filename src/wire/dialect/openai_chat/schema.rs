//! The values that the rules read.

use crate::classify::Role;
use crate::wire::event::forms::*;
use crate::wire::op::{Fact, Firsts, Flags, Join, Member};

// What a `message` may only repeat of the deltas. Each is also a question, asked while an event is
// still coming.
pub(super) const TEXT: u8 = 1;
pub(super) const REASONING: u8 = 2;
pub(super) const CALLS: u8 = 3;
pub(super) const IMAGES: u8 = 4;
pub(super) const NOTES: u8 = 5;

/// A delta has brought this.
pub(super) const fn brought(what: u8) -> Flags {
    Flags::own(what)
}

const TEXT_OR_RESULT: Keep = Keep::TEXT.with(Keep::OPAQUE);

schema! {
    Chunk {
        CHUNK and ERROR_KEYS {
            choices: Firsts<Choice> = "choices";
            id: Identity = "id";
            model: Identity = "model";
            usage: One<Usage> = "usage", kept(Keep::REPLAY);
            citations: Json = "citations", kept(Keep::REPLAY);
            search_results: Json = "search_results", kept(Keep::REPLAY);
            _groq: In = "x_groq", to(&GROQ);
            _base: In = "base_resp", to(&BASE);
        }
        GROQ {
            groq_usage: One<Usage> = "usage", kept(Keep::REPLAY);
            _error: Error = "error";
        }
        BASE {
            status_code: Word = "status_code", tag(Tag::evidence(Role::Code));
            _message: Word = "status_msg", tag(Tag::evidence(Role::Message));
        }
    }
    Choice {
        CHOICE {
            _index: Word = "index", tag(Tag::CHOICE);
            delta: One<Delta> = "delta";
            reason: Word = "finish_reason", tag(Tag::REASON);
            native_reason: Word = "native_finish_reason", tag(Tag::evidence(Role::Code));
            messages: Each<Delta> = "message" | "messages";
            usage: One<Usage> = "usage", kept(Keep::REPLAY);
            _error: Error = "error";
        }
    }
    /// A delta, or a whole message.
    Delta {
        DELTA {
            texts: Texts = "content", kept(TEXT_OR_RESULT), listed(), asks(TEXT);
            parts: Each<Part> = "content", kept(Keep::OPAQUE), asks(TEXT), spills();
            role: Word = "role";
            reasoning_content: Text = "reasoning_content", kept(Keep::REASONING), asks(REASONING);
            reasoning: Text = "reasoning", kept(Keep::REASONING), asks(REASONING);
            reasoning_text: Text = "reasoning_text", kept(Keep::REASONING), asks(REASONING);
            calls: Each<Call> = "tool_calls", kept(Keep::REPLAY), tag(Tag::CALL), spills();
            refusal: Text = "refusal", kept(Keep::TEXT), asks(TEXT);
            details: Each<Detail> = "reasoning_details" | "thinking_blocks", kept(Keep::REPLAY), asks(REASONING), spills();
            reasoning_opaque: Text = "reasoning_opaque", kept(Keep::REPLAY), asks(REASONING);
            legacy_call: One<Function> = "function_call", tag(Tag::CALL);
            images: Each<Part> = "images", kept(Keep::OPAQUE), asks(IMAGES), spills();
            annotations: Jsons = "annotations", kept(Keep::REPLAY), listed(), asks(NOTES);
            extra: Json = "extra_content", kept(Keep::REPLAY), asks(NOTES);
            answered_call: Name = "tool_call_id", kept(Keep::CALLS.with(Keep::OPAQUE));
            _audio: In = "audio", to(&AUDIO);
        }
        AUDIO {
            transcript: Text = "transcript", kept(Keep::TEXT), asks(TEXT);
            audio_id: Text = "id", kept(Keep::REPLAY);
        }
    }
    Part {
        PART {
            kind: Word = "type";
            texts: Texts = "text" | "refusal", kept(Keep::TEXT);
            thinking: Texts = "thinking", kept(Keep::REASONING), listed();
            _thinking: In = "thinking", to(&THINKING);
            signature: Text = "signature", kept(Keep::REPLAY);
        }
        THINKING { thoughts: Texts = "text", kept(Keep::REASONING); }
    }
    Detail {
        DETAIL {
            kind: Word = "type";
            index: Index = "index";
            text: Text = "text" | "summary" | "thinking", kept(Keep::REASONING), apart();
            signature: Text = "signature";
            data: Text = "data";
        }
    }
    Call {
        CALL {
            index: Index = "index", apart();
            function: One<Function> = "function", apart();
            id: Name = "id", kept(Keep::CALLS.with(Keep::OPAQUE)), apart();
            kind: Word = "type", apart();
            custom: One<Custom> = "custom", apart();
            extra: Json = "extra_content";
            others: Jsons = "";
        }
    }
    Function {
        FUNCTION {
            arguments: Json = "arguments", kept(Keep::CALLS), or_false(), asks(CALLS);
            name: Name = "name", kept(Keep::CALLS), strings();
        }
    }
    Custom {
        CUSTOM {
            input: Text = "input", kept(Keep::OPAQUE), or_empty();
            name: Name = "name", kept(Keep::OPAQUE), strings();
        }
    }
    Usage {
        USAGE {
            prompt: Tokens = "prompt_tokens", tag(Tag::count(Count::Input));
            completion: Tokens = "completion_tokens", tag(Tag::count(Count::Output));
            total: Tokens = "total_tokens", tag(Tag::count(Count::Auxiliary));
            _prompt_details: In = "prompt_tokens_details", to(&PROMPT_DETAILS);
            _completion_details: In = "completion_tokens_details", to(&COMPLETION_DETAILS);
            reasoning: Tokens = "reasoning_tokens", tag(Tag::count(Count::Reasoning));
            cached: Tokens = "cached_tokens" | "num_cached_tokens" | "prompt_cache_hit_tokens"
                | "cache_read_input_tokens", tag(Tag::count(Count::CacheRead));
            cache_write: Tokens = "cache_creation_input_tokens", tag(Tag::count(Count::CacheWrite));
            other: Number = "";
        }
        PROMPT_DETAILS {
            detailed_cached: Tokens = "cached_tokens", tag(Tag::count(Count::CacheRead));
            detailed_write: Tokens = "cache_write_tokens" | "cache_creation_tokens"
                | "cache_creation_input_tokens", tag(Tag::count(Count::CacheWrite));
            other_prompt: Number = "";
        }
        COMPLETION_DETAILS {
            detailed_reasoning: Tokens = "reasoning_tokens", tag(Tag::count(Count::Reasoning));
            other_completion: Number = "";
        }
    }
}

members! { MEMBERS:
    ID = Member::new("id", Join::Last),
    CUSTOM_NAME = Member::new("name", Join::Last).within("custom"),
    CUSTOM_INPUT = Member::new("input", Join::Strings).within("custom"),
    EXTRA = Member::new("extra_content", Join::Last),
    SIGNATURE = Member::new("signature", Join::Last),
    ANNOTATIONS = Member::new("annotations", Join::Elements),
    REASONING_OPAQUE = Member::new("reasoning_opaque", Join::Last),
    AUDIO_ID = Member::new("id", Join::Last).within("audio"),
    ANSWERED_CALL = Member::new("tool_call_id", Join::Last),
    RESULT = Member::new("content", Join::Strings),
}

facts! { FACTS: REASONING_KEY = "reasoningKey", CITATIONS = "citations", SEARCH_RESULTS = "search_results", }

literals! { LITERALS:
    CUSTOM_TYPE = r#""custom""#,
    IN_REASONING = r#""reasoning""#,
    IN_REASONING_TEXT = r#""reasoning_text""#,
    IN_DETAILS = r#""reasoning_details""#,
}
