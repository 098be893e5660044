//! Chunk JSON. Each object is one chunk, passed on as it is, for the checker to judge.

use super::Rules;
use crate::block::{BlockType, Kind};
use crate::decode::Keep;
use crate::decode::queue::{Op, Queued};
use crate::decode::read::{EVENT_TYPE, Field, Group, Row, fields};
use crate::decode::scratch::{Lane, Span};
use crate::decode::turn::{Counts, Halt, Turn};
use crate::failure::Code;
use crate::json::{Number, escape};

pub(super) static RULES: Rules = Rules { root: Row::path("", CHUNK), read, ..Rules::PLAIN };

fields! { Field::OWN;
    BLOCK_TYPE, BLOCK, BLOCK_TEXT, BLOCK_ID, BLOCK_NAME, BLOCK_ARGUMENTS,
    FAILURE, FAILURE_MESSAGE, FAILURE_CODE, STATUS, DELAY, REQUEST_ID, SHOULD_RETRY, REPLAY_STATE,
}

/// A container is recorded too, so that a value of the wrong type is not taken for an absent one.
const fn value(key: &'static str, field: Field) -> Row {
    Row::json(key, field, Keep::ALL)
}

const CHUNK: &[Row] = &[
    EVENT_TYPE,
    value("index", Field::INDEX),
    value("text", Field::TEXT),
    value("id", Field::ID),
    value("name", Field::NAME),
    value("argumentsDelta", Field::ARGUMENTS),
    value("blockType", BLOCK_TYPE),
    Row::object("block", BLOCK, Keep::ALL, BLOCK_KEYS),
    Row::path("usage", USAGE),
    Row::path(
        "reason",
        &[value("kind", Field::REASON), value("failure", FAILURE).or_path(FAILURE_KEYS)],
    ),
    value("replayState", REPLAY_STATE),
];
const BLOCK_KEYS: &[Row] = &[
    value("type", Field::TYPE),
    value("text", BLOCK_TEXT),
    value("id", BLOCK_ID),
    value("name", BLOCK_NAME),
    value("arguments", BLOCK_ARGUMENTS),
];
const USAGE: &[Row] = &[
    value("inputTokens", Field::INPUT),
    value("outputTokens", Field::OUTPUT),
    value("cacheReadTokens", Field::CACHE_READ),
    value("cacheWriteTokens", Field::CACHE_WRITE),
    value("reasoningTokens", Field::THOUGHTS),
];
const FAILURE_KEYS: &[Row] = &[
    value("message", FAILURE_MESSAGE),
    value("code", FAILURE_CODE),
    value("status", STATUS),
    value("providerRetryAfterMs", DELAY),
    value("requestId", REQUEST_ID),
    value("shouldRetry", SHOULD_RETRY),
];

const TYPES: &[(&str, (Op, Kind))] = &[
    ("text-delta", (Op::Delta, Kind::Text)),
    ("reasoning-delta", (Op::Delta, Kind::Reasoning)),
    ("tool-call-delta", (Op::Delta, Kind::ToolCall)),
    ("block-start", (Op::Start, Kind::Opaque)),
    ("block-end", (Op::EndWhole, Kind::Opaque)),
    ("usage", (Op::Usage, Kind::Opaque)),
    ("finish", (Op::Finish, Kind::Opaque)),
];

fn read(turn: &mut Turn<'_>, chunk: Group) -> Result<(), Halt> {
    let mut reader = Reader { turn, chunk };
    let Some((op, kind)) = chunk.look_up(&reader.turn.scratch, Field::EVENT_TYPE, TYPES) else {
        return Err(reader.unknown_type());
    };
    let mut queued = Queued::new(op, kind, 0);
    match op {
        Op::Usage => reader.usage()?,
        Op::Finish => reader.finish(&mut queued)?,
        Op::Start => reader.block_type(&mut queued, BLOCK_TYPE, "blockType")?,
        Op::EndWhole => reader.block(&mut queued)?,
        _ => reader.delta(&mut queued)?,
    }
    if !matches!(op, Op::Usage | Op::Finish) {
        let index = reader.number(Field::INDEX, "index")?;
        let index = index.ok_or_else(|| reader.expected("index", "a number"))?;
        queued.number = if index.has_fraction { -1 } else { index.signed() };
    }
    Ok(queued.push(&mut turn.scratch)?)
}

struct Reader<'a, 'b> {
    turn: &'a mut Turn<'b>,
    chunk: Group,
}

impl Reader<'_, '_> {
    fn delta(&mut self, queued: &mut Queued) -> Result<(), Halt> {
        let mut raw = if queued.kind == Kind::ToolCall {
            queued.id = self.text(Field::ID, "id", Lane::NOTES)?;
            if self.has(Field::NAME) {
                queued.op = Op::NamedDelta;
                queued.name = self.text(Field::NAME, "name", Lane::NOTES)?;
            }
            self.string(Field::ARGUMENTS, "argumentsDelta")?.inside()
        } else {
            self.string(Field::TEXT, "text")?.inside()
        };
        let scratch = &mut self.turn.scratch;
        if let Some((low @ 0xdc00..0xe000, len)) = escape(scratch.get(raw)) {
            (queued.extra, raw) = (low.into(), raw.skip(len));
        }
        let mut high = 0;
        scratch.unescape(Lane::OUT, raw, &mut high)?;
        queued.extra |= u32::from(high) << 16;
        queued.body = scratch.all(Lane::OUT);
        Ok(())
    }

    fn block_type(&mut self, queued: &mut Queued, field: Field, key: &str) -> Result<(), Halt> {
        queued.name = self.text(field, key, Lane::NOTES)?;
        let name = core::str::from_utf8(self.turn.scratch.get(queued.name));
        queued.kind = BlockType::new(name.unwrap_or_default()).kind();
        Ok(())
    }

    fn block(&mut self, queued: &mut Queued) -> Result<(), Halt> {
        self.block_type(queued, Field::TYPE, "block.type")?;
        queued.body = match queued.kind {
            Kind::Text | Kind::Reasoning => self.text(BLOCK_TEXT, "block.text", Lane::OUT)?,
            Kind::ToolCall => {
                queued.id = self.text(BLOCK_ID, "block.id", Lane::NOTES)?;
                queued.name = self.text(BLOCK_NAME, "block.name", Lane::NOTES)?;
                self.text(BLOCK_ARGUMENTS, "block.arguments", Lane::OUT)?
            }
            Kind::Opaque => self.json(BLOCK)?,
        };
        Ok(())
    }

    fn usage(&mut self) -> Result<(), Halt> {
        const COUNTS: [(Field, &str, bool); 5] = [
            (Field::INPUT, "usage.inputTokens", true),
            (Field::OUTPUT, "usage.outputTokens", true),
            (Field::CACHE_READ, "usage.cacheReadTokens", false),
            (Field::CACHE_WRITE, "usage.cacheWriteTokens", false),
            (Field::THOUGHTS, "usage.reasoningTokens", false),
        ];
        for (field, key, is_required) in COUNTS {
            let count = self.chunk.number(&self.turn.scratch, field).and_then(Number::count);
            if count.is_none() && (is_required || self.has(field)) {
                return Err(self.expected(key, "a whole number, 0 or more"));
            }
        }
        self.turn.ledger.counts = Counts::NONE;
        self.turn.count(self.chunk);
        Ok(())
    }

    /// A failure's numbers are kept invalid if they are, so that the checker reports them.
    fn finish(&mut self, queued: &mut Queued) -> Result<(), Halt> {
        const FAILURES: &[(&str, Op)] = &[("error", Op::Error), ("aborted", Op::Aborted)];
        queued.name = self.text(Field::REASON, "reason.kind", Lane::NOTES)?;
        queued.body = self.json(REPLAY_STATE)?;
        self.turn.ledger.progress.marker = true;
        let op = self.chunk.look_up(&self.turn.scratch, Field::REASON, FAILURES);
        let Some(op) = op.filter(|_| self.has(FAILURE)) else { return Ok(()) };
        queued.op = op;
        queued.id = self.text(FAILURE_CODE, "failure.code", Lane::NOTES)?;
        queued.name = self.text(FAILURE_MESSAGE, "failure.message", Lane::NOTES)?;
        let status = self.number(STATUS, "failure.status")?;
        queued.extra = status.map_or(0, |it| 1 + it.count().unwrap_or(0).min(0xffff) as u32);
        queued.number = match self.number(DELAY, "failure.providerRetryAfterMs")? {
            Some(delay) if delay.negative => 0,
            Some(delay) => delay.signed().saturating_add(delay.has_fraction.into()),
            None => -1,
        };
        let id =
            self.has(REQUEST_ID).then(|| self.text(REQUEST_ID, "failure.requestId", Lane::NOTES));
        let Turn { scratch, ledger } = &mut *self.turn;
        let id = id.transpose()?.and_then(|id| core::str::from_utf8(scratch.get(id)).ok());
        ledger.report.set_request_id(id);
        let advice = self.chunk.get(scratch, SHOULD_RETRY).map(|it| scratch.get(it.raw));
        ledger.report.should_retry = match advice {
            Some(b"true") => Some(true),
            Some(b"false") => Some(false),
            _ => None,
        };
        Ok(())
    }

    fn has(&self, field: Field) -> bool {
        self.chunk.has(&self.turn.scratch, field)
    }

    fn string(&mut self, field: Field, key: &str) -> Result<Span, Halt> {
        let found = self.chunk.string(&self.turn.scratch, field);
        found.map(|record| record.raw).ok_or_else(|| self.expected(key, "a string"))
    }

    fn text(&mut self, field: Field, key: &str, lane: Lane) -> Result<Span, Halt> {
        let raw = self.string(field, key)?;
        Ok(self.turn.scratch.spell(lane, raw)?)
    }

    /// Empty if the field is absent.
    fn json(&mut self, field: Field) -> Result<Span, Halt> {
        let scratch = &mut self.turn.scratch;
        let raw = self.chunk.get(scratch, field).map_or(Span::EMPTY, |record| record.raw);
        scratch.copy(Lane::OUT, raw)?;
        Ok(scratch.all(Lane::OUT))
    }

    fn number(&mut self, field: Field, key: &str) -> Result<Option<Number>, Halt> {
        match self.chunk.number(&self.turn.scratch, field) {
            None if self.has(field) => Err(self.expected(key, "a number")),
            number => Ok(number),
        }
    }

    fn expected(&mut self, key: &str, what: &str) -> Halt {
        self.turn.ledger.report.set(Code::MALFORMED_RESPONSE, &[key, " must be ", what]);
        Halt::Failed
    }

    fn unknown_type(&mut self) -> Halt {
        let Turn { scratch, ledger } = &mut *self.turn;
        let Some(given) = self.chunk.get(scratch, Field::EVENT_TYPE) else {
            return self.expected("type", "one of the seven chunk types");
        };
        let given = scratch.get(given.raw).utf8_chunks().next().map_or("", |run| run.valid());
        ledger.report.set(Code::MALFORMED_RESPONSE, &["unknown chunk type ", given]);
        Halt::Failed
    }
}
