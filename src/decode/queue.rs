//! The chunks that one event gave, until they are handed out.

use super::scratch::{Full, Lane, Lanes, Scratch, Span};
use crate::block::{Block, BlockType, Kind, Opaque, ToolCall};
use crate::chunk::{Chunk, Finish, FinishKind, ReplayState};
use crate::delta::Delta;
use crate::failure::{Code, Failure};

const WORDS: usize = 10;
pub(super) const QUEUED_BYTES: u32 = 4 * WORDS as u32;

/// Which chunk it is. Only chunk JSON queues usage and finishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Op {
    Start,
    Delta,
    /// A tool-call delta that gives the name, even if that is empty.
    NamedDelta,
    EndAsStreamed,
    EndWhole,
    Usage,
    Finish,
    Error,
    Aborted,
}

const OPS: [Op; 9] = {
    use Op::{Aborted, Delta, EndAsStreamed, EndWhole, Error, Finish, NamedDelta, Start, Usage};
    [Start, Delta, NamedDelta, EndAsStreamed, EndWhole, Usage, Finish, Error, Aborted]
};

pub(super) const KINDS: [Kind; 4] = [Kind::Text, Kind::Reasoning, Kind::ToolCall, Kind::Opaque];

/// A chunk whose text lies in the scratch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Queued {
    pub(super) op: Op,
    pub(super) kind: Kind,
    /// The index, or a failure's delay, which is negative if absent.
    pub(super) number: i64,
    /// A delta's two surrogates, or a failure's status plus one.
    pub(super) extra: u32,
    /// Text, arguments, opaque JSON or replay state.
    pub(super) body: Span,
    /// In the notes: a call's id, or a failure's code.
    pub(super) id: Span,
    /// In the notes: a tool's name, an opaque type, a finish kind, or a failure's message.
    pub(super) name: Span,
}

impl Queued {
    pub(super) const fn new(op: Op, kind: Kind, number: i64) -> Self {
        Self { op, kind, number, extra: 0, body: Span::EMPTY, id: Span::EMPTY, name: Span::EMPTY }
    }

    #[inline]
    pub(super) fn push(&self, scratch: &mut Scratch<'_>) -> Result<(), Full> {
        let Self { number, extra, body, id, name, .. } = *self;
        let head = u32::from_le_bytes([self.op as u8, self.kind as u8, body.lane.0, 0]);
        let (low, high) = (number as u32, (number >> 32) as u32);
        let words =
            [head, low, high, extra, body.start, body.len, id.start, id.len, name.start, name.len];
        scratch.push_words(Lane::QUEUE, &words)
    }

    #[inline]
    pub(super) fn read(lanes: &Lanes, bytes: &[u8], at: u32) -> Self {
        let [head, low, high, extra, start, len, id, id_len, name, name_len] =
            lanes.words::<WORDS>(bytes, Lane::QUEUE, at);
        let [op, kind, lane, _] = head.to_le_bytes();
        Self {
            op: OPS.get(usize::from(op)).copied().unwrap_or(Op::Start),
            kind: KINDS.get(usize::from(kind)).copied().unwrap_or(Kind::Text),
            number: i64::from(high) << 32 | i64::from(low),
            extra,
            body: Span::new(Lane(lane), start, len),
            id: Span::new(Lane::NOTES, id, id_len),
            name: Span::new(Lane::NOTES, name, name_len),
        }
    }

    /// A chunk of one block.
    #[inline]
    pub(super) fn block_chunk<'a>(&self, lanes: &Lanes, bytes: &'a [u8]) -> Chunk<'a> {
        let (index, body) = (self.number, text(lanes, bytes, self.body));
        let delta = || match self.extra {
            0 => Delta::from(body),
            units => Delta::with_surrogates(Some(units as u16), body, Some((units >> 16) as u16)),
        };
        match (self.op, self.kind) {
            (Op::Delta, Kind::Text) => return Chunk::text_delta(index, delta()),
            (Op::Delta, Kind::Reasoning) => return Chunk::reasoning_delta(index, delta()),
            _ => {}
        }
        let (id, name) = (text(lanes, bytes, self.id), text(lanes, bytes, self.name));
        let block = match self.kind {
            Kind::Text => Block::Text(body),
            Kind::Reasoning => Block::Reasoning(body),
            Kind::ToolCall => Block::ToolCall(ToolCall::new(id, name, body)),
            Kind::Opaque => Block::Opaque(Opaque::trusted(BlockType::new(name), body)),
        };
        match self.op {
            Op::Start => Chunk::block_start(index, block.block_type()),
            Op::EndAsStreamed => Chunk::block_end(index, block.block_type()),
            Op::EndWhole => Chunk::block_end(index, block),
            op => {
                Chunk::tool_call_delta(index, id, (op == Op::NamedDelta).then_some(name), delta())
            }
        }
    }

    /// A finish that chunk JSON gave.
    pub(super) fn finish<'a>(
        &self,
        lanes: &Lanes,
        bytes: &'a [u8],
        request_id: Option<&'a str>,
        should_retry: Option<bool>,
    ) -> Chunk<'a> {
        let name = text(lanes, bytes, self.name);
        let failure = Failure {
            status: self.extra.checked_sub(1).map(|status| status as u16),
            provider_retry_after_ms: u64::try_from(self.number).ok(),
            request_id,
            should_retry,
            ..Failure::unchecked(Code::new(text(lanes, bytes, self.id)), name)
        };
        let reason = match self.op {
            Op::Error => Finish::error(failure),
            Op::Aborted => Finish::aborted(failure),
            _ => FinishKind::new(name).into(),
        };
        Chunk::Finish { reason, replay_state: ReplayState::new(text(lanes, bytes, self.body)).ok() }
    }
}

/// Only valid UTF-8 is ever queued.
#[inline]
pub(super) fn text<'a>(lanes: &Lanes, bytes: &'a [u8], span: Span) -> &'a str {
    core::str::from_utf8(lanes.get(bytes, span)).unwrap_or_default()
}
