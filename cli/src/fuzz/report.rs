//! Says what the adapter did, and what it should have done.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use super::args::{DEFAULT_TIMEOUT, Fuzz};
use super::judge::Finding;
use super::runner::Run;
use super::saved::BODY_FILE;
use super::search::Fault;
use crate::report::diagnostic::{headline, place, remark};
use crate::report::{BAD, GOOD, Output, PLAIN, counted, excerpt};

const LISTED_STREAMS: usize = 4;
const STDERR_CHARS: usize = 160;

pub fn fault(output: &mut Output, args: &Fuzz, fault: &Fault<'_>, folder: &Path) -> io::Result<()> {
    let (case, trial) = (&fault.shrunk.case, &fault.shrunk.trial);
    if let Some(found) = trial.finding(fault.signature) {
        finding(output, found, &trial.run, &case.describe(), folder)?;
    }
    let streams: BTreeSet<_> = fault.cases.iter().map(|case| case.original.name.as_str()).collect();
    let mut seen = Vec::from_iter(streams.iter().copied().take(LISTED_STREAMS)).join(", ");
    if streams.len() > LISTED_STREAMS {
        seen += &format!(" and {} more", streams.len() - LISTED_STREAMS);
    }
    remark(
        output,
        "seen",
        &format!("in {}, from {seen}", counted(fault.cases.len() as u64, "case")),
    )?;

    remark(output, "again", &replay_command(args, folder)?)?;
    output.end_line()
}

fn replay_command(args: &Fuzz, folder: &Path) -> io::Result<String> {
    let (adapter, folder) = (args.adapter.to_string_lossy(), folder.to_string_lossy());
    let timeout = args.timeout.as_secs_f64().to_string();
    let mut words = vec!["chunkfold", "fuzz", "--adapter", &adapter, "--from", args.from.as_str()];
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
    let kind = finding.signature.kind;
    headline(output, BAD, &format!("finding[{}]", kind.name()), kind.headline())?;
    place(output, folder.join(BODY_FILE).display())?;
    remark(output, "case", case)?;
    remark(output, "it gave", &finding.got)?;
    remark(output, "expected", &finding.wanted)?;
    if let Some(last_words) = run.stderr.lines().rfind(|line| !line.trim().is_empty()) {
        remark(output, "its stderr ends", &excerpt(last_words.trim(), STDERR_CHARS))?;
    }
    if run.never_asked {
        remark(output, "note", "it made no request to CHUNKFOLD_URL")?;
    }
    remark(output, "help", kind.advice())
}

pub fn totals(output: &mut Output, findings: usize, ran: usize, runs: usize) -> io::Result<()> {
    output.show(if findings == 0 { GOOD } else { BAD }, counted(findings as u64, "finding"))?;
    output.show(PLAIN, format_args!(" in {}", counted(ran as u64, "case")))?;
    if ran < runs {
        let why = "as hangs, floods and stray processes take long";
        output.show(PLAIN, format_args!("; the other {} were not run, {why}", runs - ran))?;
    }
    output.end_line()
}
