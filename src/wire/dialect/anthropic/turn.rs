//! One assistant message, and one user message of results.

use crate::block::Block;
use crate::json::member;
use crate::json::writer::{Json, Quoted, Writer, emit};
use crate::text::is_blank;
use crate::wire::id_rule::IdRule;
use crate::wire::turn::{
    Answer, Element, Entries, Item, List, Section, Spelling, Without, filled, given, says, string,
};

pub(crate) static TURN: Spelling = Spelling {
    reply: [r#"{"role":"assistant","content":["#, "]}"],
    sections: &[Section { write, element: citation, ..Section::ALL }],
    admits,
    ids: IdRule { most_chars: 64, is_plain: true },
    results: [r#"{"role":"user","content":["#, "]}"],
    result,
    note: "",
    keeps_order: true,
    needs_sequel: |item| match item.block {
        Block::Opaque(opaque) => is_redacted(opaque.json()),
        block => matches!(block, Block::Reasoning(_)),
    },
    has_namespaces: true,
    entries: Entries {
        signature,
        call_signer: None,
        signs_apart: false,
        is_call: |entry| says(entry, "type", "tool_use"),
        has_id: |entry| string(entry, "id").is_some(),
        has_metadata: |entry| citations(entry).is_some(),
    },
};

const CITATIONS: u8 = 1;

fn signature(entry: &str) -> Option<&str> {
    string(entry, if is_redacted(entry) { "data" } else { "signature" })
}

/// Such thinking is an opaque block, unless it came in an envelope.
fn is_redacted(entry: &str) -> bool {
    says(entry, "type", "redacted_thinking")
}

fn citations(entry: &str) -> Option<&str> {
    filled(entry, "citations")
}

fn admits(item: &Item<'_>) -> bool {
    let is_incomplete = |json| member(json, "incomplete") == Some("true");
    match item.block {
        Block::Text(text) => !text.is_empty() && (item.is_own || !is_blank(text)),
        Block::Reasoning(_) => signature(item.entry).is_some() && !is_incomplete(item.entry),
        // Its call was withdrawn, and only a user's message may hold it.
        Block::Opaque(opaque) if opaque.block_type().as_str() == "tool_result" => false,
        Block::Opaque(opaque) => {
            let is_use = opaque.block_type().as_str().as_bytes().ends_with(b"tool_use");
            let lacks_result = is_use && item.is_truncated && item.is_last;
            let is_cut =
                is_incomplete(opaque.json()) || given(opaque.json(), "partial_json").is_some();
            !lacks_result && !is_cut
        }
        Block::ToolCall(_) => true,
    }
}

fn write<'a>(out: &mut Writer<'_>, item: &Item<'a>, after: u8) -> Option<List<'a>> {
    match item.block {
        Block::Text(_) if after == CITATIONS => emit!(out, "]"),
        Block::Text(text) => {
            emit!(out, r#"{"type":"text","text":"#, Quoted(text));
            if let Some(array) = citations(item.entry) {
                emit!(out, r#","citations":["#);
                return Some(List { array, number: CITATIONS });
            }
        }
        Block::Reasoning(_) if is_redacted(item.entry) => {
            emit!(out, r#"{"type":"redacted_thinking""#, item.copy("data"));
        }
        Block::Reasoning(text) => {
            emit!(out, r#"{"type":"thinking","thinking":"#, Quoted(text), item.copy("signature"));
        }
        Block::ToolCall(call) => {
            emit!(out, r#"{"type":"tool_use","id":"#, Quoted(call.id));
            emit!(out, r#","name":"#, Quoted(call.name), r#","input":"#, Json(call.arguments));
            item.emit_namespace("toolset_name", out);
            emit!(out, item.copy("caller"));
        }
        Block::Opaque(opaque) => {
            emit!(out, Json(opaque.json()));
            return None;
        }
    }
    emit!(out, "}");
    None
}

fn citation(out: &mut Writer<'_>, citation: &Element<'_>) {
    emit!(out, Without(citation.json, "file_id"));
}

fn result(out: &mut Writer<'_>, answer: &Answer<'_>) {
    emit!(out, r#"{"type":"tool_result","tool_use_id":"#, Quoted(answer.call.id));
    answer.item.emit_namespace("toolset_name", out);
    emit!(out, r#","content":"#, answer);
    emit!(out, if answer.is_error { r#","is_error":true}"# } else { "}" });
}
