//! One assistant message, whose keys each gather blocks of one sort, and a message for each result.

use crate::block::Block;
use crate::json::writer::{Json, Quoted, Writer, emit};
use crate::wire::turn::{
    Entries, Item, List, Section, Spelling, bare_text, filled, says, tool_message,
};

pub(crate) static TURN: Spelling = Spelling {
    reply: [r#"{"role":"assistant""#, "}"],
    sections: &[
        Section {
            takes: |item| {
                matches!(item.block, Block::Text(_) | Block::Reasoning(_)) && !is_plan(item)
            },
            around: [r#","content":["#, ",", "]"],
            write: content,
            ..Section::ALL
        },
        Section {
            takes: is_plan,
            around: [r#","tool_plan":""#, "", "\""],
            write: bare_text,
            ..Section::ALL
        },
        Section {
            takes: |item| matches!(item.block, Block::ToolCall(_)),
            around: [r#","tool_calls":["#, ",", "]"],
            write: call,
            ..Section::ALL
        },
        Section {
            takes: |item| citations(item.entry).is_some(),
            around: [r#","citations":["#, ",", "]"],
            write: |_, item, after| {
                Some(List { array: citations(item.entry).filter(|_| after == 0)?, number: 1 })
            },
            element: |out, citation| emit!(out, Json(citation.json)),
        },
    ],
    result: tool_message,
    keeps_order: false,
    entries: Entries { has_metadata: |entry| citations(entry).is_some(), ..Entries::NONE },
    ..Spelling::PLAIN
};

fn is_plan(item: &Item<'_>) -> bool {
    says(item.entry, "type", "tool_plan")
}

fn citations(entry: &str) -> Option<&str> {
    filled(entry, "citations")
}

fn content<'a>(out: &mut Writer<'_>, item: &Item<'a>, _: u8) -> Option<List<'a>> {
    let kind = if matches!(item.block, Block::Text(_)) { "text" } else { "thinking" };
    let [.., text] = item.block.parts();
    emit!(out, r#"{"type":""#, kind, r#"",""#, kind, "\":", Quoted(text), "}");
    None
}

fn call<'a>(out: &mut Writer<'_>, item: &Item<'a>, _: u8) -> Option<List<'a>> {
    let [id, name, arguments] = item.block.parts();
    emit!(out, r#"{"id":"#, Quoted(id), r#","type":"function","function":{"name":"#, Quoted(name));
    emit!(out, r#","arguments":"#, Quoted(arguments), "}}");
    None
}
