//! Does what the rules ask, and queues chunks.
//!
//! An op works on a copy of its block's row: it appends to the lanes first, and saves the row last.
//! If the scratch is full, what it appended is dropped, and it waits to be done again.

mod arguments;
mod content;
mod ending;
#[cfg(feature = "translate")]
mod error_names;
mod extras;
mod facts;
mod ledger;
#[cfg(feature = "markup")]
mod markup;
mod noted;
mod notes;
mod paths;
mod queue;
mod repeat;
mod report;
mod run;
mod stage;
mod table;

pub(crate) use ending::Ending;
#[cfg(feature = "translate")]
pub(crate) use error_names::{error_names, note_error_names};
pub(crate) use facts::{fact_text, identity_bytes, meter_bytes};
#[cfg(feature = "markup")]
pub(crate) use ledger::Sifting;
pub(crate) use ledger::{Builder, Effect, Extras, Ledger, OUT, QUEUE};
#[cfg(all(feature = "markup", feature = "tools"))]
pub(crate) use markup::set_types;
#[cfg(feature = "markup")]
pub(crate) use markup::{forget_types, has_types, recover_types};
pub(crate) use queue::{Entry, Queued};
pub(crate) use repeat::{Goes, Repeat};
#[cfg(feature = "salvage")]
pub(crate) use report::Report;
pub(crate) use run::Runner;
