//! A program built with the first release's header, run with later libraries.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{LIBRARY, compile, root, scratch, static_library, succeed};

const RELEASED: &str = "ffi/tests/released";

/// Copies the sources, and ends each of the first header's structs with one more field.
/// Gives how many it found.
fn copy_grown(from: &Path, to: &Path, header: &str) -> usize {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        let names = fs::read_dir(from).unwrap().map(|entry| entry.unwrap().file_name());
        return names.map(|name| copy_grown(&from.join(&name), &to.join(&name), header)).sum();
    }
    let (mut source, mut count) = (fs::read_to_string(from).unwrap(), 0);
    for name in growable_structs(header) {
        if let Some(start) = source.find(&format!("pub struct {name} {{")) {
            let end = start + source[start..].find("\n}").unwrap();
            source.insert_str(end, "\n    /// Added later.\n    pub grown: [u64; 8],");
            count += 1;
        }
    }
    if fs::read_to_string(to).ok().as_ref() != Some(&source) {
        fs::write(to, source).unwrap();
    }
    count
}

fn growable_structs(header: &str) -> impl Iterator<Item = &str> {
    let structs = header.split("typedef struct ").filter_map(|rest| rest.split_once(" {\n"));
    let sized = structs.filter(|(_, fields)| fields.lines().nth(1) == Some("  size_t size;"));
    sized.map(|(name, _)| name)
}

fn grown_library() -> PathBuf {
    let header = fs::read_to_string(root().join(RELEASED).join("chunkfold.h")).unwrap();
    let package = scratch().join("grown");
    assert_eq!(copy_grown(&root().join("ffi/src"), &package.join("src"), &header), 17);

    let own = fs::read_to_string(root().join("ffi/Cargo.toml")).unwrap();
    let features = &own[own.find("[features]").unwrap()..own.find("[dev-dependencies]").unwrap()];
    let features = features.replace("\"..\"", &format!("'{}'", root().display()));
    let head = "[workspace]\n[package]\nname = 'grown'\nedition = '2024'\n";
    fs::write(package.join("Cargo.toml"), format!("{head}{features}")).unwrap();
    fs::copy(root().join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    static_library(&package, "grown")
}

fn run_with(library: &Path, name: &str) -> String {
    let source = root().join(RELEASED).join("program.c");
    succeed(&mut compile(&source, RELEASED, library, name))
}

#[test]
fn it_runs_with_this_library() {
    assert_eq!(run_with(&LIBRARY, "released"), "not grown\n");
}

#[test]
fn it_runs_with_a_library_whose_structs_have_all_grown() {
    assert_eq!(run_with(&grown_library(), "released-on-grown"), "grown\n");
}
