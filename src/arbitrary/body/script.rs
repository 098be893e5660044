//! What a model says, before a dialect spells it.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde_json::Value;

use crate::arbitrary::dice::Dice;
use crate::arbitrary::plan::{interleave, usage};
use crate::{Code, Format, Usage};

pub(super) struct Script {
    pub(super) parts: Vec<Part>,
    pub(super) usage: Usage,
    pub(super) ending: Ending,
}

/// Text, reasoning and arguments come in pieces.
pub(super) enum Part {
    Text(Vec<String>),
    Reasoning(Vec<String>),
    Call(Call),
}

pub(super) struct Call {
    pub(super) id: String,
    pub(super) name: &'static str,
    pub(super) arguments: Value,
    pub(super) pieces: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Normal,
    Limit,
    Filtered,
    Error(ProviderError),
    Cut,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ProviderError {
    pub(super) status: u16,
    pub(super) kind: &'static str,
    pub(super) message: &'static str,
    pub(super) code: Code<'static>,
}

/// An event, and the text and reasoning that it adds to the reply.
pub(super) struct Event {
    pub(super) json: Value,
    pub(super) text: String,
    pub(super) reasoning: String,
}

/// The events of the content, which are at least one, and those of the ending.
pub(super) type Events = (Vec<Event>, Vec<Value>);

impl Script {
    pub(super) fn new(dice: &mut Dice<'_, '_>, format: Format) -> Self {
        use Format::{
            Anthropic, BedrockAnthropic, BedrockConverse, Cohere, GeminiInteractions, Ollama,
        };

        let has_filter = !matches!(format, GeminiInteractions | Ollama | Cohere);
        let counts_cache_writes = matches!(format, Anthropic | BedrockAnthropic | BedrockConverse);
        let ending = match dice.up_to(7) {
            0..=3 => Ending::Normal,
            4 if !has_filter => Ending::Limit,
            4 => dice.pick([Ending::Limit, Ending::Filtered]),
            5 => Ending::Error(provider_error(dice)),
            _ => Ending::Cut,
        };
        let mut usage = usage(dice);
        usage.cache_write_tokens = usage.cache_write_tokens.filter(|_| counts_cache_writes);
        usage.cache_read_tokens = usage.cache_read_tokens.filter(|_| format != Ollama);
        usage.reasoning_tokens =
            usage.reasoning_tokens.filter(|_| !matches!(format, Ollama | BedrockConverse));
        let count = dice.pick([1, 2, 3, 5, 0]);
        Self { parts: (0..count).map(|number| part(dice, number)).collect(), usage, ending }
    }

    pub(super) fn calls(&self) -> impl Iterator<Item = &Call> {
        self.parts.iter().filter_map(|part| match part {
            Part::Call(call) => Some(call),
            _ => None,
        })
    }

    /// Input with cache reads, as most dialects count it.
    pub(super) fn prompt_tokens(&self) -> u64 {
        self.usage.input_tokens + self.usage.cache_read_tokens.unwrap_or(0)
    }

    /// Each part's events, with those of neighbouring calls interleaved.
    pub(super) fn in_parallel(
        &self,
        dice: &mut Dice<'_, '_>,
        events: Vec<Vec<Event>>,
    ) -> Vec<Event> {
        let mut events = VecDeque::from(events);
        let runs = self.parts.chunk_by(|a, b| matches!((a, b), (Part::Call(_), Part::Call(_))));
        let mixed = runs.flat_map(|run| interleave(dice, events.drain(..run.len()).collect()));
        mixed.map(|(_, event)| event).collect()
    }
}

impl Part {
    /// An event for each piece.
    pub(super) fn deltas(&self, spell: impl Fn(&str) -> Value) -> Vec<Event> {
        let (Self::Text(pieces) | Self::Reasoning(pieces) | Self::Call(Call { pieces, .. })) = self;
        let event = |piece: &String| match (self, Event::from(spell(piece))) {
            (Self::Text(_), event) => Event { text: piece.clone(), ..event },
            (Self::Reasoning(_), event) => Event { reasoning: piece.clone(), ..event },
            (Self::Call(_), event) => event,
        };
        pieces.iter().map(event).collect()
    }

    /// The deltas, between the events that open and close the part.
    pub(super) fn framed<const OPEN: usize, const CLOSE: usize>(
        &self,
        open: [Value; OPEN],
        spell: impl Fn(&str) -> Value,
        close: [Value; CLOSE],
    ) -> Vec<Event> {
        let opened = open.into_iter().map(Event::from).chain(self.deltas(spell));
        opened.chain(close.map(Event::from)).collect()
    }
}

impl From<Value> for Event {
    fn from(json: Value) -> Self {
        Self { json, text: String::new(), reasoning: String::new() }
    }
}

/// Leaves out the members that are `null`, as providers leave out a count that they lack.
pub(super) fn without_nulls(mut object: Value) -> Value {
    if let Value::Object(members) = &mut object {
        members.retain(|_, value| !value.is_null());
    }
    object
}

fn part(dice: &mut Dice<'_, '_>, number: usize) -> Part {
    let pieces = |dice: &mut Dice<'_, '_>| {
        let text = dice.text();
        dice.cut_text(&text)
    };
    match dice.up_to(3) {
        0 => Part::Text(pieces(dice)),
        1 => Part::Reasoning(pieces(dice)),
        _ => {
            let arguments = dice.arguments();
            let json =
                if dice.one_in(4) { format!("{arguments:#}") } else { arguments.to_string() };
            let (name, pieces) = (dice.pick(["ls", "get_weather"]), dice.cut_text(&json));
            Part::Call(Call { id: format!("call_{number}"), name, arguments, pieces })
        }
    }
}

fn provider_error(dice: &mut Dice<'_, '_>) -> ProviderError {
    let (status, kind, message, code) = dice.pick([
        (503, "overloaded_error", "The model is overloaded", Code::SERVER),
        (429, "rate_limit_error", "Rate limit reached", Code::RATE_LIMIT),
        (400, "invalid_request_error", "The prompt is too long", Code::CONTEXT_WINDOW_EXCEEDED),
    ]);
    ProviderError { status, kind, message, code }
}
