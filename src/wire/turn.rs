//! What a dialect says of how a reply and its tools' results stand in the next request.

use super::id_rule::IdRule;
use crate::block::{Block, ToolCall};
use crate::json::writer::{Emit, Json, Optional, Quoted, Unquoted, Writer, emit};
use crate::json::{elements, inside, member, next_value, spells};

/// All that sets one dialect's turn apart.
pub(crate) struct Spelling {
    /// What stands before and after the items of a reply that has any.
    pub(crate) reply: [&'static str; 2],
    /// The blocks are walked once for each section.
    pub(crate) sections: &'static [Section],
    /// Whether the provider takes the item back.
    pub(crate) admits: fn(&Item<'_>) -> bool,
    pub(crate) ids: IdRule,
    /// What stands before and after the results.
    pub(crate) results: [&'static str; 2],
    pub(crate) result: fn(&mut Writer<'_>, &Answer<'_>),
    /// The key, in the replay state's `response`, of [`Item::note`].
    pub(crate) note: &'static str,
    /// Whether text can stand after a call.
    pub(crate) keeps_order: bool,
    /// Whether the provider refuses the item as the last.
    pub(crate) needs_sequel: fn(&Item<'_>) -> bool,
    pub(crate) has_namespaces: bool,
    pub(crate) entries: Entries,
}

impl Spelling {
    /// What most dialects leave as it is.
    pub(crate) const PLAIN: Self = Self {
        reply: ["", ""],
        sections: &[],
        admits: |_| true,
        ids: IdRule { most_chars: usize::MAX, is_plain: false },
        results: ["", ""],
        result: |_, _| (),
        note: "",
        keeps_order: true,
        needs_sequel: |_| false,
        has_namespaces: false,
        entries: Entries::NONE,
    };
}

/// How to read one dialect's replay entries.
pub(crate) struct Entries {
    /// The raw string that signs the block.
    pub(crate) signature: fn(&str) -> Option<&str>,
    /// The name of the dialect whose own signature a call's is, if that is another.
    pub(crate) call_signer: Option<&'static str>,
    /// Whether an envelope comes in a block of its own, after its text.
    pub(crate) signs_apart: bool,
    pub(crate) is_call: fn(&str) -> bool,
    /// Whether it shows that the provider gave the call its id.
    pub(crate) has_id: fn(&str) -> bool,
    /// Whether it holds citations or the like, for which other dialects have no place.
    pub(crate) has_metadata: fn(&str) -> bool,
}

impl Entries {
    pub(crate) const NONE: Self = Self {
        signature: |_| None,
        call_signer: None,
        signs_apart: false,
        is_call: |_| false,
        has_id: |_| false,
        has_metadata: |_| false,
    };
}

/// A run of items of one sort.
pub(crate) struct Section {
    pub(crate) takes: fn(&Item<'_>) -> bool,
    /// What stands before the first item, between two, and after the last.
    pub(crate) around: [&'static str; 3],
    /// Writes an item up to its first list, or from the end of the list of this number.
    pub(crate) write: for<'a> fn(&mut Writer<'_>, &Item<'a>, u8) -> Option<List<'a>>,
    /// Writes one element of a list.
    pub(crate) element: fn(&mut Writer<'_>, &Element<'_>),
}

impl Section {
    /// The one section of a dialect whose items keep the order of the blocks.
    pub(crate) const ALL: Self =
        Self { takes: |_| true, around: ["", ",", ""], write: |_, _, _| None, element: |_, _| () };
}

/// A block on its way into the turn.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    /// A call has the id that the turn uses, and arguments that are an object.
    pub(crate) block: Block<'a>,
    /// Its replay entry in this dialect, or nothing.
    pub(crate) entry: &'a str,
    /// This dialect's signature for a call, if another dialect carried it bare.
    pub(crate) lent_signature: Option<&'a str>,
    /// What the replay state says of the whole reply, raw, or nothing.
    pub(crate) note: &'a str,
    /// Whether the reply came in this dialect.
    pub(crate) is_own: bool,
    /// Whether a call's id is the provider's, and not made up.
    pub(crate) has_id: bool,
    pub(crate) is_first_call: bool,
    pub(crate) is_first_in_section: bool,
    /// Whether the turn has no text, call or opaque block.
    pub(crate) is_silent: bool,
    /// Whether a token limit ended the reply.
    pub(crate) is_truncated: bool,
    pub(crate) is_last: bool,
}

impl Item<'_> {
    /// A member of the entry that follows another, or nothing if it is `null` or missing.
    pub(crate) fn copy(&self, key: &'static str) -> impl Emit {
        copy(self.entry, key)
    }

    /// A call's namespace, as a member that follows another. An older reply has it in its entry.
    pub(crate) fn emit_namespace(&self, key: &'static str, out: &mut Writer<'_>) {
        match self.block.namespace() {
            None => emit!(out, self.copy(key)),
            namespace => emit!(out, Optional(key, namespace.map(Quoted))),
        }
    }
}

/// An array in an entry. Each element takes a step of its own, as a step must be short.
pub(crate) struct List<'a> {
    pub(crate) array: &'a str,
    /// From 1.
    pub(crate) number: u8,
}

pub(crate) struct Element<'a> {
    pub(crate) json: &'a str,
    /// The number of its list.
    pub(crate) list: u8,
    /// The text of its block.
    pub(crate) text: &'a str,
}

/// What the model is told of one call.
pub(crate) struct Answer<'a> {
    pub(crate) item: &'a Item<'a>,
    pub(crate) call: ToolCall<'a>,
    pub(crate) text: &'a str,
    pub(crate) is_error: bool,
}

/// Its text as a string. An error's says that it is one, as some dialects have no flag for that.
impl Emit for &Answer<'_> {
    fn emit(self, out: &mut Writer<'_>) {
        if self.is_error && !self.text.as_bytes().starts_with(b"Error: ") {
            emit!(out, "\"Error: ", Unquoted(self.text), "\"");
        } else {
            emit!(out, Quoted(self.text));
        }
    }
}

/// The raw value of a key, unless it is `null`.
pub(crate) fn given<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    member(object, key).filter(|&value| value != "null")
}

/// The raw value of a key, if it is a string with something in it.
pub(crate) fn string<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    member(object, key).filter(|value| inside(value).is_some_and(|text| !text.is_empty()))
}

/// The raw value of a key, if it is an array.
pub(crate) fn array<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    member(object, key).filter(|value| value.as_bytes().starts_with(b"["))
}

/// The raw value of a key, if it is an array with something in it.
pub(crate) fn filled<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    array(object, key).filter(|array| elements(array).next().is_some())
}

/// Writes an item's text, in a section that is one string.
pub(crate) fn bare_text<'a>(out: &mut Writer<'_>, item: &Item<'a>, _: u8) -> Option<List<'a>> {
    let [.., text] = item.block.parts();
    emit!(out, Unquoted(text));
    None
}

/// Writes a result as a message with the role `tool`.
pub(crate) fn tool_message(out: &mut Writer<'_>, answer: &Answer<'_>) {
    emit!(out, r#"{"role":"tool","tool_call_id":"#, Quoted(answer.call.id));
    emit!(out, r#","content":"#, answer, "}");
}

/// Whether the key's value is this string.
pub(crate) fn says(object: &str, key: &str, text: &str) -> bool {
    member(object, key).is_some_and(|value| spells(value.as_bytes(), text))
}

/// A member of `object` that follows another, or nothing if it is `null` or missing.
pub(crate) fn copy<'a>(object: &'a str, key: &'static str) -> Optional<Json<'a>> {
    Optional(key, given(object, key).map(Json))
}

/// A value, less its member of this key if it is an object that has one.
pub(crate) struct Without<'a>(pub(crate) &'a str, pub(crate) &'static str);

impl Without<'_> {
    /// What stands before and after the member, and one comma beside it.
    fn around(&self) -> Option<(&str, &str)> {
        let Self(json, unwanted) = *self;
        let (bytes, mut from) = (json.as_bytes(), 0);
        bytes.trim_ascii_start().starts_with(b"{").then_some(())?;
        loop {
            let key = next_value(bytes, from)?;
            let end = next_value(bytes, key.end)?.end;
            if spells(bytes.get(key.clone())?, unwanted) {
                let (start, end) = match from {
                    0 => (key.start, next_value(bytes, end).map_or(end, |next| next.start)),
                    _ => (from, end),
                };
                return json.get(..start).zip(json.get(end..));
            }
            from = end;
        }
    }
}

impl Emit for Without<'_> {
    fn emit(self, out: &mut Writer<'_>) {
        let (before, after) = self.around().unwrap_or((self.0, ""));
        emit!(out, Json(before), Json(after));
    }
}
