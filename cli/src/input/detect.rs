//! Tells a file's format from its first events.

use std::io::{self, BufRead, Read};

use anyhow::bail;
use chunkfold::Format::{Anthropic, Chunks, Gemini, OpenAiChat, OpenAiResponses};

use super::Reading::{self, Body, Log};
use super::head::Head;
use super::{BOM, peek};

/// Every dialect fails in the same way on an error, a web page or nothing.
const ANY_DIALECT: Reading = Body(OpenAiChat);

/// Values of `type` or `object`. A `*` stands for any ending.
const NAMES: [(Reading, &str); 5] = [
    (Body(Chunks), "block-start text-delta reasoning-delta tool-call-delta block-end usage finish"),
    (Body(Anthropic), "message message_* content_block_*"),
    (Body(OpenAiResponses), "response response.*"),
    (Body(OpenAiChat), "chat.completion*"),
    (Log, "session assistant/* turn/* step/* text-chunks reasoning-chunks tool-call-chunks"),
];

/// Top-level keys that only one format has.
const KEYS: [(Reading, &str); 3] = [
    (Body(OpenAiChat), "choices"),
    (Body(Gemini), "candidates promptFeedback usageMetadata"),
    (Body(Chunks), "blockType argumentsDelta replayState"),
];

/// Top-level keys of an error body.
const ERROR_KEYS: &str = "error errors detail message Message errorMessage base_resp";

const ENCODINGS: [(&[u8], &str); 3] = [
    (b"\xff\xfe", "is UTF-16; save it as UTF-8"),
    (b"\xfe\xff", "is UTF-16; save it as UTF-8"),
    (b"\x1f\x8b", "is in gzip; unpack it, or give curl --compressed"),
];

/// What the events that named no format were like.
#[derive(Default)]
struct Signs {
    error: bool,
    sse: bool,
    /// A whole event of no known shape.
    foreign: bool,
    /// A line that is neither SSE nor JSON.
    prose: bool,
}

pub fn reading(head: &mut Head<impl BufRead>) -> anyhow::Result<Reading> {
    if let Some((_, cause)) = ENCODINGS.iter().find(|(magic, _)| head.take_prefix(magic)) {
        bail!(*cause);
    }
    head.take_prefix(BOM);
    head.skip_while(|byte| byte.is_ascii_whitespace());
    if matches!(head.peek(), None | Some(b'<')) {
        return Ok(ANY_DIALECT);
    }
    let mut signs = Signs::default();
    while head.peek().is_some() {
        if let Some(reading) = look_at_line(head, &mut signs) {
            return Ok(reading);
        }
        // A server may hold the connection open after an error event.
        if signs.error && signs.sse {
            return Ok(ANY_DIALECT);
        }
        head.skip_while(|byte| !ends_line(byte));
        head.skip_while(|byte| byte.is_ascii_whitespace());
    }
    let cut_before_a_sign = signs.sse && !signs.foreign && !head.is_spent();
    if signs.error || cut_before_a_sign {
        return Ok(ANY_DIALECT);
    }
    let seen = if signs.prose && !signs.foreign { "no JSON event" } else { "no known event" };
    bail!("cannot tell the format, as it has {seen}; name one with --from")
}

fn look_at_line(head: &mut Head<impl BufRead>, signs: &mut Signs) -> Option<Reading> {
    let is_data = head.take_prefix(b"data:");
    let is_error = !is_data && head.take_prefix(b"error:");
    if !is_data && [&b":"[..], b"event:"].iter().any(|field| head.take_prefix(field)) {
        head.skip_while(|byte| byte == b' ');
        signs.error |= head.take_prefix(b"error");
        signs.sse = true;
        return None;
    }
    signs.sse |= is_data || is_error;
    signs.error |= is_error;

    // Bare events may stand in an array.
    head.skip_while(|byte| b" \t[,".contains(&byte));
    if head.peek() != Some(b'{') {
        signs.prose |= !is_data;
        return (is_data && head.take_prefix(b"DONE]")).then_some(Body(OpenAiChat));
    }
    let found = peek::members(Event { head, is_data }, |key, name| {
        signs.error |= lists(ERROR_KEYS, key) || name == Some("error");
        name.map_or_else(|| find(&KEYS, key), |name| find(&NAMES, name))
    });
    signs.foreign |= found == Err(true);
    found.ok()
}

fn find(table: &[(Reading, &str)], word: &str) -> Option<Reading> {
    table.iter().find(|(_, words)| lists(words, word)).map(|&(reading, _)| reading)
}

fn lists(words: &str, word: &str) -> bool {
    let fits = |listed: &str| listed.strip_suffix('*').is_some_and(|stem| word.starts_with(stem));
    words.split(' ').any(|listed| listed == word || fits(listed))
}

fn ends_line(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// One event's JSON. It ends before the line break that follows the event.
struct Event<'a, R> {
    head: &'a mut Head<R>,
    is_data: bool,
}

impl<R: BufRead> Event<'_, R> {
    fn next_byte(&mut self) -> Option<u8> {
        let line_end = self.head.position;
        if !self.head.take_prefix(b"\r\n") && self.head.take_if(ends_line).is_none() {
            return self.head.take_if(|_| true);
        }
        let goes_on = match self.is_data {
            true => self.head.take_prefix(b"data:"),
            false => self.head.peek() != Some(b'{'),
        };
        if !goes_on {
            self.head.position = line_end;
        }
        goes_on.then_some(b' ')
    }
}

impl<R: BufRead> Read for Event<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(first) = buffer.first_mut() else { return Ok(0) };
        Ok(self.next_byte().map(|byte| *first = byte).map_or(0, |()| 1))
    }
}
