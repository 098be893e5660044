//! The decoder of `openai-responses`.
#![no_main]

use chunkfold::Format;
use chunkfold_fuzz::dialect;

libfuzzer_sys::fuzz_target!(|data: &[u8]| dialect::check(Format::OpenAiResponses, data));
