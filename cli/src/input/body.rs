//! Reads chunk JSON, or a provider's body.

use std::io::{self, BufRead};

use chunkfold::{Chunk, Decoded, Decoder, Format, Growing};

use super::{Flow, Sink, StreamSink, Unreadable};

pub fn read(
    bytes: &mut dyn BufRead,
    decoder: &mut Decoder<Growing>,
    sink: &mut impl Sink,
) -> io::Result<()> {
    sink.begin(1)?;
    let mut body = Body { decoder, sink, open: true, unreadable: None };
    loop {
        body.sink.flush()?;
        let piece = bytes.fill_buf().unwrap_or_else(|error| {
            let unreadable = Unreadable::malformed(body.decoder.line(), error);
            // A dialect's decoder then gives the usage so far, and a finish that is no success.
            if body.decoder.format() != Format::Chunks {
                body.decoder.fail(&unreadable.failure());
            }
            body.unreadable = Some(unreadable);
            &[]
        });
        let len = piece.len();
        if len == 0 {
            body.decoder.end();
        }
        if body.feed(piece)? == Flow::Enough || len == 0 {
            return body.end();
        }
        bytes.consume(len);
    }
}

/// Feeds a provider's body to the sink's own stream.
pub fn assemble(bytes: &mut dyn BufRead, sink: &mut impl StreamSink) -> io::Result<()> {
    sink.begin(1)?;
    let unreadable = loop {
        sink.flush()?;
        let piece = match bytes.fill_buf() {
            Ok(piece) => piece,
            Err(error) => break Some(Unreadable::malformed(sink.stream().decoder().line(), error)),
        };
        let len = piece.len();
        if len == 0 {
            sink.stream().end_input();
        }
        if sink.feed(piece)? == Flow::Enough || len == 0 {
            break None;
        }
        bytes.consume(len);
    };
    let line = sink.stream().decoder().line();
    sink.end(unreadable.as_ref().map(Unreadable::failure), line)
}

struct Body<'a, S> {
    decoder: &'a mut Decoder<Growing>,
    sink: &'a mut S,
    /// False between a finish that split the file and the next chunk.
    open: bool,
    unreadable: Option<Unreadable>,
}

impl<S: Sink> Body<'_, S> {
    fn feed(&mut self, mut piece: &[u8]) -> io::Result<Flow> {
        loop {
            let (taken, decoded) = self.decoder.decode(piece);
            piece = &piece[taken..];
            let chunk = match decoded {
                Decoded::Chunk(chunk) => chunk,
                Decoded::NeedsInput => return Ok(Flow::More),
                Decoded::Unreadable(failure) => {
                    self.unreadable.get_or_insert_with(|| failure.into());
                    return Ok(Flow::Enough);
                }
                // The buffer is at its limit, and ending the input makes that the failure.
                Decoded::Full => {
                    self.decoder.end();
                    piece = &[];
                    continue;
                }
                _ => return Ok(Flow::Enough),
            };
            let splits = self.sink.splits() && matches!(chunk, Chunk::Finish { .. });
            let flow = self.sink.chunk(&chunk)?;
            self.sink.place(self.decoder.line())?;
            self.open = !splits;
            if splits {
                self.sink.end(None, self.decoder.line())?;
            } else if flow == Flow::Enough {
                return Ok(flow);
            }
        }
    }

    fn end(self) -> io::Result<()> {
        if !self.open && self.unreadable.is_none() {
            return Ok(());
        }
        self.sink.end(self.unreadable.as_ref().map(Unreadable::failure), self.decoder.line())
    }
}
