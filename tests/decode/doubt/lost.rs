//! An event may have been lost.

use chunkfold::{Block, Format};
use serde_json::{Value, json};

use super::sound::{CALLS, busy_events};
use super::support::*;
use crate::corpus::DIALECTS;
use crate::drive::{assemble, calls, verdict};
use crate::write::*;

/// The sound body, with the event that brings `/old` written in another way.
fn rewritten(format: Format, write: impl Fn(&Value) -> String) -> String {
    let events = busy_events(format);
    let at = events.iter().position(|event| event.to_string().contains(r#""/old""#)).unwrap();
    sse(events[..at].to_vec()) + &write(&events[at]) + &sse(events[at + 1..].to_vec())
}

#[test]
fn junk_before_or_inside_the_field_fails_the_reply_and_keeps_its_text() {
    let fields = [
        "\r 42  8123   42  3411    0     0  10433      0 --:--:--data: ",
        "[12:00:01] DEBUG data: ",
        "app_1 | data: ",
        "\u{feff}data: ",
        "2a7data: ",
        "d\r\n2a7\r\nata: ",
        "data\r\n2a7\r\n: ",
        "Data: ",
        "data = ",
        ": keep-alivedata: ",
        "id: 7data: ",
        "event: content_block_deltadata: ",
        "event: deltadata: ",
        "event: ping\ndata: {}data: ",
    ];
    for (format, field) in DIALECTS.into_iter().flat_map(|format| fields.map(|it| (format, it))) {
        let body = rewritten(format, |event| format!("{field}{event}\n\n"));
        let stream = assert_doubts(format, body, "may have been lost");
        assert_eq!(stream.reply().block(0), Some(Block::Text("On it")));
    }
}

#[test]
fn junk_before_the_first_event_fails_the_reply_too() {
    let body = chat(json!([fragment(0, "a", "rm", WHOLE), fragment(1, "b", "ls", "{}")]));
    assert_doubts(CHAT, format!("Trying...{body}"), "may have been lost");
    assert_doubts(CHAT, format!("\n\u{feff}{body}"), "may have been lost");
}

#[test]
fn data_that_is_an_array_or_a_string_fails_the_reply() {
    for format in DIALECTS {
        let in_array = rewritten(format, |event| format!("data: [{event}]\n\n"));
        assert_doubts(format, in_array, "an array or a string");
        let in_string =
            rewritten(format, |event| format!("data: {}\n\n", json!(event.to_string())));
        assert_doubts(format, in_string, "an array or a string");
    }
}

#[test]
fn what_cannot_hold_an_event_is_skipped() {
    let lines = [
        "x-note: 1\n",
        "2a7\r\n",
        ": {\"waiting\":true}\n",
        "data: : keep-alive\n\n",
        "data:\n\n",
        "event: ping\ndata: pong\n\n",
        "retry: 100\nid: 7\n",
        " \t",
    ];
    for (format, line) in DIALECTS.into_iter().flat_map(|format| lines.map(|it| (format, it))) {
        assert_runs(format, rewritten(format, |event| format!("{line}data: {event}\n\n")), &CALLS);
    }
}

#[test]
fn whole_json_ends_its_event_without_a_blank_line() {
    for format in DIALECTS {
        assert_runs(format, sse(busy_events(format)).replace("\n\n", "\n"), &CALLS);
    }
}

/// A numbered reply with no snapshot, so that only the numbers can show damage.
fn bare_deltas() -> Vec<Value> {
    let text = |piece| about(0, "output_text.delta", json!({ "delta": piece }));
    let start = [created("r"), text("On"), text(" it"), text("."), added(1, &item("a", "rm", ""))];
    let pieces = [PIECES[0], "/o", "ld", PIECES[2]].map(|piece| arguments(1, piece));
    numbered(start.into_iter().chain(pieces).chain([completed(json!([]))]))
}

#[test]
fn a_number_out_of_turn_in_a_call_fails_the_reply() {
    let edits: [fn(&mut Vec<Value>); 4] = [
        |events| drop(events.remove(6)),
        |events| events.insert(6, events[6].clone()),
        |events| events.swap(6, 7),
        |events| drop(events.drain(5..9)),
    ];
    for edit in edits {
        let mut events = bare_deltas();
        edit(&mut events);
        assert_doubts(RESPONSES, sse(events), "missing or out of order");
    }
}

#[test]
fn numbers_that_touch_no_call_raise_no_alarm() {
    let edits: [fn(&mut Vec<Value>); 6] = [
        |events| drop(events.remove(2)),
        |events| drop(events.remove(3)),
        |events| events.swap(1, 2),
        |events| events.iter_mut().for_each(|it| it["sequence_number"] = json!(0)),
        |events| events.iter_mut().for_each(|it| it["sequence_number"] = Value::Null),
        |events| events.insert(6, json!({ "type": "keepalive" })),
    ];
    for edit in edits {
        let mut events = bare_deltas();
        edit(&mut events);
        assert_runs(RESPONSES, sse(events), &[["rm", WHOLE]]);
    }
}

#[test]
fn an_event_with_no_number_hides_no_gap() {
    let mut events = bare_deltas();
    events[6] = json!({ "type": "keepalive" });
    assert_doubts(RESPONSES, sse(events), "missing or out of order");
}

#[test]
fn a_snapshot_that_agrees_makes_up_for_a_gap() {
    for last in [arguments_done(0, WHOLE), done(0, &item("a", "rm", WHOLE))] {
        let start = [created("r"), added(0, &item("a", "rm", "")), json!({}), arguments(0, WHOLE)];
        let mut events = numbered(start.into_iter().chain([last, completed(json!([]))]));
        events.remove(2);
        assert_runs(RESPONSES, sse(events), &[["rm", WHOLE]]);
    }
}

#[test]
fn an_open_call_with_no_arguments_needs_both_a_reason_and_the_marker() {
    let chat = [delta(fragment(0, "a", "ls", "")), stop("tool_calls"), json!("[DONE]")];
    let reason = json!({ "type": "message_delta", "delta": { "stop_reason": "tool_use" } });
    let anthropic = [tool_use(0, "a", "ls"), reason, json!({ "type": "message_stop" })];
    for (format, events) in [(CHAT, chat), (ANTHROPIC, anthropic)] {
        assert_runs(format, sse(events.clone()), &[["ls", "{}"]]);
        for lost in [1, 2] {
            let body = sse([events[0].clone(), events[3 - lost].clone()]);
            assert_eq!(verdict(&assemble(format, body)), "STREAM_CLOSED");
        }
    }
}

#[test]
fn events_that_a_proxy_batched_into_one_list_all_count() {
    for (format, key) in [(CHAT, "choices"), (GEMINI, "candidates")] {
        let events = busy_events(format);
        let all = events
            .iter()
            .filter(|it| it.is_object())
            .map(|it| with(it[key][0].clone(), json!({ "index": 0 })));
        let all = Vec::from_iter(all);
        for len in [2, all.len()] {
            let batches = all.chunks(len).map(|batch| json!({ key: batch }));
            let stream = assemble(format, sse(batches.chain([json!("[DONE]")])));
            assert_eq!(calls(&stream, true), calls(&assemble(format, sse(events.clone())), true));
        }
    }
}
