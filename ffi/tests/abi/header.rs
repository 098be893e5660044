use std::fs;
use std::process::Command;

use crate::support::{WARNINGS, header, root, succeed};

#[test]
fn the_header_is_what_cbindgen_generates() {
    let config = cbindgen::Config::from_file(root().join("ffi/cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config);
    let mut generated = Vec::new();
    builder.with_src(root().join("ffi/src/lib.rs")).generate().unwrap().write(&mut generated);
    if std::env::var_os("UPDATE_HEADER").is_some() {
        fs::write(root().join("include/chunkfold.h"), &generated).unwrap();
    }
    let renew = "UPDATE_HEADER=1 cargo test -p chunkfold-ffi header";
    assert!(generated == header().as_bytes(), "include/chunkfold.h has drifted; run: {renew}");
}

#[test]
fn the_header_is_clean_as_freestanding_c99() {
    let flags = ["-std=c99", "-ffreestanding", "-Wconversion", "-fsyntax-only", "-xc", "-"];
    let mut compiler = Command::new("cc");
    compiler.args(WARNINGS).args(flags);
    succeed(compiler.stdin(fs::File::open(root().join("include/chunkfold.h")).unwrap()));
}

#[test]
fn the_header_has_every_name_that_rust_has() {
    let sources =
        [("TYPE", "src/block.rs"), ("FINISH", "src/chunk.rs"), ("CODE", "src/failure/code.rs")];
    let header = header();
    for (prefix, path) in sources {
        let source = fs::read_to_string(root().join(path)).unwrap();
        let constants = source.lines().filter_map(|line| line.trim().strip_suffix("\","));
        let wanted: Vec<_> = constants
            .filter_map(|line| line.split_once(" = \""))
            .map(|(name, text)| format!("#define CHUNKFOLD_{prefix}_{name} \"{text}\""))
            .collect();
        let start = format!("#define CHUNKFOLD_{prefix}_");
        let defined: Vec<_> = header.lines().filter(|line| line.starts_with(&start)).collect();
        assert!(!wanted.is_empty());
        assert_eq!(defined, wanted);
    }
}

#[test]
fn the_version_is_the_package_s() {
    let [major, minor] = [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR")]
        .map(|part| part.parse::<u32>().unwrap());
    assert_eq!(chunkfold_ffi::chunkfold_version(), major << 16 | minor);
}
