//! A script in the dialect `gemini-interactions`.

use alloc::vec;
use alloc::vec::Vec;

use serde_json::{Value, json};

use super::script::{Ending, Event, Events, Part, Script, without_nulls};

pub(super) fn events(script: &Script) -> Events {
    let interaction = json!({"id": "1", "status": "in_progress", "model": "model"});
    let opening = json!({"event_type": "interaction.created", "interaction": interaction});
    let steps = script.parts.iter().enumerate().flat_map(|(index, part)| step(index, part));
    ([opening.into()].into_iter().chain(steps).collect(), ending(script))
}

fn step(index: usize, part: &Part) -> Vec<Event> {
    let start = |step| [json!({"event_type": "step.start", "index": index, "step": step})];
    let delta = |delta| json!({"event_type": "step.delta", "index": index, "delta": delta});
    let text = |piece: &str| json!({"type": "text", "text": piece});
    let stop = json!({"event_type": "step.stop", "index": index});
    match part {
        Part::Text(_) => {
            part.framed(start(json!({"type": "model_output"})), |piece| delta(text(piece)), [stop])
        }
        Part::Reasoning(_) => part.framed(
            start(json!({"type": "thought"})),
            |piece| delta(json!({"type": "thought_summary", "content": text(piece)})),
            [delta(json!({"type": "thought_signature", "signature": "c2ln+/=="})), stop],
        ),
        Part::Call(call) => part.framed(
            start(
                json!({"type": "function_call", "id": call.id, "name": call.name, "arguments": {}}),
            ),
            |piece| delta(json!({"type": "arguments_delta", "arguments": piece})),
            [stop],
        ),
    }
}

fn ending(script: &Script) -> Vec<Value> {
    let status = match script.ending {
        Ending::Normal if script.calls().next().is_some() => "requires_action",
        Ending::Normal => "completed",
        Ending::Limit | Ending::Filtered => "incomplete",
        Ending::Error(error) => {
            let error = json!({"code": error.kind, "message": error.message});
            return vec![json!({"event_type": "error", "error": error})];
        }
        Ending::Cut => return vec![],
    };
    let thoughts = script.usage.reasoning_tokens;
    let usage = without_nulls(json!({
        "total_input_tokens": script.prompt_tokens(),
        "total_cached_tokens": script.usage.cache_read_tokens,
        "total_output_tokens": script.usage.output_tokens - thoughts.unwrap_or(0),
        "total_thought_tokens": thoughts,
    }));
    let interaction = json!({"id": "1", "status": status, "usage": usage});
    vec![json!({"event_type": "interaction.completed", "interaction": interaction})]
}
