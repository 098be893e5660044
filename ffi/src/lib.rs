//! The C ABI of chunkfold. `include/chunkfold.h` is generated from this crate, and states the
//! conventions that every function keeps.

#![no_std]
#![allow(non_camel_case_types)]
// The header's conventions are the one safety contract of every function.
#![allow(clippy::missing_safety_doc)]
#![warn(missing_docs, unreachable_pub, clippy::undocumented_unsafe_blocks)]
#![warn(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

// Tests always unwind, and unwinding needs std. What cargo-c installs goes without it, as the std
// in an optimised archive clashes with that of any other Rust archive in the same program.
#[cfg(any(all(feature = "std", not(cargo_c)), panic = "unwind"))]
extern crate std;
#[cfg(not(any(all(feature = "std", not(cargo_c)), panic = "unwind")))]
/// cbindgen:ignore
mod panic;

// What every function stands on.
mod args;
/// cbindgen:ignore
mod growable;
mod handle;
#[cfg(chunkfold_js)]
/// cbindgen:ignore
mod js;
#[cfg(any(feature = "turn", feature = "translate"))]
mod losses;
mod status;
#[cfg(not(chunkfold_js))]
mod trailing;
#[cfg(chunkfold_js)]
mod trailing {
    pub(crate) use crate::js::{Hosted as Trailing, Hosted as TrailingScratch};
}
mod types;
#[cfg(any(feature = "store", feature = "turn"))]
mod writing;

pub use handle::{CHUNKFOLD_VERSION, chunkfold_alignment, chunkfold_config, chunkfold_version};
pub use status::*;
pub use types::*;

// The handles.
mod checker;
mod decoder;
#[cfg(feature = "translate")]
mod gateway;
#[cfg(feature = "markup")]
mod markup;
#[cfg(feature = "store")]
mod saver;
mod stream;
#[cfg(feature = "tools")]
mod tools;
#[cfg(feature = "turn")]
mod turn;

pub use checker::*;
pub use decoder::*;
#[cfg(feature = "translate")]
pub use gateway::*;
#[cfg(feature = "markup")]
pub use markup::*;
#[cfg(feature = "store")]
pub use saver::*;
pub use stream::*;
#[cfg(feature = "tools")]
pub use tools::*;
#[cfg(feature = "turn")]
pub use turn::*;

// What needs no handle.
mod failures;

pub use failures::*;
