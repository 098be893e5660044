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

pub fn reading(head: &mut Head<impl BufRead>, asked: Reading) -> anyhow::Result<Reading> {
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
