//! The checker, the assembler and the stream, fed typed chunks.
#![cfg(all(feature = "alloc", feature = "json"))]

mod allocations;
mod assembler;
#[path = "../counting/mod.rs"]
mod counting;
mod generate;
mod imports;
mod layers;
mod limits;
#[path = "../model/mod.rs"]
mod model;
mod namespace;
mod outcome;
mod properties;
mod rules;
mod saving;
mod shorthand;
mod storage;
mod stored;
mod writing;
