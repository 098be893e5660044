//! The decoder of `bedrock-converse`.
#![no_main]

use chunkfold::Format;
use chunkfold_fuzz::frames;

libfuzzer_sys::fuzz_target!(|data: &[u8]| frames::check(Format::BedrockConverse, data));
