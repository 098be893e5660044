//! Shows a reply to people: its text as it grows, then the rest.
//!
//! Only labels stand in the margin, so a model's text cannot pose as an outcome.

use std::collections::HashMap;
use std::fmt::Display;
use std::io;

use anstyle::Style;
use chunkfold::{Block, Failure, Index, Outcome, Reply, ToolCall, Usage};

use super::verdicts::{Judged, Tools, judge};
use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, Output, PLAIN, excerpt};

const MARGIN: usize = 11;
/// How much is shown of what nobody may run.
const EXCERPT_CHARS: usize = 200;

#[derive(Default)]
pub struct Live {
    /// How many bytes of each block have been shown.
    shown: HashMap<Index, usize>,
    /// The block whose text came last.
    current: Option<Index>,
    mid_line: bool,
}

impl Live {
    /// Shows what a block has gained, or all of it if its end `replaced` what was streamed.
    pub fn update(
        &mut self,
        output: &mut Output,
        reply: Reply<'_>,
        index: Index,
        replaced: bool,
    ) -> io::Result<()> {
        let (label, style, text) = match reply.block(index) {
            Some(Block::Text(text)) => ("text", PLAIN, text),
            Some(Block::Reasoning(text)) => ("reasoning", DIM, text),
            _ => return Ok(()),
        };
        let shown = self.shown.insert(index, text.len()).unwrap_or(0);
        let again = replaced && shown > 0;
        let gained = if again { text } else { text.get(shown..).unwrap_or_default() };
        if again || (!gained.is_empty() && self.current != Some(index)) {
            self.leave_text(output)?;
            margin(output, BOLD, if again { "replaced" } else { label })?;
            (self.current, self.mid_line) = (Some(index), true);
        }
        for piece in gained.split_inclusive('\n') {
            let line = piece.strip_suffix('\n').map(|line| line.strip_suffix('\r').unwrap_or(line));
            if !self.mid_line && line != Some("") {
                margin(output, PLAIN, "")?;
            }
            output.show(style, line.unwrap_or(piece))?;
            self.mid_line = line.is_none();
            if !self.mid_line {
                output.end_line()?;
            }
        }
        Ok(())
    }

    /// Shows the last of the text, and gets ready for another stream.
    pub fn end(&mut self, output: &mut Output, reply: Reply<'_>) -> io::Result<()> {
        for seen in (0..reply.seen_count()).filter_map(|position| reply.seen(position)) {
            self.update(output, reply, seen.index, false)?;
        }
        self.shown.clear();
        self.leave_text(output)
    }

    fn leave_text(&mut self, output: &mut Output) -> io::Result<()> {
        self.current = None;
        if std::mem::take(&mut self.mid_line) { output.end_line() } else { Ok(()) }
    }
}

/// Shows the opaque blocks, the calls, the usage and the outcome.
pub fn summarize(
    output: &mut Output,
    reply: Reply<'_>,
    outcome: &Outcome<'_>,
    tools: Option<&Tools>,
) -> io::Result<()> {
    let hands_out_calls = matches!(outcome, Outcome::ToolCalls(_));
    for block in (0..reply.seen_count()).filter_map(|position| reply.seen(position)?.block) {
        match block {
            Block::Opaque(opaque) => {
                row(output, BOLD, "block", excerpt(opaque.json(), EXCERPT_CHARS))?
            }
            Block::ToolCall(call) if !hands_out_calls => {
                show_call(output, DOUBTFUL, "withheld", call, EXCERPT_CHARS)?;
            }
            _ => {}
        }
    }
    judge(outcome, tools).into_iter().try_for_each(|verdict| show_verdict(output, verdict))?;
    if let Some(usage) = reply.usage() {
        row(output, BOLD, "usage", describe_usage(usage))?;
    }
    let style = match outcome {
        Outcome::Completed | Outcome::ToolCalls(_) => GOOD,
        Outcome::Failed(_) | Outcome::Interrupted(_) => BAD,
        _ => DOUBTFUL,
    };
    margin(output, BOLD, "outcome")?;
    output.line(style, describe_outcome(outcome))
}

pub fn describe_outcome(outcome: &Outcome<'_>) -> String {
    let detail = match outcome {
        Outcome::Truncated => " by a token limit".to_owned(),
        Outcome::Other(kind) => format!(", with the finish {}", kind.as_str()),
        _ => outcome.failure().map(describe_failure).unwrap_or_default(),
    };
    format!("{}{detail}", outcome.name())
}

pub fn describe_usage(usage: Usage) -> String {
    let counts = [
        (Some(usage.input_tokens), "input"),
        (usage.cache_read_tokens, "cache read"),
        (usage.cache_write_tokens, "cache write"),
        (Some(usage.output_tokens), "output"),
        (usage.reasoning_tokens, "of it reasoning"),
    ];
    let known = counts.iter().filter_map(|(count, name)| Some(format!("{} {name}", (*count)?)));
    known.collect::<Vec<_>>().join(", ")
}

fn describe_failure(failure: Failure<'_>) -> String {
    let facts = [
        failure.status.map(|status| format!(" (status {status})")),
        failure.provider_retry_after_ms.map(|delay| format!(" (retry after {delay} ms)")),
        failure.should_retry.map(|should| format!(" (x-should-retry: {should})")),
        failure.request_id.map(|id| format!(" (request {id})")),
    ];
    format!(", {failure}{}", facts.into_iter().flatten().collect::<String>())
}

fn show_verdict(output: &mut Output, Judged { call, rejection }: Judged<'_>) -> io::Result<()> {
    let Some((code, answer)) = rejection else {
        return show_call(output, GOOD, "runnable", call, usize::MAX);
    };
    show_call(output, BAD, "rejected", call, EXCERPT_CHARS)?;
    let why = answer.trim_start_matches("Error: ");
    row(output, PLAIN, "", format_args!("{}: {why}", code.as_str()))
}

fn show_call(
    output: &mut Output,
    style: Style,
    label: &str,
    call: ToolCall<'_>,
    most_chars: usize,
) -> io::Result<()> {
    margin(output, style, label)?;
    output.show(DIM, format_args!("{} ", call.id))?;
    if let Some(namespace) = call.namespace {
        output.show(PLAIN, format_args!("{namespace}."))?;
    }
    output.show(BOLD, call.name)?;
    output.line(PLAIN, format_args!(" {}", excerpt(call.arguments, most_chars)))
}

fn row(output: &mut Output, style: Style, label: &str, text: impl Display) -> io::Result<()> {
    margin(output, style, label)?;
    output.line(PLAIN, text)
}

fn margin(output: &mut Output, style: Style, label: &str) -> io::Result<()> {
    output.show(style, format_args!("{label:MARGIN$}"))
}
