//! A fragment has no home.

use chunkfold::Keep;
use serde_json::json;

use super::support::*;
use crate::drive::{assemble, assemble_keeping, calls, verdict};
use crate::write::*;

#[test]
fn chat_arguments_beside_a_call_that_has_none_fail_the_reply() {
    for placeholder in ["", "{}", "null"] {
        for later in [
            vec![fragment(1, "", "", WHOLE)],
            vec![fragment(1, "b", "", WHOLE)],
            vec![fragment(1, "a", "rm", WHOLE)],
            vec![fragment(1, "a", "rm", ""), fragment(1, "", "", WHOLE)],
            PIECES.iter().zip(1..).map(|(piece, index)| fragment(index, "", "", piece)).collect(),
        ] {
            let deltas = [vec![fragment(0, "a", "rm", placeholder)], later].concat();
            assert_doubts(CHAT, chat(deltas.into()), "may belong to another");
        }
    }
}

#[test]
fn the_order_in_which_they_come_does_not_matter() {
    let (bare, homeless) = (fragment(0, "a", "rm", ""), fragment(1, "", "", WHOLE));
    assert_doubts(CHAT, chat(json!([homeless, bare])), "may belong to another");
    let late_id = [bare, fragment(1, "", "rm", WHOLE), fragment(1, "a", "", "")];
    assert_doubts(CHAT, chat(json!(late_id)), "different tool calls");
}

#[test]
fn a_piece_that_strays_from_the_middle_fails_the_reply() {
    let [first, middle, last] = PIECES;
    let deltas =
        [fragment(0, "a", "rm", first), fragment(7, "", "", middle), fragment(0, "", "", last)];
    assert_doubts(CHAT, chat(json!(deltas)), "may belong to another");
}

#[test]
fn a_bad_call_beside_a_whole_one_is_only_rejected() {
    for bad in [fragment(1, "b", "", SHORT), fragment(1, "a", "rm", SHORT)] {
        let body = chat(json!([fragment(0, "a", "rm", WHOLE), bad]));
        assert_runs(CHAT, &body, &[["rm", WHOLE]]);
        assert_eq!(calls(&assemble(CHAT, body), false)[0][2], SHORT);
    }
}

#[test]
fn a_known_id_or_a_late_name_gives_a_fragment_its_home() {
    for deltas in [
        [fragment(0, "a", "rm", ""), fragment(1, "a", "", WHOLE)],
        [fragment((), "a", "rm", ""), fragment(0, "a", "", WHOLE)],
        [fragment(0, "a", "rm", ""), fragment((), "", "", WHOLE)],
        [fragment(0, "", "", WHOLE), fragment(0, "a", "rm", "")],
    ] {
        assert_runs(CHAT, chat(json!(deltas)), &[["rm", WHOLE]]);
    }
}

#[test]
fn anthropic_arguments_need_an_open_call_of_their_own() {
    let (start, text) = (tool_use(1, "a", "rm"), block_start(0, json!({ "type": "text" })));
    for (inner, cause) in [
        (json!([input(1, WHOLE), start, block_stop(1)]), "not open"),
        (json!([start, input(2, WHOLE), block_stop(1)]), "not open"),
        (json!([text, start, input(0, WHOLE)]), "not open"),
        (json!([start, block_stop(1), input(1, WHOLE)]), "not open"),
        (json!([start, start, input(1, WHOLE)]), "may belong to another"),
        (
            json!([start, block_stop(1), tool_use(2, "a", "rm"), input(2, WHOLE)]),
            "may belong to another",
        ),
    ] {
        assert_doubts(ANTHROPIC, message(inner, "tool_use"), cause);
    }
}

#[test]
fn responses_arguments_need_an_open_call_of_their_own() {
    let (bare, end) = (item("a", "rm", ""), completed(json!([])));
    for (all, cause) in [
        (json!([added(0, &bare), arguments(1, WHOLE), end]), "may belong to another"),
        (
            json!([added(0, &bare), added(1, &bare), arguments(1, WHOLE), end]),
            "may belong to another",
        ),
        (json!([added(0, &bare), done(0, &bare), arguments(0, WHOLE), end]), "not open"),
    ] {
        assert_doubts(RESPONSES, events(all), cause);
    }
    assert_runs(
        RESPONSES,
        events(json!([arguments(0, WHOLE), added(0, &bare), end])),
        &[["rm", WHOLE]],
    );
}

#[test]
fn gemini_arguments_after_the_end_of_their_call_fail_the_reply() {
    let value = at_path("$.path", json!({ "stringValue": "tmp" }));
    for later in
        [json!([value, end_call()]), json!([{ "functionCall": { "args": { "path": "tmp" } } }])]
    {
        let all = [&[json!({ "functionCall": { "name": "rm" } })], &later.as_array().unwrap()[..]]
            .concat();
        assert_doubts(GEMINI, parts(all.into(), "STOP"), "may belong to another");
    }
}

#[test]
fn a_repeated_id_raises_no_alarm_where_no_arguments_can_be_the_first_calls() {
    for (first, name, second) in [("{}", "ls", "{}"), ("", "ls", "{}"), ("{}", "rm", WHOLE)] {
        let deltas = [fragment(0, "a", "ls", first), fragment(1, "a", name, second)];
        assert_runs(CHAT, chat(json!(deltas)), &[["ls", "{}"]]);
    }
}

#[test]
fn the_arguments_of_calls_that_a_meter_has_forgotten_raise_no_alarm() {
    let starts = (0..5).map(|index| fragment(index, &format!("c{index}"), "f", "{"));
    let body = chat(starts.chain([fragment(0, "", "", "}")]).collect());
    assert_runs(CHAT, body, &[["f", "{}"]]);
}

#[test]
fn a_meter_follows_four_calls() {
    let starts = (0..4).map(|index| fragment(index, &format!("c{index}"), "f", "{"));
    let body = chat(starts.chain([fragment(3, "c0", "", "}")]).collect());
    assert_eq!(verdict(&assemble_keeping(CHAT, Keep::NOTHING, body)), "MALFORMED_RESPONSE");
}
