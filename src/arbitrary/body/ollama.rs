//! A script in the dialect `ollama`.

use alloc::vec;

use serde_json::{Value, json};

use super::script::{Ending, Event, Events, Part, Script};

pub(super) fn events(script: &Script) -> Events {
    let line = |message: Value| json!({"model": "model", "message": message, "done": false});
    let parts = script.parts.iter().flat_map(|part| match part {
        Part::Text(_) => part.deltas(|piece| line(json!({"content": piece}))),
        Part::Reasoning(_) => part.deltas(|piece| line(json!({"content": "", "thinking": piece}))),
        Part::Call(call) => {
            let function = json!({"index": 0, "name": call.name, "arguments": call.arguments});
            vec![line(json!({"tool_calls": [{"id": call.id, "function": function}]})).into()]
        }
    });
    let done = |reason: &str| {
        json!({
            "model": "model", "message": {"content": ""}, "done": true, "done_reason": reason,
            "prompt_eval_count": script.usage.input_tokens, "eval_count": script.usage.output_tokens,
        })
    };
    let ending = match script.ending {
        Ending::Normal => vec![done("stop")],
        Ending::Limit | Ending::Filtered => vec![done("length")],
        Ending::Error(error) => vec![json!({"error": error.message})],
        Ending::Cut => vec![],
    };
    let opening = Event::from(line(json!({"role": "assistant", "content": ""})));
    ([opening].into_iter().chain(parts).collect(), ending)
}
