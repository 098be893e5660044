//! Reads any frame, in pieces of any size.

use super::chunk::Unwrapper;
use super::crc::crc;
use super::headers::{Headers, Message, Wording};
use super::prelude::{BAD_CRC, BAD_LENGTH, CRC_BYTES, Lengths, PRELUDE_BYTES};
use crate::wire::frame::Frames;

/// What some bytes of a frame turned out to be.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part<'a> {
    /// Nothing that matters yet.
    Other,
    /// A byte of a header.
    Wording(Wording, u8),
    /// The headers have ended.
    Headed(Message),
    /// Some of an event's JSON, or of an error's.
    Json(&'a [u8]),
    /// The frame has ended, and is sound.
    End,
}

#[derive(Clone, Copy, Debug)]
enum At {
    Prelude {
        bytes: [u8; PRELUDE_BYTES],
        len: u8,
    },
    Headers {
        headers: Headers,
        payload: u32,
    },
    Json,
    Wrapped(Unwrapper),
    /// In the payload of an event that nobody reads.
    Skipping,
    Checksum,
}

/// It is `Copy`, so that a step whose part finds no room can be taken again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deframer {
    at: At,
    /// What is left of the headers, the payload or the checksum.
    left: u32,
    crc: u32,
}

impl Deframer {
    pub(crate) const START: Self =
        Self { at: At::Prelude { bytes: [0; PRELUDE_BYTES], len: 0 }, left: 0, crc: 0 };

    /// Reads the next part and says how many bytes it had, or gives none if it needs input.
    /// It gives no more JSON than `room` could hold, and may put it there.
    pub(crate) fn next<'a>(
        &mut self,
        frames: &Frames,
        input: &'a [u8],
        room: &'a mut [u8],
    ) -> Result<Option<(usize, Part<'a>)>, &'static str> {
        if self.left == 0 && !matches!(self.at, At::Prelude { .. }) {
            return self.turn(frames).map(|part| Some((0, part)));
        }
        let Some(&byte) = input.first() else { return Ok(None) };
        let own = input.get(..self.left as usize).unwrap_or(input);
        let (len, part) = match &mut self.at {
            At::Prelude { bytes, len } => {
                *bytes.get_mut(usize::from(*len)).ok_or(BAD_LENGTH)? = byte;
                *len += 1;
                if usize::from(*len) == PRELUDE_BYTES {
                    let Lengths { headers, payload } = Lengths::read(bytes)?;
                    (self.crc, self.left) = (crc(0, bytes), headers);
                    self.at = At::Headers { headers: Headers::START, payload };
                }
                return Ok(Some((1, Part::Other)));
            }
            At::Checksum => {
                self.left -= 1;
                let is_right = (self.crc >> (8 * (self.left % 4))) as u8 == byte;
                return if is_right { Ok(Some((1, Part::Other))) } else { Err(BAD_CRC) };
            }
            At::Headers { headers, .. } => {
                let wording = headers.feed(byte, frames.events)?;
                (1, wording.map_or(Part::Other, |wording| Part::Wording(wording, byte)))
            }
            At::Skipping => (own.len(), Part::Other),
            At::Json => {
                let json = own.get(..room.len()).unwrap_or(own);
                (json.len(), Part::Json(json))
            }
            At::Wrapped(unwrapper) => unwrap(unwrapper, own, room)?,
        };
        self.crc = crc(self.crc, own.get(..len).unwrap_or(own));
        self.left -= len as u32;
        Ok(Some((len, part)))
    }

    /// Goes on from a part of the frame that has ended.
    fn turn(&mut self, frames: &Frames) -> Result<Part<'static>, &'static str> {
        match self.at {
            At::Headers { headers, payload } => {
                let message = headers.message()?;
                self.left = payload;
                self.at = match message {
                    Message::Event(None) => At::Skipping,
                    Message::Event(_) if frames.wraps => At::Wrapped(Unwrapper::START),
                    _ => At::Json,
                };
                return Ok(Part::Headed(message));
            }
            At::Checksum => return Ok(Part::End),
            At::Wrapped(unwrapper) => unwrapper.end()?,
            _ => {}
        }
        (self.at, self.left) = (At::Checksum, CRC_BYTES as u32);
        Ok(Part::Other)
    }
}

/// It stops before a fault that follows any JSON, so that faults come in order however it is split.
fn unwrap<'a>(
    unwrapper: &mut Unwrapper,
    payload: &[u8],
    room: &'a mut [u8],
) -> Result<(usize, Part<'a>), &'static str> {
    let (mut taken, mut len) = (0, 0);
    while let (Some(&byte), Some(place)) = (payload.get(taken), room.get_mut(len)) {
        let mut next = *unwrapper;
        match next.feed(byte) {
            Ok(Some(byte)) => (*place, len) = (byte, len + 1),
            Ok(None) => {}
            Err(why) if len == 0 => return Err(why),
            Err(_) => break,
        }
        (*unwrapper, taken) = (next, taken + 1);
    }
    Ok((taken, room.get(..len).filter(|_| len > 0).map_or(Part::Other, Part::Json)))
}
