//! What a careful programmer would write without chunkfold: borrowed structs of only the needed
//! fields, read by sonic-rs or serde_json.

#[path = "further.rs"]
mod further;

use std::borrow::Cow;
use std::convert::Infallible;

use chunkfold::Format;
use eventsource_stream::Eventsource;
use futures_util::{FutureExt, StreamExt, stream};
use serde::Deserialize;

use crate::lines::Lines;

/// What every contender must agree on.
#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    pub reasoning: String,
    /// Each call's name and arguments.
    pub calls: Vec<(String, String)>,
    pub output_tokens: u64,
}

#[derive(Default)]
pub struct Reader {
    pub reply: Reply,
    pub ids: Vec<String>,
    /// The provider's index of each call.
    keys: Vec<i64>,
    stopped: bool,
    lines: Lines,
}

impl Reader {
    pub fn sonic(&mut self, format: Format, pieces: &[&[u8]]) {
        self.sonic_with(format, pieces.iter().copied(), |_| {});
    }

    /// Shows the reply after each event.
    pub fn sonic_with<'a>(
        &mut self,
        format: Format,
        pieces: impl Iterator<Item = &'a [u8]>,
        mut see: impl FnMut(&mut Reply),
    ) {
        self.clear();
        if !is_sse(format) {
            return self.unframe::<Sonic>(format, pieces);
        }
        let mut lines = std::mem::take(&mut self.lines);
        for piece in pieces.chain([&b"\n"[..]]) {
            lines.data(piece, |data| {
                self.event::<Sonic>(format, data);
                see(&mut self.reply);
            });
        }
        self.lines = lines;
    }

    pub fn eventsource(&mut self, format: Format, pieces: &[&[u8]]) {
        self.clear();
        if !is_sse(format) {
            return self.unframe::<SerdeJson>(format, pieces.iter().copied());
        }
        let mut events = stream::iter(pieces.iter().map(Ok::<_, Infallible>)).eventsource();
        while let Some(Some(Ok(event))) = events.next().now_or_never() {
            self.event::<SerdeJson>(format, event.data.as_bytes());
        }
    }

    fn clear(&mut self) {
        self.reply.text.clear();
        self.reply.reasoning.clear();
        self.reply.calls.clear();
        self.ids.clear();
        self.keys.clear();
        (self.reply.output_tokens, self.stopped) = (0, false);
    }

    fn event<P: Parser>(&mut self, format: Format, data: &[u8]) {
        match format {
            _ if data.starts_with(b"[DONE]") => None,
            Format::OpenAiChat => P::parse(data).map(|event| self.chat(event)),
            Format::Anthropic => P::parse(data).map(|event| self.anthropic(event)),
            Format::OpenAiResponses => P::parse(data).map(|event| self.responses(event)),
            Format::GeminiInteractions => P::parse(data).map(|event| self.interactions(event)),
            Format::Ollama => P::parse(data).map(|line| self.ollama::<P::Raw<'_>>(line)),
            Format::Cohere => P::parse(data).map(|event| self.cohere(event)),
            _ => P::parse(data).map(|event| self.gemini::<P::Raw<'_>>(event)),
        };
    }

    fn open_call(&mut self, key: i64, id: &Maybe<'_>, name: &Maybe<'_>) {
        self.keys.push(key);
        self.ids.push(text(id).into());
        self.reply.calls.push((text(name).into(), String::new()));
    }

    fn add_arguments(&mut self, key: i64, arguments: &str) {
        if let Some(position) = self.keys.iter().rposition(|&known| known == key) {
            self.reply.calls[position].1 += arguments;
        }
    }

    fn chat(&mut self, event: ChatEvent<'_>) {
        if let Some(usage) = event.usage {
            self.reply.output_tokens = usage.completion_tokens;
        }
        let Some(choice) = event.choices.into_iter().flatten().next() else { return };
        self.stopped |= choice.finish_reason.is_some();
        let Some(delta) = choice.delta else { return };
        self.reply.text += text(&delta.content);
        self.reply.reasoning += text(&delta.reasoning_content.or(delta.reasoning));
        for call in delta.tool_calls.into_iter().flatten() {
            if !self.keys.contains(&call.index) {
                self.open_call(call.index, &call.id, &call.function.name);
            }
            self.add_arguments(call.index, text(&call.function.arguments));
        }
    }

    fn anthropic(&mut self, event: AnthropicEvent<'_>) {
        if let Some(block) = event.content_block.filter(|block| block.kind == "tool_use") {
            self.open_call(event.index, &block.id, &block.name);
        }
        if let Some(delta) = event.delta {
            self.reply.text += text(&delta.text);
            self.reply.reasoning += text(&delta.thinking);
            self.add_arguments(event.index, text(&delta.partial_json));
        }
        if let Some(usage) = event.usage {
            self.reply.output_tokens = usage.output_tokens;
        }
        self.stopped |= event.kind == "message_stop";
    }

    fn responses(&mut self, event: ResponsesEvent<'_>) {
        let delta = text(&event.delta);
        match event.kind {
            "response.output_text.delta" => self.reply.text += delta,
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                self.reply.reasoning += delta;
            }
            "response.function_call_arguments.delta" => {
                self.add_arguments(event.output_index, delta)
            }
            "response.output_item.added" => {
                if let Some(item) = event.item.filter(|item| item.kind == "function_call") {
                    self.open_call(event.output_index, &item.call_id, &item.name);
                }
            }
            _ => {
                if let Some(usage) = event.response.and_then(|response| response.usage) {
                    (self.reply.output_tokens, self.stopped) = (usage.output_tokens, true);
                }
            }
        }
    }

    fn gemini<A: AsRef<str>>(&mut self, event: GeminiEvent<'_, A>) {
        if let Some(usage) = event.usage_metadata {
            self.reply.output_tokens = usage.candidates_token_count;
        }
        let Some(candidate) = event.candidates.into_iter().next() else { return };
        self.stopped |= candidate.finish_reason.is_some();
        for part in candidate.content.into_iter().flat_map(|content| content.parts) {
            let Reply { text: visible, reasoning, .. } = &mut self.reply;
            *(if part.thought { reasoning } else { visible }) += text(&part.text);
            if let Some(call) = part.function_call {
                self.open_call(0, &call.id, &call.name);
                self.add_arguments(0, call.args.as_ref().map_or("", AsRef::as_ref));
            }
        }
    }
}

fn is_sse(format: Format) -> bool {
    !matches!(format, Format::BedrockConverse | Format::BedrockAnthropic | Format::Ollama)
}

trait Parser {
    /// The JSON of a value, unparsed.
    type Raw<'a>: Deserialize<'a> + AsRef<str>;

    fn parse<'a, T: Deserialize<'a>>(data: &'a [u8]) -> Option<T>;
}

struct Sonic;
struct SerdeJson;

#[derive(Deserialize)]
struct SonicRaw<'a>(#[serde(borrow)] sonic_rs::LazyValue<'a>);
#[derive(Deserialize)]
struct SerdeRaw<'a>(#[serde(borrow)] &'a serde_json::value::RawValue);

impl AsRef<str> for SonicRaw<'_> {
    fn as_ref(&self) -> &str {
        self.0.as_raw_str()
    }
}

impl AsRef<str> for SerdeRaw<'_> {
    fn as_ref(&self) -> &str {
        self.0.get()
    }
}

impl Parser for Sonic {
    type Raw<'a> = SonicRaw<'a>;

    fn parse<'a, T: Deserialize<'a>>(data: &'a [u8]) -> Option<T> {
        sonic_rs::from_slice(data).ok()
    }
}

impl Parser for SerdeJson {
    type Raw<'a> = SerdeRaw<'a>;

    fn parse<'a, T: Deserialize<'a>>(data: &'a [u8]) -> Option<T> {
        serde_json::from_slice(data).ok()
    }
}

/// A `Cow` inside an `Option` borrows only through a type of its own.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);
type Maybe<'a> = Option<Text<'a>>;

fn text<'a>(maybe: &'a Maybe<'_>) -> &'a str {
    maybe.as_ref().map_or("", |text| &text.0)
}

/// Declares structs that borrow from the event.
macro_rules! borrowed {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Deserialize)]
        #[serde(bound(deserialize = "'de: 'a"))]
        struct $name<'a> { $($(#[$meta])* $field: $type,)* }
    )*};
}

borrowed! {
    ChatEvent { choices: Option<Few<Choice<'a>>>, usage: Option<ChatUsage>, }
    Choice { delta: Option<ChatDelta<'a>>, finish_reason: Maybe<'a>, }
    ChatDelta {
        content: Maybe<'a>,
        reasoning_content: Maybe<'a>,
        reasoning: Maybe<'a>,
        tool_calls: Option<Vec<ChatCall<'a>>>,
    }
    ChatCall { #[serde(default)] index: i64, id: Maybe<'a>, function: Function<'a>, }
    Function { name: Maybe<'a>, arguments: Maybe<'a>, }

    AnthropicEvent {
        #[serde(rename = "type")] kind: &'a str,
        #[serde(default)] index: i64,
        content_block: Option<Item<'a>>,
        delta: Option<AnthropicDelta<'a>>,
        usage: Option<OutputUsage>,
    }
    AnthropicDelta { text: Maybe<'a>, thinking: Maybe<'a>, partial_json: Maybe<'a>, }
    Item { #[serde(rename = "type")] kind: &'a str, id: Maybe<'a>, call_id: Maybe<'a>, name: Maybe<'a>, }

    ResponsesEvent {
        #[serde(rename = "type")] kind: &'a str,
        #[serde(default)] output_index: i64,
        delta: Maybe<'a>,
        item: Option<Item<'a>>,
        response: Option<Response>,
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a, A: Deserialize<'de>"))]
struct GeminiEvent<'a, A> {
    #[serde(default = "Few::default")]
    candidates: Few<Candidate<'a, A>>,
    usage_metadata: Option<GeminiUsage>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a, A: Deserialize<'de>"))]
struct Candidate<'a, A> {
    content: Option<Content<'a, A>>,
    finish_reason: Maybe<'a>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a, A: Deserialize<'de>"))]
struct Content<'a, A> {
    #[serde(default = "Few::default")]
    parts: Few<Part<'a, A>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a, A: Deserialize<'de>"))]
struct Part<'a, A> {
    text: Maybe<'a>,
    #[serde(default)]
    thought: bool,
    function_call: Option<GeminiCall<'a, A>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a, A: Deserialize<'de>"))]
struct GeminiCall<'a, A> {
    id: Maybe<'a>,
    name: Maybe<'a>,
    args: Option<A>,
}

/// A list that mostly has one element, and then needs no allocation.
type Few<T> = smallvec::SmallVec<[T; 1]>;

#[derive(Deserialize)]
struct ChatUsage {
    completion_tokens: u64,
}

#[derive(Deserialize)]
struct OutputUsage {
    output_tokens: u64,
}

#[derive(Deserialize)]
struct Response {
    usage: Option<OutputUsage>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GeminiUsage {
    #[serde(default)]
    candidates_token_count: u64,
}
