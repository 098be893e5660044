//! A tool call that must not be run.

use crate::block::ToolCall;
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
    pub(super) fn of(call: ToolCall<'a>, arguments: Shape, repeats_id: bool) -> Option<Self> {
        let faults = [
            (call.name.is_empty(), Code::UNKNOWN_TOOL),
            (!matches!(arguments, Shape::Empty | Shape::Object), Code::INVALID_ARGS),
            (repeats_id, Code::INVARIANT),
        ];
        faults.iter().find(|(found, _)| *found).map(|&(_, code)| Self { call, code })
    }
}
