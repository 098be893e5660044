//! One assistant message, whose keys each gather blocks of one sort, and a message for each result.

use crate::block::Block;
use crate::json::writer::{Json, Optional, Quoted, Unquoted, Writer, emit};
use crate::json::{member, spells};
use crate::wire::id_rule::IdRule;
use crate::wire::turn::{
    Entries, Item, List, Section, Spelling, copy, given, says, string, tool_message,
};

pub(crate) static TURN: Spelling = Spelling {
    reply: [r#"{"role":"assistant""#, "}"],
    sections: &[
        Section {
            // A message with no calls must have content, even if that is empty.
            takes: |item| {
                item.is_silent || matches!(item.block, Block::Text(text) if !text.is_empty())
            },
            around: [r#","content":""#, "", "\""],
            write: content,
            ..Section::ALL
        },
        Section {
            takes: |item| home(item) == Some(Home::Plain) && item.block != Block::Reasoning(""),
            around: ["", "", "\""],
            write: plain_reasoning,
            ..Section::ALL
        },
        Section {
            takes: |item| home(item) == Some(Home::Details),
            around: [r#","reasoning_details":["#, ",", "]"],
            write: detail,
            ..Section::ALL
        },
        Section {
            takes: |item| home(item) == Some(Home::ThinkingBlocks),
            around: [r#","thinking_blocks":["#, ",", "]"],
            write: detail,
            ..Section::ALL
        },
        Section {
            takes: |item| matches!(item.block, Block::ToolCall(_) | Block::Opaque(_)),
            around: [r#","tool_calls":["#, ",", "]"],
            write: call,
            ..Section::ALL
        },
        Section {
            takes: |item| matches!(item.block, Block::Text(_)) && gives(item, "extra_content"),
            write: |out, item, _| copy_key(out, item, "extra_content"),
            ..ONE_KEY
        },
        Section {
            takes: |item| matches!(item.block, Block::Text(_)) && gives(item, "audio"),
            write: |out, item, _| copy_key(out, item, "audio"),
            ..ONE_KEY
        },
        Section {
            takes: |item| home(item).is_some() && gives(item, "reasoning_opaque"),
            write: |out, item, _| copy_key(out, item, "reasoning_opaque"),
            ..ONE_KEY
        },
    ],
    admits,
    ids: IdRule { most_chars: 40, is_plain: false },
    results: ["", ""],
    result: tool_message,
    note: "reasoningKey",
    keeps_order: false,
    needs_sequel: |_| false,
    has_namespaces: false,
    entries: Entries {
        signature,
        call_signer: Some("gemini"),
        signs_apart: true,
        is_call: |entry| given(entry, "extra_content").is_some(),
        has_id: |_| false,
        has_metadata: |entry| {
            given(entry, "annotations").is_some()
                || says(entry, "type", "reasoning.server_tool_call")
        },
    },
};

/// A key of the message, which the first entry that has it gives.
const ONE_KEY: Section = Section { around: ["", "", ""], ..Section::ALL };

fn gives(item: &Item<'_>, key: &str) -> bool {
    item.is_first_in_section && given(item.entry, key).is_some()
}

fn copy_key<'a>(out: &mut Writer<'_>, item: &Item<'a>, key: &'static str) -> Option<List<'a>> {
    emit!(out, item.copy(key));
    None
}

/// Where reasoning goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Plain,
    Details,
    ThinkingBlocks,
}

/// For each type of entry, its home and the key of its text.
const DETAILS: &[(&str, Home, Option<&str>)] = &[
    ("reasoning.summary", Home::Details, Some("summary")),
    ("reasoning.encrypted", Home::Details, None),
    ("thinking", Home::ThinkingBlocks, Some("thinking")),
    ("redacted_thinking", Home::ThinkingBlocks, None),
];

fn look_up(entry: &str) -> (Home, Option<&'static str>) {
    let row = DETAILS.iter().find(|(name, ..)| says(entry, "type", name));
    row.map_or((Home::Details, Some("text")), |&(_, home, key)| (home, key))
}

fn home(item: &Item<'_>) -> Option<Home> {
    let Block::Reasoning(_) = item.block else { return None };
    let is_detail = spells(item.note.as_bytes(), "reasoning_details")
        || ["type", "index"].iter().any(|key| given(item.entry, key).is_some());
    Some(if is_detail { look_up(item.entry).0 } else { Home::Plain })
}

fn signature(entry: &str) -> Option<&str> {
    let of_google = || {
        let google = member(member(entry, "extra_content")?, "google")?;
        string(google, "thought_signature")
    };
    let own = ["signature", "data", "reasoning_opaque"].iter().find_map(|key| string(entry, key));
    own.or_else(of_google).or_else(|| string(member(entry, "audio")?, "id"))
}

fn admits(item: &Item<'_>) -> bool {
    match item.block {
        // An assistant's message takes no image, and a call that a limit cut gets no result.
        Block::Opaque(opaque) => opaque.block_type().as_str() == "custom" && !item.is_truncated,
        Block::Reasoning(_) => {
            home(item) != Some(Home::ThinkingBlocks) || signature(item.entry).is_some()
        }
        _ => true,
    }
}

fn content<'a>(out: &mut Writer<'_>, item: &Item<'a>, _: u8) -> Option<List<'a>> {
    if let Block::Text(text) = item.block {
        emit!(out, Unquoted(text));
    }
    None
}

fn plain_reasoning<'a>(out: &mut Writer<'_>, item: &Item<'a>, _: u8) -> Option<List<'a>> {
    if item.is_first_in_section {
        let mut keys = ["reasoning", "reasoning_text"].into_iter();
        let key = keys.find(|key| spells(item.note.as_bytes(), key));
        emit!(out, ",\"", key.unwrap_or("reasoning_content"), "\":\"");
    }
    let [.., text] = item.block.parts();
    emit!(out, Unquoted(text));
    None
}

fn detail<'a>(out: &mut Writer<'_>, item: &Item<'a>, _: u8) -> Option<List<'a>> {
    let [.., text] = item.block.parts();
    let detail_type = string(item.entry, "type").unwrap_or(r#""reasoning.text""#);
    let is_known = |name| says(item.entry, "type", name);
    let is_prose = is_known("reasoning.text") || DETAILS.iter().any(|(name, ..)| is_known(name));
    // Such as the record of a tool that the server ran, whose keys are its own.
    if !is_prose && text.is_empty() && given(item.entry, "type").is_some() {
        emit!(out, Json(item.entry));
        return None;
    }
    emit!(out, r#"{"type":"#, Json(detail_type));
    if let (_, Some(key)) = look_up(item.entry) {
        emit!(out, Optional(key, Some(Quoted(text))));
    }
    for key in ["signature", "data", "id", "format", "index"] {
        emit!(out, item.copy(key));
    }
    emit!(out, "}");
    None
}

fn call<'a>(out: &mut Writer<'_>, item: &Item<'a>, _: u8) -> Option<List<'a>> {
    match item.block {
        Block::ToolCall(call) => {
            emit!(out, r#"{"id":"#, Quoted(call.id), r#","type":"function","function":{"name":"#);
            emit!(out, Quoted(call.name), r#","arguments":"#, Quoted(call.arguments), "}");
            emit!(out, item.copy("extra_content"), "}");
        }
        custom => {
            let [.., json] = custom.parts();
            emit!(out, r#"{"type":"custom""#, copy(json, "id"), copy(json, "custom"), "}");
        }
    }
    None
}
