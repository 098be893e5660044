//! Reads the top of a JSON object that may be broken, cut short or still arriving.

use std::fmt;

use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, Visitor};

/// The keys whose value names what an object is.
const NAMING: [&str; 2] = ["type", "object"];

/// Shows `visit` each key of an object, and for a naming key its value too, until it answers.
pub fn members<T>(json: &[u8], visit: impl FnMut(&str, Option<&str>) -> Option<T>) -> Option<T> {
    let mut members = Members { visit, answer: None };
    // An answer stops the reading with an error, and a broken object may have given one.
    let _ = serde_json::Deserializer::from_slice(json).deserialize_map(&mut members);
    members.answer
}

struct Members<F, T> {
    visit: F,
    answer: Option<T>,
}

impl<'de, T, F: FnMut(&str, Option<&str>) -> Option<T>> Visitor<'de> for &mut Members<F, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            let naming = NAMING.contains(&key.as_str());
            let name: Option<String> = if naming { map.next_value()? } else { None };
            self.answer = (self.visit)(&key, name.as_deref());
            if self.answer.is_some() {
                return Err(A::Error::custom("answered"));
            }
            if !naming {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
