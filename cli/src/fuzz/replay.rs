//! Runs saved findings again.

use std::cmp::Reverse;

use super::args::Fuzz;
use super::baseline::{Baseline, Place};
use super::case::Cases;
use super::report::{self, Row, Totals};
use super::saved::Kept;
use super::trial::Adapter;
use crate::report::Output;

pub fn replay(
    args: &Fuzz,
    findings: &[Kept],
    cases: &Cases,
    baseline: &Baseline,
    output: &mut Output,
) -> anyhow::Result<Totals> {
    let mut totals = Totals { ran: findings.len(), ..Totals::default() };
    for http in [false, true] {
        let adapter = Adapter::new(args, http)?;
        let served_so = findings.iter().filter(|kept| (args.http || kept.saved.http) == http);
        for (number, Kept { folder, saved, probe }) in served_so.enumerate() {
            let trial = match number {
                0 => adapter.attempt_first(probe.clone(), cases)?,
                _ => adapter.attempt(probe.clone())?,
            };
            let stream = saved.stream.as_ref().unwrap_or(&saved.description);
            for finding in &trial.findings {
                let place = Place {
                    dialect: saved.dialect.clone(),
                    stream: stream.clone(),
                    changes: saved.changes.clone(),
                    kind: finding.kind.name().to_owned(),
                };
                if baseline.knows(&place, finding.grade) {
                    totals.known += 1;
                    continue;
                }
                totals
                    .rows
                    .push(Row::new(finding, vec![report::stream_name(stream, &saved.changes)]));
                if finding.grade >= args.fail_on {
                    report::finding(output, finding, &trial.run, &saved.description, folder)?;
                    output.end_line()?;
                }
            }
        }
    }
    totals.rows.sort_by_key(|row| Reverse(row.grade));
    report::totals(output, &totals)?;
    Ok(totals)
}
