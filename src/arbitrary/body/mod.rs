//! Provider bodies, each with the reply that it should give.

mod anthropic;
mod chat;
mod cohere;
mod converse;
mod expected;
mod frame;
mod gemini;
mod interactions;
mod ollama;
mod responses;
mod script;
mod wire;

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use ::arbitrary::Unstructured;

pub use self::expected::{Expected, ExpectedCall, Mismatch};
use self::script::{Ending, Script};
use self::wire::Wire;
use super::dice::Dice;
use crate::{Format, Storage, Stream};

/// A provider's streamed response, and the reply that it should give.
///
/// The reply has text, reasoning and parallel calls. It ends normally, at a token limit, by a
/// filter, with an error event, or is cut. Line ends, comments, key order and escapes all vary.
#[derive(Clone)]
pub struct Body {
    format: Format,
    bytes: Vec<u8>,
    piece_lens: Vec<usize>,
    expected: Expected,
}

impl Body {
    /// The body that a fuzzer's bytes stand for. `None` if `format` is no provider's dialect.
    pub fn new(format: Format, data: &[u8]) -> Option<Self> {
        let mut bytes = Unstructured::new(data);
        let dice = &mut Dice(&mut bytes);
        let piece_lens = dice.several(4, |dice| dice.pick([4096, 1, 2, 3, 7, 61]));
        let wire = Wire::new(dice, format);
        let script = Script::new(dice, format);
        let (mut content, ending) = match format {
            Format::OpenAiChat => chat::events(dice, &script),
            Format::Anthropic | Format::BedrockAnthropic => anthropic::events(&script),
            Format::OpenAiResponses => responses::events(dice, &script),
            Format::Gemini => gemini::events(dice, &script),
            Format::BedrockConverse => converse::events(&script),
            Format::GeminiInteractions => interactions::events(&script),
            Format::Ollama => ollama::events(&script),
            Format::Cohere => cohere::events(&script),
            Format::Chunks => return None,
        };
        let lost = match script.ending {
            Ending::Normal => Vec::new(),
            _ => content.split_off(content.len() - dice.up_to(content.len() - 1)),
        };
        let events = content.iter().map(|event| &event.json);
        let half = lost.first().filter(|_| script.ending == Ending::Cut).map(|event| &event.json);
        let bytes = wire.write(dice, events.chain(&ending), half);
        Some(Self { format, bytes, piece_lens, expected: Expected::new(&script, &content) })
    }

    /// The whole body.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The body as a network might deliver it. A piece may end inside a character.
    pub fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        let (mut rest, mut lens) = (self.bytes(), self.piece_lens.iter().copied().cycle());
        core::iter::from_fn(move || {
            let len = lens.next().unwrap_or(usize::MAX).min(rest.len());
            rest.split_off(..len).filter(|piece| !piece.is_empty())
        })
    }

    /// The reply that the body should give.
    pub fn expected(&self) -> &Expected {
        &self.expected
    }

    /// Compares a stream, fed this body's chunks and ended, with [`expected`](Self::expected).
    /// Where one block of text ends and the next begins is the adapter's choice.
    ///
    /// # Errors
    ///
    /// The first violation that the stream reported, or else the first difference.
    pub fn check(&self, stream: &Stream<impl Storage>) -> Result<(), Mismatch> {
        // These send arguments as an object, which an adapter may write out in its own way.
        let is_verbatim = !matches!(self.format, Format::Gemini | Format::Ollama);
        let difference = self.expected.difference(stream, is_verbatim);
        difference.map_or(Ok(()), |difference| Err(Mismatch::new(difference, self.bytes())))
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Body")
            .field("bytes", &String::from_utf8_lossy(&self.bytes))
            .field("expected", &self.expected)
            .finish_non_exhaustive()
    }
}
