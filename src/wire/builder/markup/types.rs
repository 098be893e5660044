//! The types that the declared tools allow for their parameters.
//!
//! Each entry is the digest of a tool's name and a key, and then the types. A tool's entries follow
//! one that has no key, which is for all keys that they leave out.

use core::hash::Hasher;

use super::state::State;
use crate::digest::Digest;
use crate::invariant::Bug;
use crate::json::types::ANY;
use crate::wire::builder::ledger::ENTRIES;
#[cfg(feature = "tools")]
use crate::wire::op::Flow;
use crate::wire::scratch::{Halt, Lanes, Scratch, Span};

const ENTRY_BYTES: usize = 9;

fn digest(tool: &[u8], key: Option<&mut dyn Iterator<Item = u8>>) -> [u8; 8] {
    let mut digest = Digest::EMPTY;
    digest.write(tool);
    // No name holds this byte.
    key.into_iter()
        .flat_map(|key| [0xff].into_iter().chain(key))
        .for_each(|it| digest.write_u8(it));
    digest.finish().to_le_bytes()
}

/// Of two declarations of a tool, the later counts.
pub(super) fn allowed_types(
    scratch: &Scratch<'_>,
    state: &State,
    tool: Span,
    key: Span,
) -> Result<u8, Bug> {
    let (tool, mut key) = (scratch.get(tool)?, scratch.get(key)?.iter().copied());
    let (own, others) = (digest(tool, Some(&mut key)), digest(tool, None));
    let table = scratch.get(Span::new(ENTRIES, State::BYTES, state.types_len))?;
    let mut allowed = None;
    for [digest @ .., types] in table.as_chunks::<ENTRY_BYTES>().0.iter().rev() {
        if *digest == others {
            return Ok(allowed.unwrap_or(*types));
        } else if *digest == own {
            allowed = Some(allowed.unwrap_or(0) | types);
        }
    }
    Ok(ANY)
}

/// Makes a table of the entries that `fill` adds, in a scratch that holds no reply.
#[cfg(feature = "tools")]
pub(crate) fn set_types(
    scratch: &mut Scratch<'_>,
    fill: impl FnOnce(&mut dyn FnMut(&[u8], Option<&mut dyn Iterator<Item = u8>>, u8) -> Flow) -> Flow,
) -> Flow {
    scratch.truncate(ENTRIES, 0);
    let filled = scratch.extend(ENTRIES, State::BYTES as usize).and_then(|_| {
        fill(&mut |tool, key, types| {
            scratch.push(ENTRIES, &digest(tool, key))?;
            scratch.push(ENTRIES, &[types])
        })?;
        Ok(State::start(scratch.len(ENTRIES) - State::BYTES).store(scratch)?)
    });
    filled.inspect_err(|_| scratch.truncate(ENTRIES, 0))
}

/// Whether a scratch in which markup is read has a table, if only an empty one.
pub(crate) fn has_types(lanes: &Lanes) -> bool {
    lanes.len(ENTRIES) > 0
}

/// Takes the table up again once the lanes have been cleared, which leaves their bytes in place.
pub(crate) fn recover_types(scratch: &mut Scratch<'_>) -> Result<(), Halt> {
    scratch.extend(ENTRIES, State::BYTES as usize)?;
    let [types_len] = scratch.words(ENTRIES, 0)?;
    scratch.extend(ENTRIES, types_len as usize)?;
    Ok(State::start(types_len).store(scratch)?)
}

/// Empties the table, in a scratch that holds no reply.
pub(crate) fn forget_types(lanes: &mut Lanes) {
    lanes.truncate(ENTRIES, 0);
}
