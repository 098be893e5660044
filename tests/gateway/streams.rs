//! The laws, on the quirks and the recorded streams.

use chunkfold::{Block, Format};
use serde_json::Value;

use crate::corpus::{Case, on_every_stream};
use crate::drive::*;
use crate::{laws, relay_laws};

on_every_stream!(it_survives_in_each_dialect, its_own_dialect_keeps_all, it_is_relayed);

fn it_survives_in_each_dialect(case: &Case) {
    let splits = if case.body.len() < 600 { [1, 1] } else { [997, 61] };
    for (to, is_whole) in DIALECTS.into_iter().flat_map(|to| [(to, false), (to, true)]) {
        laws::a_body_survives(case.format, &case.body, to, is_whole, splits);
    }
}

fn it_is_relayed(case: &Case) {
    let splits = if case.body.len() < 600 { [1, 1] } else { [997, 61] };
    relay_laws::a_body_is_relayed(case.format, &case.body, splits);
    for thirds in 1..3 {
        let cut = &case.body[..case.body.len() * thirds / 3];
        relay_laws::a_body_is_relayed(case.format, cut, [4096, 1000]);
    }
}

/// Whether `whole` holds all that `part` does.
fn holds(whole: &Value, part: &Value) -> bool {
    match part {
        // Lists are numbered afresh, and an item that the source left open is closed.
        Value::Object(members) => members.iter().all(|(key, value)| {
            key == "index" || value == "in_progress" || holds(&whole[key], value)
        }),
        Value::Array(all) => all.iter().enumerate().all(|(at, value)| holds(&whole[at], value)),
        // A stream cannot wait for an id that comes only at the end.
        _ => part.is_null() || part == "" || whole == part || whole == "unknown",
    }
}

fn its_own_dialect_keeps_all(case: &Case) {
    let source = read(case.format, &case.body);
    let rotates_ids = case.name.contains("rotates") || case.name.contains("copilot");
    let is_good = matches!(source.outcome().name(), "completed" | "tool-calls" | "other");
    if !is_good || !case.format.is_translation_target() || has_rejected(&source) || rotates_ids {
        return;
    }
    let kept = |stream: &chunkfold::Stream<_>| -> Vec<Value> {
        let (reply, json) = (stream.reply(), |text| serde_json::from_str::<Value>(text).unwrap());
        let state = reply.replay_state().unwrap();
        let blocks =
            reply.blocks().zip(state.entries().unwrap()).map(|(block, entry)| match block {
                Block::Opaque(block) => json(block.json()),
                _ => json(entry),
            });
        let mut response = json(state.response().unwrap());
        for key in ["stopReason", "reasoningKey"] {
            response[key].take();
        }
        for key in ["completion_tokens", "total_tokens", "totalTokenCount"] {
            response["usage"].get_mut(key).map(Value::take);
        }
        blocks.filter(|entry| !entry.is_null()).chain([response]).collect()
    };
    for is_whole in [false, true] {
        let mut translator = translator(case.format, case.format);
        translator.set_whole(is_whole);
        let target = read(case.format, &translator.run(&case.body));
        assert_eq!(translator.losses().iter().next(), None, "{}", case.name);
        let found = kept(&target);
        for entry in kept(&source) {
            // A whole chat message has one place for all its reasoning.
            let is_merged =
                is_whole && case.format == Format::OpenAiChat && entry["type"].is_string();
            let is_kept = is_merged || found.iter().any(|it| holds(it, &entry));
            assert!(is_kept, "{}: {entry} is not in {found:?}", case.name);
        }
    }
}
