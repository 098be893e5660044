//! Streams that break one named rule.

use alloc::string::String;
use alloc::vec::Vec;

use ::arbitrary::{Arbitrary, Result, Unstructured};

use super::chunks::{Chunks, Head, Owned, Piece, Step};
use super::dice::Dice;
use super::plan::{self, Plan};
use crate::{BlockType, Code, Failure, Finish, FinishKind, Index, MAX_INDEX, Rule};

/// A stream that breaks one rule, and no other.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Faulty {
    /// The rule that it breaks.
    pub rule: Rule,
    /// The stream.
    pub chunks: Chunks,
}

impl<'a> Arbitrary<'a> for Faulty {
    fn arbitrary(data: &mut Unstructured<'a>) -> Result<Self> {
        Ok(Self::breaking(*data.choose(Rule::ALL)?, data))
    }
}

impl Faulty {
    /// A stream that breaks this rule.
    pub fn breaking(rule: Rule, data: &mut Unstructured<'_>) -> Self {
        let dice = &mut Dice(data);
        let mut plan = Plan::new(dice);
        for block in faulty_blocks(rule, dice, plan.blocks.len()) {
            plan.blocks.insert(dice.up_to(plan.blocks.len()), block);
        }
        spoil_ending(rule, dice, &mut plan);
        let mut chunks = plan.interleave(dice);
        spoil_sequence(rule, dice, &mut chunks.0);
        Self { rule, chunks }
    }
}

/// The blocks to add for `rule`. `number` is one that no call has.
fn faulty_blocks(rule: Rule, dice: &mut Dice<'_, '_>, number: usize) -> Vec<Vec<Step>> {
    let mut steps = match rule {
        Rule::DuplicateCallId => {
            return [plan::call(dice, number), plan::call(dice, number)].into();
        }
        Rule::ArgumentsNotJson => {
            let (head, json) =
                (plan::call_head(dice, number), dice.pick(["{\"a", "{}{}", "[]", " "]));
            plan::streamed(dice, head, json.into())
        }
        Rule::ToolCallIdentity => plan::call(dice, number),
        Rule::EndTypeMismatch | Rule::EndDiffersFromDeltas => plan::prose(dice, Head::Text),
        Rule::RepeatedStart
        | Rule::DeltaWithoutOpenBlock
        | Rule::EndWithoutOpenBlock
        | Rule::FinishWithOpenBlocks
        | Rule::IndexReused
        | Rule::IndexOutOfOrder => plan::any_block(dice, number),
        _ => return Vec::new(),
    };
    let (start, end) = (steps.first().cloned(), steps.pop());
    let stray = |head| Some(Step::Delta(head, Piece::text("")));
    let ending = match rule {
        Rule::RepeatedStart => [start, end, None],
        Rule::DeltaWithoutOpenBlock => [end, stray(Head::Text), None],
        Rule::EndWithoutOpenBlock => [end.clone(), end, None],
        Rule::EndTypeMismatch => [Some(Step::EndAsStreamed(BlockType::REASONING)), None, None],
        Rule::FinishWithOpenBlocks => [None, None, None],
        Rule::IndexReused => [end.clone(), start, end],
        Rule::EndDiffersFromDeltas => [Some(Step::End(Head::Text, String::new())), None, None],
        Rule::ToolCallIdentity => {
            let id = dice.pick(["", "another"]).into();
            [stray(Head::Call { id, name: None }), end, None]
        }
        _ => [end, None, None],
    };
    steps.extend(ending.into_iter().flatten());
    [steps].into()
}

fn spoil_ending(rule: Rule, dice: &mut Dice<'_, '_>, plan: &mut Plan) {
    let server = |message| Failure::unchecked(Code::SERVER, message);
    match rule {
        Rule::RepeatedUsage => plan.usage = Some(plan::usage(dice)),
        Rule::FinishWithOpenBlocks | Rule::ArgumentsNotJson => {
            plan.finish = FinishKind::STOP.into()
        }
        Rule::ToolCallsWithoutCall => {
            plan.blocks.retain(|steps| !plan::is_call(steps));
            plan.finish = FinishKind::TOOL_CALLS.into();
        }
        Rule::EmptyResponse => (plan.blocks, plan.finish) = (Vec::new(), FinishKind::STOP.into()),
        Rule::ReplayMisaligned => plan.extra_entries = Some(1 + dice.up_to(2)),
        Rule::InvalidFailure => plan.finish = invalid_finish(dice),
        Rule::OverflowUnderWrongCode => plan.finish = Finish::error(server("prompt is too long")),
        _ => {}
    }
}

pub(super) fn invalid_finish(dice: &mut Dice<'_, '_>) -> Finish<'static> {
    let valid = Failure::unchecked(Code::SERVER, "no");
    let failure = dice.pick([
        None,
        Some(Failure { message: "", ..valid }),
        Some(Failure { code: Code::new(""), ..valid }),
        Some(Failure { status: Some(99), ..valid }),
        Some(Failure { provider_retry_after_ms: Some(0), ..valid }),
        Some(Failure { request_id: Some(""), ..valid }),
    ]);
    Finish { kind: dice.pick([FinishKind::ERROR, FinishKind::ABORTED]), failure }
}

fn spoil_sequence(rule: Rule, dice: &mut Dice<'_, '_>, chunks: &mut Vec<Owned>) {
    let before_finish = dice.up_to(chunks.len() - 1);
    match rule {
        Rule::AfterFinish => chunks.extend(chunks.last().cloned()),
        Rule::MissingFinish => _ = chunks.pop(),
        Rule::RepeatedUsage => chunks.insert(before_finish, Owned::Usage(plan::usage(dice))),
        Rule::InvalidIndex => {
            let index = dice.pick([-1, MAX_INDEX + 1, Index::MIN]);
            let step = Step::Delta(Head::Text, Piece::text(dice.text()));
            chunks.insert(before_finish, Owned::Block(index, step));
        }
        Rule::IndexOutOfOrder => {
            let shift = dice.pick([1, 1 << 40]);
            for chunk in chunks {
                if let Owned::Block(index, _) = chunk {
                    *index += shift;
                }
            }
        }
        _ => {}
    }
}
