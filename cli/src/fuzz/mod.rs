//! `chunkfold fuzz`: finds the faults of somebody else's adapter.

mod args;
mod body;
mod case;
mod change;
mod fold;
mod judge;
mod kind;
mod pool;
mod report;
mod respell;
mod runner;
mod saved;
mod search;
mod shrink;
mod trial;

use std::ffi::OsStr;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::ensure;

pub use self::args::Fuzz;
use self::case::Cases;
pub use self::runner::COMMAND as RUNNER_COMMAND;
use self::saved::Saved;
use self::search::Fault;
use self::trial::Adapter;
use crate::report::Output;
use crate::status::Status;

pub fn fuzz(args: &Fuzz, output: &mut Output) -> anyhow::Result<Status> {
    let cases = Cases::load(args.from, &args.corpus, args.seed)?;
    let findings = match &args.replay {
        Some(folder) => replay(args, folder, &cases, output)?,
        None => explore(args, &cases, output)?,
    };
    Ok(if findings == 0 { Status::Fine } else { Status::Found })
}

/// The hidden command that runs the adapter once.
pub fn run_once(adapter: &OsStr, output: &mut Output) -> anyhow::Result<Status> {
    output.json(&runner::serve(adapter)?)?;
    Ok(Status::Fine)
}

fn explore(args: &Fuzz, cases: &Cases, output: &mut Output) -> anyhow::Result<usize> {
    let runs = args.runs.map_or(cases.default_runs(), NonZeroUsize::get);
    let (faults, ran) = search::search(&Adapter::new(args, args.http)?, cases, runs)?;
    // All are saved before any is shown, so that a closed pipe loses none.
    let saved: Vec<_> = faults.iter().map(|fault| save(args, fault)).collect();
    for fault in &faults {
        report::fault(output, args, fault, &args.out.join(folder_name(args, fault)))?;
    }
    report::totals(output, faults.len(), ran, runs)?;
    output.flush()?;
    saved.into_iter().collect::<anyhow::Result<()>>()?;
    Ok(faults.len())
}

fn save(args: &Fuzz, fault: &Fault<'_>) -> anyhow::Result<()> {
    let (case, trial) = (&fault.shrunk.case, &fault.shrunk.trial);
    let saved = Saved::new(args.from.as_str(), args.http, case.describe(), &trial.body);
    saved.write(&args.out.join(folder_name(args, fault)), trial)
}

/// It is made of fixed words only, never of a case's content.
fn folder_name(args: &Fuzz, fault: &Fault<'_>) -> String {
    let mut words = vec![args.from.as_str(), fault.signature.kind.name(), fault.signature.variant];
    words.extend(fault.shrunk.case.harmless());
    words.retain(|word| !word.is_empty());
    words.join("-")
}

fn replay(args: &Fuzz, folder: &Path, cases: &Cases, output: &mut Output) -> anyhow::Result<usize> {
    let (saved, body) = Saved::read(folder)?;
    let (name, dialect) = (folder.display(), &saved.dialect);
    ensure!(dialect == args.from.as_str(), "{name}: this finding needs --from {dialect}");
    let trial = Adapter::new(args, args.http || saved.http)?.attempt_first(body, cases.plain())?;
    for finding in &trial.findings {
        report::finding(output, finding, &trial.run, &saved.description, folder)?;
        output.end_line()?;
    }
    report::totals(output, trial.findings.len(), 1, 1)?;
    Ok(trial.findings.len())
}
