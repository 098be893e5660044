//! A script in the dialect `gemini`.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use serde_json::{Value, json};

use super::script::{Call, Ending, Event, Events, Part, Script, without_nulls};
use crate::arbitrary::dice::Dice;

pub(super) fn events(dice: &mut Dice<'_, '_>, script: &Script) -> Events {
    let mut content = vec![Event::from(holding(json!({"text": ""})))];
    for part in &script.parts {
        content.extend(match part {
            Part::Text(_) => part.deltas(|piece| holding(json!({"text": piece}))),
            Part::Reasoning(_) => part.deltas(|it| holding(json!({"text": it, "thought": true}))),
            Part::Call(call) => {
                call_parts(dice, call).into_iter().map(holding).map(Event::from).collect()
            }
        });
    }
    (content, ending(script).into_iter().collect())
}

fn holding(part: Value) -> Value {
    response(json!({"index": 0, "content": {"role": "model", "parts": [part]}}), Value::Null)
}

fn response(candidate: Value, usage: Value) -> Value {
    without_nulls(json!({
        "candidates": [candidate], "usageMetadata": usage,
        "modelVersion": "model", "responseId": "r1",
    }))
}

fn call_parts(dice: &mut Dice<'_, '_>, call: &Call) -> Vec<Value> {
    let signature = dice.maybe(|_| "c2ln+/==");
    let first = |key: &str, value: &Value| {
        let call = json!({"id": call.id, "name": call.name, key: value});
        without_nulls(json!({"functionCall": call, "thoughtSignature": signature}))
    };
    match dice.maybe(|dice| partial_args(dice, &call.arguments)).flatten() {
        None => vec![first("args", &call.arguments)],
        Some(partials) => {
            let part = |it| json!({"functionCall": {"partialArgs": [it], "willContinue": true}});
            let opened = [first("willContinue", &true.into())].into_iter();
            opened
                .chain(partials.into_iter().map(part))
                .chain([json!({"functionCall": {}})])
                .collect()
        }
    }
}

/// The leaves in document order. `None` if a key has no plain JSONPath.
fn partial_args(dice: &mut Dice<'_, '_>, arguments: &Value) -> Option<Vec<Value>> {
    let (mut partials, mut ahead) = (Vec::new(), vec![(String::from("$"), arguments)]);
    while let Some((path, value)) = ahead.pop() {
        let leaf = |key: &str, value| json!({"jsonPath": path, key: value});
        match value {
            Value::Object(members) => {
                members
                    .keys()
                    .all(|key| key.bytes().all(|it| it.is_ascii_lowercase()))
                    .then_some(())?;
                ahead.extend(members.iter().rev().map(|(key, it)| (format!("{path}.{key}"), it)));
            }
            Value::Array(items) => {
                ahead.extend(
                    items.iter().enumerate().rev().map(|(at, it)| (format!("{path}[{at}]"), it)),
                );
            }
            Value::String(text) => {
                let piece = |it| json!({"jsonPath": path, "stringValue": it, "willContinue": true});
                partials.extend(dice.cut_text(text).into_iter().map(piece));
                partials.push(leaf("stringValue", &json!("")));
            }
            Value::Number(_) => partials.push(leaf("numberValue", value)),
            Value::Bool(_) => partials.push(leaf("boolValue", value)),
            Value::Null => partials.push(leaf("nullValue", &json!("NULL_VALUE"))),
        }
    }
    Some(partials)
}

fn ending(script: &Script) -> Option<Value> {
    let reason = match script.ending {
        Ending::Normal => "STOP",
        Ending::Limit => "MAX_TOKENS",
        Ending::Filtered => "SAFETY",
        Ending::Error(error) => {
            return Some(json!({"error": {"code": error.status, "message": error.message}}));
        }
        Ending::Cut => return None,
    };
    let usage = script.usage;
    let counts = without_nulls(json!({
        "promptTokenCount": script.prompt_tokens(),
        "cachedContentTokenCount": usage.cache_read_tokens,
        "candidatesTokenCount": usage.output_tokens - usage.reasoning_tokens.unwrap_or(0),
        "thoughtsTokenCount": usage.reasoning_tokens,
        "totalTokenCount": script.prompt_tokens() + usage.output_tokens,
    }));
    Some(response(json!({"index": 0, "finishReason": reason}), counts))
}
