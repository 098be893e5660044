//! Shows the source's chunks to the output's blocks.
//!
//! A dialect's chunks are orderly, so their text goes straight on and is never assembled. Any other
//! chunks are assembled first, and what that added to a block goes on.

use super::route::Stop;
use super::run::{Run, name};
use crate::block::{Block, Kind};
use crate::chunk::{BlockEnd, Chunk, Index};
use crate::delta::REPLACEMENT;
use crate::digest::Digest;
use crate::failure::{Code, Failure};
use crate::invariant::{Bug, OrBug, bug};
use crate::json::writer::Writer;
use crate::storage::{Buffer, Storage};
use crate::stream::{Pause, Stream};
use crate::wire::dialect::Format;
use crate::wire::spelling::Raw;

/// What must be known of a chunk's block before the chunk is assembled.
#[derive(Clone, Copy)]
struct Before {
    index: Option<Index>,
    seen: usize,
    /// How much of its text has gone on.
    len: usize,
    /// The chunk closes it.
    is_end: bool,
    /// The chunk replaces that text with another.
    takes_back: bool,
    is_finish: bool,
}

impl Before {
    fn of(chunk: &Chunk<'_>, stream: &Stream<impl Storage>) -> Self {
        let (reply, index) = (stream.reply(), chunk.target().map(|(index, _)| index));
        let old = index.and_then(|index| reply.block(index));
        let text = old.and_then(prose).map_or("", |(_, text)| text);
        let is_open = index.is_some_and(|index| !reply.is_closed(index));
        let takes_back = match *chunk {
            Chunk::BlockEnd { block: end, .. } if is_open && !text.is_empty() => {
                let differs = |new| !prose(new).is_some_and(|(_, new)| new.starts_with(text));
                old.map(|old| old.block_type()) != Some(end.block_type())
                    || matches!(end, BlockEnd::Whole(new) if differs(new))
            }
            _ => false,
        };
        Self {
            index,
            seen: reply.seen_count(),
            len: text.len(),
            is_end: is_open && matches!(chunk, Chunk::BlockEnd { .. }),
            takes_back,
            is_finish: matches!(chunk, Chunk::Finish { .. }) && reply.finish().is_none(),
        }
    }
}

fn prose(block: Block<'_>) -> Option<(Kind, &str)> {
    match block {
        Block::Text(text) => Some((Kind::Text, text)),
        Block::Reasoning(text) => Some((Kind::Reasoning, text)),
        _ => None,
    }
}

impl<S: Storage, B: Buffer, H: Buffer> Run<'_, S, B, H> {
    /// Takes input until there is a chunk or an outcome, and says whether there was.
    #[inline]
    pub(super) fn take(&mut self, input: &[u8]) -> (usize, bool) {
        if self.player.close.is_some() {
            return (input.len(), false);
        }
        let is_chunks = self.route.from == Format::Chunks;
        // A host that pushes its chunks needs no decoder, and may have built none.
        if is_chunks && input.is_empty() && !self.stream.is_ended() && self.stream.is_pushed_to() {
            return (0, false);
        }
        let (taken, pause) = self.stream.advance(input);
        let result = match pause {
            Some(pause) => Err(Stop::Pause(pause)),
            None if is_chunks => self.take_chunk(),
            None => self.take_decoded(),
        };
        match result {
            Ok(()) => {}
            Err(Stop::Pause(Pause::NeedsInput)) => return (taken, false),
            Err(stop) => {
                self.halt(stop);
                self.conclude();
            }
        }
        (taken, true)
    }

    /// Takes the events that only add to the block that the last one added to, and says how many
    /// bytes they had. All that was ready must have been written.
    #[inline]
    pub(super) fn take_repeats(&mut self, input: &[u8], out: &mut Writer<'_>) -> usize {
        if self.player.close.is_some() || !self.stream.decoder().may_repeat() {
            return 0;
        }
        let open = self.blocks.open_index();
        let mut live = self.player.live(self.route.to, &self.blocks.queue);
        self.stream.pass_repeats(input, |index, text| {
            open == Some(index) && live.as_mut().is_some_and(|write| write(text, out).is_some())
        })
    }

    pub(super) fn push(&mut self, chunk: &Chunk<'_>) {
        if self.route.from != Format::Chunks {
            let message = "a chunk was pushed to a translator that reads a dialect";
            return self.stream.fail(&Failure::unchecked(Code::INVARIANT, message));
        }
        let before = Before::of(chunk, self.stream);
        let pushed = self.prepare(before).and_then(|()| {
            self.stream.push(chunk).map_err(|refused| Stop::Pause(refused.into()))?;
            self.follow(before)
        });
        pushed.unwrap_or_else(|stop| self.halt(stop));
    }

    /// Ends the stream, so that its outcome tells why it stopped.
    #[cold]
    pub(super) fn halt(&mut self, stop: Stop) {
        match stop {
            Stop::Full => self.stream.overflow(),
            Stop::Limit(limit) => {
                self.stream.fail(&Failure::unchecked(Code::LIMIT_EXCEEDED, limit.as_str()));
            }
            Stop::TakenBack => {
                let message = "a block ended with other text than had been written";
                self.stream.fail(&Failure::unchecked(Code::INVARIANT, message));
            }
            Stop::Bug => self.stream.fail(&Failure::unchecked(Code::INVARIANT, Bug::MESSAGE)),
            Stop::Undeclared => self.stream.refuse_action(),
            Stop::Pause(_) => drop(self.stream.end()),
        }
    }

    /// Notes the reply's id and model, which every event may need.
    #[inline(never)]
    pub(super) fn begin(&mut self) -> Result<(), Stop> {
        self.player.setting.usage = self.stream.usage_so_far();
        self.take_identity()?;
        let id = self.blocks.queue.hold.bytes().get(self.player.setting.id.clone());
        self.blocks.seed = Digest::fingerprint(&id);
        self.player.may_begin = true;
        Ok(())
    }

    pub(super) fn take_identity(&mut self) -> Result<(), Stop> {
        let decoder = self.stream.decoder();
        let identity = [decoder.id(), decoder.model()].map(|it| it.unwrap_or("").as_bytes());
        Ok(name(self.blocks, self.player, identity)?)
    }

    #[inline]
    fn take_decoded(&mut self) -> Result<(), Stop> {
        match self.stream.peek().0 {
            Some(Chunk::TextDelta { index, text } | Chunk::ReasoningDelta { index, text })
                if self.blocks.continues(index) =>
            {
                self.blocks.queue.add(text.as_str().or_bug()?)?;
            }
            Some(Chunk::ToolCallDelta { .. } | Chunk::Usage(_) | Chunk::Finish { .. }) | None => {}
            _ => self.turn_to_block()?,
        }
        self.stream.pass().map_or(Ok(()), |pause| Err(Stop::Pause(pause)))
    }

    /// For a chunk that starts, takes up or ends a block.
    #[inline(never)]
    fn turn_to_block(&mut self) -> Result<(), Stop> {
        if !self.player.may_begin {
            self.begin()?;
        }
        let (route, (Some(chunk), stream)) = (self.route, self.stream.peek()) else {
            return Ok(());
        };
        let (position, is_start) =
            (stream.reply().seen_count(), matches!(chunk, Chunk::BlockStart { .. }));
        let is_end = matches!(chunk, Chunk::BlockEnd { .. });
        let Some((index, kind)) = chunk.target() else { return Ok(()) };
        let decoder = self.stream.decoder_mut();
        match kind {
            Kind::ToolCall if is_start => self.blocks.start_call(route, decoder, position),
            Kind::ToolCall => Ok(()),
            Kind::Opaque if is_end => {
                self.blocks.make_way(route, decoder)?;
                let is_action = decoder.needs_action();
                match self.stream.peek().0 {
                    Some(Chunk::BlockEnd {
                        block: BlockEnd::Whole(Block::Opaque(block)), ..
                    }) => {
                        let names = (route.to.action)(Raw::of(block.json())).map(Raw::inside);
                        let tools = self.tools.filter(|_| is_action && route.is_native);
                        if tools.is_some_and(|tools| !tools.knows_action(names)) {
                            return Err(Stop::Undeclared);
                        }
                        self.blocks.add_opaque(route, block.json(), is_action)
                    }
                    _ => Ok(()),
                }
            }
            Kind::Opaque => Ok(()),
            _ if is_start => self.blocks.start(route, decoder, index, kind),
            _ if is_end => self.blocks.end(route, decoder, index, kind),
            _ => {
                self.blocks.take_up(route, decoder, index, kind)?;
                match self.stream.peek().0 {
                    Some(Chunk::TextDelta { text, .. } | Chunk::ReasoningDelta { text, .. }) => {
                        Ok(self.blocks.queue.add(text.as_str().or_bug()?)?)
                    }
                    _ => Ok(()),
                }
            }
        }
    }

    #[inline(never)]
    fn take_chunk(&mut self) -> Result<(), Stop> {
        let (Some(chunk), stream) = self.stream.peek() else { return Err(bug().into()) };
        let before = Before::of(&chunk, stream);
        self.prepare(before)?;
        self.stream
            .push_decoded(&mut None)
            .map_or_else(|| self.follow(before), |it| Err(Stop::Pause(it)))
    }

    fn prepare(&mut self, before: Before) -> Result<(), Stop> {
        if before.takes_back {
            return Err(Stop::TakenBack);
        }
        if before.index.is_some() && !self.player.may_begin && !self.stream.is_ended() {
            self.begin()?;
        }
        // The finish turns each character that never completed into U+FFFD.
        for position in 0..if before.is_finish { before.seen } else { 0 } {
            let slot = self.stream.reply().slots.get(position);
            let waits = slot.filter(|it| it.held.kind.is_prose() && it.held.joiner.is_waiting());
            if let Some((index, kind)) = waits.map(|slot| (slot.index(), slot.held.kind)) {
                self.blocks.take_up(self.route, self.stream.decoder_mut(), index, kind)?;
                self.blocks.queue.add(REPLACEMENT)?;
            }
        }
        Ok(())
    }

    /// Passes on what the chunk added to its block.
    fn follow(&mut self, before: Before) -> Result<(), Stop> {
        let (route, reply) = (self.route, self.stream.reply());
        let Some((index, block)) = before.index.and_then(|it| Some((it, reply.block(it)?))) else {
            return Ok(());
        };
        let Some((kind, text)) = prose(block) else {
            let is_new = reply.seen_count() > before.seen;
            return match block {
                Block::ToolCall(_) if is_new => {
                    self.blocks.start_call(route, self.stream.decoder_mut(), before.seen)
                }
                Block::Opaque(block) if before.is_end => {
                    self.blocks.add_opaque(route, block.json(), false)
                }
                _ => Ok(()),
            };
        };
        if text.len() > before.len {
            self.blocks.take_up(route, self.stream.decoder_mut(), index, kind)?;
            let text = self.stream.reply().block(index).and_then(prose);
            self.blocks.queue.add(text.and_then(|(_, it)| it.get(before.len..)).or_bug()?)?;
        }
        if before.is_end {
            self.blocks.end(route, self.stream.decoder_mut(), index, kind)?;
        }
        Ok(())
    }
}
