//! The decoders, on the stored quirks, on recorded streams, and on streams written here.

#![cfg(all(
    feature = "alloc",
    feature = "chunks",
    feature = "openai-chat",
    feature = "anthropic",
    feature = "openai-responses",
    feature = "gemini"
))]

#[path = "../counting/mod.rs"]
mod counting;
#[path = "../damage/mod.rs"]
mod damage_laws;

mod anthropic;
mod cancelling;
mod chat;
mod chunk_json;
mod corpus;
mod detect;
mod doubt;
mod drive;
mod endings;
mod formats;
mod framing;
mod gemini;
mod headers;
mod invariants;
mod labels;
mod memory;
mod progress;
mod promises;
mod repeats;
mod replay;
mod responses;
#[cfg(feature = "salvage")]
mod salvage;
mod write;
