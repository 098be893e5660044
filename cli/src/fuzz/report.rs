//! Says what the adapter did, and what it should have done.

use std::io;
use std::path::Path;

use super::args::DEFAULT_TIMEOUT;
use super::fault::Fault;
use super::grade::Grade;
use super::judge::Finding;
use super::runner::Run;
use super::saved::BODY_FILE;
use super::trial::Adapter;
use crate::report::diagnostic::{headline, place, remark};
use crate::report::{BAD, BOLD, DOUBTFUL, GOOD, Output, PLAIN, counted, excerpt};

const LISTED_STREAMS: usize = 6;
const STDERR_CHARS: usize = 160;

/// A finding's line in the table.
pub struct Row {
    pub grade: Grade,
    kind: &'static str,
    streams: Vec<String>,
}

impl Row {
    pub fn new(finding: &Finding, streams: Vec<String>) -> Self {
        Self { grade: finding.grade, kind: finding.kind.name(), streams }
    }

    pub fn of(fault: &Fault<'_>) -> Self {
        let mut streams = Vec::new();
        for sighting in [&fault.shown].into_iter().chain(&fault.others) {
            let name = stream_name(&sighting.case.original.name, &sighting.case.changes());
            if !streams.contains(&name) {
                streams.push(name);
            }
        }
        Self::new(&fault.shown.finding, streams)
    }
}

/// As in `plain-text+cut`.
pub fn stream_name(stream: &str, changes: &[impl AsRef<str>]) -> String {
    changes.iter().fold(stream.to_owned(), |name, change| name + "+" + change.as_ref())
}

/// What a run comes to.
#[derive(Default)]
pub struct Totals {
    pub rows: Vec<Row>,
    pub ran: usize,
    pub not_run: usize,
    /// How many findings the baseline has muted.
    pub known: usize,
    /// How many of the baseline's entries did not show.
    pub stale: usize,
}

pub fn fault(
    output: &mut Output,
    adapter: &Adapter<'_>,
    fault: &Fault<'_>,
    folder: &Path,
) -> io::Result<()> {
    let shown = &fault.shown;
    finding(output, &shown.finding, &shown.trial.run, &shown.case.describe(), folder)?;
    let cases = shown.cases + fault.others.iter().map(|sighting| sighting.cases).sum::<usize>();
    remark(output, "seen", &format!("in {}", counted(cases as u64, "case")))?;
    remark(output, "again", &replay_command(adapter, folder)?)?;
    output.end_line()
}

fn replay_command(
    Adapter { args, command, .. }: &Adapter<'_>,
    folder: &Path,
) -> io::Result<String> {
    let (adapter, folder) = (command.to_string_lossy(), folder.to_string_lossy());
    let timeout = args.timeout.as_secs_f64().to_string();
    let mut words = vec!["chunkfold", "fuzz", "--adapter", &adapter, "--from", args.from.as_str()];
    words.extend(args.resident.then_some("--resident"));
    if timeout != DEFAULT_TIMEOUT {
        words.extend(["--timeout", &timeout]);
    }
    words.extend(args.allow.iter().flat_map(|kind| ["--allow", kind.name()]));
    words.extend(["--replay", &folder]);
    shlex::try_join(words).map_err(io::Error::other)
}

pub fn finding(
    output: &mut Output,
    finding: &Finding,
    run: &Run,
    case: &str,
    folder: &Path,
) -> io::Result<()> {
    let kind = finding.kind;
    headline(output, BAD, &format!("finding[{}]", kind.name()), kind.headline())?;
    place(output, folder.join(BODY_FILE).display())?;
    remark(output, "grade", finding.grade.name())?;
    remark(output, "case", case)?;
    remark(output, "it gave", &finding.got)?;
    remark(output, "expected", &finding.wanted)?;
    if let Some(last_words) = run.last_words() {
        remark(output, "its stderr ends", &excerpt(last_words, STDERR_CHARS))?;
    }
    if run.never_asked {
        remark(output, "note", "it made no request to CHUNKFOLD_URL")?;
    }
    remark(output, "help", kind.advice())
}

fn table(output: &mut Output, rows: &[Row]) -> io::Result<()> {
    let Some(width) = rows.iter().map(|row| row.kind.len()).max() else { return Ok(()) };
    output.line(BOLD, format_args!("grade   {:width$}  streams", "kind"))?;
    for Row { grade, kind, streams } in rows {
        let style = if *grade == Grade::Unsafe { BAD } else { DOUBTFUL };
        output.show(style, format_args!("{:8}", grade.name()))?;
        let (listed, rest) = streams.split_at(streams.len().min(LISTED_STREAMS));
        let rest =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        output.line(PLAIN, format_args!("{kind:width$}  {}{rest}", listed.join(", ")))?;
    }
    output.end_line()
}

pub fn totals(output: &mut Output, totals: &Totals) -> io::Result<()> {
    let Totals { rows, ran, not_run, known, stale } = totals;
    table(output, rows)?;
    if *known > 0 {
        output.line(
            PLAIN,
            format_args!("the baseline knows {}", counted(*known as u64, "other finding")),
        )?;
    }
    if *stale > 0 {
        let advice = "--update-baseline drops them";
        output.line(
            PLAIN,
            format_args!("{stale} of the baseline's entries did not show; {advice}"),
        )?;
    }
    output.show(if rows.is_empty() { GOOD } else { BAD }, counted(rows.len() as u64, "finding"))?;
    output.show(PLAIN, format_args!(" in {}", counted(*ran as u64, "case")))?;
    if *not_run > 0 {
        let why = "as hangs, floods and stray processes take long";
        output.show(PLAIN, format_args!("; the other {not_run} were not run, {why}"))?;
    }
    output.end_line()
}
