//! Finds the JSON of each event in server-sent events, JSON Lines, or one array.

use super::usual::Head;
use crate::json::FAST_PATHS;

const BOM: &[u8] = b"\xef\xbb\xbf";
/// The start of an event that says anything. A [usual](super::usual) event's name has no quote.
const EVENT: &[u8] = b"data:{\"";
const DONE: &[u8] = b"[DONE]";
/// The longest field name, `retry`, or event name, ` error`, and one byte more.
const WORD_BYTES: usize = 7;

pub(super) const NOT_JSON: &str = "not valid JSON";
const NOT_AN_OBJECT: &str = "expected a JSON object";
pub(super) const NOT_AN_EVENT: &str = "an event may have been lost: data is an array or a string";
const NOT_UTF_8: &str = "the input is not UTF-8 text; is it compressed, or UTF-16?";

/// What the framer found.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Frame<'a> {
    NeedsInput,
    /// An event's JSON begins next.
    Begins,
    /// The next bytes are the scanner's.
    Json,
    /// The next byte is a line end inside a bare event: call [`Framer::take_line_end`].
    LineEnd(u8),
    /// The event is complete, and this many bytes past its end have been taken. Call
    /// [`Framer::dispatched`] once it has been read.
    Event {
        ahead: u8,
    },
    /// The last event is over, and the next may be a usual one.
    Between,
    /// `[DONE]`.
    Marker,
    /// Text that is no part of an event, or an error that is not JSON.
    Text(&'a [u8]),
    /// A line that is skipped holds what may be an event.
    Lost,
    Broken(&'static str),
    /// The input has ended, perhaps inside an event.
    End {
        cut: bool,
        in_array: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum At {
    Bom,
    LineStart,
    FieldName,
    EventName,
    Data,
    /// In what may be `[DONE]`.
    Marker,
    Json,
    /// At a line end inside a bare event.
    Gap,
    AfterJson,
    /// After the CR of an event's blank line, whose LF is still a part of the event.
    LastCr,
    /// In a line that says nothing, of which `len` bytes so far are the start of [`EVENT`].
    Skipping,
    /// In a line that nobody looks at.
    Ignoring,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Json {
    Absent,
    Open,
    Whole,
}

/// How much has come of an event named `ping`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ping {
    None,
    Name,
    Data,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Framer {
    pub(super) at: At,
    pub(super) json: Json,
    word: [u8; WORD_BYTES],
    /// The bytes of the word, the BOM or the marker so far.
    len: u8,
    after_cr: bool,
    /// A field or a comma has promised an event.
    pub(super) promised: bool,
    in_array: bool,
    /// The present event has had a name, and a line of other text.
    is_named: bool,
    has_text: bool,
    ping: Ping,
    /// The present event is not framed by SSE.
    pub(crate) is_bare: bool,
    /// SSE calls the present event an error.
    pub(crate) is_error: bool,
    /// The body is made of [messages](super::message), and the type of the present one.
    pub(super) is_framed: bool,
    pub(super) event_type: Option<u8>,
    pub(super) line: u64,
    /// The line on which the latest event began, or 0.
    pub(super) event_line: u64,
}

impl Framer {
    pub(crate) const START: Self = Self {
        at: At::Bom,
        json: Json::Absent,
        word: [0; WORD_BYTES],
        len: 0,
        after_cr: false,
        promised: false,
        in_array: false,
        is_named: false,
        ping: Ping::None,
        has_text: false,
        is_bare: false,
        is_error: false,
        is_framed: false,
        event_type: None,
        line: 1,
        event_line: 0,
    };

    pub(crate) fn line(&self) -> u64 {
        self.line
    }

    pub(crate) fn event_line(&self) -> u64 {
        self.event_line.max(1)
    }

    #[cfg(feature = "relay")]
    pub(crate) fn is_in_array(&self) -> bool {
        self.in_array
    }

    /// Whether the present event has any JSON.
    pub(crate) fn has_json(&self) -> bool {
        self.json != Json::Absent
    }

    /// The scanner has stopped at a line end.
    pub(crate) fn json_pauses(&mut self) {
        self.at = if self.is_bare { At::Gap } else { At::Ignoring };
    }

    /// The scanner has read a whole value.
    pub(crate) fn json_ends(&mut self) {
        self.json = Json::Whole;
        self.at = if self.is_bare { At::LineStart } else { At::AfterJson };
    }

    pub(crate) fn dispatched(&mut self) {
        (self.json, self.promised, self.is_bare) = (Json::Absent, false, false);
        self.is_named = false;
    }

    /// Gives up the present event. If that `is_unread`, it gives up the rest of the line too.
    #[cfg(feature = "salvage")]
    pub(crate) fn drop_event(&mut self, is_unread: bool) {
        self.dispatched();
        (self.is_error, self.ping, self.has_text) = (false, Ping::None, false);
        if is_unread && (self.at != At::LineStart || self.in_array) {
            self.at = At::Ignoring;
        }
    }

    /// Whether a [usual](super::usual) event could begin with the next byte.
    #[inline]
    pub(crate) fn is_between_events(&self) -> bool {
        matches!((self.at, self.len), (At::LineStart, _) | (At::Bom, 0))
            && self.json == Json::Absent
            && self.ping == Ping::None
            && !(self.in_array || self.is_error || self.promised || self.has_text)
    }

    /// Passes over a usual event, which somebody else has read.
    #[inline]
    pub(crate) fn pass(&mut self, head: Head) {
        self.event_line = self.line + u64::from(head.lines);
        self.line = self.event_line + if head.is_bare() { self.is_framed().into() } else { 2 };
        (self.at, self.after_cr, self.promised) = (At::LineStart, false, false);
    }

    /// Takes input up to the next frame. With `only_json`, SSE is not allowed.
    #[inline(never)]
    pub(crate) fn next<'a>(
        &'a mut self,
        input: &'a [u8],
        at: &mut usize,
        only_json: bool,
    ) -> Frame<'a> {
        if self.is_bare && self.json == Json::Whole {
            return Frame::Event { ahead: 0 };
        }
        loop {
            let Some(rest @ &[byte, ..]) = input.get(*at..) else { return Frame::NeedsInput };
            let is_line_end = matches!(byte, b'\r' | b'\n');
            let signal = match self.at {
                At::Json => return Frame::Json,
                At::Bom => self.bom(byte, at),
                At::LastCr => {
                    if byte == b'\n' {
                        self.take_line_end(byte, at);
                    }
                    self.at = At::LineStart;
                    return Frame::Event { ahead: 0 };
                }
                At::Marker => self.marker(byte, at),
                At::FieldName if is_line_end || self.word_is_full() => return self.stray_word(),
                At::Text if is_line_end => {
                    self.at = At::Ignoring;
                    return Frame::Text(b" ");
                }
                _ if is_line_end => self.line_end(byte, at),
                At::Skipping => self.skip(byte, at),
                At::Text | At::Ignoring => {
                    let len = line_len(rest);
                    *at += len;
                    (self.at == At::Text).then_some(Frame::Text(rest.get(..len).unwrap_or(rest)))
                }
                At::FieldName if byte == b':' => match self.field(at) {
                    Ok(signal) => signal,
                    Err(Unknown) => return self.stray_word(),
                },
                _ => self.within_line(byte, rest, at, only_json),
            };
            if let Some(signal) = signal {
                return signal;
            }
        }
    }

    /// What the end of input means. Ask again until the answer is [`Frame::End`].
    pub(crate) fn end(&mut self) -> Frame<'_> {
        let begins_event =
            |word| [&b"data"[..], b"event", b"error"].iter().any(|it| it.starts_with(word));
        match self.at {
            _ if self.json == Json::Whole => Frame::Event { ahead: 0 },
            At::Marker if self.len > u8::from(self.is_bare) => {
                (self.at, self.promised) = (At::LineStart, false);
                Frame::Marker
            }
            At::FieldName if !begins_event(self.word()) => self.stray_word(),
            At::EventName if self.word().trim_ascii() == b"error" => {
                self.is_error = true;
                Frame::End { cut: true, in_array: false }
            }
            at => {
                let in_line = matches!(at, At::FieldName | At::Marker | At::Data);
                Frame::End {
                    cut: in_line || self.promised || self.has_json(),
                    in_array: self.in_array,
                }
            }
        }
    }

    fn bom(&mut self, byte: u8, at: &mut usize) -> Option<Frame<'static>> {
        if BOM.get(usize::from(self.len)) == Some(&byte) {
            self.len += 1;
            *at += 1;
            return None;
        }
        self.at = At::LineStart;
        matches!((self.len, byte), (0, 0x1f | 0xfe | 0xff)).then_some(Frame::Broken(NOT_UTF_8))
    }

    fn marker(&mut self, byte: u8, at: &mut usize) -> Option<Frame<'static>> {
        if DONE.get(usize::from(self.len)) == Some(&byte) {
            self.len += 1;
            *at += 1;
            if usize::from(self.len) < DONE.len() {
                return None;
            }
            (self.at, self.promised, self.is_bare) = (At::Ignoring, false, false);
            return Some(Frame::Marker);
        }
        match (self.len, self.is_bare) {
            (1, false) if byte == b']' => self.at = At::Ignoring,
            (1, false) if self.is_error => self.at = At::Text,
            (1, false) => return Some(Frame::Broken(NOT_AN_EVENT)),
            (_, false) => return Some(Frame::Broken(NOT_JSON)),
            (1, true) if self.event_line == 0 => (self.at, self.in_array) = (At::LineStart, true),
            (_, true) => self.at = At::Text,
        }
        self.is_bare = false;
        None
    }

    #[inline]
    pub(crate) fn take_line_end(&mut self, byte: u8, at: &mut usize) {
        *at += 1;
        self.line += u64::from(!self.after_cr || byte == b'\r');
        self.after_cr = byte == b'\r';
    }

    #[inline]
    fn line_end(&mut self, byte: u8, at: &mut usize) -> Option<Frame<'static>> {
        if self.at == At::Gap {
            return Some(Frame::LineEnd(byte));
        }
        let (after_cr, ends_crlf) = (self.after_cr, self.after_cr && byte == b'\n');
        self.take_line_end(byte, at);
        match self.at {
            At::LineStart if ends_crlf || self.in_array => {}
            At::LineStart if self.json == Json::Open => return Some(Frame::Broken(NOT_JSON)),
            At::LineStart if self.has_json() && byte == b'\r' && !after_cr => {
                self.at = At::LastCr;
                return None;
            }
            At::LineStart if self.has_json() || self.is_error => {
                return Some(Frame::Event { ahead: 0 });
            }
            At::LineStart => {
                (self.promised, self.is_named, self.has_text, self.ping) =
                    (false, false, false, Ping::None)
            }
            At::EventName => {
                self.is_error |= self.word().trim_ascii() == b"error";
                self.ping =
                    if self.word().trim_ascii() == b"ping" { Ping::Name } else { Ping::None };
            }
            _ => {}
        }
        self.at = At::LineStart;
        self.is_between_events().then_some(Frame::Between)
    }

    /// A lost line end can leave an event in a comment, or in a field that is not read.
    fn skip(&mut self, byte: u8, at: &mut usize) -> Option<Frame<'static>> {
        *at += 1;
        self.len = event_matched(self.len, byte);
        (usize::from(self.len) == EVENT.len()).then_some(Frame::Lost)
    }

    #[inline]
    fn within_line(
        &mut self,
        byte: u8,
        rest: &[u8],
        at: &mut usize,
        only_json: bool,
    ) -> Option<Frame<'static>> {
        self.after_cr = false;
        match (self.at, byte) {
            (At::FieldName | At::EventName, _) => self.add_to_word(byte),
            (At::Gap, _) => return Some(self.resume_json()),
            (_, b' ' | b'\t') => {}
            (At::LineStart, _) => return self.line_start(byte, rest, at, only_json),
            (At::Data, _) if self.json == Json::Open => return Some(self.resume_json()),
            (At::AfterJson, _) => return Some(Frame::Broken(NOT_JSON)),
            // A ping's further lines are skipped too, unless one may be an event that no blank line led.
            _ if self.ping == Ping::Data && !matches!(byte, b'{' | b'[') => self.at = At::Ignoring,
            _ if self.is_error && !matches!(byte, b'{' | b'"') => {
                self.at = At::Text;
                return None;
            }
            (_, b'[') => (self.at, self.len) = (At::Marker, 1),
            (_, b':') => (self.at, self.len) = (At::Skipping, 0),
            (_, b'"') if !self.is_error => return Some(Frame::Broken(NOT_AN_EVENT)),
            _ => return Some(self.begin()),
        }
        *at += 1;
        None
    }

    #[inline]
    fn line_start(
        &mut self,
        byte: u8,
        rest: &[u8],
        at: &mut usize,
        only_json: bool,
    ) -> Option<Frame<'static>> {
        let is_json = only_json || self.in_array;
        match byte {
            b'd' if !is_json && rest.starts_with(b"data:") => {
                if self.json == Json::Whole {
                    return Some(Frame::Event { ahead: 0 });
                }
                self.begin_data();
                *at += "data".len();
            }
            b'{' | b'[' if self.json == Json::Whole => return Some(Frame::Event { ahead: 0 }),
            b'{' if self.json == Json::Open => return Some(Frame::Broken(NOT_JSON)),
            b'{' => {
                self.is_bare = true;
                return Some(self.begin());
            }
            b',' | b']' if self.in_array => {
                (self.promised, self.in_array) = (byte == b',', byte == b',')
            }
            b'[' if only_json && !self.in_array && self.event_line == 0 => self.in_array = true,
            b'[' if !is_json && !self.has_json() => {
                (self.at, self.len, self.is_bare) = (At::Marker, 1, true);
            }
            _ if is_json => {
                self.event_line = self.line;
                return Some(Frame::Broken(NOT_AN_OBJECT));
            }
            // After other text, it may be the colon of a `data` that was cut off.
            b':' if self.has_text => self.at = At::Text,
            b':' => (self.at, self.len) = (At::Skipping, 0),
            _ => {
                (self.at, self.len) = (At::FieldName, 0);
                return None;
            }
        }
        *at += 1;
        None
    }

    /// Acts on the field whose name has been read, at its colon.
    fn field(&mut self, at: &mut usize) -> Result<Option<Frame<'static>>, Unknown> {
        let begins_another =
            matches!((self.word(), self.is_named), (b"data" | b"error", _) | (b"event", true));
        match self.word() {
            _ if begins_another && self.json == Json::Whole => {
                return Ok(Some(Frame::Event { ahead: self.len }));
            }
            b"data" => self.begin_data(),
            b"event" => {
                (self.at, self.promised, self.is_named) = (At::EventName, true, true);
                self.ping = Ping::None;
            }
            b"error" => {
                (self.at, self.promised, self.is_error, self.json) =
                    (At::Data, true, true, Json::Absent)
            }
            b"id" | b"retry" => self.at = At::Skipping,
            _ => return Err(Unknown),
        }
        self.len = 0;
        *at += 1;
        Ok(None)
    }

    fn begin_data(&mut self) {
        let is_ping = self.ping == Ping::Name && self.json == Json::Absent;
        if is_ping {
            self.ping = Ping::Data;
        }
        (self.at, self.promised) = (if is_ping { At::Skipping } else { At::Data }, true);
        self.len = 0;
    }

    fn begin(&mut self) -> Frame<'static> {
        (self.has_text, self.ping) = (false, Ping::None);
        (self.at, self.json, self.event_line) = (At::Json, Json::Open, self.line);
        Frame::Begins
    }

    fn resume_json(&mut self) -> Frame<'static> {
        self.at = At::Json;
        Frame::Json
    }

    fn add_to_word(&mut self, byte: u8) {
        match self.word.get_mut(usize::from(self.len)) {
            Some(place) => (*place, self.len) = (byte, self.len + 1),
            None => {
                let len = self.word.into_iter().chain([byte]).fold(0, event_matched);
                (self.at, self.len) = (At::Skipping, len);
            }
        }
    }

    fn word_is_full(&self) -> bool {
        usize::from(self.len) == WORD_BYTES
    }

    fn word(&self) -> &[u8] {
        self.word.get(..self.len.into()).unwrap_or_default()
    }

    /// What looked like a field's name is the start of other text. `data` alone is empty data.
    fn stray_word(&mut self) -> Frame<'_> {
        (self.at, self.has_text, self.ping) = (At::Text, true, Ping::None);
        Frame::Text(if self.word() == b"data" { b"" } else { self.word() })
    }
}

#[inline]
fn line_len(bytes: &[u8]) -> usize {
    let end = match FAST_PATHS {
        true => memchr::memchr2(b'\r', b'\n', bytes),
        false => bytes.iter().position(|byte| matches!(byte, b'\r' | b'\n')),
    };
    end.unwrap_or(bytes.len())
}

/// How much of [`EVENT`] has come, after one more byte.
fn event_matched(len: u8, byte: u8) -> u8 {
    match (EVENT.get(usize::from(len)), byte) {
        (None, _) | (Some(b'{' | b'"'), b' ') => len,
        (Some(&next), _) if next == byte => len + 1,
        _ => (byte == b'd').into(),
    }
}

/// A field that SSE does not have.
struct Unknown;
