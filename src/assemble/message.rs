//! A reply as an assistant's message, ready to store.

use super::blocks::Blocks;
use super::replay::Replay;
use super::reply::Reply;
use crate::failure::InvalidField;
use crate::json::is_object;

/// Where a message came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source<'a>(pub(super) Origin<'a>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin<'a> {
    Model { provider: &'a str, model: &'a str },
    Other(&'a str),
}

impl<'a> Source<'a> {
    /// A model. The message carries the replay state with it.
    pub const fn model(provider: &'a str, model: &'a str) -> Self {
        Self(Origin::Model { provider, model })
    }

    /// A source of another kind, as one JSON object that is kept whole.
    pub fn other(json: &'a str) -> Result<Self, InvalidField> {
        InvalidField::first_of(&[(!is_object(json), "source", "must be one JSON object")])?;
        Ok(Self(Origin::Other(json)))
    }
}

/// `{id, role:"assistant", content, source}`. With the feature `json`, `WriteJson` writes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Message<'a> {
    /// The id that the caller gave.
    pub id: &'a str,
    /// The blocks.
    pub content: Blocks<'a>,
    /// Where the message came from.
    pub source: Source<'a>,
    /// The replay state, if the source is a model.
    pub replay_state: Option<Replay<'a>>,
}

impl<'a> Reply<'a> {
    /// The kept [blocks](Self::blocks) as a message.
    pub fn message(&self, id: &'a str, source: Source<'a>) -> Message<'a> {
        let replay_state = self.replay_state().filter(|_| matches!(source.0, Origin::Model { .. }));
        Message { id, content: self.blocks(), source, replay_state }
    }

    /// The [interrupted blocks](Self::interrupted_blocks) as a message. It has no replay state,
    /// which describes a whole reply.
    pub fn interrupted_message(&self, id: &'a str, source: Source<'a>) -> Message<'a> {
        Message { id, content: self.interrupted_blocks(), source, replay_state: None }
    }
}
