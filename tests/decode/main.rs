//! The decoders, on the stored quirks, on recorded streams, and on streams written here.

#![cfg(all(
    feature = "alloc",
    feature = "chunks",
    feature = "openai-chat",
    feature = "anthropic",
    feature = "openai-responses",
    feature = "gemini",
    feature = "bedrock-converse",
    feature = "bedrock-anthropic",
    feature = "gemini-interactions",
    feature = "ollama",
    feature = "cohere"
))]

#[path = "../counting/mod.rs"]
mod counting;
#[path = "../damage/mod.rs"]
mod damage_laws;

mod anthropic;
mod aws;
mod cancelling;
mod chat;
mod chunk_json;
mod corpus;
mod detect;
mod doubt;
mod drive;
mod endings;
mod formats;
mod frames;
mod framing;
mod gemini;
mod headers;
mod invariants;
mod labels;
mod lean;
mod memory;
mod messages;
mod progress;
mod promises;
mod repeats;
mod replay;
mod responses;
#[cfg(feature = "salvage")]
mod salvage;
mod sources_only;
mod write;
