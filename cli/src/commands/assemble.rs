//! `chunkfold assemble`.

use std::io;

use chunkfold::{Chunk, Failure, Reply, Rule, Step, Violations};

use super::{each_file, markup, status_of, tools};
use crate::args::Assemble;
use crate::input::{Flow, HeapStream, Limits, Sink, StreamSink};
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
    let mut stream = markup::stream(limits, args.markup.formats(), tools.as_ref())?;
    stream.set_guard(args.guard);
    let worst = each_file(&args.files, args.from, output, |source, input, output| {
        markup::warn_of_chunks(args.markup.formats(), input.format());
        let mut sink = Assembling {
            source,
            output,
            stream: &mut stream,
            tools: tools.as_ref(),
            diagnostics: Diagnostics::quoting(if args.json { 0 } else { SHOWN_VIOLATIONS }),
            live: (!args.json).then(Live::default),
            titles: !args.json && (input.format().is_none() || args.files.len() > 1),
            status: None,
        };
        input.assemble(limits, &mut sink)?;
        Ok(sink.status)
    });
    Ok(worst?)
}

struct Assembling<'a> {
    source: &'a str,
    output: &'a mut Output,
    stream: &'a mut HeapStream,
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
        if let Some(live) = &mut self.live {
            show(live, self.output, self.stream.reply(), chunk, &violations)?;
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

impl StreamSink for Assembling<'_> {
    fn stream(&mut self) -> &mut HeapStream {
        self.stream
    }

    fn feed(&mut self, mut piece: &[u8]) -> io::Result<Flow> {
        let mut note = |chunk: &Chunk<'_>, violations: Violations, line: u64| {
            if !violations.is_empty() {
                self.diagnostics.note(violations, Some(chunk));
                self.diagnostics.place(line);
            }
        };
        let Some(live) = &mut self.live else {
            let fed =
                self.stream.feed_with(piece, |fed| note(&fed.chunk, fed.violations, fed.line));
            return Ok(if fed.is_err() || self.stream.is_ended() {
                Flow::Enough
            } else {
                Flow::More
            });
        };
        loop {
            let (taken, step) = self.stream.step(piece);
            piece = &piece[taken..];
            match step {
                Step::Chunk { chunk, violations, line, reply, .. } => {
                    show(live, self.output, reply, &chunk, &violations)?;
                    note(&chunk, violations, line);
                }
                Step::NeedsInput => return Ok(Flow::More),
                _ => return Ok(Flow::Enough),
            }
        }
    }
}

fn show(
    live: &mut Live,
    output: &mut Output,
    reply: Reply<'_>,
    chunk: &Chunk<'_>,
    violations: &Violations,
) -> io::Result<()> {
    let replaced = violations.clone().any(|found| found.rule == Rule::EndDiffersFromDeltas);
    chunk.index().map_or(Ok(()), |index| live.update(output, reply, index, replaced))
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
