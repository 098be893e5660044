//! Sends a reply's text through the matcher of markup, and makes blocks of what that finds.
//!
//! Those blocks have numbers and no rows, so a dialect's rules never see them. A text block gets
//! its number only with its first text, as it may turn out to hold none.

mod calls;
mod prose;
mod state;
mod types;

#[cfg(feature = "tools")]
pub(crate) use types::set_types;
pub(crate) use types::{forget_types, has_types, recover_types};
