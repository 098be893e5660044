//! Which tools a request declares.

use chunkfold::*;

use crate::support::*;

const SCHEMA: &str = r#"{"type":"object","properties":{"n":{"type":"integer"}}}"#;

fn named<'a>(namespace: &'a str, name: &'a str) -> ToolCall<'a> {
    ToolCall::new("id", name, "{}").with_namespace(namespace)
}

#[test]
fn each_dialect_s_spelling_gives_the_name_and_the_schema() {
    let spellings = [
        r#"{"model":"m","tools":[{"type":"function","function":{"name":"f","parameters":@}}]}"#,
        r#"{"functions":[{"name":"f","parameters":@}]}"#,
        r#"{"tools":[{"type":"function","name":"f","parameters":@,"strict":null}]}"#,
        r#"{"tools":[{"name":"f","input_schema":@}]}"#,
        r#"{"tools":[{"type":"custom","name":"f","input_schema":@}]}"#,
        r#"{"tools":[{"googleSearch":{}},{"functionDeclarations":[{"name":"f","parameters":@}]}]}"#,
        r#"{"tools":{"function_declarations":[{"name":"f","parameters_json_schema":@}]}}"#,
        r#"{"config":{"tools":[{"functionDeclarations":[{"name":"f","parametersJsonSchema":@}]}]}}"#,
        r#"{"toolConfig":{"tools":[{"toolSpec":{"name":"f","inputSchema":{"json":@}}}]}}"#,
        r#"{"tools":[{"name":"f","inputSchema":@}]}"#,
        r#"{"input":[{"type":"tool_search_output","tools":[{"name":"f","parameters":@}]}]}"#,
        r#"[{"name":"f","parameters":@}]"#,
        r#"{"name":"f","parameters":@}"#,
        "\u{feff}\r\n{ \"t\\u006fols\" : [\r\n { \"name\" : \"\\u0066\", \"parameters\" : @ } ] }\r\n",
    ];
    for spelling in spellings {
        let tools = tools(&spelling.replace('@', SCHEMA));
        let codes = [f(r#"{"n":1}"#), f(r#"{"n":"1"}"#), named("", "g")].map(|it| code(&tools, it));
        assert_eq!(codes, ["ok", "INVALID_ARGS", "UNKNOWN_TOOL"], "{spelling}");
    }
}

#[test]
fn a_server_s_tools_are_skipped_and_the_client_s_are_not() {
    let tools = tools(
        r#"[{"type":"web_search_20250305","name":"web_search"}, {"type":"web_search"},
            {"type":"mcp","server_label":"wiki"}, {"cachePoint":{"type":"default"}},
            {"type":"bash_20250124","name":"bash"}, {"type":"custom","custom":{"name":"sql"}}]"#,
    );
    let declared =
        ["web_search", "wiki", "bash", "sql"].map(|name| tools.declares(&named("", name)));
    assert_eq!(declared, [false, false, true, true]);
}

#[test]
fn a_request_without_tools_declares_none() {
    for request in [r#"{"model":"m","messages":[]}"#, r#"{"tools":null}"#, "[]"] {
        assert!(tools(request).is_empty());
        assert_eq!(code(&tools(request), f("{}")), "UNKNOWN_TOOL");
    }
}

#[test]
fn a_call_must_be_in_its_tool_s_namespace() {
    let tools = tools(
        r#"[{"type":"namespace","name":"crm","tools":[{"type":"function","name":"find"}]},
            {"type":"function","name":"late"},
            {"type":"browser_toolset_20260801","configs":{"upload":{"enabled":false}}}]"#,
    );
    for (namespace, name) in [("crm", "find"), ("", "late"), ("late", "late"), ("browser", "click")]
    {
        assert!(tools.declares(&named(namespace, name)), "{namespace} {name}");
    }
    let others = [
        ("", "find"),
        ("hr", "find"),
        ("crm", "late"),
        ("", "crm"),
        ("browser", "upload"),
        ("", "click"),
    ];
    for (namespace, name) in others {
        assert!(!tools.declares(&named(namespace, name)), "{namespace} {name}");
    }
}

#[test]
fn the_answer_names_the_unknown_tool_on_one_short_line() {
    let answer = |namespace, name| judge(&tools(r#"["f"]"#), named(namespace, name)).unwrap().1;
    assert_eq!(answer("", "rm"), r#"Error: unknown tool "rm""#);
    assert_eq!(answer("crm", "f"), r#"Error: unknown tool "f" in "crm""#);
    assert_eq!(answer("", "a\"\n\u{202e}"), r#"Error: unknown tool "a\"\u000a\u202e""#);
    let long = "x".repeat(9999);
    assert_eq!(answer("", &long), format!("Error: unknown tool \"{}...\"", &long[..64]));
}

#[test]
fn tools_can_be_added_and_the_latest_schema_counts() {
    let mut tools = tools(r#"["f"]"#);
    assert_eq!(code(&tools, f(r#"{"n":"1"}"#)), "ok");
    tools.add(&declaring(SCHEMA)).unwrap();
    tools.add_name(None, "f").unwrap();
    tools.add_name(Some("crm"), "g").unwrap();
    assert_eq!(code(&tools, f(r#"{"n":"1"}"#)), "INVALID_ARGS");
    assert_eq!(code(&tools, named("crm", "g")), "ok");
    tools.add(&declaring("true")).unwrap();
    assert_eq!(code(&tools, f(r#"{"n":"1"}"#)), "ok");
    tools.reset();
    assert_eq!(code(&tools, f("{}")), "UNKNOWN_TOOL");
}

#[test]
fn what_is_malformed_is_named_and_adds_nothing() {
    let schemas = [
        (
            r#"{"properties":{"a/b":{"type":"int"}}}"#,
            "the name of a type at #/properties/a~1b/type",
        ),
        (r#"{"anyOf":[{},{"maximum":"3"}]}"#, "a number at #/anyOf/1/maximum"),
        (r#"{"required":"a"}"#, "an array of strings at #/required"),
        (r#"{"items":{"minLength":-1}}"#, "not negative at #/items/minLength"),
        (r#"{"multipleOf":0}"#, "above 0 at #/multipleOf"),
        (r#"{"oneOf":[]}"#, "one or more schemas at #/oneOf"),
        (r##"{"not":{"$ref":"#/$defs/a"}}"##, "leads nowhere at #/not/$ref"),
        (r#"{"type":"object","type":"string"}"#, "given twice at #/type"),
        ("7", "a schema at #"),
        (r#"{"type":[]}"#, "at least one type at #/type"),
        (r##"{"$ref":"#/anyOf/1","anyOf":[{}]}"##, "leads nowhere at #/$ref"),
        (r##"{"$ref":"#/enum/0","enum":[{}]}"##, "leads nowhere at #/$ref"),
    ];
    let mut tools = ToolSet::growing();
    for (schema, end) in schemas {
        let error =
            tools.add(&format!(r#"["g",{{"name":"f","parameters":{schema}}}]"#)).unwrap_err();
        let message = error.to_string();
        assert!(message.starts_with("tool \"f\": ") && message.ends_with(end), "{message}");
        assert!(!error.is_full());
    }
    for json in ["", "[", "7", "[7]", r#"{"tools":"f"}"#, r#"[{"type":"function"}]"#, "[] []"] {
        assert!(tools.add(json).is_err(), "{json}");
    }
    for tool in [r#""name":"""#, r#""name":7"#, r#""name":"f","parameters":{"maxItems":"1x"}"#] {
        assert!(
            tools.add(&format!(r#"{{"functionDeclarations":[{{{tool}}}]}}"#)).is_err(),
            "{tool}"
        );
    }
    assert!(tools.is_empty());
}

#[test]
fn a_rejected_call_stays_rejected() {
    let mut stream = Stream::new(Growing::default());
    for (index, call) in [f("{"), ToolCall::new("b", "g", "{"), f("{}")].into_iter().enumerate() {
        stream.push(&Chunk::block_end(index as i64, Block::ToolCall(call))).unwrap();
    }
    stream.push(&Chunk::finish(FinishKind::TOOL_CALLS)).unwrap();
    stream.end();
    let Outcome::ToolCalls(verdicts) = stream.outcome() else { panic!() };
    let codes = verdicts.map(|verdict| match verdict.against(&tools(r#"["f"]"#), &mut [0; 512]) {
        Verdict::Rejected(why) => why.answer().info.unwrap().code.as_str().to_owned(),
        Verdict::Runnable(_) => "ok".into(),
    });
    assert_eq!(codes.collect::<Vec<_>>(), ["INVALID_ARGS", "UNKNOWN_TOOL", "INVARIANT"]);
}

#[test]
fn debug_shows_the_names_and_what_is_not_checked() {
    let tools = tools(r#"[{"name":"g"},{"name":"f","parameters":{"$defs":{"~":{"if":{}}}}}]"#);
    assert!(!tools.is_empty());
    assert_eq!(
        format!("{tools:?} {:?}", tools.unchecked().next().unwrap()),
        r#"["g", "f"] tool "f": "if" is not checked at #/$defs/~0/if"#
    );
}
