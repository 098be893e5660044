//! Violations with their places, and how people see them.

use std::fmt::Display;
use std::io;

use anstyle::Style;
use chunkfold::{Chunk, Level, Rule, Violation, Violations, WriteJson};

use super::{BAD, BOLD, DIM, DOUBTFUL, FRAME, Output, PLAIN, counted, excerpt};

/// How many violations of one stream are reported.
pub const MOST_REPORTED: usize = 1000;
const QUOTED_CHARS: usize = 100;

pub struct Diagnostic {
    pub violation: Violation,
    pub line: u64,
    /// The start of the chunk's JSON.
    pub quote: Option<String>,
}

/// A stream's first violations, and the count of all.
#[derive(Default)]
pub struct Diagnostics {
    pub first: Vec<Diagnostic>,
    pub count: u64,
    /// How many of the first get a quote.
    quoted: usize,
    /// How many have their line.
    placed: usize,
}

impl Diagnostics {
    pub fn quoting(quoted: usize) -> Self {
        Self { quoted, ..Self::default() }
    }

    #[cold]
    pub fn note(&mut self, violations: Violations, chunk: Option<&Chunk<'_>>) {
        self.count += violations.len() as u64;
        for violation in violations.take(MOST_REPORTED - self.first.len()) {
            // An invalid index is not held as it was written, so its quote would mislead.
            let quotable = self.first.len() < self.quoted && violation.rule != Rule::InvalidIndex;
            let json = chunk.filter(|_| quotable).and_then(|chunk| chunk.to_json().ok());
            let quote = json.map(|json| excerpt(&json, QUOTED_CHARS));
            self.first.push(Diagnostic { violation, line: 0, quote });
        }
    }

    /// Gives their line to the violations noted since the last call, and returns them.
    #[inline]
    pub fn place(&mut self, line: u64) -> &[Diagnostic] {
        let placed = std::mem::replace(&mut self.placed, self.first.len());
        self.first[placed..].iter_mut().for_each(|diagnostic| diagnostic.line = line);
        &self.first[placed..]
    }

    pub fn clear(&mut self) {
        *self = Self::quoting(self.quoted);
    }

    /// Says how many violations there are beyond the `shown` ones, if any.
    pub fn show_rest(&self, output: &mut Output, shown: usize, hint: &str) -> io::Result<()> {
        match self.count.saturating_sub(shown as u64) {
            0 => Ok(()),
            rest => {
                output.line(DIM, format_args!("… and {}{hint}", counted(rest, "more violation")))
            }
        }
    }
}

impl Diagnostic {
    pub fn show(&self, output: &mut Output, source: &str) -> io::Result<()> {
        let Self { violation, line, quote } = self;
        let rule = violation.rule;
        let style = if rule.level() == Level::Grammar { BAD } else { DOUBTFUL };
        headline(output, style, &format!("{}[{rule}]", rule.level()), &violation.to_string())?;
        place(output, format_args!("{source}:{line}"))?;
        if let Some(quote) = quote {
            remark(output, &format!("chunk {}", violation.chunk), quote)?;
        }
        remark(output, "help", rule.advice())?;
        output.end_line()
    }
}

pub fn headline(output: &mut Output, style: Style, label: &str, message: &str) -> io::Result<()> {
    output.show(style, label)?;
    output.line(BOLD, format_args!(": {message}"))
}

pub fn place(output: &mut Output, place: impl Display) -> io::Result<()> {
    output.show(FRAME, "  --> ")?;
    output.line(PLAIN, place)
}

pub fn remark(output: &mut Output, label: &str, text: &str) -> io::Result<()> {
    output.show(FRAME, "   = ")?;
    output.show(BOLD, label)?;
    output.line(PLAIN, format_args!(": {text}"))
}
