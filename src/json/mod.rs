//! The one JSON scanner, and what stands on it.

mod checked;
mod number;
mod plain;
mod scan;
mod skip;
mod string;
#[cfg(test)]
mod tests;
#[cfg(feature = "turn")]
mod text;
#[cfg(any(feature = "tools", feature = "markup"))]
pub(crate) mod types;
mod unescaper;
mod validate;
#[allow(unsafe_code)]
mod vector;
mod walk;

pub(crate) use number::Number;
pub(crate) use plain::{FAST_PATHS, after_plain, plain_ascii, plain_end, text_within};
pub(crate) use scan::{Scanner, Sink, Stop};
pub(crate) use skip::{after_number, after_spaces, after_string, after_value, after_word, token};
pub(crate) use string::{escape, inside_spells, spell_into, spells, unescape};
pub(crate) use unescaper::Unescaper;
pub(crate) use validate::{Closers, Shape, Validator, is_object, is_value};
pub(crate) use walk::{Elements, elements, member, members, next_value};
#[cfg(feature = "json")]
pub(crate) mod write;
#[cfg(feature = "turn")]
pub(crate) use text::{inside, text_runs};
#[cfg(feature = "tools")]
pub(crate) use validate::string_len;
#[cfg(any(feature = "store", feature = "turn", feature = "translate"))]
pub(crate) mod writer;
