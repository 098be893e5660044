//! Broken rules, as values.

use core::fmt;

use super::rule::{Level, Rule, Rules};
use crate::chunk::Index;

/// One rule, broken by one chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Violation {
    /// The rule.
    pub rule: Rule,
    /// The chunk's number, from 0. The end of input counts as one past the last chunk.
    pub chunk: u64,
    /// The block at fault, if there is one; the first, if there are several.
    pub index: Option<Index>,
}

impl Violation {
    /// The rule's level.
    pub const fn level(&self) -> Level {
        self.rule.level()
    }
}

/// Says what was expected, and of which block.
impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(index) = self.index {
            write!(f, "block {}: ", index.unsigned_abs())?;
        }
        f.write_str(self.rule.message())
    }
}

impl core::error::Error for Violation {}

/// The violations of one chunk, in the order of [`Rule::ALL`].
#[derive(Clone, Debug)]
pub struct Violations {
    pub(crate) rules: Rules,
    pub(super) chunk: u64,
    /// The chunk's own block.
    pub(super) index: Option<Index>,
    /// The blocks that a finish finds fault with.
    pub(super) blamed: [Option<Index>; 3],
}

/// The rules under which a finish names a block.
const BLAMING: [Rule; 3] =
    [Rule::FinishWithOpenBlocks, Rule::DuplicateCallId, Rule::ArgumentsNotJson];

impl Violations {
    pub(crate) const NONE: Self =
        Self { rules: Rules::NONE, chunk: 0, index: None, blamed: [None; 3] };

    /// Whether no violation is left.
    pub fn is_empty(&self) -> bool {
        self.rules == Rules::NONE
    }

    /// Adds `rule` if a block is to blame, unless one has been blamed for it already.
    pub(super) fn blame(&mut self, rule: Rule, index: Option<Index>) {
        self.rules.add_if(index.is_some(), rule);
        if let Some(blamed) = self.blamed_for(rule) {
            *blamed = blamed.or(index);
        }
    }

    fn blamed_for(&mut self, rule: Rule) -> Option<&mut Option<Index>> {
        self.blamed.iter_mut().zip(&BLAMING).find(|(_, of)| **of == rule).map(|(blamed, _)| blamed)
    }
}

impl Iterator for Violations {
    type Item = Violation;

    fn next(&mut self) -> Option<Violation> {
        let rule = self.rules.take_first()?;
        let index = self.index.or_else(|| *self.blamed_for(rule)?);
        Some(Violation { rule, chunk: self.chunk, index })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.rules.len(), Some(self.rules.len()))
    }
}

impl ExactSizeIterator for Violations {}
