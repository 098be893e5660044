//! Reading a string's text where it lies.

use super::plain::plain_end;
use super::string::character;

/// Hands over the text of a raw string in runs, until `take` fails. Any other value has none.
/// Half a surrogate pair is U+FFFD.
pub(crate) fn text_runs<E>(
    raw: &str,
    take: &mut dyn FnMut(&str) -> Result<(), E>,
) -> Result<(), E> {
    let mut rest = inside(raw).unwrap_or("");
    while let Some((plain, escaped)) = rest.split_at_checked(plain_end(rest.as_bytes(), 0)) {
        if !plain.is_empty() {
            take(plain)?;
        }
        let Some((spelled, len)) = character(escaped.as_bytes()) else { break };
        take(spelled.unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(&mut [0; 4]))?;
        rest = escaped.get(len..).unwrap_or("");
    }
    Ok(())
}

/// What lies between a raw string's quotes.
pub(crate) fn inside(raw: &str) -> Option<&str> {
    raw.strip_prefix("\"")?.strip_suffix("\"")
}
