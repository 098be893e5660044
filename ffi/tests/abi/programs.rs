//! Runs the C example, and the tests that are written in C.

use crate::support::{c_program, succeed};

#[test]
fn the_typed_example_prints_the_blocks_and_the_runnable_call() {
    let printed = succeed(&mut c_program("ffi/examples/c/typed.c"));
    assert_eq!(printed, "Let me look.\nrun ls with {\"path\":\"/tmp\"}\n");
}

#[test]
fn a_stream_works_from_c() {
    succeed(&mut c_program("ffi/tests/c/stream.c"));
}

#[test]
fn a_checker_works_from_c() {
    succeed(&mut c_program("ffi/tests/c/checker.c"));
}

#[test]
fn hostile_errors_chains_and_tool_failures_work_from_c() {
    succeed(&mut c_program("ffi/tests/c/errors.c"));
}

#[test]
fn classifying_and_retrying_work_from_c() {
    succeed(&mut c_program("ffi/tests/c/routing.c"));
}
