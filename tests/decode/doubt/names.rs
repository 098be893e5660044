//! Names, ids and namespaces.

use chunkfold::{Format, Keep, Outcome, Verdict};
use serde_json::{Value, json};

use super::support::*;
use crate::corpus::DIALECTS;
use crate::drive::{Heap, assemble, assemble_keeping, calls, checked, verdict};
use crate::write::*;

/// A reply with one call. Chat and Gemini have no namespaces.
fn one_call(format: Format, id: &str, name: &str, namespace: &str) -> String {
    match format {
        CHAT => chat(json!([fragment(0, id, name, "{}")])),
        ANTHROPIC => {
            let block =
                json!({ "type": "tool_use", "id": id, "name": name, "toolset_name": namespace });
            message(
                json!([block_start(0, block), input(0, "{"), input(0, "}"), block_stop(0)]),
                "tool_use",
            )
        }
        RESPONSES => {
            let call = |arguments| {
                with(item(id, name, arguments), json!({ "id": "fc", "namespace": namespace }))
            };
            let pieces = ["{", "}"].map(|piece| arguments(0, piece));
            events(json!([
                added(0, &call("")),
                pieces[0],
                pieces[1],
                done(0, &call("{}")),
                completed(json!([call("{}")]))
            ]))
        }
        _ => parts(json!([{ "functionCall": { "id": id, "name": name, "args": {} } }]), "STOP"),
    }
}

fn namespaces(stream: &Heap) -> Vec<Option<&str>> {
    let Outcome::ToolCalls(verdicts) = stream.outcome() else { panic!("{:?}", stream.outcome()) };
    let namespace = |verdict| match verdict {
        Verdict::Runnable(call) => call.namespace,
        Verdict::Rejected(why) => panic!("{why:?}"),
    };
    verdicts.map(namespace).collect()
}

#[test]
fn a_control_character_in_a_name_or_an_id_rejects_the_call() {
    for format in DIALECTS {
        for bad in ["rm\0x", "rm\n", "\u{1b}[0m", "rm\u{7f}", "rm\u{85}"] {
            for (id, name) in [(bad, "rm"), ("a", bad)] {
                let stream = checked(format, one_call(format, id, name, ""));
                assert_eq!(
                    [calls(&stream, true), calls(&stream, false)],
                    [json!([]), json!([[id, name, "{}"]])]
                );
            }
        }
    }
}

#[test]
fn a_name_an_id_or_a_namespace_may_have_4096_bytes_and_no_more() {
    let (longest, too_long) = ("é".repeat(2048), "é".repeat(2048) + "x");
    for format in DIALECTS {
        let body = one_call(format, &longest, &longest, &longest);
        for body in [body.replace('é', r"\u00e9"), body] {
            assert_eq!(calls(&assemble(format, body), true), json!([[longest, longest, "{}"]]));
        }
        let has_namespaces = [ANTHROPIC, RESPONSES].contains(&format);
        for long in [&too_long, &too_long.repeat(10)] {
            let cases = [[long, "rm", ""], ["a", long, ""], ["a", "rm", long]];
            for [id, name, namespace] in &cases[..2 + usize::from(has_namespaces)] {
                let stream = assemble(format, one_call(format, id, name, namespace));
                assert_eq!(verdict(&stream), "LIMIT_EXCEEDED");
                assert!(stream.outcome().failure().unwrap().message.contains("4,096 bytes"));
            }
        }
    }
}

#[test]
fn the_pieces_of_a_name_count_together() {
    let pieces = (0..5).map(|number| fragment(0, "a", &number.to_string().repeat(1000), ""));
    assert_eq!(verdict(&assemble(CHAT, chat(pieces.collect()))), "LIMIT_EXCEEDED");
}

#[test]
fn a_different_name_before_any_arguments_is_the_rest_of_the_name() {
    for [first, second, third] in [["a", "", ""], ["a", "a", "a"], ["", "", ""]] {
        let deltas = [
            fragment(0, first, "re", ""),
            fragment(0, second, "set", ""),
            fragment(0, third, "_pin", WHOLE),
        ];
        assert_runs(CHAT, chat(json!(deltas)), &[["reset_pin", WHOLE]]);
    }
    let legacy =
        |name, arguments| json!({ "function_call": { "name": name, "arguments": arguments } });
    assert_runs(CHAT, chat(json!([legacy("re", ""), legacy("set", WHOLE)])), &[["reset", WHOLE]]);
}

#[test]
fn a_name_that_is_said_again_is_one_name_however_it_is_spelled() {
    let deltas = [
        fragment(0, "a", "rm", ""),
        fragment(0, "ID", "NAME", PIECES[0]),
        fragment(0, "a", "NAME", r#"/old"}"#),
    ];
    let body = chat(json!(deltas)).replace("ID", r"\u0061").replace("NAME", r"r\u006D");
    assert_runs(CHAT, body, &[["rm", WHOLE]]);

    let joined =
        [fragment(0, "a", "r", ""), fragment(0, "", "m", ""), fragment(0, "", "rm", WHOLE)];
    assert_runs(CHAT, chat(json!(joined)), &[["rm", WHOLE]]);
}

#[test]
fn a_call_shows_its_namespace() {
    for format in [ANTHROPIC, RESPONSES] {
        for (given, shown) in [("files", Some("files")), ("", None)] {
            let body = one_call(format, "a", "rm", given);
            assert_runs(format, &body, &[["rm", "{}"]]);
            assert_eq!(namespaces(&assemble(format, &body)), [shown]);
            assert_eq!(namespaces(&assemble_keeping(format, Keep::CALLS, &body)), [shown]);
        }
        let stream = assemble(format, one_call(format, "a", "rm", "files\0"));
        assert_eq!(calls(&stream, true), json!([]));
    }
}

#[test]
fn each_call_of_a_whole_reply_has_its_own_namespace() {
    let given = [("a", json!("files")), ("b", Value::Null), ("c", json!("mail"))];
    let items =
        given.clone().map(|(id, it)| with(item(id, "rm", WHOLE), json!({ "namespace": it })));
    let blocks = given.map(|(id, it)| json!({ "type": "tool_use", "id": id, "name": "rm", "input": { "a": 1 }, "toolset_name": it }));
    for (format, body) in [
        (RESPONSES, json!({ "status": "completed", "output": items })),
        (ANTHROPIC, json!({ "type": "message", "content": blocks, "stop_reason": "tool_use" })),
    ] {
        assert_eq!(
            namespaces(&checked(format, body.to_string())),
            [Some("files"), None, Some("mail")]
        );
    }
}

#[test]
fn a_namespace_that_changes_in_any_snapshot_fails_the_reply() {
    let body = one_call(RESPONSES, "a", "rm", "files");
    for (at, _) in body.match_indices("files") {
        assert_doubts(RESPONSES, format!("{}mail{}", &body[..at], &body[at + 5..]), "namespace");
    }
}
