//! Calls every function of the header with each bad value that its parameters can take. The calls
//! are generated from the header, so a new function is covered at once, and a new type of
//! parameter fails the test until it has a row here.

use std::fmt::Write;

use crate::support::{c_program, header, scratch, succeed};

/// A C expression, and the end of the name of the status that it must give.
type Bad = (String, &'static str);

/// Functions that return no status. `misuse.h` checks them by hand.
const INFALLIBLE: [&str; 3] =
    ["chunkfold_version", "chunkfold_alignment", "chunkfold_status_message"];

/// The pointers that the header lets be NULL, as (end of the function's name, parameter).
const NULLABLE: [(&str, &str); 7] = [
    ("_outcome", "failure"),
    ("_stream_finish", "failure"),
    ("_push_finish", "failure"),
    ("_feed", "taken"),
    ("_validate_failure", "invalid"),
    ("_validate_retry_policy", "invalid"),
    ("_retry_delay_ms", "policy"),
];

const HANDLES: &[&str] =
    &["stream", "checker", "decoder", "tools", "saver", "turn", "translator", "relay"];

/// Text that may hold any bytes.
const ANY_BYTES: [(&str, &str); 3] =
    [("_retry_after_ms", "header"), ("_delta", "text"), ("_delta", "arguments")];

struct Function {
    name: String,
    /// Each as its type and its name.
    parameters: Vec<(String, String)>,
}

fn functions() -> Vec<Function> {
    let header = header();
    let code: String = header
        .split("/*")
        .map(|part| part.split_once("*/").map_or(part, |(_, code)| code))
        .collect();
    let code: Vec<_> = code
        .lines()
        .filter(|line| !line.trim().starts_with(['#', '}', '/']) && !line.starts_with("extern"))
        .collect();
    let code = code.join(" ");
    let declarations = code[..code.find("static inline").unwrap()].split(';');
    let parse = |declaration: &str| {
        let (start, parameters) = declaration.strip_suffix(')')?.rsplit_once('(')?;
        let parameter = |text: &str| {
            let (kind, name) = text.split_at(text.rfind([' ', '*'])? + 1);
            Some((kind.replace("struct ", "").trim().to_owned(), name.to_owned()))
        };
        let name = start.rsplit([' ', '*']).next()?.to_owned();
        Some(Function { name, parameters: parameters.split(',').filter_map(parameter).collect() })
    };
    declarations.filter_map(parse).collect()
}

/// A good value for a parameter, and the bad ones.
fn values(function: &Function, kind: &str, name: &str) -> (String, Vec<Bad>) {
    let listed = |list: &[(&str, &str)]| {
        list.iter().any(|(end, of)| function.name.ends_with(end) && *of == name)
    };
    let bad = |rows: &[(&str, &'static str)]| {
        rows.iter().map(|(value, status)| (value.to_string(), *status)).collect()
    };
    let Some(target) =
        kind.trim_start_matches("const ").strip_suffix(" *").or(kind.strip_suffix("*"))
    else {
        return match (kind, name) {
            ("chunkfold_str", _) => {
                let mut bad: Vec<_> =
                    bad(&[("view(NULL, 1)", "NULL"), ("view(\"\", SIZE_MAX)", "SIZE")]);
                bad.extend((!listed(&ANY_BYTES)).then(|| ("S(\"\\xff\")".into(), "UTF8")));
                bad.extend((name == "rule").then(|| ("S(\"no-such-rule\")".into(), "ENUM")));
                bad.extend((name == "json").then(|| ("S(\"[\")".into(), "FIELD")));
                let good = match name {
                    "rule" => "repeated-usage",
                    "json" => "[]",
                    _ => "error",
                };
                (format!("S({good:?})"), bad)
            }
            ("chunkfold_guard" | "chunkfold_keep" | "chunkfold_markup" | "chunkfold_preset", _) => {
                ("0".into(), bad(&[("999", "ENUM"), ("UINT32_MAX", "ENUM")]))
            }
            (_, "fallback") => ("CHUNKFOLD_FORMAT_ANTHROPIC".into(), bad(&[("999", "ENUM")])),
            (_, "to") => (
                "CHUNKFOLD_FORMAT_ANTHROPIC".into(),
                bad(&[("999", "ENUM"), ("0", "FORMAT"), ("CHUNKFOLD_FORMAT_CHUNKS", "FORMAT")]),
            ),
            (_, "version") => {
                let versions = ["0", "CHUNKFOLD_VERSION + 1", "CHUNKFOLD_VERSION + 65536"];
                ("CHUNKFOLD_VERSION".into(), bad(&versions.map(|version| (version, "VERSION"))))
            }
            (_, "memory_len") => {
                ("sizeof spare".into(), bad(&[("0", "SIZE"), ("64", "SIZE"), ("SIZE_MAX", "SIZE")]))
            }
            (_, "capacity") => ("sizeof good.buffer".into(), bad(&[("SIZE_MAX", "SIZE")])),
            (_, "len" | "count") => ("1".into(), bad(&[("SIZE_MAX", "SIZE")])),
            (
                _,
                "index" | "position" | "format" | "is_whole" | "is_error" | "now_unix_ms"
                | "created" | "stalls" | "reads_on" | "hands_on" | "cancelled" | "retries_so_far"
                | "random" | "outcome",
            ) => ("0".into(), vec![]),
            _ => panic!("{}: no row covers `{kind} {name}`", function.name),
        };
    };

    let mut bad: Vec<Bad> =
        (!listed(&NULLABLE)).then(|| ("NULL".into(), "NULL")).into_iter().collect();
    let short_name = target.trim_start_matches("chunkfold_");
    let is_handle = HANDLES.contains(&short_name);
    let good = match (short_name, name) {
        _ if is_handle => {
            let other = if short_name == "stream" { "checker" } else { "stream" };
            bad.extend(
                ["blank(0)", "blank(0xaa)", &format!("(void *){other}[1]")]
                    .map(|value| (value.into(), "HANDLE")),
            );
            bad.extend((name == "from").then(|| (format!("{short_name}[0]"), "OVERLAP")));
            format!("{short_name}[{}]", usize::from(name == "from"))
        }
        ("void", "memory") => "spare".into(),
        ("void" | "char", _) => format!("good.{name}"),
        ("str", "violations") => "good.violations".into(),
        (
            "str" | "size_t" | "int64_t" | "uint64_t" | "uint16_t" | "uint8_t" | "outcome"
            | "format" | "markup",
            _,
        ) => "number()".into(),
        _ if target.ends_with('*') => "number()".into(),
        // Any other is a struct, which `misuse.h` must have for the program to compile.
        _ => {
            bad.extend(
                ["0", "1 << 20"]
                    .map(|size| (format!("resized(&good.{short_name}, {size})"), "SIZE")),
            );
            if kind.starts_with("const")
                && ["chunk", "config", "retry_policy"].contains(&short_name)
            {
                bad.push((format!("&bad_enum.{short_name}"), "ENUM"));
            }
            let is_writer = ["chunkfold_turn_", "chunkfold_relay_"]
                .iter()
                .any(|it| function.name.starts_with(it));
            format!(
                "&good.{}{short_name}",
                if is_writer && short_name == "config" { "turn_" } else { "" }
            )
        }
    };
    if !matches!((target, name), ("char" | "uint8_t", _) | ("void", "bytes")) {
        bad.push((format!("misaligned({good})"), "MISALIGNED"));
    }
    let receiver = &function.parameters[0].1;
    if !is_handle && HANDLES.contains(&&**receiver) {
        bad.push((format!("inside({receiver}[0])"), "OVERLAP"));
    }
    (good, bad)
}

#[test]
fn every_function_answers_every_mistake_with_its_status() {
    let functions = functions();
    let exported = header()
        .lines()
        .filter(|line| !line.starts_with([' ', '#', '/', 's']) || line.starts_with("size_t"))
        .filter(|line| line.contains("chunkfold_") && line.contains('('))
        .count();
    assert_eq!(functions.len(), exported, "the header was misread");

    let mut source =
        String::from("#include \"misuse.h\"\nint main(void) {\n  check_the_infallible();\n");
    for function in functions.iter().filter(|function| !INFALLIBLE.contains(&&*function.name)) {
        let values: Vec<_> =
            function.parameters.iter().map(|(kind, name)| values(function, kind, name)).collect();
        let good: Vec<_> = values.iter().map(|(good, _)| good.as_str()).collect();
        let name = &function.name;
        assert!(values.iter().any(|(_, bad)| !bad.is_empty()), "{name} is not covered");
        writeln!(source, "  ACCEPTS({name}({}));", good.join(", ")).unwrap();
        for (at, (_, bad)) in values.iter().enumerate() {
            for (value, status) in bad {
                let mut arguments = good.clone();
                arguments[at] = value;
                writeln!(
                    source,
                    "  REFUSES({name}({}), CHUNKFOLD_ERR_{status});",
                    arguments.join(", ")
                )
                .unwrap();
                if ["_push", "_feed", "_step", "_load", "_fail"]
                    .iter()
                    .any(|verb| name.starts_with(&format!("chunkfold_stream{verb}")))
                    && at > 0
                {
                    source += "  CHECK(turned_out(stream[0], CHUNKFOLD_OUTCOME_FAILED, \"INVARIANT\"));\n";
                }
            }
        }
    }
    source += "  return failures != 0;\n}\n";
    let path = scratch().join("misuse.c");
    std::fs::write(&path, source).unwrap();
    succeed(&mut c_program(path));
}
