//! Does what the rules ask, and queues chunks.
//!
//! An op works on a copy of its block's row: it appends to the lanes first, and saves the row last.
//! If the scratch is full, what it appended is dropped, and it waits to be done again.

mod arguments;
mod content;
mod ending;
#[cfg(feature = "translate")]
mod error_names;
mod facts;
mod ledger;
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
pub(crate) use ledger::{Builder, Effect, Ledger, OUT, QUEUE};
pub(crate) use queue::{Entry, Queued};
pub(crate) use repeat::{Goes, Repeat};
#[cfg(feature = "salvage")]
pub(crate) use report::Report;
pub(crate) use run::Runner;
