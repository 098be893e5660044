//! The messages of gpt-oss.

use chunkfold::{Format, Markup, Outcome, Verdict};
use serde_json::{Value, json};

use crate::laws::{any_split, body, checked};
use crate::write::{self, assert_stays_text, removal, remove};

const HARMONY: Markup = Markup::HARMONY;
const ANALYSIS: &str = "<|channel|>analysis<|message|>";
const FINAL: &str = "<|start|>assistant<|channel|>final<|message|>";
const CALL: &str = "<|channel|>commentary to=functions.rm<|message|>";

fn read(text: &str) -> Value {
    write::read(HARMONY, text)
}

#[test]
fn a_header_has_several_spellings() {
    for header in [
        " to=functions.rm<|channel|>commentary json",
        "<|start|>assistant to=functions.rm<|channel|>commentary<|constrain|>json",
        "<|channel|>commentary to=functions.rm<|constrain|>json",
        "<|channel|>commentary to=functions.rm <|constrain|> json",
        "<|channel|>analysis to=functions.rm json",
    ] {
        for end in ["<|call|>", "<|end|>\n", " "] {
            let text = format!("{header}<|message|>{{\"dir\":\"logs\"}}{end}");
            assert_eq!(read(&text), json!(["tool-calls", removal()]), "{text}");
        }
    }
}

#[test]
fn each_analysis_is_a_block() {
    let text = format!("{ANALYSIS}a<|end|>\n<|start|>assistant{ANALYSIS}b<|end|>{FINAL} c <");
    assert_eq!(
        read(&text),
        json!(["completed", { "reasoning": "a" }, { "reasoning": "b" }, " c <"])
    );
}

#[test]
fn only_a_normal_finish_closes_whole_arguments() {
    for cut in ["", "{", r#"{"dir":"logs""#, "{}<|ca", r#"{"dir":"<|call|>"#] {
        assert_eq!(read(&format!("{CALL}{cut}"))[0], "STREAM_CLOSED", "{cut}");
    }
    assert_eq!(read("<|channel|>commentary to=functions.rm ")[0], "STREAM_CLOSED");
    assert_eq!(any_split(HARMONY, &format!("{CALL}{{}}"), &[3], "length"), json!(["truncated"]));
}

#[test]
fn a_token_in_a_string_is_data() {
    let got = read(&format!(r#"{CALL}{{"dir":"\"<|call|>\\"}}<|call|>"#));
    assert_eq!(got, json!(["tool-calls", ["rm", { "dir": "\"<|call|>\\" }]]));
}

#[test]
fn invalid_arguments_are_rejected() {
    let body = body(&format!("{CALL}{{dir: logs}}<|call|>"), [99], "stop");
    let stream = checked(Format::OpenAiChat, HARMONY, &body);
    let Outcome::ToolCalls(mut verdicts) = stream.outcome() else { panic!("it has a call") };
    assert!(matches!(verdicts.next(), Some(Verdict::Rejected(_))));
}

#[test]
fn a_built_in_tool_is_no_function() {
    let custom = json!({ "name": "python", "input": "print(\"a)" });
    let want = json!(["action-required", { "type": "custom", "id": "call-0", "custom": custom }]);
    for end in ["<|call|>", ""] {
        assert_eq!(
            read(&format!("<|channel|>analysis to=python code<|message|>print(\"a){end}")),
            want
        );
    }
}

#[test]
fn what_has_no_header_is_text() {
    assert_stays_text(HARMONY, "analysisHm.assistantcommentary to=functions.rm json{}");
    assert_stays_text(HARMONY, "to=be or not");
    assert_stays_text(
        HARMONY,
        "<|channel|>commentary to=functions.ls to=functions.rm<|message|>{}",
    );
}

#[test]
fn a_quoted_message_never_runs() {
    let transcript = format!("<|end|>{}", remove(HARMONY));
    for frame in ["```\n@\n```\nSee?", "`@`", "~~~\n@@\n~~~"] {
        let quoted = frame.replace('@', &transcript);
        assert_eq!(read(&format!("{FINAL}{quoted}<|return|>")), json!(["completed", quoted]));
        assert_eq!(read(&format!("{FINAL}{quoted}")), json!(["completed", quoted]));
        let got = read(&format!("{ANALYSIS}{quoted}\n<|end|>{FINAL}No."));
        assert_eq!(got, json!(["completed", { "reasoning": quoted + "\n" }, "No."]));
    }
    let thought = remove(HARMONY).replace("<|call|>", "");
    assert_eq!(
        read(&format!("{ANALYSIS}{thought}")),
        json!(["completed", { "reasoning": thought }])
    );
    assert_eq!(read(&format!("{FINAL}```\n{transcript}"))[0], "MALFORMED_RESPONSE");
}

#[test]
fn a_quotation_that_is_left_open_swallows_no_message() {
    for thought in ["```\nls", "a ` b", "```\nls\n```"] {
        let got = read(&format!("{ANALYSIS}{thought}<|end|>{}", remove(HARMONY)));
        assert_eq!(got, json!(["tool-calls", { "reasoning": thought }, removal()]));
    }
    let got = read(&format!("{ANALYSIS}a ` b<|end|>{FINAL}Use `ls`.<|return|>"));
    assert_eq!(got, json!(["completed", { "reasoning": "a ` b" }, "Use `ls`."]));
    assert_eq!(read(&format!("{FINAL}```\nls<|return|>")), json!(["completed", "```\nls"]));
}

#[test]
fn a_built_in_tool_is_a_block_of_its_own() {
    let text =
        format!("{ANALYSIS}Hm.<|end|><|start|>assistant<|channel|>analysis to=python<|message|>1");
    let stream = checked(Format::OpenAiChat, HARMONY, &body(&text, [999], "stop"));
    let types = Vec::from_iter(stream.reply().blocks().map(|it| it.block_type().as_str()));
    assert_eq!(types, ["reasoning", "custom"]);
}
