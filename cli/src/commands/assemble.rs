//! `chunkfold assemble`.

use std::io;

use chunkfold::{Chunk, Failure, Growing, Rule, Stream};

use super::{each_file, status_of, tools};
use crate::args::Assemble;
use crate::input::{Flow, Limits, Sink};
use crate::report::diagnostic::Diagnostics;
use crate::report::live::{self, Live};
use crate::report::verdicts::Tools;
use crate::report::{BOLD, Output, json};
use crate::status::Status;

/// How many violations people are shown beside a reply.
const SHOWN_VIOLATIONS: usize = 5;

pub fn assemble(args: &Assemble, output: &mut Output) -> anyhow::Result<Status> {
    let tools = tools::read(&args.tools)?;
    let limits = Limits::from(args.limits);
    let mut stream = Stream::new(limits.storage());
    stream.set_guard(args.guard);
    let worst = each_file(&args.files, args.from, output, |source, input, output| {
        let mut sink = Assembling {
            source,
            output,
            stream: &mut stream,
            tools: tools.as_ref(),
            diagnostics: Diagnostics::quoting(if args.json { 0 } else { SHOWN_VIOLATIONS }),
            live: (!args.json).then(Live::default),
            titles: !args.json && (input.is_log() || args.files.len() > 1),
            status: None,
        };
        input.read(limits, &mut sink)?;
        Ok(sink.status)
    });
    Ok(worst?)
}

struct Assembling<'a> {
    source: &'a str,
    output: &'a mut Output,
    stream: &'a mut Stream<Growing>,
    tools: Option<&'a Tools>,
    diagnostics: Diagnostics,
    /// None under `--json`.
    live: Option<Live>,
    /// Whether there may be several streams, so that people need to see where each begins.
    titles: bool,
    status: Option<Status>,
}

impl Sink for Assembling<'_> {
    fn begin(&mut self, line: u64) -> io::Result<()> {
        if self.titles {
            self.output.line(BOLD, format_args!("==> {}:{line}", self.source))?;
        }
        Ok(())
    }

    #[inline]
    fn chunk(&mut self, chunk: &Chunk<'_>) -> io::Result<Flow> {
        let Ok(violations) = self.stream.push(chunk) else { return Ok(Flow::Enough) };
        if let Some(live) = &mut self.live
            && let Some(index) = chunk.index()
        {
            let replaced = violations.clone().any(|found| found.rule == Rule::EndDiffersFromDeltas);
            live.update(self.output, self.stream.reply(), index, replaced)?;
        }
        if violations.is_empty() {
            return Ok(Flow::More);
        }
        self.diagnostics.note(violations, Some(chunk));
        Ok(if self.stream.is_ended() { Flow::Enough } else { Flow::More })
    }

    #[inline]
    fn place(&mut self, line: u64) -> io::Result<()> {
        self.diagnostics.place(line);
        Ok(())
    }

    fn end(&mut self, unreadable: Option<Failure<'_>>, line: u64) -> io::Result<()> {
        if let Some(failure) = unreadable {
            self.stream.fail(&failure);
        }
        self.diagnostics.note(self.stream.end(), None);
        self.diagnostics.place(line);
        self.report()?;
        self.status = self.status.max(Some(status_of(&self.stream.outcome())));
        self.stream.reset();
        self.diagnostics.clear();
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

impl Assembling<'_> {
    fn report(&mut self) -> io::Result<()> {
        let Self { source, output, diagnostics, .. } = self;
        let (reply, outcome) = (self.stream.reply(), self.stream.outcome());
        let Some(live) = &mut self.live else {
            return output.json(&json::Assembled::new(
                source,
                reply,
                outcome,
                self.tools,
                diagnostics,
            )?);
        };
        live.end(output, reply)?;
        live::summarize(output, reply, &outcome, self.tools)?;
        if self.titles || diagnostics.count > 0 {
            output.end_line()?;
        }
        let mut shown = diagnostics.first.iter().take(SHOWN_VIOLATIONS);
        shown.try_for_each(|diagnostic| diagnostic.show(output, source))?;
        diagnostics.show_rest(output, SHOWN_VIOLATIONS, "; see `chunkfold check`")
    }
}
