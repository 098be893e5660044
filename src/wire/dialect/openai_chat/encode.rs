//! Writing OpenAI's Chat Completions.

use crate::block::Kind;
use crate::json::writer::{Inside, Optional, Writer, emit};
use crate::wire::id_rule::IdRule;
use crate::wire::spelling::{
    Class, Counters, End, Ending, Fault, Onward, Or, Piece, Raw, Scene, Spelling, Step, Text,
    all_input,
};
#[cfg(feature = "relay")]
use crate::wire::spelling::{KeepAlive, Relaying};

pub(crate) static ONWARD: Onward = Onward {
    spelling: Some(&SPELLING),
    signatures: &["signature", "data", "extra_content", "reasoning_opaque"],
    has_metadata: |entry| entry.first(&["annotations", "audio"]).is_some(),
    extras: &["citations", "search_results"],
    #[cfg(feature = "relay")]
    relaying: Relaying {
        error: |fault, scene, _, out| error(fault, scene, out),
        keep_alive: KeepAlive::Event(SPELLING.keep_alive),
        call_words: &["_call"],
    },
};

static SPELLING: Spelling = Spelling {
    write,
    lists: [0, MEMBERS.len() as u8],
    keep_alive: ": keep-alive\n\n",
    ids: IdRule { most_chars: 40, is_plain: false },
    requires_ids: true,
    place: |_, _| 0,
    call_signer: Some("gemini"),
    action: |block| [Raw::NONE, block.get("custom").get("name")],
    refuses_blank: false,
    takes_bare_entry: true,
    keeps_order: false,
    counts_cache_writes: true,
    has_namespaces: false,
};

/// A member of the message.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Member {
    // The lists, which a client gathers by each element's `index`.
    Details,
    ThinkingBlocks,
    Images,
    Calls,
    // The strings.
    Content,
    Reasoning,
    /// The keys of an entry that stand on the message itself.
    Loose,
}

/// In the order of a whole reply.
const MEMBERS: [Member; 7] = [
    Member::Content,
    Member::Reasoning,
    Member::Loose,
    Member::Details,
    Member::ThinkingBlocks,
    Member::Images,
    Member::Calls,
];

impl Member {
    fn brackets(self) -> (&'static str, &'static str) {
        match self {
            Self::Details => ("\"reasoning_details\":[", "]"),
            Self::ThinkingBlocks => ("\"thinking_blocks\":[", "]"),
            Self::Images => ("\"images\":[", "]"),
            Self::Calls => ("\"tool_calls\":[", "]"),
            Self::Content => ("\"content\":\"", "\""),
            Self::Reasoning => ("\"reasoning_content\":\"", "\""),
            Self::Loose => ("", ""),
        }
    }

    fn of_text(piece: &Piece<'_>) -> Option<Self> {
        let member = if piece.kind == Kind::Text { Self::Content } else { Self::Reasoning };
        (piece.kind.is_prose() && piece.has_text).then_some(member)
    }

    /// Where all of a piece goes but its text.
    fn of_rest(piece: &Piece<'_>) -> Option<Self> {
        match piece.kind {
            Kind::Text => piece.entry.given().map(|_| Self::Loose),
            Kind::Reasoning => piece.entry.given().map(|entry| Self::of_detail(entry.get("type"))),
            Kind::ToolCall => Some(Self::Calls),
            Kind::Opaque if piece.is_action && piece.json().get("type").is("custom") => {
                Some(Self::Calls)
            }
            // The SDK loses the text if `content` is now a string and now a list.
            Kind::Opaque => Some(Self::Images),
        }
    }

    fn of_detail(label: Raw<'_>) -> Self {
        let is_block = label.is_any(&["thinking", "redacted_thinking"]);
        if is_block { Self::ThinkingBlocks } else { Self::Details }
    }

    /// The index of this list's next element.
    fn index(self, counters: &Counters) -> u64 {
        counters.gathered.get(self as usize).map_or(0, |&len| len.into())
    }
}

fn write(step: Step<'_>, scene: &Scene<'_>, counters: &mut Counters, out: &mut Writer<'_>) {
    match step {
        Step::Begin => {
            head(scene, out);
            emit!(out, DELTA, "\"role\":\"assistant\"", UNFINISHED);
        }
        Step::Delta(piece, text, is_first) if piece.kind.is_prose() => {
            let key =
                if piece.kind == Kind::Text { "\"content\":" } else { "\"reasoning_content\":" };
            head(scene, out);
            emit!(out, DELTA, key, text);
            if piece.kind == Kind::Reasoning && piece.label.is_given() {
                fragment(piece, text, is_first, counters, out);
            }
            emit!(out, UNFINISHED);
        }
        Step::Open(_) | Step::Delta(..) => {}
        Step::Close(piece) => close(piece, scene, counters, out),
        Step::Seam(number, end) if scene.is_whole => seam(number, end, scene, counters, out),
        Step::Seam(_, end) => {
            head(scene, out);
            emit!(out, DELTA);
            finish(end, out);
            emit!(out, "}\n\n");
            if scene.usage.is_some() {
                head(scene, out);
                emit!(out, ",\"choices\":[]");
                usage(scene, end.response.get("usage"), out);
                emit!(out, "}\n\n");
            }
            emit!(out, "data: [DONE]\n\n");
        }
        Step::List(number, piece) => {
            let Some(&member) = MEMBERS.get(usize::from(number)) else { return };
            list(member, piece, scene, counters, out);
        }
        Step::Error(fault) => error(fault, scene, out),
    }
}

const DELTA: &str = ",\"choices\":[{\"index\":0,\"delta\":{";
const UNFINISHED: &str = "},\"finish_reason\":null}]}\n\n";

fn head(scene: &Scene<'_>, out: &mut Writer<'_>) {
    let (start, object) = match scene.is_whole {
        true => ("{\"id\":", ",\"object\":\"chat.completion\",\"created\":"),
        false => ("data: {\"id\":", ",\"object\":\"chat.completion.chunk\",\"created\":"),
    };
    emit!(out, start, scene.id, object, scene.created, ",\"model\":", scene.model);
}

/// The key under which a reasoning detail of this type holds its text.
fn text_key(label: Raw<'_>) -> &'static str {
    let keys = [("reasoning.summary", "summary"), ("thinking", "thinking")];
    keys.iter().find(|(name, _)| label.is(name)).map_or("text", |(_, key)| key)
}

/// A signature is valid only beside its text, so the detail gets that too. The SDK joins strings
/// that are repeated, so the other members come once.
fn fragment(piece: &Piece, text: Text, is_first: bool, counters: &Counters, out: &mut Writer<'_>) {
    const APART: &[&str] = &["type", "index", "signature", "text", "summary", "thinking"];
    let member = Member::of_detail(piece.label);
    emit!(out, ",", member.brackets().0, "{\"type\":", piece.label, ",\"index\":");
    emit!(out, member.index(counters), Optional(text_key(piece.label), Some(text)));
    if is_first {
        emit!(out, piece.opening.less(APART));
    }
    emit!(out, "}]");
}

fn close(piece: &Piece<'_>, scene: &Scene<'_>, counters: &mut Counters, out: &mut Writer<'_>) {
    let is_begun = piece.kind == Kind::Reasoning && piece.has_text && piece.label.is_given();
    let begun = is_begun.then(|| Member::of_detail(piece.label));
    let Some(member) = begun.or_else(|| Member::of_rest(piece)) else { return };
    let (index, (open, shut)) = (member.index(counters), member.brackets());
    if let Some(len) = counters.gathered.get_mut(member as usize) {
        *len = len.saturating_add(1);
    }
    let signature = piece.entry.get("signature").string();
    if is_begun && signature.is_none() {
        return;
    }
    head(scene, out);
    emit!(out, DELTA, open);
    if is_begun {
        emit!(out, "{\"type\":", piece.label, ",\"index\":", index);
        emit!(out, Optional("signature", signature), "}");
    } else if member == Member::Loose {
        emit!(out, piece.entry.less(NOT_LOOSE).alone());
    } else {
        element(piece, index, scene, out);
    }
    emit!(out, shut, UNFINISHED);
}

const NOT_LOOSE: &[&str] = &["role", "content", "tool_calls", "function_call"];

/// An element of one of the lists.
fn element(piece: &Piece<'_>, index: u64, scene: &Scene<'_>, out: &mut Writer<'_>) {
    let entry = piece.entry;
    emit!(out, "{");
    if !scene.is_whole || piece.kind == Kind::Reasoning {
        emit!(out, "\"index\":", index, ",");
    }
    match piece.kind {
        Kind::ToolCall => {
            emit!(out, "\"id\":", piece.id, ",\"type\":\"function\",\"function\":{\"name\":");
            emit!(out, piece.name, ",\"arguments\":", piece.text, "}");
            if let Some(signature) = entry.string() {
                emit!(
                    out,
                    ",\"extra_content\":{\"google\":{\"thought_signature\":",
                    signature,
                    "}}"
                );
            }
            emit!(out, entry.less(&["index", "id", "type", "function"]));
        }
        Kind::Opaque => emit!(out, piece.json().native(&["type", "providerType", "index"])),
        _ if !scene.is_native => emit!(out, "\"type\":\"reasoning.encrypted\",\"data\":", entry),
        _ => {
            let (label, text) = (entry.get("type"), piece.text.given().filter(|_| scene.is_whole));
            emit!(out, "\"type\":", Or(label.string(), "\"reasoning.text\""));
            emit!(out, Optional(text_key(label), text));
            emit!(out, entry.less(&["type", "index", "text", "summary", "thinking"]));
        }
    }
    emit!(out, "}");
}

/// A member's key is written with its first piece, so that no list is empty.
fn list(member: Member, piece: &Piece, scene: &Scene, counters: &mut Counters, out: &mut Writer) {
    let is_text = Member::of_text(piece) == Some(member);
    if !is_text && Member::of_rest(piece) != Some(member) {
        return;
    }
    if member == Member::Loose {
        return emit!(out, piece.entry.less(NOT_LOOSE));
    }
    let (index, comma) = (counters.listed, counters.comma());
    if index == 0 {
        emit!(out, ",", member.brackets().0);
    }
    if is_text {
        return emit!(out, Inside(piece.text.0));
    }
    emit!(out, comma);
    element(piece, index, scene, out);
}

fn seam(number: u8, end: &End<'_>, scene: &Scene<'_>, counters: &Counters, out: &mut Writer<'_>) {
    let Some(&last) = MEMBERS.get(usize::from(number).wrapping_sub(1)) else {
        head(scene, out);
        return emit!(out, ",\"choices\":[{\"index\":0,\"message\":{\"role\":\"assistant\"");
    };
    if counters.listed > 0 {
        emit!(out, last.brackets().1);
    } else if last == Member::Content {
        emit!(out, ",\"content\":null");
    }
    if usize::from(number) == MEMBERS.len() {
        finish(end, out);
        usage(scene, end.response.get("usage"), out);
        emit!(out, "}\n");
    }
}

/// From the end of the delta or the message to the end of the choices.
fn finish(end: &End<'_>, out: &mut Writer<'_>) {
    let reason = match end.ending {
        Ending::Stop => "stop",
        Ending::Calls | Ending::ActionRequired => "tool_calls",
        Ending::Limit | Ending::Paused => "length",
        Ending::Filtered => "content_filter",
    };
    emit!(out, "},\"finish_reason\":\"", reason, "\"}]");
    for &key in ONWARD.extras {
        emit!(out, Optional(key, end.response.get(key).given()));
    }
}

fn usage(scene: &Scene<'_>, sent: Raw<'_>, out: &mut Writer<'_>) {
    const INPUT: &str = "prompt_tokens_details";
    const OUTPUT: &str = "completion_tokens_details";
    let Some(usage) = scene.usage else { return };
    let (input, output) = (all_input(usage), usage.output_tokens);
    emit!(out, ",\"usage\":{\"prompt_tokens\":", input, ",\"completion_tokens\":", output);
    emit!(out, ",\"total_tokens\":", input.saturating_add(output));
    if usage.cache_read_tokens.or(usage.cache_write_tokens).is_some() {
        emit!(out, ",\"", INPUT, "\":{\"cached_tokens\":", usage.cache_read_tokens.unwrap_or(0));
        emit!(out, Optional("cache_write_tokens", usage.cache_write_tokens));
        emit!(out, sent.get(INPUT).less(&["cached_tokens", "cache_write_tokens"]), "}");
    } else {
        emit!(out, Optional(INPUT, sent.get(INPUT).given()));
    }
    if let Some(reasoning) = usage.reasoning_tokens {
        emit!(out, ",\"", OUTPUT, "\":{\"reasoning_tokens\":", reasoning);
        emit!(out, sent.get(OUTPUT).less(&["reasoning_tokens"]), "}");
    } else {
        emit!(out, Optional(OUTPUT, sent.get(OUTPUT).given()));
    }
    let written = &["prompt_tokens", "completion_tokens", "total_tokens", INPUT, OUTPUT];
    emit!(out, sent.less(written), "}");
}

fn error(fault: &Fault<'_>, scene: &Scene<'_>, out: &mut Writer<'_>) {
    let (usual_type, usual_code) = match fault.class {
        Class::Rate => ("\"rate_limit_error\"", "\"rate_limit_exceeded\""),
        Class::Quota => ("\"insufficient_quota\"", "\"insufficient_quota\""),
        Class::Overflow => ("\"invalid_request_error\"", "\"context_length_exceeded\""),
        Class::Invalid => ("\"invalid_request_error\"", "\"invalid_request_error\""),
        Class::Server => ("\"server_error\"", "\"server_error\""),
    };
    let [own_type, code, _] = fault.own;
    emit!(out, if scene.is_whole { "" } else { "data: " }, "{\"error\":{\"message\":");
    emit!(out, fault.message, ",\"type\":", Or(own_type.string(), usual_type), ",\"code\":");
    emit!(out, Or(code.given(), usual_code), if scene.is_whole { "}}\n" } else { "}}\n\n" });
}
