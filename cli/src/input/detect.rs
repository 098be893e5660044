//! Tells how to read a file from its first events.

use std::io::BufRead;

use anyhow::{Context, bail};
use chunkfold::{Detected, Format};

use super::head::{BOM, Head};
use super::peek;
use super::rows::Rows;

/// How to read a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// In the format that its first events show.
    Auto,
    /// Likewise, or as a stored message.
    AutoOrStored,
    /// As a DeepSeek Harness log.
    Log,
    /// As chunk JSON, or as a provider's body.
    Body(Format),
}

/// What the `type` of a log's row may be, and what it may begin with.
const LOG_TYPES: [&str; 4] = ["session", "text-chunks", "reasoning-chunks", "tool-call-chunks"];
const LOG_FAMILIES: [&str; 3] = ["assistant/", "turn/", "step/"];

const ENCODINGS: [(&[u8], &str); 3] = [
    (b"\xff\xfe", "is UTF-16; save it as UTF-8"),
    (b"\xfe\xff", "is UTF-16; save it as UTF-8"),
    (b"\x1f\x8b", "is in gzip; unpack it, or give curl --compressed"),
];

/// The body of an error status may hold anything, as any dialect fails on it in the same way.
pub fn reading(
    head: &mut Head<impl BufRead>,
    asked: Reading,
    is_error: bool,
) -> anyhow::Result<Reading> {
    if is_error {
        return Ok(Reading::Body(Format::OpenAiChat));
    }
    if let Some((_, cause)) = ENCODINGS.iter().find(|(magic, _)| head.starts_with(magic)) {
        bail!(*cause);
    }
    loop {
        // What shows first decides, so that it does not matter how the file arrives.
        let log_sign = first_log_sign(head.seen());
        let before = &head.seen()[..log_sign.unwrap_or(head.seen().len())];
        match Format::detect(before, head.is_whole() && log_sign.is_none()) {
            Detected::Format(format) => return Ok(Reading::Body(format)),
            Detected::NeedsInput | Detected::Unknown if log_sign.is_some() => {
                return Ok(Reading::Log);
            }
            Detected::NeedsInput => head.look_further(),
            Detected::Unknown if asked == Reading::AutoOrStored && is_object(head.seen()) => {
                return Ok(Reading::Body(Format::Chunks));
            }
            detected => {
                let why = "cannot tell the format, as it has no known event; name one with --from";
                return detected.format().map(Reading::Body).context(why);
            }
        }
    }
}

fn is_object(seen: &[u8]) -> bool {
    seen.strip_prefix(BOM).unwrap_or(seen).trim_ascii_start().starts_with(b"{")
}

/// Whether the file begins as `{"log":{`, however that is spaced or spelled.
pub fn is_har(head: &mut Head<impl BufRead>) -> bool {
    const MOST_BYTES: usize = 256;
    let mut look = || {
        let start = head.first_mark(MOST_BYTES).filter(|&at| head.has_at(at, b"{"))?;
        let colon = head.find(start, MOST_BYTES, |byte| byte == b':')?;
        peek::members(&head.seen()[start..], |key, _| Some(key == "log")).filter(|&is| is)?;
        let value = head.find(colon + 1, MOST_BYTES, |byte| !byte.is_ascii_whitespace())?;
        Some(head.has_at(value, b"{"))
    };
    look() == Some(true)
}

/// The place of the byte that completes the first type that only a log's row has.
fn first_log_sign(seen: &[u8]) -> Option<usize> {
    let is_log_type = |name: &str| {
        LOG_TYPES.contains(&name) || LOG_FAMILIES.iter().any(|family| name.starts_with(family))
    };
    let is_log_row = |row: &[u8]| peek::members(row, |_, name| name.map(is_log_type)) == Some(true);
    let mut rest = seen;
    loop {
        let mut rows = Rows::new(&mut rest, seen.len());
        rows.advance().ok()??;
        let row = rows.text;
        if is_log_row(&row) {
            let at = Vec::from_iter(0..row.len()).partition_point(|&at| !is_log_row(&row[..=at]));
            return Some(seen.len() - rest.len() - row.len() + at);
        }
    }
}
