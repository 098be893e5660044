//! The decoder of `gemini-interactions`.
#![no_main]

use chunkfold::Format;
use chunkfold_fuzz::dialect;

libfuzzer_sys::fuzz_target!(|data: &[u8]| dialect::check(Format::GeminiInteractions, data));
