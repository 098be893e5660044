//! Judges one call's arguments, in the caller's workspace.

use super::assertion::Case;
use super::budget::{Budget, Halt, sure};
use super::cells::{CELL_LEN, Stack};
use super::frame::Fit;
use super::report::{Complaint, Report};
use super::tree::{Tree, cells_for, index};
use super::walk::{MOST_FRAMES, Walk};
use super::words::Words;
use crate::failure::Code;
use crate::json::is_object;

/// Comparing two values takes a cell for each level that JSON may have.
const MOST_LEVELS: usize = 128;

/// The bytes that suffice for any schema: the index, a copy of it for `uniqueItems`, and stacks.
pub(crate) fn room_for(arguments: &str) -> usize {
    cells_for(arguments)
        .saturating_mul(2 * CELL_LEN)
        .saturating_add((MOST_FRAMES + MOST_LEVELS) * CELL_LEN)
}

/// Gives the code of a rejection, and writes its reason.
pub(super) fn judge(
    schema: Result<Option<Tree<'_>>, Halt>,
    arguments: &str,
    room: &mut [u8],
    mut words: Words<'_>,
) -> Result<(), Code<'static>> {
    if !is_object(arguments) {
        words.say("invalid arguments: they must be one complete JSON object");
        return Err(Code::INVALID_ARGS);
    }
    let mut report = Report::new(words);
    let fit = schema.and_then(|schema| list_violations(schema, arguments, room, &mut report));
    let (code, why) = match fit {
        // One violation is enough, whatever stopped the search for more.
        _ if !report.is_empty() => return Err(Code::INVALID_ARGS),
        Ok(Fit::Yes | Fit::Perhaps) => return Ok(()),
        Err(Halt::Full) => (Code::LIMIT_EXCEEDED, "the arguments are too large to check"),
        Err(Halt::TooLong) => (Code::LIMIT_EXCEEDED, "the arguments would take too long to check"),
        Ok(Fit::No) | Err(Halt::Malformed | Halt::Bug) => {
            (Code::INVARIANT, "the arguments could not be checked")
        }
    };
    debug_assert!(code != Code::INVARIANT, "a misfit must be listed");
    report.give_up(why);
    Err(code)
}

fn list_violations(
    schema: Option<Tree<'_>>,
    text: &str,
    room: &mut [u8],
    report: &mut Report<'_>,
) -> Result<Fit, Halt> {
    let (cells, _) = room.as_chunks_mut();
    let indexed = index(text, cells)?;
    let (cells, spare) = sure(cells.split_at_mut_checked(indexed.len))?;
    let arguments = Tree { text, cells };
    if let Some(member) = indexed.repeated {
        return report
            .add(&arguments, member, Complaint::Plain("is given twice"))
            .map(|()| Fit::No);
    }
    let Some(schemas) = schema else { return Ok(Fit::Yes) };
    let budget = Budget::for_call(schemas.text.len(), text.len());
    Walk { case: &Case { schemas, arguments, budget }, waiting: Stack::new(spare), report }.run()
}
