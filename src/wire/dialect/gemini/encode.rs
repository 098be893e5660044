//! Writing Gemini.

use crate::block::Kind;
use crate::json::writer::{Optional, Writer, emit};
use crate::wire::id_rule::IdRule;
use crate::wire::spelling::{
    Class, Counters, End, Ending, Fault, Onward, Or, Piece, Raw, Scene, Spelling, Step, Text,
    all_input,
};
#[cfg(feature = "relay")]
use crate::wire::spelling::{KeepAlive, Relaying};

pub(crate) static ONWARD: Onward = Onward {
    spelling: Some(&SPELLING),
    signatures: &["thoughtSignature"],
    has_metadata: |entry| entry.get("partMetadata").is_given(),
    extras: &["continuationToken"],
    #[cfg(feature = "relay")]
    relaying: Relaying {
        error: |fault, scene, _, out| error(fault, scene, out),
        keep_alive: KeepAlive::Event(SPELLING.keep_alive),
        call_words: &["nCall", "_call"],
    },
};

static SPELLING: Spelling = Spelling {
    write,
    lists: [0, 1],
    // Its SDKs break on a comment.
    keep_alive: "\n",
    ids: IdRule { most_chars: usize::MAX, is_plain: false },
    requires_ids: false,
    place: |_, _| 0,
    call_signer: None,
    action: |block| [Raw::NONE, block.get("type")],
    refuses_blank: false,
    takes_bare_entry: true,
    keeps_order: true,
    counts_cache_writes: false,
    has_namespaces: false,
};

macro_rules! head {
    ($field:literal) => {
        concat!($field, "{\"candidates\":[{\"content\":{\"role\":\"model\",\"parts\":[")
    };
}
const EVENT: &str = head!("data: ");
/// The SDK's chat forgets a turn if any of its events has no part.
const NO_PART: &str = "{\"text\":\"\"}";

fn write(step: Step<'_>, scene: &Scene<'_>, counters: &mut Counters, out: &mut Writer<'_>) {
    let (piece, text, entry) = match step {
        Step::Delta(piece, text, _) if piece.kind.is_prose() => (piece, text, Raw::NONE),
        Step::Close(piece) if !piece.kind.is_prose() || piece.entry.is_given() => {
            (piece, Text::EMPTY, piece.entry)
        }
        Step::Begin | Step::Open(_) | Step::Delta(..) | Step::Close(_) => return,
        Step::Seam(0, _) if scene.is_whole => return emit!(out, head!("")),
        Step::List(_, piece) => {
            emit!(out, counters.comma());
            return part(piece, piece.text, piece.entry, scene, out);
        }
        Step::Seam(_, end) => {
            emit!(out, if scene.is_whole { "" } else { EVENT });
            emit!(out, if counters.listed == 0 { NO_PART } else { "" });
            return finish(end, scene, out);
        }
        Step::Error(fault) => return error(fault, scene, out),
    };
    emit!(out, EVENT);
    part(piece, text, entry, scene, out);
    emit!(out, "]},\"index\":0}]");
    tail(scene, out);
}

fn tail(scene: &Scene<'_>, out: &mut Writer<'_>) {
    emit!(out, ",\"modelVersion\":", scene.model, ",\"responseId\":", scene.id);
    emit!(out, if scene.is_whole { "}\n" } else { "}\n\n" });
}

fn part(piece: &Piece<'_>, text: Text, entry: Raw, scene: &Scene<'_>, out: &mut Writer<'_>) {
    const OF_CALL: &[&str] = &["id", "name", "args", "partialArgs", "willContinue"];
    match piece.kind {
        Kind::Text | Kind::Reasoning => {
            emit!(out, "{\"text\":", text);
            if piece.kind == Kind::Reasoning {
                emit!(out, ",\"thought\":true", Optional("thoughtSignature", entry.string()));
            }
            if scene.is_native && !entry.0.is_empty() {
                emit!(out, entry.less(&["text", "thought"]));
            }
        }
        Kind::ToolCall => {
            emit!(
                out,
                "{\"functionCall\":{\"name\":",
                piece.name,
                Optional("id", piece.id.given())
            );
            emit!(out, ",\"args\":", piece.json(), entry.get("functionCall").less(OF_CALL), "}");
            emit!(out, entry.less(&["functionCall", "text"]));
        }
        Kind::Opaque => emit!(out, "{", piece.json().less(&["type", "providerType"]).alone()),
    }
    emit!(out, "}");
}

fn finish(end: &End<'_>, scene: &Scene<'_>, out: &mut Writer<'_>) {
    const FILTERS: &[&str] = &[
        "RECITATION",
        "BLOCKLIST",
        "PROHIBITED_CONTENT",
        "SPII",
        "IMAGE_SAFETY",
        "IMAGE_PROHIBITED_CONTENT",
        "IMAGE_RECITATION",
    ];
    let (own, usual): (&[&str], _) = match end.ending {
        Ending::Stop | Ending::Calls | Ending::ActionRequired => (&[], "\"STOP\""),
        Ending::Limit | Ending::Paused => (&["CONTINUATION"], "\"MAX_TOKENS\""),
        Ending::Filtered => (FILTERS, "\"SAFETY\""),
    };
    emit!(out, "]},\"finishReason\":", Or(end.reason_among(own), usual));
    for &key in ONWARD.extras {
        emit!(out, Optional(key, end.response.get(key).given()));
    }
    emit!(out, ",\"index\":0}]");
    usage(scene, end.response.get("usage"), out);
    tail(scene, out);
}

fn usage(scene: &Scene<'_>, sent: Raw<'_>, out: &mut Writer<'_>) {
    const PROMPT: &str = "promptTokenCount";
    const CANDIDATES: &str = "candidatesTokenCount";
    const TOTAL: &str = "totalTokenCount";
    const CACHED: &str = "cachedContentTokenCount";
    const THOUGHTS: &str = "thoughtsTokenCount";
    let Some(usage) = scene.usage else { return };
    let (input, output) = (all_input(usage), usage.output_tokens);
    let for_tools = sent.get("toolUsePromptTokenCount").count().unwrap_or(0);
    let thoughts = usage.reasoning_tokens.map(|thoughts| thoughts.min(output));
    emit!(out, ",\"usageMetadata\":{\"", PROMPT, "\":", input.saturating_sub(for_tools));
    emit!(out, Optional(CANDIDATES, Some(output - thoughts.unwrap_or(0))));
    emit!(out, Optional(TOTAL, Some(input.saturating_add(output))));
    emit!(out, Optional(CACHED, usage.cache_read_tokens), Optional(THOUGHTS, thoughts));
    emit!(out, sent.less(&[PROMPT, CANDIDATES, TOTAL, CACHED, THOUGHTS]), "}");
}

/// The SDK sees an error only if `error` is the first key.
fn error(fault: &Fault<'_>, scene: &Scene<'_>, out: &mut Writer<'_>) {
    let usual = match fault.class {
        Class::Rate | Class::Quota => "\"RESOURCE_EXHAUSTED\"",
        Class::Overflow | Class::Invalid => "\"INVALID_ARGUMENT\"",
        Class::Server => "\"INTERNAL\"",
    };
    let [_, code, status] = fault.own;
    emit!(out, if scene.is_whole { "" } else { "data: " }, "{\"error\":{\"code\":");
    emit!(out, code.count().unwrap_or(fault.class.status().into()), ",\"message\":", fault.message);
    emit!(out, ",\"status\":", Or(status.string(), usual));
    emit!(out, if scene.is_whole { "}}\n" } else { "}}\n\n" });
}
