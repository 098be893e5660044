//! What a gateway asks of a dialect: to spell each [`Step`] of a reply, or only to pass one
//! [`Onward`].

mod onward;
mod raw;
mod step;

pub(crate) use onward::Onward;
#[cfg(feature = "relay")]
pub(crate) use onward::{KeepAlive, Relaying};
pub(crate) use raw::{Or, Raw, Text};
pub(crate) use step::{
    Class, Counters, End, Ending, Fault, Piece, Scene, Spelling, Step, all_input,
};
