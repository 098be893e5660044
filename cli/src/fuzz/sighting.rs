//! A finding, with the case that showed it.

use std::cmp::Reverse;
use std::sync::Arc;

use super::case::Case;
use super::grade::Grade;
use super::judge::Finding;
use super::trial::Trial;

#[derive(Clone)]
pub struct Sighting<'a> {
    pub case: Case<'a>,
    pub finding: Finding,
    /// It is kept because a fault may not happen a second time.
    pub trial: Arc<Trial>,
    /// The number of the first case that showed it.
    pub number: usize,
    /// How many cases it accounts for.
    pub cases: usize,
}

impl Sighting<'_> {
    /// Orders the gravest first.
    pub fn gravity(&self) -> (Reverse<Grade>, Option<usize>) {
        (Reverse(self.finding.grade), self.finding.kind.rank())
    }
}
