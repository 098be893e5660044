//! What an encoder must know before the finish tells it.

use super::Decoder;
use super::scratch::{Lane, Scratch, Span};
use super::turn::{Flags, Turn};
use crate::chunk::Index;
use crate::storage::{Buffer, Limit};

impl<B: Buffer> Decoder<B> {
    /// The reply's id and model.
    pub(crate) fn identity(&mut self) -> [Option<&[u8]>; 2] {
        let Self { machine, buffer, .. } = self;
        let lanes = &machine.lanes;
        [Lane::ID, Lane::MODEL].map(|lane| match lanes.get(buffer.bytes(), lanes.all(lane)) {
            [b'"', inside @ .., b'"'] => Some(inside),
            _ => None,
        })
    }

    /// The `type`, `code` and `status` of the provider's error.
    pub(crate) fn provider_error(&self) -> Option<[&[u8]; 3]> {
        None
    }

    pub(crate) fn needs_action(&self) -> bool {
        self.machine.ledger.progress.needs_action
    }

    /// Shows a block's replay entry as it stands, and its dialect's mark.
    pub(crate) fn with_entry<T>(
        &mut self,
        index: Index,
        see: impl FnOnce(&[u8], u8) -> T,
    ) -> Result<T, Limit> {
        let scratch = Scratch::new(self.buffer.bytes_mut(), &mut self.machine.lanes);
        let mut turn = Turn { scratch, ledger: &mut self.machine.ledger };
        let index = index as u32;
        let block = turn.find(|it| it.index == index && it.is(Flags::STARTED) && it.is_open());
        let Some(block) = block else {
            let [start, len] = turn.scratch.words(Lane::PLACES, 8 * index);
            return Ok(see(turn.scratch.get(Span::new(Lane::ENTRIES, start, len)), 0));
        };
        let start = turn.scratch.len(Lane::OUT);
        if block.notes.0 != 0 {
            turn.write_noted(&block, Lane::OUT).or(Err(Limit::Scratch))?;
        }
        let seen = see(turn.scratch.get(turn.scratch.since(Lane::OUT, start)), block.flags >> 4);
        turn.scratch.truncate(Lane::OUT, start);
        Ok(seen)
    }
}
