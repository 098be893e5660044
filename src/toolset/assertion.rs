//! The keywords that judge a value by themselves, with no subschema.

use core::cmp::Ordering::{self, Greater, Less};

use super::budget::{Budget, Halt, sure};
use super::cells::{Cell, find_twin, search};
use super::compare::compare;
use super::decimal::Decimal;
use super::keyword::{Keyword, count};
use super::report::Complaint;
use super::spelling::characters;
use super::tree::{Node, Tree};
use crate::json::types;

/// A schema, the arguments that it judges, and the work that this may take.
pub(super) struct Case<'a> {
    pub(super) schemas: Tree<'a>,
    pub(super) arguments: Tree<'a>,
    pub(super) budget: Budget,
}

impl<'a> Case<'a> {
    /// What one keyword of `schema`, whose value is `rule`, finds wrong with a value of a type
    /// that it concerns. `required` is not among them, as it can find several things.
    pub(super) fn assert(
        &self,
        [schema, rule]: [Node; 2],
        keyword: Keyword,
        value: Node,
        spare: &mut [Cell],
    ) -> Result<Option<Complaint<'a>>, Halt> {
        let json = self.schemas.from(rule.at)?;
        let must = |before, after| Complaint::Quoting(before, json, after);
        let bound = |beyond, strict| self.within(rule, value, beyond, strict);
        let size = |beyond| self.size(rule, value).map(|order| order != beyond);
        let (holds, complaint) = match keyword {
            Keyword::Type => (self.has_type(value, rule.types)?, Complaint::Types(rule.types)),
            Keyword::Const => (self.compare(rule, value, spare)?.is_eq(), must("must be ", "")),
            Keyword::Enum | Keyword::QuotedEnum => {
                let quoted = keyword == Keyword::QuotedEnum && value.is(types::NUMBER);
                let listed =
                    self.lists(rule, value, spare)? || (quoted && self.quotes(rule, value)?);
                (listed, must("must be one of ", ""))
            }
            Keyword::Minimum if !self.is_set(schema, Keyword::ExclusiveMinimum)? => {
                (bound(Less, false)?, must("must be at least ", ""))
            }
            Keyword::Maximum if !self.is_set(schema, Keyword::ExclusiveMaximum)? => {
                (bound(Greater, false)?, must("must be at most ", ""))
            }
            Keyword::Minimum | Keyword::ExclusiveMinimum if rule.is(types::NUMBER) => {
                (bound(Less, true)?, must("must be greater than ", ""))
            }
            Keyword::Maximum | Keyword::ExclusiveMaximum if rule.is(types::NUMBER) => {
                (bound(Greater, true)?, must("must be less than ", ""))
            }
            Keyword::MultipleOf => {
                let [divisor, number] = self.decimals(rule, value)?;
                self.budget.spend(value.len as usize)?;
                (number.is_multiple_of(divisor), must("must be a multiple of ", ""))
            }
            Keyword::MinLength => (size(Less)?, must("must have a length of at least ", "")),
            Keyword::MaxLength => (size(Greater)?, must("must have a length of at most ", "")),
            Keyword::MinItems => (size(Less)?, must("must have at least ", " item(s)")),
            Keyword::MaxItems => (size(Greater)?, must("must have at most ", " item(s)")),
            Keyword::MinProperties => (size(Less)?, must("must have at least ", " key(s)")),
            Keyword::MaxProperties => (size(Greater)?, must("must have at most ", " key(s)")),
            Keyword::UniqueItems if self.schemas.is_true(rule) => {
                (self.is_unique(value, spare)?, Complaint::Plain("must not hold an item twice"))
            }
            _ => return Ok(None),
        };
        Ok((!holds).then_some(complaint))
    }

    /// Whether the schema has this keyword, as `true`.
    pub(super) fn is_set(&self, schema: Node, keyword: Keyword) -> Result<bool, Halt> {
        Ok(self.find(schema, keyword)?.is_some_and(|rule| self.schemas.is_true(rule)))
    }

    pub(super) fn find(&self, schema: Node, keyword: Keyword) -> Result<Option<Node>, Halt> {
        keyword.find(&self.schemas, schema, &self.budget)
    }

    pub(super) fn has_type(&self, value: Node, named: u8) -> Result<bool, Halt> {
        if value.is(named) || !value.is(types::NUMBER) || named & types::INTEGER == 0 {
            return Ok(value.is(named));
        }
        self.budget.read(value.len as usize)?;
        Ok(Decimal::new(self.arguments.raw(value)?).is_integer())
    }

    fn compare(&self, rule: Node, value: Node, spare: &mut [Cell]) -> Result<Ordering, Halt> {
        compare([&self.schemas, &self.arguments], [rule, value], spare, &self.budget)
    }

    fn lists(&self, list: Node, value: Node, spare: &mut [Cell]) -> Result<bool, Halt> {
        let mut order = |item: &Cell| self.compare(Node::of(item), value, spare);
        Ok(search(self.schemas.child_cells(list)?, &mut order)?.is_some())
    }

    /// Whether the list has a string that spells the number as the model did.
    fn quotes(&self, list: Node, number: Node) -> Result<bool, Halt> {
        let digits = self.arguments.raw(number)?;
        let found = search(self.schemas.child_cells(list)?, &mut |item| {
            let item = Node::of(item);
            self.budget.read(digits.len())?;
            let spelled = characters(self.schemas.from(item.at)?);
            Ok(item.kind.cmp(&types::STRING).then_with(|| spelled.cmp(digits.chars())))
        });
        Ok(found?.is_some())
    }

    fn decimals(&self, rule: Node, value: Node) -> Result<[Decimal<'a>; 2], Halt> {
        self.budget.read(rule.len as usize + value.len as usize)?;
        Ok([Decimal::new(self.schemas.raw(rule)?), Decimal::new(self.arguments.raw(value)?)])
    }

    fn within(
        &self,
        rule: Node,
        value: Node,
        beyond: Ordering,
        strict: bool,
    ) -> Result<bool, Halt> {
        let [bound, number] = self.decimals(rule, value)?;
        let order = number.order(bound);
        Ok(order != beyond && !(strict && order.is_eq()))
    }

    /// How the count of a value's characters or children compares with the rule's.
    fn size(&self, rule: Node, value: Node) -> Result<Ordering, Halt> {
        self.budget.read(rule.len as usize)?;
        let mut size = value.len as usize;
        if value.is(types::STRING) {
            self.budget.read(size)?;
            size = characters(self.arguments.raw(value)?).count();
        }
        Ok((size as u64).cmp(&sure(count(self.schemas.raw(rule)?))?))
    }

    fn is_unique(&self, array: Node, spare: &mut [Cell]) -> Result<bool, Halt> {
        let items = self.arguments.child_cells(array)?;
        let (copies, spare) = spare.split_at_mut_checked(items.len()).ok_or(Halt::Full)?;
        copies.iter_mut().zip(items).for_each(|(copy, item)| *copy = *item);
        let twin = find_twin(copies, &mut |one, other| {
            compare([&self.arguments; 2], [Node::of(one), Node::of(other)], spare, &self.budget)
        });
        Ok(twin?.is_none())
    }
}
