//! Calls that are whole, cut, or not what their format says.

use std::iter::repeat;

use chunkfold::{Format, Markup, Outcome};
use serde_json::json;

use crate::laws::{any_split, body, checked, content, fed, finish, heap, summary, verdict};
use crate::write::*;

#[test]
fn a_call_may_stand_anywhere_in_a_line() {
    for format in INLINE {
        let text = format!("Sure.{} Done.", remove(format));
        for markup in [format, all_inline()] {
            assert_eq!(read(markup, &text), json!(["tool-calls", "Sure. Done.", removal()]));
        }
    }
}

#[test]
fn white_space_between_tags_is_layout() {
    for format in INLINE {
        let (one, other) = (remove(format), call(format, "ls", &[]));
        let text = format!("\n{one}\r\n \t{other}\n").replace("><", ">\n <");
        assert_eq!(read(format, &text), json!(["tool-calls", removal(), ["ls", {}]]), "{text}");
    }
    let glm_4_6 =
        "<tool_call>rm\n<arg_key>dir</arg_key>\n<arg_value>logs</arg_value>\n</tool_call>";
    assert_eq!(read(Markup::GLM, glm_4_6), json!(["tool-calls", removal()]));
    let name_alone = "<tool_call>\nls\n</tool_call>";
    assert_eq!(read(Markup::GLM, name_alone), json!(["tool-calls", ["ls", {}]]));
}

#[test]
fn a_format_that_is_not_named_is_text() {
    for format in INLINE {
        let others = INLINE.into_iter().filter(|it| *it != format);
        assert_stays_text(others.fold(Markup::THINK, Markup::with), &remove(format));
        assert_stays_text(Markup::NONE, &remove(format));
    }
}

#[test]
fn no_call_runs_before_its_closer() {
    let closers = ["</tool_call>", "</｜DSML｜invoke>", "<|tool_call_end|>", "</invoke>"];
    for format in INLINE {
        let whole = call(format, "rm", &[("dir", "logs"), ("only", "old")]);
        let end = closers.iter().find_map(|it| Some(whole.find(it)? + it.len())).unwrap();
        for (cut, _) in whole[..end].char_indices().skip(1) {
            let text = &whole[..cut];
            let got =
                summary(&fed(heap(Format::OpenAiChat, format), &body(text, repeat(9), "stop")));
            let is_sure = text.contains("dir");
            assert!(got[0] == "STREAM_CLOSED" || (got[0] == "completed" && !is_sure), "{got}");
            assert_eq!(got.as_array().unwrap()[1..], [json!(text)]);
        }
        assert_eq!(read(format, &whole[..end])[0], "tool-calls");
    }
}

#[test]
fn a_cut_call_stops_the_whole_one_before_it() {
    for format in INLINE {
        let whole = remove(format);
        let text = whole.clone() + &whole[..whole.find("logs").unwrap()];
        assert_eq!(read(format, &text)[0], "STREAM_CLOSED");
        assert_eq!(any_split(format, &text, &[7], "length")[0], "truncated");
    }
}

#[test]
fn what_does_not_fit_is_text() {
    for text in [
        "1 < 2, and <b>so</b> on <",
        "It ends in <tool_",
        "The tag is <tool_call>",
        "Wrap it in <tool_call> and </tool_call> tags.",
        "As <tool_call>...</tool_call> or <tool_call>…</tool_call>.",
        "<tool_call></tool_call>",
        "<tool_call>{ begins it, and more words follow.",
        "Qwen writes <function=name>",
        r#"<tool_call>{"name": "rm"}</tool_call>"#,
        r#"<tool_call>{"name": "", "arguments": {}}</tool_call>"#,
        r#"<tool_call>{"name": 4, "arguments": {}}</tool_call>"#,
        r#"<tool_call>{"name": "rm", "parameters": {"dir": "logs"}}</tool_call>"#,
        r#"<tool_call>{"name": "rm", "arguments": "{}"}</tool_call>"#,
        r#"<tool_call>{"name": "ls", "arguments": {}, "name": "rm"}</tool_call>"#,
        r#"<tool_call>{"name": "rm", "arguments": {"dir": "logs",}}</tool_call>"#,
        r#"<tool_call>{"name": "rm", "arguments": {"dir": "logs"}</tool_call>"#,
        r#"<tool_call>{"name": "rm", "arguments": {}} now</tool_call>"#,
        "<tool_call>rm<arg_key>dir</arg_key></tool_call>",
        "<tool_call>\n<function=a>\n</function>\n<function=b>\n</function>\n</tool_call>",
        "<function=rm>\n</function>",
        "<minimax:tool_call></minimax:tool_call>",
        "<invoke name=\"rm\"></invoke>",
        &remove(Markup::KIMI).replace(":0", ""),
        &remove(Markup::KIMI).replace(r#"{"dir":"logs"}"#, "[]"),
        &call(Markup::DSML, "rm", &[("n", r#"1,"all":true"#)]).replace("\"true\"", "\"false\""),
        &call(Markup::GLM, &"n".repeat(257), &[]),
    ] {
        assert_stays_text(all_inline(), text);
    }
}

#[test]
fn a_call_is_found_after_one_that_does_not_fit() {
    for format in INLINE {
        for start in ["<", "<tool_call>", "<tool_call>{\"name\": \"ls\"}\n", "<minimax:tool_call> "]
        {
            let got = read(all_inline(), &(start.to_owned() + &remove(format)));
            assert_eq!((&got[1], got[2][0].as_str()), (&json!(start), Some("rm")), "{got}");
        }
    }
}

#[test]
fn a_call_in_a_value_of_a_broken_call_does_not_run() {
    let outer = call(Markup::MINIMAX, "write", &[("text", &remove(Markup::GLM))]);
    assert_stays_text(all_inline(), &outer.replace("</invoke>", "oops"));
}

#[test]
fn hermes_takes_its_keys_in_either_order_and_in_any_spelling() {
    let text = r#"<tool_call>{"arguments":{"dir":"logs"} , "n\u0061me":"r\u006d"}</tool_call>"#;
    assert_eq!(read(Markup::HERMES, text), json!(["tool-calls", removal()]));
}

#[test]
fn qwen_may_leave_out_its_first_tag() {
    let text = remove(Markup::QWEN_XML).replace("<tool_call>", "So:");
    assert_eq!(read(Markup::QWEN_XML, &text), json!(["tool-calls", "So:\n", removal()]));
}

#[test]
fn a_parameter_that_is_given_twice_is_a_doubt() {
    for format in UNTYPED.into_iter().chain([Markup::DSML]) {
        let text = call(format, "rm", &[("dir", "logs"), ("dir", "/")]);
        assert_eq!(read(format, &text)[0], "MALFORMED_RESPONSE");
    }
}

#[test]
fn the_parameters_have_a_limit() {
    let keys = Vec::from_iter((0..1025).map(|number| format!("k{number}")));
    for (count, want) in [(1024, "tool-calls"), (1025, "MALFORMED_RESPONSE")] {
        let text =
            call(Markup::GLM, "f", &Vec::from_iter(keys[..count].iter().map(|it| (&**it, ""))));
        let stream = fed(heap(Format::OpenAiChat, Markup::GLM), &body(&text, repeat(999), "stop"));
        assert_eq!(verdict(&stream), want);
    }
}

#[test]
fn an_error_or_a_cut_loses_nothing_that_was_held() {
    let start = content(&(remove(Markup::GLM) + "Next <tool_c"));
    let error = "data: {\"error\":{\"type\":\"overloaded_error\",\"message\":\"Busy\"}}\n\n";
    for (end, code) in [("", "STREAM_CLOSED"), (error, "SERVER")] {
        let stream = checked(Format::OpenAiChat, Markup::GLM, &(start.clone() + end));
        assert_eq!(summary(&stream), json!([code, "Next <tool_c", removal()]));
    }
}

#[test]
fn a_second_attempt_runs_no_call_twice() {
    let attempt = |id: &str| {
        let events = body(&remove(Markup::GLM), repeat(9), "stop");
        events.replace("{\"choices", &format!("{{\"id\":\"{id}\",\"choices"))
    };
    let first = attempt("a");
    let last_event = first[..first.find("finish_reason").unwrap()].rfind("data:").unwrap();
    let twice = first[..last_event].to_owned() + &attempt("b");
    assert_eq!(verdict(&checked(Format::OpenAiChat, Markup::GLM, &twice)), "MALFORMED_RESPONSE");

    let events = first.split_inclusive("\n\n").enumerate();
    let ever_new: String =
        events.map(|(id, it)| it.replace("\"a\"", &format!("\"{id}\""))).collect();
    let stream = checked(Format::OpenAiChat, Markup::GLM, &ever_new);
    assert!(matches!(stream.outcome(), Outcome::ToolCalls(_)));
}

#[test]
fn an_id_that_changes_before_any_call_is_no_second_attempt() {
    let with_id =
        |id: &str, text: &str| content(text).replacen('{', &format!(r#"{{"id":"{id}","#), 1);
    let body = with_id("a", "Hi").repeat(2) + &with_id("b", &remove(Markup::GLM)) + &finish("stop");
    assert_eq!(verdict(&checked(Format::OpenAiChat, Markup::GLM, &body)), "tool-calls");
}
