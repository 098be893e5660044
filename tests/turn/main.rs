//! Turns and results, in each dialect and across them.

#![cfg(all(
    feature = "alloc",
    feature = "json",
    feature = "store",
    feature = "turn",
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

mod across;
mod endings;
mod own;
mod properties;
mod results;
mod sources_only;
mod support;
mod withdrawn;
