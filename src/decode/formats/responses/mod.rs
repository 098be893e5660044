//! OpenAI's Responses.

mod item;
mod need;

use self::item::{Item, read_output};
use self::need::need;
use super::{Rules, need_whole};
use crate::block::Kind;
use crate::decode::Keep;
use crate::decode::read::{
    CODE, DETAIL, ERROR, EVENT_TYPE, Event, Field, Group, MESSAGE, Need, Record, Row, TYPE, fields,
};
use crate::decode::scratch::Scratch;
use crate::decode::turn::{Block, Counts, Flags, Halt, Ledger, Note, Reason, Turn};

pub(super) static RULES: Rules = Rules {
    root: MESSAGE.or_path(EVENT),
    need,
    read,
    read_elements: read_output,
    wind_up,
    usage: Counts::less_cache,
    ..Rules::PLAIN
};

fields! { Field::OWN;
    ITEM, OUTPUT_ITEM, ITEM_ID, PART_INDEX, DELTA, FINAL, STATUS, ITEM_STATUS, SUMMARY,
    CONTAINER, EXECUTION,
}

const CONTENT: Keep = Keep::TEXT.with(Keep::REASONING).with(Keep::CALLS).with(Keep::OPAQUE);
const REPLAY_OR_OPAQUE: Keep = Keep::REPLAY.with(Keep::OPAQUE);

/// A reply that is not streamed is a response at the top.
const EVENT: &[Row] = &[
    EVENT_TYPE,
    Row::json("delta", DELTA, CONTENT).narrow(),
    Row::name("item_id", ITEM_ID, Keep::CALLS),
    Row::short("output_index", Field::INDEX),
    Row::short("content_index", PART_INDEX),
    Row::short("summary_index", PART_INDEX),
    Row::object("item", ITEM, REPLAY_OR_OPAQUE, ITEM_KEYS).ask(),
    Row::text("text", FINAL, CONTENT).ask(),
    Row::text("refusal", FINAL, CONTENT).ask(),
    Row::json("arguments", FINAL, CONTENT).ask(),
    Row::name("call_id", Field::ID, Keep::CALLS),
    Row::path("response", &[ID, MODEL, RESPONSE_STATUS, OUTPUT, USAGE, INCOMPLETE, ERROR]),
    ID,
    MODEL,
    RESPONSE_STATUS,
    OUTPUT,
    USAGE,
    INCOMPLETE,
    ERROR,
    MESSAGE,
    DETAIL,
    CODE,
];
const ID: Row = Row::text("id", Field::RESPONSE_ID, Keep::REPLAY);
const MODEL: Row = Row::text("model", Field::MODEL, Keep::REPLAY);
const RESPONSE_STATUS: Row = Row::short("status", STATUS);
const OUTPUT: Row = Row::object("output", OUTPUT_ITEM, REPLAY_OR_OPAQUE, ITEM_KEYS).each().ask();
const INCOMPLETE: Row = Row::path("incomplete_details", &[Row::short("reason", Field::REASON)]);
const USAGE: Row = Row::object("usage", Field::USAGE, Keep::REPLAY, USAGE_KEYS);
const USAGE_KEYS: &[Row] = &[
    Row::short("input_tokens", Field::INPUT),
    Row::short("output_tokens", Field::OUTPUT),
    Row::path("input_tokens_details", CACHE_KEYS),
    Row::path("output_tokens_details", &[Row::short("reasoning_tokens", Field::THOUGHTS)]),
];
const CACHE_KEYS: &[Row] = &[
    Row::short("cached_tokens", Field::CACHE_READ),
    Row::short("cache_write_tokens", Field::CACHE_WRITE),
];
const ITEM_KEYS: &[Row] = &[
    TYPE,
    Row::name("id", ITEM_ID, Keep::CALLS),
    Row::name("call_id", Field::ID, Keep::CALLS),
    Row::name("name", Field::NAME, Keep::CALLS),
    Row::arguments("arguments", Keep::CALLS).ask(),
    Row::short("status", ITEM_STATUS),
    Row::path("content", PART_KEYS).each(),
    Row::path("summary", &[Row::text("text", SUMMARY, Keep::REASONING).ask()]).each(),
    Row::path("environment", &[Row::text("container_id", CONTAINER, Keep::NOTHING)]),
    Row::short("execution", EXECUTION),
];
const PART_KEYS: &[Row] = &[
    Row::text("text", Field::TEXT, Keep::TEXT.with(Keep::REASONING)).ask(),
    Row::text("refusal", Field::TEXT, Keep::TEXT).ask(),
];

#[derive(Clone, Copy)]
enum Type {
    /// The item's kind, and where in the item the content stands.
    Delta(Kind, Field),
    Final(Kind, Field),
    OpaqueDelta(Note),
    ItemAdded,
    ItemDone,
    Progress,
    Completed,
    Incomplete,
    Failed,
}

const TYPES: &[(&str, Type)] = &[
    ("response.output_text.delta", Type::Delta(Kind::Text, Field::TEXT)),
    ("response.reasoning_summary_text.delta", Type::Delta(Kind::Reasoning, SUMMARY)),
    ("response.reasoning_text.delta", Type::Delta(Kind::Reasoning, Field::TEXT)),
    ("response.function_call_arguments.delta", Type::Delta(Kind::ToolCall, Field::ARGUMENTS)),
    ("response.reasoning.delta", Type::Delta(Kind::Reasoning, Field::TEXT)),
    ("response.refusal.delta", Type::Delta(Kind::Text, Field::TEXT)),
    ("response.code_interpreter_call_code.delta", Type::OpaqueDelta(Note::Code)),
    ("response.custom_tool_call_input.delta", Type::OpaqueDelta(Note::InputText)),
    ("response.mcp_call_arguments.delta", Type::OpaqueDelta(Note::Arguments)),
    ("response.output_item.added", Type::ItemAdded),
    ("response.output_item.done", Type::ItemDone),
    ("response.output_text.done", Type::Final(Kind::Text, Field::TEXT)),
    ("response.refusal.done", Type::Final(Kind::Text, Field::TEXT)),
    ("response.reasoning_summary_text.done", Type::Final(Kind::Reasoning, SUMMARY)),
    ("response.reasoning_text.done", Type::Final(Kind::Reasoning, Field::TEXT)),
    ("response.reasoning.done", Type::Final(Kind::Reasoning, Field::TEXT)),
    ("response.function_call_arguments.done", Type::Final(Kind::ToolCall, Field::ARGUMENTS)),
    ("response.created", Type::Progress),
    ("response.in_progress", Type::Progress),
    ("response.queued", Type::Progress),
    ("response.completed", Type::Completed),
    ("response.incomplete", Type::Incomplete),
    ("response.failed", Type::Failed),
];
const KINDS: &[(&str, Kind)] =
    &[("message", Kind::Text), ("reasoning", Kind::Reasoning), ("function_call", Kind::ToolCall)];
const REASONS: &[(&str, Reason)] = &[
    ("max_output_tokens", Reason::Limit),
    ("max_tokens", Reason::Limit),
    ("content_filter", Reason::Filtered),
];

/// When the client must run an item.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Runs {
    Always,
    WithoutContainer,
    IfItSaysSo,
}

const CLIENT_RUN: &[(&str, Runs)] = &[
    ("custom_tool_call", Runs::Always),
    ("computer_call", Runs::Always),
    ("local_shell_call", Runs::Always),
    ("apply_patch_call", Runs::Always),
    ("mcp_approval_request", Runs::Always),
    ("shell_call", Runs::WithoutContainer),
    ("tool_search_call", Runs::IfItSaysSo),
];

const HAD_DELTA: Flags = Flags::own(0);
/// Where the block's text stands in its item: in the summary, and in more than one part.
const IN_SUMMARY: Flags = Flags::own(1);
const IN_SEVERAL: Flags = Flags::own(2);
const RUN_BY_CLIENT: Flags = Flags::own(3);

/// How an event names its item. A key is 0 where it has none.
#[derive(Clone, Copy)]
struct Names {
    index: u64,
    item_id: u64,
    call_id: u64,
}

impl Names {
    fn of(scratch: &Scratch<'_>, index: Option<u64>, keys: Group) -> Self {
        let [item_id, call_id] = [ITEM_ID, Field::ID].map(|it| keys.key(scratch, it).unwrap_or(0));
        Self { index: index.unwrap_or(0), item_id, call_id }
    }

    fn fit_id(self, block: &Block) -> bool {
        let is_named = |key: u64| key != 0 && (key == block.id_key || key == block.other_key);
        is_named(self.item_id) || is_named(self.call_id)
    }

    /// The item with this index, else the one with this id.
    fn find_named(self, ledger: &Ledger, scratch: &Scratch<'_>, kind: Kind) -> Option<Block> {
        let find = |test: &dyn Fn(&Block) -> bool| {
            ledger.progress.find_indexed(scratch, self.index, |it| it.kind == kind && test(it))
        };
        let by_id = (self.item_id | self.call_id != 0).then(|| find(&|block| self.fit_id(block)));
        by_id.flatten().or_else(|| (self.index != 0).then(|| find(&|_| true))?)
    }

    /// Like [`find_named`](Self::find_named), but with no index, the latest open item will do.
    fn find(self, turn: &Turn<'_>, kind: Kind) -> Option<Block> {
        let latest = || turn.latest(kind).filter(|it| self.index == 0 || it.index_key == 0);
        self.find_named(turn.ledger, &turn.scratch, kind).or_else(latest)
    }

    fn open(self, turn: &mut Turn<'_>, kind: Kind) -> Result<Block, Halt> {
        let mut block = turn.open(kind, self.index)?;
        block.other_key = self.item_id;
        turn.save(&block)?;
        Ok(block)
    }
}

fn kind_of(scratch: &Scratch<'_>, item: Group) -> Option<Kind> {
    let name = item.get(scratch, Field::TYPE)?;
    Some(scratch.look_up(name.raw, KINDS).unwrap_or(Kind::Opaque))
}

/// The field of its item that holds all of the block's content, if one does.
fn sole_place(block: &Block) -> Option<Field> {
    match block.kind {
        Kind::ToolCall => Some(Field::ARGUMENTS),
        _ if block.is(IN_SEVERAL) => None,
        _ if block.is(IN_SUMMARY) => Some(SUMMARY),
        _ => Some(Field::TEXT),
    }
}

fn read(turn: &mut Turn<'_>, event: Group) -> Result<(), Halt> {
    let scratch = &turn.scratch;
    let event_type = match event.get(scratch, Field::EVENT_TYPE) {
        Some(name) => scratch.look_up(name.raw, TYPES),
        None => (event.has(scratch, STATUS) || event.has(scratch, OUTPUT_ITEM))
            .then_some(Type::Completed),
    };
    let index = event.key(scratch, Field::INDEX);
    match event_type {
        Some(Type::Delta(kind, place)) => read_content(turn, event, kind, place, DELTA),
        Some(Type::Final(kind, place)) => read_content(turn, event, kind, place, FINAL),
        Some(Type::OpaqueDelta(note)) => {
            let found = Names::of(scratch, index, event).find(turn, Kind::Opaque);
            let Some(mut block) = found.filter(Block::is_open) else { return Ok(()) };
            turn.note_value(&mut block, note, event.get(&turn.scratch, DELTA))
        }
        Some(step @ (Type::ItemAdded | Type::ItemDone)) => {
            let Some(record) = event.get(scratch, ITEM) else { return Ok(()) };
            let item = Item::new(scratch, record, event, index);
            turn.ledger.progress.streamed = true;
            if matches!(step, Type::ItemAdded) { item.add(turn) } else { item.finish(turn) }
        }
        _ => {
            turn.take_identity(event)?;
            turn.take_usage(event, false)?;
            match event_type {
                Some(Type::Completed) => read_ending(turn, event, false),
                Some(Type::Incomplete) => read_ending(turn, event, true),
                Some(Type::Failed) => read_output(turn, event),
                _ => Ok(()),
            }
        }
    }
}

/// Reads a delta, or the final text or arguments of one part.
fn read_content(
    turn: &mut Turn<'_>,
    event: Group,
    kind: Kind,
    place: Field,
    field: Field,
) -> Result<(), Halt> {
    let scratch = &turn.scratch;
    let value = event.get(scratch, field);
    let Some(value) = value.filter(|it| kind == Kind::ToolCall || scratch.is_string(it.raw)) else {
        return Ok(());
    };
    let index = event.key(scratch, Field::INDEX);
    let is_later_part = event.key(scratch, PART_INDEX).is_some_and(|it| it != Group::key_of(0));
    // Prose is most of a stream, and its index is enough to find it.
    let by_index = |index| turn.find_indexed(index, |block| block.kind == kind);
    let found = index.filter(|_| kind.is_prose()).and_then(by_index);
    let mut block = match found.or_else(|| Names::of(scratch, index, event).find(turn, kind)) {
        Some(block) if block.is_open() => block,
        Some(_) if field == FINAL => return Ok(()),
        Some(_) if kind == Kind::ToolCall => {
            return Err(turn.malformed("arguments came for a tool call that is not open"));
        }
        _ => Names::of(scratch, index, event).open(turn, kind)?,
    };
    turn.ledger.progress.streamed = true;
    if kind == Kind::ToolCall && !block.is(Flags::STARTED) {
        turn.identify(&mut block, event.with_key(&turn.scratch, Field::ID), None)?;
    }
    let is_repeat = block.is(HAD_DELTA) || (block.is(Flags::HAS_CONTENT) && kind == Kind::ToolCall);
    if field == FINAL && is_repeat {
        return Ok(());
    }
    if is_later_part || !block.is(HAD_DELTA) || block.is(IN_SUMMARY) != (place == SUMMARY) {
        block.set(HAD_DELTA, field == DELTA);
        add_part(turn, &mut block, place, is_later_part)?;
    }
    turn.add(&mut block, value)
}

/// Notes where in its item the block's next content stands.
fn add_part(
    turn: &mut Turn<'_>,
    block: &mut Block,
    place: Field,
    is_later: bool,
) -> Result<(), Halt> {
    let has_moved = block.is(Flags::HAS_CONTENT) && block.is(IN_SUMMARY) != (place == SUMMARY);
    block.set(IN_SEVERAL, block.is(IN_SEVERAL) || is_later || has_moved);
    block.set(IN_SUMMARY, place == SUMMARY);
    turn.save(block)
}

fn read_ending(turn: &mut Turn<'_>, event: Group, is_incomplete: bool) -> Result<(), Halt> {
    const STATUSES: &[(&str, Reason)] = &[("failed", Reason::Other), ("cancelled", Reason::Other)];
    read_output(turn, event)?;
    turn.ledger.progress.marker = true;
    let scratch = &turn.scratch;
    let status = event.get(scratch, STATUS).map(|status| status.raw);
    if !is_incomplete && !event.is(scratch, STATUS, "incomplete") {
        let is_unready = !event.has(scratch, Field::EVENT_TYPE)
            && status.is_some_and(|status| !scratch.spells(status, "completed"));
        let reason = event.look_up(scratch, STATUS, STATUSES);
        let reason = reason.unwrap_or(if is_unready { Reason::Other } else { Reason::Normal });
        return turn.stop_for(status, reason);
    }
    match event.get(scratch, Field::REASON) {
        None => {
            let name = turn.literal(b"\"incomplete\"")?;
            turn.stop_for(Some(name), Reason::Other)
        }
        reason => turn.stop(reason, REASONS),
    }
}

fn wind_up(turn: &mut Turn<'_>) -> Result<(), Halt> {
    turn.ledger.progress.needs_action |= turn.find(|block| block.is(RUN_BY_CLIENT)).is_some();
    Ok(())
}
