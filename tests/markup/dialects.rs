//! Every dialect has markup, and so do turns and translations.

use chunkfold::{Format, Growing, Markup, ToolSet, Translator};
use serde_json::{Value, json};

use crate::laws::{Heap, body, checked, event, fed, finish, heap, summary};
use crate::write::{call, removal, remove};

const DIALECTS: [Format; 4] =
    [Format::OpenAiChat, Format::Anthropic, Format::OpenAiResponses, Format::Gemini];
const MARKUP: Markup = Markup::THINK.with(Markup::GLM);

type Translating = Translator<Growing, Growing, Growing>;

fn translator(from: Format, to: Format, markup: Markup) -> Translating {
    let mut it =
        Translator::new(from, to, Growing::default(), Growing::default(), Growing::default());
    assert!(it.set_markup(markup));
    it
}

fn translated(it: &mut Translating, tools: Option<&ToolSet<Vec<u8>>>, body: &str) -> String {
    let (mut all, mut out) = (Vec::new(), vec![0; 1 << 16]);
    for piece in [body.as_bytes(), &[]] {
        if piece.is_empty() {
            it.end();
        }
        let (_, written) = match tools {
            Some(tools) => it.feed_against(tools, piece, &mut out),
            None => it.feed(piece, &mut out),
        };
        assert!(written.is_done);
        all.extend(&out[..written.len]);
    }
    String::from_utf8(all).unwrap()
}

/// A reply of this text, as a server with no parser sends it.
fn unparsed(format: Format, text: &str) -> String {
    let chat = body(text, std::iter::repeat(6), "stop");
    translated(&mut translator(Format::OpenAiChat, format, Markup::NONE), None, &chat)
}

fn sse(events: Value) -> String {
    events.as_array().unwrap().iter().map(|event| format!("data: {event}\n\n")).collect()
}

fn entries(stream: &Heap) -> Value {
    let state = stream.reply().replay_state().unwrap().to_string();
    serde_json::from_str::<Value>(&state).unwrap()["blocks"].take()
}

#[test]
fn any_dialect_is_read_and_translated_to_any() {
    let text = format!("<think>Hm.</think>Sure.{} <", remove(Markup::GLM));
    let want = json!(["tool-calls", { "reasoning": "Hm." }, "Sure. <", removal()]);
    for from in DIALECTS {
        let body = unparsed(from, &text);
        let stream = checked(from, MARKUP, &body);
        assert_eq!(summary(&stream), want, "{from}");
        for to in DIALECTS {
            let written = translated(&mut translator(from, to, MARKUP), None, &body);
            assert_eq!(summary(&fed(heap(to, Markup::NONE), &written)), want, "{from} to {to}");
            let turn = stream.turn(to).unwrap();
            assert!(turn.contains("\"rm\"") && turn.contains("\"Sure. <\""), "{turn}");
            assert!(!turn.contains("<tool_call>") && !turn.contains("<think>"), "{turn}");
        }
    }
}

#[test]
#[cfg(feature = "ollama")]
fn a_dialect_that_cannot_be_written_is_read_too() {
    let line = |text: &str, done| {
        json!({ "message": { "content": text }, "done": done }).to_string() + "\n"
    };
    let body =
        line("<think>Hm.</th", false) + &line("ink>", false) + &line(&remove(Markup::GLM), true);
    let stream = checked(Format::Ollama, MARKUP, &body);
    assert_eq!(summary(&stream), json!(["tool-calls", { "reasoning": "Hm." }, removal()]));
}

#[test]
fn a_reply_that_was_not_streamed_is_read() {
    let message = json!({ "content": format!("<think>Hm.</think>{}", remove(Markup::GLM)) });
    let reply = json!({ "choices": [{ "message": message, "finish_reason": "stop" }] });
    let stream = checked(Format::OpenAiChat, MARKUP, &reply.to_string());
    assert_eq!(summary(&stream), json!(["tool-calls", { "reasoning": "Hm." }, removal()]));
}

#[test]
fn the_servers_own_reasoning_is_not_searched() {
    let thought = json!({ "reasoning_content": remove(Markup::GLM), "content": "No." });
    let body = event(thought) + &finish("stop");
    let want = json!(["completed", { "reasoning": remove(Markup::GLM) }, "No."]);
    assert_eq!(summary(&checked(Format::OpenAiChat, MARKUP, &body)), want);
}

#[test]
fn each_signature_stays_with_its_block_though_a_tag_spans_them() {
    let part = |text: &str, signature: &str| json!({ "candidates": [{ "content": { "parts": [{ "text": text, "thoughtSignature": signature }] } }] });
    let end = json!({ "candidates": [{ "finishReason": "STOP" }] });
    let parts = [
        part("<think>Hm.</think>A<tool_", "one"),
        part("call>ls</tool_call>", "two"),
        part("B", "three"),
        end,
    ];
    let stream = checked(Format::Gemini, MARKUP, &sse(json!(parts)));
    assert_eq!(
        summary(&stream),
        json!(["tool-calls", { "reasoning": "Hm." }, "A", "", "B", ["ls", {}]])
    );
    let signed = |signature| json!({ "thoughtSignature": signature });
    assert_eq!(
        entries(&stream),
        json!([null, signed("one"), signed("two"), signed("three"), null])
    );
}

#[test]
fn a_call_from_before_a_fallback_does_not_run() {
    let start = |index, block| json!({ "type": "content_block_start", "index": index, "content_block": block });
    let body = sse(json!([
        { "type": "message_start", "message": { "id": "m" } },
        start(0, json!({ "type": "text", "text": remove(Markup::GLM) })),
        start(1, json!({ "type": "fallback" })),
        start(2, json!({ "type": "text", "text": "No." })),
        { "type": "message_delta", "delta": { "stop_reason": "end_turn" } },
        { "type": "message_stop" },
    ]));
    let stream = checked(Format::Anthropic, MARKUP, &body);
    assert_eq!(summary(&stream), json!(["completed", { "type": "fallback" }, "No."]));
}

#[test]
fn a_translator_types_values_by_its_tools_and_forgets_both_at_a_reset() {
    let (chat, mut tools) = (Format::OpenAiChat, ToolSet::growing());
    tools.add(r#"{"name":"f","parameters":{"properties":{"k":{"type":"string"}}}}"#).unwrap();
    let text = call(Markup::GLM, "f", &[("k", "4")]);
    let read = |written: String| summary(&fed(heap(chat, Markup::NONE), &written));
    let (mut it, body) = (translator(chat, chat, MARKUP), unparsed(chat, &text));
    assert_eq!(read(translated(&mut it, Some(&tools), &body))[1], json!(["f", { "k": "4" }]));
    it.reset(chat, chat);
    it.set_markup(MARKUP);
    assert_eq!(read(translated(&mut it, None, &body))[1], json!(["f", { "k": 4 }]));
    it.reset(chat, chat);
    assert_eq!(read(translated(&mut it, None, &body))[1], text);
}

#[test]
fn a_translation_has_no_part_of_a_reply_with_a_cut_call_as_a_call() {
    let text = remove(Markup::GLM) + "<tool_call>rm<arg_key>dir";
    let (chat, to) = (Format::OpenAiChat, Format::Anthropic);
    let written = translated(&mut translator(chat, to, MARKUP), None, &unparsed(chat, &text));
    assert!(written.contains("event: error") && !written.contains("tool_use"), "{written}");
}

#[test]
fn the_servers_own_reasoning_counts_alone_and_beside_text() {
    let thought = "One line,\nand then another, which together are longer than the text.";
    for text in ["", "No."] {
        let body = event(json!({ "content": text, "reasoning": thought })) + &finish("stop");
        let reply = summary(&checked(Format::OpenAiChat, MARKUP, &body));
        assert_eq!(reply[1], json!({ "reasoning": thought }));
    }
}
