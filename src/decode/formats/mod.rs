//! The formats: each is a table of paths and a page of rules.

mod anthropic;
mod chat;
mod chunks;
mod gemini;
mod partial_args;
mod responses;

use core::fmt;

use super::Keep;
use super::read::{Event, Field, Group, Need, Row};
use super::turn::{Counts, Halt, Ledger, Turn};
use crate::Usage;
use crate::block::Kind;

/// How a stream's bytes are written.
///
/// Each format has a feature of the same name. A decoder of one that is off fails with `NO_ADAPTER`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Chunk JSON: one a line, pretty-printed, or in one array.
    Chunks,
    /// OpenAI's Chat Completions, and every compatible server.
    OpenAiChat,
    /// Anthropic's Messages.
    Anthropic,
    /// OpenAI's Responses.
    OpenAiResponses,
    /// Google's Gemini.
    Gemini,
}

impl Format {
    /// The formats whose features are on.
    pub const ALL: &'static [Self] = &[
        #[cfg(feature = "chunks")]
        Self::Chunks,
        #[cfg(feature = "openai-chat")]
        Self::OpenAiChat,
        #[cfg(feature = "anthropic")]
        Self::Anthropic,
        #[cfg(feature = "openai-responses")]
        Self::OpenAiResponses,
        #[cfg(feature = "gemini")]
        Self::Gemini,
    ];

    /// The format's name, such as `openai-chat`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Chunks => "chunks",
            Self::OpenAiChat => "openai-chat",
            Self::Anthropic => "anthropic",
            Self::OpenAiResponses => "openai-responses",
            Self::Gemini => "gemini",
        }
    }

    /// The format of this name, if its feature is on.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.as_str() == name)
    }

    /// Every format is always compiled, and the optimiser drops those that cannot be reached.
    #[inline]
    pub(super) fn rules(self) -> Option<&'static Rules> {
        match self {
            Self::Chunks if cfg!(feature = "chunks") => Some(&chunks::RULES),
            Self::OpenAiChat if cfg!(feature = "openai-chat") => Some(&chat::RULES),
            Self::Anthropic if cfg!(feature = "anthropic") => Some(&anthropic::RULES),
            Self::OpenAiResponses if cfg!(feature = "openai-responses") => Some(&responses::RULES),
            Self::Gemini if cfg!(feature = "gemini") => Some(&gemini::RULES),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn is_chunks(self) -> bool {
        cfg!(feature = "chunks") && self == Self::Chunks
    }

    #[inline]
    pub(super) fn is_dialect(self) -> bool {
        Self::ALL.iter().any(|&format| format != Self::Chunks) && self != Self::Chunks
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Whether the JSON of a block or an item is needed, once its kind is known.
fn need_whole(ledger: &Ledger, kind: Option<Kind>) -> Need {
    match kind {
        None => Need::AsListed,
        Some(Kind::Opaque) => Need::For(Keep::OPAQUE),
        Some(kind) if ledger.keep.contains(Keep::of(kind)) => Need::For(Keep::REPLAY),
        Some(_) => Need::For(Keep::NOTHING),
    }
}

/// Reads some records into the turn.
type Reader = fn(&mut Turn<'_>, Group) -> Result<(), Halt>;

/// All that sets one format apart.
pub(super) struct Rules {
    pub(super) root: Row,
    /// Narrows what the rows that [`ask`](Row::ask) capture.
    pub(super) need: fn(&Ledger, &Event<'_, '_>, Field) -> Need,
    /// Reads a whole event.
    pub(super) read: Reader,
    /// Reads some elements of a list, which a meter has no room to keep until the event ends.
    pub(super) read_elements: Reader,
    /// Sees to the open blocks before the finish is decided.
    pub(super) wind_up: fn(&mut Turn<'_>) -> Result<(), Halt>,
    pub(super) usage: fn(&Counts) -> Usage,
    /// `[DONE]` is the terminal marker.
    pub(super) ends_at_done: bool,
    /// The key under which the replay state holds [`Field::HANDLE`].
    pub(super) handle: &'static str,
}

impl Rules {
    /// What most formats leave as it is.
    const PLAIN: Self = Self {
        root: Row::path("", &[]),
        need: |_, _, _| Need::AsListed,
        read: |_, _| Ok(()),
        read_elements: |_, _| Ok(()),
        wind_up: |_| Ok(()),
        usage: Counts::as_given,
        ends_at_done: false,
        handle: "container",
    };
}
