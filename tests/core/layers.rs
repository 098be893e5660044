//! Holds the source to the layers of ARCHITECTURE.md, and keeps it free of import circles.

use std::fs;
use std::path::Path;

use crate::imports::{Crate, circles};

/// Top to bottom, each with whether its modules may import one another.
const LAYERS: [(&[&str], bool); 9] = [
    (
        &[
            "block",
            "chunk",
            "delta",
            "failure",
            "usage",
            "text",
            "digest",
            "division",
            "invariant",
            "keep",
            "markup",
        ],
        true,
    ),
    (&["json", "classify", "error", "retry", "toolset"], true),
    (&["storage"], true),
    (&["wire"], true),
    (&["check", "assemble", "decode"], false),
    (&["encode"], true),
    (&["stream", "detect"], true),
    (&["translate", "relay"], false),
    (&["arbitrary"], true),
];

fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

fn layer(module: &str) -> usize {
    let found = LAYERS.iter().position(|(modules, _)| modules.contains(&module));
    found.unwrap_or_else(|| panic!("`{module}` is in no layer"))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The modules behind what follows `crate::`, which may be names that the root exports.
fn modules(path: &str) -> impl Iterator<Item = &str> {
    let list = path.strip_prefix('{').map(|list| list.split_once('}').unwrap().0);
    words(list.unwrap_or(path)).take(list.map_or(1, |_| usize::MAX)).map(|name| {
        let exports = include_str!("../../src/lib.rs").split("pub use ").skip(1);
        let mut exports = exports.map(|rest| rest.split_once(';').unwrap().0);
        let export = exports.find(|export| words(export).any(|word| word == name));
        export.and_then(|export| words(export).next()).unwrap_or(name)
    })
}

#[test]
fn a_layer_imports_only_from_those_above_it() {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap();
    for path in entries.map(|entry| entry.unwrap().path()) {
        let module = path.file_stem().unwrap().to_str().unwrap();
        // The root names every layer, and the last layer may use them all.
        if module == "lib" || layer(module) == LAYERS.len() - 1 {
            continue;
        }
        let source = source(&path);
        let code: String =
            source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        for used in code.split("crate::").skip(1).flat_map(modules) {
            let (own, other) = (layer(module), layer(used));
            let allowed = used == module || other < own || (other == own && LAYERS[own].1);
            assert!(allowed, "{module} imports from {used}");
        }
    }
}

#[test]
fn a_room_of_the_wire_imports_only_from_those_before_it() {
    let rooms = [
        "scratch",
        "frame",
        "event",
        "op",
        "markup",
        "builder",
        "chunk_json",
        "id_rule",
        "spelling",
        "turn",
        "dialect",
    ];
    let room = |module: &str| {
        let name = module.strip_prefix("wire/")?.split('/').next()?;
        (name != "mod").then(|| rooms.iter().position(|room| *room == name).expect(name))
    };
    let (graph, mut checked) =
        (Crate::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).graph(), 0);
    for (module, imports) in &graph {
        for import in imports {
            let Some((own, other)) = room(module).zip(room(import)) else { continue };
            let is_rule = module.ends_with("/decode") || module.ends_with("/schema");
            let is_hidden = is_rule && ["scratch", "builder"].contains(&rooms[other]);
            assert!(other <= own && !is_hidden, "{module} imports from {import}");
            checked += 1;
        }
    }
    assert!(checked > 50, "few imports were found");
}

#[test]
fn the_tool_set_imports_only_json_and_the_vocabulary() {
    let source = source(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src/toolset")));
    let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    for used in code.split("crate::").skip(1).flat_map(modules) {
        assert!(used == "json" || layer(used) == 0, "toolset imports from {used}");
    }
}

#[test]
fn no_file_imports_itself_by_way_of_others() {
    for folder in ["src", "cli/src", "ffi/src"] {
        let graph = Crate::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).graph();

        assert!(graph.values().flatten().count() > 50, "few imports were found in {folder}");
        assert_eq!(circles(&graph), [""; 0], "in {folder}");
    }
}

#[test]
fn a_circle_is_found_however_it_is_spelled() {
    let ways_back = [
        ("use super::one::One;", true),
        ("use super::{one::{self, One as Other}};", true),
        ("use crate::One;", true),
        ("use crate::room::*; fn f(_: One) {}", true),
        ("fn f() { super::one::make::<u8>() }", true),
        ("use crate::room::*; fn f() {}", false),
        ("// use super::One;\nconst A: &str = \"\\\" super::One\";", false),
    ];
    for (way_back, is_circle) in ways_back {
        let mut sample = Crate::default();
        sample.add("lib", "mod room; pub use room::One;");
        sample.add("room/mod", "mod one; mod two; pub use one::*; pub(crate) use two::Two;");
        sample.add("room/one", "use super::Two; pub struct One(Two);");
        sample.add("room/two", &format!("pub struct Two; {way_back}"));
        assert_eq!(circles(&sample.graph()).len(), if is_circle { 2 } else { 0 }, "{way_back}");
    }
}
