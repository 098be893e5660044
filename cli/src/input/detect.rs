//! Tells how to read a file from its first events.

use std::io::BufRead;

use anyhow::{Context, bail};
use chunkfold::{Detected, Format};

use super::head::Head;
use super::peek;
use super::rows::Rows;

/// How to read a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// In the format that its first events show.
    Auto,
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
pub fn reading(head: &mut Head<impl BufRead>, is_error: bool) -> anyhow::Result<Reading> {
    if is_error {
        return Ok(Reading::Body(Format::OpenAiChat));
    }
    if let Some((_, cause)) = ENCODINGS.iter().find(|(magic, _)| head.starts_with(magic)) {
        bail!(*cause);
    }
    loop {
        let log_row = first_log_row(head.seen());
        let before = &head.seen()[..log_row.unwrap_or(head.seen().len())];
        match Format::detect(before, head.is_whole()) {
            Detected::Format(format) => return Ok(Reading::Body(format)),
            _ if log_row.is_some() => return Ok(Reading::Log),
            Detected::NeedsInput => head.look_further(),
            detected => {
                let why = "cannot tell the format, as it has no known event; name one with --from";
                return detected.format().map(Reading::Body).context(why);
            }
        }
    }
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

/// How many bytes come before the first row that only a log has.
fn first_log_row(seen: &[u8]) -> Option<usize> {
    let is_log_type = |name: &str| {
        LOG_TYPES.contains(&name) || LOG_FAMILIES.iter().any(|family| name.starts_with(family))
    };
    let mut rest = seen;
    loop {
        let before = seen.len() - rest.len();
        let mut rows = Rows::new(&mut rest, seen.len());
        rows.advance().ok()??;
        if peek::members(&rows.text, |_, name| name.map(is_log_type)) == Some(true) {
            return Some(before);
        }
    }
}
