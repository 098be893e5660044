//! Where a file's streams go.

use std::io;

use chunkfold::{ByteStream, Chunk, Failure, Growing};

pub type HeapStream = ByteStream<Growing, Growing>;

/// Whether a sink wants the rest of the current stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    More,
    Enough,
}

/// Takes a file's streams, one after another. Its errors are those of writing a report.
pub trait Sink {
    /// Begins a stream, other than one that [`splits`](Self::splits) asked for.
    fn begin(&mut self, _line: u64) -> io::Result<()> {
        Ok(())
    }

    /// Takes the stream's next chunk.
    fn chunk(&mut self, chunk: &Chunk<'_>) -> io::Result<Flow>;

    /// Gives the line of the chunk just taken, which a decoder cannot tell while it lends a chunk.
    fn place(&mut self, _line: u64) -> io::Result<()> {
        Ok(())
    }

    /// Ends the stream. `unreadable` says why the rest of it could not be read.
    fn end(&mut self, unreadable: Option<Failure<'_>>, line: u64) -> io::Result<()>;

    /// The reader is about to wait for input, so what has come should be shown.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// Whether a finish ends the stream, so that what follows it is a new one.
    fn splits(&self) -> bool {
        false
    }
}

/// A sink that assembles. It is fed a provider's body itself, which is the quickest way, and lets it
/// hear of a call that the reply withdraws.
pub trait StreamSink: Sink {
    fn stream(&mut self) -> &mut HeapStream;

    /// Feeds its stream the next bytes.
    fn feed(&mut self, piece: &[u8]) -> io::Result<Flow>;
}
