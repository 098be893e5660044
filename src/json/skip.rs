//! Passes over a value that lies whole in the bytes, in one go.
//!
//! Each function gives the place after the value, which it has validated. `None` is no verdict: it
//! also stands for what only the scanner reads, such as line breaks and deep nesting.

use super::plain::plain_end;

/// `at` is just past the opening quote.
#[inline(always)]
pub(crate) fn skip_string(json: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at = plain_end(json, at);
        if *json.get(at)? == b'"' {
            return Some(at + 1);
        }
        at += match json.get(at..)? {
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
            [b'\\', b'u', rest @ ..] if rest.get(..4)?.iter().all(u8::is_ascii_hexdigit) => 6,
            _ => return None,
        };
    }
}

#[inline(always)]
pub(crate) fn skip_number(json: &[u8], mut at: usize) -> Option<usize> {
    let digits = |from: usize| {
        let count = json.get(from..)?.iter().position(|byte| !byte.is_ascii_digit())?;
        (count > 0).then_some(from + count)
    };
    at += usize::from(*json.get(at)? == b'-');
    at = if *json.get(at)? == b'0' { at + 1 } else { digits(at)? };
    if *json.get(at)? == b'.' {
        at = digits(at + 1)?;
    }
    if json.get(at)? | 0x20 == b'e' {
        at = digits(at + 1 + usize::from(matches!(json.get(at + 1)?, b'+' | b'-')))?;
    }
    Some(at)
}

/// Skips spaces, and gives the byte after them with its place.
#[inline(always)]
pub(crate) fn next_token(json: &[u8], mut at: usize) -> Option<(u8, usize)> {
    loop {
        match *json.get(at)? {
            b' ' => at += 1,
            byte => return Some((byte, at)),
        }
    }
}

/// `first` is the byte at `at`.
#[inline(always)]
pub(crate) fn skip_value(json: &[u8], first: u8, at: usize) -> Option<usize> {
    match first {
        b'{' | b'[' => skip_container(json, at),
        _ => skip_scalar(json, first, at),
    }
}

#[inline(always)]
fn skip_scalar(json: &[u8], first: u8, at: usize) -> Option<usize> {
    let literal = |word: &[u8]| json.get(at..)?.starts_with(word).then_some(at + word.len());
    match first {
        b'"' => skip_string(json, at + 1),
        b'n' => literal(b"null"),
        b'f' => literal(b"false"),
        b't' => literal(b"true"),
        _ => skip_number(json, at),
    }
}

#[inline(never)]
fn skip_container(json: &[u8], mut at: usize) -> Option<usize> {
    const OUTSIDE: u64 = 1;
    // Under a leading one, a bit for each open container, set for an object.
    let mut open = OUTSIDE;
    loop {
        let mut byte;
        (byte, at) = next_token(json, at)?;
        if open & 1 == 1 && open != OUTSIDE {
            (byte == b'"').then_some(())?;
            (byte, at) = next_token(json, skip_string(json, at + 1)?)?;
            (byte == b':').then_some(())?;
            (byte, at) = next_token(json, at + 1)?;
        }
        if matches!(byte, b'{' | b'[') {
            open = open.checked_mul(2)? | u64::from(byte == b'{');
            let inside;
            (inside, at) = next_token(json, at + 1)?;
            if inside != byte + 2 {
                continue;
            }
        } else {
            at = skip_scalar(json, byte, at)?;
        }
        loop {
            (byte, at) = next_token(json, at)?;
            at += 1;
            match (byte, open & 1) {
                (b',', _) => break,
                (b'}', 1) | (b']', 0) => open >>= 1,
                _ => return None,
            }
            if open == OUTSIDE {
                return Some(at);
            }
        }
    }
}
