//! Failures, with no handle: validating, classifying, normalising, retrying and answering.

mod answer;
mod classify;
mod errors;
mod retry;
mod validate;

pub use answer::*;
pub use classify::*;
pub use errors::*;
pub use retry::*;
pub use validate::*;
