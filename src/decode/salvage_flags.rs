//! What a meter that reads past damage must remember.

/// Flags in one byte, as a meter has few to spare.
#[derive(Clone, Copy, Debug)]
pub(super) struct Salvage(u8);

impl Salvage {
    pub(super) const NONE: Self = Self(0);
    pub(super) const WANTED: Self = Self(1);
    /// The response's own, whose body has no usage. The report's may come from an error event.
    pub(super) const ERROR_STATUS: Self = Self(1 << 1);
    /// The report holds the first failure.
    pub(super) const FAILED: Self = Self(1 << 2);
    /// The rules failed on the start of an event, which the reader can still finish.
    pub(super) const MID_EVENT: Self = Self(1 << 3);

    pub(super) fn is(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    pub(super) fn set(&mut self, flag: Self, is_on: bool) {
        self.0 = self.0 & !flag.0 | if is_on { flag.0 } else { 0 };
    }
}
