//! Checks and assembles a language model's streamed reply, in bounded memory.
//!
//! | You have | Use |
//! |---|---|
//! | A provider's response body | [`ByteStream`] |
//! | [`Chunk`]s from an adapter of your own | [`Stream`] |
//! | A use for one stage alone | [`Decoder`], [`Checker`] or [`Assembler`] |
//! | A provider's error | [`Classifier`], then [`RetryPolicy`] |
//!
//! Give a stream its [`Storage`], push chunks or feed bytes, end it, and act on its [`Outcome`].
//! Run only the calls that the outcome hands out as [`Verdict::Runnable`].
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `alloc` | yes | `Growing` storage, and owned errors and JSON |
//! | `json` | yes | `WriteJson`, for chunks and messages |
//! | `store` | yes | Saving and loading a whole reply |
//! | `turn` | yes | `Turn`, which writes a reply and its tools' results for the next request |
//! | `translate` | yes | `Translator`, which writes a reply as another dialect's stream |
//! | `relay` | yes | `Relay`, which passes a reply's own bytes on and holds its calls back; needs `translate` |
//! | `chunks`, `openai-chat`, `anthropic`, `openai-responses`, `gemini` | yes | That [`Format`] |
//! | `bedrock-converse`, `bedrock-anthropic`, `gemini-interactions`, `ollama`, `cohere` | yes | That [`Format`], which is no target of a translation |
//! | `tools` | yes | `ToolSet`, to judge calls against the tools that were declared |
//! | `salvage` | yes | A meter can read past damage, for the usage that follows it |
//! | `markup` | yes | `Markup`, to read the reasoning and the calls that a server leaves in the text |
//! | `arbitrary` | no | Generators of streams for fuzzing. It alone needs std. |

#![no_std]
#![deny(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations, unreachable_pub)]
#![warn(clippy::undocumented_unsafe_blocks, clippy::float_arithmetic)]
#![cfg_attr(
    not(test),
    warn(
        clippy::indexing_slicing,
        clippy::string_slice,
        clippy::unwrap_used,
        clippy::expect_used,
        clippy::panic,
        clippy::unreachable
    )
)]

#[cfg(any(feature = "alloc", test))]
extern crate alloc;

// The vocabulary.
mod block;
mod chunk;
mod delta;
mod digest;
mod division;
mod failure;
mod invariant;
mod keep;
#[cfg(feature = "markup")]
mod markup;
mod text;
mod usage;

pub use block::{Block, BlockType, Opaque, ToolCall};
pub use chunk::{BlockEnd, Chunk, Finish, FinishKind, Index, MAX_INDEX, ReplayState};
pub use delta::Delta;
pub use failure::{Code, Failure, InvalidField};
pub use keep::Keep;
#[cfg(feature = "markup")]
pub use markup::Markup;
pub use usage::Usage;

// Tools that know no stream.
mod classify;
mod error;
mod json;
mod retry;
#[cfg(feature = "tools")]
mod toolset;

pub use classify::{Classification, Classifier, retry_after_ms};
pub use error::{
    AnyError, Error, ErrorInfo, ErrorNode, ToolFailure, normalize, normalize_turn, render_chain,
};
pub use retry::{RetryMode, RetryPolicy};
#[cfg(feature = "tools")]
pub use toolset::{ToolSet, ToolSetError, Unchecked};

#[cfg(feature = "json")]
pub use json::write::{WriteError, WriteJson};
#[cfg(any(feature = "store", feature = "turn", feature = "translate"))]
pub use json::writer::Written;

// Memory.
mod storage;

#[cfg(feature = "alloc")]
pub use storage::Growing;
pub use storage::{Borrowed, Buffer, Inline, Limit, Slot, Storage};

// How providers spell a stream.
mod wire;

pub use wire::dialect::Format;

// The three stages, which know nothing of each other.
mod assemble;
mod check;
mod decode;

pub use assemble::{
    Assembler, Blocks, Message, Preview, Replay, ReplayEntries, Reply, SeenBlock, Source,
};
pub use check::{Checker, Level, Rule, Violation, Violations};
pub use decode::{Decoded, Decoder, EventEnd, Response};

// Writing in a provider's dialect.
#[cfg(any(feature = "turn", feature = "translate"))]
mod encode;

#[cfg(feature = "turn")]
pub use encode::TurnError;
#[cfg(any(feature = "turn", feature = "translate"))]
pub use encode::{CallId, Loss, Losses};

// What stands on the stages.
mod detect;
mod stream;

pub use detect::Detected;
pub use stream::{
    ByteStream, Fed, Guard, Outcome, Refused, Rejection, Stalled, Step, Stream, Verdict, Verdicts,
};

#[cfg(feature = "turn")]
pub use stream::Turn;
#[cfg(feature = "store")]
pub use stream::{Changed, Saver};

// For gateways.
#[cfg(feature = "relay")]
mod relay;
#[cfg(feature = "translate")]
mod translate;

#[cfg(feature = "relay")]
pub use relay::Relay;
#[cfg(feature = "translate")]
pub use stream::Summary;
#[cfg(feature = "translate")]
pub use translate::Translator;

#[cfg(feature = "arbitrary")]
pub mod arbitrary;

/// Runs the manual's Rust examples.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($name:ident: $path:literal,)*) => {$(
            #[doc = include_str!($path)]
            mod $name {}
        )*};
    }

    pages! {
        decoding: "../docs/decoding.md",
        failures: "../docs/failures.md",
        gateways: "../docs/gateways.md",
        markup: "../docs/markup.md",
        memory: "../docs/memory.md",
        outcome: "../docs/outcome.md",
        protocol: "../docs/protocol.md",
        readme: "../README.md",
        storing: "../docs/storing.md",
        tools: "../docs/tools.md",
        turns: "../docs/turns.md",
    }
}
