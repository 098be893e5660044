//! What each built-in stream shows. Streams with one topic ask for one repair, so they share a finding.

use super::grade::Basis::{self, Documented, Habit, Policy};

/// How the names of the built-in streams with no quirk begin.
pub const PLAIN: &str = "plain-";
pub const CUT: &str = "cut";
pub const ERROR: &str = "error";
pub const MALFORMED: &str = "malformed";
pub const STATUS: &str = "status";

/// A stream's name may begin with its dialect. The first row that has it counts.
static TOPICS: &[(&str, Basis, &[&str])] = &[
    (CUT, Documented, &["eof-before-stop-reason", "eof-empty-body", "eof-mid-tool-call"]),
    (CUT, Documented, &["partial-args-unfinished", "cut-after-status"]),
    (CUT, Documented, &["cut-before-done", "cut-in-line"]),
    (CUT, Habit, &["tool-cut-after-name", "stop-without-reason-open-call", "done-without-end"]),
    (ERROR, Documented, &["error-in-stream", "error-nested", "error-event", "error-line"]),
    (ERROR, Documented, &["error-at-end", "timeout", "spec-websocket-error-status"]),
    (ERROR, Habit, &["spec-openrouter-error-type-refusal"]),
    (MALFORMED, Habit, &["malformed-event", "damage-event-in-array"]),
    ("failed", Documented, &["response-failed", "failed-without-error", "completed-as-failed"]),
    ("failed", Documented, &["finish-malformed-call", "spec-finish-message"]),
    ("failed", Documented, &["spec-error-code-bio-policy", "spec-error-code-data-residency"]),
    ("failed", Documented, &["spec-error-code-image-download", "spec-error-code-invalid-image"]),
    ("failed", Documented, &["spec-error-code-invalid-prompt"]),
    ("failed", Documented, &["output-with-error"]),
    ("failed", Habit, &["spec-openrouter-error-type", "spec-finish-insufficient-resource"]),
    ("filtered", Documented, &["finish-content-filter", "finish-refusal", "prompt-blocked"]),
    ("filtered", Documented, &["spec-refusal-details", "spec-finish-escalation"]),
    ("limit", Documented, &["tool-cut-by-length", "finish-context-window", "response-incomplete"]),
    ("limit", Documented, &["spec-resumption-token", "limit-with-open-call", "limit-after-call"]),
    ("paused", Documented, &["pause-turn", "spec-incomplete-steered"]),
    ("fallback", Documented, &["spec-fallback-after-call", "spec-fallback-after-call-then-text"]),
    ("incomplete-block", Documented, &["tool-abandoned", "spec-incomplete-call-then-pause"]),
    ("incomplete-block", Documented, &["spec-incomplete-call-then-fallback"]),
    ("client-item", Documented, &["client-run-item", "spec-client-video-read"]),
    ("audio", Documented, &["spec-audio", "audio-transcript"]),
    ("crlf", Documented, &["sse-crlf"]),
    ("no-space", Documented, &["sse-no-space"]),
    ("key-order", Documented, &["key-order-reversed"]),
    ("long-line", Documented, &["line-over-64k", "line-over-64k-skipped"]),
    ("restart", Habit, &["restart-after-call", "damage-restart-after-call", "damage-restarted"]),
    ("restart", Habit, &["began-again"]),
    ("other-reason", Habit, &["finish-end", "finish-end-turn", "finish-eos-token"]),
    ("other-reason", Habit, &["finish-tool-use", "finish-max-tokens", "spec-finish-stop-sequence"]),
    ("other-error", Habit, &["base-resp-error", "native-reason-error"]),
    ("not-streamed", Habit, &["json-body-completion", "whole-reply-empty-delta"]),
    ("not-streamed", Habit, &["spec-mistral-messages", "json-body-error", "html-page"]),
    ("not-streamed", Habit, &["whole", "error-body"]),
    ("empty-data", Habit, &["empty-data-event", "keepalive-as-data"]),
    ("name-split", Habit, &["tool-name-split", "damage-name-split"]),
    ("identity-repeated", Habit, &["tool-identity-repeated", "damage-name-respelled"]),
    ("index-reused", Habit, &["tool-index-all-zero", "damage-ids-hash-alike"]),
    ("index-missing", Habit, &["tool-index-missing", "damage-index-late"]),
    ("index-drifts", Habit, &["tool-arguments-on-next-index", "damage-index-drifts"]),
    ("bad-arguments", Habit, &["tool-cut-but-finish-ok"]),
    ("bad-arguments", Policy, &["tool-args-cumulative"]),
    ("done-differs", Habit, &["done-arguments-differ", "damage-done-differs"]),
    ("done-differs", Habit, &["done-arguments-extend-deltas"]),
    ("done-differs", Habit, &["final-steps-differ"]),
    ("call-left-open", Habit, &["call-never-ended", "call-never-stopped"]),
    ("no-open-call", Habit, &["arguments-without-call", "arguments-after-stop"]),
    ("no-open-call", Habit, &["end-without-start"]),
    ("item-status", Habit, &["damage-item-failed", "damage-item-incomplete-in-final"]),
    ("args-twice", Habit, &["damage-args-beside-partial-args", "damage-args-in-two-parts"]),
    ("path-twice", Habit, &["damage-two-values-for-path", "damage-key-respelled"]),
    // A standard SSE parser must skip a line that is no field of its own.
    ("stray-line", Policy, &["damage-log-prefix", "damage-curl-meter", "damage-chunk-size-line"]),
    ("stray-line", Policy, &["damage-bom-after-headers", "error-field", "error-bare-json"]),
    ("control-character", Policy, &["damage-control-in-id", "damage-control-in-name"]),
    ("no-content", Policy, &["empty-completion", "tool-finish-without-call"]),
];

/// Each of these is a topic by itself, as is a stream that is in no list.
static BASES: &[(Basis, &[&str])] = &[
    (Documented, &["keep-alive", "legacy-function-call", "server-tool-use", "thinking-signature"]),
    (Documented, &["thought-signature", "tool-args-empty", "tool-interleaved", "utf8-multibyte"]),
    (Documented, &["citation-after-its-block", "final-steps-agree", "opaque-blocks"]),
    (Documented, &["calls-share-index"]),
    (Documented, &["usage-after-finish", "usage-cumulative", "finish-without-parts"]),
    (Documented, &["gemini/stop-with-tool-calls", "tool-args-valid-early", "spec-steer-failed"]),
    (
        Policy,
        &["choice-index-counts-tokens", "damage-call-renamed", "damage-id-under-another-name"],
    ),
];

/// A built-in stream's topic and basis.
pub fn look_up<'a>(dialect: &str, name: &'a str) -> (&'a str, Basis) {
    let is_in =
        |names: &[&str]| names.contains(&name) || names.contains(&&*format!("{dialect}/{name}"));
    if name.starts_with(PLAIN) {
        return ("", Documented);
    }
    let alone = || (name, BASES.iter().find(|row| is_in(row.1)).map_or(Habit, |row| row.0));
    TOPICS.iter().find(|row| is_in(row.2)).map_or_else(alone, |row| (row.0, row.1))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use chunkfold::Format;

    use super::*;

    #[test]
    fn every_name_is_a_streams() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("streams");
        let dialects = Format::ALL.iter().map(|format| format.as_str());
        let folders = dialects.flat_map(|it| [root.join(it), root.join("faults").join(it)]);
        let folders: Vec<_> = folders.chain([root.clone()]).collect();
        for name in TOPICS.iter().flat_map(|row| row.2).chain(BASES.iter().flat_map(|row| row.1)) {
            let label = format!("{name}.expected.json");
            assert!(folders.iter().any(|folder| folder.join(&label).exists()), "{name}");
        }
    }
}
