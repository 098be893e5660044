//! One row of the table of blocks.

use crate::block::Kind;
use crate::keep::Keep;
use crate::wire::event::Key;

/// Names a block during one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Target(pub(crate) u16);

impl Target {
    pub(crate) const NONE: Self = Self(u16::MAX);
}

/// Eight flags of a block, whose meaning is the dialect's.
pub(crate) type Marks = u8;

/// One of the ways in which a provider names a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Label {
    Index,
    Id,
    /// A second id.
    Alias,
    /// A tool's name, or whatever else tells two blocks apart. No block is looked up by it.
    Name,
}

/// What the builder knows of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct State(u16);

impl State {
    /// The host wants it.
    pub(crate) const KEPT: Self = Self(1);
    /// It counts as a block of the reply, and has a number if it is kept.
    pub(crate) const STARTED: Self = Self(1 << 1);
    pub(crate) const HAS_CONTENT: Self = Self(1 << 2);
    pub(crate) const CLOSED: Self = Self(1 << 3);
    /// It began with arguments, which count if no delta comes.
    pub(crate) const HAS_DEFAULT: Self = Self(1 << 4);
    /// A snapshot has agreed with its deltas.
    pub(crate) const CONFIRMED: Self = Self(1 << 5);
    /// It has the id of an earlier call that had no arguments.
    pub(crate) const REPEATS_BARE_CALL: Self = Self(1 << 6);
    pub(crate) const WITHDRAWN: Self = Self(1 << 7);
    pub(crate) const HAS_NAMESPACE: Self = Self(1 << 8);
    /// Its name came in pieces, so its key is that of the first.
    pub(crate) const NAME_IN_PIECES: Self = Self(1 << 9);
    /// Of arguments that come by path: a string is open, and a path did not fit.
    pub(crate) const IN_STRING: Self = Self(1 << 10);
    pub(crate) const OUT_OF_ORDER: Self = Self(1 << 11);
}

/// What the rules see of a block. It is all that a meter stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    pub(crate) at: Target,
    pub(crate) kind: Kind,
    pub(crate) marks: Marks,
    state: u16,
    pub(crate) index: Key,
    pub(crate) id: Key,
    pub(crate) alias: Key,
    pub(crate) name: Key,
}

impl Block {
    pub(crate) const WORDS: usize = 5;

    pub(crate) const fn new(at: Target, kind: Kind, index: Key) -> Self {
        Self {
            at,
            kind,
            marks: 0,
            state: 0,
            index,
            id: Key::NONE,
            alias: Key::NONE,
            name: Key::NONE,
        }
    }

    #[inline]
    pub(crate) fn from_words(
        at: Target,
        [head, index, id, alias, name]: [u32; Self::WORDS],
    ) -> Self {
        let kind = Kind::from_bits(head);
        let key = Key::from_word;
        let (index, id, alias, name) = (key(index), key(id), key(alias), key(name));
        Self {
            at,
            kind,
            marks: (head >> 8) as u8,
            state: (head >> 16) as u16,
            index,
            id,
            alias,
            name,
        }
    }

    #[inline]
    pub(crate) fn words(&self) -> [u32; Self::WORDS] {
        let head = self.kind as u32 | u32::from(self.marks) << 8 | u32::from(self.state) << 16;
        [head, self.index.word(), self.id.word(), self.alias.word(), self.name.word()]
    }

    #[inline]
    pub(crate) fn is(&self, state: State) -> bool {
        self.state & state.0 != 0
    }

    #[inline]
    pub(crate) fn set(&mut self, state: State, on: bool) {
        self.state = if on { self.state | state.0 } else { self.state & !state.0 };
    }

    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        !self.is(State::CLOSED)
    }

    pub(crate) fn is_kept(&self) -> bool {
        self.is(State::KEPT)
    }

    /// Whether the provider's JSON for it will be used.
    pub(crate) fn has_json(&self, keep: Keep) -> bool {
        self.is_kept() && self.is_open() && (self.kind == Kind::Opaque || keep.any_of(Keep::REPLAY))
    }

    pub(crate) fn is_started(&self) -> bool {
        self.is(State::STARTED)
    }

    #[inline]
    pub(crate) fn has_content(&self) -> bool {
        self.is(State::HAS_CONTENT)
    }

    #[inline]
    pub(crate) fn is_marked(&self, marks: Marks) -> bool {
        self.marks & marks != 0
    }

    /// Whether it is a call that the client is to run.
    pub(crate) fn is_call(&self) -> bool {
        self.kind == Kind::ToolCall && !self.is(State::WITHDRAWN)
    }

    /// Whether it is a call of which no argument byte has come.
    pub(crate) fn is_bare_call(&self) -> bool {
        self.is_call() && !self.has_content() && !self.is(State::HAS_DEFAULT)
    }

    #[inline]
    pub(crate) fn label(&mut self, label: Label) -> &mut Key {
        match label {
            Label::Index => &mut self.index,
            Label::Id => &mut self.id,
            Label::Alias => &mut self.alias,
            Label::Name => &mut self.name,
        }
    }
}

/// The rest of a row, where the host keeps anything. Places are in the notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Body {
    /// Its index in the chunks.
    pub(crate) number: u32,
    /// The first half of a surrogate pair, which waits for the next delta; or 0.
    pub(crate) high: u16,
    /// Which placeholder for arguments is held back; or 0.
    pub(crate) held: u8,
    /// Where a call's id starts, and its length.
    pub(crate) id: (u32, u16),
    /// The same for a tool's name, or an opaque type.
    pub(crate) name: (u32, u16),
    /// Where its first and last notes lie, plus one.
    pub(crate) notes: (u32, u32),
    /// Where the running print of its arguments lies, plus one.
    pub(crate) running: u32,
    /// The print of its arguments, once it is closed.
    pub(crate) print: u32,
    pub(crate) namespace: Key,
}

impl Body {
    pub(crate) const WORDS: usize = 10;
    pub(crate) const EMPTY: Self = Self::from_words([0; Self::WORDS]);

    #[inline]
    pub(crate) const fn from_words(words: [u32; Self::WORDS]) -> Self {
        let [number, waiting, id, name, lens, first, last, running, print, namespace] = words;
        let (id, name) = ((id, lens as u16), (name, (lens >> 16) as u16));
        Self {
            number,
            high: waiting as u16,
            held: (waiting >> 16) as u8,
            id,
            name,
            notes: (first, last),
            running,
            print,
            namespace: Key::from_word(namespace),
        }
    }

    #[inline]
    pub(crate) fn words(&self) -> [u32; Self::WORDS] {
        let Self { number, id, name, notes: (first, last), running, print, .. } = *self;
        let waiting = u32::from(self.high) | u32::from(self.held) << 16;
        [
            number,
            waiting,
            id.0,
            name.0,
            u32::from(id.1) | u32::from(name.1) << 16,
            first,
            last,
            running,
            print,
            self.namespace.word(),
        ]
    }
}
