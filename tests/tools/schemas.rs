//! What the `jsonschema` crate cannot judge for us: exact numbers, other spellings, and answers.

use crate::support::*;

/// `wrap` declares a tool whose parameter `v` has the schema.
fn check_in(wrap: fn(&str) -> String, schema: &str, fitting: &[&str], others: &[&str]) {
    let tools = tools(&wrap(&format!(r#"{{"properties":{{"v":{schema}}}}}"#)));
    for (values, wanted) in [(fitting, "ok"), (others, "INVALID_ARGS")] {
        for value in values {
            assert_eq!(code(&tools, f(&format!(r#"{{"v":{value}}}"#))), wanted, "{schema} {value}");
        }
    }
}

fn check(schema: &str, fitting: &[&str], others: &[&str]) {
    check_in(declaring, schema, fitting, others);
}

#[test]
fn numbers_compare_as_decimals() {
    check(r#"{"maximum":9007199254740992}"#, &["9007199254740992.0"], &["9007199254740993"]);
    check(r#"{"maximum":0.3}"#, &["3e-1", "-1e999"], &["0.30000000000000000001", "1e999"]);
    check(r#"{"exclusiveMinimum":0}"#, &["1e-999"], &["-0", "0e5", "-1e-999"]);
    check(
        r#"{"type":"integer"}"#,
        &["1.0", "1.5e1", "1e400", "-0.0"],
        &["1.0000000000000000001", "15e-1"],
    );
    check(r#"{"multipleOf":0.01}"#, &["19.99", "0", "-0.07", "1e308"], &["19.991", "1e-3"]);
    check(
        r#"{"multipleOf":3}"#,
        &["3e999", "111111111111111111111111111111111111111111"],
        &["1e999"],
    );
    check(r#"{"multipleOf":1024}"#, &["1e10"], &["1e9"]);
    check(r#"{"const":[100]}"#, &["[1e2]", "[100.00]"], &["[100.000000000000000001]"]);
    check(r#"{"uniqueItems":true}"#, &["[9007199254740992,9007199254740993]"], &["[1,10e-1]"]);
}

#[test]
fn strings_compare_and_count_by_their_characters() {
    check(r#"{"maxLength":1}"#, &[r#""\ud83d\ude00""#, r#""😀""#, r#""\n""#], &[r#""e\u0301""#]);
    check(r#"{"enum":["é/","\u0061"]}"#, &[r#""\u00e9\/""#, r#""a""#], &[r#""é""#]);
    check(r#"{"required":["a"]}"#, &[r#"{"\u0061":1}"#], &[r#"{"a ":1}"#]);
}

#[test]
fn gemini_s_and_older_drafts_spellings_are_understood() {
    check(
        r#"{"type":"STRING","enum":["a"],"nullable":true}"#,
        &["null", r#""a""#],
        &["1", r#""b""#],
    );
    check(r#"{"type":"STRING","nullable":false,"enum":null}"#, &[r#""a""#], &["null"]);
    check(r#"{"minimum":1,"exclusiveMinimum":true}"#, &["2"], &["1"]);
    check(
        r#"{"items":[{"type":"null"}],"additionalItems":false}"#,
        &["[null]"],
        &["[1]", "[null,1]"],
    );
    let gemini = |schema: &str| {
        format!(r#"{{"functionDeclarations":[{{"name":"f","parameters":{schema}}}]}}"#)
    };
    check_in(gemini, r#"{"type":"ARRAY","max_items":"1"}"#, &["[1]"], &["[1,2]"]);
    check_in(gemini, r#"{"type":"INTEGER","enum":["101","7"]}"#, &["101", "7"], &["8", r#""7""#]);
}

#[test]
fn a_reference_is_a_json_pointer() {
    let schema = r##"{"$defs":{"a/b~ é":{"anyOf":[{"type":"null"}]}},"$ref":"#/properties/v/$defs/a~1b~0%20%C3%A9/anyOf/0"}"##;
    check(schema, &["null"], &["1"]);
    check(r##"{"type":"object","$ref":"#"}"##, &[r#"{"v":{"v":{}}}"#], &[r#"{"v":{"v":1}}"#]);
    let resource = r##"{"$id":"inner","$defs":{"a":{"type":"null"}},"$ref":"#/$defs/a"}"##;
    check(resource, &["null"], &["1"]);
}

#[test]
fn what_is_not_checked_is_reported_and_never_rejects() {
    let schema =
        r#"{"properties":{"pattern":{"pattern":"^a","format":"uri"},"b":{"$ref":"other.json"}}}"#;
    let tools = tools(&declaring(schema));
    let reports: Vec<_> = tools.unchecked().map(|it| it.to_string()).collect();
    let wanted = [
        r#"tool "f": "pattern" is not checked at #/properties/pattern/pattern"#,
        r#"tool "f": "$ref" is not checked at #/properties/b/$ref"#,
    ];
    assert_eq!(reports, wanted);
    check(r#"{"not":{"pattern":"^a"}}"#, &[r#""a""#, r#""b""#], &["1"]);
    check(r#"{"oneOf":[{"pattern":"^a"},{"pattern":"^b"}]}"#, &[r#""a""#], &["1"]);
    check(r#"{"patternProperties":{"^a":{}},"additionalProperties":false}"#, &[r#"{"ab":1}"#], &[]);
    check(r#"{"pattern":"^a","maxLength":1}"#, &[r#""b""#], &[r#""ab""#]);
}

#[test]
fn a_key_that_is_given_twice_rejects_even_without_a_schema() {
    let answer = |arguments| judge(&tools(r#"["f"]"#), f(arguments)).map(|(_, answer)| answer);
    assert_eq!(
        answer(r#"{"a":1,"b":2,"\u0061":1}"#).unwrap(),
        r#"Error: invalid arguments: "a" is given twice"#
    );
    assert!(answer(r#"{"a":[0,{"b":1,"b":2}]}"#).unwrap().ends_with(r#""a[1].b" is given twice"#));
    assert_eq!(answer(r#"{"a":{"a":1},"b":{"a":1}}"#), None);
}

#[test]
fn the_answer_lists_the_violations_with_their_paths() {
    let tools = tools(&declaring(
        r#"{"required":["pin"],"additionalProperties":false,"properties":{
            "pin":{"type":"integer","maximum":31},
            "note":{"anyOf":[{"type":"string","maxLength":2},{"type":"null"}]},
            "steps":{"items":{"required":["mode"],"properties":{"mode":{"enum":["in", "out"]}}}}}}"#,
    ));
    let cases = [
        (r#"{"pin":32}"#, r#""pin" must be at most 31"#),
        (r#"{"pin":"1"}"#, r#""pin" must be an integer"#),
        (r#"{"x\n":1}"#, r#""pin" is required; "x\u000a" is not allowed"#),
        (r#"{"pin":1,"note":1}"#, r#""note" must be a string or null"#),
        (r#"{"pin":1,"note":"abc"}"#, r#""note" must have a length of at most 2"#),
        (
            r#"{"pin":1,"steps":[{},{"mode":"up"}]}"#,
            r#""steps[0].mode" is required; "steps[1].mode" must be one of ["in","out"]"#,
        ),
    ];
    for (arguments, list) in cases {
        assert_eq!(
            judge(&tools, f(arguments)).unwrap().1,
            format!("Error: invalid arguments: {list}")
        );
    }
    let many = format!(r#"{{"pin":1,"steps":[{}]}}"#, ["{}"; 99].join(","));
    assert!(
        judge(&tools, f(&many)).unwrap().1.ends_with(r#""steps[7].mode" is required; and more"#)
    );
}

#[test]
fn a_surrogate_pair_is_its_character() {
    let others = [r#""\ud83d\ude01""#, r#""\ud83d""#];
    check(r#"{"enum":["😁x","𠀋"]}"#, &[r#""\ud83d\ude01x""#, r#""\ud840\udc0b""#], &others);
}

#[test]
fn a_keyword_that_stands_on_another_means_nothing_without_it() {
    check(r#"{"maximum":1,"exclusiveMaximum":true}"#, &["0"], &["1"]);
    check(r#"{"minimum":1,"exclusiveMinimum":false}"#, &["1"], &["0"]);
    check(r#"{"exclusiveMinimum":true,"exclusiveMaximum":true}"#, &["-1", "0", "1"], &[]);
    check(r#"{"additionalItems":false}"#, &["[1]"], &[]);
}

#[test]
fn gemini_s_spellings_hold_only_in_its_parameters() {
    let wraps: [fn(&str) -> String; 2] = [
        |it| format!(r#"{{"name":"f","parameters":{it}}}"#),
        |it| format!(r#"{{"functionDeclarations":[{{"name":"f","parametersJsonSchema":{it}}}]}}"#),
    ];
    for wrap in wraps {
        check_in(wrap, r#"{"max_items":1}"#, &["[1,2]"], &[]);
        check_in(wrap, r#"{"enum":["7"]}"#, &[r#""7""#], &["7"]);
    }
}

#[test]
fn a_type_may_be_named_twice() {
    check(r#"{"type":["null","string","null"]}"#, &["null"], &["1"]);
}

#[test]
fn an_id_that_is_an_anchor_starts_no_resource() {
    let inner = r##"{"$id":"#inner","$defs":{"a":{"type":"string"}},"$ref":"#/$defs/a"}"##;
    let wrap = |it: &str| declaring(&it.replacen('{', r#"{"$defs":{"a":{"type":"null"}},"#, 1));
    check_in(wrap, inner, &["null"], &[r#""a""#]);
}

#[test]
fn not_rejects_only_what_surely_fits() {
    for (inner, surely_fits) in [
        (r#"{"anyOf":[{"pattern":"b"},{}]}"#, true),
        (r#"{"oneOf":[false,{}]}"#, true),
        (r#"{"oneOf":[{"pattern":"b"},{}]}"#, false),
        (r#"{"pattern":"b","allOf":[{}]}"#, false),
        (r#"{"anyOf":[{"minLength":2}]}"#, false),
    ] {
        let tools = tools(&declaring(&format!(r#"{{"properties":{{"v":{{"not":{inner}}}}}}}"#)));
        assert_eq!(judge(&tools, f(r#"{"v":"a"}"#)).is_some(), surely_fits, "{inner}");
    }
}

#[test]
fn other_references_and_long_divisors_are_not_checked() {
    let divisor = |digits: usize| format!(r#"{{"multipleOf":{}e-9}}"#, "7".repeat(digits));
    for (schema, count) in [
        (r##"{"$ref":"#anchor"}"##.into(), 1),
        (r#"{"$ref":"./other.json"}"#.into(), 1),
        (divisor(37), 0),
        (divisor(38), 1),
    ] {
        assert_eq!(tools(&declaring(&schema)).unchecked().count(), count, "{schema}");
    }
}

#[test]
fn the_answer_quotes_a_keyword_s_value_without_layout_and_cut_short() {
    let long = format!("\"{}", "x".repeat(239));
    for (schema, end) in [
        (r#"{"minProperties":1}"#.into(), "have at least 1 key(s)".into()),
        (r#"{"const":[ "a ]", "\" ,", "\\" , 1 ] }"#.into(), r#"be ["a ]","\" ,","\\",1]"#.into()),
        (format!(r#"{{"const":{long}"}}"#), format!("be {long}...")),
    ] {
        let (_, answer) = judge(&tools(&declaring(&schema)), f("{}")).unwrap();
        assert_eq!(answer, format!("Error: invalid arguments: the object must {end}"));
    }
}

#[test]
fn containers_are_compared_to_their_last_value() {
    let others = ["[[1,2],3,5]", "[[1,3],3,4]", "[[1,2],4,4]"];
    check(r#"{"const":[[1,2],3,4]}"#, &["[[1,2],3,4]"], &others);
}
