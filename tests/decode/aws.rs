//! Short ways to write and to read AWS's frames. The gateway's tests share this file.

use base64::prelude::*;
use serde_json::{Value, json};

pub fn crc(bytes: &[u8]) -> [u8; 4] {
    crc32fast::hash(bytes).to_be_bytes()
}

pub fn header(name: &str, value: &str) -> Vec<u8> {
    let len = (value.len() as u16).to_be_bytes();
    [&[name.len() as u8], name.as_bytes(), &[7], &len, value.as_bytes()].concat()
}

pub fn prelude(total: usize, headers: usize) -> Vec<u8> {
    let lengths = [total, headers].map(|len| (len as u32).to_be_bytes()).concat();
    [&lengths[..], &crc(&lengths)].concat()
}

pub fn frame(headers: &[Vec<u8>], payload: &str) -> Vec<u8> {
    let headers = headers.concat();
    let start = prelude(16 + headers.len() + payload.len(), headers.len());
    let summed = [&start, &headers, payload.as_bytes()].concat();
    [&summed[..], &crc(&summed)].concat()
}

pub fn event(name: &str, payload: impl ToString) -> Vec<u8> {
    frame(&[header(":event-type", name), header(":message-type", "event")], &payload.to_string())
}

pub fn exception(name: &str, payload: &str) -> Vec<u8> {
    frame(&[header(":exception-type", name), header(":message-type", "exception")], payload)
}

pub fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn chunk(inner: &Value) -> Vec<u8> {
    event("chunk", json!({ "bytes": base64(inner.to_string().as_bytes()) }))
}

/// The frames of a body, each of which must be whole and sound.
pub fn frames(mut body: &[u8]) -> Vec<&[u8]> {
    let mut all = Vec::new();
    while let Some(len) = body.first_chunk() {
        let frame = body.split_off(..u32::from_be_bytes(*len) as usize).unwrap();
        let (summed, sum) = frame.split_at(frame.len() - 4);
        assert_eq!((&crc(&frame[..8])[..], &crc(summed)[..]), (&frame[8..12], sum));
        all.push(frame);
    }
    assert!(body.is_empty());
    all
}
