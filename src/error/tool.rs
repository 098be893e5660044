//! The two faces of a failed tool call: one for the model, and one for code and logs.

use super::output::Output;
use super::{ErrorInfo, ErrorNode};

/// A failed tool call. The model gets [`text`](Self::text); code and logs get [`info`](Self::info).
///
/// Its JSON is the model's face alone: a `tool-result` block with `isError`.
///
/// ```
/// use chunkfold::{AnyError, Code, Error, ToolFailure};
///
/// let error = Error::invalid_args(&["path is missing"]);
/// let mut buffer = [0; 256];
/// let failure = ToolFailure::new("call_1", AnyError::from(&error), &mut buffer);
/// assert_eq!(failure.text, "Error: invalid arguments: path is missing");
/// assert_eq!(failure.info.map(|info| info.code), Some(Code::INVALID_ARGS));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolFailure<'a> {
    /// The id of the call that this answers.
    pub tool_call_id: &'a str,
    /// `Error: <message>`, with no code and no cause.
    pub text: &'a str,
    /// The name and code, if the error is our own.
    pub info: Option<ErrorInfo<'a>>,
}

impl<'a> ToolFailure<'a> {
    /// Answers a call with any error. The text is written to `buffer`, cut to fit.
    pub fn new<'e: 'a>(
        tool_call_id: &'a str,
        error: impl ErrorNode<'e>,
        buffer: &'a mut [u8],
    ) -> Self {
        let mut out = Output::new(buffer);
        out.push("Error: ");
        out.push_label(error);
        Self { tool_call_id, text: out.finish(), info: ErrorInfo::of(error) }
    }
}
