//! The values that the rules read.

use crate::wire::event::forms::*;
use crate::wire::op::{Fact, Firsts, Join, Member};

// What the rules are asked while an event is still coming.
pub(super) const PART: u8 = 1;
pub(super) const TEXT: u8 = 2;
pub(super) const PARTIAL_ARG: u8 = 3;

schema! {
    Response {
        WRAPPER and RESPONSE { _wrapped: In = "response", to(&RESPONSE); }
        RESPONSE and ERROR_KEYS {
            candidates: Firsts<Candidate> = "candidates";
            usage: One<Usage> = "usageMetadata", kept(Keep::REPLAY);
            model: Identity = "modelVersion";
            id: Identity = "responseId";
            _feedback: In = "promptFeedback", to(&FEEDBACK);
        }
        FEEDBACK { block_reason: Word = "blockReason"; }
    }
    Candidate {
        CANDIDATE {
            _content: In = "content", to(&CONTENT);
            _index: Word = "index", tag(Tag::CHOICE);
            reason: Word = "finishReason", tag(Tag::REASON);
            message: Word = "finishMessage";
            continuation: Text = "continuationToken", kept(Keep::REPLAY);
        }
        CONTENT { parts: Each<Part> = "parts", kept(Keep::REPLAY.with(Keep::OPAQUE)), asks(PART), spills(); }
    }
    Part {
        PART_KEYS {
            text: Text = "text", kept(Keep::TEXT.with(Keep::REASONING)), or_empty(), apart(), asks(TEXT);
            thought: Word = "thought";
            signature: Text = "thoughtSignature";
            call: One<Call> = "functionCall", tag(Tag::CALL);
            /// What makes the part an opaque block.
            data: Json = "inlineData" | "fileData" | "executableCode" | "codeExecutionResult"
                | "toolCall" | "toolResponse", steers();
            answer: One<Answer> = "functionResponse";
            others: Jsons = "";
        }
    }
    Answer {
        ANSWER { id: Name = "id", kept(Keep::CALLS); }
    }
    Call {
        CALL {
            name: Name = "name", kept(Keep::CALLS), strings();
            id: Name = "id", kept(Keep::CALLS);
            args: Json = "args", kept(Keep::CALLS), or_false(), apart();
            will_continue: Word = "willContinue", apart();
            partial_args: Each<PartialArg> = "partialArgs", apart(), asks(PARTIAL_ARG);
        }
    }
    PartialArg {
        PARTIAL_ARG_KEYS {
            path: Text = "jsonPath", kept(Keep::CALLS);
            values: Texts = "stringValue" | "numberValue" | "boolValue", kept(Keep::CALLS), or_false(), or_empty();
            null: Word = "nullValue", or_null(), or_false(), or_empty();
            will_continue: Word = "willContinue";
            /// A value of an unknown kind, or one that is not of the kind that its key says.
            others: Jsons = "stringValue" | "numberValue" | "boolValue" | "", or_false(), or_empty();
        }
    }
    Usage {
        USAGE {
            prompt: Tokens = "promptTokenCount", tag(Tag::count(Count::Input));
            output: Tokens = "candidatesTokenCount", tag(Tag::count(Count::Output));
            thoughts: Tokens = "thoughtsTokenCount", tag(Tag::count(Count::Reasoning));
            cached: Tokens = "cachedContentTokenCount", tag(Tag::count(Count::CacheRead));
            tool_prompt: Tokens = "toolUsePromptTokenCount", tag(Tag::count(Count::Auxiliary));
        }
    }
}

members! { MEMBERS: SIGNATURE = Member::new("thoughtSignature", Join::Last), }

facts! { FACTS: CONTINUATION = "continuationToken", }

literals! { LITERALS: NULL = "null", }
