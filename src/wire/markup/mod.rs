//! Finds the reasoning and the calls that a server has left in a reply's text.
//!
//! [`grammar`] is the table of formats, and [`matcher`] walks it. They work on offsets into text
//! that the builder holds, and know nothing of blocks.

mod flags;
mod grammar;
mod matcher;
mod print;
mod quote;
mod token;
mod value;

pub(crate) use flags::{pack, unpack};
pub(crate) use grammar::{CALLS, Part};
pub(crate) use matcher::{Call, Found, Matcher};
pub(crate) use print::CallPrint;
pub(crate) use token::{envelope, kimi_name};
pub(crate) use value::{Reading, without_layout};
