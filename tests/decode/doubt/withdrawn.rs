//! A call that is not the client's is no call.

use chunkfold::{Block, Format, Keep};
use serde_json::{Value, json};

use super::support::*;
use crate::corpus::DIALECTS;
use crate::drive::{assemble, assemble_keeping, chunks, replay, verdict};
use crate::write::*;

/// A reply with a call of `rm` for each id, and then the server's answer for each of `answered`.
fn answering(format: Format, ids: &[&str], answered: &[&str]) -> String {
    let call = |(index, id): (u32, &&str)| match format {
        CHAT => vec![fragment(index, id, "rm", WHOLE)],
        ANTHROPIC => vec![tool_use(index, id, "rm"), input(index, WHOLE), block_stop(index)],
        RESPONSES => vec![done(index, &item(id, "rm", WHOLE))],
        _ => vec![
            json!({ "functionCall": { "id": id, "name": "rm", "args": { "path": "tmp/old" } } }),
        ],
    };
    let answer = |(index, id): (u32, &&str)| match format {
        CHAT => json!({ "role": "tool", "tool_call_id": id, "content": "ok" }),
        ANTHROPIC => {
            block_start(index, json!({ "type": "tool_result", "tool_use_id": id, "content": "ok" }))
        }
        RESPONSES => {
            done(index, &json!({ "type": "function_call_output", "call_id": id, "output": "ok" }))
        }
        _ => {
            json!({ "functionResponse": { "id": id, "name": "rm", "response": { "output": "ok" } } })
        }
    };
    let all: Value =
        (0..).zip(ids).flat_map(call).chain((900..).zip(answered).map(answer)).collect();
    match format {
        CHAT => chat(all),
        ANTHROPIC => message(all, "tool_use"),
        RESPONSES => events(all) + &sse([completed(json!([]))]),
        _ => parts(all, "STOP"),
    }
}

#[test]
fn a_call_that_the_reply_answers_is_neither_counted_nor_listed() {
    for format in DIALECTS {
        let body = answering(format, &["a"], &["a"]);
        let stream = assemble(format, &body);
        assert_eq!(verdict(&stream), "completed", "{format}");
        assert!(
            matches!(Vec::from_iter(stream.reply().blocks())[..], [Block::Opaque(_)]),
            "{format}"
        );
        assert_eq!(replay(&stream)["blocks"], json!([null]), "{format}");
        for keep in [Keep::CALLS, Keep::TEXT, Keep::NOTHING] {
            assert_eq!(verdict(&assemble_keeping(format, keep, &body)), "completed", "{format}");
        }
    }
}

#[test]
fn the_other_calls_still_run() {
    for format in DIALECTS {
        assert_runs(format, answering(format, &["a", "b", "c"], &["c", "a"]), &[["rm", WHOLE]]);
        assert_runs(format, answering(format, &["a"], &["earlier"]), &[["rm", WHOLE]]);
    }
}

#[test]
fn an_answer_long_after_its_call_never_lets_that_run() {
    let ids = Vec::from_iter((0..200).map(|number| format!("c{number}")));
    let ids = Vec::from_iter(ids.iter().map(String::as_str));
    for format in DIALECTS {
        let got = verdict(&assemble(format, answering(format, &ids, &ids)));
        assert!(["completed", "MALFORMED_RESPONSE"].contains(&&*got), "{format}: {got}");
    }
}

#[test]
fn a_call_that_failed_on_the_server_raises_no_alarm() {
    let failed = with(item("a", "rm", WHOLE), json!({ "status": "failed" }));
    let output = json!({ "type": "function_call_output", "call_id": "a", "output": "denied" });
    let body =
        events(json!([done(0, &failed), done(1, &output), completed(json!([failed, output]))]));
    assert_runs(RESPONSES, body, &[]);
}

#[test]
fn a_streamed_answer_withdraws_a_call_that_only_the_final_response_names() {
    let output =
        json!({ "type": "function_call_output", "id": "fco", "call_id": "a", "output": "ok" });
    let all = json!([item("a", "rm", WHOLE), output]);
    assert_runs(RESPONSES, events(json!([done(1, &output), completed(all)])), &[]);
}

#[test]
fn chunks_alone_cannot_take_a_call_back_so_they_end_as_malformed() {
    for format in DIALECTS {
        let all = chunks(format, [answering(format, &["a"], &["a"]).as_bytes()]);
        assert!(all.last().unwrap().contains("MALFORMED_RESPONSE"), "{all:?}");
    }
}

#[test]
fn a_fallback_withdraws_every_call_before_it() {
    let fallback = || block_start(5, json!({ "type": "fallback", "to": { "model": "other" } }));
    let incomplete = with(block_stop(0), json!({ "incomplete": true }));
    for refused in [
        vec![
            tool_use(0, "a", "cat"),
            input(0, SHORT),
            block_stop(0),
            tool_use(1, "b", "ls"),
            block_stop(1),
        ],
        vec![tool_use(0, "a", "cat"), input(0, PIECES[0]), incomplete],
        vec![tool_use(0, "a", "cat")],
        vec![
            tool_use(0, "a", "cat"),
            block_stop(0),
            fallback(),
            tool_use(1, "b", "ls"),
            block_stop(1),
        ],
    ] {
        let body = |after: &[Value]| {
            message([&refused[..], &[fallback()], after].concat().into(), "end_turn")
        };
        assert_runs(ANTHROPIC, body(&[]), &[]);
        assert_runs(ANTHROPIC, body(&[tool_use(0, "a", "rm"), input(0, WHOLE)]), &[["rm", WHOLE]]);
    }
}

#[test]
fn an_incomplete_call_is_excused_only_by_a_limit_or_a_pause() {
    let inner = json!([
        tool_use(0, "a", "rm"),
        input(0, SHORT),
        with(block_stop(0), json!({ "incomplete": true }))
    ]);
    assert_doubts(ANTHROPIC, message(inner.clone(), "tool_use"), "incomplete");
    for (reason, wanted) in [("max_tokens", "truncated"), ("pause_turn", "paused")] {
        let stream = assemble(ANTHROPIC, message(inner.clone(), reason));
        assert_eq!((&*verdict(&stream), stream.reply().blocks().count()), (wanted, 0));
    }
}

#[test]
fn the_latest_four_calls_are_always_remembered() {
    let ids = Vec::from_iter((0..20).map(|number| format!("c{number}")));
    let ids = Vec::from_iter(ids.iter().map(String::as_str));
    for count in 4..ids.len() {
        let body = answering(ANTHROPIC, &ids[..count], &[ids[count - 4]]);
        for keep in [Keep::ALL, Keep::NOTHING] {
            assert_eq!(verdict(&assemble_keeping(ANTHROPIC, keep, &body)), "tool-calls", "{count}");
        }
    }
}

#[test]
fn text_is_forgotten_before_a_call() {
    let text = |index| [block_start(index, json!({ "type": "text" })), block_stop(index)];
    let texts = events((1..20).flat_map(text).collect());
    let call = sse([tool_use(0, "a", "rm")]);
    let arguments = sse([input(0, WHOLE), block_stop(0)]);
    let answer = sse([block_start(20, json!({ "type": "tool_result", "tool_use_id": "a" }))]);
    let end = message(json!([]), "end_turn");
    let (start, end) = end.split_at(end.find("\n\n").unwrap() + 2);
    for middle in [[&arguments[..], &texts], [&texts, &arguments]] {
        let body = [start, &call, &middle.concat(), &answer, end].concat();
        assert_eq!(verdict(&assemble_keeping(ANTHROPIC, Keep::TEXT, &body)), "completed");
    }
}
