//! The findings that a project knows of, so that only new ones fail its run.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::files;
use super::grade::Grade;
use super::sighting::Sighting;

const VERSION: u32 = 1;

/// Where a finding shows.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub dialect: String,
    pub stream: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<String>,
    pub kind: String,
}

impl Place {
    pub fn of(Sighting { case, finding, .. }: &Sighting<'_>, dialect: &str) -> Self {
        Self {
            dialect: dialect.to_owned(),
            stream: case.original.name.clone(),
            changes: case.changes().into_iter().map(str::to_owned).collect(),
            kind: finding.kind.name().to_owned(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    place: Place,
    grade: Grade,
}

#[derive(Deserialize)]
struct File {
    known: Vec<Entry>,
}

#[derive(Default)]
pub struct Baseline(BTreeMap<Place, Grade>);

impl Baseline {
    /// The file may be missing only if it is about to be written.
    pub fn read(path: Option<&Path>, is_updated: bool) -> anyhow::Result<Self> {
        let Some(path) = path.filter(|path| path.exists() || !is_updated) else {
            return Ok(Self::default());
        };
        ensure!(path.exists(), "{} does not exist; --update-baseline writes it", path.display());
        let File { known } = files::read_json(path, VERSION)?;
        Ok(known.into_iter().map(|entry| (entry.place, entry.grade)).collect())
    }

    /// A finding that has become graver is a new one.
    pub fn knows(&self, place: &Place, grade: Grade) -> bool {
        self.0.get(place).is_some_and(|&known| known >= grade)
    }

    /// How many of a dialect's entries `seen` does not have.
    pub fn count_beyond(&self, seen: &Self, dialect: &str) -> usize {
        self.0.keys().filter(|it| it.dialect == dialect && !seen.0.contains_key(it)).count()
    }

    /// Puts `seen` in place of a dialect's entries.
    pub fn renew(&mut self, seen: &Self, dialect: &str) {
        self.0.retain(|place, _| place.dialect != dialect);
        self.0.extend(seen.0.clone());
    }

    /// Each entry has a line, in order, so that a change is easy to review.
    pub fn write(&self, path: &Path) -> anyhow::Result<()> {
        let line = |(place, &grade): (&Place, _)| {
            Ok(format!("\n  {}", serde_json::to_string(&Entry { place: place.clone(), grade })?))
        };
        let lines = self.0.iter().map(line).collect::<anyhow::Result<Vec<_>>>()?;
        fs::write(path, format!("{{\"version\":{VERSION},\"known\":[{}\n]}}\n", lines.join(",")))
            .with_context(|| format!("{}: the baseline cannot be written", path.display()))
    }
}

impl FromIterator<(Place, Grade)> for Baseline {
    fn from_iter<T: IntoIterator<Item = (Place, Grade)>>(entries: T) -> Self {
        let mut known = BTreeMap::new();
        for (place, grade) in entries {
            known.entry(place).and_modify(|it: &mut Grade| *it = grade.max(*it)).or_insert(grade);
        }
        Self(known)
    }
}
