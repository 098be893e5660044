pub(super) mod turn;
