//! Values, and their types.

use chunkfold::{ByteStream, Format, Growing, Limit, Markup, ToolSet};
use serde_json::{Value, json};

use crate::laws::{body, fed, heap, summary};
use crate::write::*;

#[test]
fn a_value_is_neither_unescaped_nor_trimmed() {
    for format in INLINE {
        for value in
            ["", " ", "\n\na\n\n", "&amp; <b> \"\\n\" \t\u{1} 雪😀", "</tool_call></function><"]
        {
            let got = read(format, &call(format, "f", &[("-a b", value)]));
            assert_eq!(got, json!(["tool-calls", ["f", { "-a b": value }]]), "{format:?}");
        }
    }
}

#[test]
fn qwen_takes_one_line_end_off_each_side() {
    for (raw, want) in
        [("a", "a"), ("\n", ""), ("\na", "a"), ("\r\na\r\n", "a"), ("\na\r\n", "a\r")]
    {
        let text =
            format!("<tool_call><function=f><parameter=k>{raw}</parameter></function></tool_call>");
        assert_eq!(read(Markup::QWEN_XML, &text)[1][1]["k"], want, "{raw:?}");
    }
}

#[test]
fn dsml_says_which_values_are_json() {
    let json = r#"["</｜DSML｜parameter>", 1]"#;
    let text = call(Markup::DSML, "f", &[("a", json), ("b", "4")]).replacen("true", "false", 1);
    assert_eq!(
        read(Markup::DSML, &text)[1][1],
        json!({ "a": ["</｜DSML｜parameter>", 1], "b": "4" })
    );
}

#[test]
fn with_no_tool_set_json_that_is_no_string_is_taken_as_that() {
    for format in UNTYPED {
        let value = |text| read(format, &call(format, "f", &[("k", text)]))[1][1]["k"].clone();
        for json in ["4", "-0.5", "true", "null", " [1, \"a\"] ", "{\"a\":{}}"] {
            assert_eq!(value(json), serde_json::from_str::<Value>(json).unwrap());
        }
        for text in ["007", "1.", "True", "None", "\"a\"", "[1", "1,\"x\":2", "nullable"] {
            assert_eq!(value(text), text);
        }
    }
}

fn typed(format: Markup, parameters: Value, text: &str) -> Value {
    let mut tools = ToolSet::growing();
    let other = json!({ "properties": { "k": { "type": "array" } } });
    for (name, schema) in [("f", &other), ("f", &parameters), ("g", &other)] {
        tools.add(&json!({ "name": name, "parameters": schema }).to_string()).unwrap();
    }
    let mut stream = heap(Format::OpenAiChat, format);
    stream.set_markup_tools(&tools).unwrap();
    let body = body(&call(format, "f", &[("k", text)]), [999], "stop");
    let mut stream = fed(stream, &body);
    let first = summary(&stream);
    stream.reset();
    assert_eq!(summary(&fed(stream, &body)), first, "a reset keeps the types");
    first[1][1]["k"].clone()
}

#[test]
fn the_schema_decides() {
    let cases = json!([
        [{ "type": "string" }, "4", "4"],
        [{ "type": "string" }, " {\"a\": 1}\n", " {\"a\": 1}\n"],
        [{ "type": "string" }, "null", "null"],
        [{ "type": "string" }, "True", "True"],
        [{ "type": "integer" }, "4", 4],
        [{ "type": "integer" }, "four", "four"],
        [{ "type": "boolean" }, "True", true],
        [{ "type": ["integer", "null"] }, "None", null],
        [{ "type": ["string", "integer"] }, "4", 4],
        [{ "type": ["string", "integer"] }, "4.5", "4.5"],
        [{ "type": "string", "nullable": true }, "null", null],
        [{ "type": "string", "nullable": false }, "null", "null"],
        [{ "type": ["string", "null"], "nullable": true }, "null", null],
        [{ "enum": ["1", "2"] }, "1", "1"],
        [{ "const": "1" }, "1", "1"],
        [{ "anyOf": [{ "type": "string" }, { "type": "null" }] }, "4", "4"],
        [{ "allOf": [{ "$ref": "#/$defs/zip" }] }, "4", "4"],
        [{ "$ref": "#/properties/k" }, "4", 4],
        [{}, "4", 4],
        [true, "True", "True"],
    ]);
    for format in UNTYPED {
        for case in cases.as_array().unwrap() {
            let schema =
                json!({ "properties": { "k": case[0] }, "$defs": { "zip": { "type": "string" } } });
            assert_eq!(typed(format, schema, case[1].as_str().unwrap()), case[2], "{case}");
        }
    }
}

#[test]
fn a_parameter_is_found_wherever_the_schema_has_it() {
    let strings = json!({ "properties": { "k": { "type": "string" } } });
    for schema in [
        json!({ "additionalProperties": { "type": "string" } }),
        json!({ "$ref": "#/$defs/all", "$defs": { "all": strings } }),
        json!({ "oneOf": [{}, strings] }),
        json!({ "anyOf": [strings, strings] }),
    ] {
        assert_eq!(typed(Markup::GLM, schema, "4"), "4");
    }
    assert_eq!(typed(Markup::GLM, json!({ "additionalProperties": false }), "4"), 4);
}

#[test]
fn only_qwen_writes_none_for_a_string_that_may_be_null() {
    let schema = json!({ "properties": { "k": { "type": ["string", "null"] } } });
    assert_eq!(typed(Markup::QWEN_XML, schema.clone(), "None"), Value::Null);
    assert_eq!(typed(Markup::GLM, schema, "None"), "None");
}

#[test]
fn types_that_do_not_fit_are_refused() {
    let mut tools = ToolSet::growing();
    tools.add(r#"{"name":"f","parameters":{"properties":{"k":{}}}}"#).unwrap();
    let mut stream = ByteStream::new(Format::OpenAiChat, Growing::default(), [0; 100]);
    assert_eq!(stream.set_markup_tools(&tools), Err(Limit::Scratch));
}

#[test]
fn a_tool_in_a_namespace_gives_no_types_and_a_few_take_little_room() {
    let mut tools = ToolSet::growing();
    let tool =
        json!({ "name": "f", "parameters": { "properties": { "k": { "type": "string" } } } });
    tools.add(&json!({ "type": "namespace", "name": "n", "tools": [tool] }).to_string()).unwrap();
    let mut stream = heap(Format::OpenAiChat, Markup::GLM);
    stream.set_markup_tools(&tools).unwrap();
    let body = body(&call(Markup::GLM, "f", &[("k", "4")]), [999], "stop");
    assert_eq!(summary(&fed(stream, &body))[1][1]["k"], 4);

    tools.add(&tool.to_string()).unwrap();
    let mut small = ByteStream::new(Format::OpenAiChat, Growing::default(), [0; 200]);
    assert_eq!(small.set_markup_tools(&tools), Ok(()));
}
