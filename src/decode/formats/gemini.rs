//! Google's Gemini, on its own API and on Vertex AI.

use super::{Rules, partial_args};
use crate::block::Kind;
use crate::decode::Keep;
use crate::decode::read::{
    CODE, DETAIL, ERROR, EVENT_TYPE, Event, Field, Group, MESSAGE, Need, OTHER, Record, Row, fields,
};
use crate::decode::turn::{Block, Counts, Halt, Ledger, Note, Reason, Turn};
use crate::usage::Usage;

pub(super) static RULES: Rules = Rules {
    root: MESSAGE.or_path(RESPONSE),
    need,
    read,
    read_elements: read_parts,
    wind_up,
    usage,
    handle: "continuationToken",
    ..Rules::PLAIN
};

fields! { Field::OWN;
    PART, THOUGHT, DATA, CALL, WILL_CONTINUE, BLOCK_REASON, PARTIAL_ARG,
    pub(super) PATH, pub(super) VALUE, pub(super) NULL,
}

const RESPONSE: &[Row] = &[
    Row::choices("candidates", CANDIDATE),
    Row::object("usageMetadata", Field::USAGE, Keep::REPLAY, USAGE_KEYS),
    Row::text("modelVersion", Field::MODEL, Keep::REPLAY),
    Row::text("responseId", Field::RESPONSE_ID, Keep::REPLAY),
    Row::path("promptFeedback", &[Row::short("blockReason", BLOCK_REASON)]),
    ERROR,
    EVENT_TYPE,
    MESSAGE,
    DETAIL,
    CODE,
];
const CANDIDATE: &[Row] = &[
    Row::path("content", &[PARTS]),
    Row::short("index", Field::CHOICE_INDEX),
    Row::short("finishReason", Field::REASON),
    Row::text("continuationToken", Field::HANDLE, Keep::REPLAY),
];
const PARTS: Row =
    Row::object("parts", PART, Keep::REPLAY.with(Keep::OPAQUE), PART_KEYS).each().narrow();
const PART_KEYS: &[Row] = &[
    Row::text("text", Field::TEXT, Keep::TEXT.with(Keep::REASONING)).exact().narrow(),
    Row::short("thought", THOUGHT),
    Row::text("thoughtSignature", Field::SIGNATURE, Keep::NOTHING),
    Row::object("functionCall", CALL, Keep::NOTHING, CALL_KEYS),
    data("inlineData"),
    data("fileData"),
    data("executableCode"),
    data("codeExecutionResult"),
    data("toolCall"),
    data("toolResponse"),
    OTHER,
];
const CALL_KEYS: &[Row] = &[
    Row::name("name", Field::NAME, Keep::CALLS),
    Row::name("id", Field::ID, Keep::CALLS),
    Row::arguments("args", Keep::CALLS),
    Row::short("willContinue", WILL_CONTINUE),
    Row::object("partialArgs", PARTIAL_ARG, Keep::NOTHING, PARTIAL_ARG_KEYS).each().member(),
];
const PARTIAL_ARG_KEYS: &[Row] = &[
    Row::text("jsonPath", PATH, Keep::CALLS),
    Row::text("stringValue", VALUE, Keep::CALLS).exact(),
    Row::text("numberValue", VALUE, Keep::CALLS),
    Row::text("boolValue", VALUE, Keep::CALLS).exact(),
    Row::short("nullValue", NULL).exact(),
];
const USAGE_KEYS: &[Row] = &[
    Row::short("promptTokenCount", Field::INPUT),
    Row::short("candidatesTokenCount", Field::OUTPUT),
    Row::short("thoughtsTokenCount", Field::THOUGHTS),
    Row::short("cachedContentTokenCount", Field::CACHE_READ),
    Row::short("toolUsePromptTokenCount", Field::AUXILIARY),
];

/// A key that makes its part an opaque block.
const fn data(key: &'static str) -> Row {
    Row::json(key, DATA, Keep::NOTHING).steers()
}

const REASONS: &[(&str, Reason)] = &[
    ("STOP", Reason::Normal),
    ("MAX_TOKENS", Reason::Limit),
    ("CONTINUATION", Reason::Limit),
    ("SAFETY", Reason::Filtered),
    ("RECITATION", Reason::Filtered),
    ("BLOCKLIST", Reason::Filtered),
    ("PROHIBITED_CONTENT", Reason::Filtered),
    ("SPII", Reason::Filtered),
    ("MODEL_ARMOR", Reason::Filtered),
    ("IMAGE_SAFETY", Reason::Filtered),
    ("IMAGE_PROHIBITED_CONTENT", Reason::Filtered),
    ("IMAGE_RECITATION", Reason::Filtered),
];
const NO_REASONS: &[(&str, ())] = &[
    ("FINISH_REASON_UNSPECIFIED", ()),
    ("BLOCK_REASON_UNSPECIFIED", ()),
    ("BLOCKED_REASON_UNSPECIFIED", ()),
];

fn need(_: &Ledger, event: &Event<'_, '_>, field: Field) -> Need {
    match field {
        PART if event.object().has(event.scratch, DATA) => Need::For(Keep::OPAQUE),
        Field::TEXT if event.object().has(event.scratch, THOUGHT) => Need::For(Keep::REASONING),
        _ => Need::AsListed,
    }
}

fn read(turn: &mut Turn<'_>, event: Group) -> Result<(), Halt> {
    turn.take_identity(event)?;
    if event.has(&turn.scratch, Field::INPUT) {
        turn.ledger.counts = Counts::NONE;
    }
    // Vertex AI sends usage with no count in it.
    if event.may_have(Field::INPUT.bit() | Field::OUTPUT.bit() | Field::THOUGHTS.bit()) {
        turn.take_usage(event, false)?;
    }
    read_parts(turn, event)?;
    let reason = |turn: &Turn<'_>, field| {
        let given = event.get(&turn.scratch, field);
        given.filter(|given| turn.scratch.look_up(given.raw, NO_REASONS).is_none())
    };
    if let Some(blocked) = reason(turn, BLOCK_REASON) {
        turn.stop_for(Some(blocked.raw), Reason::Filtered)?;
    }
    turn.stop(reason(turn, Field::REASON), REASONS)
}

fn read_parts(turn: &mut Turn<'_>, parts: Group) -> Result<(), Halt> {
    let mut rest = parts;
    while let Some(record) = rest.next(&turn.scratch, PART) {
        let (part, scratch) = (parts.inside(record), &turn.scratch);
        let text = part.string(scratch, Field::TEXT);
        let call = part.get(scratch, CALL);
        let unknown = part.get(scratch, Field::OTHER).filter(|_| text.is_none() && call.is_none());
        let data = part.get(scratch, DATA).or(unknown);
        let text = text.filter(|text| text.cut || text.raw.len > 2);
        let is_prose = call.is_none() && data.is_none();
        if text.is_some() || (is_prose && part.has(scratch, Field::SIGNATURE)) {
            read_prose(turn, part, text, is_prose.then_some(record))?;
        }
        if let Some(call) = call {
            read_call(turn, record, part, part.inside(call))?;
        } else if let Some(data) = data {
            close_prose(turn)?;
            let key = (!record.cut).then(|| turn.scratch.key_of(record, data));
            let mut block = turn.open_opaque(0, key)?;
            turn.note_opaque(&mut block, record, part)?;
            turn.close(&mut block)?;
        }
    }
    Ok(())
}

/// `own` is the part, unless its other members belong to a call or to data.
fn read_prose(
    turn: &mut Turn<'_>,
    part: Group,
    text: Option<Record>,
    own: Option<Record>,
) -> Result<(), Halt> {
    let thought = part.get(&turn.scratch, THOUGHT);
    let is_thought = thought.is_some_and(|flag| turn.scratch.get(flag.raw) == b"true");
    let kind = if is_thought { Kind::Reasoning } else { Kind::Text };
    let mut block = match open_prose(turn) {
        Some(block) if block.kind == kind => block,
        _ => close_prose(turn).and_then(|()| turn.open(kind, 0))?,
    };
    if let Some(text) = text {
        turn.add(&mut block, text)?;
    }
    let is_signed = part.has(&turn.scratch, Field::SIGNATURE);
    if let Some(own) = own.filter(|_| is_signed || part.has(&turn.scratch, Field::OTHER)) {
        turn.start(&mut block)?;
        turn.note_base(&mut block, own, Field::TEXT.bit())?;
    }
    if is_signed { turn.close(&mut block) } else { Ok(()) }
}

fn open_prose(turn: &Turn<'_>) -> Option<Block> {
    turn.find(|block| block.is_open() && block.kind.is_prose())
}

fn close_prose(turn: &mut Turn<'_>) -> Result<(), Halt> {
    open_prose(turn).map_or(Ok(()), |mut block| turn.close(&mut block))
}

fn read_call(turn: &mut Turn<'_>, record: Record, part: Group, call: Group) -> Result<(), Halt> {
    let scratch = &turn.scratch;
    let (id, name) = (call.with_key(scratch, Field::ID), call.get(scratch, Field::NAME));
    let arguments = call.get(scratch, Field::ARGUMENTS);
    let is_same = |open: &Block| id.is_some_and(|(_, key)| key == open.id_key);
    let mut block = match turn.latest(Kind::ToolCall) {
        Some(mut open) if name.is_none() || is_same(&open) => {
            let signature = part.get(scratch, Field::SIGNATURE);
            turn.note_value(&mut open, Note::ThoughtSignature, signature)?;
            open
        }
        Some(_) => return Err(turn.malformed("a tool call began before the last one ended")),
        None if name.is_none() && arguments.is_none() && !call.has(scratch, PARTIAL_ARG) => {
            return Ok(());
        }
        None => {
            close_prose(turn)?;
            let mut block = turn.open(Kind::ToolCall, 0)?;
            let streamed = [Field::TEXT, Field::ARGUMENTS, Field::LIST, WILL_CONTINUE];
            turn.note_base(&mut block, record, Field::set(&streamed))?;
            block
        }
    };
    turn.identify(&mut block, id, name)?;
    turn.note_snapshot(&mut block, arguments)?;
    let mut rest = call;
    while let Some(partial) = rest.next(&turn.scratch, PARTIAL_ARG) {
        partial_args::add(turn, &mut block, call.inside(partial))?;
    }
    if call.has(&turn.scratch, WILL_CONTINUE) {
        return Ok(());
    }
    partial_args::end(turn, &mut block)?;
    turn.close(&mut block)
}

fn wind_up(turn: &mut Turn<'_>) -> Result<(), Halt> {
    turn.ledger.progress.unfinished_call = turn.latest(Kind::ToolCall).is_some();
    Ok(())
}

fn usage(counts: &Counts) -> Usage {
    let sum = |first, second| counts.or_zero(first).saturating_add(counts.or_zero(second));
    let input = sum(Field::INPUT, Field::AUXILIARY);
    Usage {
        input_tokens: input.saturating_sub(counts.or_zero(Field::CACHE_READ)),
        output_tokens: sum(Field::OUTPUT, Field::THOUGHTS),
        ..counts.as_given()
    }
}
