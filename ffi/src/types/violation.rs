//! Rules and their violations.

use chunkfold::{Level, Rule, Violation, Violations};

use super::chunkfold_str;
use crate::args::{Args, with_args};
use crate::growable::{Growable, size_through};
use crate::status::*;

/// How grave a broken rule is. Later releases may add levels.
pub type chunkfold_level = u32;
/// The chunks come in an order that the protocol forbids.
pub const CHUNKFOLD_LEVEL_GRAMMAR: chunkfold_level = 1;
/// The order is allowed, but what the chunks say does not add up.
pub const CHUNKFOLD_LEVEL_CONTRACT: chunkfold_level = 2;

fn level_of(rule: Rule) -> chunkfold_level {
    match rule.level() {
        Level::Grammar => CHUNKFOLD_LEVEL_GRAMMAR,
        _ => CHUNKFOLD_LEVEL_CONTRACT,
    }
}

/// One rule, broken by one chunk. Its strings are static.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_violation {
    /// `sizeof` this struct.
    pub size: usize,
    /// The rule's level.
    pub level: chunkfold_level,
    /// The rule's name, such as `repeated-usage`.
    pub rule: chunkfold_str,
    /// A sentence that says what was expected.
    pub message: chunkfold_str,
    /// The chunk's number, from 0. The end of input counts as one past the last chunk.
    pub chunk: u64,
    /// The block at fault; -1 if there is none.
    pub index: i64,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_violation {
    const FIRST_SIZE: usize = size_through!(index);
}

impl From<Violation> for chunkfold_violation {
    fn from(violation: Violation) -> Self {
        Self {
            level: level_of(violation.rule),
            rule: violation.rule.as_str().into(),
            message: violation.rule.message().into(),
            chunk: violation.chunk,
            index: violation.index.unwrap_or(-1),
            ..Self::BLANK
        }
    }
}

/// The violations of the last chunk that a handle checked.
#[derive(Clone)]
pub(crate) struct Latest(pub(crate) Option<Violations>);

impl Latest {
    pub(crate) fn get(&self, position: usize) -> Option<Violation> {
        self.0.clone()?.nth(position)
    }

    /// Keeps a push's violations, or none if it was refused.
    #[inline]
    pub(crate) fn keep(&mut self, pushed: Result<Violations>) -> Result {
        self.0 = None;
        let found = pushed?;
        if !found.is_empty() {
            self.0 = Some(found);
        }
        Ok(())
    }
}

pub(crate) fn rule_named(args: &Args, name: chunkfold_str) -> Result<Rule> {
    Rule::from_name(args.text(name)?).ok_or(CHUNKFOLD_ERR_ENUM)
}

/// A rule of the protocol. Its strings are static.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_rule {
    /// `sizeof` this struct.
    pub size: usize,
    /// How grave it is to break the rule.
    pub level: chunkfold_level,
    /// The name, such as `repeated-usage`.
    pub name: chunkfold_str,
    /// What breaks the rule.
    pub broken_by: chunkfold_str,
    /// What the sender should do about it.
    pub advice: chunkfold_str,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_rule {
    const FIRST_SIZE: usize = size_through!(advice);
}

/// Lists the rules: gives the one at `position`, from 0, or `CHUNKFOLD_NONE` past the last.
/// A rule's name is fixed for good, but its position is not. The strings are static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_rule_at(
    position: usize,
    rule: *mut chunkfold_rule,
) -> chunkfold_status {
    let view = |&rule: &Rule| chunkfold_rule {
        level: level_of(rule),
        name: rule.as_str().into(),
        broken_by: rule.broken_by().into(),
        advice: rule.advice().into(),
        ..chunkfold_rule::BLANK
    };
    // SAFETY: the header's conventions.
    unsafe { with_args(|args| args.out_struct(rule)?.offer(Rule::ALL.get(position).map(view))) }
}
