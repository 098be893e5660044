//! One assistant message, and one user message of results.

use crate::block::Block;
use crate::json::member;
use crate::json::writer::{Json, Quoted, Writer, emit};
use crate::text::is_blank;
use crate::wire::id_rule::IdRule;
use crate::wire::turn::{
    Answer, Entries, Item, List, Section, Spelling, Without, filled, given, string,
};

pub(crate) static TURN: Spelling = Spelling {
    reply: [r#"{"role":"assistant","content":["#, "]}"],
    sections: &[Section { write, element: |out, it| emit!(out, Json(it.json)), ..Section::ALL }],
    admits,
    ids: IdRule { most_chars: 64, is_plain: true },
    results: [r#"{"role":"user","content":["#, "]}"],
    result,
    needs_sequel: |item| {
        matches!(item.block, Block::Reasoning(_)) || item.block.block_type().as_str() == REDACTED
    },
    entries: Entries {
        signature: |entry| string(entry, "signature").or_else(|| redacted(entry)),
        has_metadata: |entry| filled(entry, "citations").is_some(),
        ..Entries::NONE
    },
    ..Spelling::PLAIN
};

const REDACTED: &str = "redactedContent";
const CITATIONS: u8 = 1;

/// Such reasoning is an opaque block, unless it came in an envelope.
fn redacted(entry: &str) -> Option<&str> {
    string(member(entry, "reasoningContent")?, REDACTED)
}

fn admits(item: &Item<'_>) -> bool {
    match item.block {
        Block::Text(text) => !is_blank(text),
        // A server's call that was cut has no input, and gets no result.
        Block::Opaque(opaque) => member(opaque.json(), "toolUse").is_none_or(|call| {
            given(call, "input").is_some() && !(item.is_truncated && item.is_last)
        }),
        _ => true,
    }
}

fn write<'a>(out: &mut Writer<'_>, item: &Item<'a>, after: u8) -> Option<List<'a>> {
    match (item.block, filled(item.entry, "citations")) {
        (Block::Text(_), _) if after == CITATIONS => emit!(out, "]}}"),
        (Block::Text(text), Some(array)) => {
            emit!(out, r#"{"citationsContent":{"content":[{"text":"#, Quoted(text));
            emit!(out, r#"}],"citations":["#);
            return Some(List { array, number: CITATIONS });
        }
        (Block::Text(text), None) => emit!(out, r#"{"text":"#, Quoted(text), "}"),
        (Block::Reasoning(_), _) if redacted(item.entry).is_some() => {
            emit!(out, Without(item.entry, "type"));
        }
        (Block::Reasoning(text), _) => {
            emit!(out, r#"{"reasoningContent":{"reasoningText":{"text":"#, Quoted(text));
            emit!(out, item.copy("signature"), "}}}");
        }
        (Block::ToolCall(call), _) => {
            emit!(out, r#"{"toolUse":{"toolUseId":"#, Quoted(call.id), r#","name":"#);
            emit!(out, Quoted(call.name), r#","input":"#, Json(call.arguments), "}}");
        }
        (Block::Opaque(opaque), _) => emit!(out, Without(opaque.json(), "type")),
    }
    None
}

fn result(out: &mut Writer<'_>, answer: &Answer<'_>) {
    emit!(out, r#"{"toolResult":{"toolUseId":"#, Quoted(answer.call.id));
    emit!(out, r#","content":[{"text":"#, answer, "}]");
    emit!(out, if answer.is_error { r#","status":"error"}}"# } else { "}}" });
}
