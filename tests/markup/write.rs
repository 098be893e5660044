//! Short ways to write a reply's text, and to read it.

use chunkfold::Markup;
use serde_json::{Map, Value, json};

use crate::laws::any_split;

/// The formats whose calls stand among the text.
pub const INLINE: [Markup; 6] =
    [Markup::HERMES, Markup::QWEN_XML, Markup::DSML, Markup::GLM, Markup::KIMI, Markup::MINIMAX];
pub const UNTYPED: [Markup; 3] = [Markup::QWEN_XML, Markup::GLM, Markup::MINIMAX];

pub fn all_inline() -> Markup {
    INLINE.into_iter().fold(Markup::NONE, Markup::with)
}

pub fn read(markup: Markup, text: &str) -> Value {
    any_split(markup, text, &[5, 2, 23], "stop")
}

/// One call with these strings, in all its wrappers.
pub fn call(format: Markup, name: &str, arguments: &[(&str, &str)]) -> String {
    let each = |write: fn(&str, &str) -> String| -> String {
        arguments.iter().map(|(key, value)| write(key, value)).collect()
    };
    let object = object(arguments);
    match format {
        Markup::HERMES => {
            format!("<tool_call>\n{{\"name\": \"{name}\", \"arguments\": {object}}}\n</tool_call>")
        }
        Markup::QWEN_XML => {
            let all = each(|key, value| format!("<parameter={key}>\n{value}\n</parameter>\n"));
            format!("<tool_call>\n<function={name}>\n{all}</function>\n</tool_call>")
        }
        Markup::DSML => {
            let all = each(|key, value| {
                format!(
                    "<｜DSML｜parameter name=\"{key}\" string=\"true\">{value}</｜DSML｜parameter>\n"
                )
            });
            let invoke = format!("<｜DSML｜invoke name=\"{name}\">\n{all}</｜DSML｜invoke>");
            format!("<｜DSML｜tool_calls>\n{invoke}\n</｜DSML｜tool_calls>")
        }
        Markup::GLM => {
            let all = each(|key, value| {
                format!("<arg_key>{key}</arg_key><arg_value>{value}</arg_value>")
            });
            format!("<tool_call>{name}{all}</tool_call>")
        }
        Markup::KIMI => format!(
            "<|tool_calls_section_begin|><|tool_call_begin|>functions.{name}:0\
             <|tool_call_argument_begin|>{object}<|tool_call_end|><|tool_calls_section_end|>"
        ),
        Markup::MINIMAX => {
            let all = each(|key, value| format!("<parameter name=\"{key}\">{value}</parameter>\n"));
            format!(
                "<minimax:tool_call>\n<invoke name=\"{name}\">{all}</invoke>\n</minimax:tool_call>"
            )
        }
        Markup::HARMONY => format!(
            "<|start|>assistant<|channel|>commentary to=functions.{name} <|constrain|>json\
             <|message|>{object}<|call|>"
        ),
        other => panic!("{other:?} has no calls"),
    }
}

pub fn object(arguments: &[(&str, &str)]) -> Value {
    Map::from_iter(arguments.iter().map(|(key, value)| (key.to_string(), json!(value)))).into()
}

/// A call that must not run by mistake, and its summary.
pub fn remove(format: Markup) -> String {
    call(format, "rm", &[("dir", "logs")])
}

pub fn removal() -> Value {
    json!(["rm", { "dir": "logs" }])
}

#[track_caller]
pub fn assert_stays_text(markup: Markup, text: &str) {
    assert_eq!(read(markup, text), json!(["completed", text]), "{markup:?}");
}
