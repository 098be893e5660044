//! The C ABI, as C programs see it.
#![cfg(all(feature = "std", feature = "json"))]

mod header;
mod languages;
mod misuse;
mod programs;
mod released;
mod support;
