//! A script in the dialect `anthropic`.

use alloc::vec;
use alloc::vec::Vec;

use serde_json::{Value, json};

use super::script::{Ending, Event, Events, Part, Script, without_nulls};

pub(super) fn events(script: &Script) -> Events {
    let usage = without_nulls(json!({
        "input_tokens": script.usage.input_tokens,
        "output_tokens": 1,
        "cache_read_input_tokens": script.usage.cache_read_tokens,
        "cache_creation_input_tokens": script.usage.cache_write_tokens,
    }));
    let message = json!({
        "id": "msg_1", "type": "message", "role": "assistant", "model": "model",
        "content": [], "stop_reason": null, "usage": usage,
    });
    let opening = [json!({"type": "message_start", "message": message}), json!({"type": "ping"})];
    let blocks = script.parts.iter().enumerate().flat_map(|(index, part)| block(index, part));
    (opening.map(Event::from).into_iter().chain(blocks).collect(), ending(script))
}

fn block(index: usize, part: &Part) -> Vec<Event> {
    let start =
        |block| [json!({"type": "content_block_start", "index": index, "content_block": block})];
    let delta = |kind: &str, key: &str, piece: &str| json!({"type": "content_block_delta", "index": index, "delta": {"type": kind, key: piece}});
    let stop = json!({"type": "content_block_stop", "index": index});
    match part {
        Part::Text(_) => part.framed(
            start(json!({"type": "text", "text": ""})),
            |piece| delta("text_delta", "text", piece),
            [stop],
        ),
        Part::Reasoning(_) => part.framed(
            start(json!({"type": "thinking", "thinking": "", "signature": ""})),
            |piece| delta("thinking_delta", "thinking", piece),
            [delta("signature_delta", "signature", "c2ln+/=="), stop],
        ),
        Part::Call(call) => part.framed(
            start(json!({"type": "tool_use", "id": call.id, "name": call.name, "input": {}})),
            |piece| delta("input_json_delta", "partial_json", piece),
            [stop],
        ),
    }
}

fn ending(script: &Script) -> Vec<Value> {
    let reason = match script.ending {
        Ending::Normal if script.calls().next().is_some() => "tool_use",
        Ending::Normal => "end_turn",
        Ending::Limit => "max_tokens",
        Ending::Filtered => "refusal",
        Ending::Error(error) => {
            let error = json!({"type": error.kind, "message": error.message});
            return vec![json!({"type": "error", "error": error})];
        }
        Ending::Cut => return vec![],
    };
    let usage = without_nulls(json!({
        "output_tokens": script.usage.output_tokens,
        "output_tokens_details": script.usage.reasoning_tokens.map(|n| json!({"thinking_tokens": n})),
    }));
    vec![
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}
