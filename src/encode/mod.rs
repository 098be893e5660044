//! Writing a reply in a provider's dialect. What each dialect spells is in `wire::dialect`.

mod id;
mod loss;
#[cfg(feature = "translate")]
pub(crate) mod stream;
#[cfg(feature = "turn")]
pub(crate) mod turn;

pub use id::CallId;
#[cfg(feature = "translate")]
pub(crate) use id::hex;
pub use loss::{Loss, Losses};
#[cfg(feature = "turn")]
pub use turn::TurnError;
