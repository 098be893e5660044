//! All that sets one dialect apart.

use super::blocks::Blocks;
use super::steps::{Flow, Steps};
use crate::usage::Usage;
use crate::wire::event::{Count, Event, Need, Object, Row, Sight};

/// Reads an event, or a part of one.
type Read = for<'e> fn(&'e Event<'e>, &mut Steps<'_>) -> Flow;

pub(crate) struct Rules {
    pub(crate) root: Row,
    pub(crate) read: Read,
    /// Reads the lists that [spill](Row::spills), of an event that has not ended.
    pub(crate) read_lists: Read,
    /// Sees to the open blocks before the finish is decided.
    pub(crate) wind_up: fn(&mut Steps<'_>) -> Flow,
    /// Answers the question that a field [asks](Row::asks).
    pub(crate) need: fn(&Blocks<'_>, &Sight<'_>, u8) -> Need,
    pub(crate) usage: fn(&Counts) -> Usage,
    pub(crate) usage_update: UsageUpdate,
    /// What a [note](super::Op::Note) can be, in the order in which they are written.
    pub(crate) members: &'static [Member],
    /// The key under which a replay entry that says no more is `null`.
    pub(crate) type_key: &'static str,
    /// The keys of the dialect's [own facts](Fact::own) in the replay state.
    pub(crate) facts: &'static [&'static str],
    /// The JSON of each [literal](crate::wire::event::Value::literal).
    pub(crate) literals: &'static [&'static str],
    /// `[DONE]` is the terminal marker.
    pub(crate) ends_at_done: bool,
    /// A [snapshot](super::Op::Snapshot) may follow a call's deltas, and even its end.
    pub(crate) has_snapshots: bool,
}

impl Rules {
    /// What most dialects leave as it is.
    pub(crate) const fn new<Root: Object<'static>>(read: Read) -> Self {
        Self {
            root: Row::root(Root::TABLE),
            read,
            read_lists: |_, _| Ok(()),
            wind_up: |_| Ok(()),
            need: |_, _, _| Need::AsListed,
            usage: Counts::as_given,
            usage_update: UsageUpdate::Latest,
            members: &[],
            type_key: "type",
            facts: &[],
            literals: &[],
            ends_at_done: false,
            has_snapshots: false,
        }
    }
}

/// What only one format has at the top of an event. Words stand between spaces, and a `*` at the
/// end of one stands for any ending.
pub(crate) struct Signs {
    /// Values of `type` or `object`.
    pub(crate) names: &'static str,
    pub(crate) keys: &'static str,
    /// What a `data:` line holds in place of JSON; empty if there is no such line.
    pub(crate) marker: &'static str,
}

impl Signs {
    pub(crate) fn lists(words: &str, word: &[u8]) -> bool {
        words.split_ascii_whitespace().any(|listed| match listed.as_bytes() {
            [stem @ .., b'*'] => word.starts_with(stem),
            whole => word == whole,
        })
    }
}

/// What a later usage does to an earlier one. The latest of each count always stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum UsageUpdate {
    /// The replay state has the latest.
    Latest,
    /// The replay state has the members of all.
    Merge,
    /// One with an input count drops the earlier counts, and one with no count is ignored.
    Replace,
}

/// Something that is said of the reply as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fact(pub(crate) u8);

impl Fact {
    // These four are kept as text, and the others as JSON.
    pub(crate) const ID: Self = Self(0);
    pub(crate) const MODEL: Self = Self(1);
    pub(crate) const REASON: Self = Self(2);
    /// The provider's words on its reason for stopping.
    pub(crate) const MESSAGE: Self = Self(3);
    pub(crate) const USAGE: Self = Self(4);

    /// The one whose key has this position in [`Rules::facts`].
    pub(crate) const fn own(position: u8) -> Self {
        Self(Self::USAGE.0 + 1 + position)
    }

    pub(crate) fn is_text(self) -> bool {
        self.0 < Self::USAGE.0
    }

    #[inline(always)]
    pub(crate) const fn bit(self) -> u16 {
        1 << (self.0 % 16)
    }
}

/// A member that notes give to an opaque block or a replay entry.
pub(crate) struct Member {
    pub(crate) key: &'static str,
    pub(crate) join: Join,
    /// The key of the object that it lies in, if any. Those of one object stand together.
    pub(crate) within: &'static str,
}

impl Member {
    pub(crate) const fn new(key: &'static str, join: Join) -> Self {
        Self { key, join, within: "" }
    }

    pub(crate) const fn within(self, within: &'static str) -> Self {
        Self { within, ..self }
    }
}

/// How the notes of one member make its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Join {
    Last,
    Strings,
    Elements,
    /// Strings that spell an object, which stands under this key. If they do not, they are `Strings`.
    Json(&'static str),
}

/// The latest token counts, as the provider gave them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counts {
    values: [u64; Count::Detail as usize],
    given: u8,
}

impl Counts {
    pub(crate) const NONE: Self = Self { values: [0; Count::Detail as usize], given: 0 };

    pub(crate) fn is_empty(&self) -> bool {
        self.given & !(1 << Count::Detail as u8) == 0
    }

    pub(crate) fn has(&self, count: Count) -> bool {
        self.given >> count as u8 & 1 == 1
    }

    pub(crate) fn get(&self, count: Count) -> Option<u64> {
        self.values.get(count as usize).copied().filter(|_| self.has(count))
    }

    pub(crate) fn or_zero(&self, count: Count) -> u64 {
        self.get(count).unwrap_or(0)
    }

    /// Of two names for one count, the larger wins.
    pub(crate) fn add(&mut self, position: usize, value: u64) {
        self.given |= 1 << (position % Count::ALL);
        if let Some(place) = self.values.get_mut(position) {
            *place = value.max(*place);
        }
    }

    /// Takes from `earlier` the counts that these lack, unless they `replace` them. No request has
    /// an empty prompt, so input counts that are all 0 are placeholders.
    pub(crate) fn follow(&mut self, earlier: &Self, replace: bool) {
        const INPUTS: u8 =
            1 << Count::Input as u8 | 1 << Count::CacheRead as u8 | 1 << Count::CacheWrite as u8;
        let has_input =
            |it: &Self| (0..).zip(it.values).any(|(at, value)| INPUTS >> at & 1 == 1 && value > 0);
        let mut taken = if replace { 0 } else { !self.given };
        let mut joined = *self;
        joined.take(earlier, taken);
        if !has_input(&joined) && has_input(earlier) {
            taken |= INPUTS;
        }
        self.take(earlier, taken);
    }

    fn take(&mut self, earlier: &Self, counts: u8) {
        let counts = counts & earlier.given;
        for (at, (value, earlier)) in self.values.iter_mut().zip(earlier.values).enumerate() {
            *value = if counts >> at & 1 == 1 { earlier } else { *value };
        }
        self.given |= counts;
    }

    /// Usage with each count as it was given.
    pub(crate) fn as_given(&self) -> Usage {
        Usage {
            input_tokens: self.or_zero(Count::Input),
            output_tokens: self.or_zero(Count::Output),
            cache_read_tokens: self.get(Count::CacheRead),
            cache_write_tokens: self.get(Count::CacheWrite),
            reasoning_tokens: self.get(Count::Reasoning),
        }
    }

    /// Usage from a provider whose input includes cache reads and writes.
    pub(crate) fn less_cache(&self) -> Usage {
        let mut usage = self.as_given();
        for cached in [Count::CacheRead, Count::CacheWrite] {
            usage.input_tokens = usage.input_tokens.saturating_sub(self.or_zero(cached));
        }
        usage
    }
}
