//! Runs the cases, and boils their findings down to the distinct ones.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::case::{Case, Cases};
use super::judge::Signature;
use super::kind::Kind;
use super::pool::in_parallel;
use super::shrink::{Shrunk, shrink};
use super::trial::{Adapter, Trial};

/// After this many cases with a slow finding, the rest are not run.
const MOST_SLOW_CASES: usize = 3;
/// How many causes are sought for one signature.
const MOST_CAUSES: usize = 4;

/// One fault of the adapter's.
pub struct Fault<'a> {
    pub signature: Signature,
    pub shrunk: Shrunk<'a>,
    /// The cases that it accounts for.
    pub cases: Vec<Case<'a>>,
}

/// The cases that have one signature.
struct Group {
    signature: Signature,
    numbers: Vec<usize>,
    /// The first case's number and trial, kept because a fault may not happen a second time.
    first: (usize, Arc<Trial>),
}

/// Gives the faults, the gravest first, and how many cases were run.
pub fn search<'a>(
    adapter: &Adapter<'_>,
    cases: &'a Cases,
    runs: usize,
) -> anyhow::Result<(Vec<Fault<'a>>, usize)> {
    let (dialect, jobs) = (adapter.args.from, adapter.args.jobs);
    let first = Arc::new(adapter.attempt_first(cases.get(0).body(dialect), cases.plain())?);
    let (mut groups, mut ran, slow_cases) = (Vec::new(), 0, AtomicUsize::new(0));
    let attempt = |number| {
        let trial = match number {
            0 => Arc::clone(&first),
            _ if slow_cases.load(Ordering::Relaxed) >= MOST_SLOW_CASES => return Ok(None),
            _ => Arc::new(adapter.attempt(cases.get(number).body(dialect))?),
        };
        let is_slow = trial.findings.iter().any(|finding| finding.signature.kind.is_slow());
        slow_cases.fetch_add(is_slow.into(), Ordering::Relaxed);
        Ok(Some((number, trial)))
    };
    in_parallel("running", runs, jobs, attempt, |(number, trial)| {
        ran += 1;
        trial.findings.iter().for_each(|one| add(&mut groups, one.signature, number, &trial));
    })?;

    let mut faults = Vec::new();
    let explain = |at: usize| explain(adapter, cases, &groups[at]).map(Some);
    in_parallel("shrinking", groups.len(), jobs, explain, |more| faults.extend(more))?;
    faults.sort_by_key(|Fault { signature, .. }| {
        (Kind::all().position(|kind| kind == signature.kind), signature.variant)
    });
    Ok((faults, ran))
}

fn add(groups: &mut Vec<Group>, signature: Signature, number: usize, trial: &Arc<Trial>) {
    let first = (number, Arc::clone(trial));
    match groups.iter_mut().find(|group| group.signature == signature) {
        None => groups.push(Group { signature, numbers: vec![number], first }),
        Some(group) => {
            group.numbers.insert(group.numbers.partition_point(|&known| known < number), number);
            if number < group.first.0 {
                group.first = first;
            }
        }
    }
}

/// Parts a group by the harmless changes that its cases need: an adapter that fails on CRLF has
/// another fault than one that fails on a quirk.
fn explain<'a>(
    adapter: &Adapter<'_>,
    cases: &'a Cases,
    group: &Group,
) -> anyhow::Result<Vec<Fault<'a>>> {
    let signature = group.signature;
    let mut left: Vec<_> = group.numbers.iter().map(|&number| cases.get(number)).collect();
    let mut faults: Vec<Fault<'_>> = Vec::new();
    for round in 0..if signature.kind.is_slow() { 1 } else { MOST_CAUSES } {
        let Some(case) = left.first().cloned() else { break };
        let trial = match round {
            0 => Arc::clone(&group.first.1),
            _ => Arc::new(adapter.attempt(case.body(adapter.args.from))?),
        };
        if trial.finding(signature).is_none() {
            left.remove(0);
            continue;
        }
        let shrunk = shrink(adapter, signature, case, trial)?;
        let needed = shrunk.case.harmless();
        let explained = take_explained(&mut left, &needed);
        match faults.iter_mut().find(|fault| fault.shrunk.case.harmless() == needed) {
            Some(known) => known.cases.extend(explained),
            None => faults.push(Fault { signature, shrunk, cases: explained }),
        }
    }
    Ok(faults)
}

/// Takes out the first case, which needs these harmless changes, and those that are like it.
fn take_explained<'a>(left: &mut Vec<Case<'a>>, needed: &[&str]) -> Vec<Case<'a>> {
    let mut explained = vec![left.remove(0)];
    if needed.is_empty() {
        explained.extend(left.extract_if(.., |case| case.harmless().is_empty()));
        let streams: HashSet<_> = explained.iter().map(|case| &case.original.name).collect();
        explained.extend(
            left.extract_if(.., |case| case.is_damaged() || streams.contains(&case.original.name)),
        );
    } else {
        let has_them =
            |case: &mut Case<'_>| needed.iter().all(|name| case.harmless().contains(name));
        explained.extend(left.extract_if(.., has_them));
    }
    explained
}
