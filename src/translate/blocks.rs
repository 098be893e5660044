//! Turns the source's blocks, which may overlap, into pieces, which never do.

use super::route::{Route, Stop};
use crate::block::Kind;
use crate::chunk::Index;
use crate::decode::Decoder;
use crate::digest::Digest;
use crate::encode::stream::{Entry, Full, Queue};
use crate::encode::{Loss, Losses, hex};
use crate::storage::Buffer;
use crate::stream::Tally;
use crate::wire::spelling::{Piece, Raw, Text};

/// How many interrupted blocks are followed. Of any more, an entry waits for the block's end.
const FOLLOWED: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Blocks<H> {
    pub(super) queue: Queue<H>,
    pub(super) losses: Losses,
    pub(super) calls: Tally,
    /// Stands for the reply's id in the ids that are made up.
    pub(super) seed: u64,
    pieces: u64,
    /// The text or reasoning that the open piece, if there is one, belongs to.
    current: Option<(Index, Kind)>,
    /// Open blocks that have had a piece, each with the [gist](Route::gist) of that piece's entry.
    interrupted: heapless::Vec<(Index, u64), FOLLOWED, u8>,
    /// A block with a lower index may have been interrupted without being followed.
    unfollowed: Index,
}

impl<H: Buffer> Blocks<H> {
    pub(super) const fn new(hold: H) -> Self {
        Self {
            queue: Queue::new(hold),
            losses: Losses::NONE,
            calls: Tally::NONE,
            seed: 0,
            pieces: 0,
            current: None,
            interrupted: heapless::Vec::new(),
            unfollowed: 0,
        }
    }

    pub(super) fn reset(&mut self) {
        self.queue.reset();
        self.interrupted.clear();
        (self.losses, self.seed, self.pieces) = (Losses::NONE, 0, 0);
        (self.current, self.unfollowed, self.calls) = (None, 0, Tally::NONE);
    }

    /// Whether text for this block goes into the open piece.
    #[inline]
    pub(super) fn continues(&self, index: Index) -> bool {
        self.open_index() == Some(index)
    }

    /// The block that the open piece belongs to.
    #[inline]
    pub(super) fn open_index(&self) -> Option<Index> {
        self.current.map(|(index, _)| index).filter(|_| self.queue.is_open())
    }

    /// Notes a block with no text yet, so that a signature alone keeps its place.
    pub(super) fn start(
        &mut self,
        route: Route,
        decoder: &mut Decoder<impl Buffer>,
        index: Index,
        kind: Kind,
    ) -> Result<(), Stop> {
        if !self.queue.is_open() {
            self.interrupt(route, decoder)?;
            self.current = Some((index, kind));
        }
        Ok(())
    }

    /// Makes the open piece one of this block.
    pub(super) fn take_up(
        &mut self,
        route: Route,
        decoder: &mut Decoder<impl Buffer>,
        index: Index,
        kind: Kind,
    ) -> Result<(), Stop> {
        if self.continues(index) {
            return Ok(());
        }
        if self.current != Some((index, kind)) {
            self.interrupt(route, decoder)?;
        }
        self.current = Some((index, kind));
        let piece =
            Piece { has_text: true, is_sequel: self.was_interrupted(index), ..Piece::new(kind) };
        if route.is_native && !piece.is_sequel {
            return route.look(decoder, index, |opening, mark| {
                let (label, place) = (opening.get("type"), (route.to.place)(opening, mark));
                self.open(route, &Piece { opening, label, place, ..piece }, opening)
            });
        }
        Ok(self.open(route, &piece, Raw::NONE)?)
    }

    pub(super) fn end(
        &mut self,
        route: Route,
        decoder: &mut Decoder<impl Buffer>,
        index: Index,
        kind: Kind,
    ) -> Result<(), Stop> {
        let is_sequel = self.was_interrupted(index);
        let sent = self.interrupted.iter().position(|(other, _)| *other == index);
        let sent = sent.and_then(|position| self.forget(position)).unwrap_or(0);
        let is_current = self.current.is_some_and(|(current, _)| current == index);
        let is_new = |entry: Raw<'_>| !is_sequel || route.gist(kind, entry) != sent;
        if !is_current {
            if !route.look(decoder, index, |entry, _| {
                let is_wanted = is_new(entry) && route.carry(kind, entry).is_some();
                if !is_wanted {
                    self.count_losses(route, kind, entry);
                }
                Ok(is_wanted)
            })? {
                return Ok(());
            }
            self.interrupt(route, decoder)?;
        }
        self.current = None;
        route.look(decoder, index, |entry, _| {
            self.count_losses(route, kind, entry);
            self.close(route, kind, if is_new(entry) { entry } else { Raw::NONE }, is_sequel)
        })
    }

    /// Keeps the place of the call at this position among the blocks, and makes all that follows
    /// wait.
    pub(super) fn start_call(
        &mut self,
        route: Route,
        decoder: &mut Decoder<impl Buffer>,
        position: usize,
    ) -> Result<(), Stop> {
        self.interrupt(route, decoder)?;
        self.queue.start_holding();
        let position_bytes = position.to_le_bytes();
        let key = Raw(&position_bytes);
        self.queue.push(&Piece { key, ..Piece::new(Kind::ToolCall) })?;
        Ok(())
    }

    /// The position that [`start_call`](Self::start_call) noted.
    pub(super) fn position_of(call: &Piece<'_>) -> Option<usize> {
        call.key.0.first_chunk().copied().map(usize::from_le_bytes)
    }

    /// Call it before [`add_opaque`](Self::add_opaque).
    pub(super) fn make_way(
        &mut self,
        route: Route,
        decoder: &mut Decoder<impl Buffer>,
    ) -> Result<(), Stop> {
        if route.is_native { self.interrupt(route, decoder) } else { Ok(()) }
    }

    /// One that the client must run waits for the outcome, as a call does.
    pub(super) fn add_opaque(
        &mut self,
        route: Route,
        json: &str,
        is_action: bool,
    ) -> Result<(), Stop> {
        if !route.is_native {
            self.losses.add_if(true, Loss::Opaque);
            self.losses.add_if(route.signature(Raw::of(json)).is_some(), Loss::Signature);
            return Ok(());
        }
        if is_action {
            self.queue.start_holding();
        }
        let text = Text(json.as_bytes());
        self.queue.push(&Piece { text, is_action, ..Piece::new(Kind::Opaque) })?;
        Ok(())
    }

    /// Ends the open piece though its block goes on, with the entry as it stands.
    pub(super) fn interrupt(
        &mut self,
        route: Route,
        decoder: &mut Decoder<impl Buffer>,
    ) -> Result<(), Stop> {
        let Some((index, kind)) = self.current.take() else { return Ok(()) };
        // Looking at a block's entry each time that it is interrupted would take quadratic time.
        if self.was_interrupted(index) || self.interrupted.is_full() {
            if self.queue.is_open() && !self.was_interrupted(index) {
                self.unfollowed = self.unfollowed.max(index + 1);
            }
            return Ok(self.close(route, kind, Raw::NONE, true)?);
        }
        route.look(decoder, index, |entry, _| {
            let gist = route.gist(kind, entry);
            if !self.queue.is_open() && gist == 0 {
                return Ok(());
            }
            self.interrupted.push((index, gist)).or(Err(Full))?;
            self.close(route, kind, entry, false)
        })
    }

    /// Opens a piece under the id of `entry`, or else one of its own.
    pub(super) fn open(
        &mut self,
        route: Route,
        piece: &Piece<'_>,
        entry: Raw<'_>,
    ) -> Result<(), Full> {
        self.pieces += 1;
        let made_up = hex(Digest::fingerprint(&(self.seed, self.pieces)));
        let own = entry.get("id").string().filter(|_| route.is_native && !piece.is_sequel);
        let key = own.unwrap_or(Raw(&made_up));
        self.queue.open(&Piece { key, ..*piece }, route.to.refuses_blank && !route.is_native)
    }

    /// Closes the open piece. If there is none, an entry that the target needs gets an empty one.
    fn close(
        &mut self,
        route: Route,
        kind: Kind,
        entry: Raw<'_>,
        is_sequel: bool,
    ) -> Result<(), Full> {
        let carried = route.carry(kind, entry);
        if !self.queue.is_open() {
            if carried.is_none() {
                return Ok(());
            }
            if kind == Kind::Text && !route.to.takes_bare_entry {
                self.losses.add_if(route.has_metadata(entry), Loss::Metadata);
                return Ok(());
            }
            self.open(route, &Piece { is_sequel, ..Piece::new(kind) }, entry)?;
        }
        let was_blank = self.queue.close(carried.unwrap_or(Entry::NONE))?;
        self.losses.add_if(was_blank, Loss::BlankText);
        Ok(())
    }

    pub(super) fn count_losses(&mut self, route: Route, kind: Kind, entry: Raw<'_>) {
        if !route.is_native {
            self.losses
                .add_if(kind == Kind::Text && route.signature(entry).is_some(), Loss::Signature);
            self.losses.add_if(route.has_metadata(entry), Loss::Metadata);
        }
    }

    fn was_interrupted(&self, index: Index) -> bool {
        index < self.unfollowed || self.interrupted.iter().any(|(other, _)| *other == index)
    }

    /// Stops following a block, and gives its gist.
    fn forget(&mut self, position: usize) -> Option<u64> {
        let last = self.interrupted.pop()?;
        Some(
            self.interrupted
                .get_mut(position)
                .map_or(last, |place| core::mem::replace(place, last))
                .1,
        )
    }
}
