//! Writes cases as plain fixtures, for a test suite that does not run chunkfold.

use std::fs;
use std::path::Path;

use anyhow::Context;
use chunkfold::{Format, WriteJson};
use serde::Serialize;
use serde_json::Value;

use super::args::Fuzz;
use super::case::Cases;
use super::dialect::Dialect;
use super::expected::Expected;
use super::fold::Folded;
use super::probe::Probe;
use super::saved::{Kept, Saved};

/// It has the fields and the version of a finding's `case.json`.
#[derive(Serialize)]
struct Fixture<'a> {
    #[serde(flatten)]
    case: &'a Saved,
    /// Any one is right. The first is our decoder's.
    results: Vec<Reading>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Reading {
    outcome: String,
    text: String,
    /// The runnable ones.
    tool_calls: Vec<Value>,
    usage: Value,
}

impl Reading {
    fn of(folded: &Folded) -> anyhow::Result<Self> {
        let calls = folded.runnable().into_iter();
        let usage = folded.stream.reply().usage().map(|usage| usage.to_json()).transpose()?;
        Ok(Self {
            outcome: folded.stream.outcome().name().to_owned(),
            text: folded.text(),
            tool_calls: calls
                .map(|it| serde_json::json!({"id": it.id, "name": it.name, "arguments": it.arguments}))
                .collect(),
            usage: serde_json::from_str(usage.as_deref().unwrap_or("null"))?,
        })
    }
}

/// Writes the cases that a run would have, and gives their number.
pub fn cases(folder: &Path, cases: &Cases, args: &Fuzz) -> anyhow::Result<usize> {
    let dialect = Dialect::of(args.from)?;
    for number in 0..cases.runs {
        let case = cases.get(number);
        let (probe, stream) = (case.probe(dialect), case.original.file_name());
        let name = [vec![stream], case.changes()].concat().join("+");
        let saved = Saved::new(args.from, args.http, &case, &probe);
        write(folder, &format!("{}-{number:04}-{name}", args.from), &saved, &probe, args.from)?;
    }
    Ok(cases.runs)
}

/// Writes saved findings under their folders' names, and gives their number.
pub fn findings(folder: &Path, findings: &[Kept], format: Format) -> anyhow::Result<usize> {
    for kept in findings {
        let path = kept.folder.canonicalize()?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        write(folder, &name, &kept.saved, &kept.probe, format)?;
    }
    Ok(findings.len())
}

/// Writes the body as `NAME.sse`, or as `NAME.body` if the dialect is not SSE, and the rest as `NAME.json`.
fn write(
    folder: &Path,
    name: &str,
    case: &Saved,
    probe: &Probe,
    format: Format,
) -> anyhow::Result<()> {
    let mut results = Vec::new();
    for reading in Expected::of(probe, format)?.readings().map(Reading::of) {
        let reading = reading?;
        if !results.contains(&reading) {
            results.push(reading);
        }
    }
    let json = serde_json::to_string_pretty(&Fixture { case, results })? + "\n";
    let extension = Dialect::of(format)?.framing.extension();
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(folder.join(format!("{name}.{extension}")), probe.body.bytes()))
        .and_then(|()| fs::write(folder.join(format!("{name}.json")), json))
        .with_context(|| format!("{}: the fixture {name} cannot be written", folder.display()))
}
