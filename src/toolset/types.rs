//! The types of JSON, as bits, so that a set of them is a number.

pub(super) const NULL: u8 = 1;
pub(super) const BOOLEAN: u8 = 2;
pub(super) const NUMBER: u8 = 4;
pub(super) const STRING: u8 = 8;
pub(super) const ARRAY: u8 = 16;
pub(super) const OBJECT: u8 = 32;
/// Only in a set: no node has this type.
pub(super) const INTEGER: u8 = 64;
pub(super) const ANY: u8 = 127;
