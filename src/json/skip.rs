//! Passes over a value that lies whole in the bytes, in one go.
//!
//! Each function gives the bytes after the value, which it has validated. `None` is no verdict: it
//! also stands for what only the scanner reads, such as line breaks and deep nesting.

use super::plain::after_plain;

/// `rest` begins just past the opening quote.
#[inline(always)]
pub(crate) fn after_string(rest: &[u8]) -> Option<&[u8]> {
    match after_plain(rest) {
        [b'"', rest @ ..] => Some(rest),
        rest => after_escapes(rest),
    }
}

#[inline(never)]
fn after_escapes(mut rest: &[u8]) -> Option<&[u8]> {
    loop {
        rest = after_plain(match rest {
            [b'"', rest @ ..] => return Some(rest),
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', rest @ ..] => rest,
            [b'\\', b'u', rest @ ..] => {
                let (digits, rest) = rest.split_first_chunk::<4>()?;
                digits.iter().all(u8::is_ascii_hexdigit).then_some(rest)?
            }
            _ => return None,
        });
    }
}

/// One or more. Something must follow them, or more might come.
#[inline(always)]
fn after_digits(rest: &[u8]) -> Option<&[u8]> {
    let [b'0'..=b'9', rest @ ..] = rest else { return None };
    rest.get(rest.iter().position(|byte| !byte.is_ascii_digit())?..)
}

#[inline(always)]
pub(crate) fn after_number(rest: &[u8]) -> Option<&[u8]> {
    let mut rest = match rest {
        [b'0', rest @ ..] | [b'-', b'0', rest @ ..] => rest,
        [b'-', rest @ ..] | rest => after_digits(rest)?,
    };
    if let (b'.', fraction) = rest.split_first()? {
        rest = after_digits(fraction)?;
    }
    match rest {
        [b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..] => {
            after_digits(exponent)
        }
        _ => Some(rest),
    }
}

/// The first byte that is no space, the bytes from it on, and those after it.
#[inline(always)]
pub(crate) fn token(mut rest: &[u8]) -> Option<(u8, &[u8], &[u8])> {
    // A loop here would cost every token, and there is hardly ever a second space.
    if let [b' ', after @ ..] = rest {
        rest = if after.starts_with(b" ") { after_spaces(after) } else { after };
    }
    rest.split_first().map(|(&first, after)| (first, rest, after))
}

#[inline(never)]
pub(crate) fn after_spaces(mut rest: &[u8]) -> &[u8] {
    while let [b' ', after @ ..] = rest {
        rest = after;
    }
    rest
}

/// Any spaces before it are passed over too.
#[inline(always)]
pub(crate) fn after_value(rest: &[u8]) -> Option<&[u8]> {
    match token(rest)? {
        (b'"', _, inside) => after_string(inside),
        (b'{' | b'[', value, _) => after_container(value),
        (first, value, _) => after_word(first, value),
    }
}

/// A literal or a number, which begins with `first`.
#[inline(always)]
pub(crate) fn after_word(first: u8, value: &[u8]) -> Option<&[u8]> {
    match first {
        b'n' => value.strip_prefix(b"null"),
        b'f' => value.strip_prefix(b"false"),
        b't' => value.strip_prefix(b"true"),
        _ => after_number(value),
    }
}

#[inline(never)]
fn after_container(mut rest: &[u8]) -> Option<&[u8]> {
    const OUTSIDE: u64 = 1;
    // Under a leading one, a bit for each open container, set for an object.
    let mut open = OUTSIDE;
    loop {
        rest = match token(rest)? {
            (b'"', _, inside) => after_string(inside)?,
            (opener @ (b'{' | b'['), _, inside) => match token(inside)? {
                (closer, _, after) if closer == opener + 2 => after,
                _ => {
                    open = open.checked_mul(2)? | u64::from(opener == b'{');
                    rest = if opener == b'{' { after_key(inside)? } else { inside };
                    continue;
                }
            },
            (first, value, _) => after_word(first, value)?,
        };
        loop {
            if open == OUTSIDE {
                return Some(rest);
            }
            let byte;
            (byte, _, rest) = token(rest)?;
            match (byte, open & 1) {
                (b',', 0) => break,
                (b',', _) => break rest = after_key(rest)?,
                (b'}', 1) | (b']', 0) => open >>= 1,
                _ => return None,
            }
        }
    }
}

/// A key and its colon.
#[inline(always)]
fn after_key(rest: &[u8]) -> Option<&[u8]> {
    let (b'"', _, inside) = token(rest)? else { return None };
    let (b':', _, after) = token(after_string(inside)?)? else { return None };
    Some(after)
}
