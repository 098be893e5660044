//! The rules for reading.

use super::schema::{self, Block, Delta, Image, Payload, Start, ToolUse};
use crate::block::Kind;
use crate::keep::Keep;
use crate::wire::event::{Event, Key, Need, Sight, Value};
use crate::wire::frame::Frames;
use crate::wire::op::{
    Blocks, Doubt, Flags, Flow, Marks, Op, Ops, Reason, Rules, Steps, Target, Uses,
};

pub(crate) static RULES: Rules = Rules {
    read_lists: |event, steps| read_content(steps, event.root()),
    wind_up: |steps| steps.distrust_bare_calls(),
    need,
    members: schema::MEMBERS,
    literals: schema::LITERALS,
    uses: Uses::TYPE_BY_KEY.and(Uses::DEFAULT),
    ..Rules::new::<Payload<'_>>(read)
};

pub(super) static FRAMES: Frames = Frames {
    events: &[
        "contentBlockDelta",
        "contentBlockStart",
        "contentBlockStop",
        "messageStart",
        "messageStop",
        "metadata",
    ],
    wraps: false,
};
const BLOCK_DELTA: u8 = 0;
const BLOCK_START: u8 = 1;
const BLOCK_STOP: u8 = 2;
const MESSAGE_START: u8 = 3;
const MESSAGE_STOP: u8 = 4;

const REASONS: &[(&str, Reason)] = &[
    ("end_turn", Reason::Normal),
    ("tool_use", Reason::Normal),
    ("stop_sequence", Reason::Normal),
    ("max_tokens", Reason::Limit),
    ("model_context_window_exceeded", Reason::Limit),
    ("guardrail_intervened", Reason::Filtered),
    ("content_filtered", Reason::Filtered),
];

/// The two halves of the marker.
const STOPPED: Flags = Flags::own(0);
const HAD_METADATA: Flags = Flags::own(1);
/// What an opaque block is.
const SERVERS_CALL: Marks = 1;
const HAS_SOURCE: Marks = 1 << 1;

fn read<'e>(event: &'e Event<'e>, steps: &mut Steps<'_>) -> Flow {
    let (payload, frame_type): (Payload<'e>, _) = (event.root(), event.frame_type);
    let index = payload.index();
    let ends = match frame_type {
        Some(BLOCK_DELTA) => {
            return payload.delta().map_or(Ok(()), |delta| read_delta(steps, delta, index));
        }
        Some(BLOCK_START) => {
            return payload.start().map_or(Ok(()), |start| start_block(steps, start, index));
        }
        Some(BLOCK_STOP) => return steps.close_index(index),
        Some(MESSAGE_START) => {
            return steps.step(|blocks, ops| {
                ops.begin_reply(blocks);
                ops.raise(Flags::RECOGNISED);
            });
        }
        Some(MESSAGE_STOP) => [STOPPED, HAD_METADATA],
        Some(_) => [HAD_METADATA, STOPPED],
        None if payload.reason().is_some() => {
            read_content(steps, payload)?;
            [Flags::MARKER, Flags::NONE]
        }
        None => return Ok(()),
    };
    steps.step(|blocks, ops| {
        let [own, other] = ends;
        ops.raise(Flags::RECOGNISED | own | Flags::MARKER.when(blocks.is(other)));
        ops.add(Op::Usage(payload.usage().map_or(Value::NONE, |usage| usage.value())));
        ops.stop(payload.reason(), REASONS);
    })
}

fn start_block(steps: &mut Steps<'_>, start: Start<'_>, index: Key) -> Flow {
    steps.step(|blocks, ops| {
        if let Some(call) = start.tool_use().filter(|it| !it.is_servers()) {
            let at = ops.begin_call(blocks, index, [call.id(), call.name()]);
            return ops.add(Op::Default(at, call.input()));
        }
        ops.claim_index(blocks, index);
        if let Some(call) = start.tool_use() {
            let at = open_opaque(blocks, ops, index, schema::TOOL_USE_TYPE);
            ops.add(Op::Mark(at, SERVERS_CALL, 0));
            ops.add(Op::Note(at, schema::USE_ID, call.id().value));
            ops.add(Op::Note(at, schema::USE_NAME, call.name().value));
            ops.add(Op::Note(at, schema::USE_TYPE, call.kind().value));
        } else if let Some(result) = start.tool_result() {
            ops.answer(blocks, result.id());
            let at = open_opaque(blocks, ops, index, schema::TOOL_RESULT_TYPE);
            ops.add(Op::Note(at, schema::RESULT_ID, result.id().value));
            ops.add(Op::Note(at, schema::RESULT_TYPE, result.kind()));
            ops.add(Op::Note(at, schema::RESULT_STATUS, result.status()));
        } else if let Some(image) = start.image() {
            let at = open_opaque(blocks, ops, index, schema::IMAGE_TYPE);
            ops.add(Op::Note(at, schema::IMAGE_FORMAT, image.format()));
        }
    })
}

fn open_opaque(blocks: &Blocks<'_>, ops: &mut Ops, index: Key, name: Value) -> Target {
    let at = ops.open(blocks, Kind::Opaque, index).at;
    ops.add(Op::Type(at, name));
    at
}

fn read_delta(steps: &mut Steps<'_>, delta: Delta<'_>, index: Key) -> Flow {
    let values = [
        (delta.text().text(), Kind::Text, None),
        (delta.reasoning().text(), Kind::Reasoning, None),
        (delta.signature(), Kind::Reasoning, Some(schema::SIGNATURE)),
        (delta.citation(), Kind::Text, Some(schema::CITATIONS)),
    ];
    for &(value, kind, member) in values.iter().filter(|(value, ..)| value.is_some()) {
        steps.step(|blocks, ops| {
            let at = ops.find_or_open(blocks, index, kind);
            ops.add_if(member.is_some(), Op::Start(at));
            ops.add(member.map_or(Op::Text(at, value), |member| Op::Note(at, member, value)));
        })?;
    }
    if let Some(call) = delta.tool_use() {
        steps.step(|blocks, ops| read_input(blocks, ops, call, index))?;
    }
    if let Some(image) = delta.image() {
        steps.step(|blocks, ops| read_image(blocks, ops, image, index))?;
    }
    for result in delta.results() {
        steps.step(|blocks, ops| {
            let block = blocks.open_on(index, Kind::Opaque).map(|it| it.at);
            let at =
                block.unwrap_or_else(|| open_opaque(blocks, ops, index, schema::TOOL_RESULT_TYPE));
            ops.add(Op::Note(at, schema::RESULT_CONTENT, result));
        })?;
    }
    add_redacted(steps, delta.redacted())
}

fn read_input(blocks: &Blocks<'_>, ops: &mut Ops, call: ToolUse<'_>, index: Key) {
    let servers = blocks.open_on(index, Kind::Opaque).filter(|it| it.is_marked(SERVERS_CALL));
    match (servers, blocks.open_on(index, Kind::ToolCall)) {
        (Some(block), None) => ops.add(Op::Note(block.at, schema::USE_INPUT, call.input().text())),
        (Some(_), Some(_)) => ops.add(Op::Fail(Doubt::Homeless)),
        (None, _) => ops.continue_call(blocks, index, [call.id(), call.name()], call.input()),
    }
}

/// Each source is base64 of its own, so those after the first cannot be joined to it.
fn read_image(blocks: &Blocks<'_>, ops: &mut Ops, image: Image<'_>, index: Key) {
    let block = blocks.open_on(index, Kind::Opaque);
    let at = block.map_or_else(|| open_opaque(blocks, ops, index, schema::IMAGE_TYPE), |it| it.at);
    let is_first = !block.is_some_and(|it| it.is_marked(HAS_SOURCE));
    let member = if is_first { schema::IMAGE_SOURCE } else { schema::IMAGE_SOURCES };
    ops.add(Op::Note(at, member, image.source()));
    ops.add(Op::Note(at, schema::IMAGE_ERROR, image.error()));
    ops.add_if(image.source().is_some(), Op::Mark(at, HAS_SOURCE, 0));
}

/// Each piece is a block, for the same reason.
fn add_redacted(steps: &mut Steps<'_>, redacted: Value) -> Flow {
    if !redacted.is_some() {
        return Ok(());
    }
    steps.step(|blocks, ops| {
        let at = open_opaque(blocks, ops, Key::NONE, schema::REDACTED_TYPE);
        ops.add(Op::Note(at, schema::REDACTED, redacted));
        ops.add(Op::Close(at));
    })
}

fn read_content(steps: &mut Steps<'_>, reply: Payload<'_>) -> Flow {
    for block in reply.content() {
        if block.reasoning().is_some() || block.signature().is_some() {
            steps.step(|blocks, ops| {
                let at = ops.open(blocks, Kind::Reasoning, Key::NONE).at;
                ops.add(Op::Start(at));
                ops.add(Op::Text(at, block.reasoning().text()));
                ops.add(Op::Note(at, schema::SIGNATURE, block.signature()));
                ops.add(Op::Close(at));
            })?;
        }
        add_redacted(steps, block.redacted())?;
        let texts = block.cited().chain([block.text()]).map(Value::text).filter(|it| it.is_some());
        let citations = block.citations().map(|it| (it, true));
        for (value, is_citation) in texts.map(|it| (it, false)).chain(citations) {
            steps.step(|blocks, ops| {
                let at = ops.latest_or_open(blocks, Kind::Text).at;
                let note = Op::Note(at, schema::CITATIONS, value);
                ops.add(if is_citation { note } else { Op::Text(at, value) });
            })?;
        }
        steps.step(|blocks, ops| {
            ops.close_prose(blocks);
            read_other_block(blocks, ops, block);
        })?;
    }
    Ok(())
}

fn read_other_block(blocks: &Blocks<'_>, ops: &mut Ops, block: Block<'_>) {
    if let Some(call) = block.tool_use().filter(|it| !it.is_servers()) {
        return ops.whole_call(blocks, [call.id(), call.name()], call.input());
    }
    block.tool_result().into_iter().for_each(|result| ops.answer(blocks, result.id()));
    let known = block.tool_use().map(|it| it.value()).or(block.tool_result().map(|it| it.value()));
    let data = known.unwrap_or(block.others().first()).when(!block.text().is_some());
    if data.is_some() {
        let at = ops.open(blocks, Kind::Opaque, Key::NONE).at;
        ops.add(Op::TypeByKey(at, block.value(), data));
        ops.add(Op::Whole(at, block.value()));
        ops.add(Op::Close(at));
    }
}

fn need(blocks: &Blocks<'_>, sight: &Sight<'_>, question: u8) -> Need {
    if question == schema::BLOCK {
        let is_text = sight.own::<Block<'_>>().text().is_some();
        return if is_text { Need::For(Keep::NOTHING) } else { Need::AsListed };
    }
    let is_delta = sight.root::<Payload<'_>>().delta().is_some();
    let is_call = is_delta && blocks.open_count(Kind::Opaque) == 0;
    if is_call { Need::For(Keep::CALLS) } else { Need::AsListed }
}
