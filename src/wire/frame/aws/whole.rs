//! A usual frame that lies whole in the bytes: a sound event whose headers are all strings.
//! Whatever is not that is left to the [`Deframer`](super::Deframer).

use super::chunk::unwrap_usual;
use super::crc::crc;
use super::headers::{EVENT, EVENT_TYPE, MESSAGE_TYPE, STRING};
use super::prelude::{Lengths, PRELUDE_BYTES};
use crate::wire::frame::Frames;
use crate::wire::frame::usual::Not;

/// An event in its frame.
pub(crate) struct Whole<'a> {
    pub(crate) len: usize,
    /// The position of its type among those that the dialect reads.
    pub(crate) event_type: u8,
    pub(crate) json: &'a [u8],
}

/// The length of the frame that `bytes` begins with.
#[inline]
pub(crate) fn extent(bytes: &[u8]) -> Result<usize, Not> {
    Ok(Lengths::read(bytes.first_chunk().ok_or(Not::Yet)?).or(Err(Not::Usual))?.total())
}

/// Reads the frame that `bytes` begins with, unless a type is `wanted` that it lacks. An event that
/// is wrapped is put in `room`.
#[inline]
pub(crate) fn read<'a>(
    frames: &Frames,
    bytes: &'a [u8],
    wanted: Option<u8>,
    room: &'a mut [u8],
) -> Option<Whole<'a>> {
    let (prelude @ [.., a, b, c, d], rest) = bytes.split_first_chunk::<PRELUDE_BYTES>()?;
    let lengths = Lengths::read(prelude).ok()?;
    let (headers, rest) = rest.split_at_checked(lengths.headers as usize)?;
    let (payload, _) = rest.split_at_checked(lengths.payload as usize)?;
    let (summed, sum) = bytes.get(..lengths.total())?.split_last_chunk()?;
    let name = event_type(headers)?;
    let event_type = frames.events.iter().position(|it| it.as_bytes() == name)? as u8;
    wanted.is_none_or(|wanted| wanted == event_type).then_some(())?;
    let json = if frames.wraps { unwrap_usual(payload, room)? } else { payload };
    // The prelude's CRC is that of the first eight bytes.
    let summed = crc(u32::from_be_bytes([*a, *b, *c, *d]), summed.get(8..)?);
    let is_sound = json.starts_with(b"{") && summed == u32::from_be_bytes(*sum);
    is_sound.then_some(Whole { len: lengths.total(), event_type, json })
}

#[inline]
fn event_type(mut headers: &[u8]) -> Option<&[u8]> {
    let (mut is_event, mut event_type) = (false, None);
    while let [len, rest @ ..] = headers {
        let (name, [STRING, high, low, rest @ ..]) = rest.split_at_checked((*len).into())? else {
            return None;
        };
        let value;
        (value, headers) = rest.split_at_checked(u16::from_be_bytes([*high, *low]).into())?;
        if name == MESSAGE_TYPE.as_bytes() && value == EVENT.as_bytes() && !is_event {
            is_event = true;
        } else if name == EVENT_TYPE.as_bytes() && event_type.is_none() {
            event_type = Some(value);
        } else if name != b":content-type" {
            return None;
        }
    }
    event_type.filter(|_| is_event)
}
