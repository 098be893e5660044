//! Tool calls, which come in fragments.

use super::schema::{self, Call, Delta, Function, brought};
use crate::block::Kind;
use crate::wire::event::{Key, Name, Value};
use crate::wire::op::{Block, Blocks, Doubt, Flags, Flow, Label, Marks, Op, Ops, Steps};

/// The calls so far may be those of an attempt that a gateway gave up.
pub(super) const MAY_HAVE_RESTARTED: Flags = Flags::own(11);
/// Without this, a call that says its id and name again is only going on.
pub(super) const ROLE_WAS_FRESH: Flags = Flags::own(14);

/// The block is a function call or a custom call.
const IS_CALL: Marks = 1;
/// Its replay entry has its base.
const DESCRIBED: Marks = 2;
/// It began after the reply may have.
const AFTER_RESTART: Marks = 4;

/// Each match takes a walk over the calls before it.
const MOST_MATCHED_IN_ORDER: usize = 64;

/// Where a part of the reply stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Account {
    Delta,
    Message,
    /// A message beside a reason for stopping.
    Final,
}

impl Account {
    /// Whether it counts for `what`. A message does only if no delta has brought that.
    #[inline]
    pub(super) fn brings(self, blocks: &Blocks<'_>, ops: &mut Ops, what: u8) -> bool {
        let is_brought = blocks.is(brought(what));
        ops.add_if(self == Self::Delta && !is_brought, Op::Flag(brought(what), Flags::NONE));
        self == Self::Delta || !is_brought
    }
}

/// One element of `tool_calls`, or the legacy `function_call`.
struct Fragment<'e> {
    call: Option<Call<'e>>,
    index: Key,
    id: Name<'e>,
    name: Name<'e>,
    arguments: Value,
    /// Its position in a closing message, and how many calls that has.
    place: (usize, usize),
}

impl<'e> Fragment<'e> {
    fn new(call: Option<Call<'e>>, function: Option<Function<'e>>, place: (usize, usize)) -> Self {
        let custom = call.and_then(|call| call.custom());
        Self {
            call,
            index: call.map_or(Key::NONE, |call| call.index()),
            id: call.map_or(Name::NONE, |call| call.id()),
            name: function.map(|it| it.name()).or(custom.map(|it| it.name())).unwrap_or(Name::NONE),
            arguments: function.map_or(Value::NONE, |function| function.arguments()),
            place,
        }
    }

    fn custom_input(&self) -> Value {
        self.call.and_then(|call| call.custom()).map_or(Value::NONE, |custom| custom.input())
    }
}

#[inline]
pub(super) fn read(steps: &mut Steps<'_>, account: Account, delta: Delta<'_>) -> Flow {
    let count = if account == Account::Final { delta.calls().count() } else { 0 };
    for (position, call) in delta.calls().enumerate() {
        read_fragment(
            steps,
            account,
            &Fragment::new(Some(call), call.function(), (position, count)),
        )?;
    }
    delta
        .legacy_call()
        .map_or(Ok(()), |it| read_fragment(steps, account, &Fragment::new(None, Some(it), (0, 1))))
}

#[inline(never)]
fn read_fragment(steps: &mut Steps<'_>, account: Account, fragment: &Fragment<'_>) -> Flow {
    steps.step(|blocks, ops| {
        let is_custom = fragment.call.is_some_and(|it| it.kind().is("custom"))
            || fragment.custom_input().text().is_some();
        if !(is_custom
            || fragment.id.is_some()
            || fragment.name.is_some()
            || fragment.arguments.is_some())
        {
            // An empty fragment opens no call, but may still bring a signature.
            let found = continued(blocks, ops, fragment).filter(|_| account == Account::Delta);
            return found.into_iter().for_each(|call| describe(ops, &call, fragment));
        }
        if !account.brings(blocks, ops, schema::CALLS) {
            ops.add(Op::Mention);
            return if account == Account::Final {
                compare(blocks, ops, fragment)
            };
        }
        let found = if account == Account::Delta { continued(blocks, ops, fragment) } else { None };
        let call = found.unwrap_or_else(|| {
            let call = ops.open(
                blocks,
                if is_custom { Kind::Opaque } else { Kind::ToolCall },
                fragment.index,
            );
            ops.add(Op::Mark(
                call.at,
                IS_CALL | if blocks.is(MAY_HAVE_RESTARTED) { AFTER_RESTART } else { 0 },
                0,
            ));
            call
        });
        if call.kind == Kind::Opaque {
            return ops.add(Op::Focus(call.at));
        }
        let has_input = fragment.custom_input().text().is_some();
        ops.add_if(has_input && !fragment.arguments.is_some(), Op::Suspect(Doubt::OtherArguments));
        if found.is_some() && blocks.has_other_name(&call, fragment.name) {
            ops.add(Op::MoreName(call.at, fragment.name.value));
        }
        let brings_identity = found.is_none() || fragment.id.is_some() || fragment.name.is_some();
        ops.add_if(brings_identity, Op::Identify(call.at, fragment.id.value, fragment.name.value));
        ops.add(Op::Text(call.at, fragment.arguments));
        describe(ops, &call, fragment);
    })?;
    steps.step(|blocks, ops| {
        if let Some(call) =
            blocks.focus().filter(|it| it.kind == Kind::Opaque && it.is_marked(IS_CALL))
        {
            read_custom(ops, &call, fragment);
        }
    })
}

/// A call of the type `custom` is an opaque block, which the client runs.
#[cold]
fn read_custom(ops: &mut Ops, call: &Block, fragment: &Fragment<'_>) {
    let at = call.at;
    ops.raise(Flags::NEEDS_ACTION);
    ops.add(if call.is_started() { Op::Start(at) } else { Op::Type(at, schema::CUSTOM_TYPE) });
    ops.add(Op::Note(at, schema::ID, fragment.id.value.when(!call.id.is_some())));
    ops.add(Op::Label(at, Label::Id, fragment.id.key()));
    let name =
        fragment.call.and_then(|call| call.custom()).map_or(Name::NONE, |custom| custom.name());
    ops.add(Op::Note(at, schema::CUSTOM_NAME, name.value));
    ops.add_if(name.is_some(), Op::Label(at, Label::Name, name.key()));
    ops.add(Op::Note(at, schema::CUSTOM_INPUT, fragment.custom_input()));
    ops.add(Op::Focus(crate::wire::op::Target::NONE));
}

/// Notes what the next request needs of the fragment.
fn describe(ops: &mut Ops, call: &Block, fragment: &Fragment<'_>) {
    let Some(given) = fragment.call.filter(|_| call.kind == Kind::ToolCall) else { return };
    if given.others().first().is_some() && !call.is_marked(DESCRIBED) {
        ops.add(Op::Mark(call.at, DESCRIBED, 0));
        ops.add(Op::Entry(call.at, given.value(), Value::NONE));
    }
    ops.add(Op::Note(call.at, schema::EXTRA, given.extra()));
}

/// The call that a fragment continues: the one with its id, else the one with its index, or the
/// latest if it has no index.
fn continued(blocks: &Blocks<'_>, ops: &mut Ops, fragment: &Fragment<'_>) -> Option<Block> {
    let Fragment { index, id, name, .. } = *fragment;
    let is_call = |block: &Block| block.is_marked(IS_CALL);
    let by_index = blocks.with(Label::Index, index, is_call);
    let fits_id = by_index.is_some_and(|call| call.id.is_some() && !blocks.has_other_id(&call, id));
    let by_id = if fits_id { None } else { blocks.with_id(id, is_call) };
    let is_other = |it: &Block| blocks.has_other_id(it, id) || blocks.has_other_name(it, name);
    let reopens =
        |it: Block| !it.is_marked(AFTER_RESTART) && (blocks.is(ROLE_WAS_FRESH) || is_other(&it));
    if name.is_some() && blocks.is(MAY_HAVE_RESTARTED) && by_index.is_some_and(reopens) {
        ops.add(Op::Fail(Doubt::BeganAgain));
    }
    let call = match (by_id, by_index) {
        (Some(call), Some(other))
            if index.is_some() && call.index != index && call.at != other.at =>
        {
            ops.add(Op::Suspect(Doubt::IdAgainstIndex));
            call
        }
        (Some(call), None) if name.is_some() && call.index.is_some() => return None,
        (Some(call), _) => call,
        (None, Some(call)) if name.is_some() && blocks.has_other_id(&call, id) => return None,
        (None, call) => call?,
    };
    // Before any arguments, another name is the rest of the first.
    let is_past_name = call.has_content() || call.kind == Kind::Opaque;
    (!(is_past_name && blocks.has_other_name(&call, name))).then_some(call)
}

/// A closing message gives a second account of a call that deltas brought.
#[inline(never)]
fn compare(blocks: &Blocks<'_>, ops: &mut Ops, fragment: &Fragment<'_>) {
    let is_same_index = |call: &Block| !call.index.differs(fragment.index);
    let by_id = blocks.with_id(fragment.id, |it| it.is_call() && is_same_index(it));
    let is_alone =
        |call: &Block| blocks.with_id(fragment.id, |it| it.is_call() && it.at != call.at).is_none();
    // Where ids are missing, new or all the same, two lists of one length are matched in order.
    let (position, count) = fragment.place;
    let is_parallel = count <= MOST_MATCHED_IN_ORDER && blocks.kept_calls() == Some(count);
    let in_order = || is_parallel.then(|| blocks.all().filter(Block::is_call).nth(position))?;
    if let Some(call) = by_id.filter(is_alone).or_else(in_order) {
        ops.add_if(blocks.has_other_name(&call, fragment.name), Op::Suspect(Doubt::OtherName));
        ops.add(Op::Snapshot(call.at, fragment.arguments));
    }
}
