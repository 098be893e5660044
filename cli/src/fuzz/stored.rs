//! The JSON files that users keep. Every later release must open them.

use std::path::Path;

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::original::read_file;

/// Reads a file whose `version` must be the one given.
pub fn read<T: DeserializeOwned>(path: &Path, known: u32) -> anyhow::Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let (bytes, name) = (read_file(path)?, || path.display().to_string());
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let Versioned { version } = serde_json::from_slice(json).with_context(name)?;
    ensure!(version == known, "{}: version {version} needs a later chunkfold", name());
    serde_json::from_slice(json).with_context(name)
}
