//! The types of JSON, as bits, so that a set of them is a number.

pub(crate) const NULL: u8 = 1;
pub(crate) const BOOLEAN: u8 = 2;
pub(crate) const NUMBER: u8 = 4;
pub(crate) const STRING: u8 = 8;
pub(crate) const ARRAY: u8 = 16;
pub(crate) const OBJECT: u8 = 32;
/// Only in a set: no node has this type.
pub(crate) const INTEGER: u8 = 64;
pub(crate) const ANY: u8 = 127;
