//! Writes one of AWS's frames.

use alloc::vec::Vec;

/// `rotation` orders the headers. A name that ends in `Exception` makes it one.
pub(super) fn frame(name: &str, payload: &str, rotation: usize) -> Vec<u8> {
    let (key, kind) = match name.ends_with("Exception") {
        true => (":exception-type", "exception"),
        false => (":event-type", "event"),
    };
    let mut headers = [(key, name), (":content-type", "application/json"), (":message-type", kind)];
    headers.rotate_left(rotation % 3);
    let header = |(name, value): (&str, &str)| {
        [&[name.len() as u8], name.as_bytes(), &[7, 0, value.len() as u8], value.as_bytes()]
            .concat()
    };
    let headers = headers.map(header).concat();
    let lengths = [16 + headers.len() + payload.len(), headers.len()];
    let mut frame = lengths.map(|len| (len as u32).to_be_bytes()).concat();
    for part in [&[][..], &[&headers, payload.as_bytes()].concat()] {
        frame.extend(part);
        frame.extend(crc32fast::hash(&frame).to_be_bytes());
    }
    frame
}
