//! Other spellings of the same JSON.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::value::RawValue;

/// No dialect has a key that matters below this depth.
const SHUFFLED_LEVELS: usize = 8;

/// The same value with its keys in random order. Strings and numbers stay byte for byte.
pub fn shuffle_keys(json: &str, rng: &mut Rng) -> String {
    shuffled(json, rng, SHUFFLED_LEVELS)
}

fn shuffled(json: &str, rng: &mut Rng, levels: usize) -> String {
    let Some(levels) = levels.checked_sub(1) else { return json.to_owned() };
    if let Ok(object) = serde_json::from_str::<BTreeMap<String, &RawValue>>(json) {
        let member = |(key, value): (String, &RawValue)| {
            format!("{}:{}", serde_json::Value::from(key), shuffled(value.get(), rng, levels))
        };
        let mut members: Vec<_> = object.into_iter().map(member).collect();
        rng.shuffle(&mut members);
        format!("{{{}}}", members.join(","))
    } else if let Ok(array) = serde_json::from_str::<Vec<&RawValue>>(json) {
        let elements: Vec<_> = array.iter().map(|one| shuffled(one.get(), rng, levels)).collect();
        format!("[{}]", elements.join(","))
    } else {
        json.to_owned()
    }
}

/// The same value with every character outside ASCII as `\u` escapes.
pub fn escape_non_ascii(json: &str) -> String {
    let spell = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(spell).collect()
}
