//! What holds for any blocks under any replay entries.

use std::collections::HashSet;

use chunkfold::{ByteStream, Format, Growing, Outcome, Source, Turn, Verdict, WriteJson};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::*;

const TEXTS: &[&str] = &["", " ", "Hi", "\"\\\n\u{2028}😀"];
const LINE_ENDS: [char; 2] = ['\n', '\u{2028}'];
const IDS: &[&str] = &["", "a", "b", "call-1", "functions.f:0", "é\"", "\n"];
const ARGUMENTS: &[&str] = &["", "{}", "{\n\"a\":\"\\\"\"}", "{\"a\":", "[]"];
const KEYS: &str = "type id signature data citations summary content text thoughtSignature \
    encrypted_content extra_content index status annotations file_id";

fn block() -> impl Strategy<Value = Value> {
    let opaque = ["image", "custom", "server_tool_use"].map(|name| json!({ "type": name, "a": 1 }));
    prop_oneof![
        select(TEXTS).prop_map(text),
        select(TEXTS).prop_map(reasoning),
        (select(IDS), select(&["f", "f", "g", ""][..]), select(ARGUMENTS))
            .prop_map(|(id, name, arguments)| call(id, name, arguments)),
        select(opaque.to_vec()),
    ]
}

fn entry() -> impl Strategy<Value = Value> {
    let leaf = select(vec![json!(null), json!(1), json!("s"), json!("thinking"), json!("refusal")]);
    leaf.prop_recursive(3, 12, 4, |inner| {
        let key = select(KEYS.split_whitespace().collect::<Vec<_>>());
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            2 => prop::collection::vec((key, inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

/// The values of these keys, wherever they stand outside a call's arguments and its entry.
fn gather<'a>(turn: &'a Value, list: &str, path: &str) -> Vec<&'a Value> {
    let items = turn.as_array().unwrap().iter();
    let inner = items.flat_map(|item| match list {
        "" => std::slice::from_ref(item),
        list => item[list].as_array().map_or(&[][..], |list| list),
    });
    inner.filter_map(|item| item.pointer(path)).collect()
}

/// What names each call in the turn, and each result.
fn calls_and_results(turn: &Value, to: Format) -> [Vec<&Value>; 2] {
    let typed = |list, kind: &str, key: &str| {
        let items = gather(turn, list, "").into_iter().filter(|item| item["type"] == kind);
        items.map(|item| &item[key]).collect()
    };
    match to {
        CHAT => [typed("tool_calls", "function", "id"), gather(turn, "", "/tool_call_id")],
        ANTHROPIC => {
            [typed("content", "tool_use", "id"), typed("content", "tool_result", "tool_use_id")]
        }
        RESPONSES => ["function_call", "function_call_output"].map(|it| typed("", it, "call_id")),
        _ => ["/functionCall/name", "/functionResponse/name"].map(|it| gather(turn, "parts", it)),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_turn_is_json_that_answers_each_call_once_however_it_is_written_or_stored(
        pairs in prop::collection::vec((block(), entry()), 0..6),
        from in select(&DIALECTS[..]),
        other in select(&DIALECTS[..]),
        finish in select(&["stop", "stop", "stop", "max-tokens", "aborted"][..]),
        size in 1..200_usize,
    ) {
        let reply = stored(response(from), &pairs, finish);
        let runnable: Vec<_> = match reply.outcome() {
            Outcome::ToolCalls(verdicts) => verdicts.filter_map(|verdict| match verdict {
                Verdict::Runnable(call) => Some(call.id),
                Verdict::Rejected(_) => None,
            }).collect(),
            _ => Vec::new(),
        };
        let write = |reply: &Heap, to, size| {
            let mut turn = Turn::new(to, Growing::default());
            turn.answer_calls().unwrap();
            runnable.iter().rev().for_each(|id| turn.add_result(reply, id, "\"ran\n").unwrap());
            write_by(size, &mut turn, reply)
        };
        let mut loaded = ByteStream::growing(Format::Chunks);
        for to in [from, other] {
            let json = write(&reply, to, 1 << 16);
            prop_assert!(!json.contains(LINE_ENDS));
            let turn: Value = serde_json::from_str(&json).unwrap();
            let [calls, results] = calls_and_results(&turn, to);
            prop_assert_eq!(&calls, &results);
            prop_assert_eq!(json.matches("ran\\n").count(), runnable.len());
            prop_assert!(to == GEMINI || HashSet::<_>::from_iter(&calls).len() == calls.len());

            loaded.load(reply.save().as_bytes()).unwrap();
            prop_assert_eq!(&write(&loaded, to, size), &json);
            if finish == "stop" {
                let message = reply.reply().message("m", Source::model("p", "m"));
                loaded.load(message.to_json().unwrap().as_bytes()).unwrap();
                prop_assert_eq!(write(&loaded, to, size), json);
            }
        }
    }
}
