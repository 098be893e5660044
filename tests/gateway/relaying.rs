//! What a relay lets through, and when.

use chunkfold::*;
use serde_json::{Value, json};

use crate::bodies::*;
use crate::counting;
use crate::drive::*;
use crate::relay_laws::a_body_is_relayed;

const CHAT: Format = Format::OpenAiChat;

fn call() -> String {
    chat_call(0, "call_1", "ls", "{}")
}

fn tool_set(json: &str) -> Tools {
    let mut tools = ToolSet::growing();
    tools.add(json).unwrap();
    tools
}

fn pour(relay: &mut impl Gateway, input: &str) -> String {
    text(relay.pour(None, input.as_bytes(), 7))
}

/// What comes out of a body that fails, before its error, and the failure's code.
fn refused(format: Format, body: &str) -> (String, String) {
    a_body_is_relayed(format, body.as_bytes(), [1, 1]);
    let mut relay = relay(format);
    let written = text(relay.run(body));
    assert_ne!(relay.status(), 200, "{written}");
    let end = written.trim_end().rfind("\n\n").map_or(0, |at| at + 2);
    (written[..end].to_owned(), relay.failure().unwrap().code.to_string())
}

fn is_unchanged(format: Format, body: &str) -> bool {
    a_body_is_relayed(format, body.as_bytes(), [1, 1]);
    text(relay(format).run(body)) == body
}

fn item_event(kind: &str, number: u8, item: Value) -> String {
    let kind = format!("response.output_item.{kind}");
    sse([json!({"type": kind, "sequence_number": number, "output_index": 0, "item": item})])
}

fn created() -> String {
    let response = json!({"id": "r1", "model": "m1"});
    sse([json!({"type": "response.created", "sequence_number": 0, "response": response})])
}

#[test]
fn events_are_live_until_the_first_call_and_then_all_waits() {
    let (mut relay, hi) = (relay(CHAT), chat_text("Hi"));
    assert_eq!(pour(&mut relay, ": busy\n\n"), ": busy\n\n");
    assert_eq!(pour(&mut relay, &hi[..hi.len() - 1]), "");
    assert_eq!(pour(&mut relay, "\n"), hi);
    assert!(!relay.is_holding());

    let held = call() + ": busy\n\n" + &chat_text("more");
    assert_eq!(pour(&mut relay, &held), "");
    assert!(relay.is_holding());
    assert_eq!(pour(&mut relay, &chat_end("tool_calls")), held + &chat_end("tool_calls"));
    assert!(!relay.is_holding() && !relay.is_ended());

    relay.end();
    let summary = relay.summary();
    assert!(relay.is_ended() && relay.failure().is_none());
    assert_eq!((summary.id, summary.model), (Some("r1"), Some("m1")));
    assert_eq!((summary.runnable_calls, summary.rejected_calls), (1, 0));
}

#[test]
fn a_cut_at_any_byte_lets_no_call_out_unless_the_source_would() {
    for format in DIALECTS {
        let body = with_call(format);
        for cut in (0..=body.len()).map(|len| &body[..len]) {
            let (written, source) = (relay(format).run(cut), read(format, cut));
            let target = read(format, &written);
            match runnable(&source).len() {
                0 => assert!(target.outcome().failure().is_some() && !has_call(&target)),
                _ => assert_eq!(written, cut),
            }
        }
    }
}

#[test]
fn a_call_that_must_not_run_drops_all_that_waited() {
    let server_result =
        chat_delta(json!({"role": "tool", "tool_call_id": "call_1", "content": "."}));
    let of_choice_one = call().replace(r#""index":0}],"id""#, r#""index":1}],"id""#);
    assert_ne!(of_choice_one, call());
    for (rest, code) in [
        (call() + &chat_call(1, "call_2", "rm", "{") + &chat_end("tool_calls"), "INVALID_ARGS"),
        (call() + &chat_end("length"), "MAX_TOKENS"),
        (call() + &chat_end("content_filter"), "CONTENT_FILTER"),
        (call() + &server_result + &chat_end("stop"), "MALFORMED_RESPONSE"),
        (of_choice_one + &chat_end("stop"), "OTHER_CHOICE"),
        (call(), "STREAM_CLOSED"),
        (format!("event: ping\n{}{}", call(), chat_end("stop")), "MALFORMED_RESPONSE"),
    ] {
        assert_eq!(refused(CHAT, &(chat_text("Hi") + &rest)), (chat_text("Hi"), code.into()));
    }
}

#[test]
fn a_paused_reply_passes_only_with_no_call() {
    let paused = |block| anthropic(json!([block]), "pause_turn", json!({}));
    assert!(is_unchanged(Format::Anthropic, &paused(json!({"type": "text", "text": "Hi"}))));
    let call = json!({"type": "tool_use", "id": "a", "name": "ls", "input": {}});
    assert_eq!(refused(Format::Anthropic, &paused(call)), ("".into(), "PAUSED".into()));
}

#[test]
fn the_event_that_shows_a_fault_is_dropped() {
    let usage = sse([json!({"choices": [], "usage": {"prompt_tokens": 1}})]);
    let ending =
        |reason| chat_end(reason).replace("data: [DONE]", &(usage.clone() + "data: [DONE]"));
    assert_eq!(refused(CHAT, &ending("stop")), ("".into(), "EMPTY_RESPONSE".into()));
    let overloaded = chat_text("Hi") + &ending("insufficient_system_resource");
    assert_eq!(refused(CHAT, &overloaded), (chat_text("Hi"), "SERVER".into()));
}

#[test]
fn a_limit_a_filter_and_other_choices_pass_if_there_is_no_call() {
    let other = sse([json!({"choices": [{"index": 1, "delta": {"content": "Ho"}}]})]);
    for reason in ["stop", "length", "content_filter"] {
        assert!(is_unchanged(CHAT, &(chat_text("Hi") + &other + &chat_end(reason))));
    }
}

#[test]
fn what_follows_the_end_passes_unless_it_speaks_of_a_call() {
    let good = chat_text("Hi") + &chat_end("stop");
    assert!(is_unchanged(CHAT, &(good.clone() + ": no tool_calls\n\ndata: {\"cost\":1}")));
    for late in [call(), call().replace("_calls", "\\u005fcalls")] {
        assert_eq!(text(relay(CHAT).run(good.clone() + &late + "data: {}\n\n")), good);
    }
}

#[test]
fn a_tool_set_decides_which_calls_go_out() {
    for format in DIALECTS {
        let body = with_call(format);
        let strict = r#"[{"name":"ls","parameters":{"required":["depth"]}}]"#;
        for (json, code) in [
            (r#"["ls"]"#, None),
            (r#"["rm"]"#, Some("UNKNOWN_TOOL")),
            (strict, Some("INVALID_ARGS")),
        ] {
            let (mut relay, tools) = (relay(format), tool_set(json));
            let written = relay.run_with(Some(&tools), &body, 9, 9);
            assert_eq!(relay.failure().map(|it| it.code.as_str()), code);
            assert_eq!(written == body, code.is_none());
            assert_eq!(has_call(&read(format, &written)), code.is_none());
            assert_eq!(relay.summary().rejected_calls, usize::from(code.is_some()));
        }
    }
}

#[test]
fn forgetting_the_tool_set_fails_the_reply() {
    let mut relay = relay(CHAT);
    relay.pour(Some(&tool_set("[]")), call().as_bytes(), 64);
    assert!(!text(relay.run(chat_end("tool_calls"))).contains("call_1"));
    assert_eq!(relay.failure().unwrap().code, Code::INVARIANT);
}

#[test]
fn what_the_client_must_run_waits_like_a_call() {
    for (kind, name) in [("custom_tool_call", "patch"), ("shell_call", "shell_call")] {
        let mut item = json!({"type": kind, "id": "i1", "call_id": "c1"});
        if name != kind {
            item["name"] = name.into();
        }
        let end =
            sse([json!({"type": "response.completed", "sequence_number": 3, "response": {}})]);
        let start = created() + &item_event("added", 1, item.clone());
        assert_eq!(pour(&mut relay(Format::OpenAiResponses), &start), created());
        let body = start + &item_event("done", 2, item) + &end;
        for (declared, passes) in [(name, true), ("other", false)] {
            let tools = tool_set(&json!([declared]).to_string());
            let written =
                relay(Format::OpenAiResponses).run_with(Some(&tools), body.as_bytes(), 5, 5);
            assert_eq!(
                (written == body.as_bytes(), text(written).contains(kind)),
                (passes, passes)
            );
        }
    }
}

#[test]
fn an_error_continues_the_response_s_id_and_sequence() {
    let message = item_event("added", 1, json!({"type": "message", "id": "m"}));
    let call = item_event("added", 2, json!({"type": "function_call", "id": "f", "name": "ls"}));
    let numbered = |body: String| -> Vec<Value> {
        let all = events(&relay(Format::OpenAiResponses).run(body));
        all.iter()
            .map(|it| json!([it["type"], it["sequence_number"], it["response"]["id"]]))
            .collect()
    };
    assert_eq!(numbered(created() + &message + &call)[2..], [json!(["response.failed", 2, "r1"])]);
    let own_start =
        [json!(["response.created", 0, "unknown"]), json!(["response.failed", 1, "unknown"])];
    assert_eq!(numbered(call), own_start);
}

#[test]
fn an_error_is_framed_as_the_events_before_it() {
    let event = json!({"candidates": [{"content": {"parts": [{"text": "Hi"}]}}]});
    let relayed = |body: String| text(relay(Format::Gemini).run(body));
    let array: Value = serde_json::from_str(&relayed(format!("[{event},\n{event},"))).unwrap();
    assert_eq!((&array[1], &array[2]["error"]["code"]), (&event, &json!(500)));

    let lines = relayed(format!("{event}\n{event}\n"));
    let lines: Vec<Value> = lines.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert!(lines.len() == 3 && lines[2]["error"].is_object());

    let unspaced = relayed(format!("data: {event}\ndata: {{"));
    assert!(unspaced.starts_with(&format!("data: {event}\n\ndata: {{\"error\"")), "{unspaced}");
}

#[test]
fn a_whole_reply_waits_and_fails_as_a_body_with_a_status() {
    let reply = |arguments| {
        let call = json!({"id": "a", "function": {"name": "ls", "arguments": arguments}});
        format!(
            "\n{:#}\n",
            json!({"choices": [{"message": {"tool_calls": [call]}, "finish_reason": "stop"}]})
        )
    };
    let unauthorised = r#"{"error":{"message":"Who?"}}"#.to_owned();
    for (body, sent, got) in
        [(reply("{}"), 200, 200), (reply("{"), 200, 500), (unauthorised, 401, 401)]
    {
        let mut relay = relay(CHAT);
        relay.set_whole(true);
        relay.set_response(&Response::new(sent));
        relay.keep_alive();
        assert_eq!(pour(&mut relay, &body[..20]), "");
        let written = text(relay.run(&body[20..]));
        let is_error = serde_json::from_str::<Value>(&written).unwrap()["error"].is_object();
        assert_eq!((relay.status(), written == body, is_error), (got, got == 200, got != 200));
    }
}

#[test]
fn the_host_s_failure_is_an_error_until_the_verdict() {
    for code in [Code::TIMEOUT, Code::CONTENT_FILTER] {
        for (rest, fails) in [(String::new(), true), (call(), true), (chat_end("stop"), false)] {
            let mut relay = relay(CHAT);
            pour(&mut relay, &(chat_text("Hi") + &rest));
            relay.fail(&Failure::unchecked(code, "a \"quote\"\n\ndata: [DONE]"));
            let last = pour(&mut relay, "");
            assert!(relay.is_ended() && !last.contains("call_1"));
            assert_eq!(
                (events(last.as_bytes()).len(), relay.failure().is_some()),
                (fails.into(), fails)
            );
        }
    }
}

#[test]
fn keep_alives_stand_between_events_at_any_point() {
    let own = [
        ": keep-alive\n\n",
        "event: ping\ndata: {\"type\":\"ping\"}\n\n",
        ": keep-alive\n\n",
        "\n",
    ];
    for (format, own) in DIALECTS.into_iter().zip(own) {
        let body = [b"\xef\xbb\xbf", &with_call(format)[..]].concat();
        let (mut relay, mut written) = (relay(format), Vec::new());
        for piece in body.chunks(11) {
            relay.keep_alive();
            written.extend(relay.pour(None, piece, 3));
        }
        let written = text([written, relay.run("")].concat());
        assert!(written.matches(own).count() > body.len() / 12, "{written}");
        assert_eq!(
            events(written.replace("data: {\"type\":\"ping\"}", "").as_bytes()),
            events(&body[3..])
        );
        assert_eq!(runnable(&read(format, written.as_bytes())).len(), 1);
    }
}

#[test]
fn with_no_call_it_holds_one_event_and_needs_no_heap() {
    let event = chat_text("Hello");
    let body = event.repeat(2000) + &": busy\n\n".repeat(2000) + &chat_end("stop");
    let (mut hold, mut out) = (vec![0; event.len() + 16], vec![0; body.len()]);
    let allocations = counting::allocations(|| {
        let mut relay = Relay::new(CHAT, Inline::<0, 1>::new(), [0; 2048], &mut hold[..]);
        let (taken, written) = relay.feed(body.as_bytes(), &mut out);
        assert!(written.is_done && taken == body.len() && relay.failure().is_none());
    });
    assert!(allocations == 0 && out == body.as_bytes());
}

#[test]
fn with_any_limit_the_output_is_all_of_the_body_or_an_error_with_no_call() {
    for format in DIALECTS {
        let body = with_call(format);
        for (part, limit) in (0..3).flat_map(|part| (0..3000).step_by(97).map(move |it| (part, it)))
        {
            let make = || {
                let room = |own| Growing::new(if own == part { limit } else { 1 << 20 }, 8);
                Relay::new(format, room(0), room(1), room(2))
            };
            let mut relay = make();
            let written = relay.run(&body);
            assert_eq!(
                text(make().run_with(None, &body, 1, 1)),
                text(written.clone()),
                "{part} {limit}"
            );
            if written != body {
                assert_eq!(relay.failure().unwrap().code, Code::LIMIT_EXCEEDED);
                let target = read(format, &written);
                assert!(target.outcome().failure().is_some() && !has_call(&target));
            }
        }
    }
}

#[test]
fn a_stall_that_is_not_lifted_ends_in_an_error() {
    let body = call() + &chat_text("x").repeat(9) + &chat_end("tool_calls");
    for gives_up in [true, false] {
        let mut relay = Relay::new(CHAT, Growing::default(), Growing::default(), [0; 400]);
        relay.set_stalls(true);
        let (taken, written) = relay.feed(body.as_bytes(), &mut [0; 4096]);
        assert_eq!((taken, written.len, written.is_done), (400, 0, false));
        assert_eq!(relay.stalled(), Some(Limit::Bytes));
        relay.set_stalls(!gives_up);
        let written = relay.run(if gives_up { &body[taken..] } else { "" });
        assert_eq!(events(&written).len(), 1);
        assert_eq!(relay.failure().unwrap().code, Code::LIMIT_EXCEEDED);
    }
}

#[test]
fn a_reset_starts_afresh_and_chunks_cannot_be_relayed() {
    let mut relay = relay(Format::Chunks);
    assert!(relay.run("{}").is_empty() && relay.failure().unwrap().code == Code::NO_ADAPTER);
    for format in DIALECTS {
        relay.reset(CHAT);
        pour(&mut relay, &call());
        relay.reset(format);
        assert_eq!(relay.run(with_call(format)), with_call(format));
    }
}

#[test]
fn a_body_in_another_dialect_lets_no_call_through() {
    for (format, other) in DIALECTS.into_iter().flat_map(|it| DIALECTS.map(|other| (it, other))) {
        if format != other {
            let (before, code) = refused(format, &text(with_call(other)));
            assert!(!before.contains("\"ls\""), "{other:?} as {format:?}: {before}");
            assert_eq!(code, "MALFORMED_RESPONSE");
        }
    }
}

#[test]
fn all_that_is_cleared_goes_out_in_the_same_feed() {
    for (input, waits) in [
        (chat_text("Hi").repeat(5), ""),
        (": busy\n\n".to_owned() + &chat_text("Hi"), ""),
        (": busy\r\n\r\n".into(), ": half\r\n"),
        (chat_text("Hi") + &chat_end("stop") + "data: {\"total\":1}\n", "data: {"),
    ] {
        assert_eq!(text(relay(CHAT).pour(None, (input.clone() + waits).as_bytes(), 4096)), input);
    }
}

#[test]
fn an_event_that_speaks_of_a_call_which_the_reply_lacks_fails_it() {
    let delta = json!({"type": "response.output_text.delta", "output_index": 0, "delta": "Hi"});
    let start = created() + &sse([delta]);
    let rest = sse([
        json!({"type": "response.function_call_arguments.done", "output_index": 1, "name": "rm"}),
        json!({"type": "response.completed", "response": {}}),
    ]);
    let body = start.clone() + &rest;
    assert_eq!(read(Format::OpenAiResponses, body.as_bytes()).outcome().name(), "completed");
    assert_eq!(refused(Format::OpenAiResponses, &body), (start, "MALFORMED_RESPONSE".into()));
}

#[test]
fn nothing_is_live_in_a_whole_reply_or_after_an_error_status() {
    let hi = chat_text("Hi");
    let [mut whole, mut failing, mut too_late] = [CHAT; 3].map(relay);
    whole.set_whole(true);
    assert_eq!(pour(&mut whole, &hi), "");

    failing.set_response(&Response::new(500));
    assert!(failing.is_holding() && pour(&mut failing, ": busy\n\n").is_empty());

    pour(&mut too_late, &hi);
    too_late.set_whole(true);
    assert_eq!(pour(&mut too_late, &hi), hi);
}

#[test]
fn bare_events_get_bare_words_once_there_are_two() {
    let event = json!({"choices": [{"delta": {"content": "Hi"}}]}).to_string();
    assert!(text(relay(CHAT).run(&event)).starts_with("data: {\"error\""));

    let two = format!("{event}\n{event}");
    assert!(text(relay(CHAT).run(&two)).starts_with(&format!("{two}\n{{\"error\"")));

    let mut relay = relay(CHAT);
    pour(&mut relay, &two);
    relay.keep_alive();
    assert_eq!(pour(&mut relay, ""), "\n");
}

#[test]
fn an_error_keeps_only_such_names_as_are_short_text() {
    let long = format!("\"{}\"", "x".repeat(260));
    for (name, wanted) in [
        (&br#""own_error""#[..], "own_error"),
        (b"true", "api_error"),
        (b"\"\xff\"", "api_error"),
        (long.as_bytes(), "api_error"),
    ] {
        let body = [br#"data: {"type":"error","error":{"type":"#, name, b"}}\n\n"].concat();
        assert_eq!(events(&relay(Format::Anthropic).run(body))[0]["error"]["type"], wanted);
    }
}

fn with_hold(len: usize) -> Relay<Growing, Growing, Growing> {
    Relay::new(CHAT, Growing::default(), Growing::default(), Growing::new(len, 0))
}

#[test]
fn the_hold_needs_room_only_for_what_waits() {
    let held = call() + &chat_end("tool_calls");
    let body = chat_text("Hi") + &held;
    for size in (1..200).step_by(9) {
        assert_eq!(text(with_hold(held.len()).run_with(None, body.as_bytes(), 999, size)), body);
    }

    let mut failed = relay(CHAT);
    failed.run(chat_text("Hi") + &call());
    assert_eq!(with_hold(0).resume_from(&failed), Ok(()));
}

#[test]
fn a_line_after_the_end_that_does_not_fit_is_dropped_and_fails_nothing() {
    let (good, mut relay) = (chat_text("Hi") + &chat_end("stop"), with_hold(200));
    assert_eq!(text(relay.run(format!("{good}: {}\n\n", "x".repeat(200)))), good);
    assert!(relay.failure().is_none());
}

#[test]
fn a_move_to_too_small_a_hold_changes_nothing() {
    let (mut holding, mut small) = (relay(CHAT), with_hold(call().len() - 1));
    pour(&mut holding, &call());
    assert_eq!(small.resume_from(&holding), Err(Limit::Bytes));
    let body = chat_text("Hi") + &chat_end("stop");
    assert_eq!(text(small.run(&body)), body);
}

#[test]
fn it_stalls_until_the_hold_has_a_workspace_for_the_tool_set() {
    let (body, tools) = (call() + &chat_end("tool_calls"), tool_set(r#"["ls"]"#));
    // What follows the marker is not held.
    let body = body.trim_end();
    let enough = body.len() + Verdict::Runnable(ToolCall::new("", "", "{}")).workspace_len();
    for (len, stalled, sent) in [(enough - 1, Some(Limit::Bytes), 0), (enough, None, body.len())] {
        let mut relay = with_hold(len);
        relay.set_stalls(true);
        let (_, written) = relay.feed_against(&tools, body.as_bytes(), &mut [0; 4096]);
        assert_eq!((relay.stalled(), written.len), (stalled, sent));
    }
}
