//! Translating and relaying.

#![cfg(all(
    feature = "alloc",
    feature = "relay",
    feature = "turn",
    feature = "tools",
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

#[path = "../decode/aws.rs"]
#[expect(dead_code, reason = "the decoder's tests use the rest")]
mod aws;
#[path = "../decode/corpus.rs"]
#[expect(dead_code, reason = "the decoder's tests use the rest")]
mod corpus;
#[path = "../counting/mod.rs"]
mod counting;

mod bodies;
mod drive;
mod errors;
#[cfg(feature = "arbitrary")]
mod generated;
mod ids;
mod keep_alive;
#[cfg_attr(not(feature = "arbitrary"), expect(dead_code, reason = "some need generated chunks"))]
mod laws;
mod losses;
mod memory;
mod relay_laws;
mod relaying;
mod sources_only;
mod streams;
mod translating;
