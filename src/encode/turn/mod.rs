//! A reply and its tools' results, as the items to append to the next request.

mod crossing;
mod error;
mod plan;
mod progress;
mod reply;
mod results;
mod unseal;

pub(crate) use crossing::dialect_of;
pub use error::TurnError;
pub(crate) use reply::{Blocks, Ending, Reply, Standing};
pub(crate) use results::ROW_BYTES;

use self::crossing::{Crossing, Origin};
use self::plan::Plan;
use self::progress::{Job, Progress};
use self::results::Results;
use super::loss::Losses;
use crate::json::writer::{Cursor, Writer, Written};
use crate::storage::Buffer;
use crate::wire::dialect::Format;

/// A turn writer but for its workspace. It holds offsets, and no pointers.
#[derive(Clone, Debug)]
pub(crate) struct State {
    to: Format,
    /// None if the turn is to go without.
    results: Option<Results>,
    /// Made by the first write that does not fail.
    plan: Option<(Origin, Plan)>,
    progress: Progress,
    cursor: Cursor,
}

impl State {
    pub(crate) const fn new(to: Format) -> Self {
        Self { to, results: None, plan: None, progress: Progress::START, cursor: Cursor::START }
    }

    pub(crate) fn want_results(&mut self) -> Result<(), TurnError> {
        self.plan.is_none().then_some(()).ok_or(TurnError::Changed)?;
        self.results.get_or_insert(Results::NONE);
        Ok(())
    }

    /// `result` is its text, and whether it is an error.
    pub(crate) fn add_result(
        &mut self,
        workspace: &mut dyn Buffer,
        reply: &Reply<'_>,
        id: &str,
        result: (&str, bool),
    ) -> Result<(), TurnError> {
        self.want_results()?;
        self.results.iter_mut().try_for_each(|results| results.add(workspace, reply, id, result))
    }

    pub(crate) fn write(
        &mut self,
        workspace: &mut dyn Buffer,
        reply: &Reply<'_>,
        buffer: &mut [u8],
    ) -> Result<Written, TurnError> {
        let (to, results) = (self.to, self.results.as_ref());
        let target = to.turn().ok_or(TurnError::NoDialect)?;
        let (origin, plan) = match &mut self.plan {
            Some(planned) => planned,
            unplanned => {
                let origin = Origin::of(reply, target);
                let crossing = Crossing { reply, origin: &origin, to, target };
                let plan = Plan::make(&crossing, workspace, results)?;
                unplanned.insert((origin, plan))
            }
        };
        let job = Job { crossing: Crossing { reply, origin, to, target }, plan, results };
        let mut out = Writer::new(&mut self.cursor, buffer);
        let has_all = self.progress.run(&job, workspace, &mut out)?;
        Ok(out.written(has_all))
    }

    pub(crate) fn losses(&self) -> Losses {
        self.plan.as_ref().map_or(Losses::NONE, |(_, plan)| plan.losses)
    }
}
