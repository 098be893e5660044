//! Reads a file's one reply to its end.

use std::io::{self, Read};

use anyhow::{Context, ensure};
use chunkfold::{Chunk, Failure};

use super::limits::Limits;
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

pub(super) fn read_all(file: impl Read, limits: Limits) -> anyhow::Result<Vec<u8>> {
    let (mut bytes, most) = (Vec::new(), limits.event_bytes());
    file.take((most as u64).saturating_add(1)).read_to_end(&mut bytes).context("cannot be read")?;
    ensure!(bytes.len() <= most, "has more than {most} bytes; raise --max-bytes");
    Ok(bytes)
}
