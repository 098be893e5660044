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
fn sums_and_names_work_from_c() {
    succeed(&mut c_program("ffi/tests/c/accounting.c"));
}

#[test]
fn a_checker_works_from_c() {
    succeed(&mut c_program("ffi/tests/c/checker.c"));
}

#[test]
fn a_tool_set_works_from_c() {
    succeed(&mut c_program("ffi/tests/c/tools.c"));
}

#[test]
fn saving_loading_and_turns_work_from_c() {
    succeed(&mut c_program("ffi/tests/c/writing.c"));
}

#[test]
fn markup_works_from_c() {
    succeed(&mut c_program("ffi/tests/c/markup.c"));
}

#[test]
fn messages_work_from_c() {
    succeed(&mut c_program("ffi/tests/c/messages.c"));
}

#[test]
fn gateways_work_from_c() {
    succeed(&mut c_program("ffi/tests/c/gateway.c"));
}

#[test]
fn hostile_errors_chains_and_tool_failures_work_from_c() {
    succeed(&mut c_program("ffi/tests/c/errors.c"));
}

#[test]
fn classifying_and_retrying_work_from_c() {
    succeed(&mut c_program("ffi/tests/c/routing.c"));
}

#[test]
fn fed_bytes_and_the_decoder_work_from_c() {
    succeed(&mut c_program("ffi/tests/c/bytes.c"));
}

#[test]
fn the_growing_example_reads_a_reply_that_outgrows_its_first_memory() {
    assert_eq!(succeed(&mut c_program("ffi/examples/c/growing.c")), "completed\n");
}
