//! A provider's body as a list of events, which is what changes and shrinking work on.

use std::ops::Range;

use serde_json::Value;

use super::dialect::Framing;

/// Some lines of a body, up to and with the blank line that ends them; in JSON Lines, one line.
#[derive(Clone, Debug)]
pub struct Event {
    pub bytes: Vec<u8>,
    /// The offsets at which the sender pauses, in order.
    pub splits: Vec<usize>,
    /// The number of the unchanged stream's event that it stands or falls with.
    pub source: Option<usize>,
}

impl Event {
    pub fn new(bytes: impl Into<Vec<u8>>, source: Option<usize>) -> Self {
        Self { bytes: bytes.into(), splits: Vec::new(), source }
    }

    /// Whether it is framed as SSE, and is not bare JSON or a web page.
    pub fn is_sse(&self) -> bool {
        ["data:", "event:", "error:", "id:", ":"]
            .iter()
            .any(|field| self.bytes.starts_with(field.as_bytes()))
    }

    /// Where the JSON object on its `data:` line, or on its first line, stands.
    pub fn payload(&self) -> Option<Range<usize>> {
        let mut start = 0;
        for line in self.bytes.split(is_line_end) {
            let data = line.strip_prefix(b"data:").or((start == 0).then_some(line));
            let end = start + line.len();
            if let Some(data) = data.map(<[u8]>::trim_ascii_start).filter(|it| it.starts_with(b"{"))
            {
                return Some(end - data.len()..end);
            }
            start = end + 1;
        }
        None
    }

    pub fn json(&self) -> Option<Value> {
        serde_json::from_slice(&self.bytes[self.payload()?]).ok()
    }

    /// What its `event:` line says.
    pub fn name(&self) -> Option<&str> {
        let name = self.bytes.split(is_line_end).find_map(|line| line.strip_prefix(b"event:"))?;
        str::from_utf8(name.trim_ascii()).ok()
    }
}

#[derive(Clone, Debug)]
pub struct Body {
    pub events: Vec<Event>,
}

impl Body {
    pub fn parse(bytes: &[u8], framing: Framing) -> Self {
        let mut ends = event_ends(bytes, framing);
        ends.push(bytes.len());
        let pieces =
            ends.iter().scan(0, |start, &end| Some(&bytes[std::mem::replace(start, end)..end]));
        let events = pieces.filter(|piece| !piece.is_empty()).enumerate();
        Self { events: events.map(|(number, piece)| Event::new(piece, Some(number))).collect() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.events.iter().flat_map(|event| &event.bytes).copied().collect()
    }

    /// The offsets in [`bytes`](Self::bytes) at which the sender pauses.
    pub fn splits(&self) -> Vec<usize> {
        let (mut splits, mut start) = (Vec::new(), 0);
        for event in &self.events {
            splits.extend(event.splits.iter().map(|offset| start + offset));
            start += event.bytes.len();
        }
        splits
    }
}

/// What a standard SSE parser sees of a body that ends inside an event: the events before it.
pub fn without_half_event(bytes: &[u8], framing: Framing) -> Option<&[u8]> {
    let end = event_ends(bytes, framing).pop().filter(|_| framing != Framing::JsonLines)?;
    (end < bytes.len()).then(|| &bytes[..end])
}

fn event_ends(bytes: &[u8], framing: Framing) -> Vec<usize> {
    let (mut ends, mut start) = (Vec::new(), 0);
    while let Some(len) = bytes[start..].iter().position(is_line_end) {
        start += len + if bytes[start + len..].starts_with(b"\r\n") { 2 } else { 1 };
        if len == 0 || framing == Framing::JsonLines {
            ends.push(start);
        }
    }
    ends
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}
