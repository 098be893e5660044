//! A whole run: its cases, their findings, and the baseline.

use anyhow::ensure;

use super::args::Fuzz;
use super::baseline::{Baseline, Place};
use super::case::Cases;
use super::fault::{self, Fault};
use super::pool::in_parallel;
use super::report::{self, Row, Totals};
use super::saved::Saved;
use super::search::search;
use super::shrink::shrink;
use super::sighting::Sighting;
use super::trial::Adapter;
use crate::report::Output;

pub fn explore(
    args: &Fuzz,
    cases: &Cases,
    mut baseline: Baseline,
    output: &mut Output,
) -> anyhow::Result<Totals> {
    let (adapter, dialect) = (Adapter::new(args, args.http)?, args.from.as_str());
    let (sightings, ran) = search(&adapter, cases)?;
    let is_new = |it: &Sighting<'_>| !baseline.knows(&Place::of(it, dialect), it.finding.grade);
    let mut faults = fault::gather(&sightings, is_new);
    let known = fault::gather(&sightings, |_| true).len() - faults.len();
    shrink_all(&adapter, &mut faults)?;

    let seen = sightings.iter().map(|it| (Place::of(it, dialect), it.finding.grade)).collect();
    let not_run = cases.runs - ran;
    let mut stale = if not_run == 0 { baseline.count_beyond(&seen, dialect) } else { 0 };
    // All is written before any is shown, so that a closed pipe loses nothing.
    let folder = |fault: &Fault<'_>| args.out.join(format!("{dialect}-{}", fault.name));
    let save = |fault: &Fault<'_>| {
        let Sighting { case, trial, .. } = &fault.shown;
        Saved::new(args.from, args.http, case, &trial.probe).write(&folder(fault), trial)
    };
    let mut written: Vec<_> = faults.iter().map(save).collect();
    if let Some(path) = args.baseline.as_ref().filter(|_| args.update_baseline) {
        baseline.renew(&seen, dialect);
        stale = 0;
        written.push(check_whole(not_run).and_then(|()| baseline.write(path)));
    }

    for fault in faults.iter().filter(|fault| fault.shown.finding.grade >= args.fail_on) {
        report::fault(output, &adapter, fault, &folder(fault))?;
    }
    let totals = Totals { rows: faults.iter().map(Row::of).collect(), ran, not_run, known, stale };
    report::totals(output, &totals)?;
    output.flush()?;
    written.into_iter().collect::<anyhow::Result<()>>()?;
    Ok(totals)
}

fn check_whole(not_run: usize) -> anyhow::Result<()> {
    ensure!(not_run == 0, "the baseline is left as it was, as the run stopped early");
    Ok(())
}

fn shrink_all(adapter: &Adapter<'_>, faults: &mut [Fault<'_>]) -> anyhow::Result<()> {
    let mut shrunk = Vec::new();
    let task = |at: usize| Ok(Some((at, shrink(adapter, &faults[at].shown)?)));
    in_parallel("shrinking", faults.len(), adapter.jobs(), task, |one| shrunk.push(one))?;
    shrunk.into_iter().for_each(|(at, sighting)| faults[at].shown = sighting);
    Ok(())
}
