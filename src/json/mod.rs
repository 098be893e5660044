//! The one JSON scanner, and what stands on it.

mod checked;
mod number;
mod plain;
mod scan;
mod string;
#[cfg(test)]
mod tests;
#[cfg(feature = "turn")]
mod text;
mod validate;
mod walk;

pub(crate) use number::Number;
pub(crate) use plain::plain_end;
pub(crate) use scan::{Scanner, Sink, Stop};
pub(crate) use string::{escape, spells, unescape};
#[cfg(feature = "turn")]
pub(crate) use text::{inside, text_runs};
pub(crate) use validate::{Closers, Shape, Validator, is_object, is_value, string_len, value_len};
pub(crate) use walk::{Elements, elements, member, members, next_value};
#[cfg(feature = "json")]
pub(crate) mod write;
#[cfg(any(feature = "store", feature = "turn", feature = "translate"))]
pub(crate) mod writer;
