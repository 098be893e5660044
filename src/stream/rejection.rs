//! A tool call that must not be run.

use crate::block::ToolCall;
use crate::error::{ErrorInfo, MODEL_ERROR, TOOL_ARGS_ERROR, ToolFailure, UNKNOWN_TOOL_ERROR};
use crate::failure::Code;
use crate::json::Shape;
use crate::text::has_control;

/// A tool call that must not be run, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rejection<'a> {
    /// The call as it came.
    pub call: ToolCall<'a>,
    /// `UNKNOWN_TOOL`, `INVALID_ARGS`, `INVARIANT` (its id is an earlier call's, or holds a control
    /// character) or, against a tool set, `LIMIT_EXCEEDED`.
    pub code: Code<'static>,
    pub(super) text: &'a str,
}

impl<'a> Rejection<'a> {
    /// What to tell the model, and what to log.
    pub fn answer(&self) -> ToolFailure<'a> {
        let name = match self.code {
            Code::UNKNOWN_TOOL => UNKNOWN_TOOL_ERROR,
            Code::INVALID_ARGS => TOOL_ARGS_ERROR,
            _ => MODEL_ERROR,
        };
        let info = Some(ErrorInfo { name, code: self.code });
        ToolFailure { tool_call_id: self.call.id, text: self.text, info }
    }

    pub(super) fn of(call: ToolCall<'a>, arguments: Shape, repeats_id: bool) -> Option<Self> {
        const CONTROL: &str = "Error: a control character is in the name or id";
        const REASONS: &[(Code<'static>, &str); 5] = &[
            (Code::UNKNOWN_TOOL, "Error: unknown tool \"\""),
            (Code::UNKNOWN_TOOL, CONTROL),
            (Code::INVALID_ARGS, "Error: invalid arguments: they must be one complete JSON object"),
            (Code::INVARIANT, "Error: an earlier tool call has this id, so this one was not run"),
            (Code::INVARIANT, CONTROL),
        ];
        let faults = [
            call.name.is_empty(),
            has_control(call.name) || call.namespace.is_some_and(has_control),
            !matches!(arguments, Shape::Empty | Shape::Object),
            repeats_id,
            has_control(call.id),
        ];
        let &(code, text) = REASONS.get(faults.iter().position(|&found| found)?)?;
        Some(Self { call, code, text })
    }
}
