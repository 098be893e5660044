//! The call ids that a dialect accepts.

#[derive(Clone, Copy, Debug)]
pub(crate) struct IdRule {
    pub(crate) most_chars: usize,
    /// Only `A-Za-z0-9_-`.
    pub(crate) is_plain: bool,
}
