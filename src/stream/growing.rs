//! A stream on the heap.

use super::ByteStream;
use crate::storage::Growing;
use crate::wire::dialect::Format;

impl ByteStream<Growing, Growing> {
    /// A stream on the heap with the default limits: 64 MiB of content in 4,096 blocks, and 64 MiB
    /// of scratch. It allocates nothing until it is fed.
    ///
    /// ```
    /// use chunkfold::{Block, ByteStream, Format};
    ///
    /// let mut stream = ByteStream::growing(Format::Chunks);
    /// stream.feed(br#"{"type":"text-delta","index":0,"text":"Hi"}"#)?;
    /// assert_eq!(stream.reply().block(0), Some(Block::Text("Hi")));
    /// # Ok::<(), chunkfold::Stalled>(())
    /// ```
    pub fn growing(format: Format) -> Self {
        Self::new(format, Growing::default(), Growing::default())
    }
}
