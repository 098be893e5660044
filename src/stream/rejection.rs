//! A tool call that must not be run.

use crate::block::ToolCall;
use crate::error::{ErrorInfo, MODEL_ERROR, TOOL_ARGS_ERROR, ToolFailure, UNKNOWN_TOOL_ERROR};
use crate::failure::Code;
use crate::json::Shape;

/// A tool call that must not be run, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rejection<'a> {
    /// The call as it came.
    pub call: ToolCall<'a>,
    /// `UNKNOWN_TOOL` (it has no name), `INVALID_ARGS`, or `INVARIANT` (an earlier call has its id).
    pub code: Code<'static>,
}

impl<'a> Rejection<'a> {
    /// What to tell the model, and what to log.
    pub fn answer(&self) -> ToolFailure<'a> {
        let (name, text) = match self.code {
            Code::UNKNOWN_TOOL => (UNKNOWN_TOOL_ERROR, "Error: unknown tool \"\""),
            Code::INVALID_ARGS => {
                (TOOL_ARGS_ERROR, "Error: invalid arguments: they must be one complete JSON object")
            }
            _ => (MODEL_ERROR, "Error: an earlier tool call has this id, so this one was not run"),
        };
        let info = Some(ErrorInfo { name, code: self.code });
        ToolFailure { tool_call_id: self.call.id, text, info }
    }

    pub(super) fn of(call: ToolCall<'a>, arguments: Shape, repeats_id: bool) -> Option<Self> {
        let faults = [
            (call.name.is_empty(), Code::UNKNOWN_TOOL),
            (!matches!(arguments, Shape::Empty | Shape::Object), Code::INVALID_ARGS),
            (repeats_id, Code::INVARIANT),
        ];
        faults.iter().find(|(found, _)| *found).map(|&(_, code)| Self { call, code })
    }
}
