//! What servers really send, beyond their dialect's letter; and bodies in another dialect.

use chunkfold::{Code, Keep, RetryPolicy};
use serde_json::{Value, json};

use super::sound::busy_body;
use super::support::*;
use crate::corpus::DIALECTS;
use crate::drive::{assemble, assemble_keeping, calls, checked, replay, result, verdict};
use crate::write::*;

#[test]
fn a_body_in_another_dialect_is_named_and_not_retried() {
    let whole = |format| match format {
        CHAT => {
            json!({ "object": "chat.completion", "choices": [{ "message": { "content": "Hi" } }] })
        }
        ANTHROPIC => {
            json!({ "type": "message", "content": [{ "type": "text", "text": "Hi" }], "stop_reason": "end_turn" })
        }
        RESPONSES => {
            json!({ "object": "response", "status": "completed", "output": [item("a", "ls", "{}")] })
        }
        _ => candidate("r", json!({ "text": "Hi" })),
    };
    for (named, real) in DIALECTS.into_iter().flat_map(|named| DIALECTS.map(|real| (named, real))) {
        for body in [busy_body(real), whole(real).to_string()].iter().filter(|_| named != real) {
            let stream = assert_doubts(named, body, &format!("format {real}, not in {named}"));
            let failure = stream.outcome().failure().unwrap();
            assert_eq!(RetryPolicy::PATIENT.delay_ms(&failure, 0, 0), None, "{real} as {named}");
            assert_eq!(
                verdict(&assemble_keeping(named, Keep::NOTHING, body)),
                "MALFORMED_RESPONSE"
            );
        }
    }
}

#[test]
fn a_foreign_event_in_a_sound_stream_is_only_skipped() {
    let body = sse([json!({ "type": "message_start" })]) + &chat(json!([{ "content": "Hi" }]));
    assert_eq!(result(CHAT, body), json!(["completed", ["Hi"]]));
}

#[test]
fn other_spellings_of_a_chat_reason_mean_the_same() {
    let normal =
        ["end", "end_turn", "eos_token", "stop_sequence", "tool_use"].map(|it| (it, "completed"));
    let others = [
        ("max_tokens", "truncated"),
        ("max_output_tokens", "truncated"),
        ("insufficient_system_resource", "SERVER"),
    ];
    for (reason, wanted) in normal.into_iter().chain(others) {
        let body = sse([delta(json!({ "content": "Hi" })), stop(reason)]);
        assert_eq!(result(CHAT, body), json!([wanted, ["Hi"]]));
    }
}

#[test]
fn an_error_beside_a_normal_reason_fails_the_reply() {
    let ending = |members| with(stop("tool_calls"), members);
    let native = |reason| json!({ "choices": [{ "finish_reason": "stop", "native_finish_reason": reason }] });
    let status =
        |code| ending(json!({ "base_resp": { "status_code": code, "status_msg": "it broke" } }));
    for (last, fails) in [
        (native("error"), true),
        (native("network_error"), true),
        (native("STOP"), false),
        (status(1013), true),
        (status(0), false),
    ] {
        let stream = checked(
            CHAT,
            sse([delta(fragment(0, "a", "rm", WHOLE)), last.clone(), json!("[DONE]")]),
        );
        assert_eq!(stream.outcome().name(), if fails { "failed" } else { "tool-calls" }, "{last}");
    }
    assert_eq!(
        assemble(CHAT, sse([status(1013)])).outcome().failure().unwrap().message,
        "it broke"
    );
}

#[test]
fn an_errors_type_outranks_its_code_wherever_it_stands() {
    let failed = |response| json!({ "type": "response.failed", "response": response });
    let coded = |code| failed(json!({ "error": { "code": code, "message": "No" } }));
    for (format, event, code) in [
        (
            CHAT,
            json!({ "error": { "code": 403, "message": "No", "metadata": { "error_type": "refusal" } } }),
            Code::CONTENT_FILTER,
        ),
        (
            RESPONSES,
            failed(
                json!({ "error": { "code": "server_error" }, "error_type": "context_length_exceeded" }),
            ),
            Code::CONTEXT_WINDOW_EXCEEDED,
        ),
        (
            RESPONSES,
            json!({ "type": "error", "status": 429, "error": { "message": "No" } }),
            Code::RATE_LIMIT,
        ),
        (RESPONSES, coded("image_content_policy_violation"), Code::CONTENT_FILTER),
        (RESPONSES, coded("image_too_large"), Code::INVALID_REQUEST),
        (RESPONSES, coded("invalid_base64_image"), Code::INVALID_REQUEST),
        (GEMINI, json!({ "candidates": [{ "finishReason": "ESCALATION" }] }), Code::CONTENT_FILTER),
    ] {
        assert_eq!(verdict(&checked(format, sse([event.clone()]))), code.as_str(), "{event}");
    }
}

#[test]
fn placeholders_for_arguments_are_absent_and_nothing_else_is_mended() {
    let body = |pieces: &[&str]| chat(pieces.iter().map(|it| fragment(0, "a", "rm", it)).collect());
    for (pieces, wanted) in [
        (&["null"][..], "{}"),
        (&["nu", "ll"], "{}"),
        (&["{}"], "{}"),
        (&["{}", PIECES[0], r#""}"#], SHORT),
    ] {
        assert_runs(CHAT, body(pieces), &[["rm", wanted]]);
    }
    for pieces in
        [&[WHOLE, WHOLE][..], &[WHOLE, "{}"], &[&json!(WHOLE).to_string()], &["null", "x"]]
    {
        assert_eq!(
            calls(&checked(CHAT, body(pieces)), false),
            json!([["a", "rm", pieces.concat()]])
        );
    }
}

#[test]
fn text_comes_in_many_forms() {
    let transcript = |piece| json!({ "type": "response.audio.transcript.delta", "delta": piece });
    let message = json!({ "choices": [{ "delta": {}, "message": { "content": "No. 7" }, "finish_reason": "stop" }] });
    let wrapped = json!({ "response": { "candidates": [{ "content": { "parts": [{ "text": "No. 7" }] }, "finishReason": "STOP" }] } });
    for (format, body) in [
        (CHAT, chat(json!([{ "content": "No. " }, { "content": 7 }]))),
        (
            CHAT,
            chat(
                json!([{ "audio": { "id": "a", "transcript": "No. " } }, { "audio": { "data": "AAAA", "transcript": "7" } }]),
            ),
        ),
        (CHAT, message.to_string()),
        (CHAT, sse([delta(json!({ "content": "No. 7" })), message])),
        (RESPONSES, sse([transcript("No. "), transcript("7"), completed(json!([]))])),
        (GEMINI, sse([wrapped])),
    ] {
        assert_eq!(result(format, body), json!(["completed", ["No. 7"]]));
    }
}

#[test]
fn a_responses_ending_is_read_by_its_status() {
    let steer = json!({ "type": "response.steer.failed", "error": { "code": "invalid_input" } });
    let steered = json!({ "status": "incomplete", "incomplete_details": { "reason": "steered" } });
    for (response, wanted) in [
        (json!({ "status": "completed" }), "completed"),
        (json!({ "status": "in_progress" }), "completed"),
        (json!({ "status": "incomplete" }), "INCOMPLETE"),
        (json!({ "status": "cancelled" }), "CANCELLED"),
        (steered, "paused"),
    ] {
        let text = about(0, "output_text.delta", json!({ "delta": "Hi" }));
        let body = events(json!([text, steer, { "type": "response.done", "response": response }]));
        assert_eq!(result(RESPONSES, body), json!([wanted, ["Hi"]]));
    }
}

#[test]
fn any_item_that_the_client_executes_requires_action() {
    for (execution, wanted) in [("client", "action-required"), ("server", "tool-calls")] {
        let other = json!({ "type": "new_call", "call_id": "b", "execution": execution });
        let body =
            events(json!([done(0, &item("a", "ls", "{}")), done(1, &other), completed(json!([]))]));
        assert_eq!(verdict(&checked(RESPONSES, body)), wanted);
    }
}

#[test]
fn counts_are_read_as_servers_write_them() {
    let counts = |format, events: Value| {
        let usage = checked(format, crate::write::events(events)).reply().usage().unwrap();
        (usage.input_tokens, usage.output_tokens, usage.reasoning_tokens)
    };
    let usage = |usage| json!([{ "choices": [], "usage": usage }]);
    assert_eq!(
        counts(CHAT, usage(json!({ "prompt_tokens": "12", "completion_tokens": 3.0 }))),
        (12, 3, None)
    );
    let surplus = json!({ "prompt_tokens": 12, "completion_tokens": 3, "total_tokens": 20 });
    assert_eq!(counts(CHAT, usage(surplus.clone())), (12, 8, Some(5)));
    assert_eq!(
        counts(CHAT, usage(with(surplus, json!({ "prompt_audio_seconds": 2 })))),
        (12, 3, None)
    );

    let start = json!({ "type": "message_start", "message": { "usage": { "input_tokens": 12 } } });
    let zeroed =
        json!({ "type": "message_delta", "usage": { "input_tokens": 0, "output_tokens": 3 } });
    assert_eq!(counts(ANTHROPIC, json!([start, zeroed])), (12, 3, None));
}

#[test]
fn the_replay_state_keeps_what_a_retry_needs_after_a_failure_too() {
    let details = json!({ "type": "refusal", "token": "t" });
    let refusal = json!({ "type": "message_delta", "delta": { "stop_reason": "refusal", "stop_details": details } });
    let stream = checked(ANTHROPIC, sse([refusal]));
    assert_eq!(
        (&*verdict(&stream), &replay(&stream)["response"]["stop_details"]),
        ("CONTENT_FILTER", &details)
    );

    let cited = |links| {
        with(
            delta(json!({ "content": "[1]" })),
            json!({ "citations": links, "search_results": links }),
        )
    };
    let response = &replay(&checked(
        CHAT,
        sse([cited(json!(["a"])), cited(json!(["a", "b"])), stop("content_filter")]),
    ))["response"];
    assert_eq!([&response["citations"], &response["search_results"]], [&json!(["a", "b"]); 2]);
}

#[test]
fn geminis_account_of_its_reason_is_the_message() {
    let last = json!({ "candidates": [{ "finishReason": "UNEXPECTED_TOOL_CALL", "finishMessage": "No tools" }] });
    let stream = checked(GEMINI, sse([last]));
    let failure = stream.outcome().failure().unwrap();
    assert_eq!((failure.code.as_str(), failure.message), ("UNEXPECTED_TOOL_CALL", "No tools"));
}

#[test]
fn a_reply_fails_if_only_another_choice_finishes() {
    let other = json!({ "choices": [{ "index": 1, "delta": {}, "finish_reason": "stop" }] });
    let body = sse([delta(json!({ "content": "Hi" })), other, json!("[DONE]")]);
    assert_doubts(CHAT, body, "another choice");
}

#[test]
fn arguments_with_no_home_are_remembered_after_their_call_is_forgotten() {
    let call = |name, arguments| json!({ "function": { "name": name, "arguments": arguments } });
    let line = |calls: &[Value]| format!("{}\n", json!({ "message": { "tool_calls": calls } }));
    let (stray, bare, sound) =
        (call("", json!({ "pin": 4 })), call("set", json!(null)), call("get", json!({ "pin": 1 })));
    for count in 0..20 {
        let later = line(&[sound.clone(), sound.clone()]).repeat(count) + "{\"done\":true}\n";
        let verdict_after =
            |first: &[Value]| verdict(&checked(chunkfold::Format::Ollama, line(first) + &later));
        assert_eq!(verdict_after(&[stray.clone(), bare.clone()]), "MALFORMED_RESPONSE", "{count}");
        assert_eq!(verdict_after(std::slice::from_ref(&bare)), "tool-calls", "{count}");
    }
}
