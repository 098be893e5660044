//! Events that each come in a message of their own: a binary frame, or a WebSocket's message.

use super::sse::{At, Framer, Json};

/// How a dialect uses AWS's frames.
#[cfg_attr(not(feature = "aws-frames"), allow(dead_code))]
pub(crate) struct Frames {
    /// The types of event that it reads, at most eight.
    pub(crate) events: &'static [&'static str],
    /// A payload holds the event's JSON in base64.
    pub(crate) wraps: bool,
}

/// What to do with the next byte of a frame's JSON.
#[cfg(feature = "aws-frames")]
pub(crate) enum Payload {
    Skip,
    Begin,
    Scan,
    Broken(&'static str),
}

impl Framer {
    /// Ends a message of the host's, and says whether it left nothing unfinished.
    pub(crate) fn end_message(&mut self) -> bool {
        if self.at == At::Ignoring && self.json == Json::Absent {
            self.at = At::LineStart;
        }
        (self.is_bare && self.json == Json::Whole) || self.is_between_events()
    }

    /// Whether the body is made of frames.
    #[inline]
    pub(crate) fn is_framed(&self) -> bool {
        cfg!(feature = "aws-frames") && self.is_framed
    }

    /// The position of the present frame's type among [`Frames::events`].
    #[inline]
    pub(crate) fn event_type(&self) -> Option<u8> {
        self.event_type.filter(|_| self.is_framed())
    }
}

#[cfg(feature = "aws-frames")]
impl Framer {
    /// Frames are counted in place of lines.
    pub(crate) fn begin_frames(&mut self) {
        (self.is_framed, self.at) = (true, At::LineStart);
    }

    /// A frame begins that is not read at one go.
    pub(crate) fn begin_frame(&mut self) {
        (self.promised, self.event_line, self.event_type) = (true, self.line, None);
    }

    /// Says whether the type differs from the last frame's.
    #[inline]
    pub(crate) fn set_event_type(&mut self, event_type: Option<u8>) -> bool {
        core::mem::replace(&mut self.event_type, event_type) != event_type
    }

    /// An error's headers have said enough, so its payload may be anything.
    pub(crate) fn payload(&mut self, byte: u8) -> Payload {
        use super::sse::{NOT_AN_EVENT, NOT_JSON};

        let is_space = matches!(byte, b' ' | b'\t' | b'\r' | b'\n');
        match self.json {
            Json::Open if self.at == At::Gap => {
                self.at = At::Json;
                Payload::Skip
            }
            Json::Open => Payload::Scan,
            _ if is_space => Payload::Skip,
            Json::Whole if self.is_error => Payload::Skip,
            Json::Absent if byte == b'{' || self.is_error => {
                (self.at, self.json, self.is_bare) = (At::Json, Json::Open, true);
                Payload::Begin
            }
            Json::Absent if matches!(byte, b'[' | b'"') => Payload::Broken(NOT_AN_EVENT),
            _ => Payload::Broken(NOT_JSON),
        }
    }

    /// Ends a frame that is sound. An event with no payload is one that nobody reads.
    pub(crate) fn end_frame(&mut self) -> Result<(), &'static str> {
        match self.json {
            _ if self.is_error => self.json = Json::Whole,
            Json::Open => return Err(super::sse::NOT_JSON),
            Json::Absent => self.event_type = None,
            Json::Whole => {}
        }
        (self.at, self.line) = (At::LineStart, self.line + 1);
        Ok(())
    }

    /// Whether the present frame has begun.
    pub(crate) fn is_in_frame(&self) -> bool {
        self.promised
    }
}
