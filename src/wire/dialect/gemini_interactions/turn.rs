//! A step for each block, and one for each result.

use crate::block::Block;
use crate::json::writer::{Json, Quoted, Writer, emit};
use crate::wire::turn::{
    Answer, Entries, Item, List, Section, Spelling, filled, given, says, string,
};

pub(crate) static TURN: Spelling = Spelling {
    sections: &[Section { write, element: |out, it| emit!(out, Json(it.json)), ..Section::ALL }],
    admits: |item| match item.block {
        // Input is the host's to send, and a result's call was withdrawn.
        Block::Opaque(opaque) => {
            !["user_input", "system_input", "function_result"]
                .contains(&opaque.block_type().as_str())
                && given(opaque.json(), "arguments_delta").is_none()
        }
        _ => true,
    },
    result,
    entries: Entries {
        signature: |entry| string(entry, "signature"),
        is_call: |entry| says(entry, "type", "function_call"),
        has_metadata: |entry| filled(entry, "annotations").is_some(),
        ..Entries::NONE
    },
    ..Spelling::PLAIN
};

const OUTPUT: &str = r#"{"type":"model_output","content":["#;
const ANNOTATIONS: u8 = 1;

fn write<'a>(out: &mut Writer<'_>, item: &Item<'a>, after: u8) -> Option<List<'a>> {
    match item.block {
        Block::Text(_) if after == ANNOTATIONS => emit!(out, "]}]"),
        Block::Text(text) => {
            emit!(out, OUTPUT, r#"{"type":"text","text":"#, Quoted(text));
            if let Some(array) = filled(item.entry, "annotations") {
                emit!(out, r#","annotations":["#);
                return Some(List { array, number: ANNOTATIONS });
            }
            emit!(out, "}]");
        }
        Block::Reasoning("") => emit!(out, r#"{"type":"thought""#),
        Block::Reasoning(text) => {
            emit!(
                out,
                r#"{"type":"thought","summary":[{"type":"text","text":"#,
                Quoted(text),
                "}]"
            );
        }
        Block::ToolCall(call) => {
            emit!(out, r#"{"type":"function_call","id":"#, Quoted(call.id), r#","name":"#);
            emit!(out, Quoted(call.name), r#","arguments":"#, Json(call.arguments));
        }
        Block::Opaque(opaque) => {
            let is_media =
                super::schema::MEDIA.iter().any(|it| it.0 == opaque.block_type().as_str());
            let [before, after] = if is_media { [OUTPUT, "]}"] } else { ["", ""] };
            emit!(out, before, Json(opaque.json()), after);
            return None;
        }
    }
    emit!(out, item.copy("signature"), "}");
    None
}

fn result(out: &mut Writer<'_>, answer: &Answer<'_>) {
    emit!(out, r#"{"type":"function_result","call_id":"#, Quoted(answer.call.id));
    emit!(out, r#","name":"#, Quoted(answer.call.name), r#","result":"#, answer);
    emit!(out, if answer.is_error { r#","is_error":true}"# } else { "}" });
}
