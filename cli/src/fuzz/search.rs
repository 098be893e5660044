//! Runs the cases, and finds out which changes each finding needs.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::case::Cases;
use super::pool::in_parallel;
use super::sighting::Sighting;
use super::trial::Adapter;

/// After this many cases with a slow finding, the rest are not run.
const MOST_SLOW_CASES: usize = 3;

/// Gives the sightings that no simpler one explains, and how many cases were run.
pub fn search<'a>(
    adapter: &Adapter<'_>,
    cases: &'a Cases,
) -> anyhow::Result<(Vec<Sighting<'a>>, usize)> {
    let (mut seen, ran) = run(adapter, cases)?;
    seen.sort_by_key(|it| {
        (it.case.steps.len(), !it.case.original.is_plain(), it.gravity(), it.number)
    });
    let mut kept: Vec<Sighting<'_>> = Vec::new();
    for mut sighting in seen {
        if !kept.iter().any(|known| explains(known, &sighting)) {
            drop_needless_changes(adapter, &mut sighting)?;
        }
        match kept.iter_mut().find(|known| explains(known, &sighting)) {
            Some(known) => known.cases += sighting.cases,
            None => kept.push(sighting),
        }
    }
    Ok((kept, ran))
}

fn run<'a>(adapter: &Adapter<'_>, cases: &'a Cases) -> anyhow::Result<(Vec<Sighting<'a>>, usize)> {
    let first = Arc::new(adapter.attempt_first(cases.get(0).probe(adapter.dialect), cases)?);
    let (mut seen, mut ran, slow_cases) = (HashMap::new(), 0, AtomicUsize::new(0));
    let attempt = |number| {
        let trial = match number {
            0 => Arc::clone(&first),
            _ if slow_cases.load(Ordering::Relaxed) >= MOST_SLOW_CASES => return Ok(None),
            _ => Arc::new(adapter.attempt(cases.get(number).probe(adapter.dialect))?),
        };
        let is_slow = trial.findings.iter().any(|finding| finding.kind.is_slow());
        slow_cases.fetch_add(is_slow.into(), Ordering::Relaxed);
        Ok(Some((number, trial)))
    };
    in_parallel("running", cases.runs, adapter.jobs(), attempt, |(number, trial)| {
        ran += 1;
        for finding in trial.findings.iter().cloned() {
            let (case, trial) = (cases.get(number), Arc::clone(&trial));
            let key =
                (&case.original.name, case.changes(), finding.kind.name(), finding.grade.name());
            let new = Sighting { case, finding, trial, number, cases: 0 };
            let known = seen.entry(key).or_insert_with(|| new.clone());
            if number < known.number {
                *known = Sighting { cases: known.cases, ..new };
            }
            known.cases += 1;
        }
    })?;
    Ok((seen.into_values().collect(), ran))
}

/// Whether `later` says nothing beyond `known`. What the seed cannot alter is never explained away:
/// an unchanged stream's findings, and those that one change brings to a plain stream.
fn explains(known: &Sighting<'_>, later: &Sighting<'_>) -> bool {
    let (changes, more_changes) = (known.case.changes(), later.case.changes());
    let (found, again) = (&known.finding, &later.finding);
    let is_same_stream = known.case.original.name == later.case.original.name;
    if found.grade < again.grade || !found.kind.is_like(again.kind) {
        return false;
    }
    if is_same_stream && changes == more_changes {
        return found.kind == again.kind;
    }
    if more_changes.is_empty() {
        return false;
    }
    let is_wider = known.case.original.is_plain()
        && (!later.case.original.is_plain() || changes.len() < more_changes.len())
        && (!changes.is_empty() || found.is_same_way(again));
    let has_its_changes = changes.iter().all(|change| more_changes.contains(change));
    found.kind.is_about_conduct() || (has_its_changes && (is_same_stream || is_wider))
}

fn drop_needless_changes(adapter: &Adapter<'_>, sighting: &mut Sighting<'_>) -> anyhow::Result<()> {
    for at in (0..sighting.case.steps.len()).rev() {
        let mut case = sighting.case.clone();
        case.steps.remove(at);
        let (trial, found) = (adapter.attempt(case.probe(adapter.dialect))?, &sighting.finding);
        let mut findings = trial.findings.iter();
        if let Some(finding) =
            findings.find(|it| it.kind.is_like(found.kind) && it.grade >= found.grade)
        {
            let finding = finding.clone();
            *sighting = Sighting { case, finding, trial: Arc::new(trial), ..*sighting };
        }
    }
    Ok(())
}
