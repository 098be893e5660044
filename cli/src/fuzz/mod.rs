//! `chunkfold fuzz`: finds the faults of somebody else's adapter.

mod args;
mod baseline;
mod body;
mod case;
mod catalog;
mod change;
mod dialect;
mod expected;
mod explore;
mod export;
mod fault;
mod files;
mod fold;
mod grade;
mod judge;
mod kind;
mod original;
mod pool;
mod probe;
mod replay;
mod report;
mod respell;
mod runner;
mod saved;
mod search;
mod shape;
mod shrink;
mod sighting;
mod trial;

use std::ffi::OsStr;

pub use self::args::Fuzz;
use self::baseline::Baseline;
use self::case::Cases;
pub use self::runner::COMMAND as RUNNER_COMMAND;
use crate::report::{Output, PLAIN, counted};
use crate::status::Status;

pub fn fuzz(args: &Fuzz, output: &mut Output) -> anyhow::Result<Status> {
    let cases = Cases::load(args)?;
    let kept = args.replay.as_ref().map(|folder| saved::read_all(folder, args.from)).transpose()?;
    if let Some(folder) = &args.export {
        let count = match &kept {
            Some(findings) => export::findings(folder, findings, args.from)?,
            None => export::cases(folder, &cases, args)?,
        };
        output.line(
            PLAIN,
            format_args!("{} in {}", counted(count as u64, "fixture"), folder.display()),
        )?;
        return Ok(Status::Fine);
    }
    let baseline = Baseline::read(args.baseline.as_deref(), args.update_baseline)?;
    let totals = match &kept {
        Some(findings) => replay::replay(args, findings, &cases, &baseline, output)?,
        None => explore::explore(args, &cases, baseline, output)?,
    };
    let fails = !args.update_baseline && totals.rows.iter().any(|row| row.grade >= args.fail_on);
    // The cases that were not run could hold anything.
    Ok(if fails || totals.not_run > 0 { Status::Found } else { Status::Fine })
}

/// The hidden command that stands between the tool and the adapter.
pub fn runner(adapter: &OsStr, output: &mut Output) -> anyhow::Result<Status> {
    runner::serve(adapter, |run| output.json(run).and_then(|()| output.flush()))?;
    Ok(Status::Fine)
}
