//! What those who pass a reply on must know before the finish tells it.

use super::Decoder;
use super::pass::{FULL, Held, Pass};
use crate::block::Kind;
use crate::chunk::Index;
use crate::json::FAST_PATHS;
use crate::storage::{Buffer, Limit};
use crate::wire::builder::{OUT, error_names};
use crate::wire::op::{Flags, Marks};
use crate::wire::scratch::{Halt, Span};

impl<B: Buffer> Decoder<B> {
    pub(crate) fn keep_error_names(&mut self) {
        self.machine.keeps_error_names = true;
    }

    /// The JSON of the `type`, `code` and `status` of the provider's error, if it sent one.
    pub(crate) fn provider_error(&self) -> Option<[&[u8]; 3]> {
        let is_providers = self.machine.ledger.progress.is(Flags::PROVIDERS_ERROR);
        is_providers.then(|| error_names(&self.machine.lanes, self.buffer.bytes()))
    }

    pub(crate) fn needs_action(&self) -> bool {
        self.machine.ledger.progress.is(Flags::NEEDS_ACTION)
    }

    /// Whether the next event could be one that [`repeat_events`](Self::repeat_events) takes.
    #[inline(always)]
    pub(crate) fn may_repeat(&self) -> bool {
        FAST_PATHS && self.machine.may_repeat(self.given)
    }

    /// As [`repeat`](Self::repeat), even if it stops at events: it takes whole ones, which say no
    /// more of calls or of the end than the last one did.
    #[inline(always)]
    pub(crate) fn repeat_events(
        &mut self,
        input: &[u8],
        take: impl FnMut(Index, Kind, &str, u64) -> bool,
    ) -> usize {
        if self.machine.owes_event_end {
            return 0;
        }
        let stops = core::mem::take(&mut self.machine.stops_at_events);
        let taken = self.repeat(input, take);
        self.machine.stops_at_events = stops;
        taken.unwrap_or(0)
    }

    /// Shows a block's replay entry as it stands, and its dialect's marks.
    pub(crate) fn with_entry<T>(
        &mut self,
        index: Index,
        see: impl FnOnce(&[u8], Marks) -> T,
    ) -> Result<T, Limit> {
        let len = self.machine.lanes.len(OUT);
        let seen = self.write_entry(index, len).and_then(|(entry, marks)| {
            Some(see(self.machine.lanes.get(self.buffer.bytes(), entry).ok()?, marks))
        });
        self.machine.lanes.truncate(OUT, len);
        seen.ok_or(Limit::Scratch)
    }

    /// Writes it after the first `len` bytes of [`OUT`], unless it lies somewhere already.
    #[inline(never)]
    fn write_entry(&mut self, index: Index, len: u32) -> Option<(Span, Marks)> {
        loop {
            let mut found = None;
            let bytes = self.buffer.bytes_mut();
            let mut pass =
                Pass { machine: &mut self.machine, bytes, can_grow: false, extras: &FULL };
            let result = pass.build(Held::PINNED, |builder, _| {
                builder.entry_so_far(index as u32, len).map(|entry| found = Some(entry))
            });
            if !(matches!(result, Err(Halt::Full)) && self.double()) {
                return found;
            }
        }
    }
}
