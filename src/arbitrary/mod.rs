//! Inputs for fuzzers and property tests, made from a fuzzer's bytes (feature `arbitrary`).
//!
//! [`WellFormed`], [`Faulty`] and [`Wild`] are chunk sequences, for code that takes chunks.
//! [`Body`] is a provider's response with the reply that it should give, for an adapter.
//!
//! Any bytes give a value, and fewer bytes a simpler one. Which value they give may change in any
//! release. This module needs `std`.

mod body;
mod chunks;
mod dice;
mod faulty;
mod plan;
mod wild;

pub use body::{Body, Expected, ExpectedCall, Mismatch};
pub use chunks::Chunks;
pub use faulty::Faulty;
pub use plan::WellFormed;
pub use wild::Wild;
