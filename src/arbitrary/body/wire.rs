//! Writes events as server-sent events, in any of the ways that mean the same.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde_json::Value;

use crate::arbitrary::dice::Dice;

pub(super) struct Wire {
    names_events: bool,
    byte_order_mark: &'static str,
    line_end: &'static str,
    data_field: &'static str,
    /// Between an object's members. A line break there makes several `data` lines.
    comma: &'static str,
    ascii_only: bool,
    /// How far each object's members are rotated.
    rotation: usize,
    keep_alive: &'static str,
}

impl Wire {
    pub(super) fn new(dice: &mut Dice<'_, '_>, names_events: bool) -> Self {
        Self {
            names_events,
            byte_order_mark: if dice.one_in(8) { "\u{feff}" } else { "" },
            line_end: dice.pick(["\n", "\n", "\r\n", "\r"]),
            data_field: dice.pick(["data: ", "data:"]),
            comma: dice.pick([",", ",", ", ", ",\n  "]),
            ascii_only: dice.one_in(2),
            rotation: dice.up_to(6),
            keep_alive: dice.pick(["", "", ": keep-alive\n", ":\n\n"]),
        }
    }

    /// A string stands for itself, as `[DONE]` does. Of `half`, less than all its JSON is written.
    pub(super) fn write<'e>(
        &self,
        dice: &mut Dice<'_, '_>,
        events: impl Iterator<Item = &'e Value>,
        half: Option<&Value>,
    ) -> Vec<u8> {
        let whole = events.map(|event| self.lines(event) + &self.line_end.repeat(2));
        let mut bytes = (self.byte_order_mark.to_string() + &String::from_iter(whole)).into_bytes();
        if let Some(lines) = half.map(|event| self.lines(event)) {
            bytes.extend(lines.bytes().take(dice.up_to(lines.len() - 1)));
        }
        bytes
    }

    fn lines(&self, event: &Value) -> String {
        let name = event.get("type").and_then(Value::as_str).filter(|_| self.names_events);
        let name = name.map(|name| format!("event: {name}\n")).unwrap_or_default();
        let data = event.as_str().map_or_else(|| self.json(event), String::from);
        let data = data.replace('\n', &format!("\n{}", self.data_field));
        [self.keep_alive, &name, self.data_field, &data].concat().replace('\n', self.line_end)
    }

    /// It recurses, but only as deep as the scripts' own values go.
    fn json(&self, value: &Value) -> String {
        match value {
            Value::Array(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|it| self.json(it))).join(","))
            }
            Value::Object(members) => {
                let member = |(key, value): (&String, _)| {
                    format!("{}:{}", self.json(&key.as_str().into()), self.json(value))
                };
                let mut members = Vec::from_iter(members.iter().map(member));
                let turn = self.rotation.checked_rem(members.len()).unwrap_or(0);
                members.rotate_left(turn);
                format!("{{{}}}", members.join(self.comma))
            }
            _ if self.ascii_only => value.to_string().encode_utf16().map(ascii).collect(),
            _ => value.to_string(),
        }
    }
}

fn ascii(unit: u16) -> String {
    match u8::try_from(unit) {
        Ok(byte @ ..0x80) => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    }
}
