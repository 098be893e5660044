//! An order of JSON values in which just those are equal that JSON Schema calls so.

use core::cmp::Ordering;

use super::budget::{Budget, Halt};
use super::cells::{Cell, Stack};
use super::decimal::Decimal;
use super::spelling;
use super::tree::{NONE, Node, Tree};
use crate::json::types;

/// Orders a value of one tree and a value of another. It needs a spare cell for each level.
pub(super) fn compare(
    trees: [&Tree<'_>; 2],
    [mut one, mut other]: [Node; 2],
    spare: &mut [Cell],
    budget: &Budget,
) -> Result<Ordering, Halt> {
    let [ours, theirs] = trees;
    // For each pair of open containers: their next children, and how many are left.
    let mut open = Stack::new(spare);
    loop {
        let order = compare_alone(trees, [one, other], budget)?;
        if order.is_ne() {
            return Ok(order);
        }
        let entered = (!one.children().is_empty()).then_some([one.link, other.link, one.len, 0, 0]);
        let Some([next, other_next, left, ..]) = entered.or_else(|| open.pop()) else {
            return Ok(Ordering::Equal);
        };
        if left > 1 {
            open.push([next + 1, other_next + 1, left - 1, 0, 0])?;
        }
        (one, other) = (ours.node(next)?, theirs.node(other_next)?);
        if one.key != NONE {
            let order = spelling::order(ours.from(one.key)?, theirs.from(other.key)?, budget)?;
            if order.is_ne() {
                return Ok(order);
            }
        }
    }
}

/// Leaves out what containers hold.
fn compare_alone(
    [ours, theirs]: [&Tree<'_>; 2],
    [one, other]: [Node; 2],
    budget: &Budget,
) -> Result<Ordering, Halt> {
    budget.spend(1)?;
    match one.kind {
        _ if one.kind != other.kind => Ok(one.kind.cmp(&other.kind)),
        types::STRING => spelling::order(ours.from(one.at)?, theirs.from(other.at)?, budget),
        types::NUMBER => {
            budget.read(one.len as usize + other.len as usize)?;
            Ok(Decimal::new(ours.raw(one)?).order(Decimal::new(theirs.raw(other)?)))
        }
        // The length tells `true` from `false`.
        _ => Ok(one.len.cmp(&other.len)),
    }
}
