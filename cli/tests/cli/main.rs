//! The `chunkfold` command, run as its users run it.

#![cfg(unix)]

mod assemble;
mod check;
mod console;
mod decode;
mod detect;
mod explain;
mod fuzz;
mod gateway;
mod log;
mod manual;
mod markup;
#[cfg(target_os = "linux")]
mod memory;
mod misbehaviour;
mod recorded;
mod saved;
mod support;
mod terminal;
mod tools;
mod turn;
