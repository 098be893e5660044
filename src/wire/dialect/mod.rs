//! The formats. A provider's dialect is one folder here, and one row of the table.

use core::fmt;

use super::chunk_json;
use super::op::{Rules, Signs, Traits, Uses};

/// Each row is a variant, its name and feature, its folder, and any dialect whose events it carries.
/// A build can tell a body of that dialect if the feature is on, or if the row says so.
/// Every dialect is always compiled, and the optimiser drops those that cannot be reached.
macro_rules! dialects {
    ($($(#[$doc:meta])* $variant:ident = $name:literal in $folder:ident $(as $inner:ident)?
        $(, is_told_when_off: $is_told_when_off:tt)?;)*) => {
        $(pub(crate) mod $folder;)*
        // Some builds have no other use for them.
        const _: &[Traits] = &[$($folder::TRAITS),*];

        /// How a stream's bytes are written.
        ///
        /// Each format has a feature of the same name. A decoder of one that is off fails with `NO_ADAPTER`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            /// Chunk JSON: one a line, pretty-printed, or in one array.
            Chunks,
            $($(#[$doc])* $variant,)*
        }

        impl Format {
            /// The formats whose features are on.
            pub const ALL: &'static [Self] = &[
                #[cfg(feature = "chunks")]
                Self::Chunks,
                $(#[cfg(feature = $name)] Self::$variant,)*
            ];

            /// The formats that the build can tell, with what gives each away.
            pub(crate) const SIGNS: &'static [(Self, Signs)] = &[
                (Self::Chunks, chunk_json::SIGNS),
                $(
                    #[cfg(any(feature = $name $(, $is_told_when_off)?))]
                    (Self::$variant, $folder::TRAITS.signs),
                )*
            ];

            pub(crate) const ANY_DIALECT: bool = false $(|| cfg!(feature = $name))*;
            /// What the dialects of the build ask of the builder.
            pub(crate) const USES: Uses =
                Uses::NONE$(.and($folder::RULES.all_uses().when(cfg!(feature = $name))))*;

            /// The format's name, such as `openai-chat`.
            pub const fn as_str(self) -> &'static str {
                match self {
                    Self::Chunks => "chunks",
                    $(Self::$variant => $name,)*
                }
            }

            /// None for chunk JSON, and for a dialect whose feature is off.
            #[inline]
            pub(crate) fn rules(self) -> Option<&'static Rules> {
                match self {
                    $(Self::$variant if cfg!(feature = $name) => Some(&$folder::RULES),)*
                    _ => None,
                }
            }

            #[cfg(feature = "aws-frames")]
            #[inline]
            pub(crate) fn frames(self) -> Option<&'static super::frame::Frames> {
                match self {
                    $(Self::$variant if cfg!(feature = $name) => $folder::TRAITS.frames,)*
                    _ => None,
                }
            }

            /// The dialect in which its blocks, entries and signatures are.
            #[cfg(any(feature = "turn", feature = "translate"))]
            pub(crate) fn content(self) -> Self {
                match self {
                    $($(Self::$variant => Self::$inner,)?)*
                    _ => self,
                }
            }

            #[cfg(feature = "turn")]
            pub(crate) fn turn(self) -> Option<&'static super::turn::Spelling> {
                match self {
                    $(Self::$variant if cfg!(feature = $name) => Some(&$folder::turn::TURN),)*
                    _ => None,
                }
            }

            #[cfg(feature = "translate")]
            pub(crate) fn onward(self) -> Option<&'static super::spelling::Onward> {
                match self {
                    $(Self::$variant if cfg!(feature = $name) => Some(&$folder::encode::ONWARD),)*
                    _ => None,
                }
            }
        }
    };
}

dialects! {
    /// OpenAI's Chat Completions, and every compatible server.
    OpenAiChat = "openai-chat" in openai_chat, is_told_when_off: true;
    /// Anthropic's Messages.
    Anthropic = "anthropic" in anthropic, is_told_when_off: true;
    /// OpenAI's Responses.
    OpenAiResponses = "openai-responses" in openai_responses, is_told_when_off: true;
    /// Google's Gemini.
    Gemini = "gemini" in gemini, is_told_when_off: true;
    /// Amazon Bedrock's Converse.
    BedrockConverse = "bedrock-converse" in bedrock_converse;
    /// Anthropic's Messages, through Amazon Bedrock's InvokeModel.
    BedrockAnthropic = "bedrock-anthropic" in bedrock_anthropic as Anthropic;
    /// Google's Interactions.
    GeminiInteractions = "gemini-interactions" in gemini_interactions;
    /// Ollama's own chat API.
    Ollama = "ollama" in ollama;
    /// Cohere's v2 chat.
    Cohere = "cohere" in cohere;
}

impl Format {
    /// The format of this name, if its feature is on.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.as_str() == name)
    }

    /// Whether a [`Turn`](crate::Turn) can be written in this format.
    #[cfg(feature = "turn")]
    pub fn has_turn(self) -> bool {
        self.turn().is_some()
    }

    /// Whether a [`Translator`](crate::Translator) can write this format.
    #[cfg(feature = "translate")]
    pub fn is_translation_target(self) -> bool {
        self.spelling().is_some()
    }

    #[cfg(feature = "translate")]
    pub(crate) fn spelling(self) -> Option<&'static super::spelling::Spelling> {
        self.onward()?.spelling
    }

    #[cfg(any(feature = "turn", feature = "translate"))]
    pub(crate) fn id_rule(self) -> Option<super::id_rule::IdRule> {
        #[cfg(feature = "turn")]
        return self.turn().map(|it| it.ids);
        #[cfg(not(feature = "turn"))]
        return self.spelling().map(|it| it.ids);
    }

    /// The position among [`SIGNS`](Self::SIGNS) of the format in whose `list` the word stands.
    pub(crate) fn with_sign(list: fn(&Signs) -> &str, word: &[u8]) -> Option<u8> {
        Self::SIGNS.iter().position(|(_, signs)| Signs::lists(list(signs), word)).map(|it| it as u8)
    }

    pub(crate) fn of_sign(position: u8) -> Option<Self> {
        Self::SIGNS.get(position as usize).map(|&(format, _)| format)
    }

    #[inline]
    pub(crate) fn is_chunks(self) -> bool {
        cfg!(feature = "chunks") && self == Self::Chunks
    }

    #[inline]
    pub(crate) fn is_dialect(self) -> bool {
        Self::ANY_DIALECT && self != Self::Chunks
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
