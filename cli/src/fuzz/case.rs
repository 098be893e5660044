//! The streams that cases come from, and which case has which number.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use chunkfold::Format;
use fastrand::Rng;
use include_dir::{Dir, include_dir};

use super::body::Body;
use super::change::{CHANGES, Change, Stage};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/streams");
/// How the names of the built-in streams with no quirk begin.
const PLAIN: &str = "plain-";
const MOST_BODY_BYTES: usize = 4 << 20;

pub struct Original {
    pub name: String,
    pub body: Body,
}

/// A stream, and the changes to make to it.
#[derive(Clone)]
pub struct Case<'a> {
    pub original: &'a Original,
    /// Each has a seed of its own, so that it does the same when another is left out.
    pub changes: Vec<(&'static Change, u64)>,
}

impl Case<'_> {
    pub fn body(&self, dialect: Format) -> Body {
        let mut body = self.original.body.clone();
        for (change, seed) in &self.changes {
            (change.apply)(&mut body, dialect, &mut Rng::with_seed(*seed));
        }
        Body { damaged: self.is_damaged(), ..body }
    }

    pub fn is_damaged(&self) -> bool {
        self.changes.iter().any(|(change, _)| change.stage == Stage::Damage)
    }

    /// The names of the changes that do no damage.
    pub fn harmless(&self) -> Vec<&'static str> {
        let changes = self.changes.iter().filter(|(change, _)| change.stage != Stage::Damage);
        changes.map(|(change, _)| change.name).collect()
    }

    pub fn describe(&self) -> String {
        let changes = self.changes.iter().map(|(change, _)| format!(", {}", change.description));
        format!("the stream {}{}", self.original.name, changes.collect::<String>())
    }
}

pub struct Cases {
    /// The plain streams, then the user's, then the quirks.
    originals: Vec<Original>,
    plain: usize,
    seed: u64,
}

impl Cases {
    pub fn load(dialect: Format, corpora: &[PathBuf], seed: u64) -> anyhow::Result<Self> {
        let files = BUILT_IN.get_dir(dialect.as_str()).into_iter().flat_map(Dir::files);
        let files = files.filter(|file| file.path().extension().is_some_and(|end| end == "sse"));
        let mut built_in: Vec<_> =
            files.map(|file| original(file.path(), file.contents())).collect();
        built_in.sort_by(|one, other| one.name.cmp(&other.name));
        let (mut originals, quirks): (Vec<_>, _) =
            built_in.into_iter().partition(|original| original.name.starts_with(PLAIN));
        let plain = originals.len();
        for folder in corpora {
            originals.extend(read_corpus(folder).with_context(|| folder.display().to_string())?);
        }
        originals.extend(quirks);
        Ok(Self { originals, plain, seed })
    }

    pub fn default_runs(&self) -> usize {
        (3 * self.originals.len()).max(300)
    }

    pub fn plain(&self) -> &[Original] {
        &self.originals[..self.plain]
    }

    /// Unchanged streams and changed ones take turns, so that a short run meets both.
    pub fn get(&self, number: usize) -> Case<'_> {
        if let Some(original) = self.originals.get(number / 2).filter(|_| number.is_multiple_of(2))
        {
            return Case { original, changes: Vec::new() };
        }
        let turn = number - number.div_ceil(2).min(self.originals.len());
        let mut rng = Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ number as u64).fork();
        // Each plain stream first meets each change alone, whatever the seed.
        let (original, others) = match self.plain().get(turn / CHANGES.len()) {
            Some(plain) => (plain, 0),
            None => (&self.originals[rng.usize(..self.originals.len())], rng.usize(..3)),
        };
        let mut changes = vec![(&CHANGES[turn % CHANGES.len()], rng.u64(..))];
        changes.extend((0..others).map(|_| (&CHANGES[rng.usize(..CHANGES.len())], rng.u64(..))));
        changes.sort_by_key(|(change, _)| change.stage);
        changes.dedup_by_key(|(change, _)| change.stage);
        Case { original, changes }
    }
}

fn original(path: &Path, bytes: &[u8]) -> Original {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Original { name, body: Body::parse(bytes) }
}

/// If the folder has `.sse` files, the others are taken to be notes on them.
fn read_corpus(folder: &Path) -> anyhow::Result<Vec<Original>> {
    let entries = fs::read_dir(folder).context("cannot be opened")?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
    let is_hidden = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    paths.retain(|path| path.is_file() && !is_hidden(path));
    let is_sse = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "sse");
    if paths.iter().any(is_sse) {
        paths.retain(is_sse);
    }
    ensure!(!paths.is_empty(), "holds no file to use as a body");
    paths.sort();
    paths.iter().map(|path| Ok(original(path, &read_file(path)?))).collect()
}

/// Reads a body, or another file that is no larger.
pub fn read_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path)
        .and_then(|file| file.take(MOST_BODY_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("{} cannot be read", path.display()))?;
    ensure!(bytes.len() <= MOST_BODY_BYTES, "{} is larger than 4 MiB", path.display());
    Ok(bytes)
}
