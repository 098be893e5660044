//! State that is found broken asserts in a debug build, and fails the stream in a release build.

use chunkfold::{Buffer, ByteStream, Code, Format, Growing};
use serde_json::json;

use crate::write::{block_delta, block_start, message};

/// A clone of it holds other bytes, which the contract of a buffer allows.
struct Forgetful(Vec<u8>);

impl Clone for Forgetful {
    fn clone(&self) -> Self {
        Self(vec![0x77; self.0.len()])
    }
}

// SAFETY: both methods show the same bytes, and a clone has its own.
unsafe impl Buffer for Forgetful {
    fn bytes(&self) -> &[u8] {
        &self.0
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

#[test]
#[cfg_attr(debug_assertions, should_panic)]
fn a_decoder_whose_memory_was_spoiled_hands_out_no_call() {
    let call = block_start(0, json!({ "type": "tool_use", "id": "a", "name": "f" }));
    let arguments = block_delta(0, json!({ "partial_json": "{\"a\":1}" }));
    let body = message(json!([call, arguments]), "tool_use");
    let (start, rest) = body.split_at(body.find(r#"data: {"delta":{"stop_reason"#).unwrap());
    let mut stream =
        ByteStream::new(Format::Anthropic, Growing::default(), Forgetful(vec![0; 4096]));
    stream.feed(start.as_bytes()).unwrap();

    let mut spoiled = stream.clone();
    let _ = spoiled.feed(rest.as_bytes());
    spoiled.end();
    // In a debug build, only the library may panic.
    if cfg!(not(debug_assertions)) {
        assert_eq!(spoiled.outcome().failure().map(|it| it.code), Some(Code::INVARIANT));
    }
}
