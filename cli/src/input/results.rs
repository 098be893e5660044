//! Reads a file of tools' results.

use std::path::Path;

use anyhow::bail;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::file;
use super::limits::Limits;

pub struct ToolResult {
    pub id: String,
    pub text: String,
    pub is_error: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object with "id", and "output" or "error""#)]
struct Row<'a> {
    id: String,
    #[serde(borrow, default, deserialize_with = "even_null")]
    output: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

fn even_null<'a, D: Deserializer<'a>>(value: D) -> Result<Option<&'a RawValue>, D::Error> {
    Deserialize::deserialize(value).map(Some)
}

/// The file holds one array of results, or one result after another.
pub fn read_results(path: &Path, limits: Limits) -> anyhow::Result<Vec<ToolResult>> {
    let json = &file::text(path, limits.into())?;
    let rows: Vec<Row<'_>> = if json.trim_start().starts_with('[') {
        serde_json::from_str(json)?
    } else {
        serde_json::Deserializer::from_str(json).into_iter().collect::<Result<_, _>>()?
    };
    rows.into_iter().map(Row::into_result).collect()
}

impl Row<'_> {
    fn into_result(self) -> anyhow::Result<ToolResult> {
        let (value, is_error) = match (self.output.map(RawValue::get), self.error) {
            (Some(output), None) => (output, false),
            (None | Some("null"), Some(error)) => (error.get(), true),
            _ => bail!(r#"the result for {:?} must have either "output" or "error""#, self.id),
        };
        let text = if value.starts_with('"') { serde_json::from_str(value)? } else { value.into() };
        Ok(ToolResult { id: self.id, text, is_error })
    }
}
