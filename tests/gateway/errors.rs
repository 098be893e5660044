//! How a translated reply fails.

use chunkfold::Format::{Anthropic, Chunks, Gemini, OpenAiChat, OpenAiResponses};
use chunkfold::*;
use serde_json::{Value, json};

use crate::bodies::*;
use crate::drive::*;

/// What a client routes on, in the last event.
pub fn error_of(format: Format, body: &[u8]) -> Value {
    let pointer = match format {
        Anthropic => "/error/type",
        OpenAiResponses => "/response/error/code",
        _ => "/error/code",
    };
    events(body).last().unwrap().pointer(pointer).cloned().unwrap_or_default()
}

#[test]
fn each_code_has_its_name_in_each_dialect() {
    let table = [
        (Code::RATE_LIMIT, "rate_limit_exceeded", "rate_limit_error", 429),
        (Code::QUOTA, "insufficient_quota", "billing_error", 429),
        (Code::CONTEXT_WINDOW_EXCEEDED, "context_length_exceeded", "invalid_request_error", 400),
        (Code::INVALID_REQUEST, "invalid_request_error", "invalid_request_error", 400),
        (Code::TRANSPORT, "server_error", "api_error", 500),
    ];
    for (code, openai, anthropic, status) in table {
        for (to, wanted) in DIALECTS.into_iter().zip([
            json!(openai),
            json!(anthropic),
            json!(openai),
            json!(status),
        ]) {
            let mut translator = translator(OpenAiChat, to);
            let mut body = translator.pour(
                None,
                (chat_text("Hi") + &chat_call(0, "a", "ls", "{}")).as_bytes(),
                99,
            );
            translator.fail(&Failure::unchecked(code, "it \"broke\"\n"));
            body.extend(translator.pour(None, &[], 7));
            assert_eq!(error_of(to, &body), wanted, "{to}");
            assert_eq!((translator.failure().unwrap().code, translator.status()), (code, status));
            assert!(!has_call(&read(to, &body)) && text(body).contains(r#"it \"broke\"\n"#));
        }
    }
}

#[test]
fn a_cut_at_any_byte_lets_no_call_out_unless_the_source_would() {
    for (from, to) in DIALECTS.into_iter().zip([Gemini, OpenAiResponses, Anthropic, OpenAiChat]) {
        let body = with_call(from);
        for cut in (0..body.len()).map(|len| &body[..len]) {
            let (source, target) = (read(from, cut), read(to, &translator(from, to).run(cut)));
            assert_eq!(target.outcome().name(), source.outcome().name(), "{}", text(cut.into()));
            assert_eq!(has_call(&target), !runnable(&source).is_empty());
        }
    }
}

#[test]
fn one_rejected_call_stops_them_all() {
    let body =
        chat_call(0, "a", "ls", "{}") + &chat_call(1, "b", "rm", "{\"pa") + &chat_end("tool_calls");
    for to in DIALECTS {
        let mut translator = translator(OpenAiChat, to);
        assert!(!has_call(&read(to, &translator.run(&body))));
        assert_eq!(translator.failure().unwrap().code, Code::INVALID_ARGS);
    }
}

#[test]
fn a_tool_set_decides_which_calls_go_out() {
    let strict = r#"[{"name":"ls","parameters":{"properties":{"path":{"type":"number"}}}}]"#;
    for (declared, code) in [
        (r#"["ls"]"#, None),
        (r#"["rm"]"#, Some(Code::UNKNOWN_TOOL)),
        (strict, Some(Code::INVALID_ARGS)),
    ] {
        let (mut tools, mut translator) = (ToolSet::growing(), translator(Anthropic, Gemini));
        tools.add(declared).unwrap();
        let written = translator.run_with(Some(&tools), &with_call(Anthropic), 50, 50);
        assert_eq!(translator.failure().map(|failure| failure.code), code);
        assert_eq!(has_call(&read(Gemini, &written)), code.is_none());
    }
}

#[test]
fn forgetting_the_tool_set_fails_the_reply() {
    let (body, mut translator) = (with_call(OpenAiChat), translator(OpenAiChat, Gemini));
    translator.pour(Some(&ToolSet::growing()), &body[..9], 99);
    assert!(!has_call(&read(Gemini, &translator.run(&body[9..]))));
    assert_eq!(translator.failure().unwrap().code, Code::INVARIANT);
}

#[test]
fn an_error_status_gives_the_target_s_error_body() {
    let mut translator = translator(OpenAiChat, Anthropic);
    translator.set_whole(true);
    translator.set_response(&Response::new(429));
    let body: Value = serde_json::from_slice(&translator.run("Slow down")).unwrap();
    assert_eq!(
        body,
        json!({"type": "error", "error": {"type": "rate_limit_error", "message": "Slow down"}})
    );
    assert_eq!(translator.status(), 429);
}

#[test]
fn a_failure_after_the_end_changes_nothing() {
    let mut translator = translator(OpenAiChat, Anthropic);
    translator.run(with_call(OpenAiChat));
    translator.fail(&Failure::unchecked(Code::TRANSPORT, "the connection was reset"));
    assert_eq!((translator.run("more"), translator.failure()), (vec![], None));
}

#[test]
fn a_format_that_cannot_be_written_or_pushed_to_fails() {
    let mut unwritable = translator(OpenAiChat, Chunks);
    assert_eq!(unwritable.run(with_call(OpenAiChat)), b"");
    assert_eq!(unwritable.failure().unwrap().code, Code::NO_ADAPTER);

    let mut reading = translator(OpenAiChat, Gemini);
    reading.push(&Chunk::text_delta(0, "Hi"));
    assert_eq!(error_of(Gemini, &reading.run("")), 500);
}

#[test]
fn within_a_dialect_an_error_keeps_the_provider_s_type_and_code() {
    let openai = json!({"message": "No", "type": "tokens", "code": "slow_down"});
    let cases = [
        (Format::OpenAiChat, json!({"error": openai}), "/error", openai.clone()),
        (
            Format::Anthropic,
            json!({"type": "error", "error": {"type": "overloaded_error", "message": "No"}}),
            "/error",
            json!({"type": "overloaded_error", "message": "No"}),
        ),
        (
            Format::OpenAiResponses,
            json!({"type": "response.failed", "response": {"error": openai}}),
            "/response/error",
            openai.clone(),
        ),
        (
            Format::OpenAiResponses,
            json!({"type": "error", "code": "slow_down", "message": "No"}),
            "/response/error",
            json!({"code": "slow_down", "message": "No"}),
        ),
        (
            Format::Gemini,
            json!({"error": {"code": 503, "message": "No", "status": "UNAVAILABLE"}}),
            "/error",
            json!({"code": 503, "message": "No", "status": "UNAVAILABLE"}),
        ),
    ];
    for (format, event, place, error) in cases {
        let body = sse([event]);
        for piece in [1, usize::MAX] {
            let translated = translator(format, format).run_with(None, body.as_bytes(), piece, 64);
            for written in [translated, relay(format).run_with(None, body.as_bytes(), piece, 64)] {
                assert_eq!(events(&written).last().unwrap().pointer(place), Some(&error));
            }
        }
    }
}

#[test]
fn an_error_that_tells_of_a_filter_closes_the_open_block() {
    let error = json!({"error": {"code": "content_filter", "message": "No"}});
    let body = chat_text("Hi") + &sse([error]);
    for to in [Anthropic, OpenAiResponses, Gemini] {
        let mut translator = translator(OpenAiChat, to);
        let target = read(to, &translator.run(&body));
        assert_eq!(target.outcome().failure().unwrap().code, Code::CONTENT_FILTER);
        assert_eq!((translator.status(), target.reply().block(0)), (200, Some(Block::Text("Hi"))));
    }
}
