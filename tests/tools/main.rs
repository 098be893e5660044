//! Calls, judged against the tools that were declared.
#![cfg(feature = "tools")]

#[path = "../counting/mod.rs"]
mod counting;
mod differential;
mod limits;
mod requests;
mod schemas;
mod support;
