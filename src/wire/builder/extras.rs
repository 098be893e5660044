//! The code that a stream can do without. It is reached only through this table, so the linker
//! drops what no constructor in the program puts there.

use super::ledger::{Extras, ReplayWriter};
use crate::classify::Classifier;
use crate::wire::op::Uses;

impl Extras {
    pub(crate) const NONE: Self =
        Self { add_evidence: |_, _, _| {}, replay: None, write_object: None };

    /// All that the dialects which have these `uses` need.
    pub(crate) const fn full(uses: Uses) -> Self {
        let replay = ReplayWriter {
            entry: |builder| builder.write_noted_entry(),
            state: |builder, dialect| builder.write_replay_state(dialect),
            merge_usage: match uses.has(Uses::MERGED_USAGE) {
                true => Some(|builder, old, new| builder.merge_usage(old, new)),
                false => None,
            },
        };
        Self { add_evidence: Classifier::add_raw, replay: Some(replay), ..Self::lean(uses) }
    }

    /// No wording is read, and no replay state is written.
    pub(crate) const fn lean(uses: Uses) -> Self {
        Self {
            add_evidence: Classifier::add_unworded,
            replay: None,
            write_object: match uses.has(Uses::JSON_IN_STRINGS) {
                true => Some(|builder, lane, key, member| builder.write_object(lane, key, member)),
                false => None,
            },
        }
    }
}
