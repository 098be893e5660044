//! The peers' readers of the dialects that are no target of a translation.

use base64::Engine;
use chunkfold::Format;
use serde::Deserialize;

use super::{Maybe, Parser, Reader, text};

impl Reader {
    /// Reads a body that is not server-sent events.
    pub(super) fn unframe<'a, P: Parser>(
        &mut self,
        format: Format,
        pieces: impl Iterator<Item = &'a [u8]>,
    ) {
        let (mut lines, mut room) = (std::mem::take(&mut self.lines), [0; 4096]);
        for piece in pieces {
            if format == Format::Ollama {
                lines.each(piece, |line| self.event::<P>(format, line));
                continue;
            }
            lines.frames(piece, |event_type, payload| match event_type {
                b"chunk" => {
                    let chunk: Chunk<'_> = P::parse(payload).unwrap();
                    let engine = base64::engine::general_purpose::STANDARD;
                    let len = engine.decode_slice(chunk.bytes, &mut room).unwrap();
                    self.event::<P>(Format::Anthropic, &room[..len]);
                }
                _ => self.converse(event_type, P::parse(payload).unwrap()),
            });
        }
        self.lines = lines;
    }

    fn converse(&mut self, event_type: &[u8], event: ConverseEvent<'_>) {
        let index = event.content_block_index;
        if let Some(call) = event.start.and_then(|start| start.tool_use)
            && text(&call.kind) != "server_tool_use"
        {
            self.open_call(index, &call.tool_use_id, &call.name);
        }
        if let Some(delta) = event.delta {
            self.reply.text += text(&delta.text);
            delta.reasoning_content.iter().for_each(|it| self.reply.reasoning += text(&it.text));
            delta.tool_use.iter().for_each(|call| self.add_arguments(index, text(&call.input)));
        }
        event.usage.iter().for_each(|usage| self.reply.output_tokens = usage.output_tokens);
        self.stopped |= event_type == b"messageStop";
    }

    pub(super) fn interactions(&mut self, event: InteractionsEvent<'_>) {
        if let Some(step) = event.step.filter(|step| step.kind == "function_call") {
            self.open_call(event.index, &step.id, &step.name);
        }
        if let Some(delta) = event.delta {
            self.reply.text += text(&delta.text);
            delta.content.iter().for_each(|it| self.reply.reasoning += text(&it.text));
            if let Some(Arguments::Piece(piece)) = delta.arguments {
                self.add_arguments(event.index, &piece);
            }
        }
        if let Some(usage) = event.interaction.and_then(|it| it.usage) {
            self.reply.output_tokens = usage.total_output_tokens;
        }
        self.stopped |= event.event_type == "interaction.completed";
    }

    pub(super) fn ollama<A: AsRef<str>>(&mut self, line: OllamaLine<'_, A>) {
        self.reply.text += text(&line.message.content);
        self.reply.reasoning += text(&line.message.thinking);
        for call in line.message.tool_calls.into_iter().flatten() {
            self.open_call(0, &call.id, &call.function.name);
            self.add_arguments(0, call.function.arguments.as_ref());
        }
        (self.reply.output_tokens, self.stopped) = (line.eval_count, line.done);
    }

    /// The lists of `message-start` are objects in every other event, so it is not read.
    pub(super) fn cohere(&mut self, event: CohereEvent<'_>) {
        let Some(delta) = event.delta else { return };
        if let Some(message) = delta.message {
            if let Some(content) = message.content {
                self.reply.text += text(&content.text);
                self.reply.reasoning += text(&content.thinking);
            }
            self.reply.reasoning += text(&message.tool_plan);
            if let Some(call) = message.tool_calls {
                if event.kind == "tool-call-start" {
                    self.open_call(event.index, &call.id, &call.function.name);
                }
                self.add_arguments(event.index, text(&call.function.arguments));
            }
        }
        if let Some(tokens) = delta.usage.and_then(|usage| usage.tokens) {
            self.reply.output_tokens = tokens.output_tokens;
        }
        self.stopped |= event.kind == "message-end";
    }
}

#[derive(Deserialize)]
struct Chunk<'a> {
    bytes: &'a str,
}

#[derive(Deserialize)]
struct Prose<'a> {
    #[serde(borrow)]
    text: Maybe<'a>,
    thinking: Maybe<'a>,
}

#[derive(Deserialize)]
struct Output {
    #[serde(alias = "outputTokens")]
    output_tokens: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConverseEvent<'a> {
    #[serde(default)]
    content_block_index: i64,
    #[serde(borrow)]
    start: Option<ConverseBlock<'a>>,
    delta: Option<ConverseBlock<'a>>,
    usage: Option<Output>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConverseBlock<'a> {
    #[serde(borrow)]
    text: Maybe<'a>,
    reasoning_content: Option<Prose<'a>>,
    tool_use: Option<ToolUse<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolUse<'a> {
    #[serde(borrow, rename = "type")]
    kind: Maybe<'a>,
    tool_use_id: Maybe<'a>,
    name: Maybe<'a>,
    input: Maybe<'a>,
}

#[derive(Deserialize)]
pub(super) struct InteractionsEvent<'a> {
    event_type: &'a str,
    #[serde(default)]
    index: i64,
    #[serde(borrow)]
    step: Option<Step<'a>>,
    delta: Option<StepDelta<'a>>,
    interaction: Option<Interaction>,
}

#[derive(Deserialize)]
struct Step<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(borrow)]
    id: Maybe<'a>,
    name: Maybe<'a>,
}

#[derive(Deserialize)]
struct StepDelta<'a> {
    #[serde(borrow)]
    text: Maybe<'a>,
    content: Option<Prose<'a>>,
    arguments: Option<Arguments>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Arguments {
    Piece(String),
    OfServer(serde::de::IgnoredAny),
}

#[derive(Deserialize)]
struct Interaction {
    usage: Option<InteractionUsage>,
}

#[derive(Deserialize)]
struct InteractionUsage {
    total_output_tokens: u64,
}

#[derive(Deserialize)]
pub(super) struct OllamaLine<'a, A> {
    #[serde(borrow)]
    message: OllamaMessage<'a, A>,
    done: bool,
    #[serde(default)]
    eval_count: u64,
}

#[derive(Deserialize)]
struct OllamaMessage<'a, A> {
    #[serde(borrow)]
    content: Maybe<'a>,
    thinking: Maybe<'a>,
    tool_calls: Option<Vec<Call<'a, A>>>,
}

#[derive(Deserialize)]
struct Call<'a, A> {
    #[serde(borrow)]
    id: Maybe<'a>,
    function: Function<'a, A>,
}

#[derive(Deserialize)]
struct Function<'a, A> {
    #[serde(borrow)]
    name: Maybe<'a>,
    arguments: A,
}

#[derive(Deserialize)]
pub(super) struct CohereEvent<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(default)]
    index: i64,
    #[serde(borrow)]
    delta: Option<CohereDelta<'a>>,
}

#[derive(Deserialize)]
struct CohereDelta<'a> {
    #[serde(borrow)]
    message: Option<CohereMessage<'a>>,
    usage: Option<CohereUsage>,
}

#[derive(Deserialize)]
struct CohereMessage<'a> {
    #[serde(borrow)]
    content: Option<Prose<'a>>,
    tool_plan: Maybe<'a>,
    tool_calls: Option<Call<'a, Maybe<'a>>>,
}

#[derive(Deserialize)]
struct CohereUsage {
    tokens: Option<Output>,
}
