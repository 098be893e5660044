//! The values that the rules read.

use crate::wire::event::forms::*;

schema! {
    /// A reply that is not streamed is one line.
    Line {
        LINE and ERROR_KEYS {
            _message: In = "message", to(&MESSAGE);
            model: Identity = "model";
            is_done: Word = "done", or_false(), tag(Tag::REASON);
            reason: Word = "done_reason", tag(Tag::REASON);
            input: Tokens = "prompt_eval_count", tag(Tag::count(Count::Input));
            output: Tokens = "eval_count", tag(Tag::count(Count::Output));
        }
        MESSAGE {
            text: Text = "content", kept(Keep::TEXT);
            thinking: Text = "thinking", kept(Keep::REASONING);
            calls: Each<Call> = "tool_calls", spills();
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
}
