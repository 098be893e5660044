//! Any sequence of C calls, misuse included. Handles and buffers have their exact size on the heap,
//! so AddressSanitizer sees a step outside, and each handle has a twin that is driven from Rust.
#![no_main]
#![expect(unsafe_op_in_unsafe_fn, reason = "nearly every line calls C")]

mod caller;
mod failures;
mod parts;
mod stream;

use chunkfold::Format;
use chunkfold::arbitrary::{Body, Wild};
use chunkfold_ffi::chunkfold_config;
use libfuzzer_sys::arbitrary::{Result, Unstructured};

// SAFETY: every pointer that is given to C is valid, or is wrong in a way that C promises to detect.
libfuzzer_sys::fuzz_target!(|data: &[u8]| unsafe { run(data).unwrap_or(()) });

unsafe fn run(data: &[u8]) -> Result<()> {
    let (content, calls) = data.split_at(data.len() / 2);
    let calls = &mut Unstructured::new(calls);
    let number = calls.choose_index(Format::ALL.len())?;
    let format = Format::ALL[number];
    let config = chunkfold_config {
        format: number as u32 + 1,
        max_bytes: *calls.choose(&[4096, 0, 1, 40, 300])?,
        max_blocks: *calls.choose(&[32, 0, 1, 3])?,
        max_scratch: *calls.choose(&[8192, 0, 100, 768])?,
        ..caller::blank()
    };
    let Wild(chunks) = Unstructured::new(content).arbitrary()?;
    let body = Body::new(format, content);
    let json =
        || chunks.iter().flat_map(|it| chunkfold::WriteJson::to_json(&it)).collect::<String>();
    let bytes = body.map_or_else(|| json().into_bytes(), |body| body.bytes().to_vec());

    let (mut stream, mut decoder) =
        (stream::Pair::new(config, format), parts::DecoderPair::new(config, format));
    let mut checker = parts::CheckerPair::new(config);
    let (mut to_feed, mut to_decode) = (&bytes[..], &bytes[..]);
    let mut chunks = chunks.iter();
    while !calls.is_empty() {
        match calls.int_in_range(0..=15)? {
            0..=3 => stream.feed(calls, &mut to_feed)?,
            4..=6 => {
                if let Some(chunk) = chunks.next() {
                    stream.push(calls, chunk)?;
                    checker.push(chunk);
                }
            }
            7..=9 => stream.manage(calls)?,
            10 => stream.misuse(calls, &mut checker.handle)?,
            11 => stream.read_all(calls)?,
            12..=14 => decoder.call(calls, &mut to_decode)?,
            _ => failures::call(calls)?,
        }
        stream.assert_same_outcome();
    }
    stream.end();
    stream.read_all(calls)
}
