//! The files that users keep: bodies, findings and baselines. Every later release must open them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::input::file::{self, Most};

const MOST: Most = Most::Mib(4);

pub fn read_body(path: &Path) -> anyhow::Result<Vec<u8>> {
    file::bytes(path, MOST).with_context(|| path.display().to_string())
}

/// Reads a file whose `version` must be the one given.
pub fn read_json<T: DeserializeOwned>(path: &Path, known: u32) -> anyhow::Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let read = || {
        let json = file::text(path, MOST)?;
        let Versioned { version } = serde_json::from_str(&json)?;
        ensure!(version == known, "version {version} needs a later chunkfold");
        Ok(serde_json::from_str(&json)?)
    };
    read().with_context(|| path.display().to_string())
}

/// What a folder holds, in order.
pub fn entries(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).context("cannot be opened")?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
