//! Applies a schema and its subschemas to the arguments, with a stack of frames.

use super::assertion::Case;
use super::budget::Halt;
use super::cells::Stack;
use super::frame::{Fit, Frame};
use super::keyword::Keyword;
use super::report::{Complaint, Report};
use super::tree::Node;
use crate::json::types;

/// The most schemas that may be open at once. It ends a cycle of references.
pub(super) const MOST_FRAMES: usize = 1024;

/// What a keyword with subschemas does next.
enum Next {
    /// It applies a subschema, and needs to hear the result.
    Apply(Frame),
    /// It has passed over a member.
    Skip,
    Done,
}

pub(super) struct Walk<'a, 'r> {
    pub(super) case: &'a Case<'a>,
    /// The frames that wait for a subschema's result.
    pub(super) waiting: Stack<'a>,
    pub(super) report: &'a mut Report<'r>,
}

impl Walk<'_, '_> {
    /// Lists the violations.
    pub(super) fn run(&mut self) -> Result<Fit, Halt> {
        let mut frame = Frame::new(self.case.schemas.root(), self.case.arguments.root(), true);
        self.begin(&mut frame)?;
        loop {
            if let Some(inner) = self.advance(&mut frame)? {
                if self.waiting.len() == MOST_FRAMES {
                    return Err(Halt::TooLong);
                }
                self.waiting.push(frame.words())?;
                frame = inner;
                self.begin(&mut frame)?;
            } else {
                let fit = frame.fit;
                let Some(outer) = self.waiting.pop() else { return Ok(fit) };
                frame = Frame::of(outer);
                self.hear(&mut frame, fit)?;
            }
        }
    }

    fn nodes(&self, frame: &Frame) -> Result<[Node; 2], Halt> {
        Ok([self.case.schemas.node(frame.schema)?, self.case.arguments.node(frame.value)?])
    }

    fn fail(&mut self, frame: &mut Frame, complaint: Complaint<'_>) -> Result<(), Halt> {
        frame.fit = Fit::No;
        let arguments = &self.case.arguments;
        if frame.lists {
            self.report.add(arguments, arguments.node(frame.value)?, complaint)
        } else {
            Ok(())
        }
    }

    /// Runs the keywords that have no subschema. They are cheap, and often settle a branch.
    fn begin(&mut self, frame: &mut Frame) -> Result<(), Halt> {
        let ([schema, value], case) = (self.nodes(frame)?, self.case);
        if schema.is(types::BOOLEAN) && !case.schemas.is_true(schema) {
            return self.fail(frame, Complaint::Plain("is not allowed"));
        }
        if value.is(types::NULL) && case.is_set(schema, Keyword::Nullable)? {
            frame.keyword = schema.len;
            return Ok(());
        }
        for rule in case.schemas.child_cells(schema)?.iter().map(Node::of) {
            case.budget.spend(1)?;
            match Keyword::of(rule)? {
                _ if frame.is_settled() => break,
                (_, concerns) if !value.is(concerns) => {}
                _ if Keyword::is_unchecked(rule) => frame.lower(Fit::Perhaps),
                (Keyword::Required, _) => self.require(frame, rule, value)?,
                (keyword, _) => {
                    let found =
                        case.assert([schema, rule], keyword, value, self.waiting.spare())?;
                    found.map_or(Ok(()), |complaint| self.fail(frame, complaint))?;
                }
            }
        }
        Ok(())
    }

    fn require(&mut self, frame: &mut Frame, keys: Node, object: Node) -> Result<(), Halt> {
        let case = self.case;
        for key in case.schemas.child_cells(keys)? {
            case.budget.spend(1)?;
            let key = case.schemas.from(Node::of(key).at)?;
            if case.arguments.member(object, key, &case.budget)?.is_none() {
                self.fail(frame, Complaint::Missing(key))?;
            }
        }
        Ok(())
    }

    /// Goes on to the next subschema that must be applied, if there is one.
    fn advance(&mut self, frame: &mut Frame) -> Result<Option<Frame>, Halt> {
        let [schema, value] = self.nodes(frame)?;
        while (frame.keyword as usize) < schema.children().len() && !frame.is_settled() {
            self.case.budget.spend(1)?;
            let next = self.step(frame, schema, value)?;
            frame.step += 1;
            match next {
                Next::Apply(inner) => return Ok(Some(inner)),
                Next::Skip => {}
                Next::Done => frame.next_keyword(),
            }
        }
        Ok(None)
    }

    fn step(&mut self, frame: &mut Frame, schema: Node, value: Node) -> Result<Next, Halt> {
        let (case, number, Frame { step, lists, .. }) =
            (self.case, schema.link + frame.keyword, *frame);
        let rule = case.schemas.node(number)?;
        let apply = |schema, value| Next::Apply(Frame::new(schema, value, lists));
        let (keyword, concerns) = Keyword::of(rule)?;
        Ok(match keyword {
            _ if !value.is(concerns) => Next::Done,
            Keyword::Ref if step == 0 => apply(rule.link, frame.value),
            Keyword::AllOf if step < rule.len => apply(rule.link + step, frame.value),
            Keyword::PrefixItems if step < rule.len.min(value.len) => {
                apply(rule.link + step, value.link + step)
            }
            Keyword::Items => {
                let prefix = case.find(schema, Keyword::PrefixItems)?.map_or(0, |list| list.len);
                let item = prefix + step;
                if item < value.len { apply(number, value.link + item) } else { Next::Done }
            }
            // Containers get a second round. A tag such as "kind" then rules out a wrong branch
            // before its depths are tried, which would take exponential time in a tree.
            Keyword::Properties if step < 2 * value.len => {
                let is_second = step >= value.len;
                let member = value.link + if is_second { step - value.len } else { step };
                let node = case.arguments.node(member)?;
                let due = Some(rule).filter(|_| node.is_container() == is_second);
                self.declared(due, node)?.map_or(Next::Skip, |schema| apply(schema, member))
            }
            Keyword::AdditionalProperties if step < value.len => {
                let (member, named) = (value.link + step, case.find(schema, Keyword::Properties)?);
                // Any key might match a pattern.
                let is_additional = case.find(schema, Keyword::PatternProperties)?.is_none()
                    && self.declared(named, case.arguments.node(member)?)?.is_none();
                if is_additional { apply(number, member) } else { Next::Skip }
            }
            Keyword::Not if step == 0 => Next::Apply(Frame::new(number, frame.value, false)),
            Keyword::AnyOf => self.choose(frame, rule, 1)?,
            Keyword::OneOf => self.choose(frame, rule, 2)?,
            _ => Next::Done,
        })
    }

    /// The schema that `properties` has for a member.
    fn declared(&self, properties: Option<Node>, member: Node) -> Result<Option<u32>, Halt> {
        let Some(properties) = properties else { return Ok(None) };
        self.case.schemas.member(
            properties,
            self.case.arguments.from(member.key)?,
            &self.case.budget,
        )
    }

    /// Takes the result of the subschema that the frame applied.
    fn hear(&mut self, frame: &mut Frame, fit: Fit) -> Result<(), Halt> {
        let schemas = &self.case.schemas;
        let rule = schemas.node(schemas.node(frame.schema)?.link + frame.keyword)?;
        match (Keyword::of(rule)?.0, fit) {
            (Keyword::AnyOf | Keyword::OneOf | Keyword::Not, Fit::No) => {}
            (Keyword::AnyOf | Keyword::OneOf, Fit::Yes) => frame.fitting += 1,
            (Keyword::AnyOf | Keyword::OneOf, Fit::Perhaps) => frame.open = 1,
            (Keyword::Not, Fit::Yes) => {
                self.fail(
                    frame,
                    Complaint::Quoting("must not match ", schemas.from(rule.at)?, ""),
                )?;
            }
            _ => frame.lower(fit),
        }
        Ok(())
    }

    /// A step of `anyOf` or `oneOf`, whose result is known once `enough` branches fit.
    fn choose(&mut self, frame: &mut Frame, branches: Node, enough: u8) -> Result<Next, Halt> {
        if frame.step < branches.len && frame.fitting < enough {
            return Ok(Next::Apply(Frame::new(branches.link + frame.step, frame.value, false)));
        }
        match (frame.fitting, frame.open) {
            _ if frame.step > branches.len => {}
            (0, 0) if frame.lists => return self.explain(frame, branches),
            (0, 0) => frame.fit = Fit::No,
            (1, open) if open == 0 || enough == 1 => {}
            (0 | 1, _) => frame.lower(Fit::Perhaps),
            _ => self.fail(frame, Complaint::Plain("must match only one of its alternatives"))?,
        }
        Ok(Next::Done)
    }

    /// No branch fits. If just one takes the value's type, as with an optional parameter, that
    /// one's violations say the most.
    fn explain(&mut self, frame: &mut Frame, branches: Node) -> Result<Next, Halt> {
        let [_, value] = self.nodes(frame)?;
        let (mut all_types, mut takers, mut taker) = (0, 0, 0);
        for branch in branches.children() {
            let named = self.types_of(branch)?;
            all_types |= named;
            if self.case.has_type(value, named)? {
                (takers, taker) = (takers + 1, branch);
            }
        }
        frame.fit = Fit::No;
        let complaint = match takers {
            0 => Complaint::Types(all_types),
            1 => return Ok(Next::Apply(Frame::new(taker, frame.value, true))),
            _ => Complaint::Quoting("must match one of ", self.case.schemas.from(branches.at)?, ""),
        };
        self.fail(frame, complaint).map(|()| Next::Done)
    }

    /// The types that a schema names, itself or through one reference.
    fn types_of(&self, schema: u32) -> Result<u8, Halt> {
        let mut schema = self.case.schemas.node(schema)?;
        if let Some(reference) = self.case.find(schema, Keyword::Ref)? {
            schema = self.case.schemas.node(reference.link)?;
        }
        Ok(self.case.find(schema, Keyword::Type)?.map_or(types::ANY, |rule| rule.types))
    }
}
