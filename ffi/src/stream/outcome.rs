//! How a stream went: its outcome, its calls' verdicts and its violations.

use chunkfold::{FinishKind, Outcome, Verdict};

use super::{MISUSE, chunkfold_stream};
use crate::args::with_args;
use crate::growable::{Growable, size_through};
use crate::handle;
use crate::status::*;
use crate::types::*;

/// How a stream turned out. Treat a kind that you do not know as `CHUNKFOLD_OUTCOME_OTHER`.
pub type chunkfold_outcome = u32;
/// The reply is whole, and asks for no tool.
pub const CHUNKFOLD_OUTCOME_COMPLETED: chunkfold_outcome = 1;
/// The reply is whole, and asks for tools. No other outcome hands out calls.
pub const CHUNKFOLD_OUTCOME_TOOL_CALLS: chunkfold_outcome = 2;
/// A token limit cut the reply. Its text is kept, and its calls are dropped.
pub const CHUNKFOLD_OUTCOME_TRUNCATED: chunkfold_outcome = 3;
/// The request was cancelled. Keep the interrupted blocks.
pub const CHUNKFOLD_OUTCOME_INTERRUPTED: chunkfold_outcome = 4;
/// The reply cannot be used. What was assembled stays readable.
pub const CHUNKFOLD_OUTCOME_FAILED: chunkfold_outcome = 5;
/// The finish is of another kind: read it with `chunkfold_stream_finish`.
pub const CHUNKFOLD_OUTCOME_OTHER: chunkfold_outcome = 6;

pub(crate) fn outcome_kind(outcome: &Outcome<'_>) -> chunkfold_outcome {
    match outcome {
        Outcome::Completed => CHUNKFOLD_OUTCOME_COMPLETED,
        Outcome::ToolCalls(_) => CHUNKFOLD_OUTCOME_TOOL_CALLS,
        Outcome::Truncated => CHUNKFOLD_OUTCOME_TRUNCATED,
        Outcome::Interrupted(_) => CHUNKFOLD_OUTCOME_INTERRUPTED,
        Outcome::Failed(_) => CHUNKFOLD_OUTCOME_FAILED,
        _ => CHUNKFOLD_OUTCOME_OTHER,
    }
}

/// Gives an outcome's name as JSON spells it, such as `tool-calls`, or `CHUNKFOLD_NONE`. The name is
/// static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_outcome_name(
    outcome: chunkfold_outcome,
    name: *mut chunkfold_str,
) -> chunkfold_status {
    /// From `CHUNKFOLD_OUTCOME_COMPLETED` on. Only a stream can make `Outcome::ToolCalls`, which is
    /// named after its finish.
    const NAMES: [&str; 6] = [
        Outcome::Completed.name(),
        FinishKind::TOOL_CALLS.as_str(),
        Outcome::Truncated.name(),
        Outcome::Interrupted(MISUSE).name(),
        Outcome::Failed(MISUSE).name(),
        Outcome::Other(FinishKind::STORED).name(),
    ];
    let known = NAMES.get(outcome.wrapping_sub(CHUNKFOLD_OUTCOME_COMPLETED) as usize);
    // SAFETY: the header's conventions.
    unsafe { with_args(|args| args.out(name)?.offer(known.copied())) }
}

/// Gives how the stream turned out, or would if the input ended now. `failure` may be NULL; its
/// fields are empty unless the outcome is failed or interrupted. Its views last until the
/// stream next changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_outcome(
    stream: *const chunkfold_stream,
    outcome: *mut chunkfold_outcome,
    failure: *mut chunkfold_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(stream, |this, args| {
            let (kind, failure) = (args.out(outcome)?, args.out_struct_optional(failure)?);
            let outcome = this.stream.outcome();
            failure.put(outcome.failure().into());
            kind.put(outcome_kind(&outcome));
            Ok(())
        })
    }
}

/// A tool call, and whether it may be run.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_verdict {
    /// `sizeof` this struct.
    pub size: usize,
    /// 1 if the call has a name, an id of its own, and arguments that are one complete JSON
    /// object. If 0, do not run it, and send the model `answer` as the call's failed result.
    pub runnable: u8,
    /// What the call's result must quote.
    pub id: chunkfold_str,
    /// The tool's name.
    pub name: chunkfold_str,
    /// The arguments, never repaired. A runnable call's empty arguments are `{}`.
    pub arguments: chunkfold_str,
    /// Why it is rejected: `UNKNOWN_TOOL`, `INVALID_ARGS`, `INVARIANT` or, against a tool set,
    /// `LIMIT_EXCEEDED`. Empty if runnable.
    pub code: chunkfold_str,
    /// What to tell the model of a rejected call. Empty if runnable.
    pub answer: chunkfold_str,
    /// The group that the tool belongs to, if any. Tools in two groups can share a name, so route
    /// on both.
    pub tool_namespace: chunkfold_str,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_verdict {
    const FIRST_SIZE: usize = size_through!(answer);
}

impl From<Verdict<'_>> for chunkfold_verdict {
    fn from(verdict: Verdict<'_>) -> Self {
        let (call, code, answer) = match verdict {
            Verdict::Runnable(call) => (call, "", ""),
            Verdict::Rejected(why) => (why.call, why.code.as_str(), why.answer().text),
        };
        Self {
            runnable: matches!(verdict, Verdict::Runnable(_)).into(),
            id: call.id.into(),
            name: call.name.into(),
            arguments: call.arguments.into(),
            code: code.into(),
            answer: answer.into(),
            tool_namespace: call.namespace.unwrap_or("").into(),
            ..Self::BLANK
        }
    }
}

/// Gives the next tool call with its verdict, and moves `cursor`, which starts at 0.
/// `CHUNKFOLD_NONE` comes after the last, and at once for any outcome but
/// `CHUNKFOLD_OUTCOME_TOOL_CALLS`. The views last until the stream next changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_next_verdict(
    stream: *const chunkfold_stream,
    cursor: *mut usize,
    verdict: *mut chunkfold_verdict,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(stream, |this, args| {
            let ((passed, cursor), out) = (args.in_out(cursor)?, args.out_struct(verdict)?);
            let (verdict, passed) = verdict_after(this, passed)?;
            out.put(verdict.into());
            cursor.put(passed);
            Ok(())
        })
    }
}

/// The first verdict after `passed` blocks, and the blocks that are passed with it.
pub(crate) fn verdict_after(
    this: &chunkfold_stream,
    passed: usize,
) -> Result<(Verdict<'_>, usize)> {
    let Outcome::ToolCalls(all) = this.stream.outcome() else { return Err(CHUNKFOLD_NONE) };
    let (total, mut rest) = (all.seen_left(), all.skip_seen(passed));
    Ok((rest.next().ok_or(CHUNKFOLD_NONE)?, total - rest.seen_left()))
}

/// Gives the violation at `position`, from 0, among the first few, which the stream keeps, or
/// `CHUNKFOLD_NONE` past the last. Its strings are static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_violation(
    stream: *const chunkfold_stream,
    position: usize,
    violation: *mut chunkfold_violation,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(stream, |this, args| {
            args.out_struct(violation)?.offer(this.stream.violations().get(position).copied())
        })
    }
}

/// Gives the violation at `position`, from 0, among those of the last push, step or end, or
/// `CHUNKFOLD_NONE` past the last. Its strings are static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_latest_violation(
    stream: *const chunkfold_stream,
    position: usize,
    violation: *mut chunkfold_violation,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(stream, |this, args| {
            args.out_struct(violation)?.offer(this.latest.get(position))
        })
    }
}

/// How far a stream has come.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_progress {
    /// `sizeof` this struct.
    pub size: usize,
    /// Whether the stream takes no more chunks.
    pub ended: u8,
    /// The bytes of content held: what counts against `max_bytes`.
    pub content_len: usize,
    /// The blocks seen, kept or not: what counts against `max_blocks`.
    pub seen_count: usize,
    /// The chunks checked.
    pub chunk_count: u64,
    /// The violations in all, kept or not.
    pub violation_count: u64,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for chunkfold_progress {
    const FIRST_SIZE: usize = size_through!(violation_count);
}

/// Gives how far the stream has come. It holds no view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_progress(
    stream: *const chunkfold_stream,
    progress: *mut chunkfold_progress,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(stream, |chunkfold_stream { stream, .. }, args| {
            args.out_struct(progress)?.put(chunkfold_progress {
                ended: stream.is_ended().into(),
                content_len: stream.reply().content_len(),
                seen_count: stream.reply().seen_count(),
                chunk_count: stream.chunk_count(),
                violation_count: stream.violation_count(),
                ..chunkfold_progress::BLANK
            });
            Ok(())
        })
    }
}
