//! How the bytes of a piece become output.

use super::pen::Pen;
use crate::json::plain::FAST_PATHS;

/// The most that one character takes: `\u2028`.
const LONGEST: usize = 6;

#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    Verbatim,
    /// UTF-8, as the inside of a string.
    Text,
    /// Valid JSON, on one line.
    Json,
}

/// How far a piece is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    at: usize,
}

impl Place {
    pub(super) const START: Self = Self { at: 0 };
}

impl Form {
    /// Whether the piece is sure to go out as it is.
    #[inline(always)]
    pub(super) fn is_plain(self, piece: &[u8]) -> bool {
        match self {
            Self::Verbatim => true,
            Self::Text => plain_len(piece, IN_TEXT) == piece.len(),
            Self::Json => plain_len(piece, IN_JSON) == piece.len(),
        }
    }

    /// Goes on from `place`, and gives nothing if the room runs out.
    #[inline]
    pub(super) fn spell(
        self,
        piece: &[u8],
        place: &mut Place,
        pen: &mut Pen<'_, '_>,
    ) -> Option<()> {
        match self {
            Self::Verbatim => {
                place.at += pen.put(piece.get(place.at..).unwrap_or_default());
                (place.at >= piece.len()).then_some(())
            }
            Self::Text => escape(piece, &mut place.at, IN_TEXT, pen),
            Self::Json => escape(piece, &mut place.at, IN_JSON, pen),
        }
    }
}

const IN_TEXT: u8 = 1;
const IN_JSON: u8 = 2;

/// For each byte, where it may begin a character that cannot go out as it is.
static SPECIAL: [u8; 256] = {
    let mut table = [0; 256];
    let (mut rest, mut byte): (&mut [u8], u8) = (&mut table, 0);
    while let [class, later @ ..] = rest {
        *class = match byte {
            b'\n' | b'\r' | 0x7f | 0xc2 | 0xe2 => IN_TEXT | IN_JSON,
            ..0x20 | b'"' | b'\\' => IN_TEXT,
            _ => 0,
        };
        (rest, byte) = (later, byte.wrapping_add(1));
    }
    table
};

/// How many bytes at the start are not special in this class.
fn plain_len(bytes: &[u8], class: u8) -> usize {
    // With no branch and no table, a block is tested as one vector.
    let is_ascii_text = |block: &[u8; 16]| {
        let may_be_special = |byte: u8| {
            (byte.wrapping_add(1) as i8 <= 0x20)
                | ((class == IN_TEXT) & ((byte == b'"') | (byte == b'\\')))
        };
        FAST_PATHS && !block.iter().fold(false, |any, &byte| any | may_be_special(byte))
    };
    let len = 16 * bytes.as_chunks().0.iter().take_while(|block| is_ascii_text(block)).count();
    if bytes.len() - len < 16 && bytes.last_chunk().is_some_and(is_ascii_text) {
        return bytes.len();
    }
    let is_plain = |byte: &&u8| SPECIAL.get(usize::from(**byte)).is_none_or(|it| it & class == 0);
    len + bytes.iter().skip(len).take_while(is_plain).count()
}

fn escape(piece: &[u8], at: &mut usize, class: u8, pen: &mut Pen<'_, '_>) -> Option<()> {
    while let Some(rest @ [_, ..]) = piece.get(*at..) {
        let room = pen.room();
        (room >= LONGEST).then_some(())?;
        let plain = plain_len(rest.get(..room).unwrap_or(rest), class);
        *at += match rest.get(..plain) {
            Some(plain @ [_, ..]) => pen.put(plain),
            _ => special(rest, class, pen),
        };
    }
    Some(())
}

/// Writes the start of `rest`, and says how many bytes that took.
///
/// Beyond what JSON demands, it escapes the characters that some readers take for the end of a
/// line, and those that steer a terminal. In valid JSON they stand only in strings.
fn special(rest: &[u8], class: u8, pen: &mut Pen<'_, '_>) -> usize {
    let (unit, len) = match *rest {
        [0xc2, low @ 0x80..=0x9f, ..] => (u16::from(low), 2),
        [0xe2, middle @ 0x80, low @ 0xa8..=0xae, ..]
        | [0xe2, middle @ 0x81, low @ 0xa6..=0xa9, ..] => {
            (0x2000 | u16::from(middle & 0x3f) << 6 | u16::from(low & 0x3f), 3)
        }
        [byte @ 0x80..=0xff, ..] => return pen.put(&[byte]),
        [b'\n' | b'\r', ..] if class == IN_JSON => return pen.put(b" "),
        [byte, ..] => (byte.into(), 1),
        [] => return 0,
    };
    let digit = |shift: u16| match (unit >> shift & 15) as u8 {
        digit @ ..10 => b'0' + digit,
        digit => b'a' - 10 + digit,
    };
    match u8::try_from(unit) {
        Ok(b'\n') => pen.put(br"\n"),
        Ok(b'\r') => pen.put(br"\r"),
        Ok(b'\t') => pen.put(br"\t"),
        Ok(byte @ (b'"' | b'\\')) => pen.put(&[b'\\', byte]),
        _ => pen.put(&[b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]),
    };
    len
}
