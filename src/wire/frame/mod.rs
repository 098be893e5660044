//! Finds the JSON of each event: byte by byte in [`sse`], or at one go where it has the [`usual`]
//! framing. Where events come as [`message`]s, such as `aws`'s frames, their ends are given.

#[cfg(feature = "aws-frames")]
pub(crate) mod aws;
mod message;
mod sse;
pub(crate) mod usual;

pub(crate) use message::Frames;
#[cfg(feature = "aws-frames")]
pub(crate) use message::Payload;
pub(crate) use sse::{Frame, Framer};
