//! Which case has which number.

use std::num::NonZeroUsize;

use fastrand::Rng;

use super::args::Fuzz;
use super::change::{self, Change, Draw, Stage};
use super::dialect::Dialect;
use super::original::{self, Original};
use super::probe::Probe;

/// A change, with the choices that it makes. It does the same when another is left out.
#[derive(Clone, Copy)]
pub struct Step {
    pub change: &'static Change,
    seed: u64,
    place: usize,
}

/// A stream, and the changes to make to it.
#[derive(Clone)]
pub struct Case<'a> {
    pub original: &'a Original,
    pub steps: Vec<Step>,
}

impl Case<'_> {
    pub fn probe(&self, dialect: &'static Dialect) -> Probe {
        let (mut body, mut terms) = (self.original.body.clone(), self.original.terms.clone());
        let mut whole = None;
        for &Step { change, seed, place } in &self.steps {
            if change.stage == Stage::Damage {
                (whole, terms.damaged) = (Some(self.original.body.clone()), true);
            }
            terms.basis = terms.basis.max(change.basis);
            (change.apply)(&mut body, &mut Draw { dialect, place, rng: Rng::with_seed(seed) });
        }
        Probe { body, whole, terms }
    }

    /// The names of its changes.
    pub fn changes(&self) -> Vec<&'static str> {
        self.steps.iter().map(|step| step.change.name).collect()
    }

    pub fn describe(&self) -> String {
        let changes = self.steps.iter().map(|step| format!(", {}", step.change.description));
        format!("the stream {}{}", self.original.name, changes.collect::<String>())
    }
}

pub struct Cases {
    /// How many a run has.
    pub runs: usize,
    /// The plain streams, then the user's, then the quirks, then the error statuses.
    originals: Vec<Original>,
    plain: usize,
    /// How many of the first are streams, which can be changed.
    streams: usize,
    changes: Vec<&'static Change>,
    /// The single changes that the plain streams meet whatever the seed, each with its stream's
    /// number and perhaps its place: first every change, and then every damage at every event.
    sweep: Vec<(usize, &'static Change, Option<usize>)>,
    seed: u64,
}

impl Cases {
    pub fn load(args: &Fuzz) -> anyhow::Result<Self> {
        let changes = change::all_for(Dialect::of(args.from)?.framing);
        let mut originals = original::built_in(args.from)?;
        let plain = originals.iter().take_while(|original| original.is_plain()).count();
        originals.splice(plain..plain, original::corpora(&args.corpus, args.from)?);
        let streams = originals.len();
        if args.http {
            originals.extend(original::refusals(args.from, &originals[0])?);
        }

        let pairs =
            (0..plain).flat_map(|stream| changes.iter().map(move |&change| (stream, change)));
        let mut sweep: Vec<_> =
            pairs.clone().map(|(stream, change)| (stream, change, None)).collect();
        for (stream, change) in pairs.filter(|(_, change)| change.stage == Stage::Damage) {
            let places = 0..originals[stream].body.events.len();
            sweep.extend(places.map(|place| (stream, change, Some(place))));
        }
        let runs = args.runs.map_or((3 * originals.len()).max(300), NonZeroUsize::get);
        Ok(Self { runs, originals, plain, streams, changes, sweep, seed: args.seed })
    }

    pub fn plain(&self) -> &[Original] {
        &self.originals[..self.plain]
    }

    /// Unchanged streams and changed ones take turns, so that a short run meets both.
    pub fn get(&self, number: usize) -> Case<'_> {
        if let Some(original) = self.originals.get(number / 2).filter(|_| number.is_multiple_of(2))
        {
            return Case { original, steps: Vec::new() };
        }
        let turn = number - number.div_ceil(2).min(self.originals.len());
        let mut rng = Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ number as u64).fork();
        let step = |change, place: Option<usize>, rng: &mut Rng| Step {
            change,
            seed: rng.u64(..),
            place: place.unwrap_or_else(|| rng.u32(..) as usize),
        };
        if let Some(&(stream, change, place)) = self.sweep.get(turn) {
            return Case {
                original: &self.originals[stream],
                steps: vec![step(change, place, &mut rng)],
            };
        }
        let original = &self.originals[rng.usize(..self.streams)];
        let mut steps = vec![step(self.changes[turn % self.changes.len()], None, &mut rng)];
        for _ in 0..rng.usize(..3) {
            steps.push(step(self.changes[rng.usize(..self.changes.len())], None, &mut rng));
        }
        steps.sort_by_key(|step| step.change.stage);
        steps.dedup_by_key(|step| step.change.stage);
        Case { original, steps }
    }
}
