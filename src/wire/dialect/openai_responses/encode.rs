//! Writing OpenAI's Responses.

use super::schema::IN_SUMMARY;
use crate::block::Kind;
use crate::json::writer::{Emit, Optional, Writer, emit};
use crate::wire::id_rule::IdRule;
use crate::wire::spelling::{
    Class, Counters, End, Ending, Fault, Onward, Or, Piece, Raw, Scene, Spelling, Step, Text,
    all_input,
};
#[cfg(feature = "relay")]
use crate::wire::spelling::{KeepAlive, Relaying};

pub(crate) static ONWARD: Onward = Onward {
    spelling: Some(&SPELLING),
    signatures: &["encrypted_content"],
    has_metadata: |item| {
        let mut parts = item.get("content").elements();
        item.get("phase").is_given() || parts.any(|part| part.get("annotations").is_given())
    },
    extras: &[],
    #[cfg(feature = "relay")]
    relaying: Relaying {
        error,
        keep_alive: KeepAlive::Event(SPELLING.keep_alive),
        call_words: &["_call", "_request"],
    },
};

static SPELLING: Spelling = Spelling {
    write,
    lists: [1, 1],
    keep_alive: ": keep-alive\n\n",
    ids: IdRule { most_chars: 64, is_plain: false },
    requires_ids: true,
    place: |item, mark| u8::from(mark & IN_SUMMARY == 0 && !item.get("summary").is_given()),
    call_signer: None,
    action: |item| match item.get("type") {
        label if label.is("custom_tool_call") => [item.get("namespace"), item.get("name")],
        label => [Raw::NONE, label],
    },
    refuses_blank: false,
    takes_bare_entry: false,
    keeps_order: true,
    counts_cache_writes: true,
    has_namespaces: true,
};

/// The start of an event, up to its sequence number.
macro_rules! event {
    ($($name:literal),+) => {
        concat!(
            "event: response.", $($name),+,
            "\ndata: {\"type\":\"response.", $($name),+, "\",\"sequence_number\":"
        )
    };
}

/// Where an item holds its text, and the events that fill that place.
struct Place {
    list: &'static str,
    index: &'static str,
    /// A part, up to its text.
    part: &'static str,
    /// What the SDK's types require beside the text of an event.
    beside: &'static str,
    part_added: &'static str,
    delta: &'static str,
    done: &'static str,
    part_done: &'static str,
}

macro_rules! place {
    ($list:literal, $part_events:literal, $text_events:literal, $part:literal, $beside:literal) => {
        Place {
            list: $list,
            index: concat!(",\"", $list, "_index\":0"),
            part: concat!("{\"type\":", $part, ",\"text\":"),
            beside: $beside,
            part_added: event!($part_events, ".added"),
            delta: event!($text_events, ".delta"),
            done: event!($text_events, ".done"),
            part_done: event!($part_events, ".done"),
        }
    };
}

static MESSAGE: Place = place!(
    "content",
    "content_part",
    "output_text",
    "\"output_text\",\"annotations\":[]",
    ",\"logprobs\":[]"
);
static SUMMARY: Place =
    place!("summary", "reasoning_summary_part", "reasoning_summary_text", "\"summary_text\"", "");
static RAW_REASONING: Place =
    place!("content", "content_part", "reasoning_text", "\"reasoning_text\"", "");

fn place(piece: &Piece<'_>) -> &'static Place {
    match piece.kind {
        Kind::Reasoning if piece.place == 1 => &RAW_REASONING,
        Kind::Reasoning => &SUMMARY,
        _ => &MESSAGE,
    }
}

fn write(step: Step<'_>, scene: &Scene<'_>, counters: &mut Counters, out: &mut Writer<'_>) {
    match step {
        Step::Begin => begin(scene, counters, out),
        Step::Open(piece) => open(piece, counters, out),
        Step::Delta(piece, text, _) if piece.kind == Kind::ToolCall => {
            about(event!("function_call_arguments.delta"), piece, counters, out);
            emit!(out, ",\"delta\":", text, "}\n\n");
        }
        Step::Delta(piece, text, _) => {
            let place = place(piece);
            about(place.delta, piece, counters, out);
            emit!(out, place.index, ",\"delta\":", text, place.beside, "}\n\n");
        }
        Step::Close(piece) => close(piece, counters, out),
        Step::Seam(0, end) => match incomplete(end) {
            Some(_) => response(event!("incomplete"), "incomplete", scene, counters, out),
            None => response(event!("completed"), "completed", scene, counters, out),
        },
        Step::List(_, piece) => {
            emit!(out, counters.comma());
            item(piece, out);
        }
        Step::Seam(_, end) => {
            emit!(out, "],\"error\":null,\"incomplete_details\":");
            match incomplete(end) {
                Some(reason) => emit!(out, "{\"reason\":", reason, "}"),
                None => emit!(out, "null"),
            }
            usage(scene, end.response.get("usage"), out);
            emit!(out, if scene.is_whole { "}\n" } else { "}}\n\n" });
        }
        Step::Error(fault) => error(fault, scene, counters, out),
    }
}

#[inline]
fn numbered(event: &'static str, counters: &mut Counters, out: &mut Writer<'_>) {
    emit!(out, event, counters.sequence);
    counters.sequence = counters.sequence.saturating_add(1);
}

/// The start of an event about the open item.
#[inline]
fn about(event: &'static str, piece: &Piece<'_>, counters: &mut Counters, out: &mut Writer<'_>) {
    numbered(event, counters, out);
    emit!(out, ",\"item_id\":", ItemId(piece), ",\"output_index\":", counters.blocks);
}

struct ItemId<'a>(&'a Piece<'a>);

impl Emit for ItemId<'_> {
    fn emit(self, out: &mut Writer<'_>) {
        let prefix = match self.0.kind {
            _ if self.0.key.string().is_some() => return emit!(out, self.0.key),
            Kind::Reasoning => "\"rs_",
            Kind::ToolCall => "\"fc_",
            Kind::Text | Kind::Opaque => "\"msg_",
        };
        emit!(out, prefix, self.0.key, "\"");
    }
}

/// A response, up to the inside of its output.
fn response(
    event: &'static str,
    status: &'static str,
    scene: &Scene<'_>,
    counters: &mut Counters,
    out: &mut Writer<'_>,
) {
    if !scene.is_whole {
        numbered(event, counters, out);
        emit!(out, ",\"response\":");
    }
    emit!(out, "{\"id\":", scene.id, ",\"object\":\"response\",\"created_at\":", scene.created);
    emit!(out, ",\"status\":\"", status, "\",\"model\":", scene.model);
    emit!(out, ",\"parallel_tool_calls\":true,\"tool_choice\":\"auto\",\"tools\":[],\"output\":[");
}

fn begin(scene: &Scene<'_>, counters: &mut Counters, out: &mut Writer<'_>) {
    response(event!("created"), "in_progress", scene, counters, out);
    emit!(out, "]}}\n\n");
}

fn open(piece: &Piece<'_>, counters: &mut Counters, out: &mut Writer<'_>) {
    numbered(event!("output_item.added"), counters, out);
    emit!(out, ",\"output_index\":", counters.blocks, ",\"item\":");
    match piece.kind {
        Kind::Opaque => item(piece, out),
        Kind::ToolCall => call(piece, "in_progress", Text::EMPTY, out),
        Kind::Text => {
            emit!(out, "{\"id\":", ItemId(piece), MESSAGE_HEAD, "\"in_progress\",\"content\":[]");
            emit!(out, piece.opening.less(OF_PROSE), "}");
        }
        Kind::Reasoning => {
            emit!(out, "{\"id\":", ItemId(piece), ",\"type\":\"reasoning\",\"summary\":[]");
            emit!(out, if place(piece).list == "content" { ",\"content\":[]}" } else { "}" });
        }
    }
    emit!(out, "}\n\n");
    if piece.kind.is_prose() && piece.has_text {
        let place = place(piece);
        about(place.part_added, piece, counters, out);
        emit!(out, place.index, ",\"part\":", place.part, "\"\"}}\n\n");
    }
}

fn close(piece: &Piece<'_>, counters: &mut Counters, out: &mut Writer<'_>) {
    if piece.kind == Kind::ToolCall {
        about(event!("function_call_arguments.done"), piece, counters, out);
        emit!(out, ",\"name\":", piece.name, ",\"arguments\":", piece.text, "}\n\n");
    } else if piece.kind.is_prose() && piece.has_text {
        let place = place(piece);
        about(place.done, piece, counters, out);
        emit!(out, place.index, ",\"text\":", piece.text, place.beside, "}\n\n");
        about(place.part_done, piece, counters, out);
        emit!(out, place.index, ",\"part\":", place.part, piece.text, "}}\n\n");
    }
    numbered(event!("output_item.done"), counters, out);
    emit!(out, ",\"output_index\":", counters.blocks, ",\"item\":");
    item(piece, out);
    emit!(out, "}\n\n");
}

const MESSAGE_HEAD: &str = ",\"type\":\"message\",\"role\":\"assistant\",\"status\":";
const OF_PROSE: &[&str] = &["id", "type", "role", "status", "content", "summary"];

fn call(piece: &Piece<'_>, status: &'static str, arguments: Text<'_>, out: &mut Writer<'_>) {
    const WRITTEN: &[&str] = &["id", "type", "status", "call_id", "name", "namespace", "arguments"];
    emit!(out, "{\"id\":", ItemId(piece), ",\"type\":\"function_call\",\"status\":\"", status);
    emit!(out, "\",\"call_id\":", piece.id, ",\"name\":", piece.name);
    emit!(out, Optional("namespace", piece.namespace.given()), ",\"arguments\":", arguments);
    emit!(out, piece.entry.less(WRITTEN), "}");
}

/// An item that is done.
fn item(piece: &Piece<'_>, out: &mut Writer<'_>) {
    let entry = piece.entry;
    let status = Some(entry.get("status")).filter(|it| it.is_any(&["completed", "incomplete"]));
    match piece.kind {
        Kind::ToolCall => return call(piece, "completed", piece.text, out),
        Kind::Opaque => {
            return emit!(out, "{", piece.json().native(&["type", "providerType"]), "}");
        }
        Kind::Text => {
            emit!(out, "{\"id\":", ItemId(piece), MESSAGE_HEAD, Or(status, "\"completed\""))
        }
        Kind::Reasoning => {
            emit!(out, "{\"id\":", ItemId(piece), ",\"type\":\"reasoning\"");
            emit!(out, Optional("status", status), Optional("encrypted_content", entry.string()));
        }
    }
    parts(piece, place(piece), out);
    emit!(out, entry.less(OF_PROSE), "}");
}

/// The item's `summary` and `content`. They are the provider's own where those hold the piece's
/// text, or lack just that.
fn parts(piece: &Piece<'_>, place: &Place, out: &mut Writer<'_>) {
    let lists = ["summary", "content"].map(|key| (key, piece.entry.get(key)));
    let all = || lists.iter().flat_map(|(_, list)| list.elements());
    let is_lacking = |part: &Raw<'_>| {
        part.get("type").is_given()
            && ["text", "refusal"].iter().all(|it| part.get(it).0.is_empty())
    };
    let lacking = all().find(is_lacking).filter(|_| piece.has_text);
    let is_own = lacking.is_some()
        || (!piece.is_sequel && all().any(|part| part.first(&["text", "refusal"]).is_some()));
    for (key, list) in lists {
        let is_list = list.0.starts_with(b"[");
        let split = lacking.and_then(|part| {
            Some((part, list.0.split_at_checked(list.offset_of(part).checked_add(1)?)?))
        });
        if let Some((part, (before, after))) = split {
            let name = if part.get("type").is("refusal") { "\"refusal\":" } else { "\"text\":" };
            emit!(out, ",\"", key, "\":", Raw(before), name, piece.text, ",", Raw(after));
        } else if is_own && is_list {
            emit!(out, Optional(key, Some(list)));
        } else if !is_own && piece.has_text && key == place.list {
            emit!(out, ",\"", key, "\":[", place.part, piece.text, "}]");
        } else if is_list || (key == "summary" && piece.kind == Kind::Reasoning) {
            emit!(out, Optional(key, Some("[]")));
        }
    }
}

/// Why the response is incomplete, if it is.
fn incomplete<'a>(end: &End<'a>) -> Option<Raw<'a>> {
    match end.ending {
        Ending::Stop | Ending::Calls | Ending::ActionRequired => None,
        Ending::Limit => Some(Raw::of("\"max_output_tokens\"")),
        Ending::Filtered => Some(Raw::of("\"content_filter\"")),
        Ending::Paused => Some(Raw::of("\"steered\"")),
    }
}

fn usage(scene: &Scene<'_>, sent: Raw<'_>, out: &mut Writer<'_>) {
    const INPUT: &str = "input_tokens_details";
    const OUTPUT: &str = "output_tokens_details";
    let Some(usage) = scene.usage else { return };
    let (input, output) = (all_input(usage), usage.output_tokens);
    emit!(out, ",\"usage\":{\"input_tokens\":", input, ",\"", INPUT, "\":{\"cached_tokens\":");
    emit!(out, usage.cache_read_tokens.unwrap_or(0), ",\"cache_write_tokens\":");
    emit!(out, usage.cache_write_tokens.unwrap_or(0));
    emit!(out, sent.get(INPUT).less(&["cached_tokens", "cache_write_tokens"]));
    emit!(out, "},\"output_tokens\":", output, ",\"", OUTPUT, "\":{\"reasoning_tokens\":");
    emit!(out, usage.reasoning_tokens.unwrap_or(0), sent.get(OUTPUT).less(&["reasoning_tokens"]));
    emit!(out, "},\"total_tokens\":", input.saturating_add(output));
    emit!(out, sent.less(&["input_tokens", "output_tokens", "total_tokens", INPUT, OUTPUT]), "}");
}

/// A stream fails with `response.failed`, as some clients ignore an `error` event.
fn error(fault: &Fault<'_>, scene: &Scene<'_>, counters: &mut Counters, out: &mut Writer<'_>) {
    let usual = match fault.class {
        Class::Rate => "\"rate_limit_exceeded\"",
        Class::Quota => "\"insufficient_quota\"",
        Class::Overflow => "\"context_length_exceeded\"",
        Class::Invalid => "\"invalid_request_error\"",
        Class::Server => "\"server_error\"",
    };
    let [own_type, code, _] = fault.own;
    if scene.is_whole {
        emit!(out, "{");
    } else {
        if !counters.has_begun {
            begin(scene, counters, out);
        }
        response(event!("failed"), "failed", scene, counters, out);
        emit!(out, "],");
    }
    emit!(
        out,
        "\"error\":{\"code\":",
        Or(code.given(), usual),
        Optional("type", own_type.string())
    );
    emit!(out, ",\"message\":", fault.message, if scene.is_whole { "}}\n" } else { "}}}\n\n" });
}
