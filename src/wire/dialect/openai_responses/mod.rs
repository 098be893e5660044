pub(super) mod encode;
