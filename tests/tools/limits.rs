//! Bounded work, in the caller's memory.

use chunkfold::*;

use crate::counting::allocations;
use crate::support::*;

const LIST: &str = r#"{"properties":{"v":{"uniqueItems":true,"items":{"enum":[[1],[2],3]}}}}"#;

fn joined(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

#[test]
fn a_schema_that_would_take_too_long_rejects_the_call() {
    for keyword in ["allOf", "anyOf", "oneOf"] {
        let doubling = joined(60, |n| {
            let next = format!(r##"{{"$ref":"#/$defs/{}"}}"##, n + 1);
            format!(r#""{n}":{{"{keyword}":[{next},{next}]}}"#)
        });
        let last = keyword == "allOf";
        let schema = format!(r##"{{"$ref":"#/$defs/0","$defs":{{{doubling},"60":{last}}}}}"##);
        assert_eq!(code(&tools(&declaring(&schema)), f("{}")), "LIMIT_EXCEEDED");
    }
    for cycle in [r##"{"$ref":"#"}"##, r##"{"not":{"$ref":"#"}}"##] {
        assert_eq!(code(&tools(&declaring(cycle)), f("{}")), "LIMIT_EXCEEDED");
    }
}

#[test]
fn large_and_deep_calls_to_ordinary_schemas_stay_within_the_budget() {
    let numbers = joined(20_000, |n| n.to_string());
    let titled = joined(40, |n| format!(r#"{{"const":{n},"title":"t"}}"#));
    let keys = joined(5000, |n| format!(r#""k{n}":{{}}"#));
    let tagged = joined(8, |n| {
        format!(r##"{{"properties":{{"kind":{{"const":{n}}},"a":{{"$ref":"#/properties/v"}}}}}}"##)
    });
    let cases = [
        (
            format!(r#"{{"uniqueItems":true,"items":{{"enum":[{numbers}]}}}}"#),
            format!("[{numbers}]"),
        ),
        (
            format!(r#"{{"items":{{"oneOf":[{titled}]}}}}"#),
            format!("[{}]", joined(1000, |_| "7".into())),
        ),
        (
            format!(r#"{{"properties":{{{keys}}},"additionalProperties":false}}"#),
            format!("{{{keys}}}"),
        ),
        (
            format!(r#"{{"oneOf":[{tagged}]}}"#),
            r#"{"a":"#.repeat(126) + r#"{"kind":1}"# + &r#","kind":7}"#.repeat(126),
        ),
    ];
    for (schema, value) in cases {
        let tools = tools(&declaring(&format!(r#"{{"properties":{{"v":{schema}}}}}"#)));
        assert_eq!(code(&tools, f(&format!(r#"{{"v":{value}}}"#))), "ok", "{schema:.60}");
    }
}

#[test]
fn a_small_workspace_never_lets_a_bad_call_run() {
    let tools = tools(&declaring(LIST));
    for (arguments, wanted) in
        [(r#"{"v":[[1],3]}"#, None), (r#"{"v":[[1],3,[1]]}"#, Some(Code::INVALID_ARGS))]
    {
        let mut codes: Vec<_> = (0..1024)
            .map(|len| {
                match Verdict::Runnable(f(arguments)).against(&tools, &mut vec![0xff; len]) {
                    Verdict::Runnable(_) => None,
                    Verdict::Rejected(why) => Some(why.code),
                }
            })
            .collect();
        codes.dedup();
        assert_eq!((codes[0], codes.last()), (Some(Code::LIMIT_EXCEEDED), Some(&wanted)));
        assert!(codes.iter().all(|code| [wanted, Some(Code::LIMIT_EXCEEDED)].contains(code)));
    }
}

#[test]
fn a_full_set_is_unchanged_and_moves_to_larger_memory() {
    let declaration = declaring(LIST);
    let fits = (21..1024).position(|len| {
        let mut small = ToolSet::new(vec![0xff; len]);
        small.add_name(None, "g").unwrap();
        let Err(error) = small.add(&declaration) else { return true };
        assert!(error.is_full() && !small.declares(&f("{}")));
        assert!(ToolSet::new([0; 20]).resume_from(&small).unwrap_err().is_full());
        let mut large = ToolSet::growing();
        large.resume_from(&small).unwrap();
        large.add(&declaration).unwrap();
        assert_eq!(code(&large, ToolCall::new("id", "g", "{}")), "ok");
        assert_eq!(code(&large, f(r#"{"v":[4]}"#)), "INVALID_ARGS");
        false
    });
    assert!(fits.is_some_and(|refusals| refusals > LIST.len()));
}

#[test]
fn nothing_is_allocated() {
    let declaration = declaring(LIST);
    let count = allocations(|| {
        let (mut tools, mut workspace) = (ToolSet::new([0; 1024]), [0; 1024]);
        tools.add(&declaration).unwrap();
        assert!(tools.add(r#"[{"name":"g","parameters":1}]"#).is_err());
        let verdict = Verdict::Runnable(f(r#"{"v":[3,3]}"#)).against(&tools, &mut workspace);
        assert!(matches!(verdict, Verdict::Rejected(why) if why.code == Code::INVALID_ARGS));
    });
    assert_eq!(count, 0);
}

fn too_long() -> Option<(String, String)> {
    Some(("LIMIT_EXCEEDED".into(), "Error: the arguments would take too long to check".into()))
}

/// Each `minLength` takes 255 steps here, and its 16 bytes add 64 to a budget of about 195,700.
#[test]
fn the_budget_is_as_the_manual_says() {
    let arguments = format!(r#"{{"v":"{}"}}"#, "x".repeat(1000));
    for (count, wanted) in [(1020, None), (1030, too_long())] {
        let all = joined(count, |_| r#"{"minLength":0}"#.into());
        let tools = tools(&declaring(&format!(r#"{{"properties":{{"v":{{"allOf":[{all}]}}}}}}"#)));
        assert_eq!(judge(&tools, f(&arguments)), wanted);
    }
}

#[test]
fn no_step_is_spent_in_vain() {
    let (number, text) = ("7".repeat(3000), format!("\"{}\"", "x".repeat(4000)));
    let settled = joined(600, |_| r#"{"const":0,"minLength":0}"#.into());
    for (schema, value) in [
        (format!(r#"{{"const":{number},"maximum":{number}}}"#), &number),
        (format!(r#"{{"anyOf":[{settled},true]}}"#), &text),
        (r##"{"anyOf":[true,{"$ref":"#/properties/v"}]}"##.into(), &text),
    ] {
        let tools = tools(&declaring(&format!(r#"{{"properties":{{"v":{schema}}}}}"#)));
        assert_eq!(code(&tools, f(&format!(r#"{{"v":{value}}}"#))), "ok", "{schema:.60}");
    }
}

#[test]
fn a_thousand_subschemas_may_be_open_in_a_modest_workspace() {
    assert!(Verdict::Runnable(f("{}")).workspace_len() < 32 << 10);
    for (count, wanted) in [(1020, None), (1030, too_long())] {
        let chain = joined(count, |n| format!(r##"{{"$ref":"#/chain/{}"}}"##, n + 1));
        let tools =
            tools(&declaring(&format!(r##"{{"$ref":"#/chain/0","chain":[{chain},{{}}]}}"##)));
        assert_eq!(judge(&tools, f("{}")), wanted);
    }
}
