//! What a value is, where a format writes strings bare and all else as JSON.

use core::ops::Range;

use crate::json::types::{ANY, ARRAY, BOOLEAN, INTEGER, NULL, NUMBER, OBJECT, STRING};
use crate::json::{Number, is_value};

const PYTHON: [(&str, &str, u8); 3] =
    [("True", "true", BOOLEAN), ("False", "false", BOOLEAN), ("None", "null", NULL)];

/// What a bare value is if it is no string.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    /// Its JSON, if that is not its own text.
    pub(crate) respelled: Option<&'static str>,
    types: u8,
}

impl Reading {
    /// None if it can only be a string.
    pub(crate) fn of(value: &[u8]) -> Option<Self> {
        let value = value.trim_ascii();
        if let Some(&(_, json, types)) = PYTHON.iter().find(|(word, ..)| word.as_bytes() == value) {
            return Some(Self { respelled: Some(json), types });
        }
        let types = match value.first()? {
            b'{' => OBJECT,
            b'[' => ARRAY,
            b't' | b'f' => BOOLEAN,
            b'n' => NULL,
            b'-' | b'0'..=b'9' => {
                let digits = value.strip_prefix(b"-").unwrap_or(value);
                let is_whole = digits.iter().all(u8::is_ascii_digit)
                    || Number::read(digits).and_then(Number::count).is_some();
                if is_whole { NUMBER | INTEGER } else { NUMBER }
            }
            _ => return None,
        };
        str::from_utf8(value).is_ok_and(is_value).then_some(Self { respelled: None, types })
    }

    /// Whether it is the right one for a parameter of these types.
    pub(crate) fn suits(self, allowed: u8, in_python: bool) -> bool {
        let (fits, takes_string) = (allowed & self.types != 0, allowed & STRING != 0);
        match self.respelled {
            Some(_) => fits && allowed != ANY && (in_python || !takes_string),
            None => fits || !takes_string,
        }
    }
}

/// Where a value lies once a line end is taken off each side.
pub(crate) fn without_layout(value: &[u8]) -> Range<usize> {
    let line_end: &[u8] = if value.starts_with(b"\r\n") { b"\r\n" } else { b"\n" };
    let rest = value.strip_prefix(line_end).unwrap_or(value);
    let start = value.len() - rest.len();
    start..start + rest.strip_suffix(line_end).unwrap_or(rest).len()
}
