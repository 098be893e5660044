//! Reads a file that is needed whole, up to a limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, ensure};

use super::head::BOM;
use super::limits::Limits;

/// The most that a file may hold.
#[derive(Clone, Copy)]
pub enum Most {
    Mib(usize),
    /// What follows from `--max-bytes`.
    Bytes(usize),
}

impl From<Limits> for Most {
    fn from(limits: Limits) -> Self {
        Self::Bytes(limits.event_bytes())
    }
}

pub fn read_all(file: impl Read, most: Most) -> anyhow::Result<Vec<u8>> {
    let (most, excess) = match most {
        Most::Mib(mib) => (mib << 20, format!("is larger than {mib} MiB")),
        Most::Bytes(bytes) => (bytes, format!("has more than {bytes} bytes; raise --max-bytes")),
    };
    let mut bytes = Vec::new();
    file.take((most as u64).saturating_add(1)).read_to_end(&mut bytes).context("cannot be read")?;
    ensure!(bytes.len() <= most, excess);
    Ok(bytes)
}

pub fn bytes(path: &Path, most: Most) -> anyhow::Result<Vec<u8>> {
    read_all(File::open(path).context("cannot be opened")?, most)
}

/// It leaves out any BOM.
pub fn text(path: &Path, most: Most) -> anyhow::Result<String> {
    let mut bytes = bytes(path, most)?;
    if bytes.starts_with(BOM) {
        bytes.drain(..BOM.len());
    }
    String::from_utf8(bytes).ok().context("is not UTF-8; save it in that encoding")
}
