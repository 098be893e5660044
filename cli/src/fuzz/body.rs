//! A provider's body as a list of events, which is what changes and shrinking work on.

use std::ops::Range;

/// Some lines of a body, up to and with the blank line that ends them.
#[derive(Clone, Debug)]
pub struct Event {
    pub bytes: Vec<u8>,
    /// The offsets at which the sender pauses, in order.
    pub splits: Vec<usize>,
}

impl Event {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: bytes.into(), splits: Vec::new() }
    }

    /// Whether it is framed as SSE, and is not bare JSON or a web page.
    pub fn is_sse(&self) -> bool {
        ["data:", "event:", "error:", "id:", ":"]
            .iter()
            .any(|field| self.bytes.starts_with(field.as_bytes()))
    }

    /// Where the JSON object on its `data:` line stands.
    pub fn payload(&self) -> Option<Range<usize>> {
        let mut start = 0;
        for line in self.bytes.split(|byte| matches!(byte, b'\n' | b'\r')) {
            let data = line.strip_prefix(b"data:").map(<[u8]>::trim_ascii_start);
            let end = start + line.len();
            if let Some(data) = data.filter(|data| data.starts_with(b"{")) {
                return Some(end - data.len()..end);
            }
            start = end + 1;
        }
        None
    }
}

#[derive(Clone, Debug)]
pub struct Body {
    pub events: Vec<Event>,
    /// Whether a change has damaged it, so that an adapter may rightly fail on it.
    pub damaged: bool,
}

impl Body {
    pub fn parse(bytes: &[u8]) -> Self {
        let mut events = vec![Event::new([])];
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            events.last_mut().into_iter().for_each(|event| event.bytes.extend(line));
            if line.trim_ascii().is_empty() {
                events.push(Event::new([]));
            }
        }
        events.retain(|event| !event.bytes.is_empty());
        Self { events, damaged: false }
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
