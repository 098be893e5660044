//! A finding's folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use chunkfold::Format;
use serde::{Deserialize, Serialize};

use super::body::{Body, Event};
use super::case::Case;
use super::dialect::Dialect;
use super::files::{entries, read_body, read_json};
use super::original::tool_names;
use super::probe::{Probe, Terms};
use super::trial::Trial;
use crate::report::{counted, warn};

const VERSION: u32 = 1;
const CASE_FILE: &str = "case.json";
pub const BODY_FILE: &str = "body.sse";
const WHOLE_FILE: &str = "undamaged.sse";
const STDOUT_FILE: &str = "stdout.jsonl";

/// What it takes, beside the body, to run a case again.
#[derive(Serialize, Deserialize)]
pub struct Saved {
    version: u32,
    pub dialect: String,
    pub http: bool,
    pub description: String,
    /// The first release left out this and the changes.
    #[serde(default)]
    pub stream: Option<String>,
    #[serde(default)]
    pub changes: Vec<String>,
    splits: Vec<usize>,
    #[serde(flatten)]
    terms: Terms,
}

/// A finding as it is read back.
pub struct Kept {
    pub folder: PathBuf,
    pub saved: Saved,
    pub probe: Probe,
}

impl Saved {
    pub fn new(dialect: Format, http: bool, case: &Case<'_>, probe: &Probe) -> Self {
        Self {
            version: VERSION,
            dialect: dialect.to_string(),
            http,
            description: case.describe(),
            stream: Some(case.original.name.clone()),
            changes: case.changes().into_iter().map(str::to_owned).collect(),
            splits: probe.body.splits(),
            terms: probe.terms.clone(),
        }
    }

    pub fn write(&self, folder: &Path, trial: &Trial) -> anyhow::Result<()> {
        let files = [
            (CASE_FILE, Some((serde_json::to_string(self)? + "\n").into_bytes())),
            (BODY_FILE, Some(trial.probe.body.bytes())),
            (WHOLE_FILE, trial.probe.whole.as_ref().map(Body::bytes)),
            ("wanted.json", Some(trial.expected.ours.report(BODY_FILE)?.into_bytes())),
            ("actual.json", Some(trial.theirs.report(STDOUT_FILE)?.into_bytes())),
            (STDOUT_FILE, Some(trial.run.stdout.clone().into_bytes())),
            ("stderr.txt", Some(trial.run.stderr.clone().into_bytes())),
        ];
        let write = |(name, bytes): &(&str, Option<Vec<u8>>)| match (folder.join(name), bytes) {
            (path, Some(bytes)) => fs::write(path, bytes),
            (path, None) if path.exists() => fs::remove_file(path),
            _ => Ok(()),
        };
        fs::create_dir_all(folder)
            .and_then(|()| files.iter().try_for_each(write))
            .with_context(|| format!("{}: the finding cannot be saved", folder.display()))
    }
}

/// The finding that is saved in `folder`, or else those of this dialect in the folders there.
pub fn read_all(folder: &Path, dialect: Format) -> anyhow::Result<Vec<Kept>> {
    let (name, mut folders) = (folder.display(), vec![folder.to_owned()]);
    if !folder.join(CASE_FILE).exists() {
        folders = entries(folder).with_context(|| name.to_string())?;
        folders.retain(|folder| folder.join(CASE_FILE).exists());
    }
    let (mut findings, mut others) = (Vec::new(), Vec::new());
    for folder in folders {
        let saved: Saved = read_json(&folder.join(CASE_FILE), VERSION)?;
        if saved.dialect == dialect.as_str() {
            findings.push(read(folder, saved, dialect)?);
        } else {
            others.push(saved.dialect);
        }
    }
    if let Some(other) = others.first() {
        ensure!(!findings.is_empty(), "{name}: what is saved here needs --from {other}");
        warn(format_args!(
            "{name}: left out {} of other dialects",
            counted(others.len() as u64, "finding")
        ));
    }
    ensure!(!findings.is_empty(), "{name}: neither it nor a folder in it has a {CASE_FILE}");
    Ok(findings)
}

fn read(folder: PathBuf, mut saved: Saved, dialect: Format) -> anyhow::Result<Kept> {
    let status = saved.terms.status;
    ensure!((200..600).contains(&status), "{}: {status} is no response's status", folder.display());
    // The body may have been edited since.
    let mut event = Event::new(read_body(&folder.join(BODY_FILE))?, None);
    saved.splits.retain(|&at| at < event.bytes.len());
    saved.splits.sort_unstable();
    event.splits.clone_from(&saved.splits);
    if saved.stream.is_none() {
        saved.terms.tools =
            tool_names(&Body::parse(&event.bytes, Dialect::of(dialect)?.framing), dialect);
    }

    let whole = Some(folder.join(WHOLE_FILE)).filter(|path| path.exists());
    let whole = whole.map(|path| read_body(&path)).transpose()?;
    let whole = whole.map(|bytes| Body { events: vec![Event::new(bytes, None)] });
    let probe = Probe { body: Body { events: vec![event] }, whole, terms: saved.terms.clone() };
    Ok(Kept { folder, saved, probe })
}
