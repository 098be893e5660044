//! The JSON of a tool failure's two faces.

use core::iter;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{ErrorInfo, ToolFailure};
use crate::block::Block;
use crate::json::write::{Json, List, object, write_json};

write_json!(ToolFailure<'_>, ErrorInfo<'_>);

impl Serialize for Json<&ToolFailure<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer,
            "type": "tool-result",
            "toolCallId": self.0.tool_call_id,
            "content": List(iter::once(Block::Text(self.0.text)).map(Json)),
            "isError": true,
        )
    }
}

impl Serialize for Json<&ErrorInfo<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, "name": self.0.name, "code": self.0.code.as_str(),)
    }
}
