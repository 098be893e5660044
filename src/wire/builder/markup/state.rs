//! What reading markup must remember. A meter has no byte to spare, so it all lies in [`ENTRIES`],
//! which lasts as long as the reply: this state, the [types](super::types), and then, among the
//! replay entries, the text that is held and the calls that were found.

use crate::invariant::{Bug, OrBug};
use crate::wire::builder::ledger::{Builder, ENTRIES};
use crate::wire::markup::{Matcher, pack, unpack};
use crate::wire::op::Flow;
use crate::wire::scratch::{Scratch, Span};

/// The number of a block that has none yet.
pub(super) const UNNUMBERED: u32 = u32::MAX;

/// Records that each hold the place of another.
#[derive(Clone, Copy, Default)]
pub(super) struct Chain {
    pub(super) first: u32,
    pub(super) last: u32,
    pub(super) len: u32,
}

pub(super) struct State {
    pub(super) types_len: u32,
    pub(super) matcher: Matcher,
    /// The text that is not done with, and the bytes that it may fill.
    pub(super) held: Span,
    room: u32,
    /// The open blocks that were last added to.
    pub(super) text: u32,
    pub(super) reasoning: u32,
    /// The calls in the text, and the prints of those that the server has parsed.
    pub(super) found: Chain,
    pub(super) parsed: Chain,
    /// The reply's id as of the last text.
    pub(super) id: u32,
    pub(super) is: Marks,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    /// The reply has a block, kept or not.
    pub(super) filled: bool,
    /// The provider has closed the text block, which waits for what is held.
    pub(super) lingering: bool,
    pub(super) steady_id: bool,
    pub(super) changing_id: bool,
    /// The reply may have begun again after a call did, and has had another since.
    pub(super) restarted: bool,
    pub(super) repeated: bool,
    pub(super) key_given_twice: bool,
    /// There are too many keys or calls to compare.
    pub(super) too_many: bool,
    pub(super) ended: bool,
}

impl Marks {
    fn flags(&mut self) -> [&mut bool; 9] {
        [
            &mut self.filled,
            &mut self.lingering,
            &mut self.steady_id,
            &mut self.changing_id,
            &mut self.restarted,
            &mut self.repeated,
            &mut self.key_given_twice,
            &mut self.too_many,
            &mut self.ended,
        ]
    }
}

impl State {
    const OWN_WORDS: usize = 14;
    pub(super) const BYTES: u32 = 4 * (Self::OWN_WORDS + Matcher::WORDS) as u32;

    pub(super) fn start(types_len: u32) -> Self {
        Self {
            types_len,
            matcher: Matcher::start(),
            held: Span::new(ENTRIES, 0, 0),
            room: 0,
            text: UNNUMBERED,
            reasoning: UNNUMBERED,
            found: Chain::default(),
            parsed: Chain::default(),
            id: 0,
            is: Marks::default(),
        }
    }

    fn load(scratch: &Scratch<'_>) -> Result<Self, Bug> {
        let [types_len, start, len, room, text, reasoning, id, marks, a, b, c, d, e, f] =
            scratch.words::<{ Self::OWN_WORDS }>(ENTRIES, 0)?;
        let matcher = Matcher::from_words(scratch.words(ENTRIES, 4 * Self::OWN_WORDS as u32)?);
        let (matcher, held, mut is) =
            (matcher.or_bug()?, Span::new(ENTRIES, start, len), Marks::default());
        let (found, parsed) =
            (Chain { first: a, last: b, len: c }, Chain { first: d, last: e, len: f });
        unpack(marks, is.flags());
        Ok(Self { types_len, matcher, held, room, text, reasoning, found, parsed, id, is })
    }

    pub(super) fn store(&mut self, scratch: &mut Scratch<'_>) -> Result<(), Bug> {
        let marks = pack(self.is.flags());
        let Self { types_len, held: Span { start, len, .. }, room, text, reasoning, id, .. } =
            *self;
        let (Chain { first: a, last: b, len: c }, Chain { first: d, last: e, len: f }) =
            (self.found, self.parsed);
        let own = [types_len, start, len, room, text, reasoning, id, marks, a, b, c, d, e, f];
        scratch.set_words(ENTRIES, 0, &own)?;
        scratch.set_words(ENTRIES, 4 * Self::OWN_WORDS as u32, &self.matcher.words())
    }

    /// Adds to the held text what `push` appends to its lane.
    pub(super) fn hold(
        &mut self,
        scratch: &mut Scratch<'_>,
        len: u32,
        push: impl FnOnce(&mut Scratch<'_>) -> Flow,
    ) -> Flow {
        let (needed, end) = (self.held.len + len, scratch.len(ENTRIES));
        if needed > self.room && self.held.start + self.room != end {
            // It is walled in. With as much room again, a long call moves only a few times.
            scratch.push_span(ENTRIES, self.held)?;
            scratch.extend(ENTRIES, self.held.len as usize)?;
            (self.held.start, self.room) = (end, 2 * self.held.len);
        }
        let end = scratch.len(ENTRIES);
        push(scratch)?;
        scratch.move_within(scratch.since(ENTRIES, end), self.held.end())?;
        (self.held.len, self.room) = (needed, self.room.max(needed));
        scratch.truncate(ENTRIES, end.max(self.held.start + self.room));
        Ok(())
    }
}

impl Builder<'_> {
    /// Stores the state that `work` leaves, unless that runs out of room. So nothing that takes
    /// room may follow in the same op, unless doing `work` again changes nothing.
    #[inline(never)]
    pub(super) fn with_markup(
        &mut self,
        work: &mut dyn FnMut(&mut Self, &mut State) -> Flow,
    ) -> Flow {
        if self.scratch.len(ENTRIES) == 0 {
            self.scratch.extend(ENTRIES, State::BYTES as usize)?;
            State::start(0).store(&mut self.scratch)?;
        }
        let mut state = State::load(&self.scratch)?;
        work(self, &mut state)?;
        let rest = state.held.skip(state.matcher.let_go());
        if rest.len < state.held.len {
            self.scratch.move_within(rest, state.held.start)?;
            state.held.len = rest.len;
        }
        Ok(state.store(&mut self.scratch)?)
    }
}
