//! The framing that nearly every event has: perhaps an `event:` line, one `data:` line and a blank
//! line; or a bare object. Whatever is not that is left to the [`Framer`](super::Framer).

use crate::json::plain_end;

/// What stands before an event's JSON.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Head {
    len: u16,
    pub(crate) lines: u8,
}

impl Head {
    pub(crate) fn len(self) -> usize {
        self.len.into()
    }

    pub(crate) fn is_bare(self) -> bool {
        self.len == 0
    }
}

/// Why there is no usual event here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Not {
    /// More bytes may make one.
    Yet,
    Usual,
}

/// Reads what stands before the JSON of an event that is no error.
#[inline]
pub(crate) fn head(bytes: &[u8]) -> Result<Head, Not> {
    let (mut len, mut lines) = (0, 0);
    match bytes.first() {
        Some(b'{') => return Ok(Head { len: 0, lines }),
        Some(b'e') => {
            let name = expect(bytes, 0, b"event: ")?;
            // `error` and `ping` are the framer's to read.
            if !matches!(bytes.get(name).ok_or(Not::Yet)?, b'!'..=b'd' | b'f'..=b'o' | b'q'..=b'z')
            {
                return Err(Not::Usual);
            }
            len = plain_end(bytes, name);
            len += usize::from(bytes.get(len) == Some(&b'\r'));
            (len, lines) = (expect(bytes, len, b"\n")?, 1);
        }
        _ => {}
    }
    len = expect(bytes, len, b"data:")?;
    len += usize::from(bytes.get(len) == Some(&b' '));
    expect(bytes, len, b"{")?;
    Ok(Head { len: len.try_into().map_err(|_| Not::Usual)?, lines })
}

/// The place after the blank line that follows the JSON, which ends at `at`.
#[inline]
pub(crate) fn tail(bytes: &[u8], at: usize) -> Result<usize, Not> {
    match bytes.get(at) {
        Some(b'\r') => expect(bytes, at, b"\r\n\r\n"),
        _ => expect(bytes, at, b"\n\n"),
    }
}

/// The length of the event that `bytes` begins with, by its lines alone. Its JSON is known to have
/// no line end before `from`. A bare event needs none, so one is whole if it ends as an object does.
pub(crate) fn extent(bytes: &[u8], from: usize) -> Result<usize, Not> {
    let head = head(bytes)?;
    let from = from.max(head.len());
    match memchr::memchr2(b'\n', b'\r', bytes.get(from..).ok_or(Not::Usual)?) {
        Some(_) if head.is_bare() => Err(Not::Usual),
        Some(end) => tail(bytes, from + end),
        None if head.is_bare() && bytes.trim_ascii_end().ends_with(b"}") => Ok(bytes.len()),
        None => Err(Not::Yet),
    }
}

#[inline(always)]
fn expect(bytes: &[u8], at: usize, wanted: &[u8]) -> Result<usize, Not> {
    match bytes.get(at..) {
        Some(rest) if rest.starts_with(wanted) => Ok(at + wanted.len()),
        Some(rest) if wanted.starts_with(rest) => Err(Not::Yet),
        _ => Err(Not::Usual),
    }
}
