//! OpenAI's Chat Completions, and the servers that imitate it.

use super::Rules;
use crate::block::Kind;
use crate::decode::Keep;
use crate::decode::read::{
    CODE, DETAIL, ERROR, EVENT_TYPE, Event, Field, Group, MESSAGE, Need, OTHER, Record, Row, TYPE,
    fields,
};
use crate::decode::scratch::{Lane, Span};
use crate::decode::turn::{Block, Counts, Flags, Halt, Ledger, Note, Reason, Turn};
use crate::usage::Usage;

pub(super) static RULES: Rules = Rules {
    root: MESSAGE.or_path(CHUNK),
    need,
    read,
    read_elements: |turn, elements| read_delta(turn, elements, false),
    wind_up,
    usage,
    ends_at_done: true,
    ..Rules::PLAIN
};

fields! { Field::OWN;
    DELTA, WHOLE_MESSAGE, REFUSAL, OTHER_REASONING, REASONING_DETAIL, PART, PART_TEXT, THINKING,
    ENCRYPTED, CALL, FUNCTION, CUSTOM, CUSTOM_INPUT, CALL_EXTRA, EXTRA, ANNOTATION,
}

const CHUNK: &[Row] = &[
    Row::choices("choices", CHOICE),
    Row::text("id", Field::RESPONSE_ID, Keep::REPLAY),
    Row::text("model", Field::MODEL, Keep::REPLAY),
    USAGE,
    Row::path("x_groq", &[USAGE, ERROR]),
    ERROR,
    EVENT_TYPE,
    MESSAGE,
    DETAIL,
    CODE,
];
const CHOICE: &[Row] = &[
    Row::short("index", Field::CHOICE_INDEX),
    Row::object("delta", DELTA, Keep::NOTHING, DELTA_KEYS),
    Row::short("finish_reason", Field::REASON),
    Row::object("message", WHOLE_MESSAGE, Keep::NOTHING, DELTA_KEYS).ask(),
    USAGE,
    ERROR,
];
const DELTA_KEYS: &[Row] = &[
    Row::text("content", Field::TEXT, Keep::TEXT).or_object(PART, Keep::OPAQUE, PART_KEYS).each(),
    Row::text("reasoning_content", Field::REASONING, Keep::REASONING),
    Row::text("reasoning", OTHER_REASONING, Keep::REASONING),
    Row::object("tool_calls", CALL, Keep::REPLAY, CALL_KEYS).each(),
    Row::text("refusal", REFUSAL, Keep::TEXT),
    Row::object("reasoning_details", REASONING_DETAIL, Keep::REPLAY, DETAIL_KEYS).each(),
    Row::object("thinking_blocks", REASONING_DETAIL, Keep::REPLAY, DETAIL_KEYS).each(),
    Row::object("function_call", CALL, Keep::NOTHING, FUNCTION_KEYS),
    Row::object("images", PART, Keep::OPAQUE, PART_KEYS).each(),
    Row::json("annotations", ANNOTATION, Keep::REPLAY).each(),
    Row::json("extra_content", EXTRA, Keep::REPLAY),
];
const PART_KEYS: &[Row] = &[
    TYPE,
    Row::text("text", PART_TEXT, Keep::TEXT),
    Row::text("refusal", PART_TEXT, Keep::TEXT),
    Row::text("thinking", THINKING, Keep::REASONING)
        .or_path(&[Row::text("text", THINKING, Keep::REASONING)])
        .each(),
    Row::text("signature", Field::SIGNATURE, Keep::REPLAY),
];
const DETAIL_KEYS: &[Row] = &[
    Row::short("type", Field::TYPE),
    Row::short("index", Field::INDEX),
    Row::text("text", THINKING, Keep::REASONING),
    Row::text("summary", THINKING, Keep::REASONING),
    Row::text("thinking", THINKING, Keep::REASONING),
    Row::text("signature", Field::SIGNATURE, Keep::NOTHING),
    Row::text("data", ENCRYPTED, Keep::NOTHING),
];
const CALL_KEYS: &[Row] = &[
    Row::short("index", Field::INDEX),
    Row::object("function", FUNCTION, Keep::NOTHING, FUNCTION_KEYS),
    Row::name("id", Field::ID, Keep::CALLS.with(Keep::OPAQUE)),
    Row::short("type", Field::TYPE),
    Row::object("custom", CUSTOM, Keep::NOTHING, CUSTOM_KEYS),
    Row::json("extra_content", CALL_EXTRA, Keep::NOTHING),
    OTHER,
];
const FUNCTION_KEYS: &[Row] =
    &[Row::arguments("arguments", Keep::CALLS), Row::name("name", Field::NAME, Keep::CALLS)];
const CUSTOM_KEYS: &[Row] =
    &[Row::text("input", CUSTOM_INPUT, Keep::OPAQUE), Row::name("name", Field::NAME, Keep::OPAQUE)];
const USAGE: Row = Row::object("usage", Field::USAGE, Keep::REPLAY, USAGE_KEYS);
const USAGE_KEYS: &[Row] = &[
    Row::short("prompt_tokens", Field::INPUT),
    Row::short("completion_tokens", Field::OUTPUT),
    Row::short("total_tokens", Field::AUXILIARY),
    Row::path("prompt_tokens_details", USAGE_DETAILS),
    Row::path("completion_tokens_details", &[REASONING_TOKENS]),
    REASONING_TOKENS,
    Row::short("cached_tokens", Field::CACHE_READ),
    Row::short("num_cached_tokens", Field::CACHE_READ),
    Row::short("prompt_cache_hit_tokens", Field::CACHE_READ),
    Row::short("cache_read_input_tokens", Field::CACHE_READ),
    Row::short("cache_creation_input_tokens", Field::CACHE_WRITE),
];
const USAGE_DETAILS: &[Row] = &[
    Row::short("cached_tokens", Field::CACHE_READ),
    Row::short("cache_write_tokens", Field::CACHE_WRITE),
    Row::short("cache_creation_tokens", Field::CACHE_WRITE),
    Row::short("cache_creation_input_tokens", Field::CACHE_WRITE),
];
const REASONING_TOKENS: Row = Row::short("reasoning_tokens", Field::THOUGHTS);

const REASONS: &[(&str, Reason)] = &[
    ("stop", Reason::Normal),
    ("tool_calls", Reason::Normal),
    ("function_call", Reason::Normal),
    ("eos", Reason::Normal),
    ("length", Reason::Limit),
    ("model_length", Reason::Limit),
    ("content_filter", Reason::Filtered),
    ("refusal", Reason::Filtered),
    ("sensitive", Reason::Filtered),
];

/// The block is a function call or a custom call.
const IS_CALL: Flags = Flags::own(0);
/// The reasoning block has its signature or its encrypted data.
const SEALED: Flags = Flags::own(1);
/// The block's replay entry has its base.
const DESCRIBED: Flags = Flags::own(2);

/// Beside deltas, a `message` only repeats them.
fn need(ledger: &Ledger, event: &Event<'_, '_>, _message: Field) -> Need {
    if ledger.progress.streamed || event.may_have(DELTA) { Need::Nothing } else { Need::AsListed }
}

fn read(turn: &mut Turn<'_>, event: Group) -> Result<(), Halt> {
    turn.take_identity(event)?;
    turn.take_usage(event, false)?;
    let mut rest = event;
    while let Some(delta) = rest.next(&turn.scratch, DELTA) {
        turn.ledger.progress.streamed = true;
        read_delta(turn, event.inside(delta), false)?;
    }
    let message = event.get(&turn.scratch, WHOLE_MESSAGE);
    if let Some(message) = message.filter(|_| !turn.ledger.progress.streamed) {
        read_delta(turn, event.inside(message), true)?;
        turn.ledger.progress.marker = turn.ledger.progress.is_bare;
    }
    turn.stop(event.get(&turn.scratch, Field::REASON), REASONS)
}

// The rarer steps are never inlined, so that their frames are not on the stack at once.

/// The order here, and not that of the keys, is the order of new blocks.
fn read_delta(turn: &mut Turn<'_>, delta: Group, is_whole: bool) -> Result<(), Halt> {
    let reasoning = |field| delta.string(&turn.scratch, field);
    let mut reasoning = reasoning(Field::REASONING).or_else(|| reasoning(OTHER_REASONING));
    if delta.may_have(REASONING_DETAIL.bit()) {
        read_details(turn, delta, &mut reasoning)?;
    }
    if let Some(text) = reasoning {
        turn.add_prose(Kind::Reasoning, text)?;
    }
    let mut rest = delta;
    while let Some(text) = rest.next(&turn.scratch, Field::TEXT) {
        turn.add_prose(Kind::Text, text)?;
    }
    let mut rest = delta;
    while let Some(part) = rest.next(&turn.scratch, PART) {
        read_part(turn, part, delta.inside(part))?;
    }
    if delta.may_have(REFUSAL.bit() | ANNOTATION.bit() | EXTRA.bit()) {
        read_rarities(turn, delta)?;
    }
    let mut rest = delta;
    while let Some(call) = rest.next(&turn.scratch, CALL) {
        read_call(turn, call, delta.inside(call), is_whole)?;
    }
    Ok(())
}

/// Each detail is a block of its own, so that each keeps its signature.
/// `plain` is the same text under another key, which takes the place of the details' own.
#[inline(never)]
fn read_details(turn: &mut Turn<'_>, delta: Group, plain: &mut Option<Record>) -> Result<(), Halt> {
    let (mut rest, has_plain) = (delta, plain.is_some());
    while let Some(record) = rest.next(&turn.scratch, REASONING_DETAIL) {
        let detail = delta.inside(record);
        let has_text = detail.string(&turn.scratch, THINKING).is_some();
        if !has_text && !is_sealed(turn, detail) {
            continue;
        }
        if let Some(text) = plain.take_if(|_| !has_text) {
            turn.add_prose(Kind::Reasoning, text)?;
        }
        if is_another_detail(turn, detail) {
            turn.close_latest(Kind::Reasoning)?;
        }
        describe_reasoning(turn, record, detail)?;
        let text = if has_plain { plain.take() } else { detail.get(&turn.scratch, THINKING) };
        if let Some(text) = text {
            turn.add_prose(Kind::Reasoning, text)?;
        }
        if detail.has(&turn.scratch, ENCRYPTED) {
            turn.close_latest(Kind::Reasoning)?;
        }
    }
    Ok(())
}

fn is_sealed(turn: &Turn<'_>, detail: Group) -> bool {
    detail.has(&turn.scratch, Field::SIGNATURE) || detail.has(&turn.scratch, ENCRYPTED)
}

fn detail_keys(turn: &Turn<'_>, detail: Group) -> (u64, u64) {
    let key = |field| detail.key(&turn.scratch, field).unwrap_or(0);
    (key(Field::INDEX), key(Field::TYPE))
}

/// Whether the detail cannot continue the open reasoning block.
#[inline(never)]
fn is_another_detail(turn: &Turn<'_>, detail: Group) -> bool {
    turn.latest(Kind::Reasoning).is_some_and(|block| {
        let is_other = (block.id_key, block.other_key) != detail_keys(turn, detail);
        (block.is(DESCRIBED) && is_other)
            || block.is(SEALED)
            || detail.has(&turn.scratch, ENCRYPTED)
    })
}

#[inline(never)]
fn describe_reasoning(turn: &mut Turn<'_>, record: Record, detail: Group) -> Result<(), Halt> {
    let mut block = turn.latest_or_open(Kind::Reasoning)?;
    turn.start(&mut block)?;
    if !block.is(DESCRIBED) {
        turn.note_base(&mut block, record, THINKING.bit())?;
    }
    turn.note_value(&mut block, Note::Signature, detail.get(&turn.scratch, Field::SIGNATURE))?;
    (block.id_key, block.other_key) = detail_keys(turn, detail);
    block.set(DESCRIBED, true);
    block.set(SEALED, is_sealed(turn, detail));
    turn.save(&block)
}

#[cold]
#[inline(never)]
fn read_rarities(turn: &mut Turn<'_>, delta: Group) -> Result<(), Halt> {
    if let Some(text) = delta.get(&turn.scratch, REFUSAL) {
        turn.add_prose(Kind::Text, text)?;
    }
    for (field, note) in [(ANNOTATION, Note::Annotations), (EXTRA, Note::ExtraContent)] {
        let mut rest = delta;
        while let Some(value) = rest.next(&turn.scratch, field) {
            note_on_prose(turn, Kind::Text, note, value)?;
        }
    }
    Ok(())
}

#[inline(never)]
fn read_part(turn: &mut Turn<'_>, record: Record, part: Group) -> Result<(), Halt> {
    const PROSE: &[(&str, ())] = &[("text", ()), ("refusal", ()), ("thinking", ())];
    let part_type = part.get(&turn.scratch, Field::TYPE);
    if let Some(name) = part_type.filter(|name| turn.scratch.look_up(name.raw, PROSE).is_none()) {
        open_opaque_part(turn, record, part, name.raw)?;
        return turn.close_latest(Kind::Opaque);
    }
    for (field, kind) in [(THINKING, Kind::Reasoning), (PART_TEXT, Kind::Text)] {
        let mut rest = part;
        while let Some(text) = rest.next(&turn.scratch, field) {
            turn.add_prose(kind, text)?;
        }
    }
    if let Some(signature) = part.get(&turn.scratch, Field::SIGNATURE) {
        note_on_prose(turn, Kind::Reasoning, Note::Signature, signature)?;
        turn.close_latest(Kind::Reasoning)?;
    }
    Ok(())
}

#[inline(never)]
fn open_opaque_part(
    turn: &mut Turn<'_>,
    record: Record,
    part: Group,
    name: Span,
) -> Result<(), Halt> {
    let mut block = turn.open_opaque(0, Some(name))?;
    turn.note_opaque(&mut block, record, part)
}

#[inline(never)]
fn note_on_prose(turn: &mut Turn<'_>, kind: Kind, note: Note, value: Record) -> Result<(), Halt> {
    let mut block = turn.latest_or_open(kind)?;
    if note == Note::Signature {
        turn.start(&mut block)?;
    }
    turn.note_value(&mut block, note, Some(value))
}

#[inline(never)]
fn read_call(turn: &mut Turn<'_>, record: Record, call: Group, is_whole: bool) -> Result<(), Halt> {
    let continued = if is_whole { None } else { continued_call(turn, call) };
    let Some(mut block) = continued.map_or_else(|| open_call(turn, call), |it| Ok(Some(it)))?
    else {
        return Ok(());
    };
    identify(turn, &mut block, call)?;
    if block.kind == Kind::Opaque {
        turn.start(&mut block)?;
        turn.note_value(&mut block, Note::CustomInput, call.get(&turn.scratch, CUSTOM_INPUT))?;
    } else if let Some(arguments) = call.get(&turn.scratch, Field::ARGUMENTS) {
        turn.add(&mut block, arguments)?;
    }
    if !block.is(DESCRIBED) && call.has(&turn.scratch, Field::OTHER) {
        block.set(DESCRIBED, true);
        let known = &[Field::INDEX, Field::ID, Field::TYPE, FUNCTION, CUSTOM];
        turn.note_base(&mut block, record, Field::set(known))?;
    }
    turn.note_value(&mut block, Note::ExtraContent, call.get(&turn.scratch, CALL_EXTRA))
}

/// An empty fragment opens no call.
#[inline(never)]
fn open_call(turn: &mut Turn<'_>, call: Group) -> Result<Option<Block>, Halt> {
    let scratch = &turn.scratch;
    let index = call.key(scratch, Field::INDEX).unwrap_or(0);
    if call.is(scratch, Field::TYPE, "custom") || call.has(scratch, CUSTOM_INPUT) {
        let name = turn.literal(b"\"custom\"")?;
        turn.ledger.progress.needs_action = true;
        return turn.open_opaque(index, Some(name)).map(Some);
    }
    let says_something =
        [Field::ID, Field::NAME, Field::ARGUMENTS].iter().any(|&it| call.has(scratch, it));
    if says_something { turn.open(Kind::ToolCall, index).map(Some) } else { Ok(None) }
}

#[inline(never)]
fn identify(turn: &mut Turn<'_>, block: &mut Block, call: Group) -> Result<(), Halt> {
    let (id, name) =
        (call.with_key(&turn.scratch, Field::ID), call.get(&turn.scratch, Field::NAME));
    if id.is_none() && name.is_none() && block.is(IS_CALL) {
        return Ok(());
    }
    block.set(IS_CALL, true);
    block.other_key = call.key(&turn.scratch, Field::NAME).unwrap_or(block.other_key);
    if block.kind == Kind::ToolCall {
        return turn.identify(block, id, name);
    }
    turn.note_value(block, Note::CustomName, name)?;
    if let Some((id, key)) = id.filter(|_| block.id_key == 0) {
        block.id_key = key;
        turn.note_value(block, Note::Id, Some(id))?;
    }
    turn.save(block)
}

/// The call that a fragment continues.
#[inline(never)]
fn continued_call(turn: &Turn<'_>, call: Group) -> Option<Block> {
    let key = |field| call.key(&turn.scratch, field).unwrap_or(0);
    let (index, id, name) = (key(Field::INDEX), key(Field::ID), key(Field::NAME));
    let find =
        |id: u64| turn.find_indexed(index, |it| it.is(IS_CALL) && (id == 0 || it.id_key == id));
    let call = find(id).or_else(|| find(0))?;
    let differs = |known: u64, given: u64| known != 0 && given != 0 && known != given;
    let is_another = differs(call.other_key, name) || (name != 0 && differs(call.id_key, id));
    (!is_another).then_some(call)
}

fn wind_up(turn: &mut Turn<'_>) -> Result<(), Halt> {
    let has_bare_call = turn.find(Block::is_bare_call).is_some();
    let progress = &mut turn.ledger.progress;
    let is_vouched_for = progress.marker && progress.reason.is_some();
    progress.unfinished_call = (has_bare_call || progress.forgot_bare_call) && !is_vouched_for;
    turn.for_each_open(&mut |turn, block| {
        if block.kind != Kind::Opaque || !block.is(Flags::KEPT) {
            return Ok(());
        }
        let start = turn.literal(b"{\"name\":")?.start;
        let name = turn.last_note(block, Note::CustomName);
        turn.write_strings(block, Note::Snapshot, name, Lane::OUT)?;
        turn.literal(b",\"input\":")?;
        turn.write_strings(block, Note::CustomInput, None, Lane::OUT)?;
        turn.literal(b"}")?;
        turn.note(block, Note::Custom, turn.scratch.since(Lane::OUT, start))
    })
}

fn usage(counts: &Counts) -> Usage {
    let mut usage = counts.less_cache();
    let with_reasoning = usage.output_tokens.saturating_add(counts.or_zero(Field::THOUGHTS));
    let total = counts.or_zero(Field::INPUT).saturating_add(with_reasoning);
    if counts.get(Field::AUXILIARY) == Some(total) {
        usage.output_tokens = with_reasoning;
    }
    usage
}
