//! Writes events in their dialect's framing, in any of the ways that mean the same.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::frame::frame;
use crate::Format;
use crate::arbitrary::dice::Dice;

pub(super) struct Wire {
    format: Format,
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
    pub(super) fn new(dice: &mut Dice<'_, '_>, format: Format) -> Self {
        Self {
            format,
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
        let (start, line_ends) = match self.format {
            Format::BedrockConverse | Format::BedrockAnthropic => ("", 0),
            Format::Ollama => (self.byte_order_mark, 1),
            _ => (self.byte_order_mark, 2),
        };
        let (mut bytes, end) = (Vec::from(start), self.line_end.repeat(line_ends));
        for event in events {
            bytes.extend(self.event(event));
            bytes.extend(end.as_bytes());
        }
        if let Some(event) = half.map(|event| self.event(event)) {
            bytes.extend(event.iter().take(dice.up_to(event.len() - 1)));
        }
        bytes
    }

    fn event(&self, event: &Value) -> Vec<u8> {
        match self.format {
            Format::Ollama => self.json(event).replace('\n', self.line_end).into(),
            Format::BedrockAnthropic => {
                let payload = json!({"bytes": STANDARD.encode(self.json(event)), "p": "abc"});
                frame("chunk", &self.json(&payload), self.rotation)
            }
            Format::BedrockConverse => {
                let mut payload = event.clone();
                let name = payload.as_object_mut().and_then(|it| it.remove("type"));
                let name = name.as_ref().and_then(Value::as_str).unwrap_or_default();
                frame(name, &self.json(&payload), self.rotation)
            }
            _ => self.lines(event).into(),
        }
    }

    fn lines(&self, event: &Value) -> String {
        let names_events = !matches!(self.format, Format::OpenAiChat | Format::Gemini);
        let name = event.get("type").or(event.get("event_type")).and_then(Value::as_str);
        let name = name.filter(|_| names_events);
        let name = name.map(|name| format!("event: {name}\n")).unwrap_or_default();
        let data = event.as_str().map_or_else(|| self.json(event), String::from);
        let data = data.replace('\n', &format!("\n{}", self.data_field));
        [self.keep_alive, &name, self.data_field, &data].concat().replace('\n', self.line_end)
    }

    fn json(&self, value: &Value) -> String {
        let mut json = String::with_capacity(256);
        self.push_value(&mut json, value);
        json
    }

    /// It recurses, but only as deep as the scripts' own values go.
    fn push_value(&self, json: &mut String, value: &Value) {
        match value {
            Value::Array(items) => {
                json.push('[');
                for (at, item) in items.iter().enumerate() {
                    json.push_str(if at == 0 { "" } else { "," });
                    self.push_value(json, item);
                }
                json.push(']');
            }
            Value::Object(members) => {
                let turn = self.rotation.checked_rem(members.len()).unwrap_or(0);
                let rotated = members.iter().skip(turn).chain(members.iter().take(turn));
                json.push('{');
                for (at, (key, value)) in rotated.enumerate() {
                    json.push_str(if at == 0 { "" } else { self.comma });
                    self.push_value(json, &key.as_str().into());
                    json.push(':');
                    self.push_value(json, value);
                }
                json.push('}');
            }
            _ => match value.to_string() {
                text if text.is_ascii() || !self.ascii_only => json.push_str(&text),
                text => json.extend(text.encode_utf16().map(ascii)),
            },
        }
    }
}

fn ascii(unit: u16) -> String {
    match u8::try_from(unit) {
        Ok(byte @ ..0x80) => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    }
}
