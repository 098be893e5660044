//! The rules for reading.

use super::schema::{self, Block, Delta, Event, Usage};
use crate::block::Kind;
use crate::keep::Keep;
use crate::wire::event::forms::Objects;
use crate::wire::event::{self, Key, Need, Sight, Value, Word};
use crate::wire::op::{
    Blocks, Doubt, Fact, Flags, Flow, Label, Op, Ops, Reason, Rules, Steps, UsageUpdate, Uses,
};

pub(crate) static RULES: Rules = Rules {
    read_lists,
    need,
    usage_update: UsageUpdate::Merge,
    members: schema::MEMBERS,
    facts: schema::FACTS,
    literals: schema::LITERALS,
    uses: Uses::NAMESPACE.and(Uses::DEFAULT).and(Uses::ENTRY).and(Uses::WITHDRAW_ALL),
    ..Rules::new::<Event<'_>>(read)
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    BlockDelta,
    BlockStart,
    BlockStop,
    MessageStart,
    MessageDelta,
    MessageStop,
    WholeMessage,
}

const TYPES: &[(&str, Type)] = &[
    ("content_block_delta", Type::BlockDelta),
    ("content_block_start", Type::BlockStart),
    ("content_block_stop", Type::BlockStop),
    ("message_start", Type::MessageStart),
    ("message_delta", Type::MessageDelta),
    ("message_stop", Type::MessageStop),
    ("message", Type::WholeMessage),
];
const REASONS: &[(&str, Reason)] = &[
    ("end_turn", Reason::Normal),
    ("tool_use", Reason::Normal),
    ("stop_sequence", Reason::Normal),
    ("max_tokens", Reason::Limit),
    ("model_context_window_exceeded", Reason::Limit),
    ("pause_turn", Reason::Paused),
    ("compaction", Reason::Paused),
    ("refusal", Reason::Filtered),
    ("server_timeout", Reason::TimedOut),
];

/// An event before this one has had a block.
const HAD_CONTENT: Flags = Flags::own(0);

fn read<'e>(event: &'e event::Event<'e>, steps: &mut Steps<'_>) -> Flow {
    let event: Event<'e> = event.root();
    let Some(kind) = event.kind().among(TYPES) else {
        // Only an error is left that can matter, and it may carry usage.
        return steps.step(|_, ops| add_usage(ops, event.usage()));
    };
    let index = event.index();
    match kind {
        Type::BlockDelta => event.delta().map_or(Ok(()), |delta| read_delta(steps, delta, index)),
        Type::BlockStop => stop_block(steps, index, event.is_incomplete().is_some()),
        Type::BlockStart => {
            let Some(block) = event.block() else { return Ok(()) };
            stop_block(steps, index, false)?;
            start_block(steps, block, index, HAD_CONTENT)
        }
        _ => read_message(steps, event, kind),
    }
}

fn read_lists<'e>(event: &'e event::Event<'e>, steps: &mut Steps<'_>) -> Flow {
    let event: Event<'e> = event.root();
    let blocks = event.message().map_or(event.content(), |message| message.content());
    read_content(steps, blocks, true)
}

fn read_message(steps: &mut Steps<'_>, event: Event<'_>, kind: Type) -> Flow {
    let is_last = matches!(kind, Type::MessageStop | Type::WholeMessage);
    let has_content = matches!(kind, Type::MessageStart | Type::WholeMessage);
    steps.step(|blocks, ops| {
        ops.add_if(has_content && blocks.is(HAD_CONTENT), Op::Fail(Doubt::BeganAgain));
        ops.raise(Flags::RECOGNISED | Flags::MARKER.when(is_last));
    })?;
    if let Some(message) = event.message() {
        if has_content {
            read_content(steps, message.content(), is_last)?;
        }
        steps.step(|blocks, ops| {
            ops.raise(HAD_CONTENT.when(blocks.is(Flags::HAS_BLOCK)));
            ops.identity(blocks, message.id(), message.model());
            add_usage(ops, message.usage());
            add_ending(ops, message.stop_reason(), message.container(), message.stop_details());
        })?;
    }
    if has_content {
        read_content(steps, event.content(), is_last)?;
    }
    steps.step(|blocks, ops| {
        ops.identity(blocks, event.id(), event.model());
        add_usage(ops, event.usage());
        add_ending(ops, event.stop_reason(), event.container(), event.stop_details());
        if let Some(delta) = event.delta() {
            add_ending(ops, delta.stop_reason(), delta.container(), delta.stop_details());
        }
    })
}

fn add_usage(ops: &mut Ops, usage: Option<Usage<'_>>) {
    ops.add(Op::Usage(usage.map_or(Value::NONE, |usage| usage.value())));
}

fn add_ending(ops: &mut Ops, reason: Word<'_>, container: Value, details: Value) {
    ops.add(Op::Fact(schema::CONTAINER, container));
    ops.add(Op::Fact(schema::STOP_DETAILS, details));
    ops.stop(reason, REASONS);
}

fn read_content<'e>(
    steps: &mut Steps<'_>,
    content: Objects<'e, Block<'e>>,
    is_whole: bool,
) -> Flow {
    for (position, block) in (0..).zip(content) {
        let index = Key::of_index(position);
        start_block(steps, block, index, Flags::NONE)?;
        if is_whole {
            stop_block(steps, index, false)?;
        }
    }
    Ok(())
}

fn start_block(steps: &mut Steps<'_>, block: Block<'_>, index: Key, flags: Flags) -> Flow {
    let kind = block.block_kind().unwrap_or(Kind::Opaque);
    steps.step(|blocks, ops| {
        let at = ops.open(blocks, kind, index).at;
        ops.raise(Flags::RECOGNISED | flags);
        match kind {
            Kind::Opaque => {
                // The calls before it are those of the model that refused.
                ops.add_if(block.kind().is("fallback"), Op::WithdrawAll);
                if block.kind().is("tool_result") {
                    ops.answer(blocks, block.answered_call());
                }
                ops.add(Op::Fact(Fact::MODEL, block.fallback_model().value));
                ops.add(Op::Type(at, block.kind().value));
                return ops.add(Op::Whole(at, block.value()));
            }
            Kind::ToolCall => {
                ops.add(Op::Identify(at, block.id().value, block.name().value));
                ops.add(Op::Namespace(at, block.toolset().value));
                ops.add(Op::Default(at, block.input()));
            }
            Kind::Text | Kind::Reasoning => {
                ops.add(Op::Start(at));
                ops.add(Op::Text(
                    at,
                    if kind == Kind::Text { block.text() } else { block.thinking() }.text(),
                ));
            }
        }
        ops.add(Op::Entry(at, block.value(), Value::NONE));
    })
}

/// A delta goes to the block on its index, whose type decides what the delta is.
fn read_delta(steps: &mut Steps<'_>, delta: Delta<'_>, index: Key) -> Flow {
    // Each value, the kind of block that it belongs to, and whether it is that block's content.
    let values = [
        (delta.text(), Kind::Text, true, schema::TEXT),
        (delta.thinking(), Kind::Reasoning, true, schema::THINKING),
        (delta.partial_json(), Kind::ToolCall, true, schema::PARTIAL_JSON),
        (delta.signature(), Kind::Reasoning, false, schema::SIGNATURE),
        (delta.citation(), Kind::Text, false, schema::CITATIONS),
        (delta.content(), Kind::Opaque, false, schema::CONTENT),
        (delta.encrypted_content(), Kind::Opaque, false, schema::ENCRYPTED_CONTENT),
    ];
    for &(value, kind, is_content, member) in values.iter().filter(|(value, ..)| value.is_some()) {
        steps.step(|blocks, ops| {
            let block = match find(blocks, index, kind) {
                Some(block) => block,
                None if kind.is_prose() => {
                    ops.raise(Flags::RECOGNISED | HAD_CONTENT);
                    ops.open(blocks, kind, index)
                }
                None if kind == Kind::Opaque || blocks.is(Flags::FORGOT_OPEN_BLOCK) => return,
                None => return ops.add(Op::Fail(Doubt::NotOpen)),
            };
            if block.kind == Kind::Opaque || !is_content {
                ops.add(Op::Start(block.at));
                ops.add(Op::Note(block.at, member, value));
            } else {
                ops.add(Op::Text(block.at, if kind.is_prose() { value.text() } else { value }));
            }
        })?;
    }
    Ok(())
}

fn find(blocks: &Blocks<'_>, index: Key, kind: Kind) -> Option<crate::wire::op::Block> {
    blocks.with(Label::Index, index, |it| {
        it.is_open() && (it.kind == kind || it.kind == Kind::Opaque)
    })
}

fn stop_block(steps: &mut Steps<'_>, index: Key, is_incomplete: bool) -> Flow {
    steps.repeat(|blocks, ops| {
        let Some(block) = blocks.with(Label::Index, index, |it| it.is_open()) else { return };
        if is_incomplete {
            ops.add(Op::Note(block.at, schema::INCOMPLETE, schema::TRUE));
            ops.add(Op::Withdraw(block.at));
            ops.add_if(block.is_call(), Op::Suspect(Doubt::Abandoned));
        }
        ops.add(Op::Close(block.at));
    })
}

fn need(blocks: &Blocks<'_>, sight: &Sight<'_>, question: u8) -> Need {
    let kind = match question {
        schema::BLOCK => return blocks.need_whole(sight.own::<Block<'_>>().block_kind()),
        schema::INPUT => {
            let is_call =
                matches!(sight.around::<Block<'_>>().block_kind(), None | Some(Kind::ToolCall));
            return if is_call { Need::AsListed } else { Need::For(Keep::NOTHING) };
        }
        schema::TEXT_DELTA => Kind::Text,
        schema::THINKING_DELTA => Kind::Reasoning,
        _ => Kind::ToolCall,
    };
    let index = sight.root::<Event<'_>>().index();
    match find(blocks, index, kind).filter(|_| index.is_some()) {
        Some(block) => Need::For(Keep::of(block.kind)),
        None => Need::For(Keep::of(kind) | Keep::OPAQUE),
    }
}
