//! One folder for each provider's API.

mod anthropic;
mod gemini;
mod openai_chat;
mod openai_responses;

use super::id_rule::IdRule;
use crate::decode::Format;

macro_rules! of_dialect {
    ($format:expr, $($item:ident)::+) => {
        match $format {
            Format::OpenAiChat if cfg!(feature = "openai-chat") => Some(&openai_chat::$($item)::+),
            Format::Anthropic if cfg!(feature = "anthropic") => Some(&anthropic::$($item)::+),
            Format::OpenAiResponses if cfg!(feature = "openai-responses") => {
                Some(&openai_responses::$($item)::+)
            }
            Format::Gemini if cfg!(feature = "gemini") => Some(&gemini::$($item)::+),
            _ => None,
        }
    };
}

impl Format {
    /// Whether a [`Turn`](crate::Turn) can be written in this format.
    #[cfg(feature = "turn")]
    pub fn has_turn(self) -> bool {
        self.turn().is_some()
    }

    #[cfg(feature = "turn")]
    pub(crate) fn turn(self) -> Option<&'static super::turn::Spelling> {
        of_dialect!(self, turn::TURN)
    }

    /// Whether a [`Translator`](crate::Translator) can write this format, and a relay pass it on.
    #[cfg(feature = "translate")]
    pub fn is_writable(self) -> bool {
        self.spelling().is_some()
    }

    #[cfg(feature = "translate")]
    pub(crate) fn spelling(self) -> Option<&'static super::spelling::Spelling> {
        of_dialect!(self, encode::SPELLING)
    }

    pub(crate) fn id_rule(self) -> Option<IdRule> {
        #[cfg(feature = "turn")]
        return self.turn().map(|it| it.ids);
        #[cfg(not(feature = "turn"))]
        return self.spelling().map(|it| it.ids);
    }
}
