//! What a stream may hold, and what reading it may take.

use chunkfold::{Decoder, Format, Growing};

use super::sink::HeapStream;

/// What one stream may hold.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub bytes: usize,
    pub blocks: usize,
}

impl Limits {
    pub const DEFAULT: Self =
        Self { bytes: Growing::DEFAULT_MAX_BYTES, blocks: Growing::DEFAULT_MAX_BLOCKS };

    pub fn storage(self) -> Growing {
        Growing::new(self.bytes, self.blocks)
    }

    /// For bytes that wait to be written.
    pub fn hold(self) -> Growing {
        Growing::new(self.bytes, 0)
    }

    pub fn scratch(self) -> Growing {
        Growing::new(self.event_bytes(), 0)
    }

    pub fn stream(self) -> HeapStream {
        HeapStream::new(Format::Chunks, self.storage(), self.scratch())
    }

    pub fn decoder(self) -> Decoder<Growing> {
        Decoder::new(Format::Chunks, self.scratch())
    }

    /// The most that one event may take while it is read: all the content, each byte of it
    /// spelled as `\u0000`, and a megabyte of whatever surrounds it.
    pub(super) fn event_bytes(self) -> usize {
        self.bytes.saturating_mul(6).saturating_add(1 << 20)
    }

    /// The most that a log's row may take. A row is copied several times as it is read, and zstd
    /// can make a huge one of a tiny file, so it gets less than an event does.
    pub(super) fn row_bytes(self) -> usize {
        self.event_bytes().min(self.bytes.max(Self::DEFAULT.bytes) / 2)
    }
}
