//! The answer to a tool call that failed.

use core::ffi::c_char;
use core::fmt;

use chunkfold::{AnyError, Code, Error, ErrorNode, ToolFailure};

use super::errors::{Chain, chunkfold_error_node};
use crate::args::{Args, with_args};
use crate::growable::{Growable, size_through};
use crate::status::*;
use crate::types::*;

/// The two faces of a failed tool call.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_tool_failure {
    /// `sizeof` this struct.
    pub size: usize,
    /// For the model: `Error: <message>`, with no code and no cause.
    pub text: chunkfold_str,
    /// For logs: the error's kind, such as `ToolArgsError`. Empty for a foreign error.
    pub name: chunkfold_str,
    /// For code and logs: what to route on. Empty for a foreign error.
    pub code: chunkfold_str,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_tool_failure {
    const FIRST_SIZE: usize = size_through!(code);
}

impl chunkfold_tool_failure {
    fn of<'a>(error: impl ErrorNode<'a>, buffer: &mut [u8]) -> Self {
        let ToolFailure { text, info, .. } = ToolFailure::new("", error, buffer);
        let (name, code) = info.map_or(("", ""), |info| (info.name, info.code.as_str()));
        Self { text: text.into(), name: name.into(), code: code.into(), ..Self::BLANK }
    }
}

/// Answers a tool call with a chain's outermost error. The text is written to `buffer`, cut to fit.
/// The views last as long as the buffer and the nodes' text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_answer_error(
    nodes: *const chunkfold_error_node,
    count: usize,
    buffer: *mut c_char,
    capacity: usize,
    answer: *mut chunkfold_tool_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|mut args| {
            let (buffer, answer) = (args.buffer(buffer, capacity)?, args.out_struct(answer)?);
            let chain = Chain::check(args, nodes, count)?;
            answer.put(chunkfold_tool_failure::of(chain.outermost(), buffer.open()));
            Ok(())
        })
    }
}

/// Answers a call to a tool that the host does not have, as `UNKNOWN_TOOL`. The text is written to
/// `buffer`, cut to fit, and the views last as long as that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_answer_unknown_tool(
    tool: chunkfold_str,
    buffer: *mut c_char,
    capacity: usize,
    answer: *mut chunkfold_tool_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|mut args| {
            let (buffer, answer) = (args.buffer(buffer, capacity)?, args.out_struct(answer)?);
            let error = Error::unknown_tool(args.text(tool)?);
            answer.put(chunkfold_tool_failure::of(AnyError::from(&error), buffer.open()));
            Ok(())
        })
    }
}

/// `Error::invalid_args`, whose list of `&str` could not be built without a heap.
#[derive(Clone, Copy)]
struct InvalidArgs<'a>(&'a Args, &'a [chunkfold_str]);

static NO_VIOLATIONS: Error<'static> = Error::invalid_args(&[]);

impl<'a> ErrorNode<'a> for InvalidArgs<'a> {
    fn name(self) -> &'a str {
        NO_VIOLATIONS.name()
    }

    fn write_message(self, out: &mut dyn fmt::Write) -> fmt::Result {
        AnyError::from(&NO_VIOLATIONS).write_message(out)?;
        self.1.iter().enumerate().try_for_each(|(at, &violation)| {
            out.write_str(if at == 0 { ": " } else { "; " })?;
            out.write_str(self.0.text(violation).unwrap_or_default())
        })
    }

    fn is_same(self, _: Self) -> bool {
        true
    }

    fn is_own(self) -> bool {
        true
    }

    fn code(self) -> Option<Code<'a>> {
        Some(Code::INVALID_ARGS)
    }
}

/// Answers a call whose arguments the host refuses, as `INVALID_ARGS`, with a sentence for each
/// thing that is wrong. The text is written to `buffer`, cut to fit, and the views last as long as
/// that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_answer_invalid_args(
    violations: *const chunkfold_str,
    count: usize,
    buffer: *mut c_char,
    capacity: usize,
    answer: *mut chunkfold_tool_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|mut args| {
            let (buffer, answer) = (args.buffer(buffer, capacity)?, args.out_struct(answer)?);
            let violations = args.slice(violations, count)?;
            violations.iter().try_for_each(|&violation| args.text(violation).map(drop))?;
            answer.put(chunkfold_tool_failure::of(InvalidArgs(&args, violations), buffer.open()));
            Ok(())
        })
    }
}

/// Writes the `tool-result` block that tells the model of a failed call, as one line of JSON, into
/// the caller's buffer. `text` is a tool failure's, or a rejected verdict's `answer`.
/// Needs the feature `json`.
#[cfg(feature = "json")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_write_tool_failure(
    tool_call_id: chunkfold_str,
    text: chunkfold_str,
    buffer: *mut c_char,
    capacity: usize,
    len: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|mut args| {
            let (buffer, len) = (args.buffer(buffer, capacity)?, args.out(len)?);
            let error = AnyError::from(&NO_VIOLATIONS);
            let mut failure = ToolFailure::new(args.text(tool_call_id)?, error, &mut []);
            failure.text = args.text(text)?;
            len.put(buffer.json(&failure)?);
            Ok(())
        })
    }
}
