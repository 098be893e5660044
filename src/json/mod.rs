//! The one JSON scanner, and what stands on it.

mod checked;
mod scan;
mod string;
#[cfg(test)]
mod tests;
mod validate;
mod walk;

pub(crate) use string::spells;
pub(crate) use validate::{Closers, Shape, Validator, is_object, is_value};
pub(crate) use walk::{Elements, elements, member, members};
#[cfg(feature = "json")]
pub(crate) mod write;
