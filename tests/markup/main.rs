//! Reasoning and calls that a server leaves in the text.

#![cfg(all(
    feature = "alloc",
    feature = "markup",
    feature = "tools",
    feature = "turn",
    feature = "translate",
    feature = "openai-chat",
    feature = "anthropic",
    feature = "openai-responses",
    feature = "gemini"
))]

mod calls;
mod dialects;
mod doubles;
mod generated;
mod harmony;
mod labels;
mod laws;
mod quoting;
mod settings;
mod thinking;
mod values;
mod write;
