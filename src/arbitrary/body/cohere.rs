//! A script in the dialect `cohere`.

use alloc::vec;
use alloc::vec::Vec;

use serde_json::{Value, json};

use super::script::{Ending, Event, Events, Part, Script, without_nulls};

pub(super) fn events(script: &Script) -> Events {
    let message = json!({"role": "assistant", "content": [], "tool_plan": "", "tool_calls": []});
    let opening = json!({"type": "message-start", "id": "1", "delta": {"message": message}});
    let (mut contents, mut calls) = (0.., 0..);
    let parts = script.parts.iter().flat_map(|part| {
        block(if matches!(part, Part::Call(_)) { calls.next() } else { contents.next() }, part)
    });
    ([opening.into()].into_iter().chain(parts).collect(), ending(script))
}

fn block(index: Option<u32>, part: &Part) -> Vec<Event> {
    let event = |kind: &str, message: Value| json!({"type": kind, "index": index, "delta": {"message": message}});
    let end = |kind: &str| [json!({"type": kind, "index": index})];
    let Part::Call(call) = part else {
        let key = if matches!(part, Part::Text(_)) { "text" } else { "thinking" };
        return part.framed(
            [event("content-start", json!({"content": {"type": key, key: ""}}))],
            |piece| event("content-delta", json!({"content": {key: piece}})),
            end("content-end"),
        );
    };
    let start = json!({"id": call.id, "function": {"name": call.name, "arguments": ""}});
    part.framed(
        [event("tool-call-start", json!({"tool_calls": start}))],
        |piece| event("tool-call-delta", json!({"tool_calls": {"function": {"arguments": piece}}})),
        end("tool-call-end"),
    )
}

fn ending(script: &Script) -> Vec<Value> {
    let tokens = without_nulls(json!({
        "input_tokens": script.prompt_tokens(),
        "output_tokens": script.usage.output_tokens,
        "reasoning_tokens": script.usage.reasoning_tokens,
    }));
    let usage =
        without_nulls(json!({"tokens": tokens, "cached_tokens": script.usage.cache_read_tokens}));
    let delta = match script.ending {
        Ending::Normal => json!({"finish_reason": "COMPLETE", "usage": usage}),
        Ending::Limit | Ending::Filtered => json!({"finish_reason": "MAX_TOKENS", "usage": usage}),
        Ending::Error(error) => {
            json!({"finish_reason": "ERROR", "usage": {}, "error": error.message})
        }
        Ending::Cut => return vec![],
    };
    vec![json!({"type": "message-end", "delta": delta}), json!("[DONE]")]
}
