//! The links by which trees are threaded through the slots.

use core::num::NonZeroU32;

/// The most slots that links can name.
pub(super) const MAX_SLOTS: usize = u32::MAX as usize - 1;

/// A slot's position, plus one.
pub(super) type Link = Option<NonZeroU32>;

/// A slot's two children in each tree.
#[derive(Clone, Copy, Debug)]
pub(super) struct Links(pub(super) [[Link; 2]; 3]);

impl Links {
    pub(super) const NONE: Self = Self([[None; 2]; 3]);
}
