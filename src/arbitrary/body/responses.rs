//! A script in the dialect `openai-responses`.

use alloc::vec::Vec;
use alloc::{format, vec};

use serde_json::{Value, json};

use super::script::{Ending, Event, Events, Part, Script, without_nulls};
use crate::arbitrary::dice::Dice;

pub(super) fn events(dice: &mut Dice<'_, '_>, script: &Script) -> Events {
    let created = response("created", json!({"status": "in_progress", "output": []}));
    let items = script.parts.iter().enumerate().map(|(index, part)| item_events(index, part));
    let mut content = vec![Event::from(created)];
    content.extend(script.in_parallel(dice, items.collect()));
    (content, ending(script).into_iter().collect())
}

fn response(kind: &str, mut response: Value) -> Value {
    if let Value::Object(members) = &mut response {
        let common = [("id", "resp_1"), ("object", "response"), ("model", "model")];
        members.extend(common.map(|(key, value)| (key.into(), value.into())));
    }
    json!({"type": format!("response.{kind}"), "response": response})
}

fn item(index: usize, part: &Part, done: bool) -> Value {
    let (id, status) = (format!("item_{index}"), if done { "completed" } else { "in_progress" });
    let content = |kind, text| Vec::from_iter(done.then(|| json!({"type": kind, "text": text})));
    match part {
        Part::Text(pieces) => json!({
            "type": "message", "id": id, "status": status, "role": "assistant",
            "content": content("output_text", pieces.concat()),
        }),
        Part::Reasoning(pieces) => json!({
            "type": "reasoning", "id": id, "encrypted_content": status,
            "summary": content("summary_text", pieces.concat()),
        }),
        Part::Call(call) => json!({
            "type": "function_call", "id": id, "status": status, "call_id": call.id,
            "name": call.name, "arguments": if done { call.pieces.concat() } else { "".into() },
        }),
    }
}

fn item_events(index: usize, part: &Part) -> Vec<Event> {
    let snapshot = |kind, done| {
        let kind = format!("response.output_item.{kind}");
        json!({"type": kind, "output_index": index, "item": item(index, part, done)})
    };
    let within = |kind: &str, key: &str, value: Value| {
        without_nulls(json!({
            "type": format!("response.{kind}"), key: value,
            "output_index": index, "item_id": format!("item_{index}"),
            "content_index": matches!(part, Part::Text(_)).then_some(0),
            "summary_index": matches!(part, Part::Reasoning(_)).then_some(0),
        }))
    };
    let (added, done) = (snapshot("added", false), snapshot("done", true));
    let empty = |kind| json!({"type": kind, "text": ""});
    match part {
        Part::Text(pieces) => part.framed(
            [added, within("content_part.added", "part", empty("output_text"))],
            |piece| within("output_text.delta", "delta", piece.into()),
            [within("output_text.done", "text", pieces.concat().into()), done],
        ),
        Part::Reasoning(pieces) => part.framed(
            [added, within("reasoning_summary_part.added", "part", empty("summary_text"))],
            |piece| within("reasoning_summary_text.delta", "delta", piece.into()),
            [within("reasoning_summary_text.done", "text", pieces.concat().into()), done],
        ),
        Part::Call(call) => part.framed(
            [added],
            |piece| within("function_call_arguments.delta", "delta", piece.into()),
            [
                within("function_call_arguments.done", "arguments", call.pieces.concat().into()),
                done,
            ],
        ),
    }
}

fn ending(script: &Script) -> Option<Value> {
    let usage = script.usage;
    let counts = without_nulls(json!({
        "input_tokens": script.prompt_tokens(),
        "output_tokens": usage.output_tokens,
        "total_tokens": script.prompt_tokens() + usage.output_tokens,
        "input_tokens_details": usage.cache_read_tokens.map(|n| json!({"cached_tokens": n})),
        "output_tokens_details": usage.reasoning_tokens.map(|n| json!({"reasoning_tokens": n})),
    }));
    let ended = |status, key: &str, value| {
        Some(response(status, json!({"status": status, key: value, "usage": counts})))
    };
    let incomplete = |reason| ended("incomplete", "incomplete_details", json!({"reason": reason}));
    match script.ending {
        Ending::Normal => {
            let items = script.parts.iter().enumerate().map(|(at, part)| item(at, part, true));
            ended("completed", "output", items.collect())
        }
        Ending::Limit => incomplete("max_output_tokens"),
        Ending::Filtered => incomplete("content_filter"),
        Ending::Error(error) => {
            ended("failed", "error", json!({"code": error.kind, "message": error.message}))
        }
        Ending::Cut => None,
    }
}
