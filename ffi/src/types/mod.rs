//! The vocabulary as C sees it, and the way to and from Rust's.

mod block;
mod chunk;
mod failure;
mod format;
mod keep;
mod response;
mod text;
mod usage;
mod violation;

pub use block::*;
pub use chunk::*;
pub use failure::*;
pub use format::*;
pub use keep::*;
pub use response::*;
pub use text::*;
pub use usage::*;
pub use violation::*;
