//! The dialects in AWS's frames, whose checksums would stop nearly every mutation at the door.

use chunkfold::Format;

use crate::aws::{base64, crc, event};
use crate::dialect;

/// As [`dialect::check`], but most frames get their checksums mended. And text gets frames: each
/// line is an event, whose type stands before its JSON.
pub fn check(format: Format, data: &[u8]) {
    match data {
        [0, ..] if !data.len().is_multiple_of(7) => dialect::check(format, &mended(data)),
        [b'a'..=b'z', ..] => dialect::check(format, &framed(format, data)),
        _ => dialect::check(format, data),
    }
}

fn mended(data: &[u8]) -> Vec<u8> {
    let mut body = data.to_vec();
    let mut rest = &mut body[..];
    while let Some(len @ 16..) = rest.first_chunk().map(|it| u32::from_be_bytes(*it) as usize)
        && let Some(frame) = rest.split_off_mut(..len)
    {
        for end in [8, len - 4] {
            let sum = crc(&frame[..end]);
            frame[end..end + 4].copy_from_slice(&sum);
        }
    }
    body
}

fn framed(format: Format, data: &[u8]) -> Vec<u8> {
    let frame = |line: &[u8]| {
        let (name, json) = line.split_at(line.iter().position(|&byte| byte == b'{')?);
        let name = String::from_utf8_lossy(&name[..name.len().min(99)]);
        Some(match format {
            Format::BedrockAnthropic => {
                event("chunk", format!(r#"{{"bytes":"{}"}}"#, base64(json)))
            }
            _ => event(&name, String::from_utf8_lossy(json)),
        })
    };
    data.split(|&byte| byte == b'\n').filter_map(frame).flatten().collect()
}
