//! Finds the JSON of each event in server-sent events, JSON Lines, or one array.

use crate::json::plain_end;

const BOM: &[u8] = b"\xef\xbb\xbf";
const DONE: &[u8] = b"[DONE]";
/// The longest field name, `retry`, or event name, ` error`, and one byte more.
const WORD_BYTES: usize = 7;

const NOT_JSON: &str = "not valid JSON";
const NOT_ONE_VALUE: &str = "an event holds more than one JSON value; is a blank line missing?";
const NOT_AN_OBJECT: &str = "expected a JSON object";
const NOT_UTF_8: &str = "the input is not UTF-8 text; is it compressed, or UTF-16?";

/// What the framer found.
#[derive(Clone, Copy, Debug)]
pub(in crate::decode) enum Signal<'a> {
    NeedsInput,
    /// An event's JSON begins next, or has begun with a `[` that is already taken.
    Begins {
        in_array: bool,
    },
    /// The next bytes are the scanner's.
    Json,
    /// The next byte is a line end inside a bare event: call [`Framer::take_line_end`].
    LineEnd(u8),
    /// The event is complete. Call [`Framer::dispatched`] once it has been read.
    Event,
    /// `[DONE]`.
    Marker,
    /// Text that is no part of an event, or an error that is not JSON.
    Text(&'a [u8]),
    Broken(&'static str),
    /// The input has ended, perhaps inside an event.
    End {
        cut: bool,
        in_array: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum At {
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
    Skipping,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Json {
    Absent,
    Open,
    Whole,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::decode) struct Framer {
    at: At,
    json: Json,
    word: [u8; WORD_BYTES],
    /// The bytes of the word, the BOM or the marker so far.
    len: u8,
    after_cr: bool,
    /// A field or a comma has promised an event.
    promised: bool,
    in_array: bool,
    /// The present event is not framed by SSE.
    pub(in crate::decode) is_bare: bool,
    /// SSE calls the present event an error.
    pub(in crate::decode) is_error: bool,
    line: u64,
    /// The line on which the latest event began, or 0.
    event_line: u64,
}

impl Framer {
    pub(in crate::decode) const START: Self = Self {
        at: At::Bom,
        json: Json::Absent,
        word: [0; WORD_BYTES],
        len: 0,
        after_cr: false,
        promised: false,
        in_array: false,
        is_bare: false,
        is_error: false,
        line: 1,
        event_line: 0,
    };

    pub(in crate::decode) fn is_untouched(&self) -> bool {
        self.at == At::Bom && self.len == 0
    }

    pub(in crate::decode) fn line(&self) -> u64 {
        self.line
    }

    pub(in crate::decode) fn event_line(&self) -> u64 {
        self.event_line.max(1)
    }

    /// Whether the present event has any JSON.
    pub(in crate::decode) fn has_json(&self) -> bool {
        self.json != Json::Absent
    }

    /// The scanner has stopped at a line end.
    pub(in crate::decode) fn json_pauses(&mut self) {
        self.at = if self.is_bare { At::Gap } else { At::Skipping };
    }

    /// The scanner has read a whole value.
    pub(in crate::decode) fn json_ends(&mut self) {
        self.json = Json::Whole;
        self.at = if self.is_bare { At::LineStart } else { At::AfterJson };
    }

    pub(in crate::decode) fn dispatched(&mut self) {
        (self.json, self.promised, self.is_bare) = (Json::Absent, false, false);
    }

    /// Takes input up to the next signal. With `only_json`, SSE is not allowed.
    #[inline]
    pub(in crate::decode) fn next<'a>(
        &'a mut self,
        input: &'a [u8],
        at: &mut usize,
        only_json: bool,
    ) -> Signal<'a> {
        let rest = input.get(*at..).unwrap_or_default();
        match (self.at, self.json) {
            (_, Json::Whole) if self.is_bare => return Signal::Event,
            (At::AfterJson, _) if self.usual_end(rest, at) => return Signal::Event,
            (At::LineStart, Json::Absent) if !(only_json || self.in_array) => {
                if let Some(len) = self.usual_start(rest) {
                    *at += len;
                    return self.begin(false);
                }
            }
            _ => {}
        }
        self.next_in_general(input, at, only_json)
    }

    /// Takes the blank line that ends an event, if it follows the JSON at once.
    #[inline]
    pub(in crate::decode) fn usual_end(&mut self, rest: &[u8], at: &mut usize) -> bool {
        *at += match rest {
            _ if self.is_bare || self.is_error => return false,
            [b'\n', b'\n', ..] => 2,
            [b'\r', b'\n', b'\r', b'\n', ..] => 4,
            _ => return false,
        };
        (self.at, self.line) = (At::LineStart, self.line + 2);
        true
    }

    /// The length of what most events have before their JSON, which is taken at one go.
    #[inline]
    fn usual_start(&mut self, input: &[u8]) -> Option<usize> {
        let name_len = match input.strip_prefix(b"event: ") {
            Some(name @ [b'!'..=b'd' | b'f'..=b'z', ..]) => {
                let len = plain_end(name, 0);
                (name.get(len)? == &b'\n').then_some("event: \n".len() + len)?
            }
            _ => 0,
        };
        input.get(name_len..)?.starts_with(b"data: {").then_some(())?;
        (self.line, self.after_cr) = (self.line + u64::from(name_len > 0), false);
        Some(name_len + "data: ".len())
    }

    #[inline(never)]
    fn next_in_general<'a>(
        &'a mut self,
        input: &'a [u8],
        at: &mut usize,
        only_json: bool,
    ) -> Signal<'a> {
        loop {
            let Some(rest @ &[byte, ..]) = input.get(*at..) else { return Signal::NeedsInput };
            let is_line_end = matches!(byte, b'\r' | b'\n');
            let signal = match self.at {
                At::Json => return Signal::Json,
                At::Bom => self.bom(byte, at),
                At::Marker => self.marker(byte, at),
                At::FieldName if is_line_end || self.word_is_full() => return self.stray_word(),
                At::Text if is_line_end => {
                    self.at = At::Skipping;
                    return Signal::Text(b" ");
                }
                _ if is_line_end => self.line_end(byte, at),
                At::Text | At::Skipping => {
                    let len = memchr::memchr2(b'\r', b'\n', rest).unwrap_or(rest.len());
                    *at += len;
                    (self.at == At::Text).then_some(Signal::Text(rest.get(..len).unwrap_or(rest)))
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

    /// What the end of input means. Ask again until the answer is [`Signal::End`].
    pub(in crate::decode) fn end(&mut self) -> Signal<'_> {
        let begins_event =
            |word| [&b"data"[..], b"event", b"error"].iter().any(|it| it.starts_with(word));
        match self.at {
            _ if self.json == Json::Whole => Signal::Event,
            At::Marker if self.len > u8::from(self.is_bare) => {
                (self.at, self.promised) = (At::LineStart, false);
                Signal::Marker
            }
            At::FieldName if !begins_event(self.word()) => self.stray_word(),
            At::EventName if self.word().trim_ascii() == b"error" => {
                self.is_error = true;
                Signal::End { cut: true, in_array: false }
            }
            at => {
                let in_line = matches!(at, At::FieldName | At::Marker | At::Data);
                Signal::End {
                    cut: in_line || self.promised || self.has_json(),
                    in_array: self.in_array,
                }
            }
        }
    }

    fn bom(&mut self, byte: u8, at: &mut usize) -> Option<Signal<'static>> {
        if BOM.get(usize::from(self.len)) == Some(&byte) {
            self.len += 1;
            *at += 1;
            return None;
        }
        self.at = At::LineStart;
        matches!((self.len, byte), (0, 0x1f | 0xfe | 0xff)).then_some(Signal::Broken(NOT_UTF_8))
    }

    fn marker(&mut self, byte: u8, at: &mut usize) -> Option<Signal<'static>> {
        if DONE.get(usize::from(self.len)) == Some(&byte) {
            self.len += 1;
            *at += 1;
            if usize::from(self.len) < DONE.len() {
                return None;
            }
            (self.at, self.promised, self.is_bare) = (At::Skipping, false, false);
            return Some(Signal::Marker);
        }
        match (self.len, self.is_bare) {
            (1, false) => return Some(self.begin(true)),
            (_, false) => return Some(Signal::Broken(NOT_JSON)),
            (1, true) if self.event_line == 0 => (self.at, self.in_array) = (At::LineStart, true),
            (_, true) => self.at = At::Text,
        }
        self.is_bare = false;
        None
    }

    #[inline]
    pub(in crate::decode) fn take_line_end(&mut self, byte: u8, at: &mut usize) {
        *at += 1;
        self.line += u64::from(!self.after_cr || byte == b'\r');
        self.after_cr = byte == b'\r';
    }

    #[inline]
    fn line_end(&mut self, byte: u8, at: &mut usize) -> Option<Signal<'static>> {
        if self.at == At::Gap {
            return Some(Signal::LineEnd(byte));
        }
        let ends_crlf = self.after_cr && byte == b'\n';
        self.take_line_end(byte, at);
        match self.at {
            At::LineStart if ends_crlf || self.in_array => {}
            At::LineStart if self.json == Json::Open => return Some(Signal::Broken(NOT_JSON)),
            At::LineStart if self.has_json() || self.is_error => return Some(Signal::Event),
            At::LineStart => self.promised = false,
            At::EventName => self.is_error |= self.word().trim_ascii() == b"error",
            _ => {}
        }
        self.at = At::LineStart;
        None
    }

    #[inline]
    fn within_line(
        &mut self,
        byte: u8,
        rest: &[u8],
        at: &mut usize,
        only_json: bool,
    ) -> Option<Signal<'static>> {
        self.after_cr = false;
        match (self.at, byte) {
            (At::FieldName | At::EventName, _) => self.add_to_word(byte),
            (At::Gap, _) => return Some(self.resume_json()),
            (_, b' ' | b'\t') => {}
            (At::LineStart, _) => return self.line_start(byte, rest, at, only_json),
            (At::Data, _) if self.json == Json::Open => return Some(self.resume_json()),
            (At::AfterJson, _) => return Some(Signal::Broken(NOT_JSON)),
            _ if self.json == Json::Whole => return Some(Signal::Broken(NOT_ONE_VALUE)),
            _ if self.is_error && !matches!(byte, b'{' | b'"') => {
                self.at = At::Text;
                return None;
            }
            (_, b'[') => (self.at, self.len) = (At::Marker, 1),
            _ => return Some(self.begin(false)),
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
    ) -> Option<Signal<'static>> {
        let is_json = only_json || self.in_array;
        match byte {
            b'd' if !is_json && rest.starts_with(b"data:") => {
                (self.at, self.promised) = (At::Data, true);
                *at += "data".len();
            }
            b'{' | b'[' if self.json == Json::Whole => return Some(Signal::Event),
            b'{' if self.json == Json::Open => return Some(Signal::Broken(NOT_JSON)),
            b'{' => {
                self.is_bare = true;
                return Some(self.begin(false));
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
                return Some(Signal::Broken(NOT_AN_OBJECT));
            }
            b':' => self.at = At::Skipping,
            _ => {
                (self.at, self.len) = (At::FieldName, 0);
                return None;
            }
        }
        *at += 1;
        None
    }

    /// Acts on the field whose name has been read, at its colon.
    fn field(&mut self, at: &mut usize) -> Result<Option<Signal<'static>>, Unknown> {
        self.at = match self.word() {
            b"data" => At::Data,
            b"event" => At::EventName,
            b"error" if self.json == Json::Whole => return Ok(Some(Signal::Event)),
            b"error" => {
                (self.is_error, self.json) = (true, Json::Absent);
                At::Data
            }
            b"id" | b"retry" => At::Skipping,
            _ => return Err(Unknown),
        };
        self.promised |= self.at != At::Skipping;
        self.len = 0;
        *at += 1;
        Ok(None)
    }

    fn begin(&mut self, in_array: bool) -> Signal<'static> {
        (self.at, self.json, self.event_line) = (At::Json, Json::Open, self.line);
        Signal::Begins { in_array }
    }

    fn resume_json(&mut self) -> Signal<'static> {
        self.at = At::Json;
        Signal::Json
    }

    fn add_to_word(&mut self, byte: u8) {
        match self.word.get_mut(usize::from(self.len)) {
            Some(place) => (*place, self.len) = (byte, self.len + 1),
            None => self.at = At::Skipping,
        }
    }

    fn word_is_full(&self) -> bool {
        usize::from(self.len) == WORD_BYTES
    }

    fn word(&self) -> &[u8] {
        self.word.get(..self.len.into()).unwrap_or_default()
    }

    /// What looked like a field's name is the start of other text. `data` alone is empty data.
    fn stray_word(&mut self) -> Signal<'_> {
        self.at = At::Text;
        Signal::Text(if self.word() == b"data" { b"" } else { self.word() })
    }
}

/// A field that SSE does not have.
struct Unknown;
