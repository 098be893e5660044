//! One folder for each provider's API.

mod anthropic;
mod gemini;
mod openai_chat;
mod openai_responses;

use super::spelling::Spelling;
use crate::decode::Format;

impl Format {
    /// Whether `Translator` can write this format, and `Relay` pass it on.
    pub fn is_writable(self) -> bool {
        self.spelling().is_some()
    }

    pub(crate) fn spelling(self) -> Option<&'static Spelling> {
        match self {
            Self::OpenAiChat if cfg!(feature = "openai-chat") => {
                Some(&openai_chat::encode::SPELLING)
            }
            Self::Anthropic if cfg!(feature = "anthropic") => Some(&anthropic::encode::SPELLING),
            Self::OpenAiResponses if cfg!(feature = "openai-responses") => {
                Some(&openai_responses::encode::SPELLING)
            }
            Self::Gemini if cfg!(feature = "gemini") => Some(&gemini::encode::SPELLING),
            _ => None,
        }
    }
}
