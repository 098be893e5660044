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

mod corpus;
mod drive;
mod labels;
mod promises;
