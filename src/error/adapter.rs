//! Shows any `core::error::Error` as an [`ErrorNode`].

use core::{fmt, ptr};

use super::{Error, ErrorNode};
use crate::{Code, Failure};

type Foreign = dyn core::error::Error + 'static;

/// A handle on any Rust error, ours or foreign.
///
/// A foreign error has the name `Error`, its `Display` as its message, and its `source` as its
/// cause. It has no code and carries no failure.
#[derive(Clone, Copy, Debug)]
pub struct AnyError<'a>(Kind<'a>);

#[derive(Clone, Copy, Debug)]
enum Kind<'a> {
    Own(&'a Error<'a>),
    Foreign(&'a Foreign),
}

impl<'a> AnyError<'a> {
    /// Looks at an error, and recognises ours. For one of ours that borrows, use `from`.
    pub fn new(error: &'a (dyn core::error::Error + 'static)) -> Self {
        Self(error.downcast_ref::<Error<'static>>().map_or(Kind::Foreign(error), Kind::Own))
    }

    fn own(self) -> Option<&'a Error<'a>> {
        match self.0 {
            Kind::Own(error) => Some(error),
            Kind::Foreign(_) => None,
        }
    }
}

impl<'a> From<&'a Error<'a>> for AnyError<'a> {
    fn from(error: &'a Error<'a>) -> Self {
        Self(Kind::Own(error))
    }
}

impl<'a> ErrorNode<'a> for AnyError<'a> {
    fn name(self) -> &'a str {
        self.own().map_or("Error", Error::name)
    }

    fn write_message(self, out: &mut dyn fmt::Write) -> fmt::Result {
        match self.0 {
            Kind::Own(error) => error.write_message(out),
            Kind::Foreign(error) => write!(out, "{error}"),
        }
    }

    fn is_same(self, other: Self) -> bool {
        match (self.0, other.0) {
            (Kind::Own(this), Kind::Own(other)) => ptr::eq(this, other),
            (Kind::Foreign(this), Kind::Foreign(other)) => is_same_foreign(this, other),
            _ => false,
        }
    }

    fn is_own(self) -> bool {
        self.own().is_some()
    }

    fn code(self) -> Option<Code<'a>> {
        self.own().map(Error::code)
    }

    fn failure(self) -> Option<Failure<'a>> {
        self.own()?.failure()
    }

    fn cause(self) -> Option<Self> {
        let source = match self.0 {
            Kind::Own(error) => core::error::Error::source(error),
            Kind::Foreign(error) => error.source(),
        };
        source.map(Self::new)
    }
}

/// An address is not enough, as a newtype shares it with its source. Nor is a vtable, as one type
/// may have several. But one error always gives the same source, which a newtype and its source
/// do not.
fn is_same_foreign(this: &Foreign, other: &Foreign) -> bool {
    let sources = || this.source().zip(other.source());
    ptr::addr_eq(this, other) && sources().is_some_and(|(this, other)| ptr::eq(this, other))
}
