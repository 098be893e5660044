//! What a dialect's rules can see, and what they can ask for.
//!
//! The rules read an event in [steps](Steps). A step looks at the [`Blocks`] as the steps before it
//! left them, and lists a few [`Op`]s. An op whose value is absent does nothing.

mod block;
mod blocks;
mod choices;
mod counts;
mod fact;
mod indexed;
mod progress;
mod rules;
mod steps;
mod strays;
mod uses;

pub(crate) use block::{Block, Body, Label, Marks, State, Target};
pub(crate) use blocks::{BLOCKS, Blocks, FINDER, NOTES, finder_slots};
pub(crate) use choices::Firsts;
pub(crate) use counts::Counts;
pub(crate) use fact::Fact;
pub(crate) use progress::{Doubt, Flags, Progress, Reason};
pub(crate) use rules::{Join, Member, Rules, Signs, Traits, UsageUpdate};
pub(crate) use steps::{Flow, Op, Ops, Stepper, Steps};
pub(crate) use strays::Strays;
pub(crate) use uses::Uses;
