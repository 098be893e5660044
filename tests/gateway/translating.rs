//! What goes out when, and in what shape.

use chunkfold::Format::{Anthropic, Chunks, Gemini, OpenAiChat, OpenAiResponses};
use chunkfold::*;
use serde_json::{Value, json};

use crate::bodies::*;
use crate::drive::*;

#[test]
fn text_is_live_until_the_first_call_and_then_all_waits() {
    for to in DIALECTS {
        let mut translator = translator(OpenAiChat, to);
        let mut pour = |piece: String| text(translator.pour(None, piece.as_bytes(), 64));
        assert!(pour(chat_text("before")).contains("before"), "{to}");
        let held = pour(chat_call(0, "a", "ls", "{}") + &chat_text("after"));
        assert!(!held.contains("\"ls\"") && !held.contains("after"), "{to}: {held}");
        let rest = pour(chat_end("tool_calls"));
        assert!(rest.find("\"ls\"").unwrap() < rest.find("after").unwrap(), "{to}: {rest}");
    }
}

#[test]
fn a_change_of_type_opens_a_new_block() {
    let thought = |text| chat_delta(json!({"reasoning_content": text}));
    let body = thought("a") + &chat_text("b") + &thought("c") + &chat_text("d") + &chat_end("stop");
    let written = read(Anthropic, &translator(OpenAiChat, Anthropic).run(body));
    let wanted = [Block::Reasoning("a"), Block::Text("b"), Block::Reasoning("c"), Block::Text("d")];
    assert_eq!(written.reply().blocks().collect::<Vec<_>>(), wanted);
}

#[test]
fn a_model_s_text_cannot_end_an_event_or_a_string() {
    let hostile = "\"}}]}\n\ndata: [DONE]\r\r\u{2028}\u{85}\x1b[2J\\";
    let arguments = format!("{{\r\n\r\n\"a\":{}\n\n}}", json!(hostile));
    let body = chat_text(hostile) + &chat_call(0, "a\"b", "l\"s", &arguments) + &chat_end("stop");
    for to in DIALECTS {
        let written = text(translator(OpenAiChat, to).run(&body));
        assert!(!written.contains(['\r', '\u{2028}', '\u{85}', '\x1b']), "{written}");
        let back = read(to, written.as_bytes());
        assert_eq!(back.reply().blocks().next(), Some(Block::Text(hostile)));
        let [call] = runnable(&back)[..] else { panic!("{written}") };
        assert_eq!(serde_json::from_str::<Value>(call.arguments).unwrap(), json!({"a": hostile}));
    }
}

#[test]
fn the_id_and_the_model_are_the_source_s_or_else_the_host_s() {
    let nameless =
        sse([json!({"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]})]);
    for (body, wanted) in
        [(chat_text("Hi") + &chat_end("stop"), ["r1", "m1"]), (nameless, ["h\"", "hm"])]
    {
        let mut translator = translator(OpenAiChat, OpenAiChat);
        translator.set_identity("h\"", "hm", 7);
        for event in events(&translator.run(body)) {
            assert_eq!([&event["id"], &event["model"]], wanted);
            assert_eq!(event["created"], 7);
        }
    }
}

fn turn(from: Format, body: &[u8], to: Format) -> Value {
    let json = Turn::new(to, Growing::default()).to_json(&read(from, body)).unwrap();
    serde_json::from_str(&json).unwrap()
}

#[test]
fn signatures_come_home_from_every_other_dialect() {
    let thinking = json!([{"type": "thinking", "thinking": "Hm", "signature": "c2ln"}, {"type": "text", "text": "Hi"}]);
    let summary = json!([{"type": "summary_text", "text": "Hm"}]);
    let items = json!([
        {"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": "c2ln"},
        {"type": "function_call", "call_id": "a", "name": "ls", "arguments": "{}"},
    ]);
    let detail = |more: &str| {
        chat_delta(
            json!({"reasoning_details": [{"type": "reasoning.text", "index": 0, more: "c2ln"}]}),
        )
    };
    let cases = [
        (Anthropic, anthropic(thinking, "end_turn", json!(null)), "/0/content/0/signature"),
        (OpenAiResponses, responses(items), "/0/encrypted_content"),
        (
            Gemini,
            gemini(json!([{"functionCall": {"name": "ls"}, "thoughtSignature": "c2ln"}])),
            "/0/parts/0/thoughtSignature",
        ),
        (
            OpenAiChat,
            detail("text") + &detail("signature") + &chat_text("Hi") + &chat_end("stop"),
            "/0/reasoning_details/0/signature",
        ),
    ];
    for (home, body, place) in cases {
        for abroad in DIALECTS.into_iter().filter(|&it| it != home) {
            let back = turn(abroad, &translator(home, abroad).run(&body), home);
            assert_eq!(back.pointer(place), Some(&json!("c2ln")), "{home} by {abroad}: {back}");
        }
    }
}

#[test]
fn a_signature_that_comes_after_other_text_gets_a_block_of_its_own() {
    let detail = |key: &str| {
        chat_delta(
            json!({"reasoning_details": [{"type": "reasoning.text", "index": 0, key: "c2ln"}]}),
        )
    };
    let body = detail("text") + &chat_text("Hi") + &detail("signature") + &chat_end("stop");
    let content = &whole(OpenAiChat, Anthropic, body)["content"];
    assert_eq!((&content[0]["signature"], &content[2]["thinking"]), (&json!(""), &json!("")));
    assert!(content[2]["signature"].as_str().unwrap().starts_with("eyJjaHVua2ZvbGQi"));
}

#[test]
fn a_namespace_is_written_where_the_target_has_one() {
    let call = ToolCall::new("a", "ls", "{}").with_namespace("files");
    for (to, key) in [(Anthropic, "toolset_name"), (OpenAiResponses, "namespace"), (Gemini, "")] {
        let mut translator = translator(Chunks, to);
        translator.push(&Chunk::block_end(0, Block::ToolCall(call)));
        translator.push(&Chunk::finish(FinishKind::TOOL_CALLS));
        assert_eq!(
            text(translator.run("")).contains(&format!("\"{key}\":\"files\"")),
            to != Gemini
        );
        assert_eq!(translator.losses().count(Loss::Metadata), u32::from(to == Gemini));
    }
}

#[test]
fn chunk_json_is_a_source() {
    let body = r#"{"type":"text-delta","index":0,"text":"\ud83d"} {"type":"text-delta","index":0,"text":"\ude00"}
        {"type":"block-end","index":0,"block":{"type":"text","text":"😀!"}} {"type":"finish","reason":{"kind":"stop"}}"#;
    assert_eq!(whole(Chunks, Anthropic, body)["content"], json!([{"type": "text", "text": "😀!"}]));
}

#[test]
fn what_the_client_must_run_waits_like_a_call() {
    let item = json!({"type": "custom_tool_call", "id": "c1", "call_id": "a", "name": "sh", "input": "rm"});
    let head = sse([json!({"type": "response.output_item.done", "output_index": 0, "item": item})]);
    let tail = sse([json!({"type": "response.completed", "response": {"status": "completed"}})]);
    assert!(
        !text(translator(OpenAiResponses, OpenAiResponses).run(&head)).contains("custom_tool_call")
    );
    let body = head + &tail;
    assert_eq!(whole(OpenAiResponses, OpenAiResponses, &body)["output"], json!([item]));
    assert_eq!(whole(OpenAiResponses, Anthropic, &body)["type"], "error");

    for (declared, is_let_through) in [(r#"["sh"]"#, true), (r#"["ls"]"#, false)] {
        let mut tools = ToolSet::growing();
        tools.add(declared).unwrap();
        let written = translator(OpenAiResponses, OpenAiResponses).run_with(
            Some(&tools),
            body.as_bytes(),
            9,
            99,
        );
        assert_eq!(text(written).contains("custom_tool_call"), is_let_through);
    }
}

#[test]
fn a_reset_starts_afresh() {
    let mut used = translator(OpenAiChat, OpenAiResponses);
    used.set_whole(true);
    used.pour(None, (chat_text("old") + &chat_call(0, "a", "rm", "{")).as_bytes(), 9);
    used.reset(Gemini, Anthropic);
    assert_eq!(used.run(with_call(Gemini)), translator(Gemini, Anthropic).run(with_call(Gemini)));
}

#[test]
fn a_signature_stays_with_its_block_though_the_event_opens_another() {
    let parts =
        json!([{"text": "Hm.", "thought": true, "thoughtSignature": "c2ln"}, {"text": "Hi"}]);
    let written = text(translator(Format::Gemini, Format::Gemini).run(gemini(parts)));
    assert!(written.find("c2ln").unwrap() < written.find("Hi").unwrap(), "{written}");
}
