//! Makes a finding's case as small as it will go.

use std::sync::Arc;

use super::body::Body;
use super::case::Case;
use super::fold::Folded;
use super::judge::Signature;
use super::trial::{Adapter, Trial};

/// How many runs one finding may take.
const BUDGET: usize = 80;
/// Runs of this few events are tried at every offset, as a block's events can only go together.
const SLIDING_WIDTH: usize = 4;

pub struct Shrunk<'a> {
    /// With only the changes that the finding needs.
    pub case: Case<'a>,
    pub trial: Arc<Trial>,
}

struct Shrinker<'a> {
    adapter: &'a Adapter<'a>,
    signature: Signature,
    best: Arc<Trial>,
    budget: usize,
}

/// Leaves out changes, then events. `trial` is that of `case`, and has the finding.
pub fn shrink<'a>(
    adapter: &Adapter<'_>,
    signature: Signature,
    mut case: Case<'a>,
    trial: Arc<Trial>,
) -> anyhow::Result<Shrunk<'a>> {
    let mut shrinker = Shrinker { adapter, signature, best: trial, budget: BUDGET };
    for at in (0..case.changes.len()).rev() {
        let mut simpler = case.clone();
        simpler.changes.remove(at);
        if shrinker.adopts(simpler.body(adapter.args.from))? {
            case = simpler;
        }
    }
    let mut width = shrinker.best.body.events.len();
    while width > 0 {
        shrinker.drop_events(width)?;
        width = if width > SLIDING_WIDTH { (width / 2).max(SLIDING_WIDTH) } else { width - 1 };
    }
    Ok(Shrunk { case, trial: shrinker.best })
}

impl Shrinker<'_> {
    /// Tries the body without each run of `width` events.
    fn drop_events(&mut self, width: usize) -> anyhow::Result<()> {
        let mut end = self.best.body.events.len();
        while end >= width && self.budget > 0 {
            let start = end - width;
            let mut body = self.best.body.clone();
            body.events.drain(start..end);
            end = if self.adopts(body)? || width > SLIDING_WIDTH { start } else { end - 1 };
        }
        Ok(())
    }

    fn adopts(&mut self, body: Body) -> anyhow::Result<bool> {
        if self.budget == 0 || !self.means_the_same(&body)? {
            return Ok(false);
        }
        let trial = self.adapter.attempt(body)?;
        let was_slow = trial.run.status.is_none() || trial.run.left_a_process;
        self.budget = self.budget.saturating_sub(if was_slow { BUDGET / 2 } else { 1 });
        let still_found = trial.finding(self.signature).is_some();
        if still_found {
            self.best = Arc::new(trial);
        }
        Ok(still_found)
    }

    /// A body that our decoder reads in another way would show another fault, or none that a real
    /// server could bring about. Misconduct is wrong whatever the body.
    fn means_the_same(&self, body: &Body) -> anyhow::Result<bool> {
        let gist = |folded: &Folded| {
            let outcome = folded.stream.outcome();
            let code = outcome.failure().map(|failure| failure.code.as_str().to_owned());
            (outcome.name(), code, folded.diagnostics.count)
        };
        let ours = Folded::of_body(&body.bytes(), self.adapter.args.from)?;
        Ok(self.signature.kind.is_slow() || gist(&ours) == gist(&self.best.ours))
    }
}
