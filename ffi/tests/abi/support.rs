//! Builds the static library, and C programs against it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub const WARNINGS: [&str; 4] = ["-Wall", "-Wextra", "-Werror", "-pedantic"];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn scratch() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

pub fn header() -> String {
    fs::read_to_string(root().join("include/chunkfold.h")).unwrap()
}

/// Gives the standard output of a command that must succeed.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}: {}\n{stdout}{stderr}", output.status);
    stdout.into()
}

pub static LIBRARY: LazyLock<PathBuf> =
    LazyLock::new(|| static_library(&root().join("ffi"), "chunkfold_ffi"));

pub fn static_library(package: &Path, name: &str) -> PathBuf {
    let target = scratch().join("staticlib");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["rustc", "--offline", "--crate-type", "staticlib", "--target-dir"]).arg(&target);
    succeed(cargo.current_dir(package));
    target.join(format!("debug/lib{name}.a"))
}

/// Compiles a C program, whose path is from the repository's root.
pub fn c_program(source: impl AsRef<Path>) -> Command {
    let source = root().join(source);
    compile(&source, "include", &LIBRARY, source.file_stem().unwrap().to_str().unwrap())
}

pub fn compile(source: &Path, header_folder: &str, library: &Path, name: &str) -> Command {
    let program = scratch().join(name);
    let mut compiler = Command::new("cc");
    compiler.args(["-std=c99", "-g"]).args(WARNINGS).arg("-I").arg(root().join(header_folder));
    compiler.arg("-I").arg(root().join("ffi/tests/c"));
    compiler.arg(source).arg(library).args(["-lpthread", "-ldl", "-lm", "-o"]).arg(&program);
    succeed(&mut compiler);
    Command::new(program)
}
