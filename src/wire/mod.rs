//! How providers spell a stream, in rooms that each import only from those before them here.
//!
//! | Room | Job |
//! |---|---|
//! | [`scratch`] | Growing byte strings in the caller's one buffer |
//! | [`frame`] | Finds each event's JSON |
//! | [`event`] | Validates an event, and records the values that a schema lists |
//! | [`op`] | What a dialect's rules can see, and what they can ask for |
//! | `markup` | Finds reasoning and calls in the text |
//! | [`builder`] | Does what the rules ask, and queues chunks |
//! | [`chunk_json`] | Reads our own format, which needs no rules |
//! | `id_rule`, `spelling`, `turn` | What those who write a dialect ask of it |
//! | [`dialect`] | One folder for each provider's API |

pub(crate) mod builder;
pub(crate) mod chunk_json;
pub(crate) mod dialect;
pub(crate) mod event;
pub(crate) mod frame;
#[cfg(any(feature = "turn", feature = "translate"))]
pub(crate) mod id_rule;
#[cfg(feature = "markup")]
mod markup;
pub(crate) mod op;
pub(crate) mod scratch;
#[cfg(feature = "translate")]
pub(crate) mod spelling;
#[cfg(feature = "turn")]
pub(crate) mod turn;
