//! Runs the rules' steps, and sends each op to the code that does it.

use super::ledger::{Builder, Effect};
use crate::block::Kind;
use crate::invariant::OrBug;
use crate::json::FAST_PATHS;
use crate::keep::Keep;
use crate::wire::op::{Blocks, Flow, Label, Op, Ops, Stepper, Steps, Target, Uses};
use crate::wire::scratch::Halt;

/// `USES` is the [`Uses`] of all dialects in the build. The code for any other op is left out.
pub(crate) struct Runner<'a, 'b, const USES: u16> {
    builder: &'a mut Builder<'b>,
    steps_seen: u32,
}

impl<'a, 'b, const USES: u16> Runner<'a, 'b, USES> {
    /// Does what is left of the step that found the scratch full, and then the steps after it.
    #[inline]
    pub(crate) fn run(
        builder: &'a mut Builder<'b>,
        rules: impl Fn(&mut Steps<'_>) -> Flow,
    ) -> Flow {
        loop {
            let mut runner = Runner::<USES> { builder, steps_seen: 0 };
            if !runner.builder.ledger.work.stage.ops().is_empty() {
                runner.drain()?;
            }
            match rules(&mut Steps(&mut runner)) {
                Err(Halt::Full) if !FAST_PATHS => {}
                result => return result,
            }
        }
    }

    #[inline(never)]
    fn drain(&mut self) -> Flow {
        let builder = &mut *self.builder;
        while !builder.ledger.work.stage.ops().is_empty() {
            let op = builder.ledger.work.stage.ops().first().or_bug()?;
            if !builder.note_down(op)? {
                builder.atomically(|builder| builder.perform::<USES>(op))?;
            }
            builder.ledger.work.stage.ops().drop_first();
        }
        builder.ledger.work.stage.ops().clear();
        if builder.ledger.keep == Keep::NOTHING {
            builder.forget_for_meter()?;
        }
        Ok(())
    }
}

impl<const USES: u16> Stepper for Runner<'_, '_, USES> {
    fn begin(&mut self) -> Option<(Blocks<'_>, &mut Ops)> {
        let Builder { scratch, ledger, .. } = &mut *self.builder;
        if self.steps_seen < ledger.work.steps_done {
            self.steps_seen += 1;
            return None;
        }
        Some((
            Blocks::new(scratch, &ledger.progress, ledger.keep, ledger.work.focus),
            ledger.work.stage.ops(),
        ))
    }

    fn commit(&mut self, repeats: bool) -> Result<bool, Halt> {
        let work = &mut self.builder.ledger.work;
        let has_ops = !work.stage.ops().is_empty();
        if !(repeats && has_ops) {
            self.steps_seen += 1;
            work.steps_done = self.steps_seen;
        }
        match has_ops {
            false => Ok(false),
            true if FAST_PATHS => self.drain().map(|()| true),
            // A firmware has no stack for the rules and the builder at once. So the rules leave as
            // they do for a full scratch, and are run again.
            true => Err(Halt::Full),
        }
    }
}

impl Builder<'_> {
    /// If the scratch is too small for `work`, leaves all as it was.
    #[inline]
    pub(super) fn atomically(&mut self, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (lens, progress) = (self.scratch.front_lens(), self.ledger.progress);
        let result = work(self);
        if let Err(Halt::Full) = result {
            self.scratch.cut_back(&lens);
            self.ledger.progress = progress;
        }
        result
    }

    /// Does an op that takes no room, and says whether it was one.
    #[inline]
    fn note_down(&mut self, op: Op) -> Result<bool, Halt> {
        let (progress, work) = (&mut self.ledger.progress, &mut self.ledger.work);
        match op {
            Op::Focus(at) => work.focus = at,
            Op::Flag(raised, lowered) => {
                progress.lower(lowered);
                progress.raise(raised);
            }
            Op::Remember(key) => progress.remembered = key,
            Op::Sequence(number) => progress.set_sequence(number),
            Op::Mention => work.mentions_call = true,
            Op::IsError(is_error) => work.is_error = Some(is_error),
            Op::Suspect(doubt) => self.suspect(doubt),
            Op::Fail(doubt) => return Err(self.fail(doubt)),
            _ => return Ok(false),
        }
        Ok(true)
    }

    #[inline]
    fn perform<const USES: u16>(&mut self, op: Op) -> Flow {
        debug_assert!(self.rules.uses.has(Uses::of(op)), "the rules do not declare {op:?}");
        let built = Uses(USES);
        let at = match op {
            Op::Start(at)
            | Op::Type(at, _)
            | Op::TypeByKey(at, ..)
            | Op::Text(at, _)
            | Op::Identify(at, ..)
            | Op::MoreName(at, _)
            | Op::Namespace(at, _)
            | Op::Default(at, _)
            | Op::Snapshot(at, _)
            | Op::ArgumentAt(at, ..)
            | Op::EndArguments(at)
            | Op::Note(at, ..)
            | Op::Entry(at, ..)
            | Op::Whole(at, _)
            | Op::Label(at, ..)
            | Op::Mark(at, ..)
            | Op::Close(at)
            | Op::Withdraw(at) => at,
            Op::TopUsage if built.has(Uses::TOP_USAGE) => return self.set_top_usage(),
            Op::WithdrawAll if built.has(Uses::WITHDRAW_ALL) => {
                self.ledger.work.effect = Effect::More;
                return self.withdraw_all();
            }
            _ => return self.perform_on_reply(op),
        };
        self.load(at)?;
        let (block, body) = (self.block, self.body);
        self.ledger.work.mentions_call |= block.kind == Kind::ToolCall;
        match op {
            Op::Start(_) => self.start()?,
            Op::Type(_, name) => self.start_as(name)?,
            Op::TypeByKey(_, object, member) if built.has(Uses::TYPE_BY_KEY) => {
                self.start_by_key(object, member)?
            }
            Op::Text(_, value) => self.add(value)?,
            Op::Identify(_, id, name) => self.identify(id, name)?,
            Op::MoreName(_, name) if built.has(Uses::MORE_NAME) => self.add_to_name(name)?,
            Op::Namespace(_, name) if built.has(Uses::NAMESPACE) => self.set_namespace(name)?,
            Op::Default(_, arguments) if built.has(Uses::DEFAULT) => self.set_default(arguments)?,
            Op::Snapshot(_, arguments) if built.has(Uses::SNAPSHOT) => self.compare(arguments)?,
            Op::ArgumentAt(_, goes_on, path, value) if built.has(Uses::PATHS) => {
                self.add_at_path(path, value, goes_on)?
            }
            Op::EndArguments(_) if built.has(Uses::PATHS) => self.end_paths()?,
            Op::Note(_, member, value) => self.note_member(member, value)?,
            Op::Entry(_, object, less) if built.has(Uses::ENTRY) => {
                self.note_entry(object, less)?
            }
            Op::Whole(_, object) => self.note_whole(object)?,
            Op::Label(_, label, key) => {
                let known = self.block.label(label);
                *known = if known.is_some() && label != Label::Name { *known } else { key };
            }
            Op::Mark(_, set, cleared) => self.block.marks = self.block.marks & !cleared | set,
            Op::Close(_) => self.close()?,
            Op::Withdraw(_) => self.withdraw()?,
            _ => None.or_bug()?,
        }
        // Only a template needs to know that nothing changed.
        if !FAST_PATHS {
            return Ok(self.save(&block)?);
        }
        let is_changed = (block, body) != (self.block, self.body);
        let effect = &mut self.ledger.work.effect;
        *effect = match (op, *effect) {
            (Op::Text(_, value), Effect::None) if !is_changed && value.is_string() => {
                Effect::Delta(at, None, value)
            }
            (Op::Note(_, member, value), Effect::None)
                if !is_changed && value.is_string() && !value.is_literal() =>
            {
                Effect::Delta(at, Some(member), value)
            }
            (Op::Start(_) | Op::Identify(..) | Op::Label(..) | Op::Mark(..), effect)
                if !is_changed =>
            {
                effect
            }
            _ => Effect::More,
        };
        if is_changed { Ok(self.save(&block)?) } else { Ok(()) }
    }

    #[inline(never)]
    fn perform_on_reply(&mut self, op: Op) -> Flow {
        if let Op::Identity(id, model) = op {
            return self.set_identity(id, model);
        }
        self.ledger.work.effect = Effect::More;
        match op {
            Op::Open(kind, index) => {
                self.open(kind, index)?;
                self.ledger.work.focus = Target(self.ledger.progress.rows - 1);
                Ok(())
            }
            Op::Fact(fact, value) => self.set_fact(fact, value),
            Op::Usage(usage) => self.set_usage(usage),
            Op::Reason(reason, name) => self.set_reason(reason, name),
            _ => Ok(None.or_bug()?),
        }
    }
}
