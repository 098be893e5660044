//! The values that the rules read.

use crate::wire::event::forms::*;
use crate::wire::op::{Join, Member};

// What the rules are asked while an event is still coming.
pub(super) const BLOCK: u8 = 1;
pub(super) const INPUT: u8 = 2;

schema! {
    /// A frame's payload, or a reply that is not streamed.
    Payload {
        PAYLOAD and ERROR_KEYS {
            index: Index = "contentBlockIndex";
            delta: One<Delta> = "delta";
            start: One<Start> = "start";
            reason: Word = "stopReason", tag(Tag::REASON);
            usage: One<Usage> = "usage", kept(Keep::REPLAY);
            _output: In = "output", to(&OUTPUT);
            _type: Wording = "__type", tag(Tag::ERROR_NAMES[0]);
        }
        OUTPUT { _message: In = "message", to(&MESSAGE); }
        MESSAGE { content: Each<Block> = "content", kept(Keep::OPAQUE), asks(BLOCK), spills(); }
    }
    Start {
        START {
            tool_use: One<ToolUse> = "toolUse";
            tool_result: One<ToolResult> = "toolResult";
            image: One<Image> = "image";
        }
    }
    Delta {
        DELTA {
            text: Text = "text", kept(Keep::TEXT);
            _reasoning: In = "reasoningContent", to(&REASONING_DELTA);
            tool_use: One<ToolUse> = "toolUse";
            citation: Json = "citation", kept(Keep::REPLAY);
            results: Jsons = "toolResult", kept(Keep::OPAQUE), listed();
            image: One<Image> = "image";
        }
        REASONING_DELTA {
            reasoning: Text = "text", kept(Keep::REASONING);
            signature: Text = "signature", kept(Keep::REPLAY);
            redacted: Text = "redactedContent", kept(Keep::OPAQUE);
        }
    }
    Block {
        BLOCK_KEYS {
            text: Text = "text", kept(Keep::TEXT), or_empty(), steers();
            _reasoning: In = "reasoningContent", to(&REASONING);
            _cited: In = "citationsContent", to(&CITED);
            tool_use: One<ToolUse> = "toolUse";
            tool_result: One<ToolResult> = "toolResult";
            others: Jsons = "";
        }
        REASONING {
            _text: In = "reasoningText", to(&REASONING_TEXT);
            redacted: Text = "redactedContent", kept(Keep::OPAQUE);
        }
        REASONING_TEXT {
            reasoning: Text = "text", kept(Keep::REASONING);
            signature: Text = "signature", kept(Keep::REPLAY);
        }
        CITED {
            _content: In = "content", to(&CITED_TEXT), listed();
            citations: Jsons = "citations", kept(Keep::REPLAY), listed();
        }
        CITED_TEXT { cited: Texts = "text", kept(Keep::TEXT); }
    }
    ToolUse {
        TOOL_USE {
            id: Name = "toolUseId", kept(Keep::CALLS.with(Keep::OPAQUE));
            name: Name = "name", kept(Keep::CALLS.with(Keep::OPAQUE)), strings();
            kind: Word = "type";
            input: Json = "input", kept(Keep::CALLS.with(Keep::OPAQUE)), or_false(), asks(INPUT);
        }
    }
    ToolResult {
        TOOL_RESULT {
            id: Name = "toolUseId", kept(Keep::CALLS.with(Keep::OPAQUE));
            kind: Text = "type", kept(Keep::OPAQUE);
            status: Text = "status", kept(Keep::OPAQUE);
        }
    }
    Image {
        IMAGE {
            format: Text = "format", kept(Keep::OPAQUE);
            source: Json = "source", kept(Keep::OPAQUE);
            error: Json = "error", kept(Keep::OPAQUE);
        }
    }
    Usage {
        USAGE {
            input: Tokens = "inputTokens", tag(Tag::count(Count::Input));
            output: Tokens = "outputTokens", tag(Tag::count(Count::Output));
            cache_read: Tokens = "cacheReadInputTokens", tag(Tag::count(Count::CacheRead));
            cache_write: Tokens = "cacheWriteInputTokens", tag(Tag::count(Count::CacheWrite));
        }
    }
}

impl ToolUse<'_> {
    pub(super) fn is_servers(&self) -> bool {
        self.kind().is("server_tool_use")
    }
}

members! { MEMBERS:
    SIGNATURE = Member::new("signature", Join::Last),
    CITATIONS = Member::new("citations", Join::Elements),
    REDACTED = Member::new("redactedContent", Join::Last).within("reasoningContent"),
    USE_ID = Member::new("toolUseId", Join::Last).within("toolUse"),
    USE_NAME = Member::new("name", Join::Last).within("toolUse"),
    USE_TYPE = Member::new("type", Join::Last).within("toolUse"),
    USE_INPUT = Member::new("partialInput", Join::Json("input")).within("toolUse"),
    RESULT_ID = Member::new("toolUseId", Join::Last).within("toolResult"),
    RESULT_TYPE = Member::new("type", Join::Last).within("toolResult"),
    RESULT_STATUS = Member::new("status", Join::Last).within("toolResult"),
    RESULT_CONTENT = Member::new("content", Join::Elements).within("toolResult"),
    IMAGE_FORMAT = Member::new("format", Join::Last).within("image"),
    IMAGE_SOURCE = Member::new("source", Join::Last).within("image"),
    IMAGE_SOURCES = Member::new("moreSources", Join::Elements).within("image"),
    IMAGE_ERROR = Member::new("error", Join::Last).within("image"),
}

literals! { LITERALS:
    TOOL_USE_TYPE = r#""toolUse""#,
    TOOL_RESULT_TYPE = r#""toolResult""#,
    IMAGE_TYPE = r#""image""#,
    REDACTED_TYPE = r#""redactedContent""#,
}
