//! Reads the top of a JSON object that may be broken, cut short or still arriving.

use std::fmt;
use std::io::Read;

use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, Visitor};

/// The keys whose value names what an object is.
const NAMING: [&str; 2] = ["type", "object"];

/// Shows `visit` each key of an object, and for a naming key its value too, until it answers.
/// Without an answer, says whether the object was whole and valid.
pub fn members<T>(
    json: impl Read,
    visit: impl FnMut(&str, Option<&str>) -> Option<T>,
) -> Result<T, bool> {
    let mut members = Members { visit, answer: None };
    let whole = serde_json::Deserializer::from_reader(json).deserialize_map(&mut members).is_ok();
    members.answer.ok_or(whole)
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
