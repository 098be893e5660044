//! What a stream does for those who pass it on: it judges, and stores no more than it must.

use super::bytes::ByteStream;
use super::judge::Judge;
use super::outcome::{Verdict, Verdicts};
use super::step::Pause;
use super::summary::Tally;
use crate::block::{Block, Opaque};
use crate::chunk::{BlockEnd, Chunk, Index};
use crate::decode::{Decoder, Entry};
use crate::encode::stream::Hold;
use crate::failure::{Code, Failure, FailureField};
use crate::storage::{Buffer, Storage};

impl<S: Storage, B: Buffer> ByteStream<S, B> {
    pub(crate) fn decoder_mut(&mut self) -> &mut Decoder<B> {
        &mut self.decoder
    }

    /// Whether no byte has been fed, so that any chunks were pushed.
    pub(crate) fn is_pushed_to(&self) -> bool {
        self.decoder.is_untouched()
    }

    /// The chunk that [`advance`](Self::advance) has found, and the reply before it. There is
    /// none if a call is being withdrawn.
    #[inline]
    pub(crate) fn peek(&mut self) -> (Option<Chunk<'_>>, &super::Stream<S>) {
        let chunk = match self.decoder.offer().0 {
            Entry::Chunk(chunk) => Some(chunk),
            Entry::Withdrawal(_) => None,
        };
        (chunk, &self.stream)
    }

    /// Moves past that chunk, and stores neither prose nor the JSON of an opaque block.
    /// Only a dialect's chunks are sure to break no rule by them.
    #[inline]
    pub(crate) fn pass(&mut self) -> Option<Pause> {
        let (Entry::Chunk(chunk), receipt) = self.decoder.offer() else {
            return self.push_decoded(&mut None);
        };
        let hollow = match chunk {
            Chunk::TextDelta { .. } | Chunk::ReasoningDelta { .. } => {
                receipt.sign();
                return None;
            }
            Chunk::BlockEnd { index, block: BlockEnd::Whole(Block::Opaque(block)) } => {
                Chunk::block_end(index, Block::Opaque(Opaque::trusted(block.block_type(), "{}")))
            }
            chunk => chunk,
        };
        self.stream.push(&hollow).map(|_| receipt.sign()).err().map(Pause::from)
    }

    /// The verdicts of all calls, whatever the outcome.
    pub(crate) fn verdicts(&self) -> Verdicts<'_> {
        Verdicts::of(self.reply())
    }

    /// Fails the stream if it has a call that must not run. Judging works in what `hold` has spare.
    #[inline(never)]
    pub(crate) fn refuse_rejected(
        &mut self,
        tools: Option<&dyn Judge>,
        hold: &mut Hold<impl Buffer>,
    ) -> Tally {
        let (mut failure, mut tally) = (FailureField::new(), Tally::NONE);
        for verdict in self.verdicts() {
            let verdict = match tools {
                Some(tools) => tools.judge(verdict, hold.spare(tools.room(&verdict))),
                None => verdict,
            };
            let Verdict::Rejected(rejection) = verdict else {
                tally.runnable += 1;
                continue;
            };
            if tally.rejected == 0 {
                let text = rejection.answer().text;
                failure.set(&Failure::unchecked(rejection.code, "a tool call was rejected: "));
                failure.extend_message(text.strip_prefix("Error: ").unwrap_or(text));
            }
            tally.rejected += 1;
        }
        if tally.rejected > 0 {
            self.fail(&failure.get());
        }
        tally
    }

    /// Takes the events that only add to the block that the last one added to, for as long as
    /// `take` takes any prose, which is not stored. Says how many bytes they had.
    #[inline(always)]
    pub(crate) fn pass_repeats(
        &mut self,
        input: &[u8],
        mut take: impl FnMut(Index, &str) -> bool,
    ) -> usize {
        let super::Stream { state, storage, .. } = &mut self.stream;
        self.decoder.repeat_events(input, |index, kind, text, _| {
            if kind.is_prose() {
                take(index, text)
            } else {
                state.extend(storage, index, kind, text)
            }
        })
    }

    /// Fails the stream for something other than a function that the client is to run.
    pub(crate) fn refuse_action(&mut self) {
        let message = "the reply asks the client to run a tool that was not declared";
        self.fail(&Failure::unchecked(Code::UNKNOWN_TOOL, message));
    }

    /// Fails the stream if some of it is fed with a tool set and some without, which would let
    /// calls through unjudged. `had` is what it has been so far.
    #[inline]
    pub(crate) fn insist_on_tools(&mut self, had: &mut bool, has: bool) {
        if core::mem::replace(had, has) != has && !(has && self.decoder.is_untouched()) {
            let message = "only a part of the reply was fed with a tool set";
            self.fail(&Failure::unchecked(Code::INVARIANT, message));
        }
    }

    /// Fails the stream because what waits to be written has no room.
    pub(crate) fn overflow(&mut self) {
        let message = "the limit on held bytes was exceeded";
        self.fail(&Failure::unchecked(Code::LIMIT_EXCEEDED, message));
    }
}
