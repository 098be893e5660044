//! Turns the outcome into the output's one finish, and decides on the calls that waited for it.

use core::iter::Peekable;

use super::blocks::Blocks;
use super::route::{Route, Stop};
use super::run::Run;
use crate::assemble::Reply;
use crate::block::{Block, Kind, ToolCall};
use crate::chunk::FinishKind;
use crate::encode::stream::{Close, Entry, Full};
use crate::encode::{CallId, Loss};
use crate::failure::{Code, Failure};
use crate::invariant::OrBug;
use crate::storage::{Buffer, Storage};
use crate::stream::{Outcome, Verdict, Verdicts};
use crate::text::Numbered;
use crate::wire::dialect::Format;
use crate::wire::spelling::{Ending, Piece, Raw, Text};

impl<S: Storage, B: Buffer, H: Buffer> Run<'_, S, B, H> {
    /// The stream has ended, and all that was ready is written.
    #[cold]
    #[inline(never)]
    pub(super) fn conclude(&mut self) {
        let finished = self.ending().map(|ending| self.finish(ending));
        let close = match finished {
            Some(Ok(close)) => close,
            Some(Err(stop)) => {
                self.halt(stop);
                self.give_up()
            }
            None => self.give_up(),
        };
        self.player.close = Some(close);
    }

    /// With none, the stream's outcome is a failure.
    fn ending(&mut self) -> Option<Ending> {
        let is_native = self.route.is_native;
        let is_own_error = is_native && self.stream.decoder().provider_error().is_some();
        let ending = match self.stream.outcome() {
            Outcome::Completed => Ending::Stop,
            Outcome::ToolCalls(_) => Ending::Calls,
            Outcome::Truncated => Ending::Limit,
            Outcome::Failed(it) if it.code == Code::CONTENT_FILTER && !is_own_error => {
                Ending::Filtered
            }
            Outcome::Failed(_) | Outcome::Interrupted(_) => return None,
            Outcome::Other(FinishKind::PAUSED) if is_native => Ending::Paused,
            Outcome::Other(FinishKind::PAUSED) => {
                self.blocks.losses.add_if(true, Loss::Finish);
                Ending::Limit
            }
            Outcome::Other(FinishKind::ACTION_REQUIRED) if is_native => Ending::ActionRequired,
            Outcome::Other(kind) => {
                let (code, message) = match kind {
                    FinishKind::ACTION_REQUIRED => (
                        Code::new("ACTION_REQUIRED"),
                        "the reply asks the client for an action that this dialect cannot express",
                    ),
                    _ => (
                        Code::UNKNOWN,
                        "the reply finished in a way that this dialect cannot express",
                    ),
                };
                self.stream.fail(&Failure::unchecked(code, message));
                return None;
            }
        };
        if has_calls(ending) {
            self.blocks.calls =
                self.stream.refuse_rejected(self.tools, &mut self.blocks.queue.hold);
            self.stream.outcome().failure().is_none().then_some(())?;
        }
        Some(ending)
    }

    fn finish(&mut self, ending: Ending) -> Result<Close, Stop> {
        if !self.player.may_begin {
            self.begin()?;
        }
        self.blocks.interrupt(self.route, self.stream.decoder_mut())?;
        self.blocks.queue.start_holding();

        let reply = self.stream.reply();
        let state = reply.replay_state().map_or(Raw::NONE, |state| Raw::of(state.as_given()));
        let response = state.find("response");
        let route = Route { from: origin(self.route.from, response), ..self.route };
        self.blocks.settle(route, ending, reply, self.stream.verdicts())?;
        self.blocks.count_final_losses(route, reply, response, self.route.from == Format::Chunks);
        let kept = self.blocks.queue.note(if route.is_native { response.0 } else { &[] })?;
        // A model that takes over is named only in the course of the reply.
        if self.player.setting.is_whole {
            self.take_identity()?;
        }
        self.player.setting.usage = self.stream.usage_so_far();
        self.blocks.queue.release();
        Ok(Close::Finish(ending, kept))
    }

    fn give_up(&mut self) -> Close {
        let reply = self.stream.reply();
        for slot in reply.slots {
            self.blocks.losses.add_if(slot.held.kind == Kind::ToolCall, Loss::Call);
        }
        self.blocks.queue.abandon(self.player.setting.is_whole);
        // Failing needs no room, so whatever does not fit is left out.
        if !self.player.may_begin {
            let _ = self.take_identity();
        }
        let own = self.stream.decoder().provider_error().filter(|_| self.route.is_native);
        let own = own.unwrap_or([&[]; 3]);
        Close::Error(own.map(|json| self.blocks.queue.note(json).unwrap_or(0..0)))
    }
}

fn has_calls(ending: Ending) -> bool {
    matches!(ending, Ending::Calls | Ending::ActionRequired)
}

/// The dialect of a reply's entries. Chunks name it only in their replay state.
fn origin(from: Format, response: Raw<'_>) -> Format {
    if from != Format::Chunks || !response.get("kind").is("chunkfold") {
        return from;
    }
    let dialect = response.get("dialect");
    Format::ALL.iter().copied().find(|format| dialect.is(format.as_str())).unwrap_or(from)
}

/// A runnable call, with its position among the blocks seen.
fn numbered<'a>(
    mut verdicts: Verdicts<'a>,
    seen: usize,
) -> impl Iterator<Item = (usize, ToolCall<'a>)> {
    core::iter::from_fn(move || {
        let call = verdicts.find_map(|verdict| match verdict {
            Verdict::Runnable(call) => Some(call),
            Verdict::Rejected(_) => None,
        })?;
        Some((seen - verdicts.seen_left() - 1, call))
    })
}

/// The entries of the blocks that are kept, each with its position among those seen.
fn entries<'a>(reply: Reply<'a>) -> impl Iterator<Item = (usize, Block<'a>, Raw<'a>)> {
    // They are looked for only once the first is wanted.
    let (mut blocks, state) = (reply.blocks(), reply.replay_state());
    state.into_iter().filter_map(|state| state.entries()).flatten().map_while(move |entry| {
        let block = blocks.next()?;
        Some((reply.seen_count() - blocks.seen_left() - 1, block, Raw::of(entry)))
    })
}

/// `Peekable::next_if` with no panic path.
fn next_if<I: Iterator>(
    all: &mut Peekable<I>,
    is_wanted: impl Fn(&I::Item) -> bool,
) -> Option<I::Item> {
    if all.peek().is_some_and(is_wanted) { all.next() } else { None }
}

/// The entry at a position, which must be past the last one asked for.
fn entry_at<'a>(
    entries: &mut Peekable<impl Iterator<Item = (usize, Block<'a>, Raw<'a>)>>,
    position: usize,
) -> Raw<'a> {
    while next_if(entries, |(at, ..)| *at < position).is_some() {}
    next_if(entries, |(at, ..)| *at == position).map_or(Raw::NONE, |(.., entry)| entry)
}

impl<H: Buffer> Blocks<H> {
    /// Queues again what waited, with each call in the place that was kept for it.
    fn settle(
        &mut self,
        route: Route,
        ending: Ending,
        reply: Reply<'_>,
        verdicts: Verdicts<'_>,
    ) -> Result<(), Stop> {
        let mut calls =
            numbered(verdicts, reply.seen_count()).filter(|_| has_calls(ending)).peekable();
        let mut entries = entries(reply).peekable();
        let (held, mut written) = (self.queue.held(), 0);
        let mut at = held.start;
        loop {
            let record = if at < held.end { Some(self.queue.read(at).or_bug()?) } else { None };
            let next = record.as_ref().map_or(at, |(_, next)| *next);
            // A block that became a call only at its end has no place, and takes the next.
            let up_to = match record {
                Some((piece, _)) if piece.kind == Kind::ToolCall => {
                    Self::position_of(&piece).or_bug()?
                }
                Some((piece, _)) => {
                    let is_dropped = piece.is_action && ending != Ending::ActionRequired;
                    let is_moved = piece.kind == Kind::Text && written > 0 && !route.to.keeps_order;
                    self.losses.add_if(is_moved && piece.has_text && !route.is_native, Loss::Order);
                    self.losses.add_if(is_dropped, Loss::Call);
                    if !is_dropped {
                        self.queue.repeat(at..next)?;
                    }
                    at = next;
                    continue;
                }
                None => usize::MAX,
            };
            while let Some((position, call)) =
                next_if(&mut calls, |(position, _)| *position <= up_to)
            {
                self.add_call(route, reply, position, call, entry_at(&mut entries, position))?;
                written += 1;
            }
            if core::mem::replace(&mut at, next) >= held.end {
                break;
            }
        }
        let calls = reply.slots.iter().filter(|slot| slot.held.kind == Kind::ToolCall);
        calls.skip(written).for_each(|_| self.losses.add_if(true, Loss::Call));
        self.queue.replace_held(held);
        Ok(())
    }

    fn add_call(
        &mut self,
        route: Route,
        reply: Reply<'_>,
        position: usize,
        call: ToolCall<'_>,
        entry: Raw<'_>,
    ) -> Result<(), Full> {
        let signature =
            route.signature(entry).filter(|_| !route.is_native && route.from != Format::Chunks);
        let adopted = signature
            .and_then(Raw::string)
            .filter(|_| route.to.call_signer == Some(route.from.as_str()));
        if signature.is_some() && adopted.is_none() {
            self.open(route, &Piece::new(Kind::Reasoning), Raw::NONE)?;
            self.queue.close(Entry::Foreign(route.from, entry))?;
        }

        // A decoder numbers a call that has no id, and that number would recur in every turn.
        let index = reply.seen(position).map_or(0, |seen| seen.index as u64);
        let is_missing = call.id.is_empty() || call.id == Numbered::call_id(index).as_str();
        let rewritten = match is_missing {
            true if route.to.requires_ids => {
                Some(CallId::hashed(&(self.seed, index, call.name, call.arguments, reply.usage())))
            }
            true => Some(CallId::default()),
            false => CallId::fit(call.id, route.to.ids).filter(|_| !route.is_native),
        };
        self.losses.add_if(!is_missing && rewritten.is_some(), Loss::Id);
        self.losses.add_if(call.namespace.is_some() && !route.to.has_namespaces, Loss::Metadata);
        let piece = Piece {
            has_text: true,
            namespace: call.namespace.map_or(Text::EMPTY, |it| Text(it.as_bytes())),
            id: Text(rewritten.as_ref().map_or(call.id, CallId::as_str).as_bytes()),
            name: Text(call.name.as_bytes()),
            text: Text(call.arguments.as_bytes()),
            ..Piece::new(Kind::ToolCall)
        };
        self.open(route, &piece, entry)?;
        let entry = if route.is_native { entry.given() } else { adopted };
        self.queue.close(entry.map_or(Entry::NONE, Entry::Plain)).map(drop)
    }

    /// `are_late` says that the entries of text and reasoning came only with the finish.
    fn count_final_losses(
        &mut self,
        route: Route,
        reply: Reply<'_>,
        response: Raw<'_>,
        are_late: bool,
    ) {
        for (_, block, entry) in are_late.then(|| entries(reply)).into_iter().flatten() {
            if let Block::Text(_) | Block::Reasoning(_) = block {
                self.count_losses(route, Kind::Text, entry);
            }
        }
        let has_writes = reply.usage().is_some_and(|usage| usage.cache_write_tokens > Some(0));
        self.losses.add_if(has_writes && !route.to.counts_cache_writes, Loss::CacheWrite);
        let extras = route.from.onward().map_or(&[][..], |from| from.extras);
        let cost = || response.find("usage").first(&["cost", "cost_in_usd_ticks"]);
        self.losses.add_if(
            !route.is_native && response.first(extras).or_else(cost).is_some(),
            Loss::Metadata,
        );
    }
}
