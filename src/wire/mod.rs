//! How providers spell a stream.

pub(crate) mod dialect;
pub(crate) mod id_rule;
pub(crate) mod turn;
