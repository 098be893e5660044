//! Several growing byte strings, the *lanes*, in the caller's one buffer.
//!
//! The *front* lanes are the builder's. The *back* lanes hold the event that is being read, and
//! stay still while the builder copies from them.

mod lanes;
mod space;
mod text;

pub(crate) use lanes::{Halt, Lane, Lanes, Span};
pub(crate) use space::Scratch;
