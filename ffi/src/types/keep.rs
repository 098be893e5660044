//! What is kept of a provider's reply.

use chunkfold::Keep;

use crate::status::*;

/// The parts of a provider's reply that are decoded, joined with `|`. What is not kept is skipped
/// unstored, but still counts for the finish and the outcome.
pub type chunkfold_keep = u32;
/// Only usage and the finish: the handle is a meter.
pub const CHUNKFOLD_KEEP_NOTHING: chunkfold_keep = 0;
/// Text blocks.
pub const CHUNKFOLD_KEEP_TEXT: chunkfold_keep = 1;
/// Reasoning blocks.
pub const CHUNKFOLD_KEEP_REASONING: chunkfold_keep = 2;
/// Tool calls.
pub const CHUNKFOLD_KEEP_CALLS: chunkfold_keep = 4;
/// The replay state.
pub const CHUNKFOLD_KEEP_REPLAY: chunkfold_keep = 8;
/// Opaque blocks.
pub const CHUNKFOLD_KEEP_OPAQUE: chunkfold_keep = 16;
/// Everything, which is the default. It includes whatever later releases add.
pub const CHUNKFOLD_KEEP_ALL: chunkfold_keep = 0xffff;

/// The `max_scratch` with which a meter is never full.
pub const CHUNKFOLD_METER_BYTES: usize = 768;
const _: () = assert!(CHUNKFOLD_METER_BYTES == Keep::METER_BYTES);

pub(crate) fn keep_of(flags: chunkfold_keep) -> Result<Keep> {
    /// In the order of their bits.
    const PARTS: [Keep; 5] = [Keep::TEXT, Keep::REASONING, Keep::CALLS, Keep::REPLAY, Keep::OPAQUE];
    if flags == CHUNKFOLD_KEEP_ALL {
        return Ok(Keep::ALL);
    }
    require(flags >> PARTS.len() == 0, CHUNKFOLD_ERR_ENUM)?;
    let chosen = PARTS.iter().zip(0..u32::BITS).filter(|(_, bit)| flags >> bit & 1 == 1);
    Ok(chosen.fold(Keep::NOTHING, |keep, (part, _)| keep | *part))
}
