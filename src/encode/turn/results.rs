//! The host's results. They lie at the start of the workspace: a row for each block, then the texts.

use super::error::TurnError;
use super::reply::{Ending, Reply, Standing};
use crate::block::Block;
use crate::storage::{Buffer, copy};

/// Where the text starts, or 0 if there is none; its length; and whether it is an error.
type Row = [[u8; 4]; 3];

pub(crate) const ROW_BYTES: usize = size_of::<Row>();

#[derive(Clone, Debug)]
pub(super) struct Results {
    /// How many bytes of the workspace they take.
    pub(super) len: usize,
    /// Where to look first, so that results in the order of the calls take linear time.
    next: usize,
}

impl Results {
    pub(super) const NONE: Self = Self { len: 0, next: 0 };

    pub(super) fn add(
        &mut self,
        workspace: &mut dyn Buffer,
        reply: &Reply<'_>,
        id: &str,
        (text, is_error): (&str, bool),
    ) -> Result<(), TurnError> {
        let has_id = |&position: &usize| matches!(reply.block(position), Some(Block::ToolCall(call)) if call.id == id);
        let is_dropped = |&position: &usize| reply.blocks.standing(position) == Standing::Dropped;
        let calls = (self.next..reply.len).chain(0..self.next).filter(has_id);
        let refusal = match calls.clone().find(|position| !is_dropped(position)) {
            None if reply.ending == Ending::Failed => return Ok(()),
            None => TurnError::UnknownCall,
            Some(position) if self.get(workspace.bytes(), position).is_some() => {
                TurnError::RepeatedResult
            }
            Some(position) if !is_error && reply.blocks.standing(position) != Standing::Sound => {
                TurnError::RejectedCall
            }
            Some(position) => {
                let stored = self.store(workspace, reply.len, position, text, is_error);
                return stored.ok_or(TurnError::Full);
            }
        };
        // A host may answer every rejection, without knowing which calls a turn drops.
        let answers_dropped = is_error && calls.clone().any(|position| is_dropped(&position));
        answers_dropped.then_some(()).ok_or(refusal)
    }

    /// The text of the result at this position, and whether it is an error.
    pub(super) fn get<'a>(&self, workspace: &'a [u8], position: usize) -> Option<(&'a [u8], bool)> {
        let (words, _) = workspace.get(..self.len)?.as_chunks::<4>();
        let row: &Row = words.get(position.checked_mul(3)?..)?.first_chunk()?;
        let [start, len, is_error] = row.map(|word| u32::from_ne_bytes(word) as usize);
        Some((workspace.get(start..).filter(|_| start > 0)?.get(..len)?, is_error != 0))
    }

    fn store(
        &mut self,
        workspace: &mut dyn Buffer,
        rows: usize,
        position: usize,
        text: &str,
        is_error: bool,
    ) -> Option<()> {
        let start = self.len.max(rows.checked_mul(ROW_BYTES)?);
        let end = u32::try_from(start.checked_add(text.len())?).ok()? as usize;
        workspace.grow_bytes(end);
        let bytes = workspace.bytes_mut().get_mut(..end)?;
        bytes.get_mut(self.len..start)?.fill(0);
        copy(bytes, start, text.as_bytes())?;
        let row: Row = [start, text.len(), is_error.into()].map(|word| (word as u32).to_ne_bytes());
        copy(bytes, position * ROW_BYTES, row.as_flattened())?;
        (self.len, self.next) = (end, position + 1);
        Some(())
    }
}
