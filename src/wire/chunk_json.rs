//! Chunk JSON. Each object is one chunk, passed on as it is, for the checker to judge.
//!
//! The chunk's texts lie in [`OUT`], and [`QUEUE`] holds where they lie, and its numbers.

use super::builder::{Ledger, OUT, QUEUE};
use super::event::forms::*;
use super::event::{self, Row};
use super::op::{Counts, Flags, Signs};
use super::scratch::{Halt, Lanes, Scratch, Span};
use crate::block::{Block, BlockType, Kind, Opaque, ToolCall};
use crate::chunk::{self, Finish, FinishKind, ReplayState};
use crate::delta::Delta;
use crate::failure::{self, Code};
use crate::invariant::{Bug, OrBug};
use crate::json::{self, escape, spells};

pub(super) const SIGNS: Signs = Signs {
    names: "block-start text-delta reasoning-delta tool-call-delta block-end usage finish",
    keys: "blockType argumentsDelta replayState",
    marker: "",
};

pub(crate) static ROOT: Row = Row::root(Chunk::TABLE);

// A value of any type is recorded, so that one of the wrong type is not taken for an absent one.
schema! {
    Chunk {
        CHUNK {
            kind: Word = "type", or_false(), or_empty();
            index: Exact = "index";
            text: Exact = "text";
            id: Exact = "id";
            name: Exact = "name";
            arguments: Exact = "argumentsDelta";
            block_type: Exact = "blockType";
            block: One<Whole> = "block", kept(Keep::ALL);
            _usage: In = "usage", to(&USAGE);
            _reason: In = "reason", to(&REASON);
            replay_state: Exact = "replayState";
        }
        USAGE {
            input: Exact = "inputTokens";
            output: Exact = "outputTokens";
            cache_read: Exact = "cacheReadTokens";
            cache_write: Exact = "cacheWriteTokens";
            reasoning: Exact = "reasoningTokens";
        }
        REASON {
            reason: Exact = "kind";
            failure: One<Failure> = "failure";
            other_failure: Exact = "failure";
        }
    }
    Whole {
        WHOLE {
            kind: Exact = "type";
            text: Exact = "text";
            id: Exact = "id";
            name: Exact = "name";
            arguments: Exact = "arguments";
            namespace: Exact = "namespace";
        }
    }
    Failure {
        FAILURE {
            message: Exact = "message";
            code: Exact = "code";
            status: Exact = "status";
            delay: Exact = "providerRetryAfterMs";
            request_id: Exact = "requestId";
            should_retry: Exact = "shouldRetry";
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Start,
    Delta,
    /// A tool-call delta that gives the name, even if that is empty.
    NamedDelta,
    End,
    Usage,
    Finish,
    Error,
    Aborted,
}

const SORTS: [Sort; 8] = [
    Sort::Start,
    Sort::Delta,
    Sort::NamedDelta,
    Sort::End,
    Sort::Usage,
    Sort::Finish,
    Sort::Error,
    Sort::Aborted,
];
const TYPES: &[(&str, (Sort, Kind))] = &[
    ("text-delta", (Sort::Delta, Kind::Text)),
    ("reasoning-delta", (Sort::Delta, Kind::Reasoning)),
    ("tool-call-delta", (Sort::Delta, Kind::ToolCall)),
    ("block-start", (Sort::Start, Kind::Opaque)),
    ("block-end", (Sort::End, Kind::Opaque)),
    ("usage", (Sort::Usage, Kind::Opaque)),
    ("finish", (Sort::Finish, Kind::Opaque)),
];

/// The chunk's texts, in the order in which they lie.
enum Part {
    /// A call's id, or a failure's code.
    Id,
    /// A tool's name, a block's type, a finish's kind, or a failure's message.
    Name,
    Namespace,
    /// Text, arguments, opaque JSON or replay state.
    Body,
}

/// The chunk that has been read.
struct Parsed {
    sort: Sort,
    kind: Kind,
    /// The index, or a failure's delay, which is negative if absent.
    number: i64,
    /// A delta's two surrogates, or a failure's status plus one.
    extra: u32,
    /// Where each of the first three parts ends.
    ends: [u32; Part::Body as usize],
}

/// Reads an event as one chunk.
pub(crate) fn read<'e>(
    scratch: Scratch<'_>,
    ledger: &mut Ledger,
    event: &'e event::Event<'e>,
) -> Result<(), Halt> {
    let given: Chunk<'e> = event.root();
    let (sort, kind) = given.kind().among(TYPES).unwrap_or((Sort::Usage, Kind::Text));
    let parsed = Parsed { sort, kind, number: 0, extra: 0, ends: [0; 3] };
    let mut reader = Reader { scratch, ledger, event, parsed };
    reader.scratch.truncate(OUT, 0);
    match (sort, kind) {
        (Sort::Usage, Kind::Text) => return Err(reader.unknown_type(given.kind().value)?),
        (Sort::Usage, _) => reader.usage(given)?,
        (Sort::Finish, _) => reader.finish(given)?,
        (Sort::Start, _) => reader.text(Part::Name, given.block_type(), "blockType")?,
        (Sort::End, _) => reader.block(given.block())?,
        _ => reader.delta(given)?,
    }
    if !matches!(sort, Sort::Usage | Sort::Finish) {
        let index = reader.number(given.index(), "index")?;
        let index = index.ok_or_else(|| reader.expected("index", "a number"))?;
        reader.parsed.number = if index.has_fraction { -1 } else { index.signed() };
    }
    let Parsed { sort, kind, number, extra, ends: [id, name, namespace] } = reader.parsed;
    let words = [
        sort as u32,
        kind as u32,
        number as u32,
        (number >> 32) as u32,
        extra,
        id,
        name,
        namespace,
    ];
    reader.scratch.push_words(QUEUE, &words)
}

/// The chunk that [`read`] has queued.
pub(crate) fn chunk<'a>(
    lanes: &Lanes,
    bytes: &'a [u8],
    ledger: &'a Ledger,
) -> Result<chunk::Chunk<'a>, Bug> {
    let [sort, kind, low, high, extra, id_end, name_end, namespace_end] =
        lanes.words(bytes, QUEUE, 0)?;
    let (sort, kind) = (*SORTS.get(sort as usize).or_bug()?, Kind::from_bits(kind));
    let (number, all) =
        (i64::from(high) << 32 | i64::from(low), lanes.text(bytes, lanes.all(OUT))?);
    let part = |start: u32, end: u32| all.get(start as usize..end as usize).or_bug();
    let (id, name) = (part(0, id_end)?, part(id_end, name_end)?);
    let (namespace, body) =
        (part(name_end, namespace_end)?, part(namespace_end, all.len() as u32)?);
    let delta = match extra {
        0 => Delta::from(body),
        units => Delta::with_surrogates(Some(units as u16), body, Some((units >> 16) as u16)),
    };
    let reason = match (sort, kind) {
        (Sort::Delta, Kind::Text) => return Ok(chunk::Chunk::text_delta(number, delta)),
        (Sort::Delta, Kind::Reasoning) => return Ok(chunk::Chunk::reasoning_delta(number, delta)),
        (Sort::Delta | Sort::NamedDelta, _) => {
            return Ok(chunk::Chunk::tool_call_delta(
                number,
                id,
                (sort == Sort::NamedDelta).then_some(name),
                delta,
            ));
        }
        (Sort::Start, _) => return Ok(chunk::Chunk::block_start(number, BlockType::new(name))),
        (Sort::End, _) => {
            let call = Block::ToolCall(ToolCall::new(id, name, body).with_namespace(namespace));
            let opaque = Block::Opaque(Opaque::trusted(BlockType::new(name), body));
            return Ok(chunk::Chunk::block_end(
                number,
                kind.pick([Block::Text(body), Block::Reasoning(body), call, opaque]),
            ));
        }
        (Sort::Usage, _) => return Ok(chunk::Chunk::Usage(ledger.counts.as_given())),
        (Sort::Finish, _) => FinishKind::new(name).into(),
        (Sort::Error | Sort::Aborted, _) => {
            let failure = failure::Failure {
                status: extra.checked_sub(1).map(|status| status as u16),
                provider_retry_after_ms: u64::try_from(number).ok(),
                request_id: ledger.report.request_id(),
                should_retry: ledger.report.should_retry,
                ..failure::Failure::unchecked(Code::new(id), name)
            };
            if sort == Sort::Error { Finish::error(failure) } else { Finish::aborted(failure) }
        }
    };
    Ok(chunk::Chunk::Finish { reason, replay_state: ReplayState::new(body).ok() })
}

struct Reader<'a, 'e> {
    scratch: Scratch<'a>,
    ledger: &'a mut Ledger,
    event: &'e event::Event<'e>,
    parsed: Parsed,
}

impl<'e> Reader<'_, 'e> {
    fn delta(&mut self, given: Chunk<'_>) -> Result<(), Halt> {
        let mut raw = if self.parsed.kind == Kind::ToolCall {
            self.text(Part::Id, given.id(), "id")?;
            if given.name().is_some() {
                self.parsed.sort = Sort::NamedDelta;
                self.text(Part::Name, given.name(), "name")?;
            }
            self.string(given.arguments(), "argumentsDelta")?
        } else {
            self.string(given.text(), "text")?
        };
        raw = raw.get(1..raw.len() - 1).or_bug()?;
        if let Some((low @ 0xdc00..0xe000, len)) = escape(raw) {
            (self.parsed.extra, raw) = (low.into(), raw.get(len..).or_bug()?);
        }
        let mut high = 0;
        self.scratch.push_unescaped(OUT, &mut high, |it| it.push_valid(OUT, raw))?;
        self.parsed.extra |= u32::from(high) << 16;
        Ok(())
    }

    fn block(&mut self, block: Option<Whole<'_>>) -> Result<(), Halt> {
        let Some(block) = block else { return Err(self.expected("block.type", "a string")) };
        let name = self.string(block.kind(), "block.type")?;
        let known = [BlockType::TEXT, BlockType::REASONING, BlockType::TOOL_CALL];
        self.parsed.kind =
            known.iter().find(|it| spells(name, it.as_str())).map_or(Kind::Opaque, |it| it.kind());
        match self.parsed.kind {
            Kind::Text | Kind::Reasoning => self.text(Part::Body, block.text(), "block.text"),
            Kind::ToolCall => {
                self.text(Part::Id, block.id(), "block.id")?;
                self.text(Part::Name, block.name(), "block.name")?;
                if block.namespace().is_some() {
                    self.text(Part::Namespace, block.namespace(), "block.namespace")?;
                }
                self.text(Part::Body, block.arguments(), "block.arguments")
            }
            Kind::Opaque => {
                self.text(Part::Name, block.kind(), "block.type")?;
                self.scratch.push_valid(OUT, self.json(block.value())?)
            }
        }
    }

    fn usage(&mut self, given: Chunk<'_>) -> Result<(), Halt> {
        let mut counts = Counts::NONE;
        for (count, value, key) in [
            (Count::Input, given.input(), "usage.inputTokens"),
            (Count::Output, given.output(), "usage.outputTokens"),
            (Count::CacheRead, given.cache_read(), "usage.cacheReadTokens"),
            (Count::CacheWrite, given.cache_write(), "usage.cacheWriteTokens"),
            (Count::Reasoning, given.reasoning(), "usage.reasoningTokens"),
        ] {
            match json::Number::read(self.json(value)?).and_then(json::Number::count) {
                Some(number) => counts.add(count as usize, number),
                None if !value.is_some() && !matches!(count, Count::Input | Count::Output) => {}
                None => return Err(self.expected(key, "a whole number, 0 or more")),
            }
        }
        self.ledger.counts = counts;
        Ok(())
    }

    fn finish(&mut self, given: Chunk<'_>) -> Result<(), Halt> {
        let kind = self.string(given.reason(), "reason.kind")?;
        self.ledger.progress.raise(Flags::MARKER);
        let failures = [("error", Sort::Error), ("aborted", Sort::Aborted)];
        match (failures.iter().find(|(name, _)| spells(kind, name)), given.failure()) {
            (Some(&(_, sort)), Some(failure)) => {
                self.parsed.sort = sort;
                self.failure(failure)?;
            }
            (Some(_), None) if given.other_failure().is_some() => {
                return Err(self.expected("failure.code", "a string"));
            }
            _ => self.text(Part::Name, given.reason(), "reason.kind")?,
        }
        self.scratch.push_valid(OUT, self.json(given.replay_state())?)
    }

    /// Its numbers are kept invalid if they are, so that the checker reports them.
    fn failure(&mut self, failure: Failure<'_>) -> Result<(), Halt> {
        self.text(Part::Id, failure.code(), "failure.code")?;
        self.text(Part::Name, failure.message(), "failure.message")?;
        let status = self.number(failure.status(), "failure.status")?;
        self.parsed.extra = status.map_or(0, |it| 1 + it.count().unwrap_or(0).min(0xffff) as u32);
        self.parsed.number = match self.number(failure.delay(), "failure.providerRetryAfterMs")? {
            Some(delay) if delay.negative => 0,
            Some(delay) => delay.signed().saturating_add(delay.has_fraction.into()),
            None => -1,
        };
        let (start, mut id) = (self.scratch.len(OUT), None::<Span>);
        if failure.request_id().is_some() {
            let json = self.string(failure.request_id(), "failure.requestId")?;
            id = Some(self.scratch.push_text(OUT, json)?);
        }
        let id = id.map(|id| str::from_utf8(self.scratch.get(id)?).ok().or_bug()).transpose()?;
        self.ledger.report.set_request_id(id);
        self.scratch.truncate(OUT, start);
        let advice = self.json(failure.should_retry())?;
        self.ledger.report.should_retry =
            matches!(advice, b"true" | b"false").then_some(advice == b"true");
        Ok(())
    }

    /// Empty if the value is absent.
    fn json(&self, value: Value) -> Result<&'e [u8], Bug> {
        if value.is_some() { self.event.json(value)?.or_bug() } else { Ok(&[]) }
    }

    fn string(&mut self, value: Value, key: &str) -> Result<&'e [u8], Halt> {
        if value.is_string() { Ok(self.json(value)?) } else { Err(self.expected(key, "a string")) }
    }

    /// Writes one of the parts, which must come in their order.
    fn text(&mut self, part: Part, value: Value, key: &str) -> Result<(), Halt> {
        let json = self.string(value, key)?;
        let end = self.scratch.push_text(OUT, json)?.end();
        self.parsed.ends.iter_mut().skip(part as usize).for_each(|later| *later = end);
        Ok(())
    }

    fn number(&mut self, value: Value, key: &str) -> Result<Option<json::Number>, Halt> {
        match json::Number::read(self.json(value)?) {
            None if value.is_some() => Err(self.expected(key, "a number")),
            number => Ok(number),
        }
    }

    fn expected(&mut self, key: &str, what: &str) -> Halt {
        self.ledger.report.set(Code::MALFORMED_RESPONSE, &[key, " must be ", what]);
        Halt::Failed
    }

    fn unknown_type(&mut self, given: Value) -> Result<Halt, Bug> {
        if !given.is_some() {
            return Ok(self.expected("type", "one of the seven chunk types"));
        }
        let given = self
            .event
            .captured(self.event.record(given)?)
            .utf8_chunks()
            .next()
            .map_or("", |run| run.valid());
        self.ledger
            .report
            .set(Code::MALFORMED_RESPONSE, &["unknown chunk type ", crate::text::cut(given, 64)]);
        Ok(Halt::Failed)
    }
}
