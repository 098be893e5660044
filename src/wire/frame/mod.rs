//! Finds the JSON of each event: byte by byte in [`sse`], or at one go where it has the [`usual`]
//! framing.

mod sse;
pub(crate) mod usual;

pub(crate) use sse::{Frame, Framer};
