//! `chunkfold check`.

use std::io;

use chunkfold::{Checker, Chunk, Code, Failure, Growing, Level, Limit, Rule};

use super::{each_file, markup};
use crate::args::Check;
use crate::input::{Flow, Limits, Sink};
use crate::report::diagnostic::{Diagnostics, MOST_REPORTED, headline, place};
use crate::report::{BAD, GOOD, Output, PLAIN, counted, json};
use crate::status::Status;

pub fn check(args: &Check, output: &mut Output) -> anyhow::Result<Status> {
    let limits = Limits::from(args.limits);
    let mut decoder = markup::decoder(limits, args.markup.formats(), None)?;
    let mut checker = Checker::new(limits.storage());
    let above_level = |rule: &&Rule| args.level == Level::Grammar && rule.level() != Level::Grammar;
    for &rule in Rule::ALL.iter().filter(above_level).chain(&args.allow) {
        checker.allow(rule);
    }
    let status = each_file(&args.files, args.from, output, |source, input, output| {
        markup::warn_of_chunks(args.markup.formats(), input.format());
        let mut sink = Checking {
            args,
            source,
            output,
            checker: &mut checker,
            diagnostics: Diagnostics::quoting(if args.json { 0 } else { MOST_REPORTED }),
            refusal: None,
            is_blank: input.is_blank,
            totals: Totals::default(),
        };
        input.read_with(&mut decoder, limits, &mut sink)?;
        let totals = sink.totals;
        if !args.json && totals.streams > 0 {
            totals.show(output, source)?;
        }
        Ok((totals.streams > 0).then(|| totals.status()))
    });
    Ok(status?)
}

struct Checking<'a> {
    args: &'a Check,
    source: &'a str,
    output: &'a mut Output,
    checker: &'a mut Checker<Growing>,
    diagnostics: Diagnostics,
    refusal: Option<Limit>,
    /// An adapter that printed nothing must not pass as a provider's body with a proper failure.
    is_blank: bool,
    totals: Totals,
}

impl Sink for Checking<'_> {
    fn chunk(&mut self, chunk: &Chunk<'_>) -> io::Result<Flow> {
        let result = self.checker.push(chunk);
        self.refusal = result.as_ref().err().copied();
        let Ok(violations) = result else { return Ok(Flow::Enough) };
        self.totals.chunks += 1;
        if let Chunk::Finish { reason, .. } = chunk {
            self.totals.failed += u64::from(reason.failure.is_some());
        }
        if !violations.is_empty() {
            self.diagnostics.note(violations, Some(chunk));
        }
        Ok(Flow::More)
    }

    fn place(&mut self, line: u64) -> io::Result<()> {
        let mut new = self.diagnostics.place(line).iter().filter(|_| !self.args.json);
        new.try_for_each(|diagnostic| diagnostic.show(self.output, self.source))
    }

    fn end(&mut self, unreadable: Option<Failure<'_>>, line: u64) -> io::Result<()> {
        let refusal = self.refusal.take().map(|limit| format!("line {line}: {limit}"));
        let refused = refusal.as_deref().map(|why| Failure::unchecked(Code::LIMIT_EXCEEDED, why));
        let blank = Failure::unchecked(Code::STREAM_CLOSED, "the input is empty");
        let failure = refused.or(unreadable).or(self.is_blank.then_some(blank));
        if failure.is_none() {
            self.diagnostics.note(self.checker.end(), None);
            self.place(line)?;
        }
        if self.args.json {
            self.output.json(&json::Checked::new(self.source, &self.diagnostics, failure)?)?;
        } else {
            self.diagnostics.show_rest(self.output, MOST_REPORTED, "")?;
            failure.map_or(Ok(()), |failure| self.show_failure(failure, line))?;
        }
        self.totals.streams += 1;
        self.totals.unread += u64::from(failure.is_some());
        self.totals.violations += self.diagnostics.count;
        self.diagnostics.clear();
        self.checker.reset();
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }

    fn splits(&self) -> bool {
        self.args.split
    }
}

impl Checking<'_> {
    fn show_failure(&mut self, failure: Failure<'_>, line: u64) -> io::Result<()> {
        headline(self.output, BAD, &format!("error[{}]", failure.code.as_str()), failure.message)?;
        place(self.output, format_args!("{}:{line}", self.source))?;
        self.output.end_line()
    }
}

/// The counts of one file.
#[derive(Clone, Copy, Default)]
struct Totals {
    streams: u64,
    chunks: u64,
    violations: u64,
    /// Streams that could not be checked to their end.
    unread: u64,
    /// Finishes that carry a failure, which breaks no rule.
    failed: u64,
}

impl Totals {
    fn status(self) -> Status {
        if self.violations + self.unread > 0 { Status::Found } else { Status::Fine }
    }

    fn show(self, output: &mut Output, source: &str) -> io::Result<()> {
        let style = if self.status() == Status::Fine { GOOD } else { BAD };
        output.show(PLAIN, format_args!("{source}: "))?;
        output.show(style, counted(self.violations, "violation"))?;
        let (streams, chunks) = (counted(self.streams, "stream"), counted(self.chunks, "chunk"));
        output.show(PLAIN, format_args!(" in {streams} of {chunks}"))?;
        let notes = [(self.unread, "not checked to the end"), (self.failed, "ended by a failure")];
        for (count, note) in notes.into_iter().filter(|&(count, _)| count > 0) {
            output.show(PLAIN, format_args!("; {count} {note}"))?;
        }
        output.end_line()
    }
}
