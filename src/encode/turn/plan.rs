//! One look at every block before anything is written, so that writing cannot fail halfway.

use super::crossing::{Crossing, Opened};
use super::error::TurnError;
use super::reply::{Ending, Standing, Walk};
use super::results::Results;
use crate::block::Block;
use crate::encode::loss::{Loss, Losses};
use crate::storage::Buffer;
use crate::wire::turn::Item;

#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub(super) losses: Losses,
    /// How many blocks the turn is made from: as far as the last item that may end it.
    pub(super) len: usize,
    pub(super) first_call: Option<usize>,
    pub(super) is_silent: bool,
}

impl Plan {
    pub(super) fn make(
        crossing: &Crossing<'_>,
        workspace: &mut dyn Buffer,
        results: Option<&Results>,
    ) -> Result<Self, TurnError> {
        let (reply, mut walk) = (crossing.reply, crossing.start());
        let mut plan = Self { losses: Losses::NONE, len: 0, first_call: None, is_silent: true };
        let (mut held, mut trailing_reasoning) = (Held::default(), 0_usize);
        while walk.position < reply.len {
            let opened = crossing.open(&walk, workspace, results.map_or(0, |it| it.len))?;
            let mut id = None;
            let item = crossing.item(&walk, opened.as_ref(), workspace.bytes(), &mut id);
            held = held.follow(crossing, &walk, opened.as_ref(), &item, &mut plan.losses);
            if let Ok(item) = &item {
                if (crossing.target.needs_sequel)(item) {
                    trailing_reasoning += 1;
                } else {
                    (plan.len, trailing_reasoning) = (walk.position + 1, 0);
                }
                plan.is_silent &= matches!(item.block, Block::Reasoning(_) | Block::Text(""));
                plan.take(crossing, walk.position, item);
                let is_unanswered = matches!(item.block, Block::ToolCall(_))
                    && reply.blocks.standing(walk.position) == Standing::Sound
                    && results.is_some_and(|it| it.get(workspace.bytes(), walk.position).is_none());
                if let Some((index, _)) = reply.blocks.get(walk.position).filter(|_| is_unanswered)
                {
                    return Err(TurnError::MissingResult(index));
                }
            }
            walk.advance(reply);
        }
        held.count(&mut plan.losses);
        (0..trailing_reasoning).for_each(|_| plan.losses.add_if(true, Loss::Reasoning));
        plan.losses.add_if(reply.ending == Ending::Paused && !crossing.is_own(), Loss::Finish);
        Ok(plan)
    }

    /// Notes what an item that is written lacks of its block.
    fn take(&mut self, crossing: &Crossing<'_>, position: usize, item: &Item<'_>) {
        match (item.block, crossing.reply.block(position)) {
            (Block::ToolCall(call), Some(Block::ToolCall(given))) => {
                self.first_call.get_or_insert(position);
                self.losses.add_if(item.has_id && call.id != given.id, Loss::Id);
                self.losses.add_if(call.namespace != given.namespace, Loss::Metadata);
                let standing = crossing.reply.blocks.standing(position);
                self.losses.add_if(standing != Standing::Sound, Loss::Call);
            }
            (Block::Text(text), _) if !crossing.target.keeps_order && !item.is_own => {
                self.losses.add_if(self.first_call.is_some() && !text.is_empty(), Loss::Order);
            }
            _ => {}
        }
    }
}

/// What is lost with a block, unless the next one takes its text or opens its envelope.
#[derive(Clone, Copy, Default)]
struct Held {
    content: Option<Loss>,
    has_signature: bool,
}

impl Held {
    /// Counts what the next block leaves of this, and gives what is held of that block.
    fn follow(
        mut self,
        crossing: &Crossing<'_>,
        walk: &Walk,
        opened: Option<&Opened>,
        item: &Result<Item<'_>, Option<Loss>>,
        losses: &mut Losses,
    ) -> Self {
        let mut is_signature_used = item.as_ref().is_ok_and(|item| item.lent_signature.is_some());
        match (opened, item) {
            (Some(_), Ok(Item { block: Block::ToolCall(_), .. })) => self.has_signature = false,
            (Some(opened), Ok(_)) => {
                self.content = self.content.filter(|_| !opened.takes_text);
                is_signature_used = true;
            }
            _ => {}
        }
        self.count(losses);
        let entry = match crossing.reply.block(walk.position) {
            Some(Block::Opaque(opaque)) => opaque.json(),
            _ => crossing.reply.cut(&walk.entry),
        };
        let source = crossing.foreign();
        losses.add_if(source.is_some_and(|source| (source.has_metadata)(entry)), Loss::Metadata);
        let is_signed = source.is_some_and(|source| (source.signature)(entry).is_some());
        let content = item.as_ref().err().copied().flatten();
        Self { content, has_signature: is_signed && !is_signature_used }
    }

    fn count(self, losses: &mut Losses) {
        self.content.into_iter().for_each(|loss| losses.add_if(true, loss));
        losses.add_if(self.has_signature, Loss::Signature);
    }
}
