//! `<think>`.

use chunkfold::Markup;
use serde_json::json;

use crate::write::*;

const THINK: Markup = Markup::THINK;
const OPEN: Markup = Markup::THINK_OPEN;

#[test]
fn the_first_closer_ends_the_reasoning() {
    for markup in [THINK, OPEN, THINK | OPEN] {
        let got = read(markup, " \n<think>\na <think> `b</think>\nc</think><think>d</think>");
        let thought = json!({ "reasoning": "\na <think> `b" });
        assert_eq!(got, json!(["completed", thought, "\nc</think><think>d</think>"]));
    }
}

#[test]
fn only_white_space_may_come_before_the_opener() {
    for text in ["So <think>a</think>", "a</think>b", "<thin", " \n", "<thinking>a</thinking>"] {
        assert_stays_text(THINK, text);
    }
}

#[test]
fn with_no_closer_all_is_reasoning() {
    assert_eq!(read(THINK, "<think>a</thi"), json!(["completed", { "reasoning": "a</thi" }]));
    assert_eq!(read(OPEN, " <thi"), json!(["completed", { "reasoning": " <thi" }]));
}

#[test]
fn empty_reasoning_makes_no_block() {
    assert_eq!(read(THINK, "<think>\n\n</think>Hi"), json!(["completed", "Hi"]));
    assert_eq!(read(OPEN, "</think>Hi"), json!(["completed", "Hi"]));
    assert_eq!(read(THINK, "<think></think>\n"), json!(["EMPTY_RESPONSE"]));
}

#[test]
fn a_call_in_reasoning_never_runs() {
    for format in INLINE {
        let call = remove(format);
        let thought = json!({ "reasoning": call });
        let got = read(THINK | format, &format!("<think>{call}</think>No."));
        assert_eq!(got, json!(["completed", thought, "No."]));
        assert_eq!(read(OPEN | format, &call), json!(["completed", thought]));
        assert_stays_text(format, &format!("\n<think>{call}</think>No."));
        assert_stays_text(format, &format!("<think>{call}"));
        for text in
            [format!("Hm. {call}</think>No."), format!("<think></think><think>{call} </think>")]
        {
            assert_eq!(read(THINK | format, &text)[0], "MALFORMED_RESPONSE", "{text}");
        }
    }
}

#[test]
fn a_call_after_reasoning_runs_whatever_that_left_open() {
    for format in INLINE {
        let text = format!("<think>```\n</think>\n\n{}", remove(format));
        let got = read(THINK | format, &text);
        assert_eq!(got, json!(["tool-calls", { "reasoning": "```\n" }, removal()]));
        assert_eq!(
            read(format, &text),
            json!(["tool-calls", "<think>```\n</think>\n\n", removal()])
        );
    }
}
