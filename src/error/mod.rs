//! Errors, ours and foreign: what a program, a person and a model each get to see of one.

mod adapter;
mod chain;
#[cfg(feature = "alloc")]
mod copying;
mod normalize;
mod output;
mod own;
#[cfg(feature = "alloc")]
mod owned;
mod tool;
#[cfg(feature = "json")]
mod write;

use core::fmt;

pub use adapter::AnyError;
pub use chain::render_chain;
pub use normalize::{normalize, normalize_turn};
#[cfg(feature = "tools")]
pub(crate) use output::Output;
pub use own::Error;
pub(crate) use own::{MODEL_ERROR, TOOL_ARGS_ERROR, UNKNOWN_TOOL_ERROR};
pub use tool::ToolFailure;

use crate::{Code, Failure};

/// A handle on one error in a chain, through which this crate looks at it.
///
/// [`AnyError`] is one for every Rust error. Implement it for errors that have more to show, such
/// as an aggregate, or an error from another language.
pub trait ErrorNode<'a>: Copy {
    /// The error's kind, such as `TimeoutError`. It is shown where the message is empty.
    fn name(self) -> &'a str;

    /// Writes the message, without the cause. An error means that it cannot be shown.
    fn write_message(self, out: &mut dyn fmt::Write) -> fmt::Result;

    /// Whether both handles are on the very same error, which is how a cycle is found.
    fn is_same(self, other: Self) -> bool;

    /// Whether it is this crate's own error, the only kind whose code is trusted alone.
    fn is_own(self) -> bool {
        false
    }

    /// The code that the error claims.
    fn code(self) -> Option<Code<'a>> {
        None
    }

    /// The failure that the error claims to carry.
    fn failure(self) -> Option<Failure<'a>> {
        None
    }

    /// The error that led to this one.
    fn cause(self) -> Option<Self> {
        None
    }

    /// A member of an aggregate. They count from 0, up to the first `None`.
    fn member(self, _position: usize) -> Option<Self> {
        None
    }
}

/// What code and logs get to see of a failed tool call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ErrorInfo<'a> {
    /// The error's kind, such as `ToolArgsError`.
    pub name: &'a str,
    /// What to route on.
    pub code: Code<'a>,
}

impl<'a> ErrorInfo<'a> {
    /// The name and code of our own error. A foreign error gives `None`, whatever it claims.
    pub fn of(error: impl ErrorNode<'a>) -> Option<Self> {
        let code = error.code().filter(|code| error.is_own() && !code.as_str().is_empty())?;
        Some(Self { name: error.name(), code })
    }
}
