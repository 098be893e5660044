//! The constructors of the vocabulary that must read JSON.

use super::{elements, is_object, is_value, member, spells};
use crate::block::{BlockType, Kind, Opaque};
use crate::chunk::ReplayState;
use crate::failure::InvalidField;

impl<'a> Opaque<'a> {
    /// An opaque block. `json` must be one object whose `type` is `block_type`, which cannot be
    /// text, reasoning or tool-call.
    ///
    /// ```
    /// use chunkfold::{BlockType, Opaque};
    ///
    /// let image = BlockType::new("image");
    /// assert!(Opaque::new(image, r#"{"type":"image","url":"cat.png"}"#).is_ok());
    /// assert_eq!(Opaque::new(image, r#"{"type":"audio"}"#).unwrap_err().field(), "type");
    /// ```
    pub fn new(block_type: BlockType<'a>, json: &'a str) -> Result<Self, InvalidField> {
        let named = |raw: &str| spells(raw.as_bytes(), block_type.as_str());
        InvalidField::first_of(&[
            (block_type.kind() != Kind::Opaque, "type", "must not be text, reasoning or tool-call"),
            (!is_object(json), "block", "must be one JSON object, at most 128 levels deep"),
            (!member(json, "type").is_some_and(named), "type", "must be the block's type"),
        ])?;
        Ok(Self::trusted(block_type, json))
    }
}

impl<'a> ReplayState<'a> {
    /// Replay state from any one JSON value. A `blocks` that is not an array numbers no reply's
    /// blocks; one that is `null` is absent.
    pub fn new(json: &'a str) -> Result<Self, InvalidField> {
        let requirement = "must be one JSON value, at most 128 levels deep";
        InvalidField::first_of(&[(!is_value(json), "replayState", requirement)])?;
        let entries = member(json, "blocks").and_then(|blocks| match blocks.as_bytes() {
            b"null" => None,
            [b'[', ..] => Some(elements(blocks).count()),
            _ => Some(usize::MAX),
        });
        Ok(Self::trusted(json, entries))
    }
}
