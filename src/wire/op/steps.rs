//! What the rules can ask for, and how they ask.

use super::block::{Block, Label, Marks, Target};
use super::blocks::Blocks;
use super::fact::Fact;
use super::progress::{Doubt, Flags, Reason};
use crate::block::Kind;
use crate::keep::Keep;
use crate::wire::event::{Key, Name, Value, Word};
use crate::wire::scratch::Halt;

/// The most that one step asks for.
const MOST_OPS: usize = 11;

/// The rules pass an error on, and do nothing else about it.
pub(crate) type Flow = Result<(), Halt>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    /// See [`Ops::open`].
    Open(Kind, Key),
    /// Lets the later steps of this event find the block, or none, as [`Blocks::focus`].
    Focus(Target),
    /// Makes the block a part of the reply, even if nothing is ever added to it.
    Start(Target),
    /// Starts an opaque block under the provider's type name, which may be absent.
    Type(Target, Value),
    /// The same, under the key that the second value has in the first.
    TypeByKey(Target, Value, Value),
    /// Adds a string's text, or the JSON of any other value.
    Text(Target, Value),
    /// Starts a call, and gives it the id and the name that it still lacks.
    Identify(Target, Value, Value),
    /// Adds to a call's name.
    MoreName(Target, Value),
    Namespace(Target, Value),
    /// Arguments that a call begins with. They count if no delta comes, and must agree if any does.
    Default(Target, Value),
    /// All of a call's arguments. They complete its deltas, or must agree with them.
    Snapshot(Target, Value),
    /// The argument at a JSONPath, and whether more of its string will come.
    ArgumentAt(Target, bool, Value, Value),
    /// Closes what the arguments by path have left open.
    EndArguments(Target),
    /// A value for one of the dialect's [members](super::Member) of the block's JSON.
    Note(Target, u8, Value),
    /// The provider's object as the replay entry, less its values that stand apart and this one.
    Entry(Target, Value, Value),
    /// The provider's object as all of an opaque block.
    Whole(Target, Value),
    /// Gives the block a key, unless it has one. A name is replaced.
    Label(Target, Label, Key),
    /// Sets the first marks, and clears the second.
    Mark(Target, Marks, Marks),
    /// Ends the block. One that was never started leaves no trace, unless it has replay data and
    /// the reply has other blocks.
    Close(Target),
    /// The call is not the client's to run.
    Withdraw(Target),
    /// Nor is any call so far.
    WithdrawAll,

    /// Raises the first flags, and lowers the second.
    Flag(Flags, Flags),
    Remember(Key),
    /// The number of this event.
    Sequence(Option<u32>),
    /// The reply's id and model. The first of each stands.
    Identity(Value, Value),
    /// The latest stands.
    Fact(Fact, Value),
    Usage(Value),
    /// The counts stand at the top of the event, in no object of their own.
    TopUsage,
    /// A reason for stopping, and its name. The first that is not normal stands.
    Reason(Reason, Value),
    /// The event speaks of a call, though it does nothing to one.
    Mention,
    /// Overrules whether the event is an error.
    IsError(bool),
    /// Fails the reply if that ends normally, unless all its calls are withdrawn after this.
    Suspect(Doubt),
    /// Fails the reply now.
    Fail(Doubt),
}

/// The ops of one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ops {
    list: [Op; MOST_OPS],
    len: u8,
    /// How many are done.
    next: u8,
}

impl Ops {
    pub(crate) const NONE: Self = Self { list: [Op::Mention; MOST_OPS], len: 0, next: 0 };

    #[inline]
    pub(crate) fn add(&mut self, op: Op) {
        match op {
            Op::Text(_, value)
            | Op::MoreName(_, value)
            | Op::Namespace(_, value)
            | Op::Default(_, value)
            | Op::Snapshot(_, value)
            | Op::Note(_, _, value)
            | Op::Entry(_, value, _)
            | Op::Fact(_, value)
            | Op::Usage(value)
                if !value.is_some() => {}
            _ => self.push(op),
        }
    }

    #[inline]
    pub(crate) fn add_if(&mut self, condition: bool, op: Op) {
        if condition {
            self.add(op);
        }
    }

    /// Adds a block to the table, and focuses on it. It is no part of the reply until it is started.
    /// A step opens at most one.
    pub(crate) fn open(&mut self, blocks: &Blocks<'_>, kind: Kind, index: Key) -> Block {
        self.push(Op::Open(kind, index));
        Block::new(blocks.next(), kind, index)
    }

    /// The latest open block of a kind, or else a new one.
    #[inline]
    pub(crate) fn latest_or_open(&mut self, blocks: &Blocks<'_>, kind: Kind) -> Block {
        blocks.latest(kind).unwrap_or_else(|| self.open(blocks, kind, Key::NONE))
    }

    /// Ends the text or the reasoning, in a dialect that has only one of them open at a time.
    pub(crate) fn close_prose(&mut self, blocks: &Blocks<'_>) {
        if let Some(block) = blocks.latest(Kind::Text).or_else(|| blocks.latest(Kind::Reasoning)) {
            self.add(Op::Close(block.at));
        }
    }

    #[inline]
    pub(crate) fn raise(&mut self, flags: Flags) {
        self.add(Op::Flag(flags, Flags::NONE));
    }

    /// Sets the marks that are `on`, and clears the others among `marks`.
    #[inline]
    pub(crate) fn mark(&mut self, block: &Block, marks: Marks, on: Marks) {
        self.add_if(block.marks & marks != on, Op::Mark(block.at, on, marks & !on));
    }

    #[inline]
    pub(crate) fn identity(&mut self, blocks: &Blocks<'_>, id: Name<'_>, model: Name<'_>) {
        self.add_if(blocks.lacks_identity(), Op::Identity(id.value, model.value));
    }

    /// The reply holds the result of the call with this id, so the server has run it.
    #[cold]
    pub(crate) fn answer(&mut self, blocks: &Blocks<'_>, id: Name<'_>) {
        let may_be_forgotten = blocks.is(Flags::FORGOT_CALL) && blocks.keeps(Keep::CALLS);
        let withdrawn = || blocks.with_id(id, |it| it.kind == Kind::ToolCall);
        match blocks.with_id(id, Block::is_call).or_else(withdrawn) {
            Some(call) => self.add(Op::Withdraw(call.at)),
            None => {
                self.add_if(id.is_some() && may_be_forgotten, Op::Suspect(Doubt::AnswersForgotten))
            }
        }
    }

    /// Notes a reason for stopping, by its name in the dialect's table.
    #[inline]
    pub(crate) fn stop(&mut self, name: Word<'_>, reasons: &[(&str, Reason)]) {
        if name.is_some() {
            self.add(Op::Reason(name.among(reasons).unwrap_or(Reason::Other), name.value));
        }
    }

    /// One too many is counted and not stored, so that [`first`](Self::first) finds it missing.
    #[inline]
    fn push(&mut self, op: Op) {
        if let Some(place) = self.list.get_mut(usize::from(self.len)) {
            *place = op;
        }
        self.len = self.len.saturating_add(1);
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.next == self.len
    }

    #[inline]
    pub(crate) fn first(&self) -> Option<Op> {
        self.list.get(usize::from(self.next)).copied()
    }

    #[inline]
    pub(crate) fn drop_first(&mut self) {
        self.next += 1;
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        (self.len, self.next) = (0, 0);
    }
}

/// The builder, as the steps need it.
pub(crate) trait Stepper {
    /// None for a step that was done before the scratch ran full.
    fn begin(&mut self) -> Option<(Blocks<'_>, &mut Ops)>;

    /// Does the step's ops. If it `repeats` and had any, it is not done yet, and this says so.
    fn commit(&mut self, repeats: bool) -> Result<bool, Halt>;
}

/// Runs the steps of one event.
///
/// When the scratch runs full, the rules are run again from their start, and the steps that are done
/// are passed over. So which steps there are must follow from the event alone.
pub(crate) struct Steps<'a>(pub(crate) &'a mut dyn Stepper);

impl Steps<'_> {
    // Out of line, a step's frame is gone before the next step's calls.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(crate) fn step(&mut self, rule: impl FnOnce(&Blocks<'_>, &mut Ops)) -> Flow {
        let Some((blocks, ops)) = self.0.begin() else { return Ok(()) };
        rule(&blocks, ops);
        self.0.commit(false).map(drop)
    }

    /// Takes a step again and again, until it asks for nothing.
    pub(crate) fn repeat(&mut self, rule: impl Fn(&Blocks<'_>, &mut Ops)) -> Flow {
        while let Some((blocks, ops)) = self.0.begin() {
            rule(&blocks, ops);
            if !self.0.commit(true)? {
                break;
            }
        }
        Ok(())
    }
}
