//! Each labelled stream gives what its label says.

use chunkfold::{Block, Outcome};
use serde_json::{Value, json};

use crate::corpus::{Case, on_every_stream};
use crate::drive::{assemble, calls};

on_every_stream!(the_label_holds);

/// Arguments that are an object compare by value.
fn comparable(id: &Value, name: &Value, arguments: &Value) -> Value {
    let parsed = serde_json::from_str(arguments.as_str().unwrap()).ok().filter(Value::is_object);
    json!([id, name, parsed.unwrap_or(arguments.clone())])
}

fn the_label_holds(case: &Case) {
    let (stream, label, name) = (assemble(case.format, &case.body), &case.label, &case.name);
    let (mut text, mut reasoning) = (String::new(), String::new());
    for block in stream.reply().blocks() {
        match block {
            Block::Text(more) => text += more,
            Block::Reasoning(more) => reasoning += more,
            _ => {}
        }
    }
    let finish = match stream.outcome() {
        Outcome::Completed => "stop",
        Outcome::Truncated => "max-tokens",
        Outcome::Failed(_) => "error",
        outcome => outcome.name(),
    };
    let usage = stream.reply().usage().map(|usage| {
        json!({
            "inputTokens": usage.input_tokens,
            "outputTokens": usage.output_tokens,
            "cacheReadTokens": usage.cache_read_tokens.unwrap_or(0),
            "cacheWriteTokens": usage.cache_write_tokens.unwrap_or(0),
            "reasoningTokens": usage.reasoning_tokens.unwrap_or(0),
        })
    });
    let code = stream.outcome().failure().map(|failure| failure.code.to_string());
    let got = json!({ "finish": finish, "code": code, "text": text, "reasoning": reasoning, "usage": usage });
    for (key, got) in got.as_object().unwrap() {
        assert!(label.get(key).is_none_or(|want| want == got), "{name}: {key} is {got}");
    }

    let labelled = label["toolCalls"].as_array().unwrap();
    let has_ids = labelled.iter().all(|call| call["id"].is_string());
    let id = |id: &Value| if has_ids { id.clone() } else { Value::Null };
    for runnable in [true, false] {
        let want =
            labelled.iter().map(|it| comparable(&id(&it["id"]), &it["name"], &it["arguments"]));
        let want: Vec<_> = want.filter(|call| call[2].is_object() == runnable).collect();
        let got = calls(&stream, runnable);
        let got = got.as_array().unwrap().iter().map(|it| comparable(&id(&it[0]), &it[1], &it[2]));
        assert_eq!(got.collect::<Vec<_>>(), want, "{name}");
    }
}
