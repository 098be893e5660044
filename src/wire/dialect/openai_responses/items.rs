//! Snapshots of items: when they are added, when they are done, and in the final response.

use super::names::{Disagree, Names, sole_place};
use super::schema::{
    Event, GAP_IN_CALL, IN_OUTPUT, IN_SEVERAL, IN_SUMMARY, Item, Place, RUN_BY_CLIENT,
    TAKES_SNAPSHOT, streamed,
};
use crate::block::Kind;
use crate::wire::event::{Key, Name, Value};
use crate::wire::op::{Block, Blocks, Doubt, Flags, Flow, Label, Marks, Op, Ops, Steps, Target};

/// When the client must run an item, unless the item says so itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Runs {
    Always,
    WithoutContainer,
}

const CLIENT_RUN: &[(&str, Runs)] = &[
    ("custom_tool_call", Runs::Always),
    ("computer_call", Runs::Always),
    ("local_shell_call", Runs::Always),
    ("apply_patch_call", Runs::Always),
    ("mcp_approval_request", Runs::Always),
    ("shell_call", Runs::WithoutContainer),
];
const GIVEN_UP: &[(&str, ())] = &[("incomplete", ()), ("failed", ()), ("cancelled", ())];

pub(super) fn has_streamed(blocks: &Blocks<'_>) -> bool {
    blocks.is(streamed(Kind::Text)
        | streamed(Kind::Reasoning)
        | streamed(Kind::ToolCall)
        | streamed(Kind::Opaque))
}

fn kind_of(item: Item<'_>) -> Kind {
    item.block_kind().unwrap_or(Kind::Opaque)
}

pub(super) fn add(steps: &mut Steps<'_>, item: Item<'_>, index: Key) -> Flow {
    let (kind, names) = (kind_of(item), Names::of_item(item, index));
    steps.step(|blocks, ops| {
        let named = names
            .by_id(blocks, kind)
            .filter(|it| !it.index.differs(index))
            .or(names.by_index(blocks, kind));
        let open = named.filter(Block::is_open);
        let found =
            open.filter(|it| !(it.id.is_some() || it.alias.is_some()) || names.are(blocks, it));
        ops.add_if(
            kind == Kind::ToolCall && open.is_some() && found.is_none(),
            Op::Suspect(Doubt::SharedIndex),
        );
        ops.raise(streamed(kind));
        describe(blocks, ops, item, names, found);
    })?;
    steps.step(|blocks, ops| {
        let Some(block) = blocks.focus() else { return };
        ops.add(Op::Default(block.at, item.arguments().when(kind == Kind::ToolCall)));
        note(ops, &block, item);
    })
}

pub(super) fn finish(steps: &mut Steps<'_>, item: Item<'_>, index: Key) -> Flow {
    let (kind, names) = (kind_of(item), Names::of_item(item, index));
    steps.step(|blocks, ops| {
        ops.raise(streamed(kind));
        match names.find(blocks, kind, true) {
            Err(Disagree) => ops.add(Op::Fail(Doubt::IdAgainstIndex)),
            Ok(Some(block))
                if !block.is_open() && (!names.has_id() || names.are(blocks, &block)) =>
            {
                ops.add(Op::Focus(block.at));
            }
            Ok(found) => describe(blocks, ops, item, names, found.filter(Block::is_open)),
        }
    })?;
    close(steps, item)
}

/// The final response counts for what the events before it left out, and must agree on every call.
pub(super) fn read_output(steps: &mut Steps<'_>, event: Event<'_>) -> Flow {
    for item in event.output() {
        let (kind, names) = (kind_of(item), Names::of_item(item, Key::NONE));
        steps.step(|blocks, ops| {
            let found = has_streamed(blocks).then(|| find_in_output(blocks, kind, names)).flatten();
            let may_be_forgotten = has_streamed(blocks) && blocks.is(Flags::FORGOT_CALL);
            let is_new =
                if kind == Kind::ToolCall { !may_be_forgotten } else { !blocks.is(streamed(kind)) };
            match found {
                Some(block) if !block.is_open() => ops.add(Op::Focus(block.at)),
                None if !is_new => ops.add(Op::Focus(Target::NONE)),
                _ => return describe(blocks, ops, item, names, found),
            }
            // An output that was streamed may answer a call that only this list has named.
            if let Some(call) = blocks.with_id(answered_call(item), Block::is_call) {
                ops.add(Op::Withdraw(call.at));
            }
        })?;
        steps.step(|blocks, ops| {
            // Only arguments vouch for a call, but a call that has none has nothing to lose.
            let vouches = |call: &Block| {
                call.kind == Kind::ToolCall && (item.arguments().is_some() || !call.has_content())
            };
            blocks
                .focus()
                .filter(vouches)
                .into_iter()
                .for_each(|call| ops.mark(&call, IN_OUTPUT, IN_OUTPUT));
        })?;
        close(steps, item)?;
    }
    Ok(())
}

/// Where the ids have changed, the calls are matched in order, and prose with a block that lacks it.
fn find_in_output(blocks: &Blocks<'_>, kind: Kind, names: Names<'_>) -> Option<Block> {
    let by_id = names.by_id(blocks, kind);
    if kind != Kind::ToolCall {
        let wanting = || blocks.latest(kind).filter(|it| kind.is_prose() && !it.has_content());
        return by_id.or_else(|| blocks.is(streamed(kind)).then(wanting)?);
    }
    let is_unmatched = |it: &Block| it.kind == kind && !it.is_marked(IN_OUTPUT);
    let in_order = || blocks.all().find(is_unmatched).filter(|_| !blocks.is(Flags::FORGOT_CALL));
    by_id.or_else(in_order).or_else(|| names.by_item_id(blocks))
}

/// Opens the item's block unless it is `found`, focuses on it, and takes in what the item is.
fn describe(
    blocks: &Blocks<'_>,
    ops: &mut Ops,
    item: Item<'_>,
    names: Names<'_>,
    found: Option<Block>,
) {
    let kind = kind_of(item);
    let block = found.unwrap_or_else(|| ops.open(blocks, kind, names.index));
    ops.add_if(found.is_some(), Op::Focus(block.at));
    ops.add_if(
        names.item_id.is_some() && !block.alias.is_some(),
        Op::Label(block.at, Label::Alias, names.item_id),
    );
    match kind {
        Kind::ToolCall => {
            ops.add_if(blocks.has_other_name(&block, item.name()), Op::Suspect(Doubt::OtherName));
            ops.add(Op::Identify(block.at, item.call_id().value, item.name().value));
            ops.add(Op::Namespace(block.at, item.namespace().value));
        }
        // A message with no text is no reply.
        Kind::Text => {}
        Kind::Reasoning => ops.add(Op::Start(block.at)),
        Kind::Opaque => {
            ops.add(if found.is_some() {
                Op::Start(block.at)
            } else {
                Op::Type(block.at, item.kind().value)
            });
            let runs = item.kind().among(CLIENT_RUN);
            let is_clients = item.execution().is("client") && !item.kind().ends_with("_output")
                || runs.is_some_and(|runs| runs == Runs::Always || !item.container().is_some());
            ops.mark(&block, RUN_BY_CLIENT, if is_clients { RUN_BY_CLIENT } else { 0 });
            ops.raise(
                Flags::NEEDS_ACTION.when(runs == Some(Runs::Always))
                    | Flags::MAY_NEED_ACTION.when(is_clients),
            );
            ops.answer(blocks, answered_call(item));
        }
    }
}

/// The id of the call whose output the item is, if any.
fn answered_call(item: Item<'_>) -> Name<'_> {
    if item.kind().is("function_call_output") { item.call_id() } else { Name::NONE }
}

/// Ends the block in focus with its item. A call that has ended already must still agree with it.
fn close(steps: &mut Steps<'_>, item: Item<'_>) -> Flow {
    steps.step(|blocks, ops| match blocks.focus() {
        Some(call) if call.kind == Kind::ToolCall => {
            ops.add_if(blocks.has_other_name(&call, item.name()), Op::Suspect(Doubt::OtherName));
            ops.add_if(
                call.is_call() && item.status().among(GIVEN_UP).is_some(),
                Op::Suspect(Doubt::Abandoned),
            );
            ops.add_if(!call.is_open(), Op::Namespace(call.at, item.namespace().value));
            confirm(blocks, ops, &call, item.arguments());
        }
        Some(block) if block.is_open() && block.kind.is_prose() && !block.has_content() => {
            ops.mark(&block, TAKES_SNAPSHOT, TAKES_SNAPSHOT);
        }
        _ => {}
    })?;
    if kind_of(item).is_prose() {
        for (place, texts) in [(Place::Summary, item.summaries()), (Place::Content, item.texts())] {
            for (position, text) in texts.filter(|it| it.text().is_some()).enumerate() {
                steps.step(|blocks, ops| {
                    if let Some(block) =
                        blocks.focus().filter(|it| it.is_open() && it.is_marked(TAKES_SNAPSHOT))
                    {
                        add_part(ops, &block, place, position > 0, 0);
                        ops.add(Op::Text(block.at, text));
                    }
                })?;
            }
        }
    }
    steps.step(|blocks, ops| {
        let Some(block) = blocks.focus().filter(Block::is_open) else { return };
        note(ops, &block, item);
        ops.raise(Flags::NEEDS_ACTION.when(block.is_marked(RUN_BY_CLIENT)));
        ops.add(Op::Close(block.at));
    })
}

/// Takes all of a call's arguments, which make up for any of its events that were lost.
pub(super) fn confirm(blocks: &Blocks<'_>, ops: &mut Ops, call: &Block, arguments: Value) {
    ops.add(Op::Snapshot(call.at, arguments));
    let is_alone = call.is_open() && blocks.open_count(Kind::ToolCall) == 1;
    ops.add_if(
        arguments.is_some() && is_alone && blocks.is(GAP_IN_CALL),
        Op::Flag(Flags::NONE, GAP_IN_CALL),
    );
}

/// Notes the item, less the content that its block holds.
fn note(ops: &mut Ops, block: &Block, item: Item<'_>) {
    let held = match sole_place(block) {
        _ if block.kind == Kind::Opaque => return ops.add(Op::Whole(block.at, item.value())),
        Some(Place::Summary) => item.summaries().first(),
        Some(Place::Content) => item.texts().first(),
        None => Value::NONE,
    };
    ops.add(Op::Entry(block.at, item.value(), held));
}

/// Notes where in its item the block's next content stands.
pub(super) fn add_part(ops: &mut Ops, block: &Block, place: Place, is_later: bool, marks: Marks) {
    let in_summary = if place == Place::Summary { IN_SUMMARY } else { 0 };
    let has_moved = block.has_content() && block.marks & IN_SUMMARY != in_summary;
    let marks = marks | in_summary | if is_later || has_moved { IN_SEVERAL } else { 0 };
    ops.mark(block, marks | IN_SUMMARY, marks);
}
