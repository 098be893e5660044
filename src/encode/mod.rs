//! Writing a reply in a provider's dialect.

mod id;
mod loss;
pub(crate) mod turn;

pub use id::CallId;
pub use loss::{Loss, Losses};
pub use turn::TurnError;
