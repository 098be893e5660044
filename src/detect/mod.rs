//! Tells a body's format from its first events.

mod event;
#[cfg(feature = "aws-frames")]
mod frames;

use self::event::{DATA, Ending, Event};
use crate::wire::dialect::Format;

/// How far a look goes.
const MOST_BYTES: usize = 4 << 20;

/// What the start of a body shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Detected {
    /// An event that only this format has. Its feature may be off.
    Format(Format),
    /// An error, a web page, nothing, or a stream that was cut before it showed its dialect.
    /// Every dialect fails on it in the same way.
    NoReply,
    /// Nothing yet. Ask again with a longer start of the same body.
    NeedsInput,
    /// The body is of no known format.
    Unknown,
}

impl Detected {
    /// The format to decode the body with. Where any dialect will do, it is the first whose
    /// feature is on.
    pub fn format(self) -> Option<Format> {
        match self {
            Self::Format(format) => Some(format),
            Self::NoReply => Format::ALL.iter().copied().find(|&format| format != Format::Chunks),
            Self::NeedsInput | Self::Unknown => None,
        }
    }
}

impl Format {
    /// Tells the format from the first bytes of a body. `is_whole` says that no more will come.
    ///
    /// The first event mostly decides. More bytes never change an answer other than
    /// [`Detected::NeedsInput`], which is not given for a whole body, nor for 4 MiB of one.
    /// Each call reads `start` from its first byte.
    ///
    /// ```
    /// use chunkfold::{Detected, Format};
    ///
    /// let body = br#"data: {"type":"message_start","message":{"#;
    /// assert_eq!(Format::detect(&body[..20], false), Detected::NeedsInput);
    /// assert_eq!(Format::detect(body, false), Detected::Format(Format::Anthropic));
    /// ```
    pub fn detect(start: &[u8], is_whole: bool) -> Detected {
        let is_spent = start.len() >= MOST_BYTES;
        let start = start.get(..MOST_BYTES).unwrap_or(start);
        let is_last_look = is_whole || is_spent;
        #[cfg(feature = "aws-frames")]
        if let Some(detected) = frames::detect(start, is_last_look) {
            return detected.map_or(Detected::NeedsInput, Detected::Format);
        }
        let mut rest = start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(start).trim_ascii_start();
        if rest.starts_with(b"<") || (rest.is_empty() && is_last_look) {
            return Detected::NoReply;
        }
        let mut seen = Seen::default();
        while !rest.is_empty() {
            if let Some(format) = seen.look_at_line(&mut rest) {
                return Detected::Format(format);
            }
            // A server may hold the connection open after an error event.
            if seen.error && seen.sse && !seen.open_event {
                return Detected::NoReply;
            }
            rest = skip_line(rest).trim_ascii_start();
        }
        let cut_before_a_sign = seen.sse && !seen.foreign_event && !is_spent;
        match (is_last_look, seen.error || cut_before_a_sign) {
            (false, _) => Detected::NeedsInput,
            (true, true) => Detected::NoReply,
            (true, false) => Detected::Unknown,
        }
    }
}

/// What the lines that named no format were like.
#[derive(Default)]
struct Seen {
    error: bool,
    sse: bool,
    /// A whole event of no known shape.
    foreign_event: bool,
    /// The bytes end inside an event.
    open_event: bool,
}

impl Seen {
    /// Moves `rest` past the line's event, if it has one.
    fn look_at_line(&mut self, rest: &mut &[u8]) -> Option<Format> {
        if let Some(name) = rest.strip_prefix(b"event:").or(rest.strip_prefix(b":")) {
            self.error |= skip(name, |byte| byte == b' ').starts_with(b"error");
            self.sse = true;
            return None;
        }
        let (data, error) = (rest.strip_prefix(DATA), rest.strip_prefix(b"error:"));
        self.sse |= data.or(error).is_some();
        self.error |= error.is_some();

        let value = skip(data.or(error).unwrap_or(rest), |byte| byte == b' ');
        let mut markers =
            Format::SIGNS.iter().filter(|(_, signs)| data.is_some() && !signs.marker.is_empty());
        if let Some(&(format, _)) =
            markers.find(|(_, signs)| value.starts_with(signs.marker.as_bytes()))
        {
            return Some(format);
        }
        // Bare events may stand in an array.
        let value = skip(value, |byte| matches!(byte, b' ' | b'\t' | b'[' | b','));
        if error.is_some() || !value.starts_with(b"{") {
            self.open_event = data.is_some() && skip_line(value).is_empty();
            return None;
        }
        let (event, ending, after) = Event::read(value, data.is_some());
        self.error |= event.is_error;
        self.foreign_event |= ending == Ending::Whole;
        self.open_event = ending == Ending::Open;
        *rest = after;
        event.format
    }
}

fn skip_line(bytes: &[u8]) -> &[u8] {
    skip(bytes, |byte| !matches!(byte, b'\n' | b'\r'))
}

fn skip(bytes: &[u8], unwanted: impl Fn(u8) -> bool) -> &[u8] {
    bytes.get(bytes.iter().take_while(|&&byte| unwanted(byte)).count()..).unwrap_or_default()
}
