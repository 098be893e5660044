#![no_main]
use chunkfold::{Format, Growing, Stream, arbitrary::Body};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let body = Body::new(Format::OpenAiChat, data).unwrap();
    let mut stream = Stream::new(Growing::default());
    my_adapter::translate(body.pieces(), |chunk| drop(stream.push(&chunk)));
    stream.end();
    body.check(&stream).unwrap();
});
