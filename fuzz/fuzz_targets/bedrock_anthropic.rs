//! The decoder of `bedrock-anthropic`.
#![no_main]

use chunkfold::Format;
use chunkfold_fuzz::frames;

libfuzzer_sys::fuzz_target!(|data: &[u8]| frames::check(Format::BedrockAnthropic, data));
