//! Anthropic's Messages.

use super::{Rules, need_whole};
use crate::block::Kind;
use crate::decode::Keep;
use crate::decode::read::{
    CODE, DETAIL, ERROR, EVENT_TYPE, Event, Field, Group, MESSAGE, Need, Record, Row, TYPE, fields,
};
use crate::decode::scratch::{Lane, Scratch};
use crate::decode::turn::{Block, Flags, Halt, Ledger, Note, Reason, Turn};

pub(super) static RULES: Rules = Rules {
    root: MESSAGE.or_path(EVENT),
    need,
    read,
    read_elements: |turn, blocks| read_content(turn, blocks, true),
    ..Rules::PLAIN
};

fields! { Field::OWN;
    BLOCK, PARTIAL_JSON, CITATION, CONTENT, ENCRYPTED_CONTENT, INCOMPLETE, FALLBACK_MODEL,
}

const REPLAY_OR_OPAQUE: Keep = Keep::REPLAY.with(Keep::OPAQUE);

/// A reply that is not streamed is a message at the top.
const EVENT: &[Row] = &[
    EVENT_TYPE,
    Row::short("index", Field::INDEX),
    Row::path("delta", DELTA),
    Row::object("content_block", BLOCK, REPLAY_OR_OPAQUE, BLOCK_KEYS).narrow(),
    MESSAGE.or_path(&[ID, MODEL, BLOCKS, STOP_REASON, USAGE, CONTAINER]),
    Row::short("incomplete", INCOMPLETE),
    ID,
    MODEL,
    BLOCKS,
    STOP_REASON,
    USAGE,
    CONTAINER,
    ERROR,
    DETAIL,
    CODE,
];
const ID: Row = Row::text("id", Field::RESPONSE_ID, Keep::REPLAY);
const MODEL: Row = Row::text("model", Field::MODEL, Keep::REPLAY);
const BLOCKS: Row = Row::object("content", BLOCK, REPLAY_OR_OPAQUE, BLOCK_KEYS).each().narrow();
const STOP_REASON: Row = Row::short("stop_reason", Field::REASON);
const CONTAINER: Row = Row::json("container", Field::HANDLE, Keep::REPLAY);
const USAGE: Row = Row::object("usage", Field::USAGE, Keep::REPLAY, USAGE_KEYS);
const USAGE_KEYS: &[Row] = &[
    Row::short("input_tokens", Field::INPUT),
    Row::short("output_tokens", Field::OUTPUT),
    Row::short("cache_read_input_tokens", Field::CACHE_READ),
    Row::short("cache_creation_input_tokens", Field::CACHE_WRITE),
    Row::path("output_tokens_details", &[Row::short("thinking_tokens", Field::THOUGHTS)]),
];
const DELTA: &[Row] = &[
    Row::text("text", Field::TEXT, Keep::TEXT.with(Keep::OPAQUE)).narrow(),
    Row::text("thinking", Field::REASONING, Keep::REASONING.with(Keep::OPAQUE)).narrow(),
    Row::json("partial_json", PARTIAL_JSON, Keep::CALLS.with(Keep::OPAQUE)).narrow(),
    Row::text("signature", Field::SIGNATURE, REPLAY_OR_OPAQUE),
    Row::json("citation", CITATION, REPLAY_OR_OPAQUE),
    Row::text("content", CONTENT, Keep::OPAQUE),
    Row::text("encrypted_content", ENCRYPTED_CONTENT, Keep::OPAQUE),
    STOP_REASON,
    CONTAINER,
];
const BLOCK_KEYS: &[Row] = &[
    TYPE,
    Row::text("text", Field::TEXT, Keep::TEXT),
    Row::text("thinking", Field::REASONING, Keep::REASONING),
    Row::name("id", Field::ID, Keep::CALLS),
    Row::name("name", Field::NAME, Keep::CALLS),
    Row::arguments("input", Keep::CALLS).narrow(),
    Row::path("to", &[Row::text("model", FALLBACK_MODEL, Keep::REPLAY)]),
];

#[derive(Clone, Copy)]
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
const KINDS: &[(&str, Kind)] =
    &[("text", Kind::Text), ("thinking", Kind::Reasoning), ("tool_use", Kind::ToolCall)];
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

fn kind_of(scratch: &Scratch<'_>, block: Group) -> Option<Kind> {
    let name = block.get(scratch, Field::TYPE)?;
    Some(scratch.look_up(name.raw, KINDS).unwrap_or(Kind::Opaque))
}

fn need(ledger: &Ledger, event: &Event<'_, '_>, field: Field) -> Need {
    let scratch = event.scratch;
    match field {
        BLOCK => need_whole(ledger, kind_of(scratch, event.object())),
        Field::ARGUMENTS => match kind_of(scratch, event.object()) {
            None | Some(Kind::ToolCall) => Need::AsListed,
            Some(_) => Need::For(Keep::NOTHING),
        },
        _ => {
            let index = event.nearby(Field::INDEX).key(scratch, Field::INDEX);
            let block = scratch.find_block(|it| it.is_open() && Some(it.index_key) == index);
            match block.map(|block| block.kind) {
                None => Need::AsListed,
                Some(Kind::Opaque) => Need::For(Keep::OPAQUE),
                Some(_) if field == Field::TEXT => Need::For(Keep::TEXT),
                Some(_) if field == Field::REASONING => Need::For(Keep::REASONING),
                Some(_) => Need::For(Keep::CALLS),
            }
        }
    }
}

fn read(turn: &mut Turn<'_>, event: Group) -> Result<(), Halt> {
    let index = event.key(&turn.scratch, Field::INDEX).unwrap_or(0);
    let Some(event_type) = event.look_up(&turn.scratch, Field::EVENT_TYPE, TYPES) else {
        // Only an error is left that can matter, and it may carry usage.
        let is_error = event.may_have(Field::ERROR_PARTS);
        return if is_error { Ok(turn.take_usage(event, true)?) } else { Ok(()) };
    };
    match event_type {
        Type::BlockDelta => return read_delta(turn, event, index),
        Type::BlockStop => return stop_block(turn, index, event.has(&turn.scratch, INCOMPLETE)),
        Type::BlockStart => {
            let Some(record) = event.get(&turn.scratch, BLOCK) else { return Ok(()) };
            stop_block(turn, index, false)?;
            return start_block(turn, record, event.inside(record), index).map(drop);
        }
        Type::MessageStart => {
            // The reply starts over, so a call that is still open will never be finished.
            turn.ledger.progress.abandoned_call |= turn.latest(Kind::ToolCall).is_some();
            read_content(turn, event, false)?;
        }
        Type::WholeMessage => read_content(turn, event, true)?,
        Type::MessageDelta | Type::MessageStop => {}
    }
    turn.take_identity(event)?;
    turn.take_usage(event, true)?;
    turn.ledger.progress.marker = matches!(event_type, Type::MessageStop | Type::WholeMessage);
    turn.stop(event.get(&turn.scratch, Field::REASON), REASONS)
}

fn read_content(turn: &mut Turn<'_>, message: Group, is_whole: bool) -> Result<(), Halt> {
    let (mut rest, mut position) = (message, 0);
    while let Some(record) = rest.next(&turn.scratch, BLOCK) {
        let mut block = start_block(turn, record, message.inside(record), Group::key_of(position))?;
        if is_whole {
            turn.close(&mut block)?;
        }
        position += 1;
    }
    Ok(())
}

fn start_block(
    turn: &mut Turn<'_>,
    record: Record,
    keys: Group,
    index: u64,
) -> Result<Block, Halt> {
    let get = |turn: &Turn<'_>, field| keys.get(&turn.scratch, field);
    let kind = kind_of(&turn.scratch, keys).unwrap_or(Kind::Opaque);
    if kind == Kind::Opaque {
        let mut block = turn.open_opaque(index, get(turn, Field::TYPE).map(|name| name.raw))?;
        if let Some(model) = get(turn, FALLBACK_MODEL).filter(|_| turn.keeps(Keep::REPLAY)) {
            turn.scratch.replace(Lane::MODEL, model.raw)?;
        }
        turn.note_opaque(&mut block, record, keys)?;
        return Ok(block);
    }
    let mut block = turn.open(kind, index)?;
    turn.start(&mut block)?;
    let content = match kind {
        Kind::Text => Field::TEXT,
        Kind::Reasoning => Field::REASONING,
        _ => Field::ARGUMENTS,
    };
    if kind == Kind::ToolCall {
        turn.identify(&mut block, keys.with_key(&turn.scratch, Field::ID), get(turn, Field::NAME))?;
        turn.note_snapshot(&mut block, get(turn, content))?;
    } else if let Some(text) = keys.string(&turn.scratch, content) {
        turn.add(&mut block, text)?;
    }
    turn.note_base(&mut block, record, content.bit())?;
    Ok(block)
}

fn read_delta(turn: &mut Turn<'_>, delta: Group, index: u64) -> Result<(), Halt> {
    const MEMBERS: [(Field, Kind, Note); 7] = [
        (Field::TEXT, Kind::Text, Note::Text),
        (Field::REASONING, Kind::Reasoning, Note::Thinking),
        (PARTIAL_JSON, Kind::ToolCall, Note::InputJson),
        (Field::SIGNATURE, Kind::Reasoning, Note::Signature),
        (CITATION, Kind::Text, Note::Citations),
        (CONTENT, Kind::Opaque, Note::Content),
        (ENCRYPTED_CONTENT, Kind::Opaque, Note::EncryptedContent),
    ];
    for (field, kind, note) in MEMBERS {
        let Some(value) = delta.get(&turn.scratch, field) else { continue };
        let fits = |block: &Block| block.kind == kind || block.kind == Kind::Opaque;
        let mut block = match turn.find_indexed(index, |it| it.is_open() && fits(it)) {
            Some(block) => block,
            None if kind.is_prose() => turn.open(kind, index)?,
            None if kind == Kind::Opaque || turn.ledger.progress.forgot_block => continue,
            None => return Err(turn.malformed("arguments came for a tool call that is not open")),
        };
        if block.kind == Kind::Opaque || field == Field::SIGNATURE || field == CITATION {
            turn.start(&mut block)?;
            turn.note_value(&mut block, note, Some(value))?;
        } else if kind == Kind::ToolCall || turn.scratch.is_string(value.raw) {
            turn.add(&mut block, value)?;
        }
    }
    Ok(())
}

fn stop_block(turn: &mut Turn<'_>, index: u64, is_incomplete: bool) -> Result<(), Halt> {
    while let Some(mut block) = turn.find_indexed(index, Block::is_open) {
        if is_incomplete {
            turn.ledger.progress.abandoned_call |= block.kind == Kind::ToolCall;
            if block.is(Flags::KEPT) {
                let flag = turn.literal(b"true")?;
                turn.note(&mut block, Note::Incomplete, flag)?;
            }
        }
        turn.close(&mut block)?;
    }
    Ok(())
}
