//! Tells the dialect of a body that is made of AWS's frames, by the first event that one reads.

use crate::wire::dialect::Format;
use crate::wire::frame::Frames;
use crate::wire::frame::aws::{self, Deframer, Message, Part, whole};
use crate::wire::frame::usual::Not;

/// None if the body is not framed, and no format while more of it could tell. On an exception or
/// a broken frame all such dialects fail alike, so the first will do.
pub(super) fn detect(mut rest: &[u8], is_last_look: bool) -> Option<Option<Format>> {
    (aws::begins(*rest.first()?) && whole::extent(rest) != Err(Not::Usual)).then_some(())?;
    let framed = Format::ALL.iter().filter_map(|&format| Some((format, format.frames()?)));
    let (first, _) = framed.clone().next()?;
    loop {
        for (format, frames) in framed.clone() {
            match headers(frames, rest) {
                Ok(Message::Event(Some(_))) => return Some(Some(format)),
                Ok(Message::Event(None)) => {}
                Err(Not::Yet) if !is_last_look => return Some(None),
                _ => return Some(Some(first)),
            }
        }
        rest = whole::extent(rest).ok().and_then(|len| rest.get(len..)).unwrap_or_default();
    }
}

fn headers(frames: &Frames, mut rest: &[u8]) -> Result<Message, Not> {
    let mut deframer = Deframer::START;
    loop {
        match deframer.next(frames, rest, &mut []).or(Err(Not::Usual))?.ok_or(Not::Yet)? {
            (_, Part::Headed(message)) => return Ok(message),
            (len, _) => rest = rest.get(len..).unwrap_or_default(),
        }
    }
}
