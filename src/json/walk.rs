//! Finding one's way in text that is known to be valid JSON.

use core::ops::Range;

use super::string::spells;
use super::validate::{is_space, value_len};

/// The raw value of a key. As in `JSON.parse`, the last of several wins.
pub(crate) fn member<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    members(object).filter(|(raw, _)| spells(raw.as_bytes(), key)).last().map(|(_, value)| value)
}

/// The raw keys and values of an object; nothing for any other value.
pub(crate) fn members(object: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut values = Elements::inside(object, b'{');
    core::iter::from_fn(move || values.next().zip(values.next()))
}

/// The raw values of an array; nothing for any other value.
pub(crate) fn elements(array: &str) -> Elements<'_> {
    Elements::inside(array, b'[')
}

/// The values that are left in a container.
#[derive(Clone, Debug)]
pub(crate) struct Elements<'a> {
    /// Begins with the bracket, comma or colon before the next value.
    rest: &'a str,
}

impl<'a> Elements<'a> {
    fn inside(container: &'a str, bracket: u8) -> Self {
        let rest = skip_space(container);
        Self { rest: if rest.as_bytes().first() == Some(&bracket) { rest } else { "" } }
    }
}

impl<'a> Iterator for Elements<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let rest = core::mem::take(&mut self.rest);
        let value = next_value(rest.as_bytes(), 0)?;
        self.rest = rest.get(value.end..)?;
        rest.get(value)
    }
}

/// Where the value or key lies that follows the bracket, comma or colon at `from`.
pub(crate) fn next_value(json: &[u8], from: usize) -> Option<Range<usize>> {
    let token = |from: usize| Some(from + json.get(from..)?.iter().position(|&b| !is_space(b))?);
    let start = token(token(from)? + 1)?;
    Some(start..start + value_len(json.get(start..)?)?)
}

fn skip_space(text: &str) -> &str {
    text.get(text.bytes().take_while(|&byte| is_space(byte)).count()..).unwrap_or("")
}
