//! One `model` content, and one `user` content of results.

use crate::block::Block;
use crate::json::member;
use crate::json::writer::{Json, Optional, Quoted, Writer, emit};
use crate::wire::id_rule::IdRule;
use crate::wire::turn::{Answer, Entries, Item, List, Section, Spelling, Without, given, string};

pub(crate) static TURN: Spelling = Spelling {
    reply: [r#"{"role":"model","parts":["#, "]}"],
    sections: &[Section { write, ..Section::ALL }],
    // A response's call was withdrawn, and only a user's content may hold it.
    admits: |item| item.block.block_type().as_str() != "functionResponse",
    ids: IdRule { most_chars: usize::MAX, is_plain: false },
    results: [r#"{"role":"user","parts":["#, "]}"],
    result,
    note: "",
    keeps_order: true,
    needs_sequel: |_| false,
    has_namespaces: false,
    entries: Entries {
        signature,
        call_signer: None,
        signs_apart: false,
        is_call: |entry| given(entry, "functionCall").is_some(),
        has_id: |entry| member(entry, "functionCall").and_then(|call| string(call, "id")).is_some(),
        has_metadata: |entry| given(entry, "partMetadata").is_some(),
    },
};

/// Google's stand-in for the signature that it demands on the first call of a turn.
const PLACEHOLDER: &str = r#""skip_thought_signature_validator""#;

fn signature(entry: &str) -> Option<&str> {
    string(entry, "thoughtSignature")
}

fn write<'a>(out: &mut Writer<'_>, item: &Item<'a>, _: u8) -> Option<List<'a>> {
    let mut signature = signature(item.entry).or(item.lent_signature);
    match item.block {
        Block::Text(text) => emit!(out, r#"{"text":"#, Quoted(text)),
        Block::Reasoning(text) => emit!(out, r#"{"text":"#, Quoted(text), r#","thought":true"#),
        Block::ToolCall(call) => {
            emit!(out, r#"{"functionCall":{"name":"#, Quoted(call.name));
            emit!(out, Optional("id", item.has_id.then_some(Quoted(call.id))));
            emit!(out, r#","args":"#, Json(call.arguments), "}");
            signature = signature.or((item.is_first_call && !item.is_own).then_some(PLACEHOLDER));
        }
        Block::Opaque(opaque) => {
            emit!(out, Without(opaque.json(), "type"));
            return None;
        }
    }
    emit!(out, Optional("thoughtSignature", signature.map(Json)), item.copy("partMetadata"), "}");
    None
}

fn result(out: &mut Writer<'_>, answer: &Answer<'_>) {
    emit!(out, r#"{"functionResponse":{"name":"#, Quoted(answer.call.name));
    emit!(out, Optional("id", answer.item.has_id.then_some(Quoted(answer.call.id))));
    let key = if answer.is_error { "error" } else { "output" };
    emit!(out, r#","response":{""#, key, "\":", answer, "}}}");
}
