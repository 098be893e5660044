//! How providers spell a stream.

pub(crate) mod dialect;
pub(crate) mod id_rule;
#[cfg(feature = "translate")]
pub(crate) mod spelling;
#[cfg(feature = "turn")]
pub(crate) mod turn;
