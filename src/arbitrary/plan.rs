//! Streams that break no rule.

use alloc::collections::VecDeque;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use ::arbitrary::{Arbitrary, Result, Unstructured};
use serde_json::json;

use super::chunks::{Chunks, Head, Owned, Piece, Step};
use super::dice::Dice;
use crate::{BlockType, Code, Failure, Finish, FinishKind, Index, Usage};

/// A stream that breaks no rule, with any kind of finish. Its blocks interleave, and its deltas
/// may split a character.
#[derive(Clone, Debug)]
pub struct WellFormed(pub Chunks);

impl<'a> Arbitrary<'a> for WellFormed {
    fn arbitrary(data: &mut Unstructured<'a>) -> Result<Self> {
        let dice = &mut Dice(data);
        Ok(Self(Plan::new(dice).interleave(dice)))
    }
}

/// A stream before its blocks are numbered and interleaved.
pub(super) struct Plan {
    pub(super) blocks: Vec<Vec<Step>>,
    pub(super) usage: Option<Usage>,
    pub(super) finish: Finish<'static>,
    /// How many more replay entries there are than blocks.
    pub(super) extra_entries: Option<usize>,
}

impl Plan {
    pub(super) fn new(dice: &mut Dice<'_, '_>) -> Self {
        let most = dice.pick([3, 3, 3, 20]);
        let count = dice.up_to(most);
        let mut plan = Self {
            blocks: (0..count).map(|number| any_block(dice, number)).collect(),
            usage: dice.maybe(usage),
            finish: finish(dice),
            extra_entries: dice.maybe(|_| 0),
        };
        let has_call = plan.blocks.iter().any(|steps| is_call(steps));
        match plan.finish.kind {
            FinishKind::STOP if count == 0 => plan.blocks.push(any_block(dice, 0)),
            FinishKind::TOOL_CALLS if !has_call => plan.blocks.push(call(dice, count)),
            _ => {}
        }
        plan
    }

    pub(super) fn interleave(self, dice: &mut Dice<'_, '_>) -> Chunks {
        let replay_state = self.extra_entries.map(|extra| {
            let entries = (0..self.blocks.len() + extra).map(|at| json!({"signature": at}));
            json!({"response": {"id": dice.text()}, "blocks": Vec::from_iter(entries)}).to_string()
        });
        let steps = interleave(dice, self.blocks).into_iter();
        let mut chunks: Vec<_> = steps.map(|(index, step)| Owned::Block(index, step)).collect();
        chunks.extend(self.usage.map(Owned::Usage));
        chunks.push(Owned::Finish(self.finish, replay_state));
        Chunks(chunks)
    }
}

/// Mixes the queues, which begin in their order, and gives each item its queue's number.
pub(super) fn interleave<T>(dice: &mut Dice<'_, '_>, queues: Vec<Vec<T>>) -> Vec<(Index, T)> {
    let mut waiting: VecDeque<_> = (0..).zip(queues.into_iter().map(Vec::into_iter)).collect();
    let (mut mixed, mut unseen) = (Vec::new(), 0);
    while !waiting.is_empty() {
        let may_go = waiting.iter().take_while(|(number, _)| *number <= unseen).count();
        let turn = dice.up_to(may_go.saturating_sub(1));
        match waiting.get_mut(turn).and_then(|(number, items)| Some((*number, items.next()?))) {
            Some((number, item)) => {
                unseen = unseen.max(number + 1);
                mixed.push((number, item));
            }
            None => _ = waiting.remove(turn),
        }
    }
    mixed
}

pub(super) fn is_call(steps: &[Step]) -> bool {
    matches!(steps, [Step::Start(BlockType::TOOL_CALL), ..])
}

pub(super) fn usage(dice: &mut Dice<'_, '_>) -> Usage {
    Usage {
        cache_read_tokens: dice.maybe(Dice::count),
        cache_write_tokens: dice.maybe(Dice::count),
        reasoning_tokens: dice.maybe(|_| 1),
        ..Usage::new(dice.count(), dice.count())
    }
}

pub(super) fn finish(dice: &mut Dice<'_, '_>) -> Finish<'static> {
    let limited = Failure {
        status: Some(429),
        provider_retry_after_ms: Some(1500),
        request_id: Some("req_1"),
        ..Failure::unchecked(Code::RATE_LIMIT, "slow \"down\"")
    };
    dice.pick([
        FinishKind::STOP.into(),
        FinishKind::TOOL_CALLS.into(),
        FinishKind::MAX_TOKENS.into(),
        FinishKind::PAUSED.into(),
        Finish::error(limited),
        Finish::error(Failure::unchecked(Code::CONTEXT_WINDOW_EXCEEDED, "prompt is too long")),
        Finish::aborted(Failure::unchecked(Code::ABORTED, "cancelled")),
    ])
}

/// `number` makes a call's id unique.
pub(super) fn any_block(dice: &mut Dice<'_, '_>, number: usize) -> Vec<Step> {
    match dice.up_to(5) {
        0 | 1 => prose(dice, Head::Text),
        2 => prose(dice, Head::Reasoning),
        3 | 4 => call(dice, number),
        _ => vec![Step::Start(Head::Image.block_type()), Step::End(Head::Image, String::new())],
    }
}

pub(super) fn prose(dice: &mut Dice<'_, '_>, head: Head) -> Vec<Step> {
    let text = dice.text();
    streamed(dice, head, text)
}

pub(super) fn call(dice: &mut Dice<'_, '_>, number: usize) -> Vec<Step> {
    let arguments = if dice.one_in(8) { String::new() } else { dice.arguments().to_string() };
    let head = call_head(dice, number);
    streamed(dice, head, arguments)
}

pub(super) fn call_head(dice: &mut Dice<'_, '_>, number: usize) -> Head {
    Head::Call { id: format!("call_{number}"), name: Some(dice.pick(["ls", "get_weather"])) }
}

/// A start, at least one delta, and an end.
pub(super) fn streamed(dice: &mut Dice<'_, '_>, head: Head, body: String) -> Vec<Step> {
    let units: Vec<u16> = body.encode_utf16().collect();
    let pieces: Vec<Piece> = match dice.up_to(3) {
        0 | 1 => dice.cut_text(&body).into_iter().map(Piece::text).collect(),
        2 => {
            dice.cut(body.as_bytes()).into_iter().map(|bytes| Piece::Bytes(bytes.into())).collect()
        }
        _ => dice.cut(&units).into_iter().map(Piece::utf16).collect(),
    };
    let named_in = dice.up_to(pieces.len() - 1);
    let deltas = pieces.into_iter().enumerate().map(|(at, piece)| match &head {
        Head::Call { id, .. } if at != named_in => {
            Step::Delta(Head::Call { id: id.clone(), name: None }, piece)
        }
        _ => Step::Delta(head.clone(), piece),
    });
    let mut steps: Vec<_> = [Step::Start(head.block_type())].into_iter().chain(deltas).collect();
    steps.push(match dice.one_in(2) {
        true => Step::EndAsStreamed(head.block_type()),
        false => Step::End(head, body),
    });
    steps
}
