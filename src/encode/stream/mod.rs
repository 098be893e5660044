//! Writing a reply as a dialect's events, or as its whole body.
//!
//! The output's blocks wait in a [`Queue`], and a [`Player`] has the dialect spell them.

mod envelope;
mod hold;
mod play;
mod queue;
mod record;

pub(crate) use hold::{Full, Hold};
pub(crate) use play::{Close, Player};
pub(crate) use queue::{Entry, Queue};
