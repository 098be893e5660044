//! How providers spell a stream.

pub(crate) mod dialect;
pub(crate) mod spelling;
