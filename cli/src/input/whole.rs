//! Reads a file's one reply to its end.

use std::io;

use chunkfold::{Chunk, Failure};

use super::sink::{Flow, HeapStream, Sink, StreamSink};

/// A sink that only assembles.
pub(super) struct Whole(pub(super) HeapStream);

impl Sink for Whole {
    fn chunk(&mut self, chunk: &Chunk<'_>) -> io::Result<Flow> {
        Ok(if self.0.push(chunk).is_ok() { Flow::More } else { Flow::Enough })
    }

    fn end(&mut self, unreadable: Option<Failure<'_>>, _: u64) -> io::Result<()> {
        unreadable.iter().for_each(|failure| self.0.fail(failure));
        self.0.end();
        Ok(())
    }
}

impl StreamSink for Whole {
    fn stream(&mut self) -> &mut HeapStream {
        &mut self.0
    }

    fn feed(&mut self, piece: &[u8]) -> io::Result<Flow> {
        Ok(if self.0.feed(piece).is_err() || self.0.is_ended() { Flow::Enough } else { Flow::More })
    }
}
