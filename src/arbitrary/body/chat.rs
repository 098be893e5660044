//! A script in the dialect `openai-chat`.

use alloc::vec;
use alloc::vec::Vec;

use serde_json::{Value, json};

use super::script::{Ending, Event, Events, Part, Script, without_nulls};
use crate::arbitrary::dice::Dice;

pub(super) fn events(dice: &mut Dice<'_, '_>, script: &Script) -> Events {
    let reasoning_key = dice.pick(["reasoning_content", "reasoning"]);
    let later_id = dice.pick([None, Some("")]);
    let delta = |delta| chunk(delta, None);
    let mut calls = 0;
    let parts = script.parts.iter().map(|part| match part {
        Part::Text(_) => part.deltas(|piece| delta(json!({"content": piece}))),
        Part::Reasoning(_) => part.deltas(|piece| delta(json!({reasoning_key: piece}))),
        Part::Call(call) => {
            let fragment = |id, kind, function| {
                let fragment =
                    json!({"index": calls, "id": id, "type": kind, "function": function});
                delta(json!({"tool_calls": [without_nulls(fragment)]}))
            };
            let named = json!({"name": call.name, "arguments": ""});
            let first = fragment(Some(call.id.as_str()), Some("function"), named);
            let later = |piece: &str| fragment(later_id, None, json!({"arguments": piece}));
            let events = part.framed([first], later, []);
            calls += 1;
            events
        }
    });
    let mut content = vec![Event::from(delta(json!({"role": "assistant", "content": null})))];
    content.extend(script.in_parallel(dice, parts.collect()));
    (content, ending(script))
}

fn chunk(delta: Value, reason: Option<&str>) -> Value {
    envelope(json!([{"index": 0, "delta": delta, "finish_reason": reason}]), Value::Null)
}

fn envelope(choices: Value, usage: Value) -> Value {
    json!({
        "id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "model",
        "choices": choices, "usage": usage,
    })
}

fn ending(script: &Script) -> Vec<Value> {
    let done = json!("[DONE]");
    let reason = match script.ending {
        Ending::Normal if script.calls().next().is_some() => "tool_calls",
        Ending::Normal => "stop",
        Ending::Limit => "length",
        Ending::Filtered => "content_filter",
        Ending::Error(error) => {
            return vec![json!({"error": {"message": error.message, "type": error.kind}}), done];
        }
        Ending::Cut => return vec![],
    };
    let usage = script.usage;
    let counts = without_nulls(json!({
        "prompt_tokens": script.prompt_tokens(),
        "completion_tokens": usage.output_tokens,
        "total_tokens": script.prompt_tokens() + usage.output_tokens,
        "prompt_tokens_details": usage.cache_read_tokens.map(|n| json!({"cached_tokens": n})),
        "completion_tokens_details": usage.reasoning_tokens.map(|n| json!({"reasoning_tokens": n})),
    }));
    vec![chunk(json!({}), Some(reason)), envelope(json!([]), counts), done]
}
