//! One assistant message, whose keys each gather blocks of one sort, and a message for each result.

use crate::block::Block;
use crate::json::writer::{Json, Optional, Quoted, Writer, emit};
use crate::wire::turn::{Answer, Item, List, Section, Spelling, bare_text};

pub(crate) static TURN: Spelling = Spelling {
    reply: [r#"{"role":"assistant""#, "}"],
    sections: &[
        Section {
            takes: |item| matches!(item.block, Block::Text(_)),
            around: [r#","content":""#, "", "\""],
            write: bare_text,
            ..Section::ALL
        },
        Section {
            takes: |item| matches!(item.block, Block::Reasoning(_)),
            around: [r#","thinking":""#, "", "\""],
            write: bare_text,
            ..Section::ALL
        },
        Section {
            takes: |item| matches!(item.block, Block::ToolCall(_)),
            around: [r#","tool_calls":["#, ",", "]"],
            write: call,
            ..Section::ALL
        },
    ],
    result,
    keeps_order: false,
    ..Spelling::PLAIN
};

fn call<'a>(out: &mut Writer<'_>, item: &Item<'a>, _: u8) -> Option<List<'a>> {
    let [id, name, arguments] = item.block.parts();
    emit!(out, r#"{"function":{"name":"#, Quoted(name), r#","arguments":"#, Json(arguments), "}");
    emit!(out, Optional("id", item.has_id.then_some(Quoted(id))), "}");
    None
}

fn result(out: &mut Writer<'_>, answer: &Answer<'_>) {
    emit!(out, r#"{"role":"tool","tool_name":"#, Quoted(answer.call.name));
    emit!(out, Optional("tool_call_id", answer.item.has_id.then_some(Quoted(answer.call.id))));
    emit!(out, r#","content":"#, answer, "}");
}
