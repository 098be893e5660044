//! Reads a body under `--markup`.

use std::io;

use anyhow::Context;
use chunkfold::{Chunk, Code, Failure, Format, Limit, Markup, Step};

use crate::input::{Flow, HeapStream, Input, Limits, Sink, StreamSink};
use crate::report::verdicts::Tools;
use crate::report::warn;

/// A stream that reads this markup, with the types of these tools.
pub fn stream(limits: Limits, markup: Markup, tools: Option<&Tools>) -> anyhow::Result<HeapStream> {
    let mut stream = limits.stream();
    stream.set_markup(markup);
    if let Some(tools) = tools.filter(|_| markup != Markup::NONE) {
        stream.set_markup_tools(tools).context("the tools have too many parameters")?;
    }
    Ok(stream)
}

pub fn warn_of_chunks(markup: Markup, format: Format) {
    if markup != Markup::NONE && format == Format::Chunks {
        warn("--markup is read only in a provider's body, and this input holds chunks");
    }
}

/// As [`Input::read`], but if `source` reads markup, it decodes a provider's body.
pub fn read(
    input: Input<'_>,
    limits: Limits,
    source: &mut HeapStream,
    sink: &mut impl Sink,
) -> io::Result<()> {
    if source.decoder().markup() == Markup::NONE {
        return input.read(limits, sink);
    }
    source.reset();
    source.hand_chunks_on(true);
    input.assemble(limits, &mut HandingOn { source, sink, limit: None })
}

/// The file's one reply, as `stream` decodes it.
pub fn reply(input: Input<'_>, mut stream: HeapStream) -> anyhow::Result<HeapStream> {
    let (format, headers, mut body) = input.into_body()?;
    anyhow::ensure!(format != Format::Chunks, "holds chunks, in which --markup is not read");
    stream.set_format(format);
    headers.iter().for_each(|headers| stream.set_response(&headers.response()));
    while let piece @ [_, ..] = body.fill_buf().context("cannot be read")? {
        let len = piece.len();
        if stream.feed(piece).is_err() || stream.is_ended() {
            break;
        }
        body.consume(len);
    }
    stream.end();
    Ok(stream)
}

/// Gives a sink the chunks of a stream.
struct HandingOn<'a, S> {
    source: &'a mut HeapStream,
    sink: &'a mut S,
    limit: Option<Limit>,
}

impl<S: Sink> Sink for HandingOn<'_, S> {
    fn begin(&mut self, line: u64) -> io::Result<()> {
        warn_of_chunks(self.source.decoder().markup(), self.source.decoder().format());
        self.sink.begin(line)
    }

    fn chunk(&mut self, chunk: &Chunk<'_>) -> io::Result<Flow> {
        self.sink.chunk(chunk)
    }

    fn place(&mut self, line: u64) -> io::Result<()> {
        self.sink.place(line)
    }

    fn end(&mut self, unreadable: Option<Failure<'_>>, line: u64) -> io::Result<()> {
        let limit = self.limit.map(|limit| limit.to_string());
        let limit = limit.as_deref().map(|limit| Failure::unchecked(Code::LIMIT_EXCEEDED, limit));
        self.sink.end(unreadable.or(limit), line)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }

    fn splits(&self) -> bool {
        self.sink.splits()
    }
}

impl<S: Sink> StreamSink for HandingOn<'_, S> {
    fn stream(&mut self) -> &mut HeapStream {
        self.source
    }

    fn feed(&mut self, mut piece: &[u8]) -> io::Result<Flow> {
        loop {
            let (taken, step) = self.source.step(piece);
            piece = &piece[taken..];
            match step {
                Step::Chunk { chunk, line, .. } => {
                    if self.sink.chunk(&chunk)? == Flow::Enough {
                        return Ok(Flow::Enough);
                    }
                    self.sink.place(line)?;
                }
                Step::NeedsInput => return Ok(Flow::More),
                Step::Full(limit) => {
                    self.limit = Some(limit);
                    return Ok(Flow::Enough);
                }
                _ => return Ok(Flow::Enough),
            }
        }
    }
}
