//! The stored cases, which are model-labelled.

use std::fs;

use chunkfold::{Block, Format, Markup, Outcome, Verdict};
use serde_json::{Value, json};

use crate::laws::{checked, fed, heap};

fn cases() -> Vec<(String, Markup, Value)> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/markup")).unwrap();
    let paths = folder.map(|it| it.unwrap().path()).filter(|it| it.extension().unwrap() == "sse");
    let cases = Vec::from_iter(paths.map(|path| {
        let label = fs::read(path.with_extension("expected.json")).unwrap();
        let label: Value = serde_json::from_slice(&label).unwrap();
        let args = label["args"].as_array().unwrap().iter().skip(1).step_by(2);
        let formats = args.map(|name| Markup::from_name(name.as_str().unwrap()).unwrap());
        (fs::read_to_string(path).unwrap(), formats.fold(Markup::NONE, Markup::with), label)
    }));
    assert!(cases.len() > 40);
    cases
}

#[test]
fn each_label_holds() {
    for (body, markup, label) in cases() {
        let stream = checked(Format::OpenAiChat, markup, &body);
        let (mut text, mut reasoning, mut calls) = (String::new(), String::new(), Vec::new());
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
            Outcome::ToolCalls(verdicts) => {
                calls.extend(verdicts.map(|verdict| match verdict {
                    Verdict::Runnable(call) => call,
                    Verdict::Rejected(why) => panic!("{why:?}: {label}"),
                }));
                "tool-calls"
            }
            other => panic!("{other:?}"),
        };
        let finishes = label["finish"].as_array().cloned().unwrap_or(vec![label["finish"].clone()]);
        assert!(finishes.contains(&json!(finish)), "{finish}: {label}");
        for (key, got) in [("text", &text), ("reasoning", &reasoning)] {
            assert!(label.get(key).is_none_or(|want| want == got), "{got:?}: {label}");
        }
        for kept in label["keeps"].as_array().into_iter().flatten() {
            assert!(text.contains(kept.as_str().unwrap()), "{label}");
        }
        let is = |call: &chunkfold::ToolCall<'_>, want: &Value| {
            let parse = |json| serde_json::from_str::<Value>(json).unwrap();
            (want["id"].is_null() || want["id"] == call.id)
                && want["name"] == call.name
                && parse(want["arguments"].as_str().unwrap()) == parse(call.arguments)
        };
        if let Some(want) = label["toolCalls"].as_array() {
            assert_eq!(calls.len(), want.len(), "{label}");
            assert!(calls.iter().zip(want).all(|(call, want)| is(call, want)), "{calls:?}");
        }
        if let Some(may) = label["mayRun"].as_array() {
            assert!(calls.iter().all(|call| may.iter().any(|want| is(call, want))), "{calls:?}");
        }
    }
}

#[test]
fn a_body_that_is_cut_before_its_reason_fails() {
    for (body, markup, _) in cases() {
        let reason = body.rfind(r#""finish_reason":""#).unwrap();
        for (end, _) in body[..reason].match_indices("\n\n") {
            let stream = fed(heap(Format::OpenAiChat, markup), &body[..end]);
            assert!(matches!(stream.outcome(), Outcome::Failed(_)), "{}", &body[..end]);
        }
    }
}
