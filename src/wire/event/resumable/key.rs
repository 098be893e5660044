//! Gathers a key that is split between pieces or holds escapes.

use crate::json::escape;
use crate::wire::event::table::MOST_KEY_BYTES;

/// Room for the longest key in any table, and for one open escape.
const KEY_BYTES: usize = MOST_KEY_BYTES + r"\u0000".len();

#[derive(Clone, Copy, Debug)]
pub(super) struct SplitKey {
    bytes: [u8; KEY_BYTES],
    len: u8,
}

impl SplitKey {
    pub(super) const EMPTY: Self = Self { bytes: [0; KEY_BYTES], len: 0 };

    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Keys in tables are words, so only escaped letters and the like are worth spelling out.
    /// A key that is too long is cut, and is then longer than any in a table.
    #[cold]
    pub(super) fn extend(&mut self, raw: &[u8]) {
        for &byte in raw {
            let Some(place) = self.bytes.get_mut(usize::from(self.len)) else { return };
            *place = byte;
            self.len += 1;
            if let Some(last) = self.get().last_chunk::<6>()
                && let Some((letter @ (0x30..=0x5a | 0x5f..=0x7a), 6)) = escape(last)
                && let Some(place) = self.bytes.get_mut(usize::from(self.len) - 6)
            {
                *place = letter as u8;
                self.len -= 5;
            }
        }
    }

    pub(super) fn get(&self) -> &[u8] {
        self.bytes.get(..self.len.into()).unwrap_or_default()
    }
}
