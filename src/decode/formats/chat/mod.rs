//! OpenAI's Chat Completions, and the servers that imitate it.

mod calls;
mod reasoning;

use self::calls::{read_call, wind_up};
use self::reasoning::read_details;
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
    if let Some(message) = whole_message(turn, event) {
        read_delta(turn, message, true)?;
        turn.ledger.progress.marker = turn.ledger.progress.is_bare;
    }
    read_reason(turn, event)
}

#[inline(never)]
fn whole_message(turn: &Turn<'_>, event: Group) -> Option<Group> {
    let message =
        event.get(&turn.scratch, WHOLE_MESSAGE).filter(|_| !turn.ledger.progress.streamed);
    message.map(|message| event.inside(message))
}

#[inline(never)]
fn read_reason(turn: &mut Turn<'_>, event: Group) -> Result<(), Halt> {
    turn.stop(event.get(&turn.scratch, Field::REASON), REASONS)
}

// The rarer steps are never inlined, so that their frames are not on the stack at once.

/// The order here, and not that of the keys, is the order of new blocks.
fn read_delta(turn: &mut Turn<'_>, delta: Group, is_whole: bool) -> Result<(), Halt> {
    read_prose(turn, delta)?;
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

#[inline(never)]
fn read_prose(turn: &mut Turn<'_>, delta: Group) -> Result<(), Halt> {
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
    Ok(())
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

fn usage(counts: &Counts) -> Usage {
    let mut usage = counts.less_cache();
    let with_reasoning = usage.output_tokens.saturating_add(counts.or_zero(Field::THOUGHTS));
    let total = counts.or_zero(Field::INPUT).saturating_add(with_reasoning);
    if counts.get(Field::AUXILIARY) == Some(total) {
        usage.output_tokens = with_reasoning;
    }
    usage
}
