//! A finding's folder. Users keep these, so every later release must open them.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::body::{Body, Event};
use super::case::read_file;
use super::trial::Trial;

const VERSION: u32 = 1;
const CASE_FILE: &str = "case.json";
pub const BODY_FILE: &str = "body.sse";
const STDOUT_FILE: &str = "stdout.jsonl";

/// What it takes, beside the body, to run a finding again.
#[derive(Serialize, Deserialize)]
pub struct Saved {
    version: u32,
    pub dialect: String,
    pub http: bool,
    pub description: String,
    damaged: bool,
    splits: Vec<usize>,
}

impl Saved {
    pub fn new(dialect: &str, http: bool, description: String, body: &Body) -> Self {
        let (damaged, splits) = (body.damaged, body.splits());
        Self { version: VERSION, dialect: dialect.to_owned(), http, description, damaged, splits }
    }

    pub fn write(&self, folder: &Path, trial: &Trial) -> anyhow::Result<()> {
        let files = [
            (CASE_FILE, (serde_json::to_string(self)? + "\n").into_bytes()),
            (BODY_FILE, trial.body.bytes()),
            ("wanted.json", trial.ours.report(BODY_FILE)?.into_bytes()),
            ("actual.json", trial.theirs.report(STDOUT_FILE)?.into_bytes()),
            (STDOUT_FILE, trial.run.stdout.clone().into_bytes()),
            ("stderr.txt", trial.run.stderr.clone().into_bytes()),
        ];
        fs::create_dir_all(folder)
            .and_then(|()| {
                files.iter().try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes))
            })
            .with_context(|| format!("{}: the finding cannot be saved", folder.display()))
    }

    pub fn read(folder: &Path) -> anyhow::Result<(Self, Body)> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let path = folder.join(CASE_FILE);
        let (json, name) = (read_file(&path)?, || path.display().to_string());
        let Versioned { version } = serde_json::from_slice(&json).with_context(name)?;
        ensure!(version == VERSION, "{}: version {version} needs a later chunkfold", name());
        let saved: Self = serde_json::from_slice(&json).with_context(name)?;

        // The body may have been edited since.
        let mut event = Event::new(read_file(&folder.join(BODY_FILE))?);
        event.splits.extend(saved.splits.iter().filter(|&&at| at < event.bytes.len()));
        event.splits.sort_unstable();
        let body = Body { events: vec![event], damaged: saved.damaged };
        Ok((saved, body))
    }
}
