//! The handles that take one body and write another.

mod call_id;
mod pass;
#[cfg(feature = "relay")]
mod relay;
mod summary;
mod translator;

pub use call_id::*;
#[cfg(feature = "relay")]
pub use relay::*;
pub use summary::*;
pub use translator::*;
