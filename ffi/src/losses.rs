//! What a turn or a translation had no place for.

use chunkfold::Losses;

use crate::args::Args;
use crate::status::*;
use crate::types::chunkfold_str;

/// Gives the kind at `position` among those that occurred, and its count.
pub(crate) fn give_loss(
    args: &Args,
    losses: Losses,
    position: usize,
    name: *mut chunkfold_str,
    count: *mut u64,
) -> Result {
    let (name, count) = (args.out(name)?, args.out(count)?);
    let (loss, times) = losses.iter().nth(position).ok_or(CHUNKFOLD_NONE)?;
    name.put(loss.as_str().into());
    count.put(times.into());
    Ok(())
}
