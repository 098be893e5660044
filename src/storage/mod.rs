//! The caller's memory, and the bookkeeping that runs over it.

mod arena;
mod kinds;
mod latch;
mod links;
#[allow(unsafe_code)]
mod raw;
mod region;
mod repack;
mod slot;
mod table;
mod tree;

#[cfg(feature = "alloc")]
pub use kinds::Growing;
pub use kinds::{Borrowed, Inline};
pub use raw::{Buffer, Storage};
pub(crate) use raw::{Cloner, copy, shift};
pub use slot::Slot;

pub(crate) use arena::{Arena, Memory};
pub(crate) use latch::Latch;
pub(crate) use region::Part;
pub(crate) use slot::{Call, Checked, Mark};
pub(crate) use table::Table;
pub(crate) use tree::{Lane, Tree};

/// A limit that input can hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// The bytes of content that the storage holds.
    Bytes,
    /// The blocks that the storage holds.
    Blocks,
    /// The bytes of a decoder's buffer.
    Scratch,
    /// The 128 levels to which JSON may nest. Nothing lifts this one.
    Depth,
}

impl Limit {
    pub(crate) const fn as_str(self) -> &'static str {
        match self {
            Self::Bytes => "the limit on content bytes was exceeded",
            Self::Blocks => "the limit on blocks was exceeded",
            Self::Scratch => "the limit on the decoder's scratch bytes was exceeded",
            Self::Depth => "the limit on JSON depth (128) was exceeded",
        }
    }
}

impl core::fmt::Display for Limit {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str(self.as_str())
    }
}

impl core::error::Error for Limit {}
