//! The JSON of a replay state and of a message.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::message::{Message, Origin};
use super::replay::Replay;
use crate::json::write::{Json, List, Raw, object, write_json};

write_json!(Replay<'_>, Message<'_>);

impl Serialize for Json<&Replay<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(json) = self.0.unpruned() {
            return Raw(json).serialize(serializer);
        }
        object!(serializer,
            "response"?: self.0.response().map(Raw),
            "blocks"?: self.0.entries().map(|entries| List(entries.map(Raw))),
        )
    }
}

impl Serialize for Json<&Message<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer,
            "id": self.0.id,
            "role": "assistant",
            "content": List(self.0.content.clone().map(Json)),
            "source": SourceOf(self.0),
        )
    }
}

struct SourceOf<'a>(&'a Message<'a>);

impl Serialize for SourceOf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.source.0 {
            Origin::Other(json) => Raw(json).serialize(serializer),
            Origin::Model { provider, model } => object!(serializer,
                "kind": "model",
                "provider": provider,
                "model": model,
                "replayState"?: self.0.replay_state.as_ref().map(Json),
            ),
        }
    }
}
