//! Writing a reply in a provider's dialect. What each dialect spells is in `wire::dialect`.

mod envelope;
mod hold;
mod id;
mod loss;
mod play;
mod queue;
mod record;

pub use id::CallId;
pub use loss::{Loss, Losses};

pub(crate) use hold::{Full, Hold};
pub(crate) use id::hex;
pub(crate) use play::{Close, Player, Setting};
pub(crate) use queue::{Entry, Queue};
