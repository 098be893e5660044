//! Reads the files that `--tools` names.

use std::path::{Path, PathBuf};

use anyhow::Context;
use chunkfold::ToolSet;
use serde::de::IgnoredAny;

use crate::input::file::{self, Most};
use crate::report::verdicts::Tools;
use crate::report::{counted, warn};

const MOST: Most = Most::Mib(64);
/// How many unchecked keywords are named.
const SHOWN_KEYWORDS: usize = 10;

/// There is no set if there are no files.
pub fn read(paths: &[PathBuf]) -> anyhow::Result<Option<Tools>> {
    if paths.is_empty() {
        return Ok(None);
    }
    let mut tools = ToolSet::growing();
    for path in paths {
        add(&mut tools, path).with_context(|| path.display().to_string())?;
    }
    warn_of_gaps(&tools);
    Ok(Some(tools))
}

fn add(tools: &mut Tools, path: &Path) -> anyhow::Result<()> {
    let json = &file::text(path, MOST)?;
    // This error gives the line and the column.
    serde_json::from_str::<IgnoredAny>(json).context("is not one JSON value")?;
    Ok(tools.add(json)?)
}

fn warn_of_gaps(tools: &Tools) {
    if tools.is_empty() {
        warn("--tools declares no tool, so every call is rejected");
    }
    let mut keywords = tools.unchecked();
    keywords.by_ref().take(SHOWN_KEYWORDS).for_each(warn);
    let rest = keywords.count() as u64;
    if rest > 0 {
        warn(format_args!("also not checked: {}", counted(rest, "more keyword")));
    }
}
