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
    pub(super) index: Index,
    /// The blocks that a finish finds fault with.
    pub(super) blamed: [Index; 3],
}

/// Half the size of an `Option`, in a value that every push returns.
pub(super) const NO_BLOCK: Index = -1;

/// The rules under which a finish names a block.
const BLAMING: [Rule; 3] =
    [Rule::FinishWithOpenBlocks, Rule::DuplicateCallId, Rule::ArgumentsNotJson];

impl Violations {
    pub(crate) const NONE: Self =
        Self { rules: Rules::NONE, chunk: 0, index: NO_BLOCK, blamed: [NO_BLOCK; 3] };

    /// Whether no violation is left.
    pub fn is_empty(&self) -> bool {
        self.rules == Rules::NONE
    }

    /// The first block that is blamed for a rule stands.
    pub(super) fn blame_if(&mut self, broken: bool, rule: Rule, index: Index) {
        self.rules.add_if(broken, rule);
        if let (true, Some(blamed @ &mut NO_BLOCK)) = (broken, self.blamed_for(rule)) {
            *blamed = index;
        }
    }

    fn blamed_for(&mut self, rule: Rule) -> Option<&mut Index> {
        self.blamed.iter_mut().zip(&BLAMING).find(|(_, of)| **of == rule).map(|(blamed, _)| blamed)
    }
}

impl Iterator for Violations {
    type Item = Violation;

    fn next(&mut self) -> Option<Violation> {
        let rule = self.rules.take_first()?;
        let index = self.blamed_for(rule).map_or(NO_BLOCK, |blamed| *blamed).max(self.index);
        Some(Violation { rule, chunk: self.chunk, index: (index != NO_BLOCK).then_some(index) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.rules.len(), Some(self.rules.len()))
    }
}

impl ExactSizeIterator for Violations {}
