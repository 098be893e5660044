//! The decoder of `cohere`.
#![no_main]

use chunkfold::Format;
use chunkfold_fuzz::dialect;

libfuzzer_sys::fuzz_target!(|data: &[u8]| dialect::check(Format::Cohere, data));
