//! The rules for reading.

use super::items::{self, add_part, confirm};
use super::names::{Disagree, Names};
use super::need::need;
use super::schema::{
    self, COUNTS_UP, Event, GAP_IN_CALL, HAD_DELTA, Place, RUN_BY_CLIENT, Type, streamed,
};
use crate::block::Kind;
use crate::wire::event::{self, Key, Value};
use crate::wire::op::{
    Blocks, Counts, Doubt, Flags, Flow, Label, Op, Ops, Reason, Rules, Steps, Uses,
};

pub(crate) static RULES: Rules = Rules {
    read_lists,
    wind_up,
    need,
    usage: Counts::less_cache,
    members: schema::MEMBERS,
    literals: schema::LITERALS,
    uses: Uses::NAMESPACE.and(Uses::DEFAULT).and(Uses::SNAPSHOT).and(Uses::ENTRY),
    ..Rules::new::<Event<'_>>(read)
};

const REASONS: &[(&str, Reason)] = &[
    ("max_output_tokens", Reason::Limit),
    ("max_tokens", Reason::Limit),
    ("content_filter", Reason::Filtered),
    ("steered", Reason::Paused),
];

fn read<'e>(event: &'e event::Event<'e>, steps: &mut Steps<'_>) -> Flow {
    let (had_items, event): (_, Event<'e>) = (event.had_listed(), event.root());
    let is_reply = !event.kind().is_some()
        && (event.status().is_some() || had_items || event.output().any(|it| it.kind().is_some()));
    let kind = if is_reply { Some(Type::Ended) } else { event.event_type() };
    steps.step(|blocks, ops| {
        ops.add_if(
            kind.is_some() && !blocks.is(Flags::RECOGNISED),
            Op::Flag(Flags::RECOGNISED, Flags::NONE),
        );
        watch_sequence(blocks, ops, event, kind);
        match kind {
            Some(Type::Delta(kind, place)) => read_content(blocks, ops, event, kind, place, true),
            Some(Type::Final(kind, place)) => read_content(blocks, ops, event, kind, place, false),
            Some(Type::OpaqueDelta(member)) => {
                let found = Names::of_event(event).find(blocks, Kind::Opaque, false).ok().flatten();
                found
                    .into_iter()
                    .for_each(|block| ops.add(Op::Note(block.at, member, event.delta())));
            }
            Some(Type::Created) if items::has_streamed(blocks) => {
                ops.add(Op::Fail(Doubt::BeganAgain))
            }
            Some(Type::Aside) => ops.add(Op::IsError(false)),
            Some(Type::ItemAdded | Type::ItemDone) => {}
            _ => {
                ops.identity(blocks, event.id(), event.model());
                ops.add(Op::Usage(event.usage().map_or(Value::NONE, |usage| usage.value())));
                ops.add_if(kind == Some(Type::Failed), Op::IsError(true));
                ops.add_if(
                    event.output().any(|it| it.block_kind() == Some(Kind::ToolCall)),
                    Op::Mention,
                );
            }
        }
    })?;
    match (kind, event.item()) {
        (Some(Type::ItemAdded), Some(item)) => items::add(steps, item, event.index()),
        (Some(Type::ItemDone), Some(item)) => items::finish(steps, item, event.index()),
        (Some(Type::Failed), _) => items::read_output(steps, event),
        (Some(kind @ (Type::Ended | Type::Incomplete)), _) => {
            items::read_output(steps, event)?;
            steps.step(|_, ops| read_ending(ops, event, kind == Type::Incomplete))
        }
        _ => Ok(()),
    }
}

fn read_lists<'e>(event: &'e event::Event<'e>, steps: &mut Steps<'_>) -> Flow {
    let event: Event<'e> = event.root();
    let is_last = matches!(event.event_type(), Some(Type::Ended | Type::Incomplete | Type::Failed));
    if is_last || !event.kind().is_some() { items::read_output(steps, event) } else { Ok(()) }
}

/// A number out of turn shows that events were lost, repeated or swapped.
fn watch_sequence(blocks: &Blocks<'_>, ops: &mut Ops, event: Event<'_>, kind: Option<Type>) {
    let number = event.sequence().number().and_then(|it| it.count()?.try_into().ok());
    if let (Some(last), Some(number)) = (blocks.sequence(), number) {
        let is_next = last.checked_add(1) == Some(number);
        let is_arguments = matches!(kind, Some(Type::Delta(Kind::ToolCall, _)));
        let touches_call = is_arguments || blocks.open_count(Kind::ToolCall) > 0;
        ops.add_if(is_next && !blocks.is(COUNTS_UP), Op::Flag(COUNTS_UP, Flags::NONE));
        // Some servers give every event the same number.
        let counts = blocks.is(COUNTS_UP) || number != last;
        ops.add_if(!is_next && counts && touches_call, Op::Flag(GAP_IN_CALL, Flags::NONE));
    }
    ops.add_if(number.is_some() && number != blocks.sequence(), Op::Sequence(number));
}

/// Reads a delta, or all the text or arguments of one part.
fn read_content(
    blocks: &Blocks<'_>,
    ops: &mut Ops,
    event: Event<'_>,
    kind: Kind,
    place: Place,
    is_delta: bool,
) {
    let (is_call, value) =
        (kind == Kind::ToolCall, if is_delta { event.delta() } else { event.whole() });
    if !(value.is_string() || (is_call && value.is_some())) {
        return ops.add_if(is_call, Op::Mention);
    }
    // Prose is most of a stream, and its index is enough to find it.
    let index = event.index();
    let by_index = (is_delta && !is_call && index.is_some())
        .then(|| blocks.with(Label::Index, index, |it| it.kind == kind));
    let found = by_index
        .flatten()
        .map_or_else(|| Names::of_event(event).find(blocks, kind, !is_delta), |it| Ok(Some(it)));
    let block = match found {
        Err(Disagree) => return ops.add(Op::Fail(Doubt::IdAgainstIndex)),
        Ok(Some(block)) if block.is_open() || (is_call && !is_delta) => block,
        Ok(Some(_)) if !is_delta => return,
        Ok(Some(_)) if is_call => return ops.add(Op::Fail(Doubt::NotOpen)),
        _ => {
            let block = ops.open(blocks, kind, index);
            ops.add(Op::Label(block.at, Label::Alias, event.item_id().key()));
            ops.add_if(is_call, Op::Identify(block.at, event.call_id().value, Value::NONE));
            block
        }
    };
    ops.add_if(!blocks.is(streamed(kind)), Op::Flag(streamed(kind), Flags::NONE));
    if is_call && !is_delta {
        ops.add_if(blocks.has_other_name(&block, event.name()), Op::Suspect(Doubt::OtherName));
        confirm(blocks, ops, &block, value);
    } else if is_delta || !block.is_marked(HAD_DELTA) {
        let is_later_part = event.part_index().differs(Key::of_index(0));
        add_part(ops, &block, place, is_later_part, if is_delta { HAD_DELTA } else { 0 });
        ops.add(Op::Text(block.at, value));
    }
}

fn read_ending(ops: &mut Ops, event: Event<'_>, is_incomplete: bool) {
    const STATUSES: &[(&str, Reason)] =
        &[("completed", Reason::Normal), ("failed", Reason::Other), ("cancelled", Reason::Other)];
    let status = event.status();
    ops.raise(Flags::MARKER);
    if !is_incomplete && !status.is("incomplete") {
        // A whole reply can be fetched before it is ready, but some servers' last event says that too.
        let unknown = if status.is_some() && !event.kind().is_some() {
            Reason::Other
        } else {
            Reason::Normal
        };
        ops.add(Op::Reason(status.among(STATUSES).unwrap_or(unknown), status.value));
    } else if event.reason().is_some() {
        ops.stop(event.reason(), REASONS);
    } else {
        ops.add(Op::Reason(Reason::Other, schema::NO_REASON));
    }
}

fn wind_up(steps: &mut Steps<'_>) -> Flow {
    steps.step(|blocks, ops| {
        ops.raise(
            Flags::NEEDS_ACTION.when(blocks.all().any(|block| block.is_marked(RUN_BY_CLIENT))),
        );
        let is_confirmed =
            || blocks.all().filter(|it| it.is_call()).all(|it| it.is_marked(schema::IN_OUTPUT));
        ops.add_if(blocks.is(GAP_IN_CALL) && !is_confirmed(), Op::Suspect(Doubt::OutOfSequence));
    })
}
