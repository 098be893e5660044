//! The reply began again.

use chunkfold::Block;
use serde_json::{Value, json};

use super::sound::{CALLS, busy_events};
use super::support::*;
use crate::corpus::DIALECTS;
use crate::write::*;

#[test]
fn an_attempt_that_was_given_up_fails_the_reply_wherever_it_broke_off() {
    for format in DIALECTS {
        let events = busy_events(format);
        for len in 4..events.len() {
            let attempt = sse(events[..len].to_vec()).replace(r#":"r""#, r#":"first""#);
            let stream = assert_doubts(format, attempt + &sse(events.clone()), "began again");
            assert!(
                matches!(stream.reply().block(0), Some(Block::Text(it)) if it.starts_with("On it"))
            );
        }
    }
}

#[test]
fn a_second_start_after_text_alone_fails_the_reply() {
    for format in [ANTHROPIC, RESPONSES] {
        let events = busy_events(format);
        assert_doubts(format, sse(events[..2].to_vec()) + &sse(events), "began again");
    }
}

#[test]
fn a_second_start_before_any_content_raises_no_alarm() {
    let usage = json!({ "responseId": "first", "usageMetadata": { "promptTokenCount": 1 } });
    let first =
        |format| if format == GEMINI { usage.clone() } else { busy_events(format)[0].clone() };
    for format in DIALECTS {
        let start = sse([first(format)]).replace(r#":"r""#, r#":"first""#);
        assert_runs(format, start + &sse(busy_events(format)), &CALLS);
    }
}

/// Two calls that both have index 0, with these chunk ids, and a role where the mask has an `r`.
fn two_on_one_index(ids: &str, roles: &str) -> String {
    let deltas = [
        json!({ "content": "" }),
        fragment(0, "a", "rm", WHOLE),
        json!({ "content": "And" }),
        fragment(0, "b", "ls", "{}"),
    ];
    let event = |((inside, id), role): ((Value, char), char)| {
        chunk(
            &id.to_string(),
            with(inside, json!({ "role": (role == 'r').then_some("assistant") })),
        )
    };
    let events = deltas.into_iter().zip(ids.chars()).zip(roles.chars()).map(event);
    sse(events.chain([stop("tool_calls"), json!("[DONE]")]))
}

#[test]
fn chat_begins_again_where_a_steady_id_changes_on_a_fresh_role() {
    for (ids, roles) in [("xxyy", "r-r-"), ("xxxy", "r--r"), ("xxyy", "--r-"), ("xxyy", "rrrr")] {
        assert_doubts(CHAT, two_on_one_index(ids, roles), "began again");
    }
}

#[test]
fn a_new_id_or_a_role_on_every_chunk_is_no_restart() {
    for (ids, roles) in [
        ("wxyz", "r---"),
        ("wxyz", "rrrr"),
        ("wxyz", "r-r-"),
        ("xxxx", "rrrr"),
        ("xxxx", "r-r-"),
        ("xxyy", "r---"),
    ] {
        assert_runs(CHAT, two_on_one_index(ids, roles), &[["rm", WHOLE], ["ls", "{}"]]);
    }
}

#[test]
fn a_new_id_is_no_restart_unless_an_index_opens_again() {
    let body =
        two_on_one_index("xxyy", "r-r-").replace(r#""id":"b","index":0"#, r#""id":"b","index":1"#);
    assert_runs(CHAT, body, &[["rm", WHOLE], ["ls", "{}"]]);
}

#[test]
fn a_gemini_event_with_no_id_is_no_restart() {
    let mut events = busy_events(GEMINI);
    events[3]["responseId"] = json!("");
    assert_runs(GEMINI, sse(events), &CALLS);
}

#[test]
fn an_id_that_ticks_with_a_clock_is_no_restart_where_every_chunk_says_the_role() {
    let body = |ids: &str, deltas: [Value; 4]| {
        let event = |(id, it): (char, Value)| {
            chunk(&id.to_string(), with(it, json!({ "role": "assistant" })))
        };
        sse(ids.chars().zip(deltas).map(event).chain([stop("tool_calls"), json!("[DONE]")]))
    };
    let piece = |piece| fragment(0, "a", "rm", piece);
    let repeating = [piece(""), piece(PIECES[0]), piece(PIECES[1]), piece(PIECES[2])];
    assert_runs(CHAT, body("xxyy", repeating), &[["rm", WHOLE]]);
    let on_one_index = [json!({}), json!({}), piece(WHOLE), fragment(0, "b", "ls", "{}")];
    assert_runs(CHAT, body("wxxy", on_one_index), &[["rm", WHOLE], ["ls", "{}"]]);
}
