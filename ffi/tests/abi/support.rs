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

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = scratch().join("staticlib");
    let build = ["rustc", "--offline", "--package", "chunkfold-ffi", "--crate-type", "staticlib"];
    succeed(Command::new(env!("CARGO")).args(build).arg("--target-dir").arg(&target));
    target.join("debug/libchunkfold_ffi.a")
});

/// Compiles a C program, whose path is from the repository's root.
pub fn c_program(source: impl AsRef<Path>) -> Command {
    let source = root().join(source);
    let program = scratch().join(source.file_stem().unwrap());
    let mut compiler = Command::new("cc");
    compiler.args(["-std=c99", "-g"]).args(WARNINGS).arg("-I").arg(root().join("include"));
    compiler.arg("-I").arg(root().join("ffi/tests/c"));
    compiler.arg(source).arg(&*LIBRARY).args(["-lpthread", "-ldl", "-lm", "-o"]).arg(&program);
    succeed(&mut compiler);
    Command::new(program)
}
