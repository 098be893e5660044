//! The handles that take one body and write another.

mod call_id;
mod pass;
mod translator;

pub use call_id::*;
pub use translator::*;
