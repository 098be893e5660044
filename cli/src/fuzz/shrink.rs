//! Makes a finding's body as small as it will go, while it stays a well-formed stream of its
//! dialect, with the damage that it had, and the adapter fails on it in the same way.

use std::sync::Arc;

use super::expected::Expected;
use super::fold::Folded;
use super::probe::surplus;
use super::shape::Spare;
use super::sighting::Sighting;
use super::trial::Adapter;

/// How many bodies one finding may try.
const BUDGET: usize = 80;

struct Shrinker<'a, 'b> {
    adapter: &'b Adapter<'b>,
    best: Sighting<'a>,
    budget: usize,
}

pub fn shrink<'a>(adapter: &Adapter<'_>, sighting: &Sighting<'a>) -> anyhow::Result<Sighting<'a>> {
    let spare =
        Spare::of(&sighting.case.original.body, &sighting.trial.probe.body, adapter.dialect);
    let mut shrinker = Shrinker { adapter, best: sighting.clone(), budget: BUDGET };
    for count in 1..=spare.blocks.len() {
        shrinker.try_without(&spare.blocks[..count].concat())?;
    }
    let mut width = spare.loose.len();
    while width > 0 {
        spare.loose.rchunks(width).try_for_each(|events| shrinker.try_without(events))?;
        width /= 2;
    }
    Ok(shrinker.best)
}

impl Shrinker<'_, '_> {
    fn try_without(&mut self, events: &[usize]) -> anyhow::Result<()> {
        if self.budget == 0 {
            return Ok(());
        }
        let (known, found) = (&self.best.trial, &self.best.finding);
        let probe = known.probe.without(events);
        if probe.body.events.len() == known.probe.body.events.len() {
            return Ok(());
        }
        self.budget -= 1;
        let expected = Expected::of(&probe, self.adapter.args.from)?;
        let wholes = expected.whole.iter().zip(&known.expected.whole);
        if !wholes.chain([(&expected.ours, &known.expected.ours)]).all(means_the_same) {
            return Ok(());
        }

        let trial = self.adapter.attempt(probe)?;
        if trial.run.status.is_none() || trial.run.left_a_process {
            self.budget = self.budget.saturating_sub(BUDGET / 2);
        }
        let same =
            trial.findings.iter().find(|it| it.is_same_way(found) && it.grade == found.grade);
        // A kind of finding that the larger body did not bring would outlast the repair.
        let is_known = |kind| known.findings.iter().any(|finding| finding.kind == kind);
        if let Some(finding) = same.filter(|_| trial.findings.iter().all(|it| is_known(it.kind))) {
            self.best.finding = finding.clone();
            self.best.trial = Arc::new(trial);
        }
        Ok(())
    }
}

/// A body that our decoder reads in another way would show another fault.
fn means_the_same((smaller, larger): (&Folded, &Folded)) -> bool {
    smaller.stream.outcome().name() == larger.stream.outcome().name()
        && smaller.code() == larger.code()
        && smaller.diagnostics.count <= larger.diagnostics.count
        && surplus(smaller.calls(), &larger.calls()).is_empty()
}
