//! All that sets one dialect apart.

use super::blocks::Blocks;
use super::counts::Counts;
use super::steps::{Flow, Steps};
use super::uses::Uses;
use crate::usage::Usage;
use crate::wire::event::{Event, Need, Object, Row, Sight};
use crate::wire::frame::Frames;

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
    /// The keys of the dialect's [own facts](super::Fact::own) in the replay state.
    pub(crate) facts: &'static [&'static str],
    /// The JSON of each [literal](crate::wire::event::Value::literal).
    pub(crate) literals: &'static [&'static str],
    /// `[DONE]` is the terminal marker.
    pub(crate) ends_at_done: bool,
    /// Which of the rarer ops it asks for.
    pub(crate) uses: Uses,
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
            uses: Uses::NONE,
        }
    }

    /// Its [`uses`](Self::uses), with those that follow from its other fields.
    pub(crate) const fn all_uses(&self) -> Uses {
        let merges = matches!(self.usage_update, UsageUpdate::Merge);
        let (mut uses, mut members) =
            (self.uses.and(Uses::MERGED_USAGE.when(merges)), self.members);
        while let [member, later @ ..] = members {
            uses = uses.and(Uses::JSON_IN_STRINGS.when(matches!(member.join, Join::Json(_))));
            members = later;
        }
        uses
    }
}

/// What must be known of a dialect before any of its rules run, even if its feature is off.
pub(crate) struct Traits {
    pub(crate) signs: Signs,
    /// Its streams are made of AWS's frames.
    #[cfg_attr(not(feature = "aws-frames"), allow(dead_code))]
    pub(crate) frames: Option<&'static Frames>,
}

impl Traits {
    pub(crate) const fn new(signs: Signs) -> Self {
        Self { signs, frames: None }
    }
}

/// What only one format has at the top of an event. Words stand between spaces, and a `*` at the
/// end of one stands for any ending.
pub(crate) struct Signs {
    /// Values of `type`, `event_type` or `object`.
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
