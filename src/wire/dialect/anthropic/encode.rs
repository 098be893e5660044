//! Writing Anthropic's Messages.

use crate::block::Kind;
use crate::json::writer::{Optional, Writer, emit};
use crate::usage::Usage;
use crate::wire::id_rule::IdRule;
use crate::wire::spelling::{
    Class, Counters, End, Ending, Fault, Onward, Or, Piece, Raw, Scene, Spelling, Step, Text,
};
#[cfg(feature = "relay")]
use crate::wire::spelling::{KeepAlive, Relaying};

pub(crate) static ONWARD: Onward = Onward {
    spelling: Some(&SPELLING),
    signatures: &["signature", "data"],
    has_metadata: |entry| entry.get("citations").is_given(),
    extras: &["container", "stop_details"],
    #[cfg(feature = "relay")]
    relaying: Relaying {
        error: |fault, scene, _, out| error(fault, scene, out),
        keep_alive: KeepAlive::Event(SPELLING.keep_alive),
        call_words: &["tool_use", "_json"],
    },
};

static SPELLING: Spelling = Spelling {
    write,
    lists: [0, 1],
    keep_alive: "event: ping\ndata: {\"type\":\"ping\"}\n\n",
    ids: IdRule { most_chars: 64, is_plain: true },
    requires_ids: true,
    place: |_, _| 0,
    call_signer: None,
    action: |block| [Raw::NONE, block.get("type")],
    refuses_blank: true,
    takes_bare_entry: false,
    keeps_order: true,
    counts_cache_writes: true,
    has_namespaces: true,
};

/// The start of an event. The SDK skips one that has no `event:` line.
macro_rules! event {
    ($name:literal $(, $more:literal)?) => {
        concat!("event: ", $name, "\ndata: {\"type\":\"", $name, "\"" $(, $more)?)
    };
}

fn write(step: Step<'_>, scene: &Scene<'_>, counters: &mut Counters, out: &mut Writer<'_>) {
    let index = counters.blocks;
    match step {
        Step::Begin => {
            emit!(out, event!("message_start", ",\"message\":"));
            message_head(scene, out);
            emit!(out, "],\"stop_reason\":null,\"stop_sequence\":null");
            usage(scene, Raw::NONE, out);
            emit!(out, "}}\n\n");
        }
        Step::Open(piece) => {
            emit!(out, event!("content_block_start", ",\"index\":"), index, ",\"content_block\":");
            start(piece, scene, out);
            emit!(out, "}\n\n");
        }
        Step::Delta(piece, text, _) => {
            let head = match piece.kind {
                Kind::Text => ",\"delta\":{\"type\":\"text_delta\",\"text\":",
                Kind::Reasoning => ",\"delta\":{\"type\":\"thinking_delta\",\"thinking\":",
                _ => ",\"delta\":{\"type\":\"input_json_delta\",\"partial_json\":",
            };
            emit!(out, DELTA, index, head, text, "}}\n\n");
        }
        Step::Close(piece) => close(piece, scene, counters, out),
        Step::Seam(0, _) if scene.is_whole => message_head(scene, out),
        Step::List(_, piece) => {
            emit!(out, counters.comma());
            block(piece, piece.text, piece.entry, scene, out);
        }
        Step::Seam(_, end) => finish(end, scene, out),
        Step::Error(fault) => error(fault, scene, out),
    }
}

const DELTA: &str = event!("content_block_delta", ",\"index\":");

fn message_head(scene: &Scene<'_>, out: &mut Writer<'_>) {
    emit!(out, "{\"id\":", scene.id, ",\"type\":\"message\",\"role\":\"assistant\"");
    emit!(out, ",\"model\":", scene.model, ",\"content\":[");
}

/// A block before its deltas.
fn start(piece: &Piece<'_>, scene: &Scene<'_>, out: &mut Writer<'_>) {
    const STREAMED: &[&str] = &["type", "text", "thinking", "signature", "citations", "incomplete"];
    let head = match piece.kind {
        Kind::Text => "{\"type\":\"text\",\"text\":\"\"",
        Kind::Reasoning => "{\"type\":\"thinking\",\"thinking\":\"\",\"signature\":\"\"",
        Kind::ToolCall => return block(piece, Text(b"{}"), piece.entry, scene, out),
        Kind::Opaque => return block(piece, piece.text, Raw::NONE, scene, out),
    };
    emit!(out, head, piece.opening.less(STREAMED), "}");
}

fn block(piece: &Piece<'_>, text: Text, entry: Raw, scene: &Scene<'_>, out: &mut Writer<'_>) {
    const WRITTEN: &[&str] = &["type", "text", "thinking", "signature", "incomplete"];
    const OF_CALL: &[&str] = &["type", "id", "name", "input", "toolset_name"];
    match piece.kind {
        Kind::Text => emit!(out, "{\"type\":\"text\",\"text\":", text, entry.less(WRITTEN)),
        Kind::Reasoning => {
            emit!(out, "{\"type\":\"thinking\",\"thinking\":", text, ",\"signature\":");
            emit!(out, Or(signature(piece, scene), "\"\""), entry.less(WRITTEN));
        }
        Kind::ToolCall => {
            emit!(out, "{\"type\":\"tool_use\",\"id\":", piece.id, ",\"name\":", piece.name);
            emit!(out, Optional("toolset_name", piece.namespace.given()));
            emit!(out, ",\"input\":", Raw(text.0), entry.less(OF_CALL));
        }
        Kind::Opaque => emit!(out, "{", piece.json().native(&["type", "providerType"])),
    }
    emit!(out, "}");
}

fn signature<'a>(piece: &Piece<'a>, scene: &Scene<'_>) -> Option<Raw<'a>> {
    if scene.is_native { piece.entry.get("signature") } else { piece.entry }.string()
}

/// Each citation is a step of its own, as there may be any number of them.
fn close(piece: &Piece<'_>, scene: &Scene<'_>, counters: &mut Counters, out: &mut Writer<'_>) {
    let (entry, index) = (piece.entry, counters.blocks);
    let from = match core::mem::take(&mut counters.place) {
        0 if piece.kind == Kind::Text => {
            let citations = entry.get("citations");
            citations.0.starts_with(b"[").then(|| entry.offset_of(citations))
        }
        place => Some(place).filter(|&place| place > 0),
    };
    if let Some((citation, end)) = from.and_then(|from| entry.element_after(from)) {
        counters.place = end;
        let head = ",\"delta\":{\"type\":\"citations_delta\",\"citation\":";
        return emit!(out, DELTA, index, head, citation, "}}\n\n");
    }
    if let Some(signature) = signature(piece, scene).filter(|_| piece.kind == Kind::Reasoning) {
        let head = ",\"delta\":{\"type\":\"signature_delta\",\"signature\":";
        emit!(out, DELTA, index, head, signature, "}}\n\n");
    }
    emit!(out, event!("content_block_stop", ",\"index\":"), index, "}\n\n");
}

fn finish(end: &End<'_>, scene: &Scene<'_>, out: &mut Writer<'_>) {
    let (own, usual): (&[&str], _) = match end.ending {
        Ending::Stop => (&["stop_sequence"], "\"end_turn\""),
        Ending::Calls | Ending::ActionRequired => (&[], "\"tool_use\""),
        Ending::Limit => (&["model_context_window_exceeded"], "\"max_tokens\""),
        Ending::Filtered => (&[], "\"refusal\""),
        Ending::Paused => (&["compaction"], "\"pause_turn\""),
    };
    emit!(out, if scene.is_whole { "]," } else { event!("message_delta", ",\"delta\":{") });
    emit!(out, "\"stop_reason\":", Or(end.reason_among(own), usual), ",\"stop_sequence\":null");
    for &key in ONWARD.extras {
        emit!(out, Optional(key, end.response.get(key).given()));
    }
    emit!(out, if scene.is_whole { "" } else { "}" });
    usage(scene, end.response.get("usage"), out);
    emit!(
        out,
        if scene.is_whole { "}\n" } else { concat!("}\n\n", event!("message_stop", "}\n\n")) }
    );
}

fn usage(scene: &Scene<'_>, sent: Raw<'_>, out: &mut Writer<'_>) {
    const READ: &str = "cache_read_input_tokens";
    const WRITTEN: &str = "cache_creation_input_tokens";
    const DETAILS: &str = "output_tokens_details";
    let usage = scene.usage.unwrap_or(Usage::new(0, 0));
    emit!(out, ",\"usage\":{\"input_tokens\":", usage.input_tokens);
    emit!(
        out,
        Optional(WRITTEN, usage.cache_write_tokens),
        Optional(READ, usage.cache_read_tokens)
    );
    emit!(out, ",\"output_tokens\":", usage.output_tokens);
    if let Some(thinking) = usage.reasoning_tokens {
        emit!(out, ",\"", DETAILS, "\":{\"thinking_tokens\":", thinking);
        emit!(out, sent.get(DETAILS).less(&["thinking_tokens"]), "}");
    }
    emit!(out, sent.less(&["input_tokens", "output_tokens", READ, WRITTEN, DETAILS]), "}");
}

fn error(fault: &Fault<'_>, scene: &Scene<'_>, out: &mut Writer<'_>) {
    let usual = match fault.class {
        Class::Rate => "\"rate_limit_error\"",
        Class::Quota => "\"billing_error\"",
        Class::Overflow | Class::Invalid => "\"invalid_request_error\"",
        Class::Server => "\"api_error\"",
    };
    let [own_type, code, _] = fault.own;
    emit!(out, if scene.is_whole { "{\"type\":\"error\"" } else { event!("error") });
    emit!(
        out,
        ",\"error\":{\"type\":",
        Or(own_type.string(), usual),
        Optional("code", code.given())
    );
    emit!(out, ",\"message\":", fault.message, if scene.is_whole { "}}\n" } else { "}}\n\n" });
}
