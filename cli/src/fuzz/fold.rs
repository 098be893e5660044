//! What a host would make of a body, or of an adapter's output.

use std::io;

use chunkfold::{
    Block, Chunk, Code, Failure, Finish, Format, Outcome, Response, ToolCall, Verdict,
};

use super::probe::{Call, OK};
use crate::input::{Flow, HeapStream, Input, Limits, Sink};
use crate::report::diagnostic::Diagnostics;
use crate::report::json::Assembled;

pub struct Folded {
    pub stream: HeapStream,
    pub diagnostics: Diagnostics,
    /// Why the input was not chunk JSON.
    pub unreadable: Option<String>,
    /// What a missing finish stands for.
    thrown: Option<String>,
}

impl Folded {
    fn new(thrown: Option<String>) -> Self {
        let diagnostics = Diagnostics::quoting(usize::MAX);
        Self { stream: Limits::DEFAULT.stream(), diagnostics, unreadable: None, thrown }
    }

    /// What our own decoder gives.
    pub fn of_body(body: &[u8], status: u16, dialect: Format) -> Self {
        let mut folded = Self::new(None);
        let Self { stream, diagnostics, .. } = &mut folded;
        stream.set_format(dialect);
        if status != OK {
            stream.set_response(&Response::new(status));
        }
        let mut feed = |stream: &mut HeapStream, bytes| {
            // A limit fails the outcome too.
            let _ = stream.feed_with(bytes, |fed| {
                diagnostics.note(fed.violations, Some(&fed.chunk));
                diagnostics.place(fed.line);
            });
        };
        feed(stream, body);
        stream.end_input();
        feed(stream, &[]);
        diagnostics.note(stream.end(), None);
        folded
    }

    /// What our own decoder's chunks give. They cannot take back a call that the reply withdraws.
    pub fn of_chunks_from(body: &[u8], dialect: Format) -> anyhow::Result<Self> {
        Self::read(body, dialect, None)
    }

    /// A nonzero status is an adapter's way to throw.
    pub fn of_output(stdout: &str, status: Option<i32>) -> anyhow::Result<Self> {
        let status = status.filter(|&status| status != 0);
        let thrown = status.map(|status| format!("the adapter exited with status {status}"));
        Self::read(stdout.as_bytes(), Format::Chunks, thrown)
    }

    fn read(bytes: &[u8], format: Format, thrown: Option<String>) -> anyhow::Result<Self> {
        let mut folded = Self::new(thrown);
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

    /// What running its calls would do.
    pub fn calls(&self) -> Vec<Call> {
        self.runnable().iter().map(Call::from).collect()
    }

    /// The names of all its calls, runnable or not.
    pub fn call_names(&self) -> Vec<String> {
        let name = |block| match block {
            Block::ToolCall(call) => Some(call.name.to_owned()),
            _ => None,
        };
        self.stream.reply().blocks().filter_map(name).collect()
    }

    pub fn is_success(&self) -> bool {
        matches!(self.stream.outcome(), Outcome::Completed | Outcome::ToolCalls(_))
    }

    pub fn code(&self) -> Option<Code<'_>> {
        self.stream.outcome().failure().map(|failure| failure.code)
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
