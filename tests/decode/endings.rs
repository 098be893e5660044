//! Reasons, errors, the HTTP status, and the host's own ways to end.

use chunkfold::{Chunk, Code, Failure, FinishKind, Format, Outcome, Response, Usage};
use serde_json::json;

use crate::corpus::DIALECTS;
use crate::drive::{blocks, checked, chunks, fed, heap, result, verdict};
use crate::write::{block_start, delta, events, message, parts, sse, stop};

#[test]
fn each_reason_has_its_finish() {
    let text = delta(json!({ "content": "Hi" }));
    for (reasons, want) in [
        ("eos", "completed"),
        ("tool_calls", "completed"),
        ("model_length", "truncated"),
        ("stop length stop", "truncated"),
        ("content_filter length", "CONTENT_FILTER"),
        ("insufficient_system_resource", "SERVER"),
        ("out_of_tea", "OUT_OF_TEA"),
    ] {
        let body = sse([text.clone()].into_iter().chain(reasons.split(' ').map(stop)));
        assert_eq!(result(Format::OpenAiChat, body), json!([want, ["Hi"]]));
    }
    for (reason, want) in [
        ("stop_sequence", "completed"),
        ("compaction", "paused"),
        ("server_timeout", "TIMEOUT"),
        ("schema_enforcement_failed", "SCHEMA_ENFORCEMENT_FAILED"),
    ] {
        let body =
            message(json!([block_start(0, json!({ "type": "text", "text": "Hi" }))]), reason);
        assert_eq!(result(Format::Anthropic, body), json!([want, ["Hi"]]));
    }
    for (reason, want) in [
        ("CONTINUATION", "truncated"),
        ("FINISH_REASON_UNSPECIFIED", "STREAM_CLOSED"),
        ("RECITATION", "CONTENT_FILTER"),
        ("OTHER", "OTHER"),
    ] {
        assert_eq!(result(Format::Gemini, parts(json!([{ "text": "Hi" }]), reason))[0], want);
    }
    for (details, want) in [
        (json!(null), "INCOMPLETE"),
        (json!({ "reason": "content_filter" }), "CONTENT_FILTER"),
        (json!({ "reason": "max_messages" }), "MAX_MESSAGES"),
    ] {
        let event =
            json!({ "type": "response.incomplete", "response": { "incomplete_details": details } });
        assert_eq!(result(Format::OpenAiResponses, sse([event]))[0], want);
    }
}

#[test]
fn content_after_the_reason_needs_the_marker() {
    let body = sse([stop("stop"), delta(json!({ "content": "Hi" }))]);
    assert_eq!(result(Format::OpenAiChat, &body)[0], "STREAM_CLOSED");
    assert_eq!(result(Format::OpenAiChat, body + "data: [DONE]")[0], "completed");
}

#[test]
fn every_form_of_error_is_classified_in_every_dialect() {
    let bodies = [
        r#"data: {"error":"Rate limit reached"}"#,
        r#"data: {"type":"error","code":"rate_limit_exceeded","message":"Rate limit reached"}"#,
        r#"data: {"error":{"message":"Rate limit reached"}}"#,
        r#"data: {"error":{"message":"Rate limit reached","type":"requests","code":"x"}}"#,
        r#"data: {"type":"error","error":{"type":"rate_limit_error","message":"Rate limit reached"}}"#,
        "event: error\ndata: Rate limit reached\n\n",
        "data: {\"message\":\"Rate limit reached\"}\nevent: error\n\n",
        "event: error\ndata: {\"message\":\"Rate limit reached\",",
        "error: \"Rate limit reached\"\n\n",
        "error: {\"message\":\"Rate limit reached\"}\ndata: [DONE]\n\n",
        r#"[{"error":{"code":429,"message":"Rate limit \u0072eached"}}]"#,
        r#"{"object":"error","message":"Rate limit reached","type":"RateLimitError","code":429}"#,
    ];
    for format in DIALECTS {
        for body in bodies {
            let stream = checked(format, body);
            let failure = stream.outcome().failure().unwrap();
            assert_eq!(
                (failure.code, failure.message),
                (Code::RATE_LIMIT, "Rate limit reached"),
                "{body}"
            );
        }
    }
}

#[test]
fn an_error_keeps_the_content_and_usage_of_its_event() {
    let body = events(json!([{
        "choices": [{ "delta": { "content": "Hi" }, "error": { "code": 502 }, "finish_reason": "stop" }],
        "usage": { "prompt_tokens": 3, "completion_tokens": 1 },
    }, "[DONE]"]));
    let stream = checked(Format::OpenAiChat, body);
    assert_eq!((verdict(&stream), blocks(&stream)), ("SERVER".into(), json!(["Hi"])));
    assert_eq!(stream.reply().usage(), Some(Usage::new(3, 1)));
}

#[test]
fn googles_details_name_the_window_and_the_delay() {
    let violation = |id| json!({ "quotaMetric": "x".repeat(200), "quotaId": id });
    let body = json!({ "error": {
        "code": 429,
        "message": "You exceeded your current quota. ".repeat(30),
        "status": "RESOURCE_EXHAUSTED",
        "details": [
            { "links": [{ "url": "y".repeat(2000) }] },
            { "violations": [violation("GenerateRequestsPerMinutePerProjectPerModel-FreeTier")] },
            { "retryDelay": "26s" },
        ],
    }});
    let stream = checked(Format::Gemini, format!("{body:#}"));
    let failure = stream.outcome().failure().unwrap();
    assert_eq!((failure.code, failure.provider_retry_after_ms), (Code::RATE_LIMIT, Some(26_000)));
}

#[test]
fn an_error_status_fails_the_stream_and_the_body_classifies_it() {
    let whole = sse([delta(json!({ "content": "Hi" })), stop("stop")]);
    for (status, body, code) in [
        (502, "<html>Bad gateway</html>", Code::SERVER),
        (401, "", Code::AUTH),
        (500, &whole, Code::SERVER),
        (400, "prompt is too long for the context window", Code::CONTEXT_WINDOW_EXCEEDED),
        (400, r#"{"errors":[{"title":"context length exceeded"}]}"#, Code::CONTEXT_WINDOW_EXCEEDED),
        (429, r#"{"error":{"code":"insufficient_quota","mess"#, Code::QUOTA),
    ] {
        let mut stream = heap(Format::OpenAiChat);
        let mut response = Response::new(status);
        (response.retry_after_ms, response.request_id) = (Some(1500), Some("req_1"));
        stream.set_response(&response);
        let stream = fed(stream, body.as_bytes());
        let failure = stream.outcome().failure().unwrap().validate().unwrap();
        assert_eq!((failure.code, failure.status), (code, Some(status)), "{body}");
        assert_eq!(
            (failure.provider_retry_after_ms, failure.request_id),
            (Some(1500), Some("req_1"))
        );
    }
}

#[test]
fn a_cancel_or_the_hosts_failure_keeps_text_and_usage() {
    let mut event = delta(json!({ "content": "Hi" }));
    event["usage"] = json!({ "prompt_tokens": 3, "completion_tokens": 1 });
    let mut cancelled = heap(Format::OpenAiChat);
    cancelled.feed((sse([event]) + "data: {").as_bytes()).unwrap();
    assert_eq!(cancelled.decoder().usage(), Some(Usage::new(3, 1)));
    assert!(!cancelled.decoder().marker_seen());

    let mut failed = cancelled.clone();
    cancelled.cancel();
    failed.fail(&Failure::new(Code::TRANSPORT, "connection reset").unwrap());
    assert!(matches!(cancelled.outcome(), Outcome::Interrupted(_)));
    assert_eq!(verdict(&failed), "TRANSPORT");
    for stream in [cancelled, failed] {
        assert_eq!(
            (blocks(&stream), stream.reply().usage()),
            (json!(["Hi"]), Some(Usage::new(3, 1)))
        );
        assert!(stream.reply().finish().is_some() && stream.violation_count() == 0);
    }
}

#[test]
fn typed_chunks_need_no_buffer_and_get_no_second_finish() {
    for &format in Format::ALL {
        let mut stream = chunkfold::ByteStream::new(format, chunkfold::Inline::<9, 1>::new(), []);
        stream.push(&Chunk::text_delta(0, "Hi")).unwrap();
        stream.push(&Chunk::finish(FinishKind::STOP)).unwrap();
        stream.end();
        assert!(matches!(stream.outcome(), Outcome::Completed) && stream.chunk_count() == 2);
    }
}

#[test]
fn the_decoder_itself_fails_a_reply_with_no_block() {
    let last = chunks(Format::OpenAiChat, [sse([stop("stop")]).as_bytes()]).pop().unwrap();
    assert!(last.contains("EMPTY_RESPONSE"), "{last}");
}

#[test]
fn a_reason_that_is_too_long_for_a_code_is_unknown() {
    for (len, code) in [(63, "X".repeat(63)), (64, "UNKNOWN".into()), (65, "UNKNOWN".into())] {
        assert_eq!(result(Format::OpenAiChat, sse([stop(&"x".repeat(len))]))[0], code);
    }
}

fn failure_message(body: &str) -> String {
    checked(Format::OpenAiChat, body).outcome().failure().unwrap().message.into()
}

#[test]
fn an_errors_message_is_the_best_that_the_body_has() {
    for body in [
        r#"{"message":"worse","error":"best"}"#,
        "worse\n{\"error\":{\"message\":\"best\"}}",
        "best\n{\"type\":\"error\"}",
        &format!(r#"{{"error":"{}best"}}"#, " ".repeat(400)),
    ] {
        assert_eq!(failure_message(body), "best", "{body}");
    }
}

#[test]
fn a_long_message_is_cut_between_characters_and_has_no_hole() {
    for len in [343, 346, 349, 351] {
        let text = "x".repeat(len) + "😀y😀y😀y";
        let message = failure_message(&json!({ "error": text }).to_string());
        assert!(text.starts_with(&message) && message.len() > 340, "{message}");
    }
}
