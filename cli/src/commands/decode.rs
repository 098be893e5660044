//! `chunkfold decode`.

use std::io;

use chunkfold::{Chunk, Code, Failure, Finish, Growing, Stream, WriteJson};

use super::{each_file, markup, status_of, tools};
use crate::args::Decode;
use crate::input::{Flow, Limits, Sink};
use crate::report::Output;
use crate::status::Status;

pub fn decode(args: &Decode, output: &mut Output) -> anyhow::Result<Status> {
    let (limits, tools) = (Limits::from(args.limits), tools::read(&args.markup.tools)?);
    let formats = args.markup.names.formats();
    let mut decoder = markup::decoder(limits, formats, tools.as_ref())?;
    let status =
        each_file(std::slice::from_ref(&args.file), args.from, output, |_, input, output| {
            markup::warn_of_chunks(formats, input.format());
            let stream = Stream::new(limits.storage());
            let mut sink =
                Decoding { output, stream, refused: false, unfinished: false, status: None };
            input.read_with(&mut decoder, limits, &mut sink)?;
            Ok(sink.status)
        });
    Ok(status?)
}

/// It assembles, because chunk JSON carries the whole block in each block-end.
struct Decoding<'a> {
    output: &'a mut Output,
    stream: Stream<Growing>,
    refused: bool,
    /// A log's last stream had no finish, so another would seem to continue it.
    unfinished: bool,
    status: Option<Status>,
}

impl Sink for Decoding<'_> {
    fn begin(&mut self, _: u64) -> io::Result<()> {
        if !std::mem::take(&mut self.unfinished) {
            return Ok(());
        }
        let failure = Failure::unchecked(Code::STREAM_CLOSED, "the stream ended before its finish");
        print(self.output, Chunk::finish(Finish::error(failure)))
    }

    fn chunk(&mut self, chunk: &Chunk<'_>) -> io::Result<Flow> {
        self.refused = self.stream.push(chunk).is_err();
        if self.refused {
            return Ok(Flow::Enough);
        }
        print(self.output, self.stream.reply().complete(*chunk))?;
        Ok(Flow::More)
    }

    fn end(&mut self, unreadable: Option<Failure<'_>>, _: u64) -> io::Result<()> {
        if let Some(failure) = unreadable {
            self.stream.fail(&failure);
        }
        self.stream.end();
        let outcome = self.stream.outcome();
        let cut_short = std::mem::take(&mut self.refused) || unreadable.is_some();
        let finish = self.stream.reply().finish();
        let is_told = finish.is_some_and(|finish| finish.failure.is_some());
        match outcome.failure().filter(|_| cut_short && !is_told) {
            Some(failure) => print(self.output, Chunk::finish(Finish::error(failure)))?,
            None => self.unfinished = finish.is_none(),
        }
        self.status = self.status.max(Some(status_of(&outcome)));
        self.stream.reset();
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

fn print(output: &mut Output, chunk: Chunk<'_>) -> io::Result<()> {
    output.raw_json(&chunk.to_json().map_err(io::Error::other)?)
}
