//! The blocks and the replay state of the dialects that are no target of a translation.

use chunkfold::Format;
use serde_json::{Value, json};

use crate::corpus::quirks;
use crate::drive::{assemble, blocks, checked, replay, result, verdict};
use crate::write::events;

const TEXT: &str = "The tank is \"half\" full, très bien.";

/// Each block beside its replay entry.
fn pairs(name: &str) -> Value {
    let case = quirks().into_iter().find(|case| case.name == name).unwrap();
    let stream = assemble(case.format, &case.body);
    let (blocks, state) = (blocks(&stream), replay(&stream));
    let entries = state["blocks"].as_array().unwrap();
    blocks
        .as_array()
        .unwrap()
        .iter()
        .zip(entries)
        .map(|(block, entry)| json!([block, entry]))
        .collect()
}

#[test]
fn converse_keeps_its_opaque_blocks_with_their_deltas_applied() {
    let call = json!({ "toolUseId": "tooluse_s", "name": "run_code", "type": "server_tool_use", "input": { "valve": 3 } });
    let content = json!([{ "text": "one" }, { "json": { "n": 2 } }]);
    let result = json!({ "toolUseId": "tooluse_s", "type": "run_code_result", "status": "success", "content": content });
    let got = pairs("bedrock-converse/opaque-blocks");
    let wanted = [
        json!({ "type": "redactedContent", "reasoningContent": { "redactedContent": "aGlkZGVu" } }),
        json!({ "type": "toolUse", "toolUse": call }),
        json!({ "type": "toolResult", "toolResult": result }),
        json!({ "type": "image", "image": { "format": "png", "source": { "bytes": "cG5n" } } }),
    ];
    wanted.iter().enumerate().for_each(|(at, block)| assert_eq!(got[at], json!([block, null])));
    assert_eq!((&got[4][0], &got[4][1]["citations"][0]["title"]), (&json!(TEXT), &json!("Log")));
}

#[test]
fn cohere_tells_the_plan_from_thinking_and_cites_blocks_that_have_ended() {
    let got = pairs("cohere/plain-calls");
    assert_eq!(got[0], json!([{ "reasoning": "Two steps. " }, null]));
    assert_eq!(got[1], json!([{ "reasoning": "I will open it." }, { "type": "tool_plan" }]));
    for name in ["cohere/citation-after-its-block", "cohere/whole"] {
        let got = pairs(name);
        assert_eq!(
            (&got[0][1], &got[1][1]["citations"][0]["text"]),
            (&Value::Null, &json!("tank"))
        );
    }
}

#[test]
fn interactions_has_a_block_for_each_step_and_each_medium() {
    let got = pairs("gemini-interactions/opaque-blocks");
    assert_eq!(got[0], json!([{ "reasoning": "" }, { "signature": "c2lnbmVk" }]));
    let search = json!({ "id": "s1", "type": "google_search_call", "arguments": { "queries": ["tank"] }, "signature": "c2VhcmNo" });
    assert_eq!(got[1][0], search);
    assert_eq!(got[2][0]["is_error"], false);
    assert_eq!(got[3][1]["annotations"][0]["title"], "Log");
    assert_eq!(got[4][0], json!({ "type": "image", "data": "cG5n", "mime_type": "image/png" }));
}

#[test]
fn ollama_gives_its_counts_to_the_replay_state_as_usage() {
    let line = r#"{"model":"m","message":{"content":"Hi"},"done":true,"eval_count":3,"prompt_eval_count":7}"#;
    let response = &replay(&checked(Format::Ollama, line))["response"];
    assert_eq!(response["usage"], json!({ "prompt_eval_count": 7, "eval_count": 3 }));
    assert_eq!((&response["model"], &response["stopReason"]), (&json!("m"), &Value::Null));
    // Only the last line's reason counts.
    let early = r#"{"message":{"content":"Hi"},"done":false,"done_reason":"stop"}"#;
    assert_eq!(verdict(&checked(Format::Ollama, early)), "STREAM_CLOSED");
}

#[test]
fn a_call_that_the_reply_answers_is_not_the_clients() {
    let steps = json!([
        { "type": "function_call", "id": "a", "name": "f", "arguments": {} },
        { "type": "function_result", "call_id": "a", "result": "1" },
    ]);
    let content = json!([
        { "toolUse": { "toolUseId": "a", "name": "f", "input": {} } },
        { "toolResult": { "toolUseId": "a", "content": [] } },
    ]);
    for (format, body) in [
        (Format::GeminiInteractions, json!({ "status": "completed", "steps": steps })),
        (
            Format::BedrockConverse,
            json!({ "output": { "message": { "content": content } }, "stopReason": "end_turn" }),
        ),
    ] {
        assert_eq!(verdict(&assemble(format, body.to_string())), "completed", "{format}");
    }
}

#[test]
fn a_whole_reply_passes_for_no_other_dialects() {
    for case in quirks().iter().filter(|case| case.name.ends_with("/whole")) {
        let is_anthropic = |it| matches!(it, Format::Anthropic | Format::BedrockAnthropic);
        for &format in Format::ALL[1..].iter().filter(|&&it| it != case.format) {
            let fails = assemble(format, &case.body).outcome().failure().is_some();
            assert!(
                fails || is_anthropic(format) && is_anthropic(case.format),
                "{} as {format}",
                case.name
            );
        }
    }
}

#[test]
fn arguments_that_could_be_another_calls_fail_the_stream() {
    let call = |kind: &str, index: Value, call: Value| json!({ "type": format!("tool-call-{kind}"), "index": index, "delta": { "message": { "tool_calls": call } } });
    let start =
        |index, id| call("start", json!(index), json!({ "id": id, "function": { "name": "f" } }));
    let end = json!({ "type": "message-end", "delta": { "finish_reason": "TOOL_CALL" } });
    for (index, id, name) in
        [(None, "", ""), (Some(0), "b", ""), (Some(0), "", "g"), (Some(2), "", "")]
    {
        let delta = json!({ "id": id, "function": { "name": name, "arguments": "{}" } });
        let body =
            events(json!([start(0, "a"), start(1, "b"), call("delta", json!(index), delta), end]));
        assert_eq!(result(Format::Cohere, body)[0], "MALFORMED_RESPONSE", "{index:?} {id} {name}");
    }
}

#[test]
fn a_meter_reads_a_whole_reply_with_long_lists() {
    let many = |item: Value| Value::from(vec![item; 300]);
    let function = json!({ "function": { "name": "f", "arguments": "{}" } });
    let cohere = json!({
        "content": many(json!({ "type": "text", "text": "a" })),
        "citations": many(json!({ "type": "TEXT_CONTENT", "content_index": 0 })),
        "tool_calls": many(function.clone()),
    });
    let cited = json!({ "content": many(json!({ "text": "a" })), "citations": many(json!({ "title": "t" })) });
    let mut content = many(json!({ "toolUse": { "name": "f", "input": {} } }));
    content[0] = json!({ "citationsContent": cited });
    let mut steps = many(json!({ "type": "function_call", "name": "f", "arguments": {} }));
    steps[0] = json!({ "type": "model_output", "content": many(json!({ "type": "text", "text": "a", "annotations": [{}, {}] })) });
    for (format, body) in [
        (
            Format::Cohere,
            json!({ "message": cohere, "finish_reason": "TOOL_CALL", "usage": { "tokens": { "input_tokens": 7 } } }),
        ),
        (
            Format::Ollama,
            json!({ "message": { "tool_calls": many(function) }, "done": true, "prompt_eval_count": 7 }),
        ),
        (
            Format::BedrockConverse,
            json!({ "output": { "message": { "content": content } }, "stopReason": "tool_use", "usage": { "inputTokens": 7 } }),
        ),
        (
            Format::GeminiInteractions,
            json!({ "status": "requires_action", "steps": steps, "usage": { "total_input_tokens": 7 } }),
        ),
    ] {
        let stream = checked(format, body.to_string());
        assert_eq!(verdict(&stream), "tool-calls", "{format}");
        assert_eq!(stream.reply().usage().unwrap().input_tokens, 7, "{format}");
    }
}

#[test]
fn a_meter_knows_a_whole_reply_by_a_list_of_any_length() {
    let call = json!({ "type": "function_call", "name": "f", "arguments": "{}" });
    for calls in (1..7).map(|count| vec![&call; count]) {
        for (format, body) in [
            (Format::GeminiInteractions, json!({ "status": "requires_action", "steps": calls })),
            (Format::OpenAiResponses, json!({ "output": calls })),
        ] {
            assert_eq!(verdict(&checked(format, body.to_string())), "tool-calls", "{format}");
        }
    }
}

#[test]
fn ollama_has_no_usage_without_counts() {
    let stream = checked(Format::Ollama, r#"{"message":{"content":"Hi"},"done":true}"#);
    assert_eq!(replay(&stream)["response"]["usage"], Value::Null);
}
