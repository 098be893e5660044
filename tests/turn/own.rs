//! A reply goes back to its provider as it came.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn anthropic_content_goes_back_whole() {
    let content = json!([
        { "type": "thinking", "thinking": "Hm\n", "signature": "a/b+" },
        { "type": "redacted_thinking", "data": "c" },
        { "type": "server_tool_use", "id": "s", "name": "web_search", "input": { "q": 1 } },
        { "type": "text", "text": "\"Hi\"", "citations": [{ "type": "a" }, { "type": "b" }] },
        { "type": "text", "text": " " },
        { "type": "tool_use", "id": "call-5", "name": "f", "input": { "a": [] }, "toolset_name": "t", "caller": { "type": "direct" } },
    ]);
    assert_eq!(turn(&anthropic(&content, "tool_use"), ANTHROPIC), wanted(ANTHROPIC, content, ""));
}

#[test]
fn a_signature_keeps_its_spelling() {
    let content = r#"[{"type":"thinking","thinking":"","signature":"a\/\u0041=="},{"type":"text","text":"."}]"#;
    let body = format!(r#"{{"type":"message","content":{content},"stop_reason":"end_turn"}}"#);
    assert!(decode(ANTHROPIC, body).turn(ANTHROPIC).unwrap().contains(content));
}

#[test]
fn anthropic_gets_nothing_that_it_would_refuse() {
    let cited = |citations| json!({ "type": "text", "text": "Hi", "citations": citations });
    let content = json!([
        { "type": "thinking", "thinking": "Unsigned", "signature": "" },
        { "type": "text", "text": "" },
        { "type": "server_tool_use", "id": "s", "incomplete": true },
        with(cited(json!([{ "file_id": null }, { "a": 1, "file_id": "f" }, { "file_id": 1, "z": 2 }])), json!({ "vendor": 1 })),
    ]);
    let sent = json!([cited(json!([{}, { "a": 1 }, { "z": 2 }]))]);
    let got = turn(&anthropic(&content, "end_turn"), ANTHROPIC);
    assert_eq!(got, wanted(ANTHROPIC, sent, "opaque 1, reasoning 1"));
}

fn message(parts: Value) -> Value {
    json!({ "type": "message", "id": "m", "role": "assistant", "status": "completed", "content": parts })
}

fn output_text(text: &str) -> Value {
    json!({ "type": "output_text", "text": text, "annotations": [] })
}

#[test]
fn responses_items_go_back_whole() {
    let summary = |text| json!({ "type": "summary_text", "text": text });
    let thought =
        |members| with(json!({ "type": "reasoning", "id": "rs", "summary": [] }), members);
    let output = json!([
        thought(json!({ "summary": [summary("One"), summary("Two")], "encrypted_content": "e" })),
        thought(json!({ "summary": [summary("One")], "content": [] })),
        thought(json!({ "content": [{ "type": "reasoning_text", "text": "Raw" }] })),
        thought(json!({})),
        { "type": "web_search_call", "id": "ws", "status": "completed" },
        with(message(json!([output_text("Hi")])), json!({ "phase": "commentary" })),
        message(json!([output_text("Well"), { "type": "refusal", "refusal": "No" }])),
        message(json!([{ "type": "refusal", "refusal": "No" }])),
        { "type": "function_call", "id": "fc", "call_id": "a", "name": "f", "arguments": "{ }", "namespace": "n" },
    ]);
    assert_eq!(turn(&responses(&output), RESPONSES), (output, String::new()));
}

#[test]
fn responses_gets_nothing_that_it_would_refuse() {
    let thought = json!({ "type": "reasoning", "id": "rs", "summary": [] });
    let output = json!([
        { "type": "compaction", "id": "c", "created_by": "x" },
        { "type": "message", "id": "m", "content": [{ "type": "output_text", "text": "Hi" }], "status": "done", "vendor": 1 },
        thought,
        { "type": "function_call", "call_id": "a", "arguments": "{}" },
    ]);
    let sent = json!([{ "type": "compaction", "id": "c" }, message(json!([output_text("Hi")]))]);
    assert_eq!(turn(&responses(&output), RESPONSES), (sent, "reasoning 1, call 1".into()));
}

#[test]
fn a_responses_item_that_never_closed_gets_its_text() {
    let pairs = [
        (reasoning("Hm"), json!({ "type": "reasoning", "id": "rs", "summary": [] })),
        (text("Hi"), message(json!([output_text("")]))),
    ];
    let summary = json!([{ "type": "summary_text", "text": "Hm" }]);
    let sent = json!([
        { "type": "reasoning", "id": "rs", "summary": summary },
        message(json!([output_text("Hi")])),
    ]);
    assert_eq!(turn(&stored(response(RESPONSES), &pairs, "stop"), RESPONSES).0, sent);
}

#[test]
fn gemini_parts_go_back_whole() {
    let parts = json!([
        { "text": "Hm", "thought": true },
        { "text": "Hi", "thoughtSignature": "a" },
        { "text": "", "thoughtSignature": "b" },
        { "executableCode": { "code": "1" }, "thoughtSignature": "c" },
        { "functionCall": { "name": "f", "args": { "b": 1 } } },
        { "functionCall": { "name": "f", "id": "i", "args": {} }, "thoughtSignature": "d" },
    ]);
    assert_eq!(turn(&gemini(&parts), GEMINI), wanted(GEMINI, parts, ""));
}

#[test]
fn a_chat_message_goes_back_whole() {
    let extra = json!({ "extra_content": { "google": { "thought_signature": "g" } } });
    let details = json!({ "reasoning_details": [
        { "type": "reasoning.text", "text": "Hm", "signature": "s", "format": "v1", "index": 0 },
        { "type": "reasoning.summary", "summary": "So", "index": 1 },
        { "type": "reasoning.encrypted", "data": "d", "id": "rs", "index": 2 },
    ] });
    let blocks = json!({ "thinking_blocks": [
        { "type": "thinking", "thinking": "Hm", "signature": "s" },
        { "type": "redacted_thinking", "data": "d" },
    ] });
    let custom = json!({ "id": "c", "type": "custom", "custom": { "name": "g", "input": "x" } });
    let calls = json!([with(chat_call("a", "{ }"), extra.clone()), custom]);
    for members in [details, blocks, extra, json!({ "reasoning_content": "Hm\n" })] {
        let message = with(json!({ "content": "Hi", "tool_calls": calls }), members);
        assert_eq!(turn(&chat(message.clone()), CHAT), wanted(CHAT, message, ""));
    }
}

#[test]
fn chat_gets_nothing_that_it_would_refuse() {
    let message = json!({
        "content": "Hi",
        "annotations": [{ "type": "url_citation" }],
        "images": [{ "type": "image_url" }],
        "tool_calls": [with(chat_call("a", ""), json!({ "index": 0, "vendor": 1 }))],
    });
    let sent = json!({ "content": "Hi", "tool_calls": [chat_call("a", "{}")] });
    assert_eq!(turn(&chat(message), CHAT), wanted(CHAT, sent, "opaque 1"));
}

#[test]
fn chat_reasoning_returns_under_the_key_that_it_came_in() {
    let pairs = [reasoning("H"), text("Hi"), reasoning("m")].map(|block| (block, Value::Null));
    let detail = |text| json!({ "type": "reasoning.text", "text": text });
    for (key, members) in [
        (json!(null), json!({ "reasoning_content": "Hm" })),
        (json!("role"), json!({ "reasoning_content": "Hm" })),
        (json!("reasoning"), json!({ "reasoning": "Hm" })),
        (json!("reasoning_text"), json!({ "reasoning_text": "Hm" })),
        (json!("reasoning_details"), json!({ "reasoning_details": [detail("H"), detail("m")] })),
    ] {
        let reply = stored(with(response(CHAT), json!({ "reasoningKey": key })), &pairs, "stop");
        assert_eq!(turn(&reply, CHAT), wanted(CHAT, with(members, json!({ "content": "Hi" })), ""));
    }
}

#[test]
fn a_missing_id_is_made_up_anew_for_each_reply_and_call() {
    let ids = |reply_id| {
        let pairs = [call("call-0", "f", ""), call("", "f", "")].map(|call| (call, Value::Null));
        let reply = stored(with(response(CHAT), json!({ "id": reply_id })), &pairs, "stop");
        [0, 1].map(|at| turn(&reply, CHAT).0[0]["tool_calls"][at]["id"].to_string())
    };
    let all = std::collections::HashSet::<_>::from_iter([ids("a"), ids("b"), ids("a")].concat());
    assert!(all.len() == 4 && all.iter().all(|id| id.starts_with("\"call_")), "{all:?}");
}

#[test]
fn chat_gets_back_what_only_its_provider_can_read() {
    let record =
        json!({ "type": "reasoning.server_tool_call", "tool_name": "search", "result": "r" });
    for (message, loss) in [
        (
            json!({ "content": "Hi", "reasoning_text": "Hm", "reasoning_opaque": "o" }),
            "signature 1, reasoning 1",
        ),
        (json!({ "content": "Hi", "reasoning_opaque": "o" }), "signature 1"),
        (json!({ "content": "Hi", "reasoning_details": [record] }), "metadata 1"),
        (json!({ "content": "Hi", "audio": { "id": "a" } }), "signature 1"),
        (json!({ "content": "", "audio": { "id": "a" } }), "signature 1"),
    ] {
        let reply = chat(message.clone());
        assert_eq!(turn(&reply, CHAT), wanted(CHAT, message, ""));
        assert_eq!(turn(&reply, RESPONSES).1, loss);
    }
}
