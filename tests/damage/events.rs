//! Events that are lost, repeated, moved or changed, where their dialect reveals that.

use chunkfold::Format;
use serde_json::{Value, json};

use super::Damage;
use super::dice::Dice;
use super::sound::{Event, Sound, join};

pub fn kinds(format: Format) -> &'static [(&'static str, Damage)] {
    match format {
        Format::OpenAiChat => &[
            ("a restart", restart_chat),
            ("a marker after a cut", |sound, dice| close_cut(sound, dice, "[DONE]")),
            ("a lost opening", |sound, dice| lose(sound, chat_opening(sound, dice)?)),
            ("a repeated opening", |sound, dice| repeat(sound, chat_opening(sound, dice)?)),
            ("a stray fragment", misdirect_fragment),
        ],
        Format::Anthropic => &[
            ("a restart", |sound, dice| restart_at(sound, dice, "message_start")),
            ("a marker after a cut", |sound, dice| {
                close_cut(sound, dice, r#"{"type":"message_stop"}"#)
            }),
            ("a lost frame", |sound, dice| lose(sound, anthropic_frame(sound, dice)?)),
            ("a repeated frame", |sound, dice| repeat(sound, anthropic_frame(sound, dice)?)),
            ("a frame out of turn", |sound, dice| swap(sound, anthropic_frame(sound, dice)?, dice)),
            ("a stray fragment", misdirect_delta),
        ],
        Format::OpenAiResponses => &[
            ("a restart", |sound, dice| restart_at(sound, dice, "response.created")),
            ("lost events", lose_run),
            ("a repeated event", copy_elsewhere),
            ("an event out of turn", |sound, dice| {
                swap(sound, responses_event(sound, dice)?, dice)
            }),
            ("a stray fragment", misdirect_arguments),
            ("a changed account", change_account),
        ],
        Format::Gemini => &[
            ("a restart", restart_gemini),
            ("a lost opening or end", |sound, dice| lose(sound, gemini_frame(sound, dice)?)),
            ("a repeated opening or end", |sound, dice| repeat(sound, gemini_frame(sound, dice)?)),
            ("a second value", give_second_value),
        ],
        Format::Cohere => &[
            ("a restart", |sound, dice| restart_at(sound, dice, "message-start")),
            ("a marker after a cut", |sound, dice| close_cut(sound, dice, "[DONE]")),
            ("a lost frame", |sound, dice| lose(sound, indexed_frame(sound, dice)?)),
            ("a repeated frame", |sound, dice| repeat(sound, indexed_frame(sound, dice)?)),
            ("a frame out of turn", |sound, dice| swap(sound, indexed_frame(sound, dice)?, dice)),
        ],
        Format::GeminiInteractions => &[
            ("a restart", |sound, dice| restart_at(sound, dice, "interaction.created")),
            ("a lost frame", |sound, dice| lose(sound, indexed_frame(sound, dice)?)),
            ("a repeated frame", |sound, dice| repeat(sound, indexed_frame(sound, dice)?)),
            ("a frame out of turn", |sound, dice| swap(sound, indexed_frame(sound, dice)?, dice)),
        ],
        _ => &[],
    }
}

const FRAGMENT: &str = "/choices/0/delta/tool_calls/0";
const GEMINI_CALL: &str = "/candidates/0/content/parts/0/functionCall";

fn at<'a>(event: &'a Value, pointer: &str) -> &'a Value {
    event.pointer(pointer).unwrap_or(&Value::Null)
}

fn event_type(event: &Value) -> &str {
    event["type"].as_str().or(event["event_type"].as_str()).unwrap_or("")
}

/// Any event but a delta, whose loss nothing shows.
fn indexed_frame(sound: &Sound, dice: &mut Dice) -> Option<usize> {
    sound.find(dice, |it| !event_type(it).ends_with("delta"))
}

fn is_text(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty())
}

fn lose(sound: &Sound, at: usize) -> Option<Vec<u8>> {
    sound.edited(|events| drop(events.remove(at)))
}

fn repeat(sound: &Sound, at: usize) -> Option<Vec<u8>> {
    sound.edited(|events| events.insert(at, events[at].clone()))
}

fn swap(sound: &Sound, at: usize, dice: &mut Dice) -> Option<Vec<u8>> {
    let other = dice.pick(&[at.saturating_sub(1), (at + 1).min(sound.events.len() - 1)]);
    sound.edited(|events| events.swap(at, other))
}

/// A proxy ends the stream when its upstream has gone.
fn close_cut(sound: &Sound, dice: &mut Dice, marker: &str) -> Option<Vec<u8>> {
    Some(format!("{}data: {marker}\n\n", join(&sound.events[..sound.victim(dice)])).into())
}

/// The first `len` events as an attempt under other ids, and then the whole stream.
fn restart(sound: &Sound, dice: &mut Dice, len: usize) -> Option<Vec<u8>> {
    let keys: &[&str] = dice.pick(&[&["id", "responseId", "call_id", "item_id"][..], &[]]);
    let abandon = |event: &Event| {
        let mut event = event.clone();
        event.change(|json| {
            rename(json, keys);
            // The reply's own id is all that shows a restart in these two dialects.
            for key in ["id", "responseId"] {
                json.get_mut(key).into_iter().for_each(|id| *id = json!("abandoned"));
            }
        });
        event
    };
    let attempt = Vec::from_iter(sound.events[..len].iter().map(abandon));
    let half = dice.pick(&["", "", "da", "data: {\"", "event: ping\nda"]);
    Some((join(&attempt) + half + &join(&sound.events)).into())
}

fn rename(json: &mut Value, keys: &[&str]) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(|item| rename(item, keys)),
        Value::Object(members) => members.iter_mut().for_each(|(key, value)| match value {
            Value::String(id) if !id.is_empty() && keys.contains(&key.as_str()) => id.push('x'),
            _ => rename(value, keys),
        }),
        _ => {}
    }
}

fn restart_at(sound: &Sound, dice: &mut Dice, opening: &str) -> Option<Vec<u8>> {
    let len = dice.below(sound.events.len());
    restart(sound, dice, len).filter(|_| event_type(&sound.events[0].json) == opening)
}

fn restart_chat(sound: &Sound, dice: &mut Dice) -> Option<Vec<u8>> {
    let deltas = sound.events.iter().map(|it| &it.json);
    let deltas = Vec::from_iter(deltas.take_while(|it| at(it, "/choices/0/delta").is_object()));
    let has_role = |event: &Value| is_text(at(event, "/choices/0/delta/role"));
    let is_steady = deltas.iter().all(|it| is_text(&it["id"]) && it["id"] == deltas[0]["id"]);
    let len = dice.among(2..=deltas.len())?;
    restart(sound, dice, len).filter(|_| is_steady && has_role(deltas[0]))
}

fn restart_gemini(sound: &Sound, dice: &mut Dice) -> Option<Vec<u8>> {
    let len = dice.below(sound.events.len() + 1);
    restart(sound, dice, len)
        .filter(|_| sound.events.iter().all(|it| is_text(&it.json["responseId"])))
}

/// The chat fragments, if each event has at most one, and each call an index and a name that comes once.
fn plain_fragments(sound: &Sound) -> Option<Vec<(usize, &Value)>> {
    let events = sound.events.iter().map(|it| &it.json);
    let is_single = events.clone().all(|it| at(it, "/choices/0/delta/tool_calls/1").is_null());
    let fragments = events.map(|it| at(it, FRAGMENT)).enumerate().filter(|(_, it)| it.is_object());
    let named = fragments.clone().filter(|(_, it)| is_text(&it["function"]["name"]));
    let indexes = Vec::from_iter(named.map(|(_, it)| &it["index"]));
    let is_plain =
        indexes.len() == sound.calls.len() && (0..).zip(indexes).all(|(at, it)| it == at);
    (is_single && is_plain).then(|| fragments.collect())
}

fn chat_opening(sound: &Sound, dice: &mut Dice) -> Option<usize> {
    let openings =
        plain_fragments(sound)?.into_iter().filter(|(_, it)| is_text(&it["function"]["name"]));
    dice.among(openings).map(|(at, _)| at)
}

/// Arguments come under an index that no call has, or under their own id and another call's index.
fn misdirect_fragment(sound: &Sound, dice: &mut Dice) -> Option<Vec<u8>> {
    let fragments = plain_fragments(sound)?;
    let (at, fragment) =
        *dice.among(fragments.iter().filter(|(_, it)| !is_text(&it["function"]["name"])))?;
    let (_, opening) = fragments.iter().find(|(_, it)| it["index"] == fragment["index"])?;
    let (index, id) = match dice.below(2) {
        0 => (sound.calls.len(), &Value::Null),
        _ => (dice.below(sound.calls.len()), Some(&opening["id"]).filter(|id| is_text(id))?),
    };
    sound.edited(|events| {
        events[at].change(|json| {
            let fragment = json.pointer_mut(FRAGMENT).unwrap();
            (fragment["index"], fragment["id"]) = (json!(index), id.clone());
        })
    })
}

/// Any event but a delta, whose loss nothing shows. So is that of one which takes a call back.
fn anthropic_frame(sound: &Sound, dice: &mut Dice) -> Option<usize> {
    let takes_back = |it: &Event| {
        it.json["content_block"]["type"] == "fallback" || it.json["incomplete"] == true
    };
    sound
        .find(dice, |it| it["type"] != "content_block_delta")
        .filter(|_| !sound.events.iter().any(takes_back))
}

fn misdirect_delta(sound: &Sound, dice: &mut Dice) -> Option<Vec<u8>> {
    let at = sound.find(dice, |it| is_text(&it["delta"]["partial_json"]))?;
    sound.edited(|events| events[at].change(|json| json["index"] = json!(999)))
}

/// Whether the last event repeats the arguments of every call.
fn has_final_account(sound: &Sound) -> bool {
    let output = sound.events.last().and_then(|it| it.json["response"]["output"].as_array());
    let is_call = |item: &&Value| item["type"] == "function_call" && is_text(&item["arguments"]);
    output.is_some_and(|items| items.iter().filter(is_call).count() >= sound.calls.len())
}

fn responses_event(sound: &Sound, dice: &mut Dice) -> Option<usize> {
    let is_numbered = (0..).zip(&sound.events).all(|(at, it)| it.json["sequence_number"] == at);
    (is_numbered || has_final_account(sound)).then(|| sound.victim(dice))
}

fn lose_run(sound: &Sound, dice: &mut Dice) -> Option<Vec<u8>> {
    let start = responses_event(sound, dice)?;
    let len = dice.pick(&[1, 1, 2, 3, 9]).min(sound.events.len() - start);
    sound.edited(|events| drop(events.drain(start..start + len)))
}

fn copy_elsewhere(sound: &Sound, dice: &mut Dice) -> Option<Vec<u8>> {
    let from = responses_event(sound, dice)?;
    let anywhere = dice.below(sound.events.len());
    sound.edited(|events| events.insert(dice.pick(&[from, anywhere]), events[from].clone()))
}

fn misdirect_arguments(sound: &Sound, dice: &mut Dice) -> Option<Vec<u8>> {
    let at = sound.find(dice, |it| it["type"] == "response.function_call_arguments.delta")?;
    let body = sound
        .edited(|events| events[at].change(|json| json["output_index"] = json!(dice.below(4))));
    body.filter(|_| has_final_account(sound))
}

/// One of several accounts of a call gets another name or other arguments.
fn change_account(sound: &Sound, dice: &mut Dice) -> Option<Vec<u8>> {
    let closed = sound.events.iter().filter(|it| it.json["type"] == "response.output_item.done");
    let is_given_twice =
        closed.filter(|it| is_text(&it.json["item"]["arguments"])).count() >= sound.calls.len();
    let (pointer, other) = dice.pick(&[
        ("/delta", "7"),
        ("/arguments", r#"{"other":1}"#),
        ("/item/arguments", r#"{"other":1}"#),
        ("/item/name", "other"),
        ("/item/namespace", "other"),
        ("/response/output/0/arguments", r#"{"other":1}"#),
        ("/response/output/0/name", "other"),
    ]);
    let at = sound.find(dice, |it| it.pointer(pointer).is_some())?;
    let body = sound.edited(|events| {
        events[at].change(|json| *json.pointer_mut(pointer).unwrap() = json!(other))
    });
    body.filter(|_| is_given_twice && has_final_account(sound))
}

/// The first or the last part of a call that comes in several.
fn gemini_frame(sound: &Sound, dice: &mut Dice) -> Option<usize> {
    sound.find(dice, |event| {
        let call = at(event, GEMINI_CALL);
        call.is_object() && is_text(&call["name"]) == (call["willContinue"] == true)
    })
}

fn give_second_value(sound: &Sound, dice: &mut Dice) -> Option<Vec<u8>> {
    let position = sound.find(dice, |it| at(it, GEMINI_CALL)["partialArgs"][0].is_object())?;
    sound.edited(|events| {
        events[position].change(|json| {
            let partials =
                json.pointer_mut(GEMINI_CALL).unwrap()["partialArgs"].as_array_mut().unwrap();
            let second = json!({ "jsonPath": partials[0]["jsonPath"], "numberValue": 7 });
            partials.insert(dice.below(2), second);
        })
    })
}
