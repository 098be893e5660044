#[cfg(feature = "translate")]
pub(super) mod encode;
#[cfg(feature = "turn")]
pub(super) mod turn;
