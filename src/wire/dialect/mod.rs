//! One folder for each provider's API.

mod anthropic;
mod gemini;
mod openai_chat;
mod openai_responses;

use super::turn::Spelling;
use crate::decode::Format;

impl Format {
    /// Whether a [`Turn`](crate::Turn) can be written in this format.
    pub fn has_turn(self) -> bool {
        self.turn().is_some()
    }

    pub(crate) fn turn(self) -> Option<&'static Spelling> {
        match self {
            Self::OpenAiChat if cfg!(feature = "openai-chat") => Some(&openai_chat::turn::TURN),
            Self::Anthropic if cfg!(feature = "anthropic") => Some(&anthropic::turn::TURN),
            Self::OpenAiResponses if cfg!(feature = "openai-responses") => {
                Some(&openai_responses::turn::TURN)
            }
            Self::Gemini if cfg!(feature = "gemini") => Some(&gemini::turn::TURN),
            _ => None,
        }
    }
}
