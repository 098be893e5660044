//! A script in the dialect `bedrock-converse`. An event's `type` goes into its frame's header.

use alloc::vec;
use alloc::vec::Vec;

use serde_json::{Value, json};

use super::script::{Ending, Event, Events, Part, Script, without_nulls};

pub(super) fn events(script: &Script) -> Events {
    let opening = json!({"type": "messageStart", "role": "assistant"});
    let blocks = script.parts.iter().enumerate().flat_map(|(index, part)| block(index, part));
    ([opening.into()].into_iter().chain(blocks).collect(), ending(script))
}

fn block(index: usize, part: &Part) -> Vec<Event> {
    let delta =
        |delta| json!({"type": "contentBlockDelta", "contentBlockIndex": index, "delta": delta});
    let stop = json!({"type": "contentBlockStop", "contentBlockIndex": index});
    match part {
        Part::Text(_) => part.framed([], |piece| delta(json!({"text": piece})), [stop]),
        Part::Reasoning(_) => part.framed(
            [],
            |piece| delta(json!({"reasoningContent": {"text": piece}})),
            [delta(json!({"reasoningContent": {"signature": "c2ln+/=="}})), stop],
        ),
        Part::Call(call) => {
            let start = json!({"toolUse": {"toolUseId": call.id, "name": call.name}});
            part.framed(
                [json!({"type": "contentBlockStart", "contentBlockIndex": index, "start": start})],
                |piece| delta(json!({"toolUse": {"input": piece}})),
                [stop],
            )
        }
    }
}

fn ending(script: &Script) -> Vec<Value> {
    let reason = match script.ending {
        Ending::Normal if script.calls().next().is_some() => "tool_use",
        Ending::Normal => "end_turn",
        Ending::Limit => "max_tokens",
        Ending::Filtered => "content_filtered",
        Ending::Error(error) => {
            let exception = match error.status {
                400 => "validationException",
                429 => "throttlingException",
                _ => "serviceUnavailableException",
            };
            return vec![json!({"type": exception, "message": error.message})];
        }
        Ending::Cut => return vec![],
    };
    let usage = without_nulls(json!({
        "inputTokens": script.usage.input_tokens,
        "outputTokens": script.usage.output_tokens,
        "cacheReadInputTokens": script.usage.cache_read_tokens,
        "cacheWriteInputTokens": script.usage.cache_write_tokens,
    }));
    vec![
        json!({"type": "messageStop", "stopReason": reason}),
        json!({"type": "metadata", "usage": usage}),
    ]
}
