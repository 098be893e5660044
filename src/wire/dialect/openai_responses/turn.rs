//! An item for each block, and one for each result.

use crate::block::Block;
use crate::json::writer::{Json, Optional, Quoted, Writer, emit};
use crate::json::{elements, member};
use crate::wire::id_rule::IdRule;
use crate::wire::turn::{
    Answer, Element, Entries, Item, List, Section, Spelling, Without, array, copy, given, says,
    string,
};

pub(crate) static TURN: Spelling = Spelling {
    reply: ["", ""],
    sections: &[Section { write, element: part, ..Section::ALL }],
    admits,
    ids: IdRule { most_chars: 64, is_plain: false },
    results: ["", ""],
    result,
    note: "",
    keeps_order: true,
    needs_sequel: |item| matches!(item.block, Block::Reasoning(_)),
    has_namespaces: true,
    entries: Entries {
        signature: |entry| string(entry, "encrypted_content"),
        call_signer: None,
        signs_apart: false,
        is_call: |entry| says(entry, "type", "function_call"),
        has_id: |entry| string(entry, "call_id").is_some(),
        has_metadata,
    },
};

// The lists.
const MESSAGE: u8 = 1;
const SUMMARY: u8 = 2;
const REASONING: u8 = 3;

fn parts<'a>(item: &'a str, list: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    elements(member(item, list).unwrap_or(""))
}

fn has_metadata(entry: &str) -> bool {
    let is_annotated = |part| parts(part, "annotations").next().is_some();
    given(entry, "phase").is_some() || parts(entry, "content").any(is_annotated)
}

fn admits(item: &Item<'_>) -> bool {
    match item.block {
        Block::Reasoning(_) => string(item.entry, "id").is_some(),
        // Its call was withdrawn, and an output without its call is refused.
        Block::Opaque(opaque) if opaque.block_type().as_str() == "function_call_output" => false,
        Block::Opaque(opaque) if item.is_truncated && item.is_last => {
            says(opaque.json(), "status", "completed")
        }
        _ => true,
    }
}

/// The item's status, if a request may have it.
fn status(item: &Item<'_>) -> Option<Quoted<'static>> {
    let known = ["completed", "incomplete", "in_progress"];
    known.into_iter().find(|status| says(item.entry, "status", status)).map(Quoted)
}

fn write<'a>(out: &mut Writer<'_>, item: &Item<'a>, after: u8) -> Option<List<'a>> {
    match item.block {
        Block::Text(text) if after == 0 => return message(out, item, text),
        Block::Reasoning(text) if after == 0 => return reasoning(out, item, text),
        Block::Reasoning(_) if after == SUMMARY => {
            if let Some(array) = array(item.entry, "content") {
                emit!(out, r#"],"content":["#);
                return Some(List { array, number: REASONING });
            }
            emit!(out, "]}");
        }
        Block::Text(_) | Block::Reasoning(_) => emit!(out, "]}"),
        Block::ToolCall(call) => {
            emit!(out, r#"{"type":"function_call""#, item.copy("id"));
            emit!(out, r#","call_id":"#, Quoted(call.id), r#","name":"#, Quoted(call.name));
            emit!(out, r#","arguments":"#, Quoted(call.arguments));
            item.emit_namespace("namespace", out);
            emit!(
                out,
                item.copy("caller"),
                item.copy("async"),
                Optional("status", status(item)),
                "}"
            );
        }
        Block::Opaque(opaque) => emit!(out, Without(opaque.json(), "created_by")),
    }
    None
}

fn message<'a>(out: &mut Writer<'_>, item: &Item<'a>, text: &str) -> Option<List<'a>> {
    emit!(out, r#"{"type":"message","role":"assistant""#, item.copy("phase"));
    // Only a message of the provider's own may have parts.
    let Some(id) = string(item.entry, "id") else {
        emit!(out, r#","content":"#, Quoted(text), "}");
        return None;
    };
    let status = status(item).unwrap_or(Quoted("completed"));
    emit!(out, r#","id":"#, Json(id), r#","status":"#, status, r#","content":["#);
    let array = array(item.entry, "content").filter(|_| has_place_for_text(item.entry));
    if array.is_none() {
        part(out, &Element { json: "{}", list: MESSAGE, text });
    }
    Some(List { array: array.unwrap_or(""), number: MESSAGE })
}

fn reasoning<'a>(out: &mut Writer<'_>, item: &Item<'a>, text: &str) -> Option<List<'a>> {
    emit!(out, r#"{"type":"reasoning""#, item.copy("id"), Optional("status", status(item)));
    emit!(out, item.copy("encrypted_content"), r#","summary":["#);
    if text.is_empty() || has_place_for_text(item.entry) {
        return Some(List { array: array(item.entry, "summary").unwrap_or(""), number: SUMMARY });
    }
    part(out, &Element { json: "{}", list: SUMMARY, text });
    emit!(out, "]}");
    None
}

/// Whether one part lacks the block's text, or the parts hold it all. An item that never closed
/// has no such parts.
fn has_place_for_text(entry: &str) -> bool {
    let all = || parts(entry, "summary").chain(parts(entry, "content"));
    match all().filter(|part| member(part, text_key(part)).is_none()).count() {
        0 => all().any(|part| string(part, text_key(part)).is_some()),
        lacking => lacking == 1,
    }
}

fn text_key(part: &str) -> &'static str {
    if says(part, "type", "refusal") { "refusal" } else { "text" }
}

fn part(out: &mut Writer<'_>, part: &Element<'_>) {
    let key = text_key(part.json);
    let (part_type, written_key) = match (part.list, key) {
        (SUMMARY, _) => ("summary_text", "text"),
        (REASONING, _) => ("reasoning_text", "text"),
        (_, "refusal") => ("refusal", "refusal"),
        _ => ("output_text", "text"),
    };
    emit!(out, r#"{"type":""#, part_type, "\",\"", written_key, "\":");
    match member(part.json, key) {
        Some(_) => emit!(out, Json(string(part.json, key).unwrap_or("\"\""))),
        None => emit!(out, Quoted(part.text)),
    }
    if part_type == "output_text" {
        let annotations = array(part.json, "annotations").unwrap_or("[]");
        emit!(out, Optional("annotations", Some(Json(annotations))), copy(part.json, "logprobs"));
    }
    emit!(out, "}");
}

fn result(out: &mut Writer<'_>, answer: &Answer<'_>) {
    emit!(out, r#"{"type":"function_call_output","call_id":"#, Quoted(answer.call.id));
    emit!(out, answer.item.copy("caller"), r#","output":"#, answer, "}");
}
