//! The rules for reading.

use super::schema::{self, Delta, Event, Part, Step, is_media};
use crate::block::Kind;
use crate::keep::Keep;
use crate::wire::event::forms::Values;
use crate::wire::event::{self, Key, Need, Sight, Value, Word};
use crate::wire::op::{
    Block, Blocks, Counts, Doubt, Flags, Flow, Label, Op, Ops, Reason, Rules, Steps, Target, Uses,
};

pub(crate) static RULES: Rules = Rules {
    read_lists: |event, steps| read_listed_steps(steps, event.root()),
    wind_up: |steps| steps.distrust_bare_calls(),
    need,
    usage: Counts::with_parts_added,
    members: schema::MEMBERS,
    facts: schema::FACTS,
    literals: schema::LITERALS,
    uses: Uses::DEFAULT.and(Uses::SNAPSHOT),
    ..Rules::new::<Event<'_>>(read)
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Delta,
    Start,
    Stop,
    Created,
    Update,
    Completed,
}

const TYPES: &[(&str, Type)] = &[
    ("step.delta", Type::Delta),
    ("step.start", Type::Start),
    ("step.stop", Type::Stop),
    ("interaction.created", Type::Created),
    ("interaction.status_update", Type::Update),
    ("interaction.completed", Type::Completed),
];
const REASONS: &[(&str, Reason)] = &[
    ("completed", Reason::Normal),
    ("requires_action", Reason::Normal),
    ("incomplete", Reason::Limit),
    ("requires_continuation", Reason::Limit),
];

/// Steps have been streamed, so a list of them only repeats those.
const HAD_STEP: Flags = Flags::own(0);

/// A reply that is not streamed is as good as its last event.
fn type_of(event: Event<'_>, had_steps: bool) -> Option<Type> {
    let is_whole = !event.kind().is_some()
        && event.status().is_some()
        && (event.id().is_some() || had_steps || event.steps().next().is_some());
    event.kind().among(TYPES).or(is_whole.then_some(Type::Completed))
}

fn read<'e>(event: &'e event::Event<'e>, steps: &mut Steps<'_>) -> Flow {
    let (had_steps, event): (_, Event<'e>) = (event.had_listed(), event.root());
    let (Some(kind), index) = (type_of(event, had_steps), event.index()) else { return Ok(()) };
    match (kind, event.delta(), event.step()) {
        (Type::Delta, Some(delta), _) => read_delta(steps, delta, index)?,
        (Type::Start, _, Some(step)) => start_step(steps, step, index, |_| true)?,
        (Type::Stop, ..) => steps.close_index(index)?,
        (Type::Completed, ..) => read_listed_steps(steps, event)?,
        _ => {}
    }
    steps.step(|blocks, ops| {
        let is_step = matches!(kind, Type::Delta | Type::Start);
        ops.raise(Flags::RECOGNISED | HAD_STEP.when(is_step));
        ops.add(Op::Usage(event.usage().map_or(Value::NONE, |usage| usage.value())));
        if !is_step {
            ops.identity(blocks, event.id(), event.model());
            ops.add(Op::Fact(schema::CONTINUATION, event.continuation()));
        }
        if kind == Type::Created {
            ops.begin_reply(blocks);
        } else if kind == Type::Completed {
            ops.raise(Flags::MARKER);
            ops.stop(event.status(), REASONS);
            let is_explained = event.status().is("failed") && event.errors().next().is_some();
            ops.add_if(is_explained, Op::IsError(true));
        }
    })
}

/// They are the reply, unless that was streamed. Then its calls must agree with them.
fn read_listed_steps(steps: &mut Steps<'_>, event: Event<'_>) -> Flow {
    for (position, step) in (0..).zip(event.steps()) {
        if step.block_kind() == Some(Kind::ToolCall) {
            steps.step(|blocks, ops| confirm_call(blocks, ops, step, Key::of_index(position)))?;
        }
        // The stream has used every index that a step's position could name.
        let index = Key::of_index(-1);
        start_step(steps, step, index, |blocks| !blocks.is(HAD_STEP))?;
        steps.close_index(index)?;
    }
    Ok(())
}

fn confirm_call(blocks: &Blocks<'_>, ops: &mut Ops, step: Step<'_>, index: Key) {
    if !blocks.is(HAD_STEP) {
        return;
    }
    let is_call = |it: &Block| it.kind == Kind::ToolCall;
    let by_index = || blocks.with(Label::Index, index, is_call).filter(|_| !step.id().is_some());
    ops.add(Op::Mention);
    match blocks.with_id(step.id(), is_call).or_else(by_index) {
        Some(call) => {
            ops.add_if(blocks.has_other_name(&call, step.name()), Op::Suspect(Doubt::OtherName));
            ops.add(Op::Snapshot(call.at, step.arguments()));
        }
        None => ops.add_if(!blocks.is(Flags::FORGOT_CALL), Op::Suspect(Doubt::OutOfSequence)),
    }
}

fn start_step(
    steps: &mut Steps<'_>,
    step: Step<'_>,
    index: Key,
    counts: fn(&Blocks<'_>) -> bool,
) -> Flow {
    let kind = step.block_kind().unwrap_or(Kind::Opaque);
    steps.step(|blocks, ops| {
        ops.add_if(kind == Kind::Text && step.error().is_some(), Op::IsError(true));
        if counts(blocks) {
            let at = open_step(blocks, ops, step, index, kind);
            ops.add_if(kind != Kind::Opaque, Op::Note(at, schema::SIGNATURE, step.signature()));
        }
    })?;
    for (position, part) in step.content().enumerate().filter(|_| kind.is_prose()) {
        // An annotation's offsets count from the start of its part.
        steps.step(|blocks, ops| {
            let ends_block = position > 0 && kind == Kind::Text && counts(blocks);
            let block = blocks.open_on(index, kind).filter(|it| ends_block && it.has_content());
            block.into_iter().for_each(|block| ops.add(Op::Close(block.at)));
        })?;
        read_part(steps, &Piece::of(part), index, kind, counts)?;
    }
    Ok(())
}

fn open_step(blocks: &Blocks<'_>, ops: &mut Ops, step: Step<'_>, index: Key, kind: Kind) -> Target {
    if kind == Kind::ToolCall {
        let at = ops.begin_call(blocks, index, [step.id(), step.name()]);
        ops.add(Op::Default(at, step.arguments()));
        // The type tells a call's signature from a thought's, once it is in an envelope.
        ops.add_if(step.signature().is_some(), Op::Note(at, schema::TYPE, schema::CALL_TYPE));
        return at;
    }
    ops.claim_index(blocks, index);
    if step.kind().is("function_result") {
        ops.answer(blocks, step.answered_call());
    }
    let at = ops.open(blocks, kind, index).at;
    ops.add_if(kind == Kind::Reasoning, Op::Start(at));
    if kind == Kind::Opaque {
        ops.add(Op::Type(at, step.kind().value));
        ops.add(Op::Whole(at, step.value()));
    }
    at
}

/// What a delta and a part of a step have in common.
struct Piece<'e> {
    whole: Value,
    kind: Word<'e>,
    text: Value,
    annotations: Values<'e>,
}

impl<'e> Piece<'e> {
    fn of(part: Part<'e>) -> Self {
        let (whole, kind, text) = (part.value(), part.kind(), part.text());
        Self { whole, kind, text, annotations: part.annotations() }
    }
}

fn read_part(
    steps: &mut Steps<'_>,
    piece: &Piece<'_>,
    index: Key,
    kind: Kind,
    counts: fn(&Blocks<'_>) -> bool,
) -> Flow {
    if is_media(piece.kind) {
        return steps.step(|blocks, ops| {
            if counts(blocks) {
                let text = blocks.open_on(index, Kind::Text).filter(Block::has_content);
                text.into_iter().for_each(|text| ops.add(Op::Close(text.at)));
                let at = ops.open(blocks, Kind::Opaque, Key::NONE).at;
                ops.add(Op::Type(at, piece.kind.value));
                ops.add(Op::Whole(at, piece.whole));
                ops.add(Op::Close(at));
            }
        });
    }
    let text = Some((piece.text.text(), true)).filter(|(text, _)| text.is_some());
    for (value, is_text) in text.into_iter().chain(piece.annotations.clone().map(|it| (it, false)))
    {
        steps.step(|blocks, ops| {
            if counts(blocks) {
                let opaque = blocks.open_on(index, Kind::Opaque).map(|it| it.at);
                let at = opaque.unwrap_or_else(|| ops.find_or_open(blocks, index, kind));
                ops.add(match (is_text, opaque) {
                    (true, None) => Op::Text(at, value),
                    (true, Some(_)) => Op::Note(at, schema::TEXT, value),
                    (false, _) => Op::Note(at, schema::ANNOTATIONS, value),
                });
            }
        })?;
    }
    Ok(())
}

fn read_delta(steps: &mut Steps<'_>, delta: Delta<'_>, index: Key) -> Flow {
    let (whole, kind, text) = (delta.value(), delta.kind(), delta.text());
    let piece = Piece { whole, kind, text, annotations: delta.annotations() };
    read_part(steps, &piece, index, Kind::Text, |_| true)?;
    if is_media(kind) || text.is_some() {
        return Ok(());
    }
    if let Some(summary) = delta.summary() {
        read_part(steps, &Piece::of(summary), index, Kind::Reasoning, |_| true)?;
    }
    steps.step(|blocks, ops| {
        let block = blocks.with(Label::Index, index, Block::is_open);
        match block.map(|block| (block.at, block.kind)) {
            Some((at, Kind::Opaque)) => return add_members(ops, at, delta),
            Some((at, kind)) if delta.signature().is_some() => {
                ops.add(Op::Note(at, schema::SIGNATURE, delta.signature()));
                ops.add_if(kind == Kind::ToolCall, Op::Note(at, schema::TYPE, schema::CALL_TYPE));
            }
            None if delta.signature().is_some() => {
                let at = ops.open(blocks, Kind::Reasoning, index).at;
                ops.add(Op::Start(at));
                ops.add(Op::Note(at, schema::SIGNATURE, delta.signature()));
            }
            _ => {}
        }
        ops.continue_call(blocks, index, [delta.id(), delta.name()], delta.arguments());
    })
}

fn add_members(ops: &mut Ops, at: Target, delta: Delta<'_>) {
    let is_piece = delta.arguments().is_string();
    let members = [
        (
            if is_piece { schema::ARGUMENTS_DELTA } else { schema::WHOLE_ARGUMENTS },
            delta.arguments(),
        ),
        (schema::SIGNATURE, delta.signature()),
        (schema::ID, delta.id().value),
        (schema::NAME, delta.name().value),
        (schema::RESULT, delta.result()),
        (schema::IS_ERROR, delta.is_error()),
        (schema::CALL_ID, delta.call_id()),
        (schema::SERVER_NAME, delta.server_name()),
        (schema::RETRIEVAL_TYPE, delta.retrieval_type()),
        (schema::SEARCH_TYPE, delta.search_type()),
    ];
    members.into_iter().for_each(|(member, value)| ops.add(Op::Note(at, member, value)));
}

fn need(_: &Blocks<'_>, sight: &Sight<'_>, question: u8) -> Need {
    let is_needed = match question {
        schema::STEP => matches!(sight.own::<Step<'_>>().block_kind(), None | Some(Kind::Opaque)),
        schema::DELTA => {
            let kind = sight.own::<Delta<'_>>().kind();
            !kind.is_some() || is_media(kind)
        }
        _ => matches!(sight.around::<Step<'_>>().block_kind(), None | Some(Kind::ToolCall)),
    };
    if is_needed { Need::AsListed } else { Need::For(Keep::NOTHING) }
}
