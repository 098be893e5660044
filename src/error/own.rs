//! This crate's own error.

use core::{fmt, iter};

#[cfg(feature = "alloc")]
use super::owned::Owned;
use crate::{Code, Failure, InvalidField};

/// How far [`Error::find_in`] follows a chain, which may be a cycle.
const MOST_SEARCHED: usize = 1024;

pub(crate) const MODEL_ERROR: &str = "ModelError";
pub(crate) const TOOL_ARGS_ERROR: &str = "ToolArgsError";
pub(crate) const UNKNOWN_TOOL_ERROR: &str = "UnknownToolError";

pub(super) type Cause = dyn core::error::Error + Send + Sync + 'static;

/// An error with a code: a model's failure, invalid tool arguments, or an unknown tool.
///
/// It borrows its text and its cause, so it needs no heap. With the feature `alloc`, `into_owned`
/// gives one that can be boxed, or be the cause of another.
///
/// ```
/// use chunkfold::{Code, Error};
///
/// let error = Error::invalid_args(&["path is missing", "depth must be a number"]);
/// assert_eq!(error.to_string(), "invalid arguments: path is missing; depth must be a number");
///
/// let boxed: Box<dyn std::error::Error> = error.into();
/// assert_eq!(Error::find_in(&*boxed).map(Error::code), Some(Code::INVALID_ARGS));
/// ```
pub struct Error<'a> {
    pub(super) name: &'static str,
    pub(super) facts: Facts<'a>,
    pub(super) borrowed_cause: Option<&'a Cause>,
}

pub(super) enum Facts<'a> {
    Failure(Failure<'a>),
    InvalidArgs(&'a [&'a str]),
    UnknownTool(&'a str),
    #[cfg(feature = "alloc")]
    Owned(alloc::boxed::Box<Owned>),
}

impl<'a> Error<'a> {
    /// An error named `ModelError` that carries a failure, which must be valid.
    pub fn new(failure: Failure<'a>) -> Result<Self, InvalidField> {
        let facts = Facts::Failure(failure.validate()?);
        Ok(Self { name: MODEL_ERROR, facts, borrowed_cause: None })
    }

    /// `INVALID_ARGS`, named `ToolArgsError`, with a sentence for each thing that is wrong.
    pub const fn invalid_args(violations: &'a [&'a str]) -> Self {
        Self { name: TOOL_ARGS_ERROR, facts: Facts::InvalidArgs(violations), borrowed_cause: None }
    }

    /// `UNKNOWN_TOOL`, named `UnknownToolError`.
    pub const fn unknown_tool(tool: &'a str) -> Self {
        Self { name: UNKNOWN_TOOL_ERROR, facts: Facts::UnknownTool(tool), borrowed_cause: None }
    }

    /// Gives it another name, as for the failure of a host's own tool.
    #[must_use]
    pub fn with_name(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Sets the error that led to this one.
    #[must_use]
    pub fn with_cause(self, cause: &'a (dyn core::error::Error + Send + Sync + 'static)) -> Self {
        Self { borrowed_cause: Some(cause), ..self }
    }

    /// The kind of error, for logs.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// What to route on.
    pub fn code(&self) -> Code<'_> {
        match (self.failure(), self.tool()) {
            (Some(failure), _) => failure.code,
            (None, Some(_)) => Code::UNKNOWN_TOOL,
            (None, None) => Code::INVALID_ARGS,
        }
    }

    /// The failure, if it was made from one.
    pub fn failure(&self) -> Option<Failure<'_>> {
        match &self.facts {
            Facts::Failure(failure) => Some(*failure),
            #[cfg(feature = "alloc")]
            Facts::Owned(owned) => owned.failure(),
            _ => None,
        }
    }

    /// The name of the unknown tool.
    pub fn tool(&self) -> Option<&str> {
        match &self.facts {
            Facts::UnknownTool(tool) => Some(tool),
            #[cfg(feature = "alloc")]
            Facts::Owned(owned) => owned.tool.as_deref(),
            _ => None,
        }
    }

    /// What is wrong with the arguments.
    pub fn violations(&self) -> impl Iterator<Item = &str> {
        (0..).map_while(|at| match &self.facts {
            Facts::InvalidArgs(violations) => violations.get(at).copied(),
            #[cfg(feature = "alloc")]
            Facts::Owned(owned) => owned.violations.get(at).map(|violation| &**violation),
            _ => None,
        })
    }

    pub(super) fn write_message(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        match (self.failure(), self.tool()) {
            (Some(failure), _) => out.write_str(failure.message),
            (None, Some(tool)) => {
                ["unknown tool \"", tool, "\""].iter().try_for_each(|part| out.write_str(part))
            }
            (None, None) => {
                out.write_str("invalid arguments")?;
                self.violations().enumerate().try_for_each(|(at, violation)| {
                    out.write_str(if at == 0 { ": " } else { "; " })?;
                    out.write_str(violation)
                })
            }
        }
    }
}

impl Error<'static> {
    /// The outermost error of ours among `error` and its first 1,023 causes.
    pub fn find_in<'e>(error: &'e (dyn core::error::Error + 'static)) -> Option<&'e Self> {
        let chain = iter::successors(Some(error), |error| error.source());
        chain.take(MOST_SEARCHED).find_map(|error| error.downcast_ref())
    }
}

impl fmt::Display for Error<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_message(f)
    }
}

/// Shows the cause by its message alone, as a chain may be of any depth.
impl fmt::Debug for Error<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct(self.name);
        match self.failure() {
            Some(failure) => shown.field("failure", &failure),
            None => shown.field("code", &self.code()).field("message", &format_args!("{self}")),
        };
        if let Some(cause) = core::error::Error::source(self) {
            shown.field("cause", &format_args!("{cause}"));
        }
        shown.finish()
    }
}

impl core::error::Error for Error<'_> {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        match (self.borrowed_cause, &self.facts) {
            (Some(cause), _) => Some(cause),
            #[cfg(feature = "alloc")]
            (None, Facts::Owned(owned)) => Some(owned.cause.as_deref()?),
            _ => None,
        }
    }
}
