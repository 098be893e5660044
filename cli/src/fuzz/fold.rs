//! What a host would make of a body, or of an adapter's output.

use std::io;

use chunkfold::{
    Block, Chunk, Code, Failure, Finish, Format, Growing, Outcome, Stream, ToolCall, Verdict,
};

use crate::input::{Flow, Input, Limits, Sink};
use crate::report::diagnostic::Diagnostics;
use crate::report::json::Assembled;

pub struct Folded {
    pub stream: Stream<Growing>,
    pub diagnostics: Diagnostics,
    /// Why the input was not chunk JSON.
    pub unreadable: Option<String>,
    /// What a missing finish stands for.
    thrown: Option<String>,
}

impl Folded {
    /// What our own decoder gives.
    pub fn of_body(body: &[u8], dialect: Format) -> anyhow::Result<Self> {
        Self::read(body, dialect, None)
    }

    /// A nonzero status is an adapter's way to throw.
    pub fn of_output(stdout: &str, status: Option<i32>) -> anyhow::Result<Self> {
        let status = status.filter(|&status| status != 0);
        let thrown = status.map(|status| format!("the adapter exited with status {status}"));
        Self::read(stdout.as_bytes(), Format::Chunks, thrown)
    }

    fn read(bytes: &[u8], format: Format, thrown: Option<String>) -> anyhow::Result<Self> {
        let stream = Stream::new(Limits::DEFAULT.storage());
        let diagnostics = Diagnostics::quoting(usize::MAX);
        let mut folded = Self { stream, diagnostics, unreadable: None, thrown };
        Input::plain(bytes, format).read(Limits::DEFAULT, &mut folded)?;
        Ok(folded)
    }

    pub fn text(&self) -> String {
        let blocks = self.stream.reply().blocks();
        blocks
            .filter_map(|block| if let Block::Text(text) = block { Some(text) } else { None })
            .collect()
    }

    pub fn verdicts(&self) -> Vec<Verdict<'_>> {
        match self.stream.outcome() {
            Outcome::ToolCalls(verdicts) => verdicts.collect(),
            _ => Vec::new(),
        }
    }

    pub fn runnable(&self) -> Vec<ToolCall<'_>> {
        let runnable =
            |verdict| if let Verdict::Runnable(call) = verdict { Some(call) } else { None };
        self.verdicts().into_iter().filter_map(runnable).collect()
    }

    /// The report that `chunkfold assemble --json` would print.
    pub fn report(&self, source: &str) -> io::Result<String> {
        let Self { stream, diagnostics, .. } = self;
        let report = Assembled::new(source, stream.reply(), stream.outcome(), None, diagnostics)?;
        Ok(serde_json::to_string_pretty(&report)? + "\n")
    }
}

impl Sink for Folded {
    fn chunk(&mut self, chunk: &Chunk<'_>) -> io::Result<Flow> {
        let Ok(violations) = self.stream.push(chunk) else { return Ok(Flow::Enough) };
        self.diagnostics.note(violations, Some(chunk));
        Ok(Flow::More)
    }

    fn place(&mut self, line: u64) -> io::Result<()> {
        self.diagnostics.place(line);
        Ok(())
    }

    fn end(&mut self, unreadable: Option<Failure<'_>>, line: u64) -> io::Result<()> {
        if let Some(failure) = unreadable {
            self.stream.fail(&failure);
            self.unreadable = Some(failure.message.to_owned());
        }
        if let Some(message) = self.thrown.take().filter(|_| self.stream.reply().finish().is_none())
        {
            self.chunk(&Chunk::finish(Finish::error(Failure::unchecked(Code::UNKNOWN, &message))))?;
        }
        self.diagnostics.note(self.stream.end(), None);
        self.place(line)
    }
}
