//! What a careful programmer would write to translate text and calls without chunkfold: the
//! sonic-rs reader, and borrowed structs that serde_json writes into one reused buffer.

use std::slice::Chunks;

use chunkfold::Format;
use serde::Serialize;
use serde::de::IgnoredAny;

use crate::peers::Reader;

/// It reads neither, so they stand for a provider's.
const ID: &str = "chatcmpl-9f2KqLmN3pQrStUvWxYz01234";
const MODEL: &str = "model-2026-01-01";

/// Text goes out as it comes, and calls at the end, once their arguments are seen to be JSON.
pub fn translate(
    reader: &mut Reader,
    [from, to]: [Format; 2],
    pieces: Chunks<'_, u8>,
    out: &mut Vec<u8>,
) {
    out.clear();
    match to {
        Format::Anthropic => run(reader, from, pieces, Anthropic { out, blocks: 0, open: None }),
        _ => run(reader, from, pieces, Chat(out)),
    }
}

fn run(reader: &mut Reader, from: Format, pieces: Chunks<'_, u8>, mut target: impl Target) {
    target.begin();
    reader.sonic_with(from, pieces, |reply| {
        for (is_text, text) in [(false, &mut reply.reasoning), (true, &mut reply.text)] {
            if !text.is_empty() {
                target.prose(is_text, text);
                text.clear();
            }
        }
    });
    for (index, (id, (name, arguments))) in reader.ids.iter().zip(&reader.reply.calls).enumerate() {
        let arguments = if arguments.is_empty() { "{}" } else { arguments };
        if sonic_rs::from_str::<IgnoredAny>(arguments).is_ok() {
            target.call(index, id, Function { name, arguments });
        }
    }
    target.end(!reader.ids.is_empty(), reader.reply.output_tokens);
}

trait Target {
    fn begin(&mut self);
    fn prose(&mut self, is_text: bool, text: &str);
    fn call(&mut self, index: usize, id: &str, function: Function<'_>);
    fn end(&mut self, has_calls: bool, output_tokens: u64);
}

fn data(out: &mut Vec<u8>, event: &impl Serialize) {
    out.extend_from_slice(b"data: ");
    serde_json::to_writer(&mut *out, event).unwrap();
    out.extend_from_slice(b"\n\n");
}

#[derive(Serialize)]
struct ChatChunk<'a> {
    id: &'a str,
    object: &'a str,
    created: u64,
    model: &'a str,
    choices: [Choice<'a>; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<ChatUsage>,
}

#[derive(Serialize)]
struct Choice<'a> {
    index: u8,
    delta: ChatDelta<'a>,
    finish_reason: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum ChatDelta<'a> {
    Role(&'a str),
    Content(&'a str),
    ReasoningContent(&'a str),
    ToolCalls([ChatCall<'a>; 1]),
}

#[derive(Serialize)]
struct ChatCall<'a> {
    index: usize,
    id: &'a str,
    r#type: &'a str,
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}

#[derive(Serialize)]
struct ChatUsage {
    completion_tokens: u64,
}

struct Chat<'a>(&'a mut Vec<u8>);

impl Chat<'_> {
    fn chunk(
        &mut self,
        delta: ChatDelta<'_>,
        finish_reason: Option<&str>,
        usage: Option<ChatUsage>,
    ) {
        let (object, choices) =
            ("chat.completion.chunk", [Choice { index: 0, delta, finish_reason }]);
        data(self.0, &ChatChunk { id: ID, object, created: 0, model: MODEL, choices, usage });
    }
}

impl Target for Chat<'_> {
    fn begin(&mut self) {
        self.chunk(ChatDelta::Role("assistant"), None, None);
    }

    fn prose(&mut self, is_text: bool, text: &str) {
        let delta = if is_text { ChatDelta::Content } else { ChatDelta::ReasoningContent };
        self.chunk(delta(text), None, None);
    }

    fn call(&mut self, index: usize, id: &str, function: Function<'_>) {
        self.chunk(
            ChatDelta::ToolCalls([ChatCall { index, id, r#type: "function", function }]),
            None,
            None,
        );
    }

    fn end(&mut self, has_calls: bool, completion_tokens: u64) {
        let reason = if has_calls { "tool_calls" } else { "stop" };
        self.chunk(ChatDelta::Content(""), Some(reason), Some(ChatUsage { completion_tokens }));
        self.0.extend_from_slice(b"data: [DONE]\n\n");
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event<'a> {
    MessageStart { message: Message<'a> },
    ContentBlockStart { index: usize, content_block: Part<'a> },
    ContentBlockDelta { index: usize, delta: Part<'a> },
    ContentBlockStop { index: usize },
    MessageDelta { delta: Stop<'a>, usage: Usage },
    MessageStop,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text { text: &'a str },
    Thinking { thinking: &'a str },
    ToolUse { id: &'a str, name: &'a str },
    TextDelta { text: &'a str },
    ThinkingDelta { thinking: &'a str },
    InputJsonDelta { partial_json: &'a str },
}

#[derive(Serialize)]
struct Message<'a> {
    id: &'a str,
    role: &'a str,
    model: &'a str,
}

#[derive(Serialize)]
struct Stop<'a> {
    stop_reason: &'a str,
}

#[derive(Serialize)]
struct Usage {
    output_tokens: u64,
}

struct Anthropic<'a> {
    out: &'a mut Vec<u8>,
    blocks: usize,
    /// Whether the open block is text.
    open: Option<bool>,
}

impl Anthropic<'_> {
    fn event(&mut self, line: &str, event: &Event<'_>) {
        self.out.extend_from_slice(line.as_bytes());
        data(self.out, event);
    }

    fn stop(&mut self) {
        if self.open.take().is_some() {
            self.event(
                "event: content_block_stop\n",
                &Event::ContentBlockStop { index: self.blocks },
            );
            self.blocks += 1;
        }
    }

    fn start(&mut self, is_text: bool, content_block: Part<'_>) {
        self.stop();
        self.event(
            "event: content_block_start\n",
            &Event::ContentBlockStart { index: self.blocks, content_block },
        );
        self.open = Some(is_text);
    }

    fn delta(&mut self, delta: Part<'_>) {
        self.event(
            "event: content_block_delta\n",
            &Event::ContentBlockDelta { index: self.blocks, delta },
        );
    }
}

impl Target for Anthropic<'_> {
    fn begin(&mut self) {
        let message = Message { id: ID, role: "assistant", model: MODEL };
        self.event("event: message_start\n", &Event::MessageStart { message });
    }

    fn prose(&mut self, is_text: bool, text: &str) {
        if self.open != Some(is_text) {
            self.start(
                is_text,
                if is_text { Part::Text { text: "" } } else { Part::Thinking { thinking: "" } },
            );
        }
        self.delta(if is_text {
            Part::TextDelta { text }
        } else {
            Part::ThinkingDelta { thinking: text }
        });
    }

    fn call(&mut self, _: usize, id: &str, function: Function<'_>) {
        self.start(false, Part::ToolUse { id, name: function.name });
        self.delta(Part::InputJsonDelta { partial_json: function.arguments });
    }

    fn end(&mut self, has_calls: bool, output_tokens: u64) {
        self.stop();
        let delta = Stop { stop_reason: if has_calls { "tool_use" } else { "end_turn" } };
        self.event(
            "event: message_delta\n",
            &Event::MessageDelta { delta, usage: Usage { output_tokens } },
        );
        self.event("event: message_stop\n", &Event::MessageStop);
    }
}
